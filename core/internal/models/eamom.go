package models

import (
	"context"
	"errors"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/regression"
)

const (
	eamomCounters = 5
	// spareRuns is how many more runs than terms a model of counters needs, so that it cannot fit by construction.
	spareRuns = 2
)

func (l *layout) rateTerm(counter int) term {
	name := measure.Name(l.counters[counter].name)
	switch {
	case l.counters[counter].role == runs.Utilisation:
	case l.cycles != "":
		name += "/cycle"
	case l.seconds != "":
		name += "/s"
	}
	return term{name, l.counters[counter].name, rate(counter)}
}

// fitEAMOM regresses the target on a few rates and the frequency. Only the intercept may be negative.
func fitEAMOM(_ context.Context, s *study, train []*run) (*fitted, error) {
	if len(s.counters) == 0 {
		return nil, errors.New("it needs counters, and the table has none that can be used")
	}
	var clocks []term
	for axis, v := range s.axes {
		exponent := 1.0
		switch {
		case !isClock(v.role) || !varies(each(train, setting(axis))):
			continue
		case s.target.role == runs.Seconds:
			exponent = -1
		case s.target.role == runs.Power && v.role == runs.Frequency:
			exponent = 3
		}
		clocks = append(clocks, s.axisTerm(axis).toThe(exponent))
	}
	room := len(train) - spareRuns - len(clocks) - 1
	if room < 1 {
		return nil, errors.New("the runs are too few to fit a counter and still test it")
	}
	y := each(train, targetOf)
	selection, err := regression.Select(each(train, func(r *run) []float64 { return r.rates }), y, min(room, eamomCounters))
	if err != nil {
		return nil, err
	}
	m := &fitted{selection: selection}
	for _, counter := range selection.Selected {
		m.terms = append(m.terms, s.rateTerm(counter))
	}
	m.terms = append(m.terms, clocks...)
	intercept := stats.Mean(y)
	if len(m.terms) > 0 {
		centred, centres := make([]term, len(m.terms)), make([]float64, len(m.terms))
		for i, t := range m.terms {
			centres[i] = stats.Mean(each(train, t.value))
			centred[i].value = func(r *run) float64 { return t.value(r) - centres[i] }
		}
		y = each(train, func(r *run) float64 { return r.target - intercept })
		if m.coefficients, err = regression.NonNegative(design(centred, train), y, nil); err != nil {
			return nil, err
		}
		for i, centre := range centres {
			intercept -= m.coefficients[i] * centre
		}
	}
	m.terms, m.coefficients = append([]term{constant}, m.terms...), append([]float64{intercept}, m.coefficients...)
	return m, nil
}
