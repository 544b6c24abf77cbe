package models

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/report"
)

var (
	targetColumn  = report.Column{Name: "target", Title: "Target", Unit: report.UnitName}
	programColumn = report.Column{Name: "program", Title: "Program", Unit: report.UnitName}
	counterColumn = report.Column{Name: "counter", Title: "Counter", Unit: report.UnitName}
	rowColumn     = report.Column{Name: "row", Title: "Row", Unit: report.UnitID, Help: "The position among the table's rows, from 1."}
)

// A model with more error than this is no basis for a decision.
const poorError = 0.2

func yesNo(is bool) string {
	if is {
		return "yes"
	}
	return "no"
}

func addErrors(section *report.Section, outcomes []*outcome) {
	table := &report.Table{
		Name: "errors", Title: "Error on runs that the model did not see",
		Note: "Counters are selected and coefficients fitted afresh in each fold. auto also picks its method without the fold's own errors.",
		Columns: []report.Column{
			targetColumn, {Name: "method", Title: "Method"},
			{Name: "error", Title: "Error", Unit: report.UnitFraction, Help: "The mean of |predicted / measured − 1|."},
			{Name: "p90", Title: "90% within", Unit: report.UnitFraction},
			{Name: "baseline", Title: "Baseline", Unit: report.UnitFraction, Help: "The error of always guessing the mean."},
			{Name: "chosen", Title: "Chosen"}, {Name: "held_out", Title: "Left out"},
			{Name: "folds", Title: "Folds", Unit: report.UnitCount}, {Name: "runs", Title: "Runs", Unit: report.UnitCount},
		},
	}
	var reasons []string
	skipped := map[string][]string{}
	for _, o := range outcomes {
		add := func(name string, predicted []float64, chosen string) {
			table.Add(o.target.name, name, o.errorOf(predicted), quantile(o.misses(predicted, -1), 0.9), o.errorOf(o.baseline),
				chosen, o.heldOut, slices.Max(o.folds)+1, len(o.runs))
		}
		if o.auto == nil {
			add(o.best.name, o.best.unseen, "yes")
		} else {
			add("auto", o.auto, "")
			for _, s := range o.scores {
				add(s.name, s.unseen, yesNo(s == o.best))
			}
		}
		for _, reason := range o.skipped {
			if skipped[reason] == nil {
				reasons = append(reasons, reason)
			}
			skipped[reason] = append(skipped[reason], o.target.name)
		}
	}
	for _, reason := range reasons {
		table.Note += fmt.Sprintf(" Not tried for %s: %s.", names(skipped[reason]), reason)
	}
	section.Tables = append(section.Tables, table)
	section.Charts = append(section.Charts, report.Chart{
		Name: "errors-chart", Kind: report.Bar, Title: "Error by method", Table: "errors", X: "target", Y: []string{"error"}, Series: "method",
	})
}

// errorFinding sums up how well all the targets are predicted.
func errorFinding(outcomes []*outcome) report.Finding {
	const mostListed = 5
	heldOut, subject, fewest := outcomes[0].heldOut, outcomes[0].best.title+" predicts", len(outcomes[0].runs)
	var listed, poor []string
	var misses, baselines []float64
	for i, o := range outcomes {
		miss, baseline := o.errorOf(o.best.unseen), o.errorOf(o.baseline)
		misses, baselines, fewest = append(misses, miss), append(baselines, baseline), min(fewest, len(o.runs))
		if o.heldOut != outcomes[0].heldOut {
			heldOut = "runs"
		}
		if o.best.name != outcomes[0].best.name {
			subject = "the best models predict"
		}
		with := " with "
		if i == 0 {
			with = " with a mean error of "
		}
		listed = append(listed, measure.Name(o.target.name)+with+measure.Percent(miss))
		if miss > poorError || miss > 0.9*baseline {
			poor = append(poor, o.target.name)
		}
	}
	errors := listed[0]
	if last := len(listed) - 1; len(listed) > mostListed {
		errors = measure.Plural(len(listed), "column") + " with mean errors of " + percentRange(misses)
	} else if last > 0 {
		errors = strings.Join(listed[:last], ", ") + " and " + listed[last]
	}
	finding := report.Finding{
		Kind: report.Insight, Evidence: "errors",
		Text: fmt.Sprintf("On unseen %s, %s %s; guessing the mean gives %s.", heldOut, subject, errors, percentRange(baselines)),
	}
	if len(poor) < len(outcomes) && fewest < 2*treeRuns {
		finding.Text += fmt.Sprintf(" From only %d runs, these figures are rough.", fewest)
	}
	if poor != nil {
		finding.Next = "Do not rely on the model of " + names(poor) + ". Measure more configurations or other counters, and check the columns' roles."
	}
	return finding
}

