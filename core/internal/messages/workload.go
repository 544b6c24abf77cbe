package messages

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// A source is where a size comes from, in the words that tables use.
type source string

const (
	timedSizes source = "timers"
	userEvents source = "user events"
	byteCounts source = "byte counts"
)

// A tally is the cost of some calls. A figure is NaN if none of them has it.
type tally struct {
	calls, seconds, volume float64

	// These count a message at only one of its ends.
	messages, moved float64
}

func newTally() *tally { return &tally{calls: math.NaN(), seconds: math.NaN(), volume: math.NaN()} }

func (t *tally) add(other tally) {
	t.calls, t.seconds, t.volume = stats.Plus(t.calls, other.calls), stats.Plus(t.seconds, other.seconds), stats.Plus(t.volume, other.volume)
	t.messages, t.moved = t.messages+other.messages, t.moved+other.moved
}

func tallyAt[K comparable](tallies map[K]*tally, key K) *tally {
	if tallies[key] == nil {
		tallies[key] = newTally()
	}
	return tallies[key]
}

// A sizedCall is a call with one size.
type sizedCall struct {
	call
	size   int64
	source source
	sizeIs string // "exact", "rounded down" or "mean"
}

const (
	exactSize   = "exact"
	roundedSize = "rounded down"
	meanSize    = "mean"
)

// An entry is a row of the table of sizes.
type entry struct {
	sizedCall
	tally
	timers []*model.Timer // that it was added up from
}

// bin returns the greatest power of two that the size reaches, or 0.
func (e *entry) bin() int64 { return int64(uint64(1) << bits.Len64(uint64(e.size)) >> 1) }

func isEventMean(e *entry) bool { return e.source == userEvents && e.sizeIs == meanSize }

// merge adds up the entries of one call and size, and puts the costliest first.
func merge(entries []*entry) (merged []*entry) {
	known := map[sizedCall]*entry{}
	for _, e := range entries {
		sum := known[e.sizedCall]
		if sum == nil {
			sum = &entry{sizedCall: e.sizedCall, tally: *newTally()}
			known[e.sizedCall], merged = sum, append(merged, sum)
		}
		sum.add(e.tally)
		sum.timers = append(sum.timers, e.timers...)
	}
	slices.SortStableFunc(merged, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.seconds, a.seconds), cmp.Compare(b.volume, a.volume), cmp.Compare(a.name, b.name))
	})
	return merged
}

// An eventSummary is a size event on all threads.
type eventSummary struct {
	call
	count, low, high, volume float64
}

// A workload is what one trial says about sizes.
type workload struct {
	label, application string

	profile *model.Profile
	time    int     // the metric, or -1
	runTime float64 // on all threads
	regions []call

	calls   map[call]*tally // all MPI and I/O calls, with or without a size
	entries []*entry
	events  []eventSummary
	links   []link
	unsized int // messages among the links
	fits    []fit
	split   split
}

// gather takes each kind's sizes from the best source that has any.
func gather(view *costs.View) *workload {
	p := view.Original
	w := &workload{profile: p, time: view.Metric.Index, runTime: math.NaN(), calls: map[call]*tally{}}
	if view.Metric.Unit != model.Seconds {
		w.time = slices.IndexFunc(p.Metrics, func(m model.Metric) bool { return m.Unit == model.Seconds })
	}
	for i, region := range p.Regions {
		c, cost := classify(region), w.costOf(&p.Timers[i])
		w.regions, w.runTime = append(w.regions, c), stats.Plus(w.runTime, cost.seconds)
		if c.kind != "" && len(p.Timers[i].Threads) > 0 {
			tallyAt(w.calls, c).add(cost)
		}
	}
	w.gatherEvents()
	for _, found := range [][]*entry{w.timedEntries(), w.pathEntries(), w.eventEntries()} {
		taken := map[kind]bool{}
		for _, e := range w.entries {
			taken[e.kind] = true
		}
		w.entries = append(w.entries, slices.DeleteFunc(found, func(e *entry) bool { return taken[e.kind] })...)
	}
	w.entries = merge(w.entries)
	w.countOnce()
	return w
}

func (w *workload) has(s source) bool {
	return slices.ContainsFunc(w.entries, func(e *entry) bool { return e.source == s })
}

func (w *workload) costOf(t *model.Timer) tally {
	cost := *newTally()
	if cost.calls = costs.Calls(t); w.time >= 0 && len(t.Threads) > 0 {
		cost.seconds = costs.Sum(t.Exclusive[w.time])
	}
	return cost
}

// attribute returns a timer's size or partner. MPI's negative ranks, which stand for none and any, are not partners.
func attribute(t *model.Timer, key string) (value int64, found bool) {
	for _, a := range t.Attributes {
		if a.Key == key {
			value, err := strconv.ParseInt(a.Value, 10, 64)
			return value, err == nil && value >= 0
		}
	}
	return 0, false
}

