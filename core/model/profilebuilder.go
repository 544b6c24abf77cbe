package model

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// A ProfileBuilder makes a valid [Profile] from rows that arrive in any order, so that a reader only has to parse.
// It hands out numbers for threads, regions, metrics and timers. They are its own: Finish renumbers.
type ProfileBuilder struct {
	// RoundedSizes becomes that of the profile.
	RoundedSizes bool
	// Spend, if set, is told about how many more bytes the profile is to take. Once it fails or a limit is passed,
	// the builder ignores further paths and costs, and Check and Finish return the error.
	Spend func(bytes int64) error

	metrics []Metric
	threads []Thread
	regions []Region
	timers  []seed
	events  []Event

	metricIDs map[string]int
	threadIDs map[[2]int32]int32
	regionIDs map[[3]string]int32
	pathIDs   map[[2]int32]int32
	timerIDs  map[string]int32
	eventIDs  map[string]int
	flat      []int32 // by region
	values    int
	key       []byte
	refusal   error
}

// NewProfileBuilder returns an empty builder.
func NewProfileBuilder() *ProfileBuilder {
	return &ProfileBuilder{
		threadIDs: map[[2]int32]int32{}, regionIDs: map[[3]string]int32{}, pathIDs: map[[2]int32]int32{},
		metricIDs: map[string]int{}, timerIDs: map[string]int32{}, eventIDs: map[string]int{},
	}
}

// Metric returns the number of the metric with that name, adding it if it is new.
func (b *ProfileBuilder) Metric(m Metric) int {
	id, known := b.metricIDs[m.Name]
	if !known {
		id = len(b.metrics)
		b.metricIDs[m.Name], b.metrics = id, append(b.metrics, m)
	}
	return id
}

// Thread returns the number of a thread, adding it if it is new.
func (b *ProfileBuilder) Thread(t Thread) int32 {
	id, known := b.threadIDs[[2]int32{t.Rank, t.Thread}]
	if !known {
		id = int32(len(b.threads))
		b.threadIDs[[2]int32{t.Rank, t.Thread}], b.threads = id, append(b.threads, t)
	}
	return id
}

// Region returns the number of the region with that name, file and module. Throttled accumulates, and so do up to 64 Groups.
func (b *ProfileBuilder) Region(r Region) int32 {
	r.Name = tidyName(r.Name)
	key := [3]string{r.Name, r.File, r.Module}
	id, known := b.regionIDs[key]
	if !known && len(b.regions) == maxRegions {
		b.refusal = cmp.Or(b.refusal, errRegions)
		return 0
	}
	if !known {
		id = int32(len(b.regions))
		b.regionIDs[key], b.regions = id, append(b.regions, Region{Name: r.Name, File: r.File, Line: r.Line, Module: r.Module})
		b.flat = append(b.flat, b.add(Timer{Kind: Flat, Region: id}))
	}
	region := &b.regions[id]
	region.Throttled = region.Throttled || r.Throttled
	for _, group := range r.Groups {
		if group != "" && len(region.Groups) < maxGroups && !slices.Contains(region.Groups, group) {
			region.Groups = append(region.Groups, group)
		}
	}
	return id
}

// tidyName makes a name valid UTF-8, and collapses its white space.
func tidyName(name string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(name, "\uFFFD")), " ")
}

func (b *ProfileBuilder) add(t Timer) int32 {
	if t.Kind != Path {
		t.Parent = NoParent
	}
	s := seed{kind: t.Kind, region: t.Region, parent: t.Parent, thread: None}
	if t.Context != nil || t.Attributes != nil {
		s.grown = &growingTimer{Timer: t}
		b.spend(bytesPerTimer)
	}
	b.timers = append(b.timers, s)
	b.spend(bytesPerSeed + 4*len(t.Context) + bytesPerAttribute*len(t.Attributes))
	return int32(len(b.timers) - 1)
}

// Flat returns a region's flat timer.
func (b *ProfileBuilder) Flat(region int32) int32 { return b.flat[region] }

// Path returns the timer of a region when called at the node parent, which is a Path timer or [NoParent].
func (b *ProfileBuilder) Path(parent, region int32) int32 {
	id, known := b.pathIDs[[2]int32{parent, region}]
	if !known && b.refusal != nil {
		return b.flat[region]
	}
	if !known {
		id = b.add(Timer{Kind: Path, Region: region, Parent: parent})
		b.pathIDs[[2]int32{parent, region}] = id
	}
	return id
}

