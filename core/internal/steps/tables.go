package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	maxRows     = 100_000
	maxSlowRows = 1000
	maxPoints   = 500
	chartName   = "step_durations"
)

var (
	stepColumn     = report.Column{Name: "step", Title: "Step", Unit: report.UnitID}
	startColumn    = report.Column{Name: "start", Title: "Start", Unit: report.UnitSeconds}
	endColumn      = report.Column{Name: "end", Title: "End", Unit: report.UnitSeconds}
	durationColumn = report.Column{Name: "duration", Title: "Duration", Unit: report.UnitSeconds}
	regionColumn   = report.Column{Name: "region", Title: "Cause", Unit: report.UnitName, Help: "The region or mapped entity that grew most in an outlier."}
)

func (s *study) summarise() {
	for i := range s.steps {
		if s.total += s.steps[i].duration(); s.steps[i].isOutlier {
			s.outliers = append(s.outliers, &s.steps[i])
		}
	}
	slices.SortStableFunc(s.outliers, func(x, y *step) int { return cmp.Compare(y.excess(), x.excess()) })
}

func (s *study) seconds(time int64) float64 { return float64(time-s.timeline.Begin) / 1e9 }

func (s *study) nameOf(c cause) string {
	if c.region == model.None {
		return "(outside any region)"
	}
	return s.causes.symbols[c.region].name
}

func (s *study) addTables(section *report.Section) {
	table := &report.Table{
		Name: "steps", Title: "Time steps", Detail: len(s.steps) > 50,
		Note: "A step starts when the last rank starts it, and ends when the last rank ends it.",
		Columns: []report.Column{
			stepColumn, startColumn, endColumn, durationColumn,
			{Name: "slowest_rank", Title: "Slowest rank", Unit: report.UnitID, Help: "The rank with most time outside MPI; in an outlier, the rank of the cause."},
			{Name: "outlier", Title: "Outlier", Help: "Whether the step took much longer than those around it."},
			regionColumn,
		},
	}
	if len(s.steps) > maxRows {
		table.Note += fmt.Sprintf(" Only the first %s are listed; --from shows later ones.", measure.Count(maxRows))
	}
	for _, x := range s.steps[:min(len(s.steps), maxRows)] {
		rank, verdict, region := x.slowest, "no", any(nil)
		if x.isOutlier {
			rank, verdict, region = x.cause().rank, "yes", s.nameOf(x.cause())
		}
		table.Add(x.number, s.seconds(x.start), s.seconds(x.end), x.duration()/1e9, rank, verdict, region)
	}
	if len(s.outliers) > 0 {
		section.Tables = append(section.Tables, s.slowTable())
	}
	section.Tables = append(section.Tables, table)
	chart := report.Chart{Name: chartName, Kind: report.Bar, Title: "Duration of each time step", Table: table.Name, X: "step", Y: []string{"duration"}}
	if len(s.steps) > maxPoints {
		groups := s.groupTable()
		section.Tables = append(section.Tables, groups)
		chart.Kind, chart.Table, chart.Y, chart.Note = report.Line, groups.Name, []string{"median", "longest"}, groups.Note
	}
	section.Charts = append(section.Charts, chart)
}

func (s *study) slowTable() *report.Table {
	table := &report.Table{
		Name: "slow_steps", Title: "Slowest time steps",
		Columns: []report.Column{
			stepColumn, startColumn, endColumn, durationColumn,
			{Name: "excess", Title: "Excess", Unit: report.UnitSeconds, Help: "The time beyond the median of the steps around it."},
			{Name: "rank", Title: "Rank", Unit: report.UnitID},
			regionColumn,
		},
	}
	for _, x := range s.outliers[:min(len(s.outliers), maxSlowRows)] {
		table.Add(x.number, s.seconds(x.start), s.seconds(x.end), x.duration()/1e9, x.excess()/1e9, x.cause().rank, s.nameOf(x.cause()))
	}
	return table
}

// groupTable keeps the chart of a long run readable without hiding its outliers.
func (s *study) groupTable() *report.Table {
	size := (len(s.steps) + maxPoints - 1) / maxPoints
	table := &report.Table{
		Name: "step_groups", Title: "Time steps in groups", Detail: true, Note: "In groups of " + measure.Plural(size, "step") + ".",
		Columns: []report.Column{
			stepColumn, startColumn, endColumn,
			{Name: "median", Title: "Median", Unit: report.UnitSeconds},
			{Name: "longest", Title: "Longest", Unit: report.UnitSeconds},
		},
	}
	for group := range slices.Chunk(s.steps, size) {
		durations := durationsOf(group)
		table.Add(group[0].number, s.seconds(group[0].start), s.seconds(group[len(group)-1].end), stats.Median(durations)/1e9, slices.Max(durations)/1e9)
	}
	return table
}
