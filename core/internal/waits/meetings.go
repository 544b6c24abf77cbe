package waits

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

// A shape says who needs whom in a collective operation.
type shape uint8

const (
	noMeeting shape = iota
	barrier
	allToAll
	oneToAll
	allToOne
	threadBarrier
	startUp // ranks are launched at different times, which is not the program's doing
	shutDown
)

type operation struct {
	shape shape
	binds bool // no rank can leave before those that it needs have entered
}

var operations = map[string]operation{
	"barrier": {barrier, true}, "allreduce": {allToAll, true}, "allgather": {allToAll, true}, "alltoall": {allToAll, true},
	"allgatherv": {allToAll, false}, "alltoallv": {allToAll, false}, "alltoallw": {allToAll, false},
	"reduce_scatter": {allToAll, false}, "reduce_scatter_block": {allToAll, false},
	"bcast": {oneToAll, true}, "scatter": {oneToAll, true}, "scatterv": {oneToAll, false},
	"reduce": {allToOne, true}, "gather": {allToOne, true}, "gatherv": {allToOne, false},
	"init": {startUp, false}, "init_thread": {startUp, false}, "finalize": {shutDown, false},
}

// A meeting is one collective operation or barrier, with all who took part.
type meeting struct {
	operation
	parts []part
	root  int // a position in parts, or model.None
}

func (t *trace) findMeetings() {
	t.meetByRecords()
	if len(t.Collectives) == 0 {
		t.meetByName(func(r *role) bool { return r.shape >= barrier && r.shape <= allToOne }, true)
		t.health.CollectivesByName = len(t.meetings) > 0
	}
	t.health.Collectives = len(t.meetings)
	t.meetByName(func(r *role) bool { return r.shape == startUp }, false)
	t.meetByName(func(r *role) bool { return r.shape == shutDown }, false)
	for _, tracks := range t.ranks {
		if len(tracks) > 1 {
			t.meetThreads(tracks)
		}
	}
}

func (t *trace) meetByRecords() {
	// The records of each communicator, by rank. They come by track, so a rank's are together.
	communicators := map[int32][][]int32{}
	for i := range t.Collectives {
		c := &t.Collectives[i]
		// Non-blocking operations complete in any order, and their calls do not show when a rank arrived.
		call := t.roleOf(part{c.Track, c.Span})
		if shape := operations[c.Operation].shape; shape == noMeeting || shape > allToOne || call.awaitsMessages ||
			strings.HasPrefix(call.call, "test") || strings.HasPrefix(call.call, "i") || call.shape == shutDown {
			continue
		}
		ranks := communicators[c.Communicator]
		if len(ranks) == 0 || t.rankOf[t.Collectives[ranks[len(ranks)-1][0]].Track] != t.rankOf[c.Track] {
			ranks = append(ranks, nil)
			communicators[c.Communicator] = ranks
		}
		ranks[len(ranks)-1] = append(ranks[len(ranks)-1], int32(i))
	}
	for _, communicator := range slices.Sorted(maps.Keys(communicators)) {
		if ranks := communicators[communicator]; len(ranks) > 1 {
			t.lineUp(ranks)
		}
	}
}

// lineUp joins the n-th records of all ranks, for as long as they agree.
func (t *trace) lineUp(ranks [][]int32) {
	partOf := func(record int32) part { return part{t.Collectives[record].Track, t.Collectives[record].Span} }
	for _, records := range ranks {
		if partOf(records[0]).track != partOf(records[len(records)-1]).track {
			slices.SortStableFunc(records, func(x, y int32) int { return cmp.Compare(t.enter(partOf(x)), t.enter(partOf(y))) })
		}
		t.health.LoneCollectives += len(records)
	}
	for n, record := range ranks[0] {
		first := &t.Collectives[record]
		m := meeting{operation: operations[first.Operation], parts: make([]part, len(ranks)), root: model.None}
		for i, records := range ranks {
			if n >= len(records) || t.Collectives[records[n]].Operation != first.Operation {
				return
			}
			c := &t.Collectives[records[n]]
			if m.parts[i] = partOf(records[n]); c.Root == t.Tracks[c.Track].Rank {
				m.root = i
			}
		}
		t.health.LoneCollectives -= len(ranks)
		t.addMeeting(m)
	}
}

