package tracks

import (
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Bounds of the summary, which must fit in a link.
const (
	summaryTracks = 32
	summarySeries = 8
	summaryDepth  = 8
	summaryMarks  = 4000
	summaryArrows = 150
	summaryHeat   = 1536
)

var info = spec.Info{
	Name:    "tracks",
	Title:   "Timeline",
	Summary: "Draw what each rank and thread did when",
	Help: "The page draws every span. This command gives the summary that a shared report carries: up to 32 threads and " +
		"8 counters, with spans that are too short to tell apart blended, and a heat map of all threads.",
	Example: "perfloom tracks traces.otf2 --table marks --format csv",
	Needs:   "a timeline: an OTF2, TAU or Chrome trace",
	Accepts: func(in spec.Input) bool { return in.Trial != nil && in.Trial.Timeline != nil },
}

// Analysis is the timeline view.
var Analysis = spec.Declare(info, withIndex(summarise))

func summarise(x *index) (*report.Section, error) {
	all := x.allRows()
	tracks := all[:len(x.rows)]
	shown := slices.Concat(evenChoice(tracks, summaryTracks), evenChoice(all[len(x.rows):], summarySeries))
	var marks []mark
	// Halving ends: at one cell, a lane has at most four blocks.
	for cells := 1 << 16; cells > 0 && (marks == nil || len(marks) > summaryMarks); cells /= 2 {
		marks = []mark{}
		for _, at := range shown {
			if marks = x.draw(marks, at, newWindow(x.from, x.to, cells), summaryDepth); len(marks) > summaryMarks && cells > 1 {
				break
			}
		}
	}
	marks, _ = x.arrows(marks, shown, newWindow(x.from, x.to, 1), summaryArrows)
	bands := max(1, min(len(tracks), summaryTracks))
	marks = x.heat(marks, tracks, x.from, x.to, bands, min(256, summaryHeat/bands))

	rows := x.rowTable(shown)
	if len(shown) < len(all) {
		rows.Note = fmt.Sprintf("These are %d of %s, evenly spaced.", len(shown), measure.Plural(len(all), "row"))
	}
	return &report.Section{
		Tables: []*report.Table{rows, markTable(marks)},
		Charts: []report.Chart{{Name: "tracks", Kind: report.Timeline, Title: x.title(), Table: "marks", Rows: "rows"}},
	}, nil
}

func (x *index) title() string {
	spans := 0
	for _, r := range x.rows {
		spans += len(r.Start)
	}
	title := measure.Plural(spans, "span") + " on " + measure.Plural(len(x.rows), "thread") + " over " + measure.Seconds(seconds(x.to-x.from))
	if slices.ContainsFunc(x.waits.Offsets, func(offset int64) bool { return offset != 0 }) {
		title += ", with corrected clocks"
	}
	return title
}

func (x *index) allRows() []int {
	all := make([]int, len(x.rows)+len(x.curves))
	for i := range all {
		all[i] = i
	}
	return all
}

func evenChoice(all []int, most int) []int {
	chosen := make([]int, min(len(all), most))
	for i := range chosen {
		chosen[i] = all[i*len(all)/len(chosen)]
	}
	return chosen
}

var trackKinds = map[model.TrackKind]string{model.ThreadTrack: "thread", model.DeviceTrack: "device", model.AsideTrack: "aside"}

func (x *index) rowTable(rows []int) *report.Table {
	t := &report.Table{Name: "rows", Title: "Rows", Detail: true, Columns: []report.Column{
		{Name: "row", Title: "Row", Unit: report.UnitID},
		{Name: "kind", Title: "Kind"},
		{Name: "rank", Title: "Rank", Unit: report.UnitID},
		{Name: "thread", Title: "Thread", Unit: report.UnitID},
		{Name: "name", Title: "Name", Unit: report.UnitName},
		{Name: "unit", Title: "Unit", Unit: report.UnitName},
		{Name: "levels", Title: "Levels", Unit: report.UnitCount},
		{Name: "start", Title: "Start", Unit: report.UnitSeconds},
		{Name: "end", Title: "End", Unit: report.UnitSeconds},
		{Name: "work", Title: "Work", Unit: report.UnitSeconds, Help: "Time within spans and outside MPI."},
		{Name: "waiting", Title: "Waiting", Unit: report.UnitSeconds, Help: "Time spent waiting for other ranks, threads or devices."},
	}}
	known := func(id int32) any {
		if id == model.None {
			return nil
		}
		return id
	}
	for _, at := range rows {
		if at >= len(x.rows) {
			s := &x.trial.Series[at-len(x.rows)]
			t.Add(at, "counter", known(s.Rank), known(s.Thread), s.Name, unitOf(s), 0, nil, nil, nil, nil)
			continue
		}
		r := &x.rows[at]
		from, to := r.extent()
		var work [1]int64
		r.addWork(work[:], []int64{from, to})
		t.Add(at, trackKinds[r.Kind], r.Rank, r.Thread.Thread, r.Name, "", min(len(r.depths), maxDepth),
			seconds(from), seconds(to), seconds(work[0]), seconds(r.waits.lengthOf(0, len(r.waits.members))))
	}
	return t
}

func markTable(marks []mark) *report.Table {
	t := &report.Table{Name: "marks", Title: "Summary of the timeline", Detail: true, Columns: []report.Column{
		{Name: "kind", Title: "Kind"},
		{Name: "row", Title: "Row", Unit: report.UnitID, Help: "For heat, the band of rows."},
		{Name: "level", Title: "Level", Unit: report.UnitID, Help: "A span's depth, the row that a wait is for or a message goes to, or the number of bands."},
		{Name: "start", Title: "Start", Unit: report.UnitSeconds},
		{Name: "end", Title: "End", Unit: report.UnitSeconds},
		{Name: "name", Title: "Name", Unit: report.UnitName, Help: "Where spans are blended, that of the longest."},
		{Name: "entity", Title: "Entity", Unit: report.UnitName},
		{Name: "count", Title: "Count", Unit: report.UnitCount, Help: "How many spans, samples or threads it stands for."},
		{Name: "value", Title: "Value", Unit: report.UnitNumber, Help: "Seconds covered, a message's bytes, a sample, or the share of time at work."},
	}}
	for _, m := range marks {
		t.Add(markKinds[m.kind], m.row, m.level, seconds(m.start), seconds(m.end), m.name, m.entity, m.count, m.value)
	}
	return t
}
