package tree

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/perfloom/perfloom/core/cart"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
)

const autoCriterion = "auto"

var criteria = map[string]cart.Criterion{"entropy": cart.Entropy, "gini": cart.Gini, "variance": cart.Variance}

// A problem is a table turned into what cart takes, with what is needed to word the result.
type problem struct {
	table          *model.Table
	target, weight *model.Column
	criterion      string
	rows           []int // those of the table that are used

	data      cart.Data
	features  []feature // parallel to data.Features
	classRows []int     // by class: a row of the table that has it
	warnings  []model.Warning
}

func (p *problem) regresses() bool { return p.criterion == "variance" }

func newProblem(table *model.Table, o options) (*problem, error) {
	p := &problem{table: table, criterion: o.Criterion}
	inputs, err := p.assignColumns(o)
	if err != nil {
		return nil, err
	}
	if err := p.chooseRows(); err != nil {
		return nil, err
	}
	if err := p.encodeTarget(); err != nil {
		return nil, err
	}
	return p, p.encodeFeatures(inputs)
}

func (p *problem) refuse(problem model.Problem, cause, remedy string) error {
	return &model.InputError{Problem: problem, File: p.table.Name, Cause: cause, Remedy: remedy}
}

func (p *problem) column(flag, name string) (*model.Column, error) {
	if c := p.table.Column(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("--%s: %s has no column %s, only %s", flag, p.table.Name, measure.Name(name), listNames(p.table.Columns))
}

func listNames(columns []*model.Column) string {
	return measure.NamesOf(columns, 20, func(c *model.Column) string { return c.Name })
}

// assignColumns sets the target and the weight, and returns the columns to predict from.
func (p *problem) assignColumns(o options) (inputs []*model.Column, err error) {
	inputs = slices.Clone(p.table.Columns)
	take := func(flag, name string) *model.Column {
		if name == "" || err != nil {
			return nil
		}
		var taken *model.Column
		taken, err = p.column(flag, name)
		inputs = slices.DeleteFunc(inputs, func(c *model.Column) bool { return c == taken })
		return taken
	}
	p.target, p.weight = take("target", o.Target), take("weight", o.Weight)
	for _, name := range o.Ignore {
		take("ignore", name)
	}
	if err == nil && p.target == nil && len(inputs) > 0 {
		p.target = take("target", pickTarget(inputs).Name)
		p.note("Picked %s as the target; --target names another.", measure.Name(p.target.Name))
	}
	switch {
	case err != nil:
		return nil, err
	case len(inputs) == 0:
		return nil, p.refuse(model.ProblemUnsupported, "no column is left to predict the target from", "A tree needs a target and at least one other column.")
	case p.weight == p.target:
		return nil, fmt.Errorf("--weight: %s is the target", measure.Name(p.weight.Name))
	case p.weight != nil && p.weight.Kind == model.KindText:
		return nil, fmt.Errorf("--weight: %s holds text, not numbers", measure.Name(p.weight.Name))
	}
	return inputs, nil
}

var (
	targetNames = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(target|label|class)$`),
		regexp.MustCompile(`(?i)^seconds$`),
		regexp.MustCompile(`(?i)^power_`),
	}
	labelName    = regexp.MustCompile(`(?i)(^|[_ ])(label|class|kind|type|node|thread|rank|cpu|socket)$`)
	quantityName = regexp.MustCompile(`(?i)^power_|(^|[_ ])(seconds|time|cycles|bytes|count|accesses|misses|watts|joules|mhz)$`)
)

func pickTarget(columns []*model.Column) *model.Column {
	for _, name := range targetNames {
		if i := slices.IndexFunc(columns, func(c *model.Column) bool { return name.MatchString(c.Name) }); i >= 0 {
			return columns[i]
		}
	}
	return columns[len(columns)-1]
}

// absent also takes a NaN as a missing value.
func absent(c *model.Column, row int) bool {
	return c.IsMissing(row) || (c.Kind == model.KindFloat && math.IsNaN(c.Floats[row]))
}

func (p *problem) chooseRows() error {
	var noTarget, noWeight int
	for row := range p.table.Rows {
		weight := 1.0
		if p.weight != nil {
			weight = p.weight.Float(row)
		}
		switch {
		case weight < 0 || math.IsInf(weight, 0):
			return &model.InputError{
				Problem: model.ProblemDamaged, File: p.table.Name, Place: fmt.Sprintf("data row %d", row+1),
				Cause: fmt.Sprintf("the weight in %s is %g", measure.Name(p.weight.Name), weight), Remedy: "Weights must be finite and not negative.",
			}
		case absent(p.target, row) || math.IsInf(p.target.Float(row), 0):
			noTarget++
		case !(weight > 0):
			noWeight++
		default:
			p.rows = append(p.rows, row)
			if p.weight != nil {
				p.data.Weights = append(p.data.Weights, weight)
			}
		}
	}
	if noTarget > 0 {
		p.warn("Left out %s where %s is missing or infinite.", measure.Plural(noTarget, "row"), measure.Name(p.target.Name))
	}
	if noWeight > 0 {
		p.warn("Left out %s where the weight is missing or zero.", measure.Plural(noWeight, "row"))
	}
	if len(p.rows) < 2 {
		return p.refuse(model.ProblemEmpty,
			fmt.Sprintf("a tree needs at least 2 usable rows with a value for %s, and there are %d", measure.Name(p.target.Name), len(p.rows)), "")
	}
	return nil
}

func (p *problem) encodeTarget() error {
	name := measure.Name(p.target.Name)
	if !p.regresses() {
		p.data.Classes, p.classRows = numberValues(p.target, p.rows)
	}
	if p.criterion == autoCriterion {
		if p.looksLikeClasses() {
			p.criterion = "entropy"
			p.note("Took %s as %s and split by entropy; --criterion changes that.", name, measure.Plural(len(p.classRows), "class"))
		} else {
			p.criterion = "variance"
			p.note("Took %s as a number and split by variance; --criterion changes that.", name)
		}
	}
	switch {
	case !p.regresses() && len(p.classRows) > cart.MaxClasses:
		return p.refuse(model.ProblemTooLarge, name+" has over "+measure.Count(cart.MaxClasses)+" classes", "Use --criterion variance, or another --target.")
	case !p.regresses():
		return nil
	case p.target.Kind == model.KindText:
		return fmt.Errorf("--criterion: variance needs numbers, and %s holds text", name)
	}
	p.data.Classes, p.data.Values = nil, make([]float64, len(p.rows))
	for i, row := range p.rows {
		p.data.Values[i] = p.target.Float(row)
	}
	return nil
}

func (p *problem) looksLikeClasses() bool {
	const fewValues = 16
	switch {
	case p.target.Kind == model.KindText:
		return true
	case p.target.Kind == model.KindFloat || quantityName.MatchString(p.target.Name):
		return false
	}
	return labelName.MatchString(p.target.Name) || len(p.classRows) <= min(fewValues, len(p.rows)/2)
}
