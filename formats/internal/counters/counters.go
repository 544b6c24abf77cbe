// Package counters holds what the readers of small measurement files share: sums in which a missing
// value is not zero, and the reading of lines and numbers.
package counters

import (
	"math"
	"strconv"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// WholeRun names the one region of a tool that has none.
const WholeRun = "whole run"

// Time is elapsed time.
var Time = model.Metric{Name: "time", Unit: model.Seconds}

// maxMetrics keeps a file of ever new event names from taking quadratic time.
const maxMetrics = 10_000

// Sum adds what is known. It is NaN only if both are.
func Sum(a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	}
	return a + b
}

// A Tally builds a profile in which an event that was never counted for a timer and thread is NaN.
type Tally struct {
	*model.ProfileBuilder

	metrics map[string]int
	rows    []row
	costs   map[row]map[int]cost
}

type (
	row  struct{ timer, thread int32 }
	cost struct{ exclusive, inclusive float64 }
)

// NewTally returns an empty tally.
func NewTally(budget *input.Budget) *Tally {
	return &Tally{ProfileBuilder: budget.NewProfile(), metrics: map[string]int{}, costs: map[row]map[int]cost{}}
}

// Count adds a value, which may be NaN, to a timer that has no children.
func (t *Tally) Count(timer, thread int32, m model.Metric, value float64) {
	t.CountNested(timer, thread, m, value, value)
}

// CountNested adds values, which may be NaN.
func (t *Tally) CountNested(timer, thread int32, m model.Metric, exclusive, inclusive float64) {
	metric, isKnown := t.metrics[m.Name]
	if !isKnown {
		if len(t.metrics) > maxMetrics {
			return
		}
		metric = t.Metric(m)
		t.metrics[m.Name] = metric
	}
	at := row{timer, thread}
	if t.costs[at] == nil {
		t.rows, t.costs[at] = append(t.rows, at), map[int]cost{}
	}
	if old, ok := t.costs[at][metric]; ok {
		exclusive, inclusive = Sum(old.exclusive, exclusive), Sum(old.inclusive, inclusive)
	}
	t.costs[at][metric] = cost{exclusive, inclusive}
}

// Profile returns the profile, with any call paths added up into its flat timers.
func (t *Tally) Profile(file string) (*model.Profile, error) {
	if len(t.metrics) > maxMetrics {
		return nil, input.TooLarge(file, "", "it has over "+strconv.Itoa(maxMetrics)+" different events", "")
	}
	for _, at := range t.rows {
		for metric := range len(t.metrics) {
			c, ok := t.costs[at][metric]
			if !ok {
				c = cost{math.NaN(), math.NaN()}
			}
			t.AddCost(at.timer, at.thread, metric, c.exclusive, c.inclusive)
		}
		if err := t.Check(file); err != nil {
			return nil, err
		}
	}
	t.FlattenTree()
	return t.Finish(file)
}

// NameRuns tells apart the trials of one file, in words that become their parameters. Only runs of the
// same command are repeats.
func NameRuns(trials []*model.Trial) {
	if len(trials) < 2 {
		return
	}
	numbers, repeats := map[string]int{}, map[string]int{}
	for _, t := range trials {
		if command := t.Meta["run.command"]; numbers[command] == 0 {
			numbers[command] = len(numbers) + 1
		}
	}
	for _, t := range trials {
		command := t.Meta["run.command"]
		if len(numbers) > 1 {
			t.Name += "#command" + strconv.Itoa(numbers[command])
		}
		repeats[command]++
		t.Name += "#run" + strconv.Itoa(repeats[command])
	}
}
