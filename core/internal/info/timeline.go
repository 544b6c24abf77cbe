package info

import (
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// addOnce keeps a key's first value, for a trial with several parts.
func addOnce(summary *report.Table, key string, value any) {
	if !slices.ContainsFunc(summary.Rows, func(row []any) bool { return row[0] == key }) {
		summary.Add(key, value)
	}
}

func describePlaces(ranks, threads int) string {
	if threads > ranks {
		return measure.Plural(threads, "thread") + " of " + measure.Plural(ranks, "rank")
	}
	return measure.Plural(ranks, "rank")
}

func describeTimeline(section *report.Section, t *model.Timeline) {
	var ranks, spans, messages, flows int
	var kinds [model.AsideTrack + 1]int
	for i := range t.Tracks {
		track := &t.Tracks[i]
		if i == 0 || track.Rank != t.Tracks[i-1].Rank {
			ranks++
		}
		kinds[track.Kind]++
		spans += len(track.Start)
	}
	for i := range t.Messages {
		if t.Messages[i].Communicator == model.Flow {
			flows++
		} else {
			messages++
		}
	}
	seconds, summary := float64(t.End-t.Begin)/1e9, section.Table("summary")
	addIfAny := func(key string, count int) {
		if count > 0 {
			summary.Add(key, count)
		}
	}
	summary.Add("ranks", ranks)
	summary.Add("threads", kinds[model.ThreadTrack])
	addIfAny("device_tracks", kinds[model.DeviceTrack])
	addIfAny("other_tracks", kinds[model.AsideTrack])
	summary.Add("duration_seconds", seconds)
	summary.Add("spans", spans)
	summary.Add("regions", len(t.Regions))
	summary.Add("messages", messages)
	addIfAny("flows", flows)
	summary.Add("collectives", len(t.Collectives))

	text := "A timeline of " + measure.Seconds(seconds) + " on " + describePlaces(ranks, kinds[model.ThreadTrack]) + ", with " + measure.Plural(spans, "span")
	if messages > 0 {
		text += " and " + measure.Plural(messages, "message")
	}
	if streams := kinds[model.DeviceTrack]; streams > 0 {
		text += ". With its " + measure.Plural(streams, "device stream") + ", profiles and clusters count " + measure.Plural(kinds[model.ThreadTrack]+streams, "thread")
	}
	addHeadline(section, text+".")
}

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
