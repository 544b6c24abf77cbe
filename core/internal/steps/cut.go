package steps

import (
	"slices"

	"github.com/perfloom/perfloom/core/internal/stats"
)

const (
	minSteps     = 3
	fewSteps     = 8
	shortestCall = 100_000 // nanoseconds, of a call that is a whole step
)

// A marker occurs once in each step. With a single symbol, each call of it is a step.
type marker []int32

// A cut divides a level into steps.
type cut struct {
	*level
	marker marker
	bounds []int32 // the first call of each step, and then the call after the last step
}

func (c *cut) count() int { return len(c.bounds) - 1 }

// times returns when a step began and ended. It lasts until the next begins, unless that has another parent.
func (c *cut) times(step int) (start, end int64) {
	first, next := c.bounds[step], c.bounds[step+1]
	start = c.track.Start[c.spans[first]]
	at, _ := slices.BinarySearch(c.breaks, first+1)
	if at < len(c.breaks) && c.breaks[at] <= next {
		next = c.breaks[at]
	} else if step+1 < c.count() {
		return start, c.track.Start[c.spans[next]]
	}
	return start, c.track.End[c.spans[next-1]]
}

func (c *cut) durations() (durations []float64, total float64) {
	durations = make([]float64, c.count())
	for step := range durations {
		start, end := c.times(step)
		durations[step], total = float64(end-start), total+float64(end-start)
	}
	return durations, total
}

// cutAt returns nil if the marker is too rare.
func (l *level) cutAt(m marker) *cut {
	var starts []int32
	if len(m) == 1 {
		for call, s := range l.symbols {
			if s == m[0] {
				starts = append(starts, int32(call))
			}
		}
	} else {
		for run := 0; run+len(m) <= len(l.text); run++ {
			if l.text[run] == m[0] && slices.Equal(l.text[run:run+len(m)], m) {
				starts = append(starts, l.runs[run])
			}
		}
	}
	if len(starts) < minSteps {
		return nil
	}
	return &cut{level: l, marker: m, bounds: append(starts, starts[len(starts)-1]+1)}
}

// complete finds where the loop begins and ends, since the marker may lie anywhere in a step.
// The loop reaches as far as one call follows another in a way that it also does within the loop.
func (c *cut) complete() {
	const sample = 1 << 12 // calls at each end
	steps := c.count()
	first, last := c.bounds[0], c.bounds[steps-1]
	follows, longest := map[[2]int32]bool{}, int32(0)
	for step := range steps - 1 {
		from, to := c.bounds[step], c.bounds[step+1]
		if longest = max(longest, to-from); from-first < sample || last-to < sample {
			for call := from; call < to; call++ {
				follows[[2]int32(c.symbols[call:])] = true
			}
		}
	}
	isUsual := func(call int32) bool {
		return c.symbols[call-1] == c.symbols[call] || follows[[2]int32(c.symbols[call-1:])]
	}
	end := last + 1
	for int(end) < len(c.symbols) && end-last < 2*longest && isUsual(end) {
		end++
	}
	c.bounds[steps] = end

	begin, stops := first, c.marker[:1]
	if run, _ := slices.BinarySearch(c.runs, first); run+len(c.marker) >= len(c.runs) || c.runs[run+len(c.marker)] >= c.bounds[1] {
		stops = c.marker // it is the whole step
	}
	for len(c.marker) > 1 && begin > 0 && first-begin < longest && isUsual(begin) && !slices.Contains(stops, c.symbols[begin-1]) {
		begin--
	}
	if begin < first {
		c.moveBack(begin)
	}
}

// moveBack makes every step start as the first does, which is at begin.
func (c *cut) moveBack(begin int32) {
	opens := func(call int32) bool {
		return c.symbols[call] == c.symbols[begin] && (call == begin || c.symbols[call-1] != c.symbols[begin])
	}
	runs := 0
	for call := begin; call < c.bounds[0]; call++ {
		if opens(call) {
			runs++
		}
	}
	for step := c.count() - 1; step > 0; step-- {
		for call, left := c.bounds[step]-1, runs; call > c.bounds[step-1] && left > 0; call-- {
			if opens(call) {
				c.bounds[step], left = call, left-1
			}
		}
	}
	c.bounds[0] = begin
}

