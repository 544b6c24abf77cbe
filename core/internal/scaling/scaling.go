// Package scaling says how a cost changes with the number of ranks, nodes or threads, and predicts it at larger scales.
package scaling

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/scaling/curve"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the scaling command.
var Analysis = spec.Declare(spec.Info{
	Name:    "scaling",
	Title:   "Scaling",
	Summary: "Predict the cost at larger scales, per region and in total",
	Help: "Give runs at three or more scales: a table, an Extra-P file or a folder of profiles. Rows at the same scale are repeats. " +
		"Strong and weak scaling are told apart from the data. Each series gets its speed-up, efficiency and serial fraction, a formula, " +
		"and predictions with an 80% band. A problem size can be a second parameter.",
	Example: "perfloom scaling runs.csv --x nodes --y seconds --by variant --at 32,64\nperfloom scaling profiles/ --at 4096\n" +
		"perfloom scaling extrap.txt --x p --size n --at 1024 --at-size 20000",
	Needs:   runs.Needs,
	Accepts: func(in spec.Input) bool { return runs.Accepts(in) || runs.IsBenchmarks(in.Trial) },
	Unasked: hasScales,
}, run)

const (
	auto         = "auto"
	sumOfRegions = "sum"
	// A scale or size is within these bounds, so that its powers stay finite.
	smallest, largest = 1e-9, 1e15
	largestCost       = 1e30
	maxTargets        = 1000
)

type options struct {
	X      string   `flag:"x" label:"Scale" type:"column" help:"The column of ranks, nodes or threads. By default, the one that varies."`
	Y      string   `flag:"y" label:"Cost" type:"column" help:"The column or metric to predict. By default, the time."`
	By     []string `flag:"by" label:"Series" type:"columns" help:"Columns that tell series apart, such as the code version. By default, those that differ between rows of one scale."`
	At     []string `flag:"at" label:"Predict at" help:"The scales to predict, such as 32,64. By default, twice and four times the largest measured."`
	Kind   string   `flag:"kind" label:"Kind" default:"auto" choices:"auto,strong,weak" help:"strong: the total work is fixed. weak: it grows with the scale. auto takes a falling cost as strong."`
	Size   string   `flag:"size" label:"Problem size" type:"column" group:"Second parameter" help:"The column of a second parameter. By default, a parameter that has three or more values at one scale."`
	AtSize []string `flag:"at-size" label:"Predict at size" group:"Second parameter" help:"The problem sizes to predict. By default, the largest measured."`
	Region string   `flag:"region" label:"Regions" type:"column" group:"Regions" help:"The column that names parts of the program. By default, the one called region."`
	Total  string   `flag:"total" label:"Total" type:"name" default:"auto" group:"Regions" help:"The region that includes all others, or sum to add them up. auto looks for a main or total that is the largest at every scale."`
	runs.Options
}

// A study is every series of one input, with what to predict.
type study struct {
	x, size string   // the names of the parameters; size is empty with only one
	by      []string // the names of the columns that label a series
	region  int      // the place in by of the regions' column, or -1
	kind    string

	unit    report.Unit
	isSpeed bool // the values are times or rates, so speed-up means something
	isRate  bool // more is better, so the reciprocal is what is modelled

	sweepsSize bool // the scale is the size of the problem, and not of the machine

	versions []*version
	targets  []place
	warnings []model.Warning
	unusable string // sentences about the rows that were left out
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	table, err := o.open(ctx, in)
	if err != nil {
		return nil, err
	}
	st := &study{kind: o.Kind}
	c, err := st.chooseColumns(table, o)
	if err != nil {
		return nil, err
	}
	all := st.gather(table, c)
	if st.targets, err = chooseTargets(all, o, c.size != nil); err != nil {
		return nil, err
	}
	if err := st.arrange(all, totalOf(in, o)); err != nil {
		return nil, err
	}
	if err := st.fit(ctx, in); err != nil {
		return nil, err
	}
	st.recogniseSizeSweep(c.x)
	section := &report.Section{Findings: st.findings(), Warnings: st.warnings, Tables: []*report.Table{st.predictions(), st.models()}}
	if st.region >= 0 {
		section.Tables = append(section.Tables, st.regionShares())
	}
	section.Tables = append(section.Tables, st.measurements())
	st.addCharts(section)
	table.AddRoles(section)
	return section, nil
}

