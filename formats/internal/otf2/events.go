package otf2

import (
	"context"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// Types of record in an event file.
const (
	timestamp          = 5
	attributeList      = 6
	bufferFlush        = 10
	measurementOnOff   = 11
	enter              = 12
	leave              = 13
	send               = 14
	isend              = 15
	isendComplete      = 16
	irecvRequest       = 17
	receive            = 18
	irecv              = 19
	requestTest        = 20
	requestCancelled   = 21
	collectiveEnd      = 23
	ompFork            = 24
	ompTaskCreate      = 28
	ompTaskSwitch      = 29
	ompTaskComplete    = 30
	metricSample       = 31
	parameterString    = 32
	parameterInt       = 33
	parameterUnsigned  = 34
	contextEnter       = 66
	contextLeave       = 67
	contextSample      = 68
	ioBegin            = 75
	ioComplete         = 78
	programBegin       = 83
	collectiveRequest  = 85
	collectiveComplete = 86
)

// A stream is the state of one location while its events are read.
type stream struct {
	*archive
	*local
	place *location
	name  string // of the file
	track *model.TrackBuilder

	tick   uint64
	now    int64
	offset int64 // of the current record

	pending      []model.Attribute // for the next event
	localRegions []int32           // one more than the timeline's numbers, by small local ids
	localComms   map[uint64]*communicator
	localMetrics map[uint64][]*series
	posted       map[uint64]int64 // times of receives, by request
	started      map[uint64]int   // positions in nonBlocking, by request
	transfers    transfers
}

func (a *archive) readEvents(ctx context.Context, f *input.File, l *location, ids *local) error {
	s := &stream{
		archive: a, local: ids, place: l, name: f.Name, now: a.clock.date, tick: a.clock.origin,
		localComms: map[uint64]*communicator{}, localMetrics: map[uint64][]*series{}, posted: map[uint64]int64{}, started: map[uint64]int{},
		transfers: transfers{requested: map[uint64]uint64{}},
	}
	if l.thread != model.None {
		s.track = a.builder.Track(model.Thread{Rank: l.rank, Thread: l.thread, Name: a.strings[l.name]})
		if s.track.Host = l.host; l.kind == deviceLocation {
			s.track.Kind = model.DeviceTrack
		}
		// A span takes two events, and seldom under 20 bytes. The size keeps a wrong count from claiming memory.
		s.track.Reserve(int(min(l.events/2, uint64(f.Size)/20, 1<<24)))
	}
	return a.eachRecord(ctx, f, a.eventChunkSize, s.decode)
}

func (s *stream) note(anomaly input.Anomaly) { s.notes.Add(anomaly, s.name, "byte", s.offset, nil) }

func (s *stream) decode(kind byte, c *cursor, offset int64) (ok bool) {
	s.offset = offset
	switch kind {
	case timestamp:
		s.tick = s.corrected(c.fixed(8))
		s.now, ok = s.clock.nanoseconds(s.tick)
		return ok && !c.failed
	case attributeList:
		r := c.record()
		s.readAttributes(&r)
		return !r.failed
	case enter, leave, isendComplete, irecvRequest, requestTest, requestCancelled,
		ompFork, ompTaskCreate, ompTaskSwitch, ompTaskComplete: // one number, and no length
		id := c.number()
		if ok = !c.failed; ok && s.track != nil {
			s.shortEvent(kind, id)
		}
	default:
		r := c.record()
		if kind == metricSample {
			s.readSample(&r)
		} else if !r.failed && s.track != nil {
			s.longEvent(kind, &r)
		}
		ok = !r.failed
	}
	s.counts[kind]++
	s.firstTick, s.lastTick, s.pending = min(s.firstTick, s.tick), max(s.lastTick, s.tick), s.pending[:0]
	return ok
}

func (s *stream) shortEvent(kind byte, id uint64) {
	switch kind {
	case enter:
		s.track.Enter(s.now, s.region(id), s.arguments())
	case leave:
		s.annotate()
		s.track.Leave(s.now, s.region(id))
	case irecvRequest:
		s.posted[id] = s.now
	case requestCancelled:
		delete(s.posted, id)
	}
}

func (s *stream) longEvent(kind byte, r *cursor) {
	switch kind {
	case contextEnter, contextLeave:
		region, isDefined := s.callingContexts[s.global(mapCallingContext, r.number())]
		if !isDefined {
			region = undefined
		}
		if kind == contextEnter {
			s.track.Enter(s.now, s.regionNumber(region), s.arguments())
			return
		}
		s.annotate()
		s.track.Leave(s.now, s.regionNumber(region))
		return
	case programBegin:
		s.readCommand(r)
		return
	case send, isend, receive, irecv:
		s.readMessage(kind, r)
	case collectiveEnd, collectiveRequest, collectiveComplete:
		s.readCollective(kind, r)
	case parameterString, parameterInt, parameterUnsigned:
		s.readParameter(kind, r)
	case ioBegin, ioComplete:
		s.readTransfer(kind, r)
	}
	if !r.failed {
		s.annotate()
	}
}

func (s *stream) region(id uint64) int32 {
	if id < uint64(len(s.localRegions)) && s.localRegions[id] != 0 {
		return s.localRegions[id] - 1
	}
	const mostCached = 1 << 16
	number := s.regionNumber(s.global(mapRegion, id))
	if id < mostCached {
		s.localRegions = append(s.localRegions, make([]int32, max(0, int(id)+1-len(s.localRegions)))...)
		s.localRegions[id] = number + 1
	}
	return number
}

// skippedKinds are the events that a timeline has no place for. Those that only repeat what spans show are not listed.
var skippedKinds = []struct {
	first, last int
	noun, rest  string
}{
	{ompFork, ompTaskComplete, "OpenMP event", ""},
	{35, 52, "one-sided communication event", ""},
	{57, 61, "lock or task event", ""},
	{contextSample, contextSample, "call stack sample", ""},
	{0, 9, "event", " of an unknown kind"},
	{89, 255, "event", " of a newer kind"},
}

func (a *archive) skippedEvents() (warnings []model.Warning) {
	warn := func(text string) { warnings = append(warnings, model.Warning{File: a.file.Name, Text: text}) }
	var skipped []string
	for _, kind := range skippedKinds {
		var count int64
		for _, n := range a.counts[kind.first : kind.last+1] {
			count += n
		}
		if count > 0 {
			skipped = append(skipped, input.Count(count, kind.noun)+kind.rest)
		}
	}
	if skipped != nil {
		warn("left out " + strings.Join(skipped, ", ") + "; the spans around them are kept")
	}
	if n := a.counts[bufferFlush]; n > 0 {
		warn("the tracer stopped the program " + input.Count(n, "time") + " to write its buffer, which lengthens spans and waits")
	}
	if n := a.counts[measurementOnOff]; n > 0 {
		warn("measurement was switched off or on " + input.Count(n, "time") + ", so the trace has gaps")
	}
	return warnings
}
