package changes

import (
	"math"
	"slices"
	"strconv"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

const (
	mostCharts = 4
	mostDots   = 2000 // in one chart
	totalName  = "(total)"
)

// A layout is the columns that name a series, which lead every table.
type layout struct {
	keys                   []string
	hasRegions, hasMetrics bool
	unit                   report.Unit // of values; a plain number if the series differ
}

func (s *study) layout() layout {
	l := layout{keys: s.Keys, unit: s.Series[0].Unit}
	for _, series := range s.Series {
		l.hasRegions = l.hasRegions || series.Region != ""
		l.hasMetrics = l.hasMetrics || series.Metric != s.Series[0].Metric
		if series.Unit != l.unit {
			l.unit = report.UnitNumber
		}
	}
	return l
}

// columns renames a key that has the name of one of the others.
func (l layout) columns(others ...report.Column) (columns []report.Column) {
	if l.hasMetrics {
		others = slices.Insert(others, 0, report.Column{Name: "metric", Title: "Metric", Unit: report.UnitName})
	}
	if l.hasRegions {
		others = slices.Insert(others, 0, report.Column{Name: "region", Title: "Region", Unit: report.UnitName})
	}
	for _, key := range l.keys {
		name := key
		for slices.ContainsFunc(others, func(c report.Column) bool { return c.Name == name }) {
			name += "_"
		}
		columns = append(columns, report.Column{Name: name, Title: measure.Name(key), Unit: report.UnitName})
	}
	return append(columns, others...)
}

func (l layout) cells(s *history.Series, others ...any) (cells []any) {
	for _, label := range s.Labels {
		cells = append(cells, label)
	}
	if l.hasRegions && s.Region == "" {
		cells = append(cells, totalName)
	} else if l.hasRegions {
		cells = append(cells, s.Region)
	}
	if l.hasMetrics {
		cells = append(cells, s.Metric)
	}
	return append(cells, others...)
}

func (s *study) changesTable() *report.Table {
	l := s.layout()
	table := &report.Table{
		Name: "changes", Title: "Changes", Note: "Before and after are the medians of the two levels.",
		Columns: l.columns(
			report.Column{Name: "index", Title: "Run", Unit: report.UnitID, Help: "The first run of the new level, counted from 0 within its series."},
			report.Column{Name: "before", Title: "Before", Unit: l.unit},
			report.Column{Name: "after", Title: "After", Unit: l.unit},
			report.Column{Name: "change", Title: "Change", Unit: report.UnitFraction, Help: "Of the earlier level; missing if that is zero."},
			report.Column{Name: "direction", Title: "Direction"},
			report.Column{Name: "verdict", Title: "Verdict"},
			report.Column{Name: "from_commit", Title: "From commit", Unit: report.UnitName, Help: "That of the last run of the old level."},
			report.Column{Name: "to_commit", Title: "To commit", Unit: report.UnitName, Help: "That of the first run of the new level."},
			report.Column{Name: "date", Title: "Date", Unit: report.UnitName},
		),
	}
	for _, series := range s.Series {
		for _, p := range s.points[series] {
			direction, first := "up", series.Runs[p.Index]
			if p.After < p.Before {
				direction = "down"
			}
			table.Add(l.cells(series, p.Index, p.Before, p.After, p.Change(), direction, verdict(change{p, series}.isWorse()),
				measure.OrMissing(series.Runs[p.Previous].Commit), measure.OrMissing(first.Commit), measure.OrMissing(first.Date))...)
		}
	}
	return table
}

func (s *study) seriesTable() *report.Table {
	l := s.layout()
	table := &report.Table{
		Name: "series", Title: "Series",
		Columns: l.columns(
			report.Column{Name: "runs", Title: "Runs", Unit: report.UnitCount},
			report.Column{Name: "missing", Title: "Missing", Unit: report.UnitCount, Help: "Runs that have no value."},
			report.Column{Name: "changes", Title: "Changes", Unit: report.UnitCount},
			report.Column{Name: "first", Title: "First level", Unit: l.unit},
			report.Column{Name: "last", Title: "Last level", Unit: l.unit},
			report.Column{Name: "better", Title: "Better is"},
		),
	}
	for _, series := range s.Series {
		levels, better := s.levels(series), "lower"
		if series.HigherIsBetter {
			better = "higher"
		}
		table.Add(l.cells(series, len(levels), len(levels)-countKnown(series.Values), len(s.points[series]), levels[0], levels[len(levels)-1], better)...)
	}
	return table
}

// levels returns the median of each run's level.
func (s *study) levels(series *history.Series) (levels []float64) {
	points := s.points[series]
	if len(points) == 0 {
		return slices.Repeat([]float64{stats.Median(series.Values)}, len(series.Values))
	}
	for _, p := range points {
		levels = append(levels, slices.Repeat([]float64{p.Before}, p.Index-len(levels))...)
	}
	return append(levels, slices.Repeat([]float64{points[len(points)-1].After}, len(series.Values)-len(levels))...)
}

// addCharts draws the series of the first findings, or the first series if nothing changed.
func (s *study) addCharts(section *report.Section, events []event) {
	var drawn []*history.Series
	for i, e := range events[:min(len(events), mostFindings)] {
		if !slices.Contains(drawn, e.series) && len(drawn) < mostCharts {
			drawn = append(drawn, e.series)
		}
		if at := slices.Index(drawn, e.series); at >= 0 {
			section.Findings[i].Evidence = chartName(at)
		}
	}
	if drawn == nil {
		drawn = s.Series[:1]
	}
	for i, series := range drawn {
		table := &report.Table{
			Name: chartName(i) + "_runs", Title: "Runs of " + describe(series), Detail: true,
			Columns: []report.Column{
				{Name: "index", Title: "Run", Unit: report.UnitID}, {Name: "commit", Title: "Commit", Unit: report.UnitName},
				{Name: "value", Title: "Measured", Unit: series.Unit}, {Name: "level", Title: "Level", Unit: series.Unit},
			},
		}
		levels := s.levels(series)
		stride := (len(levels) + mostDots - 1) / mostDots
		if stride > 1 {
			table.Note = "One run in " + measure.Count(stride) + " is shown, and those beside a change."
		}
		for run, level := range levels {
			isEdge := run == len(levels)-1 || levels[run+1] != level || run > 0 && levels[run-1] != level
			if !math.IsNaN(level) && (run%stride == 0 || isEdge) {
				table.Add(run, measure.OrMissing(series.Runs[run].Commit), series.Values[run], level)
			}
		}
		section.Tables = append(section.Tables, table)
		section.Charts = append(section.Charts, report.Chart{
			Name: chartName(i), Kind: report.Curve, Title: "History of " + describe(series), Note: "Dots are runs, and the line is the median of each level.",
			Table: table.Name, X: "index", Y: []string{"level"}, Value: "value",
		})
	}
}

func chartName(i int) string { return "history" + strconv.Itoa(i+1) }
