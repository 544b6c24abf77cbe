package perfscript

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// A place is what samples must share to be added up.
type place struct {
	task   task
	event  int
	node   int32 // the end of the stack
	region int32 // instead, if there is no stack
}

type sample struct {
	place
	period uint64
}

type sum struct {
	place
	samples, period float64
}

type event struct {
	name      string
	hasPeriod bool
}

// A tally holds the sums until the end, when threads can be numbered in the order of their ids.
type tally struct {
	sums      []sum
	places    map[place]int
	events    []event
	eventIDs  map[string]int
	commands  map[task]string // the latest, since a thread starts with its parent's
	hasStacks bool
}

func newTally() tally {
	return tally{places: map[place]int{}, eventIDs: map[string]int{}, commands: map[task]string{}}
}

func (t *tally) start(h heading) sample {
	id, known := t.eventIDs[string(h.event)]
	if !known {
		id = len(t.events)
		t.eventIDs[string(h.event)], t.events = id, append(t.events, event{scan.UTF8(h.event), h.hasPeriod})
	}
	if command, known := t.commands[h.task]; !known || command != string(h.command) {
		t.commands[h.task] = string(h.command)
	}
	return sample{place{task: h.task, event: id}, h.period}
}

func (t *tally) add(s sample) {
	i, known := t.places[s.place]
	if !known {
		i = len(t.sums)
		t.places[s.place], t.sums = i, append(t.sums, sum{place: s.place})
	}
	t.sums[i].samples++
	t.sums[i].period += float64(s.period)
	t.hasStacks = t.hasStacks || s.region == none
}

func (t *tally) threads(b *model.ProfileBuilder) map[task]int32 {
	tasks := slices.SortedFunc(maps.Keys(t.commands), func(x, y task) int { return cmp.Or(cmp.Compare(x.pid, y.pid), cmp.Compare(x.tid, y.tid)) })
	threads := map[task]int32{}
	var thread model.Thread
	for i, one := range tasks {
		if i > 0 && one.pid != tasks[i-1].pid {
			thread = model.Thread{Rank: thread.Rank + 1}
		}
		thread.Name = strings.TrimSpace(scan.UTF8([]byte(t.commands[one])) + " " + strconv.Itoa(one.tid))
		threads[one] = b.Thread(thread)
		thread.Thread++
	}
	return threads
}

// columns are the metrics of one event.
type columns struct {
	period, samples int
	divisor         float64
}

func (t *tally) metrics(b *model.ProfileBuilder) []columns {
	all := make([]columns, len(t.events))
	for i, e := range t.events {
		if e.hasPeriod {
			m := model.Metric{Name: cmp.Or(e.name, "period"), Unit: model.Counts, Fidelity: model.Sampled}
			if all[i].divisor = 1; strings.HasPrefix(e.name, "cpu-clock") || strings.HasPrefix(e.name, "task-clock") {
				m.Unit, all[i].divisor = model.Seconds, 1e9
			}
			all[i].period = b.Metric(m)
		}
		m := model.Metric{Name: "samples", Unit: model.Counts, Fidelity: model.Sampled}
		if len(t.events) > 1 {
			m.Name = strings.TrimSpace(e.name + " samples")
		}
		all[i].samples = b.Metric(m)
	}
	return all
}

// maxEvents stops text that only looks like perf's from becoming a metric per line.
const maxEvents = 1000

func (t *tally) build(b *model.ProfileBuilder, file string) error {
	if len(t.events) > maxEvents {
		return input.TooLarge(file, "", "the samples are of over "+strconv.Itoa(maxEvents)+" different events", "")
	}
	threads, metrics := t.threads(b), t.metrics(b)
	slices.SortStableFunc(t.sums, func(x, y sum) int { return cmp.Compare(threads[x.task], threads[y.task]) })
	for _, s := range t.sums {
		timer, inclusive := s.node, 0.0
		switch {
		case !t.hasStacks:
			timer, inclusive = b.Flat(s.region), math.NaN()
		case s.region != none:
			timer = b.Path(model.NoParent, s.region)
		}
		c := metrics[s.event]
		b.AddCost(timer, threads[s.task], c.samples, s.samples, inclusive)
		if t.events[s.event].hasPeriod {
			b.AddCost(timer, threads[s.task], c.period, s.period/c.divisor, inclusive)
		}
		if err := b.Check(file); err != nil {
			return err
		}
	}
	b.CompleteTree()
	return nil
}
