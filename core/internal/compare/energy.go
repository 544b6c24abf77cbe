package compare

// This file gives Fig. 6 of Wu et al., "MuMMI: Multiple Metrics Modeling Infrastructure": runtime,
// energy and power by component for two variants, at each scale. The paper divides each difference
// by the optimised value; here it is divided by the baseline.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// A quantity is something that a whole run has one of.
type quantity struct {
	name, unit string
	isNamed    bool // after a column of the user's
}

var runtime = quantity{name: "runtime", unit: "s"}

func energyOf(component string) quantity {
	return quantity{name: strings.TrimSpace(component + " energy"), unit: "J"}
}

func powerOf(component string) quantity {
	return quantity{name: strings.TrimSpace(component + " power"), unit: "W"}
}

func (q quantity) title() string {
	if q.isNamed {
		return measure.Name(q.name)
	}
	component, rest, _ := strings.Cut(q.name, " ")
	return strings.TrimSpace(energy.Title(component) + " " + rest)
}

// A measured is one run of a side.
type measured struct {
	settings map[string]string
	values   map[quantity]float64
}

// A wholeRuns is two variants, each run at one or more scales.
type wholeRuns struct {
	labels     [2]string
	runs       [2][]measured
	keys       []string // of settings, those that best name a scale first
	quantities []quantity
}

func (w *wholeRuns) set(m measured, q quantity, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return
	}
	if m.values[q] = value; !slices.Contains(w.quantities, q) {
		w.quantities = append(w.quantities, q)
	}
}

// ofTrials returns nil unless both sides have power.
func ofTrials(trials []*model.Trial, sides [2]side) *wholeRuns {
	ch, w := chooser{trials: trials}, &wholeRuns{}
	for s, side := range sides {
		w.labels[s], w.keys = side.label, append(w.keys, ch.unlike(side)...)
		for _, i := range side.trials {
			u := energy.OfTrial(trials[i])
			if u.Components == nil {
				continue
			}
			m := measured{map[string]string{}, map[quantity]float64{}}
			for _, key := range ch.parameters() {
				m.settings[key] = ch.parameter(i, key)
			}
			w.set(m, runtime, u.Seconds)
			if len(u.Components) > 1 && u.Components[0].Component != energy.System {
				u.Components = slices.Insert(u.Components, 0, u.Total)
			}
			for _, use := range u.Components {
				w.set(m, energyOf(use.Component), use.Joules)
				w.set(m, powerOf(use.Component), use.Watts)
			}
			w.runs[s] = append(w.runs[s], m)
		}
		if w.runs[s] == nil {
			return nil
		}
	}
	return w
}

// A scale is the runs that agree in their settings.
type scale struct {
	label string
	runs  [2][]measured
}

func (w *wholeRuns) groupBy(keys []string) (scales []scale) {
	places := map[string]int{}
	for s, runs := range w.runs {
		for _, m := range runs {
			var parts []string
			for _, key := range keys {
				parts = append(parts, key+"="+m.settings[key])
			}
			label := cmp.Or(strings.Join(parts, ", "), "all")
			if _, seen := places[label]; !seen {
				places[label], scales = len(scales), append(scales, scale{label: label})
			}
			scales[places[label]].runs[s] = append(scales[places[label]].runs[s], m)
		}
	}
	return scales
}

func (s scale) isOneSided() bool { return s.runs[before] == nil || s.runs[after] == nil }

// scales passes over a setting that follows from others, as cores may from nodes, and one that would leave nothing to compare.
func (w *wholeRuns) scales() (scales []scale, pooled []string) {
	var keys []string
	scales = w.groupBy(nil)
	for _, key := range w.keys {
		varies := func(runs []measured) bool {
			return slices.ContainsFunc(runs, func(m measured) bool { return m.settings[key] != runs[0].settings[key] })
		}
		switch finer := w.groupBy(append(slices.Clone(keys), key)); {
		case len(finer) == len(scales) || !slices.ContainsFunc(scales, func(s scale) bool { return varies(s.runs[before]) || varies(s.runs[after]) }):
		case slices.ContainsFunc(finer, func(s scale) bool { return !s.isOneSided() }):
			keys, scales = append(keys, key), finer
		case !slices.Contains(pooled, key):
			pooled = append(pooled, key)
		}
	}
	slices.SortStableFunc(scales, func(a, b scale) int { return cmp.Compare(padNumbers(a.label), padNumbers(b.label)) })
	return scales, pooled
}

// An outcome is how one quantity changed at one scale.
type outcome struct {
	scale string
	quantity
	shift
}

func (o outcome) change() float64 { return measure.Share(o.difference(), o.before) }

