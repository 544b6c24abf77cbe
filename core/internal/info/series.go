package info

import (
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// describeSeries gives a row to each name and unit, since a counter is usually sampled on every thread.
func describeSeries(section *report.Section, all []model.Series) {
	type quantity struct{ name, unit string }
	type tally struct {
		series, samples int
		low, high       float64
	}
	tallies, samples := map[quantity]*tally{}, 0
	var order []quantity
	for i := range all {
		s := &all[i]
		key := quantity{s.Name, s.Unit}
		t := tallies[key]
		if t == nil {
			t = &tally{}
			tallies[key], order = t, append(order, key)
		}
		t.series, samples = t.series+1, samples+len(s.Value)
		for _, value := range s.Value {
			if t.samples++; t.samples == 1 {
				t.low, t.high = value, value
			}
			t.low, t.high = min(t.low, value), max(t.high, value)
		}
	}
	summary := section.Table("summary")
	summary.Add("series", len(all))
	summary.Add("samples", samples)
	addHeadline(section, measure.Count(len(all))+" series, such as "+measure.Name(all[0].Name)+", with "+measure.Plural(samples, "sample")+".")

	table := &report.Table{Name: "series", Title: "Counters and other series", Columns: []report.Column{
		{Name: "name", Title: "Name", Unit: report.UnitName},
		{Name: "unit", Title: "Unit", Unit: report.UnitName},
		{Name: "series", Title: "Series", Unit: report.UnitCount},
		{Name: "samples", Title: "Samples", Unit: report.UnitCount},
		{Name: "min", Title: "Least", Unit: report.UnitNumber},
		{Name: "max", Title: "Greatest", Unit: report.UnitNumber},
	}}
	for _, key := range order {
		t := tallies[key]
		table.Add(key.name, key.unit, t.series, t.samples, knownIf(t.samples > 0, t.low), knownIf(t.samples > 0, t.high))
	}
	section.Tables = append(section.Tables, table)
}
