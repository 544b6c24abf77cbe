package check

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

const (
	totalName    = "(total)"
	timeMetric   = "time"
	energyMetric = "energy"
	joules       = model.MetricUnit("joules")
)

// A seriesKey matches a series across runs.
type seriesKey struct{ key, metric string }

// A series is one metric of a region, of an entity or of the whole run.
type series struct {
	seriesKey
	region string
	alias  string // another name for the metric
	unit   model.MetricUnit

	isUsual        bool // it is watched unless a rule names metrics
	isPart         bool // it adds up with others to the run
	waits          bool
	higherIsBetter bool
}

// A reading is a series in one run.
type reading struct {
	*series
	value   float64   // of a region, on all threads together
	peak    float64   // on its costliest thread
	repeats []float64 // of a benchmark
	column  int       // of the metric in the profile
}

// A run is a trial, or a row of each series of a table. A trial has readings only once it is loaded.
type run struct {
	name  string
	meta  model.Metadata
	date  string // from history.SortableDate; empty if unknown
	trial *model.Trial

	readings   []reading
	index      map[seriesKey]int
	profile    *model.Profile
	regionKeys []string
}

func (r *run) experiment() string { return r.meta[model.MetaExperiment] }

func (r *run) threads() int {
	if r.profile == nil {
		return 1
	}
	return len(r.profile.Threads)
}

// inTotal converts a region's cost to its part of the total, which for time is that of one thread.
func (r *run) inTotal(of *series, cost float64) float64 {
	if of.metric == timeMetric {
		return cost / float64(r.threads())
	}
	return cost
}

// add sums readings of the same series, and passes over a missing value.
func (r *run) add(read reading) {
	if r.index == nil {
		r.index = map[seriesKey]int{}
	}
	switch at, known := r.index[read.seriesKey]; {
	case math.IsNaN(read.value) || math.IsInf(read.value, 0):
	case known:
		r.readings[at].value += read.value
		r.readings[at].peak += read.peak
	default:
		r.index[read.seriesKey], r.readings = len(r.readings), append(r.readings, read)
	}
}

func (r *run) hasDataOf(other *run) bool {
	return len(r.readings) == len(other.readings) && !slices.ContainsFunc(r.readings, func(read reading) bool {
		at, ok := other.index[read.seriesKey]
		return !ok || other.readings[at].value != read.value
	})
}

// runsOf keeps the given order unless every trial has a date.
func runsOf(trials []*model.Trial) []*run {
	all, areDated := make([]*run, len(trials)), true
	for i, trial := range trials {
		date, isDated := history.SortableDate(trial.Meta[model.MetaDate])
		all[i], areDated = &run{name: trial.Name, meta: trial.Meta, date: date, trial: trial}, areDated && isDated
	}
	if areDated {
		slices.SortStableFunc(all, func(a, b *run) int { return strings.Compare(a.date, b.date) })
	}
	return all
}

func (c *checker) load(ctx context.Context, all ...*run) error {
	for _, r := range all {
		if r.trial == nil || r.index != nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.trial.Load(ctx); err != nil {
			return err
		}
		r.index = map[seriesKey]int{}
		if r.trial.HasCosts() {
			view, err := costs.Options{Mapping: c.rules.mapping}.Open(ctx, r.trial)
			if err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			r.addCosts(view)
		}
		r.addEnergy()
	}
	return nil
}

var ownCall = regexp.MustCompile(`(?i)^p?mpi_(file_|init)`) // these wait for no work

func namesWait(name string) bool { return costs.NamesMPICall(name) || costs.NamesThreadWait(name) }

// IsWaiting reports whether a region's time is mostly spent waiting for other threads.
func IsWaiting(r model.Region) bool {
	return (costs.IsMPI(r) || namesWait(r.Name)) && !ownCall.MatchString(r.Name)
}

func isWaiting(view *costs.View, id int) bool {
	if view.Mapped == nil {
		return IsWaiting(view.Regions[id])
	}
	var balance float64 // an entity waits if most of its cost does
	for _, source := range view.Mapped.Entities[id].Sources {
		if IsWaiting(view.Original.Regions[source.Region]) {
			balance += source.Exclusive[0]
		} else {
			balance -= source.Exclusive[0]
		}
	}
	return balance > 0
}