func percentRange(fractions []float64) string {
	low, high := measure.Percent(slices.Min(fractions)), measure.Percent(slices.Max(fractions))
	if low == high {
		return low
	}
	return low + " to " + high
}

func addEquations(section *report.Section, outcomes []*outcome) {
	equations := &report.Table{
		Name: "equations", Title: "Equations", Detail: true,
		Note:    "In seconds, watts or joules. GHz(…) is a frequency in gigahertz; trees is a factor near 1.",
		Columns: []report.Column{targetColumn, programColumn, {Name: "method", Title: "Method"}, {Name: "equation", Title: "Equation"}},
	}
	terms := &report.Table{
		Name: "terms", Title: "Terms of every method's model", Detail: true,
		Columns: []report.Column{
			targetColumn, programColumn, {Name: "method", Title: "Method"}, {Name: "term", Title: "Term"}, {Name: "coefficient", Title: "Coefficient", Unit: report.UnitNumber},
			{Name: "share", Title: "Share", Unit: report.UnitFraction, Help: "The term's mean size, as a part of all terms'."},
		},
	}
	for _, o := range outcomes {
		section.Findings = append(section.Findings, o.equationFinding())
		for _, part := range o.parts(o.runs) {
			program := o.best.key(part[0])
			equations.Add(o.target.name, program, o.best.name, o.best.of(part[0]).equation())
			for _, s := range o.scores {
				model := s.of(part[0])
				for i, share := range model.shares(part) {
					terms.Add(o.target.name, program, s.name, model.terms[i].label(), model.coefficients[i], share)
				}
			}
		}
	}
	section.Tables = append(section.Tables, equations, terms)
}

func (o *outcome) equationFinding() report.Finding {
	first := o.runs[0]
	finding := report.Finding{
		Kind: report.Note, Evidence: "equations",
		Text: measure.Name(o.target.name) + " = " + o.best.of(first).equation(),
	}
	if others := len(o.best.models) - 1; others > 0 {
		finding.Text = fmt.Sprintf("For %s, %s. The table equations has %d more.", measure.Name(first.program), finding.Text, others)
	}
	return finding
}

func (t term) label() string {
	if t.name == "" {
		return "constant"
	}
	return t.name
}

// addFits gives each target a table and charts of its own, since seconds and watts cannot share an axis.
func addFits(section *report.Section, outcomes []*outcome) {
	for i, o := range outcomes {
		suffix, name := "", measure.Name(o.target.name)
		if i > 0 {
			suffix = fmt.Sprintf("-%d", i+1)
		}
		table := &report.Table{
			Name: "fit" + suffix, Title: "Each run's " + name + ", predicted without it", Detail: true,
			Columns: []report.Column{
				rowColumn, programColumn, {Name: "measured", Title: "Measured", Unit: report.UnitNumber}, {Name: "predicted", Title: "Predicted", Unit: report.UnitNumber},
				{Name: "residual", Title: "Residual", Unit: report.UnitFraction, Help: "Predicted over measured, less one."},
			},
		}
		for k, r := range o.runs {
			table.Add(r.row+1, r.program, r.target, o.best.unseen[k], o.best.unseen[k]/r.target-1)
		}
		section.Tables = append(section.Tables, table)
		section.Charts = append(section.Charts, report.Chart{
			Name: "predicted" + suffix, Kind: report.Scatter, Title: name + ": predicted against measured",
			Note:  "Each run is predicted by a model that did not see it.",
			Table: table.Name, X: "measured", Y: []string{"predicted"}, Value: "program", Diagonal: true,
		}, report.Chart{
			Name: "residuals" + suffix, Kind: report.Scatter, Title: name + ": residuals",
			Note:  "A curve or a cluster means that the model lacks something.",
			Table: table.Name, X: "predicted", Y: []string{"residual"}, Value: "program",
		})
	}
}
