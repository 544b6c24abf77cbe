package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// A part is the cost of a region in some setting: a phase, a parameter's value, or the timer that was sampled.
type part struct {
	region  int32
	setting string
}

func contextName(p *model.Profile, context []int32) string {
	names := make([]string, len(context))
	for i, id := range context {
		names[i] = p.Regions[id].Key()
	}
	return strings.Join(names, " => ")
}

func (s *study) partsByContext(p *model.Profile, kind model.TimerKind) tally[part] {
	sums := tally[part]{}
	for i := range p.Timers {
		if t := &p.Timers[i]; t.Kind == kind {
			sums.add(part{t.Region, contextName(p, t.Context)}, s.figuresOf(t))
		}
	}
	return sums
}

func largestFirst(sums tally[part]) []part {
	type sized struct {
		part
		exclusive float64
	}
	all := make([]sized, 0, len(sums))
	for p, sum := range sums {
		all = append(all, sized{p, sum.exclusive})
	}
	slices.SortFunc(all, func(a, b sized) int {
		return cmp.Or(cmp.Compare(b.exclusive, a.exclusive), cmp.Compare(a.region, b.region), cmp.Compare(a.setting, b.setting))
	})
	parts := make([]part, len(all))
	for i := range all {
		parts[i] = all[i].part
	}
	return parts
}

// addParts lists parts of the original profile's regions, as entities have none.
func (s *study) addParts(table *report.Table, setting report.Column, sums tally[part]) {
	table.Columns, table.Detail = s.withFigures(nameColumn(s.unmappedColumn(), "Region"), setting), true
	if s.Mapped != nil {
		table.Note += " The mapping does not apply here."
	}
	for _, p := range head(s, table, largestFirst(sums)) {
		table.Add(s.Original.Regions[p.region].Name, p.setting, sums[p].calls, sums[p].exclusive, sums[p].inclusive)
	}
	s.addUnlessEmpty(table)
}

// unmappedColumn keeps the page from linking a region that the mapping has replaced.
func (s *study) unmappedColumn() string {
	if s.Mapped != nil {
		return "unmapped_name"
	}
	return "name"
}

func (s *study) addPhases() {
	p := s.Original
	sums, phases := s.partsByContext(p, model.Phase), tally[part]{}
	for i := range p.Timers {
		if t := &p.Timers[i]; t.Kind == model.Phase && len(t.Context) > 0 {
			phase := t.Context[len(t.Context)-1]
			if key := (part{region: phase}); phases[key] == (figures{}) {
				f := s.figuresOf(&p.Timers[phase])
				f.exclusive = f.inclusive // to be ordered by
				phases[key] = f
			}
		}
	}
	table := &report.Table{Name: "phases", Title: "Phases", Note: "A phase includes those within it. " + s.sumsNote(), Columns: []report.Column{
		nameColumn("phase", "Phase"), {Name: "calls", Title: "Calls", Unit: report.UnitCount},
		{Name: "inclusive", Title: "Inclusive", Unit: s.Metric.ColumnUnit()}, {Name: "share", Title: "Share", Unit: report.UnitFraction},
	}, Detail: len(phases) < 2}
	for _, phase := range head(s, table, largestFirst(phases)) {
		f := phases[phase]
		table.Add(p.Regions[phase.region].Name, f.calls, f.inclusive, measure.Share(f.inclusive, s.total))
	}
	s.addUnlessEmpty(table)
	s.addParts(&report.Table{Name: "by-phase", Title: "Regions by phase", Note: s.sumsNote()}, nameColumn("phase", "During"), sums)
}

func (s *study) addParameters() {
	byKind := map[model.TimerKind]tally[part]{model.Parameter: {}, model.Path: {}}
	hasTimers := make([]bool, len(s.Original.Regions))
	for i := range s.Original.Timers {
		t := &s.Original.Timers[i]
		if sums := byKind[t.Kind]; sums != nil && len(t.Attributes) > 0 {
			pairs := make([]string, len(t.Attributes))
			for n, a := range t.Attributes {
				pairs[n] = a.Key + " = " + a.Value
			}
			sums.add(part{t.Region, strings.Join(pairs, ", ")}, s.figuresOf(t))
			hasTimers[t.Region] = hasTimers[t.Region] || t.Kind == model.Parameter
		}
	}
	for p, f := range byKind[model.Path] {
		if !hasTimers[p.region] { // or else the paths would repeat them
			byKind[model.Parameter][p] = f
		}
	}
	table := &report.Table{Name: "parameters", Title: "Regions by parameter", Note: s.sumsNote() + " The rows of a region may not cover all of its calls."}
	if s.Original.RoundedSizes {
		table.Note += " The tool rounded message sizes down, by up to 20%."
	}
	s.addParts(table, nameColumn("parameters", "Parameters"), byKind[model.Parameter])
}

func (s *study) addSamples() {
	table := &report.Table{Name: "samples", Title: "Samples", Note: "Sampled values: a second measurement of the same cost, left out of all totals. Calls counts samples."}
	s.addParts(table, nameColumn("within", "Within"), s.partsByContext(s.Original, model.Sample))
}
