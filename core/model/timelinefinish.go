package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Finish returns the timeline and what was repaired, or an error if it is empty or too large.
// Tracks without any event are left out. The builder must not be used again.
func (b *TimelineBuilder) Finish(file string) (*Timeline, []Warning, error) {
	if err := b.Check(file); err != nil {
		return nil, nil, err
	}
	t := &Timeline{Regions: b.regions.regions, Begin: math.MaxInt64, End: NoTime}
	tracks := slices.DeleteFunc(b.tracks, func(track *TrackBuilder) bool {
		return len(track.spans.Start)+len(track.sends)+len(track.receives) == 0 && !track.isLinked
	})
	slices.SortStableFunc(tracks, func(x, y *TrackBuilder) int {
		return cmp.Or(cmp.Compare(x.Thread.Rank, y.Thread.Rank), cmp.Compare(x.Thread.Thread, y.Thread.Thread))
	})
	for _, track := range tracks {
		if t.End = max(t.End, track.last); len(track.spans.Start) > 0 {
			t.Begin, t.End = min(t.Begin, slices.Min(track.spans.Start)), max(t.End, slices.Max(track.spans.End))
		}
	}
	if t.Begin > t.End {
		return nil, nil, &InputError{Problem: ProblemEmpty, File: file, Cause: "the trace has no spans"}
	}
	for i, track := range tracks {
		t.Tracks = append(t.Tracks, track.finish(int32(i), t.End))
		t.Collectives, track.collectives = append(t.Collectives, track.collectives...), nil
	}
	t.Messages = b.messages(tracks)
	for i := range t.Messages {
		for _, time := range [...]int64{t.Messages[i].Send.Time, t.Messages[i].Receive.Time} {
			if time != NoTime {
				t.Begin, t.End = min(t.Begin, time), max(t.End, time)
			}
		}
	}
	if t.Arguments = b.arguments; t.End-t.Begin < 0 {
		return nil, nil, &InputError{Problem: ProblemDamaged, File: file, Cause: "its times lie over 292 years apart"}
	}
	var warnings []Warning
	for kind, count := range b.repairs {
		if count > 0 {
			warnings = append(warnings, Warning{File: file, Text: fmt.Sprintf("%s: %d", repairTexts[kind], count)})
		}
	}
	return t, warnings, nil
}

func (t *TrackBuilder) finish(place int32, end int64) Track {
	t.owner.repairs[unclosedSpans] += len(t.open)
	t.closeFrom(0, end)
	if t.place = place; t.unsorted {
		t.moved = t.nest()
	}
	for i := range t.collectives {
		t.collectives[i].Track, t.collectives[i].Span = place, t.renumbered(t.collectives[i].Span)
	}
	slices.SortStableFunc(t.collectives, func(x, y Collective) int { return cmp.Compare(x.Span, y.Span) })
	t.spans.Thread, t.spans.Kind, t.spans.Host = t.Thread, t.Kind, t.Host
	return t.spans
}

func (t *TrackBuilder) renumbered(span int32) int32 {
	if span == None || t.moved == nil {
		return span
	}
	return t.moved[span]
}

// A piece is a span, or the rest of one that was cut.
type piece struct {
	start, end int64
	span       int32
	order      int32 // of spans with the same times, the lower is the parent
}

func comparePieces(x, y piece) int {
	if x.start != y.start {
		return cmp.Compare(x.start, y.start)
	}
	return cmp.Or(cmp.Compare(y.end, x.end), cmp.Compare(x.order, y.order))
}

// sortedPieces sorts by insertion while that is cheap, as it is if only parents come after their children.
func (s *Track) sortedPieces(room []piece) []piece {
	n := len(s.Start)
	childrenFirst := slices.IsSorted(s.End) && !slices.IsSorted(s.Start)
	pieces, budget := slices.Grow(room[:0], n)[:n], 16*n
	for i := range pieces {
		p := piece{s.Start[i], s.End[i], int32(i), int32(i)}
		if s.Depth[i] != None {
			p.order -= int32(n)
		} else if childrenFirst {
			p.order = int32(n - i)
		}
		at := i
		for ; budget > 0 && at > 0 && (p.start < pieces[at-1].start || p.start == pieces[at-1].start && comparePieces(p, pieces[at-1]) < 0); at-- {
			pieces[at] = pieces[at-1]
			budget--
		}
		pieces[at] = p
	}
	if budget == 0 {
		slices.SortFunc(pieces, comparePieces)
	}
	return pieces
}

// nest sorts the spans and works out their depths. It returns where each has moved.
func (t *TrackBuilder) nest() (moved []int32) {
	const (
		rounding  = 1000 // tools that write microseconds let a child outlast its parent by one
		mostRests = 1024
	)
	from, n := t.spans, len(t.spans.Start)
	// Each track is sorted into the columns that the one before it left behind.
	pieces, spare := from.sortedPieces(t.owner.sparePieces), t.owner.spareColumns
	t.owner.sparePieces, t.owner.spareColumns, t.spans = pieces, from, Track{}
	if room := cap(spare.Start); room >= n && room <= n+n/4 {
		t.spans = Track{Start: spare.Start[:0], End: spare.End[:0], Region: spare.Region[:0], Depth: spare.Depth[:0]}
	}
	t.Reserve(n)
	moved = make([]int32, n)
	var ends []int64
	var rests []piece
	for len(pieces)+len(rests) > 0 {
		var p piece
		isRest := len(rests) > 0 && (len(pieces) == 0 || comparePieces(rests[0], pieces[0]) < 0)
		if isRest {
			p, rests = rests[0], rests[1:]
		} else {
			p, pieces = pieces[0], pieces[1:]
			moved[p.span] = int32(len(t.spans.Start))
		}
		for len(ends) > 0 && ends[len(ends)-1] <= p.start {
			ends = ends[:len(ends)-1]
		}
		if len(ends) > 0 && p.end > ends[len(ends)-1] {
			rest := piece{ends[len(ends)-1], p.end, p.span, p.order}
			if p.end = rest.start; !isRest {
				t.owner.repairs[overlappingSpans]++
			}
			if rest.end-rest.start > rounding && len(rests) < mostRests && len(t.spans.Start) < 4*n {
				at, _ := slices.BinarySearchFunc(rests, rest, comparePieces)
				rests = slices.Insert(rests, at, rest)
			}
		}
		arguments := from.argumentsAt(p.span)
		if isRest {
			arguments = t.owner.merged(arguments, t.owner.Arguments(Attribute{AttrContinued, "true"}))
		}
		t.spans.add(p.start, p.end, from.Region[p.span], int32(len(ends)), arguments)
		ends = append(ends, p.end)
	}
	return moved
}
