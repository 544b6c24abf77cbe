package hardware

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"syscall"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

// A total is an event's count over the program and all that it started.
type total struct {
	event
	count, enabled, running uint64 // the times are nanoseconds
	err                     error
}

// whyMissing gives the reason and its remedy, as counters.c does, or "" for a count that stands.
func (t total) whyMissing() string {
	switch {
	case t.kind == papiType:
		return `PAPI counts only inside a program built with "perfloom cc --timers", or one recorded with --mpi.`
	case errors.Is(t.err, fs.ErrPermission) && t.modes&inKernel != 0:
		return "counting in the kernel is forbidden. As root: sysctl kernel.perf_event_paranoid=1. A container also needs CAP_PERFMON."
	case errors.Is(t.err, fs.ErrPermission):
		return "counting is forbidden. As root: sysctl kernel.perf_event_paranoid=2. A container also needs CAP_PERFMON."
	case errors.Is(t.err, syscall.ENOENT), errors.Is(t.err, syscall.ENODEV), errors.Is(t.err, syscall.EINVAL), errors.Is(t.err, errors.ErrUnsupported):
		return `the processor has no such counter, or a virtual machine hides it. Turn on its virtual PMU, or choose from "perf list"; task-clock and page-faults need none.`
	case t.err != nil:
		return "perf_event_open failed: " + t.err.Error() + "."
	case t.running == 0:
		return "the processor never had a counter free. Count fewer events, or stop other profilers."
	}
	return ""
}

// scaled makes up for the time in which other events had the counter.
func (t total) scaled() (model.Metric, float64) {
	metric, value := model.Metric{Name: t.name, Unit: model.Counts}, float64(t.count)
	if t.running < t.enabled {
		metric.Fidelity, value = model.Sampled, value*float64(t.enabled)/float64(t.running)
	}
	if t.isClock() {
		metric.Unit, value = model.Seconds, value/1e9
	}
	return metric, value
}

func (s *Session) addTotals(trial *model.Trial) {
	if trial.Profile == nil {
		b := model.NewProfileBuilder()
		timer, thread := b.Flat(b.Region(model.Region{Name: "whole run"})), b.Thread(model.Thread{})
		b.AddCost(timer, thread, b.Metric(model.Metric{Name: "time", Unit: model.Seconds}), s.elapsed.Seconds(), s.elapsed.Seconds())
		trial.Profile, _ = b.Finish("") // one finite value is valid
	}
	p := trial.Profile
	var missing grouping
	for _, t := range s.totals {
		if why := t.whyMissing(); why != "" {
			missing.add(why, t.name)
		} else if len(p.Threads) > 1 || len(p.Regions) > 1 {
			missing.add("the program's timers were built without counters. Build it again with this perfloom.", t.name)
		} else {
			metric, value := t.scaled()
			p.Metrics = append(p.Metrics, metric)
			for i := range p.Timers {
				timer := &p.Timers[i]
				timer.Exclusive, timer.Inclusive = append(timer.Exclusive, []float64{value}), append(timer.Inclusive, []float64{value})
			}
		}
	}
	for _, why := range missing.texts {
		s.warn("Not counted: %s, since %s", words.Names(missing.names[why]...), why)
	}
	s.dropUncounted(p)
	s.markSampled(p)
}

// dropUncounted removes the metrics that no thread could count, of which the runtime has warned.
func (s *Session) dropUncounted(p *model.Profile) {
	for _, e := range s.events {
		at := slices.IndexFunc(p.Metrics, func(m model.Metric) bool { return m.Name == e.name })
		hasValue := func(t model.Timer) bool {
			return slices.ContainsFunc(t.Inclusive[at], func(value float64) bool { return !math.IsNaN(value) })
		}
		if at <= 0 || slices.ContainsFunc(p.Timers, hasValue) {
			continue
		}
		p.Metrics = slices.Delete(p.Metrics, at, at+1)
		for i := range p.Timers {
			t := &p.Timers[i]
			t.Exclusive, t.Inclusive = slices.Delete(t.Exclusive, at, at+1), slices.Delete(t.Inclusive, at, at+1)
		}
	}
}

func (s *Session) markSampled(p *model.Profile) {
	var sampled []string
	isMultiplexed := s.isMarked(multiplexedMark)
	for i := range p.Metrics {
		metric := &p.Metrics[i]
		if at := slices.IndexFunc(s.events, func(e event) bool { return e.name == metric.Name }); at >= 0 {
			if isMultiplexed && s.events[at].kind != softwareType && s.events[at].kind != papiType {
				metric.Fidelity = model.Sampled
			}
			if metric.Fidelity == model.Sampled {
				sampled = append(sampled, metric.Name)
			}
		}
	}
	if sampled != nil {
		s.warn("These events took turns on the processor's counters, so they are scaled estimates, and rough for short regions: %s. Count fewer at once for exact values.", words.Names(sampled...))
	}
}
