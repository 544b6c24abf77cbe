package models

import (
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/regression"
)

// A rateModel supplies the counters of a run that never happened, from measured runs of its program.
type rateModel struct {
	rates         []func(*run) float64
	pace, voltage func(*run) float64
}

func (l *layout) fitRates(measured []*run) *rateModel {
	voltage := func(r *run) float64 { return r.voltage }
	m := &rateModel{pace: l.powerLaw(measured, func(r *run) float64 { return r.pace }), voltage: l.powerLaw(measured, voltage)}
	for j := range l.counters {
		m.rates = append(m.rates, l.powerLaw(measured, rate(j)))
	}
	// The hardware sets the voltage by the frequency, in steps that no smooth law follows.
	if f, law := l.axis(runs.Frequency), m.voltage; f >= 0 {
		steps := map[float64]float64{}
		for _, part := range divide(measured, setting(f)) {
			steps[part[0].config[f]] = stats.Mean(each(part, voltage))
		}
		m.voltage = func(r *run) float64 {
			if step, ok := steps[r.config[f]]; ok {
				return step
			}
			return law(r)
		}
	}
	return m
}

// complete fills in what a run lacks.
func (m *rateModel) complete(r *run) {
	fill := func(value *float64, law func(*run) float64) {
		if !finite(*value) {
			*value = law(r)
		}
	}
	fill(&r.pace, m.pace)
	fill(&r.voltage, m.voltage)
	for j, law := range m.rates {
		fill(&r.rates[j], law)
	}
}

// powerLaw fits a value as a product of powers of the settings. One that is sometimes zero gets its mean.
func (l *layout) powerLaw(measured []*run, value func(*run) float64) func(*run) float64 {
	terms := []term{constant}
	for axis := range l.axes {
		if values := each(measured, setting(axis)); varies(values) && slices.Min(values) > 0 {
			terms = append(terms, term{value: func(r *run) float64 { return math.Log(r.config[axis]) }})
		}
	}
	logarithms := each(measured, func(r *run) float64 { return math.Log(value(r)) })
	coefficients, err := regression.LeastSquares(design(terms, measured), logarithms, nil)
	if err != nil {
		average := stats.Mean(each(measured, value))
		return func(*run) float64 { return average }
	}
	law := &fitted{terms: terms, coefficients: coefficients}
	return func(r *run) float64 { return math.Exp(law.predict(r)) }
}
