package models

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// A prediction is one target of one planned run.
type prediction struct {
	value    float64
	counters string   // "measured" or "modelled"; empty if the model reads none
	outside  []string // the columns in which the run is unlike those measured
	refusal  string   // why there is no value
}

// A predictor applies an outcome's best model to other runs.
type predictor struct {
	*outcome
	programs map[string][]*run
	rates    map[string]*rateModel
	ranges   map[string][]interval // by program; all programs together are under everyProgram
}

type interval struct{ low, high float64 }

const everyProgram = "\x00"

// counterSlack is how far past the measured range, as a share of it, a counter may be without a flag.
const counterSlack = 0.1

func newPredictor(o *outcome) *predictor {
	p := &predictor{o, map[string][]*run{everyProgram: o.runs}, map[string]*rateModel{}, map[string][]interval{}}
	for _, part := range divide(o.runs, programOf) {
		p.programs[part[0].program] = part
	}
	return p
}

func (p *predictor) predict(planned *run) prediction {
	r, model := *planned, p.best.of(planned)
	r.rates = slices.Clone(r.rates)
	result, peers := prediction{value: math.NaN()}, r.program
	reads := p.pooled() || p.best.name == "eamom"
	switch {
	case !r.hasSettings():
		result.refusal = "a setting is missing"
		return result
	case p.pooled() && r.hasCounters():
		peers = everyProgram
	case p.programs[peers] == nil && p.pooled() && slices.ContainsFunc(r.rates, finite):
		peers, result.outside = everyProgram, slices.Clone(p.labels)
	case p.programs[peers] == nil:
		result.refusal = "no measured run has the same " + names(p.labels)
		return result
	}
	if reads {
		result.counters = "measured"
		if !r.hasCounters() {
			if p.rates[peers] == nil {
				p.rates[peers] = p.fitRates(p.programs[peers])
			}
			p.rates[peers].complete(&r)
			result.counters = "modelled"
		}
	}
	for i, known := range p.rangesOf(peers) {
		if i < len(p.axes) {
			if !known.holds(r.config[i], 0) {
				result.outside = append(result.outside, p.axes[i].name)
			}
		} else if j := i - len(p.axes); result.counters == "measured" && (model.forest != nil || model.uses(p.counters[j].name)) && !known.holds(p.activity(&r, j), counterSlack) {
			result.outside = append(result.outside, p.counters[j].name)
		}
	}
	if value := model.predict(&r); value > 0 && finite(value) {
		result.value = value
	} else {
		result.refusal = "the model gives no positive value there"
	}
	return result
}

func (i interval) holds(x, slack float64) bool {
	room := slack*(i.high-i.low) + 1e-9*math.Abs(i.high)
	return x >= i.low-room && x <= i.high+room
}

// rangesOf returns what was measured of each axis, then of each counter's activity.
func (p *predictor) rangesOf(program string) []interval {
	if p.ranges[program] == nil {
		add := func(value func(*run) float64) {
			values := each(p.programs[program], value)
			p.ranges[program] = append(p.ranges[program], interval{slices.Min(values), slices.Max(values)})
		}
		for axis := range p.axes {
			add(setting(axis))
		}
		for j := range p.counters {
			add(func(r *run) float64 { return p.activity(r, j) })
		}
	}
	return p.ranges[program]
}

// plannedRuns reads the table to predict. It may leave out a setting that never varied.
func (s *source) plannedRuns(table *runs.Table) ([]*run, error) {
	planned := s.runsOf(table)
	s.name(table, planned)
	for i, axis := range s.axes {
		if c := s.match(table, axis.name); c != nil && c.Values != nil {
			continue
		}
		if varies(each(s.runs, setting(i))) {
			return nil, fmt.Errorf("it needs a column %s of numbers, since the measured runs differ in that", measure.Name(axis.name))
		}
		for _, r := range planned {
			r.config[i] = s.runs[0].config[i]
		}
	}
	for _, label := range s.table.All(runs.Label) {
		if c := s.match(table, label.Name); c != nil && !label.Varies() && table.Rows > 0 && (c.Varies() || c.Text(0) != label.Text(0)) {
			s.warn("Only %s was measured, but the runs to predict have another %s. They are predicted as if they had not.", measure.Name(label.Text(0)), measure.Name(label.Name))
		}
	}
	var absent []string
	for _, counter := range s.counters {
		if s.match(table, counter.name) == nil {
			absent = append(absent, counter.name)
		}
	}
	if len(absent) > 0 && len(absent) < len(s.counters) {
		s.warn("Missing from the runs to predict, and modelled where needed: %s.", names(absent))
	}
	return planned, nil
}

