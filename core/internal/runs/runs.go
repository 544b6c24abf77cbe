// Package runs turns a table, or a set of trials, into what models start from: a row per measured run,
// and columns whose roles and units are known.
//
// Trials are flattened and a table in long form is pivoted, which gives a plain table. Each column then gets
// a role from its name and values, which the user may overrule. Derived columns are added, and rows are filtered last.
package runs

import (
	"context"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

// Needs completes an analysis's declaration.
const Needs = "a table of measurements with a row per run, or several runs' profiles, counters or power logs"

// RegionColumn is the name of the label that [Shape] adds.
const RegionColumn = "region"

// Options are those of every analysis of runs. The page keeps one value of each for all of them.
type Options struct {
	Ignore  []string `flag:"ignore" label:"Ignore" type:"columns" shared:"true" group:"Columns" help:"Columns not to use, separated by commas."`
	Roles   string   `flag:"roles" label:"Roles" type:"name" shared:"true" group:"Columns" help:"Roles for columns whose names do not tell, such as p=ranks,t=seconds. perfloom runs --help lists them."`
	Rows    string   `flag:"rows" label:"Rows" type:"name" shared:"true" group:"Columns" help:"Use only the rows that pass every test, such as nodes<=16,variant=hybrid. a|b is either value."`
	Metrics string   `flag:"metrics" label:"Metrics" file:"metrics.yaml" shared:"true" group:"Columns" help:"YAML that gives events common names and defines derived metrics, such as metrics: [{name: mpki, formula: 1000 * llc_misses / instructions}]."`
}

// A Shape says how trials become rows. The zero value gives a row per trial. Tables keep the rows that they have.
type Shape struct {
	// Regions gives a row per trial and region, named in [RegionColumn], with its exclusive cost.
	Regions bool
	// Mapping, if set, gives a row per trial and entity instead, named in the same column.
	Mapping costs.Mapping
	// AsGiven keeps a table in long form from being pivoted, and a trial of benchmarks from becoming a row per repeat.
	AsGiven bool
}

// Accepts reports whether the input is a table, tables with the same columns, or several trials.
func Accepts(in spec.Input) bool {
	return in.Table != nil || in.Trials != nil || in.Tables != nil && haveSameColumns(in.Tables)
}

// Open reads the input as runs. It also takes a single trial.
func (o Options) Open(ctx context.Context, in spec.Input, shape Shape) (*Table, error) {
	return o.open(ctx, in, shape, false)
}

// OpenFurther reads what a data option names, such as the runs to predict. Every row is kept, and
// --roles and --ignore apply to those of their columns that it has.
func (o Options) OpenFurther(ctx context.Context, data *model.Data, shape Shape) (*Table, error) {
	in := spec.Input{Trials: data.Trials}
	switch {
	case len(data.Tables) == 1 && len(data.Trials) == 0:
		in = spec.Input{Table: data.Tables[0]}
	case len(data.Tables) > 1 && len(data.Trials) == 0 && haveSameColumns(data.Tables):
		in = spec.Input{Tables: data.Tables}
	case len(data.Tables) > 0:
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, File: data.Tables[0].Name, Cause: "it cannot be taken together with the inputs beside it",
			Remedy: "Give trials, or tables that have the same columns.",
		}
	case len(data.Trials) == 1:
		in = spec.Input{Trial: data.Trials[0]}
	}
	o.Rows = ""
	return o.open(ctx, in, shape, true)
}

func (o Options) open(ctx context.Context, in spec.Input, shape Shape, lenient bool) (*Table, error) {
	known, err := loadMetrics(o.Metrics)
	if err != nil {
		return nil, err
	}
	tests, err := parseFilter(o.Rows)
	if err != nil {
		return nil, err
	}
	t := &Table{Name: in.Name()}
	switch {
	case in.Table != nil:
		tests, err = t.fromTable(in.Table, tests, shape)
	case in.Tables != nil && !haveSameColumns(in.Tables):
		err = &model.InputError{
			Problem: model.ProblemUnsupported, File: t.Name, Cause: "their columns differ, so their rows cannot be taken together",
			Remedy: "Give tables that have the same columns.",
		}
	case in.Tables != nil:
		tests, err = t.fromTable(stack(in.Tables), tests, shape)
	default:
		err = t.fromTrials(ctx, in, shape, known)
	}
	if err != nil {
		return nil, err
	}
	if t.Rows == 0 {
		return nil, &model.InputError{Problem: model.ProblemEmpty, File: t.Name, Cause: "there are no runs in it"}
	}
	t.propose(known)
	// Roles come first so that formulas see base units, and again for the columns that formulas add.
	if err := o.overrule(t, true); err != nil {
		return nil, err
	}
	t.addPower()
	if err := t.derive(known, lenient); err != nil {
		return nil, err
	}
	if err := o.overrule(t, lenient); err != nil {
		return nil, err
	}
	return t, t.filter(tests)
}

// LooksMeasured reports whether the input is several trials, or a table with a time, throughput,
// power or energy and something else that has a known role. It reads no more than the names.
func LooksMeasured(in spec.Input) bool {
	table := in.Table
	switch {
	case !Accepts(in):
		return false
	case in.Trials != nil:
		return true
	case table == nil:
		table = in.Tables[0]
	}
	if isLong(table) {
		return true
	}
	var outcomes, others int
	for _, c := range table.Columns {
		switch role := guess(c.Name, builtIn()).role; {
		case c.Kind == model.KindText:
		case slices.Contains([]Role{Seconds, Throughput, Power, Energy}, role):
			outcomes++
		case role != "" && role != Ignored && role != Label:
			others++
		}
	}
	return table.Rows > 1 && outcomes > 0 && outcomes+others > 1
}

// Plain returns the columns that were set or measured and are not ignored, in the input's own units.
func (t *Table) Plain() *model.Table {
	plain := &model.Table{Name: t.Name, Rows: t.Rows}
	for _, c := range t.Columns {
		if c.Role != Ignored && c.Role != Repeat && !c.computed {
			plain.Columns = append(plain.Columns, c.source)
		}
	}
	return plain
}
