package model

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Limits of one timeline. The page has less memory than a terminal.
const (
	maxSpans       = 2_000_000_000
	maxSpansInPage = 60_000_000
	maxTracks      = 1_000_000
	// maxArgumentSets keeps arguments that differ in every span, such as identifiers, from filling memory.
	maxArgumentSets = 2_000_000
)

// A TimelineBuilder makes a valid [Timeline] from events, so that a reader only has to parse.
// It sorts and nests spans, matches messages, and counts what it had to repair.
type TimelineBuilder struct {
	// Afford, if set, is asked now and then whether the memory has room for what growing and finishing
	// the timeline will take on top of what it holds. Check and Finish return its error.
	Afford func(bytes int64) error

	regions     *ProfileBuilder
	tracks      []*TrackBuilder
	trackIDs    map[[2]int32]*TrackBuilder
	arguments   [][]Attribute
	argumentIDs map[string]int32
	key         []byte
	flows       []flow
	events      int
	afforded    int // the events when Afford last agreed
	repairs     [repairKinds]int

	sparePieces  []piece
	spareColumns Track
}

const (
	unclosedSpans = iota
	strayEnds
	skippedEnds
	overlappingSpans
	backwardTimes
	droppedArguments
	repairKinds
)

var repairTexts = [repairKinds]string{
	unclosedSpans:    "spans that never end, closed at the end of the trace",
	strayEnds:        "ends of spans that never began, left out",
	skippedEnds:      "spans still open when the one around them ended, closed with it",
	overlappingSpans: "spans that overlap another on their thread without nesting, cut where that one ends",
	backwardTimes:    "times that run backwards on their thread, moved forward",
	droppedArguments: "sets of arguments past the limit of 2 million different ones, left out",
}

// NewTimelineBuilder returns an empty builder.
func NewTimelineBuilder() *TimelineBuilder {
	return &TimelineBuilder{
		regions: NewProfileBuilder(), trackIDs: map[[2]int32]*TrackBuilder{},
		arguments: [][]Attribute{nil}, argumentIDs: map[string]int32{"": 0},
	}
}

// Region returns the number of the region with that name, file and module. Call it only for regions that occur.
func (b *TimelineBuilder) Region(r Region) int32 { return b.regions.Region(r) }

// Arguments returns the number of a set of arguments, which is 0 for none. It copies the slice.
func (b *TimelineBuilder) Arguments(arguments ...Attribute) int32 {
	b.key = b.key[:0]
	for _, a := range arguments {
		b.key = append(binary.AppendUvarint(b.key, uint64(len(a.Key))), a.Key...)
		b.key = append(binary.AppendUvarint(b.key, uint64(len(a.Value))), a.Value...)
	}
	id, known := b.argumentIDs[string(b.key)]
	switch {
	case known:
	case len(b.arguments) > maxArgumentSets:
		b.repairs[droppedArguments]++
	default:
		id = int32(len(b.arguments))
		key := string(b.key)
		b.argumentIDs[key], b.arguments = id, append(b.arguments, attributesWithin(key, arguments))
	}
	return id
}