func (s *source) addPredictions(section *report.Section, outcomes []*outcome, table *runs.Table) error {
	planned, err := s.plannedRuns(table)
	if err != nil {
		return err
	}
	out := &report.Table{
		Name: "predictions", Title: "Predictions",
		Note: "Estimates, in seconds, watts or joules. The cross-validated error holds for neither extrapolated rows nor modelled counters.",
		Columns: []report.Column{
			targetColumn, rowColumn, {Name: "run", Title: "Run", Unit: report.UnitName},
			{Name: "predicted", Title: "Predicted", Unit: report.UnitNumber}, {Name: "measured", Title: "Measured", Unit: report.UnitNumber},
			{Name: "error", Title: "Error", Unit: report.UnitFraction, Help: "Predicted over measured, less one."},
			{Name: "counters", Title: "Counters", Help: "Whether the model read the row's own counters, or modelled them too."},
			{Name: "extrapolated", Title: "Extrapolated"},
			{Name: "outside", Title: "Outside", Unit: report.UnitName, Help: "The columns that are beyond what was measured."},
		},
	}
	var findings []report.Finding
	var refusal string
	for _, o := range outcomes {
		p, truth := newPredictor(o), s.match(table, o.target.name)
		var values, misses []float64
		extrapolated := 0
		for _, r := range planned {
			result, measured := p.predict(r), math.NaN()
			if truth != nil && truth.Values != nil {
				measured = truth.Values[r.row]
			}
			miss := result.value/measured - 1
			out.Add(o.target.name, r.row+1, s.describe(r), result.value, measured, miss, result.counters,
				yesNo(len(result.outside) > 0), strings.Join(result.outside, ", "))
			if result.refusal != "" {
				refusal = result.refusal
				s.warn("Some rows have no prediction of %s: %s.", measure.Name(o.target.name), refusal)
				continue
			}
			values = append(values, result.value)
			if len(result.outside) > 0 {
				extrapolated++
			}
			if finite(miss) {
				misses = append(misses, math.Abs(miss))
			}
		}
		if len(values) > 0 {
			findings = append(findings, o.predictionFinding(values, misses, extrapolated))
		}
	}
	if len(findings) == 0 && refusal != "" {
		return fmt.Errorf("no row can be predicted: %s", refusal)
	}
	section.Findings, section.Tables = append(findings, section.Findings...), slices.Insert(section.Tables, 0, out)
	return nil
}

func (o *outcome) predictionFinding(values, misses []float64, extrapolated int) report.Finding {
	span := o.quantity(slices.Min(values))
	if varies(values) {
		span += " to " + o.quantity(slices.Max(values))
	}
	finding := report.Finding{
		Kind: report.Insight, Basis: report.Estimated, Evidence: "predictions",
		Text: fmt.Sprintf("%s is predicted at %s for %s", measure.Name(o.target.name), span, measure.Plural(len(values), "run")),
	}
	if len(misses) > 0 {
		finding.Text += ", " + measure.Percent(stats.Mean(misses)) + " from their measured values on average"
	}
	finding.Text += "."
	if extrapolated > 0 {
		finding.Text += fmt.Sprintf(" It is extrapolated for %s.", measure.Plural(extrapolated, "run"))
		finding.Next = "Measure one of those to check: no model foresees a new bottleneck."
	}
	return finding
}

func (s *study) quantity(value float64) string {
	if s.target.role == runs.Seconds {
		return measure.Seconds(value)
	}
	return measure.Number(value) + map[runs.Role]string{runs.Power: " W", runs.Energy: " J"}[s.target.role]
}

// describe names a run by its program and settings, in the units of the measured table.
func (s *source) describe(r *run) string {
	parts := []string{r.program}
	for i, axis := range s.axes {
		parts = append(parts, fmt.Sprintf("%s=%.10g", axis.name, r.config[i]*unitOf(axis)/s.table.Column(axis.name).Scale))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
