package perfstat

import (
	"math"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
)

const (
	durationEvent = "duration_time"
	lowRunning    = 50 // percent
)

type unit struct {
	model.MetricUnit
	per float64 // how many make one of the model's
}

var units = map[string]unit{
	"": {model.Counts, 1}, "Joules": {model.NoUnit, 1},
	"msec": {model.Seconds, 1e3}, "ms": {model.Seconds, 1e3}, "us": {model.Seconds, 1e6}, "ns": {model.Seconds, 1e9},
	"MiB": {model.Bytes, 1.0 / (1 << 20)}, "MB": {model.Bytes, 1e-6}, "Bytes": {model.Bytes, 1}, "bytes": {model.Bytes, 1},
}

// components names the zones whose energy may be added up, or that hold the others.
var components = map[string]string{"power/energy-pkg/": "cpu", "power/energy-ram/": "memory", "power/energy-psys/": "platform"}

func (c count) inBaseUnit() (float64, model.MetricUnit) {
	if c.unit == "" && (strings.HasPrefix(c.event, "task-clock") || strings.HasPrefix(c.event, "cpu-clock")) {
		// Some versions leave the unit out: new ones print nanoseconds, and old ones milliseconds with decimals.
		if c.unit = "ns"; c.value != math.Trunc(c.value) {
			c.unit = "msec"
		}
	}
	if u, ok := units[c.unit]; ok {
		return c.value / u.per, u.MetricUnit
	}
	return c.value, model.NoUnit
}

// An event gathers the counts of one name.
type event struct {
	metric  model.Metric
	total   float64
	running float64 // the least, where it was counted
	series  model.Series
}

func newEvent(c count) *event {
	_, unit := c.inBaseUnit()
	e := &event{metric: model.Metric{Name: c.event, Unit: unit}, total: math.NaN(), running: 100}
	e.series = model.Series{Name: c.event, Unit: string(unit), Cumulative: true, Rank: model.None, Thread: model.None}
	if c.unit == "Joules" {
		component, ok := components[c.event]
		if !ok {
			component = "part"
		}
		e.series.Name, e.series.Unit = component+":"+c.event, "joules"
	}
	return e
}

func (e *event) add(c count) {
	value, _ := c.inBaseUnit()
	if math.IsNaN(value) {
		return
	}
	e.total, e.running = counters.Sum(e.total, value), min(e.running, c.running)
	if e.running < 100 {
		e.metric.Fidelity = model.Sampled
	}
	if c.end == 0 {
		return
	}
	s, end := &e.series, int64(math.Round(c.end*1e9))
	if s.Time == nil {
		s.Time, s.Value = []int64{0}, []float64{0}
	}
	if s.Time[len(s.Time)-1] != end {
		s.Time, s.Value = append(s.Time, end), append(s.Value, 0)
	}
	s.Value[len(s.Value)-1] = e.total
}

// distinct keeps one count of an event that several groups have: the one that ran longest. Elapsed
// time is the same on every CPU and thread, so it too is kept once.
func distinct(all []count) []count {
	type key struct {
		end         float64
		part, event string
	}
	var kept []count
	places := map[key]int{}
	for _, c := range all {
		if strings.HasPrefix(c.event, durationEvent) {
			c.part = ""
		}
		k := key{c.end, c.part, c.event}
		if at, ok := places[k]; !ok {
			places[k], kept = len(kept), append(kept, c)
		} else if !math.IsNaN(c.value) && (math.IsNaN(kept[at].value) || c.running > kept[at].running) {
			kept[at] = c
		}
	}
	return kept
}

func (r *run) trial(file string, budget *input.Budget) (trial *model.Trial, caveats []string, err error) {
	all := r.totals
	if len(r.intervals) > 0 {
		all = r.intervals // any totals only sum them up
	}
	all = distinct(all)
	var events []*event
	byName := map[string]*event{}
	for _, c := range all {
		if byName[c.event] == nil {
			byName[c.event] = newEvent(c)
			events = append(events, byName[c.event])
		}
		byName[c.event].add(c)
	}

	trial = &model.Trial{Name: file, Format: name, Meta: r.meta}
	tally := counters.NewTally(budget)
	region, thread := tally.Region(model.Region{Name: counters.WholeRun}), tally.Thread(model.Thread{})
	whole := tally.Flat(region)
	elapsed, hasElapsed := r.elapsed(events)
	if hasElapsed {
		tally.Count(whole, thread, counters.Time, elapsed)
	} else {
		caveats = append(caveats, "perf stat gave no elapsed time. Add -e duration_time to record it")
	}
	var brief []string
	for _, e := range events {
		tally.Count(whole, thread, e.metric, e.total)
		if len(e.series.Time) > 1 {
			trial.Series = append(trial.Series, e.series)
		}
		if e.running < 100 {
			r.meta["run.percent_counted."+e.metric.Name] = strconv.FormatFloat(e.running, 'f', -1, 64)
		}
		if e.running < lowRunning {
			brief = append(brief, e.metric.Name)
		}
	}
	if brief != nil {
		caveats = append(caveats, "perf counted "+input.QuoteAll(brief)+" for less than half of the time, and estimated the rest. Ask for fewer events in one run")
	}
	for _, closing := range [][2]string{{"user", "user_time"}, {"sys", "system_time"}} {
		if seconds, ok := r.seconds[closing[0]]; ok && byName[closing[1]] == nil {
			tally.Count(whole, thread, model.Metric{Name: closing[1], Unit: model.Seconds}, seconds)
		}
	}
	for _, c := range all {
		if value, _ := c.inBaseUnit(); c.part != "" {
			tally.Count(tally.Timer(model.Parameter, region, nil, model.Attribute{Key: "counted on", Value: c.part}), thread, byName[c.event].metric, value)
		}
	}
	trial.Profile, err = tally.Profile(file)
	return trial, caveats, err
}

// elapsed never uses a counter's run time, which is summed over CPUs.
func (r *run) elapsed(events []*event) (float64, bool) {
	if seconds, ok := r.seconds["time elapsed"]; ok {
		return seconds, true
	}
	if n := len(r.intervals); n > 0 {
		return r.intervals[n-1].end, true
	}
	for _, e := range events {
		if strings.HasPrefix(e.metric.Name, durationEvent) && e.metric.Unit == model.Seconds && !math.IsNaN(e.total) {
			return e.total, true
		}
	}
	return 0, false
}
