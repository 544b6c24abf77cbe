package panorama

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

const (
	chartName = "history"

	// Bounds on the stretches that a line is cut into. Each draws its lowest and highest run, so no spike is lost.
	mostStretches  = 300
	leastStretches = 20
	allStretches   = 6000
)

func (s *study) addChart(section *report.Section) {
	first := s.panels[0].lines[0]
	table := &report.Table{Name: "points", Title: "The runs that are drawn", Detail: true, Columns: []report.Column{
		{Name: "series", Title: "Series", Unit: report.UnitName},
		{Name: "split", Title: "Split", Unit: report.UnitName},
		{Name: "position", Title: "Position", Unit: report.UnitID, Help: "On the axis that all series share."},
		{Name: "value", Title: "Value", Unit: first.Unit},
		{Name: "level", Title: "Level", Unit: first.Unit, Help: "The median between two changes."},
		{Name: "number", Title: "Change", Unit: report.UnitID, Help: "The number of the change that starts here."},
		{Name: "direction", Title: "Direction"},
		{Name: "verdict", Title: "Ruleset's verdict"},
		{Name: "commit", Title: "Commit", Unit: report.UnitName},
		{Name: "date", Title: "Date", Unit: report.UnitName},
	}}
	var lines []*line
	for _, p := range s.panels {
		lines = append(lines, p.lines...)
	}
	stretches, positions := min(mostStretches, max(leastStretches, allStretches/len(lines))), positionsOf(lines)
	for _, l := range lines {
		shown := s.thinned(l, stretches)
		if len(l.Values) > 2*stretches {
			table.Note = "Of a long series, the lowest, the highest and one flagged run of each stretch are drawn, and the runs beside a change."
		}
		level, ahead := stats.Median(l.Values), l.changes
		if len(ahead) > 0 {
			level = ahead[0].Before
		}
		for _, i := range shown {
			var number, direction any
			if len(ahead) > 0 && ahead[0].Index == i {
				level, number, direction, ahead = ahead[0].After, ahead[0].number, ahead[0].direction(), ahead[1:]
			}
			run := l.Runs[i]
			table.Add(l.panel.name, measure.OrMissing(l.name), positions[l.Group][i], l.Values[i], level, number, direction,
				measure.OrMissing(s.verdictAt(l, i)), measure.OrMissing(cmp.Or(run.Commit, run.Label)), measure.OrMissing(run.Date))
		}
	}
	section.Tables = append(section.Tables, table)
	section.Charts = append(section.Charts, report.Chart{
		Name: chartName, Kind: report.History, Title: "History of " + measure.Name(first.Metric), Table: table.Name,
		Note: "Dots are runs, oldest on the left, and lines are the median of each level. Axes do not start at zero. " + table.Note,
	})
}

// thinned returns the runs to draw, in order.
func (s *study) thinned(l *line, stretches int) (shown []int) {
	width := 1
	if len(l.Values) > 2*stretches {
		width = (len(l.Values) + stretches - 1) / stretches
	}
	for from := 0; from < len(l.Values); from += width {
		low, high, flagged := -1, -1, -1
		for i := from; i < min(from+width, len(l.Values)); i++ {
			v := l.Values[i]
			if math.IsNaN(v) {
				continue
			}
			if low < 0 || v < l.Values[low] {
				low = i
			}
			if high < 0 || v >= l.Values[high] {
				high = i
			}
			if verdict := s.verdictAt(l, i); verdict == regressed || verdict != "" && flagged < 0 {
				flagged = i
			}
		}
		shown = append(shown, low, high, flagged)
	}
	for _, c := range l.changes {
		shown = append(shown, c.Previous, c.Index)
	}
	shown = append(shown, 0, len(l.Values)-1)
	slices.Sort(shown)
	return slices.DeleteFunc(slices.Compact(shown), func(i int) bool { return i < 0 || math.IsNaN(l.Values[i]) })
}

// positionsOf puts the runs of all groups on one axis, where runs of the same commit stand above each other.
func positionsOf(lines []*line) map[*history.Group][]int {
	type entry struct {
		group *history.Group
		index int
	}
	var entries []entry
	positions, areDated := map[*history.Group][]int{}, true
	for _, l := range lines {
		if positions[l.Group] != nil {
			continue
		}
		positions[l.Group] = make([]int, len(l.Runs))
		for i, run := range l.Runs {
			entries = append(entries, entry{l.Group, i})
			areDated = areDated && run.Date != "" && (i == 0 || l.Runs[i-1].Date <= run.Date)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		if areDated {
			return cmp.Compare(a.group.Runs[a.index].Date, b.group.Runs[b.index].Date)
		}
		return a.index - b.index
	})
	latest, next := map[string]int{}, 0
	for _, e := range entries {
		run, own := e.group.Runs[e.index], positions[e.group]
		key := cmp.Or(run.Commit, run.Date)
		at, isKnown := latest[key]
		if !isKnown || e.index > 0 && at <= own[e.index-1] {
			at, latest[key] = next, next
			next++
		}
		own[e.index] = at
	}
	return positions
}
