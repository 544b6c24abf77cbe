package waits

import "github.com/perfloom/perfloom/core/model"

// A tally adds up the exclusive time of regions over stretches of tracks, in time proportional to the spans in them.
type tally struct {
	*trace
	parents [][]int32 // by track and span, made when first needed
	time    []int64   // by region + 1, so that the first is the time outside any
	isUsed  []bool
	used    []int32

	// The cursor, on the track's own clock.
	track      *model.Track
	parent     []int32
	now        int64
	open, next int32
}

func newTally(t *trace) *tally {
	n := len(t.Regions) + 1
	return &tally{trace: t, parents: make([][]int32, len(t.Tracks)), time: make([]int64, n), isUsed: make([]bool, n)}
}

func (t *tally) reset() {
	for _, slot := range t.used {
		t.time[slot], t.isUsed[slot] = 0, false
	}
	t.used = t.used[:0]
}

// addWork adds sign times what a track did between two times, but for its waits.
// It returns their length, and the range of them that it met.
func (t *tally) addWork(track int32, from, to, sign int64) (waited int64, first, after int) {
	offset := t.offsets[track]
	t.seek(track, from-offset)
	first = t.waitAfter(track, from)
	for after = first; after < t.firstWait[track+1] && t.waits[after].Start < to; after++ {
		w := &t.waits[after]
		t.advance(w.Start-offset, sign)
		t.advance(min(w.End, to)-offset, 0)
		waited += w.Within(from, to)
	}
	t.advance(to-offset, sign)
	return waited, first, after
}

func (t *tally) seek(track int32, time int64) {
	t.track = &t.Tracks[track]
	if t.parents[track] == nil {
		t.parents[track] = parentsOf(t.track)
	}
	t.parent, t.now, t.next = t.parents[track], time, int32(startedBy(t.track, time))
	t.open = t.next - 1 // advance closes it, if it is over
}

func parentsOf(track *model.Track) []int32 {
	parents := make([]int32, len(track.Depth))
	for span, depth := range track.Depth {
		parent := int32(span) - 1
		for parent != model.None && track.Depth[parent] >= depth {
			parent = parents[parent]
		}
		parents[span] = parent
	}
	return parents
}

func (t *tally) advance(to, sign int64) {
	track := t.track
	for t.now < to {
		for t.open != model.None && track.End[t.open] <= t.now {
			t.open = t.parent[t.open]
		}
		until, slot := to, int32(0)
		if t.open != model.None {
			until, slot = min(to, track.End[t.open]), track.Region[t.open]+1
		}
		if int(t.next) < len(track.Start) && track.Start[t.next] <= until {
			until, t.open = max(t.now, track.Start[t.next]), t.next
			t.next++
		}
		if !t.isUsed[slot] {
			t.isUsed[slot], t.used = true, append(t.used, slot)
		}
		t.time[slot] += sign * (until - t.now)
		t.now = until
	}
}
