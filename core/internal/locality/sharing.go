package locality

import "github.com/perfloom/perfloom/core/internal/numbering"

// sharing tells true from false sharing.
//
// An invalidation is true sharing if the bytes that others write while the line is away are among those
// that its loser used in the stay before, or uses in the stay after. So the verdict waits for that stay
// to end. Judging by the one write and the one miss would call most exchanges of whole structs false.
type sharing struct {
	*trace
	states  []copyState
	written []uint32 // by cell, the step of its latest write
	losses  []loss   // one for each copy that was ever invalidated

	contestIDs numbering.Table
	contests   []contest
	parties    numbering.Table // pairs of a contest and a thread
	turns      []int64         // by party, the invalidations that it caused or suffered
	falseBy    []int64         // by site, the false invalidations that its writes caused
}

// A loss is a copy's latest invalidation.
type loss struct {
	before  uint64 // the bytes it had used
	changed uint64 // the bytes written while it was away, once it is back
	step    uint32
	site    uint32 // that wrote
	victim  uint32 // the site that last used the copy
	writer  uint16
	phase   lossPhase
}

type lossPhase uint8

const (
	judged lossPhase = iota
	away
	back
)

// A contest is the invalidations of one kind that writes to one group cause on one line.
type contest struct {
	line    uint32
	group   int32
	isFalse bool

	invalidations, misses int64
	sameCode              int64 // invalidations of a copy that the writing site itself last used
	threads               int
	writer                vote[uint32] // the site that writes most
	neighbour             vote[int32]  // the other group that is hit most
}

// A vote finds the majority of a stream, if it has one (Boyer and Moore). The latest value wins a tie.
type vote[T comparable] struct {
	value T
	lead  int32
}

func (v *vote[T]) cast(value T) {
	switch {
	case value == v.value:
		v.lead++
	case v.lead <= 1:
		v.value, v.lead = value, 1-v.lead
	default:
		v.lead--
	}
}

func newSharing(tr *trace, states []copyState) *sharing {
	return &sharing{trace: tr, states: states, written: make([]uint32, tr.cells), falseBy: make([]int64, len(tr.sites))}
}

// write records a write, and the threads that it took the line from.
func (sh *sharing) write(t *touch, step uint32, losers []int32) {
	l := sh.lineOf(t)
	if l.cells == 0 {
		return
	}
	for cell, end := sh.cellsOf(t, l); cell < end; cell++ {
		sh.written[cell] = step
	}
	for _, thread := range losers {
		id, _ := sh.copyIDs.Number(l.address, uint64(thread))
		c := &sh.states[id]
		if c.loss == 0 {
			sh.losses = append(sh.losses, loss{})
			c.loss = uint32(len(sh.losses))
		}
		sh.judge(id)
		sh.losses[c.loss-1] = loss{before: c.used, step: step, site: t.site, victim: c.latest, writer: t.thread, phase: away}
	}
}

// refetch records a miss, and reports whether another thread's write caused it.
func (sh *sharing) refetch(t *touch) bool {
	c := &sh.states[t.copy]
	if c.loss == 0 {
		return false
	}
	lost := &sh.losses[c.loss-1]
	if lost.phase != away {
		sh.judge(t.copy)
		return false
	}
	lost.phase, lost.changed = back, sh.writtenSince(sh.lineOf(t), lost.step)
	return true
}

func (sh *sharing) writtenSince(l *line, step uint32) (mask uint64) {
	for i, written := range sh.written[l.firstCell:][:l.cells] {
		if written >= step {
			mask |= sh.mask(uint64(i)<<l.cellShift, 1<<l.cellShift)
		}
	}
	return mask
}

// judge counts a copy's open loss, if it has one.
func (sh *sharing) judge(id uint32) {
	c, line := &sh.states[id], sh.copies[id].line
	lost := &sh.losses[c.loss-1]
	switch lost.phase {
	case judged:
		return
	case away:
		lost.changed = sh.writtenSince(&sh.lines[line], lost.step)
	}
	isFalse, group := lost.changed&(lost.before|c.used) == 0, sh.sites[lost.site].group
	kind := uint64(group) << 1
	if isFalse {
		kind++
		sh.falseBy[lost.site]++
	}
	number, isNew := sh.contestIDs.Number(uint64(line), kind)
	if isNew {
		sh.contests = append(sh.contests, contest{line: line, group: group, isFalse: isFalse, neighbour: vote[int32]{value: group}})
	}
	k := &sh.contests[number]
	k.invalidations++
	k.writer.cast(lost.site)
	if other := sh.sites[lost.victim].group; other != group {
		k.neighbour.cast(other)
	}
	if lost.victim == lost.site {
		k.sameCode++
	}
	for _, thread := range [2]uint16{lost.writer, sh.copies[id].thread} {
		party, isNew := sh.parties.Number(uint64(number), uint64(thread))
		if isNew {
			k.threads, sh.turns = k.threads+1, append(sh.turns, 0)
		}
		sh.turns[party]++
	}
	if lost.phase == back {
		k.misses++
	}
	lost.phase = judged
}

func (sh *sharing) finish() {
	for id := range sh.states {
		if sh.states[id].loss != 0 {
			sh.judge(uint32(id))
		}
	}
}

// threadsIn counts the threads that take part in any of the contests, leaving out those with far below an
// even share, such as one that only sets the data up.
func (sh *sharing) threadsIn(contests map[int]bool) int {
	const passingShare = 16
	threads := map[uint64]bool{}
	for i, pair := range sh.parties.Keys {
		if contests[int(pair.A)] && sh.turns[i]*passingShare >= sh.contests[pair.A].invalidations/int64(sh.contests[pair.A].threads) {
			threads[pair.B] = true
		}
	}
	return len(threads)
}
