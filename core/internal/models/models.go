// Package models is the model command: runtime and power as functions of counters and settings.
//
// Three methods compete. E-AMOM follows Wu et al., "MuMMI: Multiple Metrics Modeling Infrastructure". Its
// rates per cycle hide how many cores are busy, so the physical model uses events per second instead, and
// trees may learn what that leaves. Each is judged only on runs that it did not see.
package models

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

type options struct {
	Target  string `flag:"target" label:"Target" type:"column" help:"The column to model. By default, runtime and every power column."`
	Group   string `flag:"group" label:"Leave out by" type:"column" help:"Test on values of this column that the model has not seen. By default, programs or configurations."`
	Method  string `flag:"method" label:"Method" choices:"auto,eamom,physical,trees" default:"auto" help:"auto takes the method with the least cross-validated error."`
	Predict string `flag:"predict" label:"Predict" data:"true" help:"A table of runs to predict. It needs their settings; counters are optional."`
	WhatIf  string `flag:"what-if" label:"What if" type:"changes" help:"Change counters' rates by fractions, such as cache_misses=-0.2,branches=0.1."`
	runs.Options
}

// Analysis declares the model command.
var Analysis = spec.Declare(spec.Info{
	Name:    "model",
	Title:   "Runtime and power",
	Summary: "Model runtime and power from counters and settings, and predict other runs",
	Help: `Fits three kinds of model to a table of runs: E-AMOM, a physical model, and the physical model
with trees. Each is tested on runs that it did not see, and the best one predicts.

Power is modelled from counters, for all programs together. Runtime is modelled for each program
by itself, and tested on configurations that were left out.`,
	Example: `  perfloom model runs.csv
  perfloom model runs.csv --target power_cpu_w --group workload --table errors
  perfloom model runs.csv --predict planned.csv
  perfloom model runs.csv --what-if cache_misses=-0.2`,
	Needs:   runs.Needs,
	Accepts: runs.Accepts,
	Unasked: worthModelling,
}, analyse)

const (
	maxCounters = 500
	// unaskedCells bounds rows × columns of a table that is modelled with no request.
	unaskedCells = 150_000
)

func worthModelling(in spec.Input) bool {
	if !runs.LooksMeasured(in) {
		return false
	}
	table, err := runs.Options{}.Open(context.Background(), in, runs.Shape{})
	if err != nil || table.Rows*len(table.Columns) > unaskedCells {
		return false
	}
	// Runtime against scale alone is the scaling command's subject.
	if table.First(runs.Power, runs.Counter, runs.Utilisation, runs.Frequency) == nil {
		return false
	}
	source := read(table, nil)
	return slices.ContainsFunc(defaultTargets(table), func(c *runs.Column) bool {
		_, err := source.study(c, false)
		return err == nil
	})
}

func defaultTargets(table *runs.Table) []*runs.Column {
	if time := table.First(runs.Seconds, runs.Throughput); time != nil {
		return append([]*runs.Column{time}, table.All(runs.Power)...)
	}
	return table.All(runs.Power)
}

func analyse(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	table, err := o.Open(ctx, in, runs.Shape{})
	if err != nil {
		return nil, err
	}
	section, err := o.describe(ctx, in, table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", table.Name, err)
	}
	table.AddRoles(section)
	return section, nil
}

func (o options) describe(ctx context.Context, in spec.Input, table *runs.Table) (*report.Section, error) {
	source, outcomes, err := o.modelTargets(ctx, in, table)
	if err != nil {
		return nil, err
	}
	changes, err := source.changes(o.WhatIf)
	if err != nil {
		return nil, err
	}
	section := &report.Section{Findings: []report.Finding{errorFinding(outcomes)}}
	addErrors(section, outcomes)
	if data := in.Further["predict"]; data != nil {
		planned, err := o.OpenFurther(ctx, data, runs.Shape{})
		if err != nil {
			return nil, err
		}
		if err := source.addPredictions(section, outcomes, planned); err != nil {
			return nil, fmt.Errorf("--predict %s: %w", planned.Name, err)
		}
	}
	addFits(section, outcomes)
	if len(source.counters) > 0 {
		source.addRanking(section, outcomes)
		source.addWhatIf(section, outcomes, changes)
		addSteps(section, outcomes)
	}
	addEquations(section, outcomes)
	section.Warnings = source.warnings
	return section, nil
}

func (o options) modelTargets(ctx context.Context, in spec.Input, table *runs.Table) (*source, []*outcome, error) {
	targets := defaultTargets(table)
	var named, group *runs.Column
	var err error
	if o.Target != "" {
		if named, err = table.Pick("target", o.Target); err != nil {
			return nil, nil, err
		}
		targets = []*runs.Column{named}
	}
	if len(targets) == 0 {
		return nil, nil, errors.New("no column is known as a time or a power; name one with --target")
	}
	source := read(table, named)
	if len(source.counters) > maxCounters {
		return nil, nil, fmt.Errorf("%d counters are more than the limit of %d; drop some with --ignore", len(source.counters), maxCounters)
	}
	if o.Group != "" {
		if group, err = table.Named("group", o.Group); err != nil {
			return nil, nil, err
		}
		if !group.Varies() {
			return nil, nil, fmt.Errorf("--group: %s is constant, so nothing can be left out by it", measure.Name(group.Name))
		}
		if group.Role == runs.Repeat {
			source.warn("%s numbers repeats, so the model is tested on configurations that it has seen, which flatters it.", measure.Name(group.Name))
		}
		o.Group = group.Name
		for _, r := range source.runs {
			r.group = group.Text(r.row)
		}
	}

	var outcomes []*outcome
	var failures []string
	for i, target := range targets {
		in.Report("Fitting models", float64(i)/float64(len(targets)))
		var result *outcome
		s, err := source.study(target, named != nil)
		if err == nil {
			result, err = s.validate(ctx, o.Method, o.Group)
		}
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case err != nil:
			failures = append(failures, err.Error())
			source.warn("Not modelled: %v.", err)
		default:
			outcomes = append(outcomes, result)
			if group != nil && result.heldOut != valuesOf(o.Group) {
				source.warn("%s has a model for each value of %s, so it is tested on unseen %s instead.",
					measure.Name(target.Name), measure.Name(o.Group), result.heldOut)
			}
		}
	}
	if len(outcomes) == 0 {
		return nil, nil, errors.New(strings.Join(failures, "; "))
	}
	return source, outcomes, nil
}

func (s *source) warn(format string, args ...any) {
	if warning := (model.Warning{Text: fmt.Sprintf(format, args...)}); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// names lists the first few of the user's names for a sentence.
func names(all []string) string { return measure.Names(all, 5) }

func valuesOf(columns ...string) string { return "values of " + names(columns) }
