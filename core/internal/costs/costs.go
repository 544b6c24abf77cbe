// Package costs holds what every analysis of profiles starts from: choosing a metric, and adding it up.
package costs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Needs completes an analysis's declaration.
const Needs = "a profile or a timeline, such as TAU, Score-P, IPM, gprof, callgrind, pprof or perf write"

// IsProfile reports whether the input is one trial with a profile or a timeline.
func IsProfile(in spec.Input) bool { return in.Trial != nil && in.Trial.HasCosts() }

// Threads counts those of a trial with a profile or a timeline.
func Threads(trial *model.Trial) (threads int) {
	if trial.Profile != nil {
		return len(trial.Profile.Threads)
	}
	for i := range trial.Timeline.Tracks {
		if trial.Timeline.Tracks[i].Kind != model.AsideTrack {
			threads++
		}
	}
	return threads
}

// A Metric is one metric of one profile.
type Metric struct {
	model.Metric
	Index int
}

// Choose returns the metric with that name, in any letter case. No name gives the default.
func Choose(p *model.Profile, name string) (Metric, error) {
	index := slices.IndexFunc(p.Metrics, func(m model.Metric) bool { return m.Name == name })
	if index < 0 {
		index = slices.IndexFunc(p.Metrics, func(m model.Metric) bool { return name == "" || strings.EqualFold(m.Name, name) })
	}
	if index < 0 {
		var names []string
		for _, m := range p.Metrics {
			names = append(names, measure.Name(m.Name))
		}
		return Metric{}, fmt.Errorf("--metric: there is no %s; the profile has %s", measure.Name(name), strings.Join(names, ", "))
	}
	return Metric{p.Metrics[index], index}, nil
}

// ColumnUnit returns the unit of a table column that holds the metric.
func (m Metric) ColumnUnit() report.Unit {
	switch m.Unit {
	case model.Seconds:
		return report.UnitSeconds
	case model.Bytes:
		return report.UnitBytes
	}
	return report.UnitNumber
}

// Amount writes a value of the metric for a sentence.
func (m Metric) Amount(value float64) string {
	switch m.Unit {
	case model.Seconds:
		return measure.Seconds(value)
	case model.Bytes:
		return measure.Size(value).String()
	}
	return measure.Number(value) + " " + measure.Name(m.Name)
}

// Noun names the metric in a sentence: "time", or its own name.
func (m Metric) Noun() string {
	if m.Unit == model.Seconds && m.Index == 0 {
		return "time"
	}
	return measure.Name(m.Name)
}

// Sum adds up a timer's values over its threads.
func Sum(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// SumKnown is Sum without the values that are not known.
func SumKnown(values []float64) (sum float64) {
	for _, value := range values {
		sum += stats.OrZero(value)
	}
	return sum
}

// Calls returns a timer's calls on all threads, or NaN if they were not counted.
func Calls(t *model.Timer) float64 {
	if t.Calls == nil {
		return math.NaN()
	}
	return Sum(t.Calls)
}

// ByThread returns the whole cost of each thread: the sum of its flat exclusive values.
func (m Metric) ByThread(p *model.Profile) []float64 {
	totals := make([]float64, len(p.Threads))
	for region := range p.Regions {
		t := &p.Timers[region]
		for row, value := range t.Exclusive[m.Index] {
			if !math.IsNaN(value) {
				totals[t.Threads[row]] += value
			}
		}
	}
	return totals
}

// HasTree reports whether the profile has complete call paths.
func HasTree(p *model.Profile) bool {
	return slices.ContainsFunc(p.Timers[len(p.Regions):], func(t model.Timer) bool { return t.Kind == model.Path })
}

// Ranks counts a profile's processes.
func Ranks(p *model.Profile) (ranks int) {
	for i, thread := range p.Threads {
		if i == 0 || thread.Rank != p.Threads[i-1].Rank {
			ranks++
		}
	}
	return ranks
}

// Labels returns the trials' names without the folders that they all start with.
func Labels(trials []*model.Trial) []string {
	common := trials[0].Name[:strings.LastIndexAny(trials[0].Name, `/\`)+1]
	for _, t := range trials {
		for common != "" && (!strings.HasPrefix(t.Name, common) || t.Name == common) {
			common = common[:strings.LastIndexAny(common[:len(common)-1], `/\`)+1]
		}
	}
	labels := make([]string, len(trials))
	for i, t := range trials {
		labels[i] = t.Name[len(common):]
	}
	return labels
}