// A presence says how much of the loop a symbol has.
type presence struct {
	steps, firstStep, lastStep int
	gap                        int // between the last two steps
	isIrregular                bool
	time                       int64
}

func (p *presence) note(step int) {
	if p.steps > 0 {
		p.isIrregular = p.isIrregular || p.steps > 1 && step-p.lastStep != p.gap
		p.gap = step - p.lastStep
	}
	p.steps, p.lastStep = p.steps+1, step
}

// isWhole reports whether the pieces are whole steps, and not the turns of a loop within a step. They are not if
// the recurring work that some of them lack, I/O aside, is in over 30% of them, takes a quarter of the time, is
// the only communication, opens the loop and returns at varying intervals, or has at least two regions and half as many
// as all pieces share.
func (c *cut) isWhole(a *alphabet) bool {
	present := map[int32]*presence{}
	for step := range c.count() {
		for call := c.bounds[step]; call < c.bounds[step+1]; call++ {
			p := present[c.symbols[call]]
			if p == nil {
				p = &presence{firstStep: step, lastStep: -1}
				present[c.symbols[call]] = p
			}
			if p.time += c.length(call); p.lastStep != step {
				p.note(step)
			}
		}
	}
	var steady, rare int
	var rareTime int64
	var steadyTalks, rareTalks bool
	for id, p := range present {
		switch s, share := a.symbols[id], float64(p.steps)/float64(c.count()); {
		case s.isPoll:
		case share >= 0.9 || p.steps >= c.count()-1:
			steady, steadyTalks = steady+1, steadyTalks || s.isMessage
		case s.isIO || p.steps < minSteps-1:
		case share > 0.3 || p.firstStep == 0 && p.isIrregular:
			return false
		default:
			rare, rareTime, rareTalks = rare+1, rareTime+p.time, rareTalks || s.isMessage
		}
	}
	_, total := c.durations()
	return steady > 0 && float64(rareTime) < total/4 && (steadyTalks || !rareTalks) && (rare < 2 || 2*rare < steady)
}

// isEven reports whether the steps have too similar numbers of runs for the marker to have turned up by chance,
// which would make their standard deviation about as large as their mean.
func (c *cut) isEven() bool {
	var sum, squares float64
	for step := range c.count() {
		from, _ := slices.BinarySearch(c.runs, c.bounds[step])
		to, _ := slices.BinarySearch(c.runs, c.bounds[step+1])
		sum, squares = sum+float64(to-from), squares+float64(to-from)*float64(to-from)
	}
	mean := sum / float64(c.count())
	return squares/float64(c.count())-mean*mean <= 0.6*0.6*mean*mean
}

// isLoop tells steps from a function that is merely called often: after the first step, most runs must follow
// from the three before them, and the steps must take comparable times.
func (c *cut) isLoop() bool {
	durations, total := c.durations()
	usual := stats.Median(durations)
	if usual <= 0 || usual*float64(len(durations)) < total/5 || stats.Deviation(durations, usual) > usual*0.6 {
		return false
	}
	// The runs of one or two regions can only alternate, so their durations must show more.
	hasOrder := len(slices.Compact(slices.Sorted(slices.Values(c.marker)))) > 2
	if len(c.marker) == 1 && usual < shortestCall || !hasOrder && c.count() < fewSteps && stats.Deviation(durations, usual) > usual*0.1 {
		return false
	}
	const context, sample = 3, 1 << 16
	from, _ := slices.BinarySearch(c.runs, c.bounds[0])
	second, _ := slices.BinarySearch(c.runs, c.bounds[1])
	to, _ := slices.BinarySearch(c.runs, c.bounds[c.count()])
	next, hits, tries := map[[context]int32]int32{}, 0, 0
	for run := from + context; run < min(to, second+sample); run++ {
		before := [context]int32(c.text[run-context:])
		if expected, seen := next[before]; run >= second+context {
			if tries++; seen && expected == c.text[run] {
				hits++
			}
		}
		next[before] = c.text[run]
	}
	// Where each call is a step, the little that stands between them may come in any order.
	return float64(hits) >= 0.6*float64(tries) || len(c.marker) == 1 && to-from <= c.count()/2+1
}