func (w *workload) timedEntries() (entries []*entry) {
	sizeIs := exactSize
	if w.profile.RoundedSizes {
		sizeIs = roundedSize
	}
	for i := len(w.regions); i < len(w.profile.Timers); i++ {
		t := &w.profile.Timers[i]
		c := w.regions[t.Region]
		size, isSized := attribute(t, model.AttrBytes)
		if t.Kind != model.Parameter || !isSized || c.role == noData || c.role == completes && size == 0 {
			continue
		}
		c.kind = cmp.Or(c.kind, kindOther)
		e := &entry{sizedCall{c, size, timedSizes, sizeIs}, w.costOf(t), []*model.Timer{t}}
		e.volume = e.calls * float64(size)
		entries = append(entries, e)
	}
	return entries
}

// pathEntries reads Score-P's byte counts, for each call path if there is a tree.
func (w *workload) pathEntries() (entries []*entry) {
	p, timerKind := w.profile, model.Flat
	var metrics []int
	for i, m := range p.Metrics {
		if slices.Contains([]string{"bytes_sent", "bytes_received", "bytes_put", "bytes_get", "io_bytes_read", "io_bytes_written"}, m.Name) {
			metrics = append(metrics, i)
		}
	}
	if costs.HasTree(p) {
		timerKind = model.Path
	}
	for i := range p.Timers {
		t := &p.Timers[i]
		c, volume := w.regions[t.Region], 0.0
		// Most calls of MPI_Test complete nothing, so their mean is no message's size.
		if t.Kind != timerKind || c.kind == "" || c.role == noData || strings.HasPrefix(c.name, "MPI_Test") {
			continue
		}
		for _, metric := range metrics { // a call that both sends and receives counts once
			volume = max(volume, stats.OrZero(costs.Sum(t.Exclusive[metric])))
		}
		if cost := w.costOf(t); volume > 0 && cost.calls > 0 {
			cost.volume = volume
			entries = append(entries, &entry{sizedCall{c, whole(volume / cost.calls), byteCounts, meanSize}, cost, nil})
		}
	}
	return entries
}

// whole rounds a size, and keeps a damaged one within range.
func whole(size float64) int64 { return int64(min(max(math.Round(stats.OrZero(size)), 0), 1<<62)) }

func (w *workload) gatherEvents() {
	for _, e := range w.profile.Events {
		c, isSize := sizeEvents[e.Name]
		if !isSize || len(e.Context) > 0 {
			continue
		}
		sum := eventSummary{call: c, low: math.Inf(1)}
		for row, count := range e.Count {
			if count > 0 {
				sum.count, sum.volume = sum.count+count, sum.volume+math.Round(count*e.Mean[row])
				sum.low, sum.high = min(sum.low, e.Min[row]), max(sum.high, e.Max[row])
			}
		}
		if sum.count > 0 {
			w.events = append(w.events, sum)
		}
	}
}

func (w *workload) eventEntries() (entries []*entry) {
	for _, e := range w.events {
		sizeIs := meanSize
		if e.low == e.high {
			sizeIs = exactSize
		}
		cost := tally{calls: e.count, seconds: math.NaN(), volume: e.volume}
		entries = append(entries, &entry{sizedCall{e.call, whole(e.volume / e.count), userEvents, sizeIs}, cost, nil})
	}
	return entries
}

// countOnce counts a message where it is sent. If sends lack their sizes, as MPI_Send does in TAU 2.35,
// and receives know of more bytes, it counts it where it is received.
func (w *workload) countOnce() {
	byRole := map[role]*tally{}
	for _, e := range w.entries {
		tallyAt(byRole, e.role).add(e.tally)
	}
	pending := completes // TAU and Score-P size a non-blocking receive at its wait, and IPM at both
	if byRole[posts] != nil {
		pending = posts
	}
	var allSends float64
	for c, cost := range w.calls {
		if c.role == sends {
			allSends += stats.OrZero(cost.calls)
		}
	}
	sent := tallyAt(byRole, sends)
	received := stats.OrZero(stats.Plus(tallyAt(byRole, receives).volume, tallyAt(byRole, pending).volume))
	counted := []role{collective, transfers, sends}
	if stats.OrZero(sent.calls) < max(allSends, 1) && received > stats.OrZero(sent.volume) {
		counted = []role{collective, transfers, receives, pending}
	}
	for _, e := range w.entries {
		if slices.Contains(counted, e.role) {
			e.messages, e.moved = stats.OrZero(e.calls), stats.OrZero(e.volume)
		}
	}
}
