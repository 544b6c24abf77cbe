package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

const chartRows = 12

// largest keeps the n largest changes in either direction, still by falling difference. Zero means all.
func largest(changes []change, n int) []change {
	if n == 0 || len(changes) <= n {
		return changes
	}
	kept := slices.Clone(changes)
	slices.SortStableFunc(kept, func(a, b change) int { return bySize(b, a) })
	slices.SortStableFunc(kept[:n], func(a, b change) int { return cmp.Compare(b.difference(), a.difference()) })
	return kept[:n]
}

func (s *study) addChanges(section *report.Section, maxRows int) {
	charted, unit := s.regions, s.metric.ColumnUnit()
	if s.entities != nil {
		charted = s.entities
		section.Tables = append(section.Tables, s.changeTable("entities", "Entity", s.entities, maxRows))
	}
	bars := &report.Table{Name: "largest", Title: "The largest changes", Detail: true, Columns: []report.Column{
		{Name: "name", Title: "Name", Unit: report.UnitName}, {Name: "before", Title: "Before", Unit: unit}, {Name: "after", Title: "After", Unit: unit},
	}}
	for _, c := range slices.SortedStableFunc(slices.Values(largest(charted, chartRows)), func(a, b change) int { return bySize(b, a) }) {
		bars.Add(c.name, c.before, c.after)
	}
	section.Tables = append(section.Tables, s.changeTable("regions", "Region", s.regions, maxRows), bars)
	section.Charts = append(section.Charts, report.Chart{
		Name: "largest-chart", Kind: report.Bar, Title: bars.Title, Table: bars.Name, X: "name", Y: []string{"before", "after"}, Note: "Exclusive cost, " + s.basis() + ".",
	})
}

func (s *study) changeTable(name, heading string, changes []change, maxRows int) *report.Table {
	unit := s.metric.ColumnUnit()
	table := &report.Table{Name: name, Title: "Changes by " + strings.ToLower(heading), Note: "Exclusive cost, " + s.basis() + ".", Columns: []report.Column{
		{Name: "name", Title: heading, Unit: report.UnitName},
		{Name: "before", Title: "Before", Unit: unit},
		{Name: "after", Title: "After", Unit: unit},
		{Name: "difference", Title: "Difference", Unit: unit, Help: "After less before."},
		{Name: "change", Title: "Change", Unit: report.UnitFraction, Help: "The difference as a fraction of before."},
		{Name: "verdict", Title: "Verdict"},
		{Name: "margin", Title: "± (95%)", Unit: unit, Help: "Half the 95% interval of the difference, for this row taken alone."},
		{Name: "p", Title: "p", Unit: report.UnitNumber, Help: "The t-test's p-value, adjusted for the other rows."},
		{Name: "calls_change", Title: "Calls", Unit: report.UnitFraction, Help: "The change in the number of calls."},
	}}
	if s.hasRepeats() {
		table.Note += " Values are means over repeats. \"Maybe\" passes the test alone, but not once the other rows are allowed for."
	} else {
		table.Note += " Without repeats the noise is unknown, so no verdict is surer than \"maybe\"."
	}
	kept := largest(changes, maxRows)
	if len(kept) < len(changes) {
		table.Note += fmt.Sprintf(" These are the %s largest of %s changes; --max-rows 0 gives all.", measure.Count(len(kept)), measure.Count(len(changes)))
	}
	for _, c := range kept {
		table.Add(c.name, c.before, c.after, c.difference(), measure.Share(c.difference(), math.Abs(c.before)), s.verdict(c), c.margin, c.adjusted,
			measure.Share(c.calls[after]-c.calls[before], c.calls[before]))
	}
	return table
}

func (s *study) addTrials(section *report.Section) {
	unit := s.metric.ColumnUnit()
	table := &report.Table{Name: "trials", Title: "What was compared", Columns: []report.Column{
		{Name: "side", Title: "Side"},
		{Name: "trial", Title: "Trial", Unit: report.UnitName},
		{Name: "ranks", Title: "Ranks", Unit: report.UnitCount},
		{Name: "threads", Title: "Threads", Unit: report.UnitCount},
		{Name: "sum", Title: "All threads", Unit: unit},
		{Name: "mean", Title: "Mean thread", Unit: unit},
		{Name: "max", Title: "Costliest thread", Unit: unit},
	}}
	for side, repeats := range s.repeats {
		for _, r := range repeats {
			totals := r.Metric.ByThread(r.Original)
			table.Add(sideNames[side], r.label, costs.Ranks(r.Original), len(totals), costs.Sum(totals), stats.Mean(totals), slices.Max(totals))
		}
	}
	section.Tables = append(section.Tables, table)
}