// attributesWithin copies arguments as parts of their key, so that a set's text is held once.
func attributesWithin(key string, arguments []Attribute) []Attribute {
	next := func(length int) string {
		start := (bits.Len(uint(length)|1) + 6) / 7 // past the length
		text := key[start : start+length]
		key = key[start+length:]
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	kept := make([]Attribute, len(arguments))
	for i, a := range arguments {
		kept[i] = Attribute{next(len(a.Key)), next(len(a.Value))}
	}
	return kept
}

// merged lets the later value of a key win.
func (b *TimelineBuilder) merged(earlier, later int32) int32 {
	if earlier == 0 || later == 0 {
		return earlier + later
	}
	kept := slices.DeleteFunc(slices.Clone(b.arguments[earlier]), func(a Attribute) bool {
		return slices.ContainsFunc(b.arguments[later], func(other Attribute) bool { return other.Key == a.Key })
	})
	return b.Arguments(append(kept, b.arguments[later]...)...)
}

// Track returns the builder of a thread's track, adding it if it is new.
// Its Thread, Kind and Host may be changed until Finish, as long as no two tracks end up with the same rank and thread.
func (b *TimelineBuilder) Track(thread Thread) *TrackBuilder {
	t := b.trackIDs[[2]int32{thread.Rank, thread.Thread}]
	if t == nil {
		t = &TrackBuilder{Thread: thread, owner: b, last: NoTime}
		b.trackIDs[[2]int32{thread.Rank, thread.Thread}], b.tracks = t, append(b.tracks, t)
	}
	return t
}

type flow struct {
	from, to *TrackBuilder
	message  Message
}

// AnySpan lets an end of a message belong to whichever span is innermost at its time.
const AnySpan = -2

// Connect adds a message whose ends the reader has already matched. One track may be nil. The communicator
// is [Flow] for an arrow that is no message between ranks. An end with a track needs its Time, and a Span
// that is AnySpan or came from [TrackBuilder.Innermost]. An end without one needs its Rank.
func (b *TimelineBuilder) Connect(from, to *TrackBuilder, m Message) {
	b.events += 2
	b.flows = append(b.flows, flow{from, to, m})
	for _, track := range [...]*TrackBuilder{from, to} {
		if track != nil {
			track.isLinked = true
		}
	}
}

// Check returns an error once the timeline is past its limits. A reader calls it every so often, as Finish does.
func (b *TimelineBuilder) Check(file string) error {
	if limit := byPlatform(maxSpans, maxSpansInPage); b.events > limit {
		return tooLargeHere(file, fmt.Sprintf("the timeline has over %d million spans", limit/1_000_000))
	}
	if len(b.tracks) > maxTracks {
		return &InputError{Problem: ProblemTooLarge, File: file, Cause: "the timeline has over a million threads"}
	}
	const fewEvents = 1 << 16
	if b.Afford != nil && b.events > b.afforded+max(fewEvents, b.afforded/64) {
		if err := b.Afford(b.bytesToCome()); err != nil {
			return err
		}
		b.afforded = b.events
	}
	return b.regions.Check(file)
}

// bytesToCome counts on the longest track being copied, when it grows or is sorted, and on each message being made.
func (b *TimelineBuilder) bytesToCome() int64 {
	const bytesToGrow, bytesToSort, bytesPerHalf, bytesPerTrack = 36, 56, 72, 400
	copied, halves := 0, 2*len(b.flows)
	for _, t := range b.tracks {
		if copied = max(copied, len(t.spans.Start)*bytesToGrow); t.unsorted {
			copied = max(copied, len(t.spans.Start)*bytesToSort)
		}
		halves += len(t.sends) + len(t.receives) + len(t.collectives)
	}
	return int64(copied + halves*bytesPerHalf + len(b.tracks)*bytesPerTrack)
}

// A TrackBuilder takes the events of one thread. Enter, Leave and the messages must come in order of time.
type TrackBuilder struct {
	Thread Thread
	Kind   TrackKind
	Host   string

	owner    *TimelineBuilder
	spans    Track
	open     []int32
	last     int64
	unsorted bool
	isLinked bool
	place    int32   // in the finished timeline
	moved    []int32 // where sorting has put each span

	sends, receives []halfMessage
	collectives     []Collective
}

// A halfMessage is a send or a receive that is not yet matched. It is half the size of a Message.
type halfMessage struct {
	time, posted, bytes              int64
	span, partner, communicator, tag int32
}

// Reserve makes room for more spans, for a reader that knows how many will come.
func (t *TrackBuilder) Reserve(spans int) {
	s := &t.spans
	s.Start, s.End, s.Region, s.Depth = slices.Grow(s.Start, spans), slices.Grow(s.End, spans), slices.Grow(s.Region, spans), slices.Grow(s.Depth, spans)
}

// AnyRegion lets Leave end whichever span is innermost.
const AnyRegion = -1

func (t *TrackBuilder) advance(time int64) int64 {
	if time < t.last {
		t.owner.repairs[backwardTimes]++
	}
	t.last = max(t.last, time)
	return t.last
}

func (s *Track) add(start, end int64, region, depth, arguments int32) {
	s.Start, s.End, s.Region, s.Depth = append(s.Start, start), append(s.End, end), append(s.Region, region), append(s.Depth, depth)
	if arguments != 0 || s.Arguments != nil {
		s.setArguments(len(s.Start)-1, arguments)
	}
}

func (s *Track) setArguments(span int, arguments int32) {
	if cap(s.Arguments) < len(s.Start) {
		s.Arguments = append(make([]int32, 0, cap(s.Start)), s.Arguments...)
	}
	s.Arguments = s.Arguments[:len(s.Start)]
	s.Arguments[span] = arguments
}

func (s *Track) argumentsAt(span int32) int32 {
	if s.Arguments == nil {
		return 0
	}
	return s.Arguments[span]
}

// Enter begins a span.
func (t *TrackBuilder) Enter(time int64, region, arguments int32) {
	time = t.advance(time)
	t.spans.add(time, time, region, int32(len(t.open)), arguments)
	t.open = append(t.open, int32(len(t.spans.Start)-1))
	t.owner.events++
}

// Leave ends the innermost open span of a region, and any within it.
func (t *TrackBuilder) Leave(time int64, region int32) {
	const reach = 64 // so that stray ends under a deep stack stay cheap
	at := len(t.open) - 1
	for region != AnyRegion && at >= 0 && t.spans.Region[t.open[at]] != region {
		if at--; len(t.open)-at > reach {
			at = -1
		}
	}
	if time = t.advance(time); at < 0 {
		t.owner.repairs[strayEnds]++
		return
	}
	t.owner.repairs[skippedEnds] += len(t.open) - 1 - at
	t.closeFrom(at, time)
}

func (t *TrackBuilder) closeFrom(depth int, time int64) {
	for _, span := range t.open[depth:] {
		t.spans.End[span] = time
	}
	t.open = t.open[:depth]
}

// Add adds a whole span. These may come in any order. One with the times of an entered span lies within that.
func (t *TrackBuilder) Add(start, end int64, region, arguments int32) {
	if end < start {
		t.owner.repairs[backwardTimes]++
	}
	t.spans.add(start, max(start, end), region, None, arguments)
	t.unsorted = true
	t.owner.events++
}

// Innermost returns the innermost open span, or None, for [TimelineBuilder.Connect].
func (t *TrackBuilder) Innermost() int32 {
	if len(t.open) == 0 {
		return None
	}
	return t.open[len(t.open)-1]
}

// Annotate adds arguments to the innermost open span, if there is one.
func (t *TrackBuilder) Annotate(arguments int32) {
	if span := t.Innermost(); span != None && arguments != 0 {
		t.spans.setArguments(int(span), t.owner.merged(t.spans.argumentsAt(span), arguments))
	}
}

func missingEnd(rank int32) Endpoint {
	return Endpoint{Time: NoTime, Track: None, Span: None, Rank: rank}
}

// Send notes a send within the innermost open span. to is a rank in the whole run.
func (t *TrackBuilder) Send(time int64, to, communicator, tag int32, bytes int64) {
	t.owner.events += 2
	t.sends = append(t.sends, halfMessage{t.advance(time), NoTime, bytes, t.Innermost(), to, communicator, tag})
}

// Receive notes a receive that completes within the innermost open span. posted is NoTime for a blocking one.
// Messages match first in, first out for each communicator, sender, receiver and tag, in the order of posting.
func (t *TrackBuilder) Receive(time, posted int64, from, communicator, tag int32, bytes int64) {
	t.owner.events += 2
	t.receives = append(t.receives, halfMessage{t.advance(time), posted, bytes, t.Innermost(), from, communicator, tag})
}

// Collective notes that the innermost open span is a part in a collective operation. It sets Track and Span.
func (t *TrackBuilder) Collective(c Collective) {
	if c.Span = t.Innermost(); c.Span != None {
		t.collectives = append(t.collectives, c)
	}
}
