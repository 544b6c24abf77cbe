package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// Benchmarks are separate experiments, not parts of one run. So there is no total, they are ranked by relative
// change, each is tested on its own repeats, and they share the false alarms equally.

// A benchmark is one of them on both sides.
type benchmark struct {
	change
	samples [2][]float64
	loss    float64 // the change as a fraction, positive if it is for the worse
}

func (s *study) compareBenchmarks(maxRows int) *report.Section {
	all := s.matchBenchmarks()
	unit := s.metric.ColumnUnit()
	table := &report.Table{Name: "regions", Title: "Changes by benchmark", Note: "Means of the repeats, the worst change first.", Columns: []report.Column{
		{Name: "name", Title: "Benchmark", Unit: report.UnitName},
		{Name: "before", Title: "Before", Unit: unit}, {Name: "after", Title: "After", Unit: unit},
		{Name: "difference", Title: "Difference", Unit: unit}, {Name: "change", Title: "Change", Unit: report.UnitFraction},
		{Name: "verdict", Title: "Verdict"},
		{Name: "repeats_before", Title: "Repeats before", Unit: report.UnitCount}, {Name: "repeats_after", Title: "Repeats after", Unit: report.UnitCount},
	}}
	section := &report.Section{Tables: []*report.Table{table}}
	var worse, better, unrepeated int
	for _, b := range all {
		table.Add(b.name, b.before, b.after, b.difference(), b.difference()/math.Abs(b.before), s.verdict(b.change), len(b.samples[before]), len(b.samples[after]))
		switch {
		case b.evidence == confirmed && b.loss > 0:
			worse++
		case b.evidence == confirmed:
			better++
		case len(b.samples[before]) == 1 && len(b.samples[after]) == 1:
			unrepeated++
		}
	}
	moved := slices.DeleteFunc(slices.Clone(all), func(b benchmark) bool { return b.evidence < possible })
	slices.SortStableFunc(moved, func(a, b benchmark) int {
		return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(math.Abs(b.loss), math.Abs(a.loss)))
	})
	for _, b := range moved[:min(len(moved), 2*mostBlamed)] {
		section.Findings = append(section.Findings, s.aboutBenchmark(b))
	}
	summary := report.Finding{Kind: report.Insight, Evidence: table.Name, Text: fmt.Sprintf("From %s to %s, %s of %s got worse in %s beyond the noise, and %s better.",
		s.describe(before), s.describe(after), measure.Count(worse), measure.Plural(len(all), "benchmark"), s.metric.Noun(), measure.Count(better))}
	if unrepeated > 0 {
		summary.Text += " The noise is unknown for " + measure.Count(unrepeated) + " that ran once on each side."
		summary.Next = "Repeat each benchmark five times or more, with -count or --benchmark_repetitions."
	}
	section.Findings, section.Tables[0] = append(section.Findings, summary), table.Head(maxRows)
	if len(all) <= 4*chartRows {
		section.Charts = []report.Chart{{Name: "change-chart", Kind: report.Bar, Title: "Change by benchmark", Table: table.Name, X: "name", Y: []string{"change"}}}
	}
	return section
}

func (s *study) matchBenchmarks() (all []benchmark) {
	places := map[string]int{}
	for side, repeats := range s.repeats {
		for _, r := range repeats {
			for region, samples := range runs.Samples(r.Original, r.Metric.Index) {
				if len(samples) == 0 {
					continue
				}
				name := r.Original.Regions[region].Name
				if _, isKnown := places[name]; !isKnown {
					places[name], all = len(all), append(all, benchmark{change: change{name: name}})
				}
				b := &all[places[name]]
				b.samples[side], b.isIn[side] = append(b.samples[side], samples...), true
			}
		}
	}
	sign := 1.0
	if runs.HigherIsBetter(s.metric.Name) {
		sign = -1
	}
	for i := range all {
		b := &all[i]
		if !b.isIn[before] || !b.isIn[after] {
			b.shift = shift{before: stats.Mean(b.samples[before]), after: stats.Mean(b.samples[after])}
			continue
		}
		b.shift = newTest(len(b.samples[before]), len(b.samples[after])).shift(b.samples[before], b.samples[after])
		if b.difference() != 0 {
			b.loss = sign * b.difference() / math.Abs(cmp.Or(b.before, b.after))
		}
		switch {
		case math.Abs(b.loss) < leastChange:
			b.evidence = negligible
		case b.p*float64(len(all)) <= falseAlarms:
			b.evidence = confirmed
		case b.p > falseAlarms:
			b.evidence = noise
		default:
			b.evidence = possible
		}
	}
	slices.SortStableFunc(all, func(a, b benchmark) int { return cmp.Compare(b.loss, a.loss) })
	return all
}

func (s *study) aboutBenchmark(b benchmark) report.Finding {
	own := *s
	own.test = newTest(len(b.samples[before]), len(b.samples[after]))
	f := report.Finding{Kind: report.Insight, Effect: math.Abs(b.loss), Evidence: "regions"}
	verb := "is"
	switch {
	case b.evidence == possible:
		verb, f.Next = "may be", "Add repeats: a difference like this can be chance."
	case b.loss > 0:
		whole := max(b.before, b.after)
		f.Cost = s.metric.Stake(math.Abs(b.difference())/whole, whole, costs.Regression)
		f.Kind, f.Next = report.Problem, "Profile it on both sides, and compare the profiles."
	}
	f.Text = strings.Join([]string{measure.Name(align.Brief(b.name)), verb, s.direction(b.shift) + ":", own.movement(b.shift) + "."}, " ")
	return f
}
