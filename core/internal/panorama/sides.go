package panorama

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/compare"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	// mostRepeats is how many trials of each level are compared: those nearest to the change.
	mostRepeats = 10
	// compared starts the names of the comparison's tables and charts, by which the page sets them apart.
	compared = "compared_"
)

// compareAt adds the comparison of the trials on either side of the change with that number, if it is not zero.
func (s *study) compareAt(ctx context.Context, in spec.Input, number int, section *report.Section) error {
	warn := func(text string) error {
		section.Warnings = append(section.Warnings, model.Warning{Text: text})
		return nil
	}
	switch {
	case number == 0:
		return nil
	case number > len(s.changes):
		return warn("There is no change " + measure.Count(number) + " to compare at: this history has " + measure.Plural(len(s.changes), "change") + ".")
	}
	c := s.changes[number-1]
	before, after := c.side(c.Previous, -1, c.RunsBefore), c.side(c.Index, 1, c.RunsAfter)
	slices.Reverse(before)
	if c.line.Runs[0].Trial == nil {
		c.addRuns(section, before, after)
		return nil
	}
	var trials []*model.Trial
	for side, indexes := range [][]int{before, after} {
		for _, i := range indexes {
			trial := *c.line.Runs[i].Trial
			trial.Origin = []string{"before", "after"}[side] // compare makes a side of each origin
			trials = append(trials, &trial)
		}
	}
	values := map[string]string{"max-rows": "1000"}
	if p := trials[0].Profile; p != nil && slices.ContainsFunc(p.Metrics, func(m model.Metric) bool { return m.Name == c.line.Metric }) {
		values["metric"] = c.line.Metric
	}
	result, err := compare.Analysis.Run(ctx, spec.Input{Trials: trials, Jobs: in.Jobs, Progress: in.Progress}, values)
	if err != nil {
		c.addRuns(section, before, after)
		return cmp.Or(ctx.Err(), warn("The trials at that change cannot be compared by region; perfloom compare says why."))
	}
	c.addRuns(section, before, after)
	embed(section, result)
	return nil
}

// side returns the runs of one level that have values, walking away from the change.
func (c *change) side(from, step, length int) (indexes []int) {
	for i := from; len(indexes) < min(length, mostRepeats); i += step {
		if !math.IsNaN(c.line.Values[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (c *change) addRuns(section *report.Section, before, after []int) {
	table := &report.Table{Name: compared + "runs", Title: "The runs on either side", Detail: c.line.Runs[0].Trial != nil, Columns: []report.Column{
		{Name: "side", Title: "Side"}, {Name: "index", Title: "Run", Unit: report.UnitID},
		{Name: "commit", Title: "Commit", Unit: report.UnitName}, {Name: "date", Title: "Date", Unit: report.UnitName},
		{Name: "value", Title: "Value", Unit: c.line.Unit},
	}}
	for side, indexes := range [][]int{before, after} {
		for _, i := range indexes {
			table.Add([]string{"before", "after"}[side], i, measure.OrMissing(c.line.Runs[i].Commit), measure.OrMissing(c.line.Runs[i].Date), c.line.Values[i])
		}
	}
	section.Tables = append(section.Tables, table)
	section.Findings = append(section.Findings, report.Finding{
		Kind: report.Note, Evidence: table.Name,
		Text: "Change " + measure.Count(c.number) + ": " + c.sentence() + " The " + measure.Plural(len(before), "run") +
			" before it are compared with the " + measure.Count(len(after)) + " after it.",
	})
}

func embed(section, result *report.Section) {
	for _, t := range result.Tables {
		t.Detail = t.Detail || t.Name == "trials"
		t.Name = compared + t.Name
	}
	for _, c := range result.Charts {
		c.Name, c.Table = compared+c.Name, compared+c.Table
		section.Charts = append(section.Charts, c)
	}
	for _, f := range result.Findings {
		f.Evidence = compared + cmp.Or(f.Evidence, "runs")
		section.Findings = append(section.Findings, f)
	}
	section.Tables, section.Warnings = append(section.Tables, result.Tables...), append(section.Warnings, result.Warnings...)
}
