package models

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// followsFrom is the correlation from which one rate moves with another.
const followsFrom = 0.7

// changes reads --what-if as a fraction for each counter.
func (s *source) changes(text string) ([]float64, error) {
	changes := make([]float64, len(s.counters))
	var known []string
	for _, counter := range s.counters {
		known = append(known, counter.name)
	}
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		at := strings.LastIndex(item, "=")
		number, isPercent := strings.CutSuffix(strings.TrimSpace(item[at+1:]), "%")
		change, err := strconv.ParseFloat(number, 64)
		if isPercent {
			change /= 100
		}
		if at < 0 || err != nil || !(change >= -1 && change <= 10) {
			return nil, fmt.Errorf("--what-if: %q is not a counter and a fraction from -1 to 10, such as cache_misses=-0.2", item)
		}
		name := strings.TrimSpace(item[:at])
		c := s.table.Column(name)
		if c == nil || s.counter(c.Name) < 0 {
			return nil, fmt.Errorf("--what-if: %s is not a counter that the models can use; they have %s", measure.Name(name), cmp.Or(names(known), "none"))
		}
		changes[s.counter(c.Name)] = change
	}
	return changes, nil
}

// spread moves each rate that was not changed with the changed rate that it follows most closely.
func (s *source) spread(asked []float64) []float64 {
	moved, closest := slices.Clone(asked), make([]float64, len(asked))
	for i, change := range asked {
		for j := range asked {
			if change == 0 || asked[j] != 0 {
				continue
			}
			if r := stat.Correlation(each(s.runs, rate(i)), each(s.runs, rate(j)), nil); math.Abs(r) >= max(followsFrom, closest[j]) {
				moved[j], closest[j] = max(-1, r*change), math.Abs(r)
			}
		}
	}
	return moved
}

func (s *source) addWhatIf(section *report.Section, outcomes []*outcome, asked []float64) {
	moved := s.spread(asked)
	levers := &report.Table{
		Name: "what-if", Title: "Changes to the rates", Detail: true,
		Note:    "A rate that correlates closely with a changed one moves with it.",
		Columns: []report.Column{counterColumn, {Name: "asked", Title: "Asked", Unit: report.UnitFraction}, {Name: "change", Title: "Change", Unit: report.UnitFraction}},
	}
	for j, counter := range s.counters {
		levers.Add(counter.name, asked[j], moved[j])
	}
	section.Tables = append(section.Tables, levers)
	if !slices.ContainsFunc(asked, func(change float64) bool { return change != 0 }) {
		return
	}
	effects := &report.Table{
		Name: "effects", Title: "What the changes would do", Note: "Estimates: the mean over the measured runs. This is correlation, not cause.",
		Columns: []report.Column{
			targetColumn, {Name: "method", Title: "Method"}, {Name: "before", Title: "Before", Unit: report.UnitNumber}, {Name: "after", Title: "After", Unit: report.UnitNumber},
			{Name: "change", Title: "Change", Unit: report.UnitFraction}, {Name: "error", Title: "Model's error", Unit: report.UnitFraction},
		},
	}
	var findings []report.Finding
	for _, o := range outcomes {
		e := o.explainer()
		if e == nil {
			s.warn("--what-if cannot change %s: its runs are too few for a model that reads counters.", measure.Name(o.target.name))
			continue
		}
		before := stats.Mean(each(o.runs, func(r *run) float64 { return e.of(r).predict(r) }))
		after := stats.Mean(each(o.runs, func(r *run) float64 {
			changed := *r
			changed.rates = slices.Clone(r.rates)
			for j := range moved {
				changed.rates[j] *= 1 + moved[j]
			}
			return e.of(r).predict(&changed)
		}))
		change, miss := after/before-1, o.errorOf(e.unseen)
		effects.Add(o.target.name, e.name, before, after, change, miss)
		if change == 0 {
			s.warn("--what-if leaves %s as it is: %s gives the changed counters no weight.", measure.Name(o.target.name), e.title)
			continue
		}
		findings = append(findings, report.Finding{
			Kind: report.Insight, Basis: report.Estimated, Evidence: "effects", Effect: math.Abs(change),
			Text: fmt.Sprintf("With the changed rates, %s would go from %s to %s (%s), by %s, whose error is %s.",
				measure.Name(o.target.name), o.quantity(before), o.quantity(after), measure.Change(change, 1), e.title, measure.Percent(miss)),
			Next: "This is correlation, not cause: make the change and measure it.",
		})
	}
	section.Findings = append(findings, section.Findings...)
	section.Tables = append(section.Tables, effects)
	section.Charts = slices.Insert(section.Charts, 0, report.Chart{
		Name: "effects-chart", Kind: report.Bar, Title: effects.Title, Table: "effects", X: "target", Y: []string{"change"},
	})
}