func (t *trace) addMeeting(m meeting) {
	if m.root == model.None && (m.shape == oneToAll || m.shape == allToOne) {
		m.binds = false
	}
	t.meetings = append(t.meetings, m)
}

// meetByName takes calls to be on all ranks, if every rank that uses MPI makes the same ones in the same order.
func (t *trace) meetByName(wanted func(*role) bool, counts bool) {
	var ranks [][]part
	calls, agree := 0, true
	for rank, tracks := range t.ranks {
		if len(tracks) == 0 || !t.extents[t.main[rank]].callsMPI {
			continue
		}
		own := t.calls(tracks, wanted)
		ranks, calls = append(ranks, own), calls+len(own)
		agree = agree && slices.EqualFunc(own, ranks[0], func(x, y part) bool { return t.roleOf(x).call == t.roleOf(y).call })
	}
	if !agree && counts {
		t.health.LoneCollectives += calls
	}
	if !agree || len(ranks) < 2 {
		return
	}
	for n, first := range ranks[0] {
		m := meeting{operation: operations[t.roleOf(first).call], parts: make([]part, len(ranks)), root: model.None}
		for i, own := range ranks {
			m.parts[i] = own[n]
		}
		t.addMeeting(m)
	}
}

// meetThreads joins the barriers that a rank's threads are in at one moment. They share a clock, and teams change in size.
func (t *trace) meetThreads(tracks []int32) {
	calls := t.calls(tracks, func(r *role) bool { return r.shape == threadBarrier })
	present := map[int32]bool{}
	for len(calls) > 0 {
		clear(present)
		n, firstOut := 0, t.leave(calls[0])
		for ; n < len(calls) && t.enter(calls[n]) <= firstOut && !present[calls[n].track]; n++ {
			present[calls[n].track], firstOut = true, min(firstOut, t.leave(calls[n]))
		}
		if n > 1 {
			t.addMeeting(meeting{operation: operation{shape: threadBarrier}, parts: calls[:n], root: model.None})
		}
		calls = calls[n:]
	}
}

// ends returns the last to enter and the first to leave.
func (t *trace) ends(parts []part) (lastIn, firstOut part) {
	lastIn, firstOut = parts[0], parts[0]
	in, out := t.enter(lastIn), t.leave(firstOut)
	for _, p := range parts[1:] {
		if time := t.enter(p); time > in {
			lastIn, in = p, time
		}
		if time := t.leave(p); time < out {
			firstOut, out = p, time
		}
	}
	return lastIn, firstOut
}

// dependence returns whose arrival a meeting needs last, and who needs it.
// A root that the trace does not name is the rank that could have been it and explains the most waiting.
func (t *trace) dependence(m *meeting) (late part, waiting []part) {
	lastIn, firstOut := t.ends(m.parts)
	if m.shape != oneToAll && m.shape != allToOne {
		return lastIn, m.parts
	}
	root := m.root
	for i := 0; m.root == model.None && i < len(m.parts); i++ {
		p := m.parts[i]
		if m.shape == oneToAll && t.enter(p) <= t.leave(firstOut) && (root == model.None || t.enter(p) > t.enter(m.parts[root])) ||
			m.shape == allToOne && t.leave(p) >= t.enter(lastIn) && (root == model.None || t.enter(p) < t.enter(m.parts[root])) {
			root = i
		}
	}
	if m.shape == oneToAll {
		return m.parts[root], m.parts
	}
	return lastIn, m.parts[root : root+1]
}

// noteSynchronisations keeps the moments at which all of a meeting were together.
func (t *trace) noteSynchronisations() {
	t.metRanks, t.metThreads = make([][]int64, len(t.Tracks)), make([][]int64, len(t.Tracks))
	for _, m := range t.meetings {
		lastIn, firstOut := t.ends(m.parts)
		if m.shape == oneToAll || m.shape == allToOne || t.enter(lastIn) > t.leave(firstOut) {
			continue
		}
		met := t.metRanks
		if m.shape == threadBarrier {
			met = t.metThreads
		}
		for _, p := range m.parts {
			met[p.track] = append(met[p.track], t.enter(lastIn))
		}
	}
	for track := range t.Tracks {
		slices.Sort(t.metRanks[track])
	}
}
