package model

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func finishTimeline(t *testing.T, b *TimelineBuilder) (timeline *Timeline, repairs string) {
	t.Helper()
	timeline, warnings, err := b.Finish("file")
	if err != nil {
		t.Fatal(err)
	}
	for _, track := range timeline.Tracks {
		var ends []int64
		for i, start := range track.Start {
			depth, end := int(track.Depth[i]), track.End[i]
			if depth > len(ends) || end < start || start < timeline.Begin || end > timeline.End || i > 0 && start < track.Start[i-1] ||
				depth > 0 && end > ends[depth-1] || depth < len(ends) && start < ends[depth] {
				t.Fatalf("span %d does not nest in %+v", i, track)
			}
			ends = append(ends[:depth], end)
		}
	}
	return timeline, fmt.Sprint(warnings)
}

func TestTimelineRepairs(t *testing.T) {
	b := NewTimelineBuilder()
	x, y, z := b.Region(Region{Name: "x"}), b.Region(Region{Name: "y"}), b.Region(Region{Name: "z"})
	b.Track(Thread{Rank: 9})
	track := b.Track(Thread{})
	track.Leave(0, AnyRegion)
	track.Enter(1, x, 0)
	track.Enter(2, y, 0)
	track.Leave(3, z)
	track.Leave(4, x)
	track.Enter(3, z, 0)
	b.Track(Thread{Rank: 1}).Add(0, 9, x, 0)
	timeline, repairs := finishTimeline(t, b)
	if got := timeline.Tracks[0]; len(timeline.Tracks) != 2 || fmt.Sprint(got.Start, got.End, got.Depth) != "[1 2 4] [4 4 9] [0 1 0]" {
		t.Errorf("got %+v", timeline.Tracks)
	}
	for _, want := range []string{"end of the trace: 1", "left out: 2", "closed with it: 1", "moved forward: 1"} {
		if !strings.Contains(repairs, want) {
			t.Errorf("got %s, want %q", repairs, want)
		}
	}
	_, _, err := NewTimelineBuilder().Finish("file")
	if why, ok := errors.AsType[*InputError](err); !ok || why.Problem != ProblemEmpty {
		t.Errorf("got %v for no spans", err)
	}
}

func TestTimelineArguments(t *testing.T) {
	b, long := NewTimelineBuilder(), strings.Repeat("v", 200)
	track, region := b.Track(Thread{}), b.Region(Region{Name: "x"})
	if one, other := b.Arguments(Attribute{"ab", ""}), b.Arguments(Attribute{"a", "b"}); one == other || other != b.Arguments(Attribute{"a", "b"}) {
		t.Error("sets are not told apart by their content")
	}
	track.Enter(0, region, 0)
	track.Enter(1, region, b.Arguments(Attribute{"a", "1"}, Attribute{"b", long}))
	track.Annotate(b.Arguments(Attribute{"a", "\xff"}))
	track.Enter(2, region, 0)
	timeline, _ := finishTimeline(t, b)
	for span, want := range [][]Attribute{nil, {{"b", long}, {"a", "\uFFFD"}}, nil} {
		if got := timeline.ArgumentsOf(&timeline.Tracks[0], span); !slices.Equal(got, want) {
			t.Errorf("span %d has %q, want %q", span, got, want)
		}
	}
}

func TestShuffledSpansGiveBackTheirTree(t *testing.T) {
	for seed := range uint64(100) {
		random, b := rand.New(rand.NewPCG(seed, 0)), NewTimelineBuilder()
		var want Track
		now := int64(0)
		var grow func(depth int32)
		grow = func(depth int32) {
			span := len(want.Start)
			now += 1 + random.Int64N(3)
			want.add(now, 0, b.Region(Region{Name: fmt.Sprint(span)}), depth, 0)
			for n := random.IntN(6); n > 0 && depth < 5; n-- {
				grow(depth + 1)
			}
			now++
			want.End[span] = now
		}
		grow(0)
		track := b.Track(Thread{})
		for _, i := range random.Perm(len(want.Start)) {
			track.Add(want.Start[i], want.End[i], want.Region[i], 0)
		}
		time := 3 + random.Int64N(now)
		b.Connect(track, nil, Message{Send: Endpoint{Time: time, Span: AnySpan, Rank: None}, Posted: NoTime, Bytes: None, Communicator: Flow})
		timeline, repairs := finishTimeline(t, b)
		if got := timeline.Tracks[0]; fmt.Sprint(got) != fmt.Sprint(want) || repairs != "[]" {
			t.Fatalf("seed %d: got %v, %s, want %v", seed, got, repairs, want)
		}
		innermost := int32(None)
		for i := range want.Start {
			if want.Start[i] <= time && time <= want.End[i] {
				innermost = int32(i)
			}
		}
		if linked := timeline.Messages[0].Send.Span; linked != innermost {
			t.Fatalf("seed %d: got span %d at %d, want %d", seed, linked, time, innermost)
		}
	}
}