func parseTargets(flag string, texts []string) (values []float64, err error) {
	for _, text := range texts {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !isScale(value) {
			return nil, fmt.Errorf("--%s: %q is not a positive number up to %g", flag, text, largest)
		}
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values, nil
}

func isScale(value float64) bool { return value >= smallest && value <= largest }

func chooseTargets(all []*series, o options, hasSize bool) (targets []place, err error) {
	switch {
	case max(1, len(o.At))*max(1, len(o.AtSize)) > maxTargets:
		return nil, fmt.Errorf("--at and --at-size ask for more than %s predictions of each series", measure.Count(maxTargets))
	case o.AtSize != nil && !hasSize:
		return nil, fmt.Errorf("--at-size needs a second parameter; name its column with --size")
	}
	ps, err := parseTargets("at", o.At)
	if err != nil {
		return nil, err
	}
	ns, err := parseTargets("at-size", o.AtSize)
	if err != nil {
		return nil, err
	}
	var most place
	for _, s := range all {
		for at := range s.repeats {
			most = place{max(most.p, at.p), max(most.n, at.n)}
		}
	}
	if ps == nil {
		ps = []float64{2 * most.p, 4 * most.p}
	}
	if ns == nil {
		ns = []float64{most.n}
	}
	for _, n := range ns {
		for _, p := range ps {
			targets = append(targets, place{p, n})
		}
	}
	return targets, nil
}

// goal is the farthest target.
func (st *study) goal() place {
	return slices.MaxFunc(st.targets, func(a, b place) int { return cmp.Or(cmp.Compare(a.p, b.p), cmp.Compare(a.n, b.n)) })
}

// fit models every series that has enough points. A region's shape comes from its own data, whatever the whole does.
func (st *study) fit(ctx context.Context, in spec.Input) error {
	var withZeros, idle, tooFew []string
	anyModel, mostScales := false, 0
	for i, v := range st.versions {
		for j, s := range append(slices.Clone(v.regions), v.whole) {
			in.Report("Fitting the models", (float64(i)+float64(j)/float64(len(v.regions)+1))/float64(len(st.versions)))
			if err := ctx.Err(); err != nil {
				return err
			}
			hasZeros := s.summarise()
			if s.classify(auto); s == v.whole {
				s.classify(st.kind)
			}
			s.fit()
			scales, _ := s.distinct()
			anyModel, mostScales = anyModel || s.model != nil, max(mostScales, scales)
			switch {
			case scales == 0 && hasZeros:
				idle = append(idle, s.name)
			case hasZeros:
				withZeros = append(withZeros, s.name)
			}
			if s.model == nil && (scales > 0 || !hasZeros) {
				tooFew = append(tooFew, s.name)
			}
		}
		goal := st.goal()
		costs := map[*series]float64{}
		for _, s := range v.regions {
			costs[s] = s.at(goal).Value
		}
		slices.SortStableFunc(v.regions, func(a, b *series) int { return cmp.Compare(costs[b], costs[a]) })
	}
	if !anyModel {
		return st.tooFewPoints(in.Name(), mostScales)
	}
	st.warnOf(idle, "Always zero, so not modelled: %s.")
	st.warnOf(withZeros, "Zero at some scales, which were left out because errors are relative: %s.")
	st.warnOf(tooFew, "Not modelled, for want of "+st.needs()+": %s. A sum of regions counts such a region at its last value.")
	return nil
}

func (st *study) needs() string {
	needs := fmt.Sprintf("a positive cost at %d values of %s", curve.MinScales, measure.Name(st.x))
	if st.size != "" {
		needs += fmt.Sprintf(" and %d of %s, in %d combinations", curve.MinScales, measure.Name(st.size), curve.MinSurface)
	}
	return needs
}

func (st *study) tooFewPoints(input string, scales int) error {
	cause := fmt.Sprintf("too few points: a model needs %s, and no series has more than %d", st.needs(), scales)
	if scales >= curve.MinScales {
		cause = "too few points: a model needs " + st.needs()
	}
	remedy := "Measure more scales, ideally five that double each time."
	if left := st.unusable; left != "" {
		remedy = left + " " + remedy
	}
	return &model.InputError{Problem: model.ProblemUnsupported, File: input, Cause: cause, Remedy: remedy}
}

func (st *study) warn(format string, values ...any) {
	st.warnings = append(st.warnings, model.Warning{Text: fmt.Sprintf(format, values...)})
}

func (st *study) warnOf(names []string, text string) { st.tellOf(model.SeverityWarning, names, text) }

// tellOf puts a list of names in place of the last %s, which is not a format: the text may hold the user's.
func (st *study) tellOf(severity model.Severity, names []string, text string) {
	const most = 5
	if len(names) == 0 {
		return
	}
	i := strings.LastIndex(text, "%s")
	st.warnings = append(st.warnings, model.Warning{Text: text[:i] + measure.Names(names, most) + text[i+2:], Severity: severity})
}

// shown turns a cost into the user's quantity.
func (st *study) shown(cost float64) float64 {
	if st.isRate {
		return 1 / cost
	}
	return cost
}

func (st *study) shownEstimate(e curve.Estimate) curve.Estimate {
	low, high := st.shown(e.Low), st.shown(e.High)
	return curve.Estimate{Value: st.shown(e.Value), Low: math.Min(low, high), High: math.Max(low, high)}
}
