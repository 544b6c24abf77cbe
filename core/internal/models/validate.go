package models

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/regression"
)

const (
	fewestGroups = 3
	fewestRuns   = 4
	// A small table leaves out one group at a time. Once folds × rows would pass foldBudget, groups share folds.
	foldBudget  = 12_000
	fewestFolds = 8
	// margin is the share of the error that a less preferred method must save.
	margin = 0.05
)

// A score is one method's model of all runs, and how it did on runs that it had not seen.
type score struct {
	method
	family
	unseen []float64      // by run
	chosen map[string]int // by counter, how many of the folds' models use it
	fits   int
}

// An outcome is all that is known about one target.
type outcome struct {
	*study
	heldOut  string // what each fold leaves out, in words
	folds    []int
	scores   []*score
	best     *score
	auto     []float64 // by run, from the method that did best on the other folds
	baseline []float64 // by run, the mean of the other folds
	skipped  []string  // why other methods could not be used
}

// grouping chooses what to leave out together. Repeats of a configuration are never split.
func (s *study) grouping(column string) (groups []string, words string) {
	byColumn := func(r *run) string { return r.group }
	testable := func(key func(*run) string) bool {
		return !slices.ContainsFunc(s.parts(s.runs), func(part []*run) bool { return len(divide(part, key)) < 2 })
	}
	switch {
	case column != "" && testable(byColumn):
		return each(s.runs, byColumn), valuesOf(column)
	case s.pooled() && len(divide(s.runs, programOf)) >= fewestGroups:
		return each(s.runs, programOf), valuesOf(s.labels...)
	case len(divide(s.runs, (*run).configuration)) >= fewestGroups:
		return each(s.runs, (*run).configuration), "configurations"
	}
	for i := range s.runs {
		groups = append(groups, fmt.Sprint(i*fewestFolds/len(s.runs)))
	}
	return groups, "stretches of rows"
}

// validate scores every method, or the wanted one and E-AMOM, whose steps are always shown.
func (s *study) validate(ctx context.Context, wanted, group string) (*outcome, error) {
	groups, words := s.grouping(group)
	o := &outcome{study: s, heldOut: words, folds: regression.Folds(groups, max(fewestFolds, foldBudget/len(groups)))}
	for _, m := range methods {
		if wanted != "auto" && m.name != wanted && m.name != "eamom" {
			continue
		}
		result, err := o.score(ctx, m)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			o.scores = append(o.scores, result)
		case m.name == wanted || m.name == "physical":
			return nil, fmt.Errorf("%s cannot model %s: %w", m.title, measure.Name(s.target.name), err)
		case wanted == "auto":
			o.skipped = append(o.skipped, fmt.Sprintf("%s, as %v", m.title, err))
		}
	}
	baseline, err := o.score(ctx, method{fit: func(_ context.Context, _ *study, train []*run) (*fitted, error) {
		return &fitted{terms: []term{constant}, coefficients: []float64{stats.Mean(each(train, targetOf))}}, nil
	}})
	if err != nil {
		return nil, err
	}
	o.baseline, o.best = baseline.unseen, o.scoreOf(wanted)
	if wanted == "auto" {
		o.best = o.choose(-1)
		o.auto, err = regression.CrossValidate(o.folds, func(train []int) (func(int) float64, error) {
			left := 0
			for left < len(train) && train[left] == left {
				left++
			}
			chosen := o.choose(o.folds[left])
			return func(i int) float64 { return chosen.unseen[i] }, nil
		})
	}
	return o, err
}

func (o *outcome) score(ctx context.Context, m method) (result *score, err error) {
	result = &score{method: m, chosen: map[string]int{}}
	result.unseen, err = regression.CrossValidate(o.folds, func(rows []int) (func(int) float64, error) {
		train := make([]*run, len(rows))
		for i, row := range rows {
			train[i] = o.runs[row]
		}
		f, err := o.fit(ctx, m, train)
		for _, model := range f.models {
			result.fits++
			for _, counter := range o.counters {
				if model.uses(counter.name) {
					result.chosen[counter.name]++
				}
			}
		}
		return func(i int) float64 { return f.of(o.runs[i]).predict(o.runs[i]) }, err
	})
	if err == nil {
		result.family, err = o.fit(ctx, m, o.runs)
	}
	return result, err
}

func (m *fitted) uses(counter string) bool {
	for i, t := range m.terms {
		if t.counter == counter && m.coefficients[i] != 0 {
			return true
		}
	}
	return false
}

func (o *outcome) scoreOf(method string) *score {
	for _, s := range o.scores {
		if s.name == method {
			return s
		}
	}
	return nil
}

// choose returns the method with the least error outside one fold.
func (o *outcome) choose(without int) (best *score) {
	lowest := math.Inf(1)
	for _, s := range o.scores {
		if e := stats.Mean(o.misses(s.unseen, without)); best == nil || e < lowest*(1-margin) {
			best, lowest = s, e
		}
	}
	return best
}

// misses returns the relative errors, by size, of the runs outside one fold.
func (o *outcome) misses(predicted []float64, without int) (misses []float64) {
	for i, r := range o.runs {
		if o.folds[i] != without && !math.IsNaN(predicted[i]) {
			misses = append(misses, math.Abs(predicted[i]/r.target-1))
		}
	}
	return misses
}

func (o *outcome) errorOf(predicted []float64) float64 { return stats.Mean(o.misses(predicted, -1)) }