func (s scale) outcome(q quantity) (outcome, bool) {
	var values [2][]float64
	for side, runs := range s.runs {
		for _, m := range runs {
			if value, has := m.values[q]; has {
				values[side] = append(values[side], value)
			}
		}
		if values[side] == nil {
			return outcome{}, false
		}
	}
	return outcome{s.label, q, newTest(len(values[before]), len(values[after])).shift(values[before], values[after])}, true
}

// addTo reports whether there was anything to compare.
func (w *wholeRuns) addTo(section *report.Section) bool {
	table := &report.Table{
		Name: "energy", Title: "Runtime, energy and power",
		Note: "Changes are in percent of the baseline, " + measure.Name(w.labels[before]) + ". Values are means over any repeats.",
		Columns: []report.Column{
			{Name: "scale", Title: "Scale", Unit: report.UnitName},
			{Name: "metric", Title: "Metric"},
			{Name: "before", Title: "Before", Unit: report.UnitNumber},
			{Name: "after", Title: "After", Unit: report.UnitNumber},
			{Name: "unit", Title: "Unit"},
			{Name: "change", Title: "Change", Unit: report.UnitFraction, Help: "After less before, as a fraction of before."},
			{Name: "margin", Title: "± (95%)", Unit: report.UnitFraction, Help: "Half the 95% interval of the change. It takes repeats."},
		},
	}
	if slices.ContainsFunc(w.quantities, func(q quantity) bool { return q.isNamed }) {
		table.Columns[1].Unit = report.UnitName
	}
	var outcomes []outcome
	var unmatched []string
	scales, pooled := w.scales()
	for _, s := range scales {
		if s.isOneSided() {
			unmatched = append(unmatched, s.label)
		}
		for _, q := range w.quantities {
			if o, ok := s.outcome(q); ok {
				outcomes = append(outcomes, o)
				table.Add(o.scale, q.name, o.before, o.after, q.unit, o.change(), measure.Share(o.margin, o.before))
			}
		}
	}
	if outcomes == nil {
		return false
	}
	if unmatched != nil {
		section.Warnings = append(section.Warnings, model.Warning{Text: "Left out, since only one side has them: " + nameList(unmatched, 6) + "."})
	}
	if pooled != nil {
		section.Warnings = append(section.Warnings, model.Warning{Text: "Runs that differ in " + nameList(pooled, 4) + " are taken as repeats, since the sides have no value of it in common."})
	}
	section.Tables = append(section.Tables, table)
	section.Charts = append(section.Charts, report.Chart{
		Name: "energy-chart", Kind: report.Bar, Title: "Change in runtime, energy and power", Note: table.Note, Table: table.Name, X: "scale", Y: []string{"change"}, Series: "metric",
	})
	section.Findings = append(section.Findings, w.finding(outcomes, len(scales)-len(unmatched)))
	return true
}

// finding tells of the scale at which energy changed most, or else time.
func (w *wholeRuns) finding(outcomes []outcome, scales int) report.Finding {
	lead := outcomes[max(0, slices.IndexFunc(outcomes, func(o outcome) bool { return o.unit == "J" }))]
	low, high := lead.change(), lead.change()
	for _, o := range outcomes {
		if o.quantity == lead.quantity {
			if low, high = min(low, o.change()), max(high, o.change()); math.Abs(o.change()) > math.Abs(lead.change()) {
				lead = o
			}
		}
	}
	var parts []string
	for _, o := range outcomes {
		if o.scale == lead.scale && (o.unit != "J" || o.quantity == lead.quantity) && !math.IsNaN(o.change()) {
			parts = append(parts, o.title()+" "+signed(o.change()))
		}
	}
	f := report.Finding{
		Kind: report.Insight, Evidence: "energy-chart",
		Text: fmt.Sprintf("%s against %s: %s.", measure.Name(w.labels[after]), measure.Name(w.labels[before]), strings.Join(parts, ", ")),
	}
	if scales > 1 && !math.IsNaN(low) {
		f.Text = fmt.Sprintf("At %s, %s Over %s, %s changes by %s to %s.", measure.Name(lead.scale), f.Text, measure.Plural(scales, "scale"), lead.title(), signed(low), signed(high))
	}
	if !math.IsNaN(lead.change()) {
		f.Effect, f.Measure = math.Abs(lead.change()), "change in "+lead.title()
	}
	switch {
	case math.IsNaN(lead.margin):
		f.Next = "Without repeats the noise is unknown. Run each variant three times to tell a small change from chance."
	case lead.margin >= math.Abs(lead.difference()):
		f.Next = "The change in " + lead.title() + " is within the noise of the repeats. More of them may settle it."
	}
	return f
}

func signed(fraction float64) string { return measure.Change(fraction, 2) }