func (r *run) addCosts(view *costs.View) {
	p, areBenchmarks := view.Profile, runs.IsBenchmarks(r.trial)
	r.profile, r.regionKeys = p, make([]string, len(p.Regions))
	waits := make([]bool, len(p.Regions))
	for id, region := range p.Regions {
		r.regionKeys[id], waits[id] = align.Key(region), !areBenchmarks && isWaiting(view, id)
	}
	for column, metric := range p.Metrics {
		total := series{
			seriesKey: seriesKey{totalName, metric.Name}, region: totalName, alias: metric.Name, unit: metric.Unit,
			isUsual: column == 0, higherIsBetter: metric.Unit != model.Seconds && runs.HigherIsBetter(metric.Name),
		}
		if column == 0 && metric.Unit == model.Seconds {
			total.metric = timeMetric
		}
		isPart := !areBenchmarks && !total.higherIsBetter
		for id, region := range p.Regions {
			part := total
			part.key, part.region, part.isPart, part.waits = r.regionKeys[id], region.Key(), isPart, waits[id]
			if values := p.Timers[id].Exclusive; len(p.Timers[id].Threads) > 0 && slices.ContainsFunc(values[column], stats.IsKnown) {
				sum, peak := sumAndPeak(values[column])
				r.add(reading{series: &part, value: sum, peak: peak, column: column})
			}
		}
		if isPart {
			sum, longest := sumAndPeak(costs.Metric{Index: column}.ByThread(p))
			if total.metric == timeMetric {
				sum = longest
			}
			r.add(reading{series: &total, value: sum})
		}
		for _, t := range p.Timers[len(p.Regions):] {
			if at, ok := r.index[seriesKey{r.regionKeys[t.Region], total.metric}]; areBenchmarks && ok && t.Kind == model.Sample && stats.IsKnown(t.Exclusive[column][0]) {
				r.readings[at].repeats = append(r.readings[at].repeats, t.Exclusive[column][0])
			}
		}
	}
}

func (r *run) addEnergy() {
	usage := energy.OfTrial(r.trial)
	if usage.Components == nil {
		return
	}
	add := func(metric string, amount float64) {
		of := &series{seriesKey: seriesKey{totalName, metric}, region: totalName, unit: joules, isUsual: metric == energyMetric}
		if _, isCounter := r.index[of.seriesKey]; !isCounter {
			r.add(reading{series: of, value: amount})
		}
	}
	add(energyMetric, usage.Total.Joules)
	for _, use := range usage.Components {
		add(energyMetric+"_"+use.Component, use.Joules)
	}
}

func sumAndPeak(values []float64) (sum, peak float64) {
	for _, value := range values {
		if stats.IsKnown(value) {
			sum, peak = sum+value, max(peak, value)
		}
	}
	return sum, peak
}

func readingsOf(all []*run, of *series) (found []reading) {
	for _, r := range all {
		if at, ok := r.index[of.seriesKey]; ok {
			found = append(found, r.readings[at])
		}
	}
	return found
}

func peaksOf(all []*run, of *series) (peaks []float64) {
	for _, read := range readingsOf(all, of) {
		peaks = append(peaks, read.peak)
	}
	return peaks
}

// wholeOf returns the median of what the runs' regions add up to.
func wholeOf(all []*run, metric string) float64 {
	wholes := make([]float64, len(all))
	for i, r := range all {
		for _, read := range r.readings {
			if read.isPart && read.metric == metric {
				wholes[i] += read.value
			}
		}
	}
	return stats.Median(wholes)
}

func metricsOf(all []*run) map[string]bool {
	metrics := map[string]bool{}
	for _, r := range all {
		for _, read := range r.readings {
			metrics[read.metric] = true
		}
	}
	return metrics
}

// measured describes what the runs hold, for an error.
func measured(all []*run) string {
	regions := map[string]bool{}
	for _, r := range all {
		for _, read := range r.readings {
			regions[read.region] = true
		}
	}
	if len(regions) == 0 {
		return "no time, counter or energy"
	}
	return strings.Join([]string{nameList(slices.Sorted(maps.Keys(metricsOf(all)))), nameList(slices.Sorted(maps.Keys(regions)))}, " of ")
}