// PathWith is Path for calls that attributes tell apart from their siblings.
func (b *ProfileBuilder) PathWith(parent, region int32, attributes ...Attribute) int32 {
	if len(attributes) == 0 {
		return b.Path(parent, region)
	}
	b.startKey([]int32{parent, region, int32(Path)})
	return b.keyed(Timer{Kind: Path, Region: region, Parent: parent, Attributes: attributes})
}

// Timer returns an Arc, Phase, Parameter or Sample timer. It copies the slices.
func (b *ProfileBuilder) Timer(kind TimerKind, region int32, context []int32, attributes ...Attribute) int32 {
	b.startKey(append(context[:len(context):len(context)], region, int32(kind)))
	return b.keyed(Timer{Kind: kind, Region: region, Context: context, Attributes: attributes})
}

func (b *ProfileBuilder) keyed(t Timer) int32 {
	for _, a := range t.Attributes {
		b.addToKey(a.Key)
		b.addToKey(a.Value)
	}
	id, known := b.timerIDs[string(b.key)]
	if !known && b.refusal != nil {
		return b.flat[t.Region]
	}
	if !known {
		b.spend(len(b.key))
		id = b.add(Timer{Kind: t.Kind, Region: t.Region, Parent: t.Parent, Context: cloned(t.Context), Attributes: cloned(t.Attributes)})
		b.timerIDs[string(b.key)] = id
	}
	return id
}

func cloned[T any](items []T) []T { return append([]T(nil), items...) }

func (b *ProfileBuilder) startKey(numbers []int32) {
	b.key = binary.AppendUvarint(b.key[:0], uint64(len(numbers)))
	for _, n := range numbers {
		b.key = binary.AppendUvarint(b.key, uint64(n))
	}
}

func (b *ProfileBuilder) addToKey(text string) {
	b.key = append(binary.AppendUvarint(b.key, uint64(len(text))), text...)
}

func (b *ProfileBuilder) accumulate(column *[]float64, row int, value float64) {
	if missing := row + 1 - len(*column); missing > 0 {
		*column, b.values = append(*column, make([]float64, missing)...), b.values+missing
		b.spend(bytesPerValue * missing)
	}
	(*column)[row] += value
}

// AddCost adds to a timer's cost on a thread. NaN stands for a value that the tool does not give.
func (b *ProfileBuilder) AddCost(id, thread int32, metric int, exclusive, inclusive float64) {
	if b.refusal != nil {
		return
	}
	s := &b.timers[id]
	if s.grown == nil && metric == 0 && (s.thread == None || s.thread == thread) {
		s.thread, s.exclusive, s.inclusive = thread, s.exclusive+exclusive, s.inclusive+inclusive
		return
	}
	t := b.grow(s)
	for len(t.Exclusive) <= metric {
		b.spend(bytesPerColumn)
		t.Exclusive, t.Inclusive = append(t.Exclusive, nil), append(t.Inclusive, nil)
	}
	row := t.row(thread)
	b.accumulate(&t.Exclusive[metric], row, exclusive)
	b.accumulate(&t.Inclusive[metric], row, inclusive)
}

// AddCalls adds to a timer's calls on a thread. subcalls is NaN if the tool does not count them.
func (b *ProfileBuilder) AddCalls(id, thread int32, calls, subcalls float64) {
	if b.refusal != nil {
		return
	}
	t := b.grow(&b.timers[id])
	row := t.row(thread)
	b.accumulate(&t.Calls, row, calls)
	if !math.IsNaN(subcalls) {
		b.accumulate(&t.Subcalls, row, subcalls)
	}
}

// AddEvent records an event's statistics on one thread, which must not have any for it yet.
func (b *ProfileBuilder) AddEvent(name string, context []int32, thread int32, count, low, high, mean, sumSquares float64) {
	name = tidyName(name)
	b.startKey(context)
	b.addToKey(name)
	id, known := b.eventIDs[string(b.key)]
	if !known {
		id = len(b.events)
		b.eventIDs[string(b.key)], b.events = id, append(b.events, Event{Name: name, Context: cloned(context)})
	}
	e := &b.events[id]
	e.Threads, e.Count, e.Min = append(e.Threads, thread), append(e.Count, count), append(e.Min, low)
	e.Max, e.Mean, e.SumSquares = append(e.Max, high), append(e.Mean, mean), append(e.SumSquares, sumSquares)
	b.values += 5
}