func TestCuttingOverlapsKeepsEachSpansTime(t *testing.T) {
	for seed := range uint64(300) {
		random, b := rand.New(rand.NewPCG(seed, 0)), NewTimelineBuilder()
		missing := make([]int64, 1+random.IntN(7))
		for i := range missing {
			start := random.Int64N(50) * 1e4
			missing[i] = random.Int64N(20) * 1e4
			b.Track(Thread{}).Add(start, start+missing[i], b.Region(Region{Name: fmt.Sprint(i)}), 0)
		}
		timeline, repairs := finishTimeline(t, b)
		track, whole := &timeline.Tracks[0], 0
		for span, region := range track.Region {
			if missing[region] -= track.End[span] - track.Start[span]; timeline.ArgumentsOf(track, span) == nil {
				whole++
			}
		}
		if slices.Min(missing) != 0 || slices.Max(missing) != 0 || whole != len(missing) || (repairs != "[]") != (len(track.Start) > whole) {
			t.Fatalf("seed %d: %v is missing from %+v, with repairs %s", seed, missing, track, repairs)
		}
	}
}

func TestMessagesMatchInOrderOnEachChannel(t *testing.T) {
	for seed := range uint64(50) {
		random, b := rand.New(rand.NewPCG(seed, 0)), NewTimelineBuilder()
		region := b.Region(Region{Name: "x"})
		const count = 100
		var receives []func()
		for i := range int64(count) {
			from, to, communicator, tag := random.Int32N(3), random.Int32N(3), random.Int32N(2), random.Int32N(2)
			sender := b.Track(Thread{Rank: from})
			sender.Enter(i, region, 0)
			sender.Send(i, to, communicator, tag, i)
			sender.Leave(i, region)
			receives = append(receives, func() { b.Track(Thread{Rank: to, Thread: 1}).Receive(2*count, count+i, from, communicator, tag, None) })
		}
		for _, i := range random.Perm(count) { // they complete in any order
			receives[i]()
		}
		b.Track(Thread{}).Send(3*count, 7, 0, 0, 1)
		b.Track(Thread{}).Receive(4*count, NoTime, 8, 0, 0, 2)
		timeline, _ := finishTimeline(t, b)
		for i, m := range timeline.Messages[:count] {
			if !m.IsMatched() || m.Bytes != int64(i) || m.Posted != count+m.Bytes || timeline.Tracks[m.Send.Track].Start[m.Send.Span] != m.Bytes {
				t.Fatalf("seed %d: message %d is %+v", seed, i, m)
			}
		}
		if rest := timeline.Messages[count:]; len(rest) != 2 || rest[0].Receive != missingEnd(7) || rest[1].Send != missingEnd(8) || rest[1].Bytes != 2 {
			t.Fatalf("seed %d: the unmatched are %+v", seed, rest)
		}
	}
}

func TestSortingKeepsMessagesAndCollectivesWithTheirSpans(t *testing.T) {
	b := NewTimelineBuilder()
	track := b.Track(Thread{})
	track.Enter(5, b.Region(Region{Name: "call"}), 0)
	track.Send(5, 1, 0, 0, 8)
	track.Collective(Collective{Operation: "barrier"})
	track.Leave(6, AnyRegion)
	track.Add(0, 9, b.Region(Region{Name: "main"}), 0)
	if timeline, _ := finishTimeline(t, b); timeline.Messages[0].Send.Span != 1 || timeline.Collectives[0].Span != 1 {
		t.Errorf("got %+v", timeline)
	}
}
