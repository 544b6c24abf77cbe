package steps

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/model"
)

// Bounds of the search. Work is counted in symbols looked at, so the answer is the same on every machine.
const (
	budget        = 100_000_000 // for all ranks
	searchBudget  = 10_000_000  // for one run of Teiresias
	searchedRuns  = 200_000     // from the start of a level
	markerSpan    = 6
	maxCandidates = 24
	maxDepth      = 64
	maxRemembered = 8
	leastShare    = 0.1 // of a rank's time, that a loop must fill
)

// A loop is the steps of one rank.
type loop struct {
	track      int
	first      []int32 // by step: its first span
	start, end []int64 // by step, on the track's own clock
	parentSpan int32   // the first span of parent
	parent     int32   // the region that the steps run in, or model.None
	form       *form
}

// A form is a loop as it was found on one rank, to be tried on others.
type form struct {
	path   []int32
	marker marker
	count  int
	rank   int32
	words  string
}

type finder struct {
	*alphabet
	timeline *model.Timeline
	forms    []*form
	left     int64 // of the budget

	finishedOne bool // some rank was searched to the end
}

// mainTracks returns the thread with most spans of each selected rank.
func mainTracks(t *model.Timeline, selection costs.Selection) (tracks []int) {
	for i := range t.Tracks {
		track, last := &t.Tracks[i], len(tracks)-1
		switch {
		case track.Kind != model.ThreadTrack || !selection.HasRank(track.Rank) || len(track.Start) == 0:
		case last < 0 || t.Tracks[tracks[last]].Rank != track.Rank:
			tracks = append(tracks, i)
		case len(track.Start) > len(t.Tracks[tracks[last]].Start):
			tracks[last] = i
		}
	}
	return tracks
}

// find returns the loops of those tracks that have the commonest number of steps.
func (f *finder) find(ctx context.Context, tracks []int) ([]*loop, error) {
	loops, votes, count := make([]*loop, len(tracks)), map[int]int{}, 0
	for i, track := range tracks {
		top := f.newLevel(&f.timeline.Tracks[track], nil, nil)
		c, form := f.recognise(top, 0)
		if c == nil {
			var err error
			if c, err = f.search(ctx, top, float64(top.extent()-f.setupTime(top.track))*leastShare); err != nil {
				return nil, err
			}
			form, f.finishedOne = f.remember(c), f.finishedOne || f.left > 0
		}
		if c != nil {
			loops[i] = newLoop(track, c, form)
			if votes[c.count()]++; cmp.Or(votes[c.count()]-votes[count], c.count()-count) > 0 {
				count = c.count()
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	for i, track := range tracks {
		if count > 0 && (loops[i] == nil || len(loops[i].first) != count) {
			c, form := f.recognise(f.newLevel(&f.timeline.Tracks[track], nil, nil), count)
			if loops[i] = nil; c != nil {
				loops[i] = newLoop(track, c, form)
			}
		}
	}
	return slices.DeleteFunc(loops, func(l *loop) bool { return l == nil }), ctx.Err()
}

func newLoop(track int, c *cut, form *form) *loop {
	n := c.count()
	l := &loop{track: track, form: form, parent: model.None, first: make([]int32, n), start: make([]int64, n), end: make([]int64, n)}
	if len(c.parents) > 0 {
		l.parent, l.parentSpan = c.track.Region[c.parents[0]], c.parents[0]
	}
	for step := range n {
		l.first[step] = c.spans[c.bounds[step]]
		l.start[step], l.end[step] = c.times(step)
	}
	return l
}

func (f *finder) remember(c *cut) *form {
	if c == nil {
		return nil
	}
	found := &form{c.path, c.marker, c.count(), c.track.Rank, f.describe(c)}
	f.forms = append(f.forms[max(0, len(f.forms)+1-maxRemembered):], found)
	return found
}

// recognise tries the forms of other ranks that have count steps, or all if count is 0. On a rank that runs other
// code, a region that recurs as often at the same place will do.
func (f *finder) recognise(top *level, count int) (*cut, *form) {
	l, tried := top, map[int]bool{}
	for _, form := range slices.Backward(f.forms) {
		if count != 0 && form.count != count {
			continue
		}
		if !slices.Equal(l.path, form.path) {
			l = top
			clear(tried)
			for _, s := range form.path {
				l = f.below(l, s)
			}
		}
		if c := l.cutAt(form.marker); c != nil && c.count() == form.count {
			c.complete()
			return c, form
		}
		if tried[form.count] {
			continue
		}
		tried[form.count] = true
		weights := l.heaviest()
		if at := slices.IndexFunc(weights, func(w weight) bool { return int(w.runs) == form.count }); at >= 0 {
			if c := l.cutAt(l.pairOf(weights[at])); c != nil && c.count() == form.count {
				c.complete()
				return c, f.remember(c)
			}
		}
	}
	return nil, nil
}

// search returns the loop at or below a level that fills most time, if that is at least least nanoseconds.
func (f *finder) search(ctx context.Context, l *level, least float64) (*cut, error) {
	if f.left <= 0 || len(l.spans) == 0 || len(l.path) > maxDepth {
		return nil, nil
	}
	f.left -= int64(l.spans[len(l.spans)-1] - l.spans[0])
	weights := l.heaviest()
	markers, err := f.markers(ctx, l, weights)
	if err != nil {
		return nil, err
	}
	best := f.choose(l, markers)
	if best != nil {
		if _, filled := best.durations(); filled < least {
			best = nil
		} else if least = filled; filled > float64(l.extent())/2 {
			return best, nil
		}
	}
	for _, w := range weights {
		if float64(w.time) <= least {
			break
		}
		inner, err := f.search(ctx, f.below(l, w.symbol), least)
		if err != nil {
			return nil, err
		}
		if inner != nil {
			best = inner
			_, least = inner.durations()
		}
	}
	return best, nil
}

// choose returns the finest cut into whole steps, or else the finest loop.
func (f *finder) choose(l *level, markers []marker) (best *cut) {
	var mostFilled float64
	isSettled := false
	for _, m := range markers {
		f.left -= int64(len(l.symbols))
		c := l.cutAt(m)
		if c == nil {
			continue
		}
		c.complete()
		// A level may hold several loops, one after another. Only a much longer one displaces whole steps.
		_, filled := c.durations()
		isLonger := filled > 1.5*mostFilled
		if !isLonger && (isSettled || filled < mostFilled*0.75) {
			continue
		}
		f.left -= 4 * int64(len(l.symbols))
		if isWhole := c.isWhole(f.alphabet); (isLonger || isWhole && c.isEven()) && c.isLoop() {
			best, mostFilled, isSettled = c, filled, isWhole
		}
		if isSettled && 1.5*mostFilled > float64(l.extent()) || f.left <= 0 {
			break
		}
	}
	return best
}
