package waits

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

// A trace is a timeline with what has been worked out about it.
type trace struct {
	*model.Timeline
	roles   []role    // by region
	ranks   [][]int32 // the tracks of each rank, without those aside
	rankOf  []int32   // by track: a position in ranks
	main    []int32   // by rank: the thread that makes its MPI calls, or else the busiest
	extents []extent  // by track, on its own clock

	meetings []meeting
	offsets  []int64
	health   Health

	waits     []Wait
	firstWait []int // by track, and one more

	// When each track met other ranks, and other threads of its rank, ascending.
	metRanks, metThreads [][]int64
}

type extent struct {
	start, end  int64
	busy        int64
	callsMPI    bool
	callsOpenMP bool
}

// A part is one span of one track.
type part struct{ track, span int32 }

// A role is what a region's name says about it.
type role struct {
	call  string // of MPI, in lower case and without its prefix
	shape shape

	isMPI, awaitsMessages, awaitsReceiver, postsReceive, awaitsDevice bool
}

func (r *role) isOverhead() bool { return r.isMPI || r.shape == threadBarrier || r.awaitsDevice }

func newRole(region model.Region) role {
	name := strings.ToLower(region.Name)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	r := role{isMPI: IsMPI(region) || name == "mpi collective sync"} // TAU's, which loses its group in Chrome's format
	if call, isCall := strings.CutPrefix(name, "mpi_"); isCall {
		if end := strings.IndexAny(call, "( "); end >= 0 {
			call = call[:end]
		}
		r.call = strings.TrimSuffix(strings.TrimRight(call, "_"), "_c")
		r.shape = operations[r.call].shape
		r.postsReceive = r.call == "recv" || strings.HasPrefix(r.call, "sendrecv")
		r.awaitsMessages = r.postsReceive || r.call == "mrecv" || strings.HasPrefix(r.call, "wait")
		r.awaitsReceiver = r.call == "send" || r.call == "ssend" || strings.HasPrefix(r.call, "sendrecv")
		return r
	}
	if has("barrier") && (has("$omp", "openmp", "gomp_", "kmpc_") || strings.HasPrefix(name, "omp")) {
		r.shape = threadBarrier
	}
	r.awaitsDevice = has("devicesynchronize", "streamsynchronize", "eventsynchronize", "ctxsynchronize", "clfinish") ||
		slices.Contains([]string{"context sync", "stream sync", "event sync", "stream wait event"}, name) // PyTorch repeats them on the device
	return r
}

func newTrace(timeline *model.Timeline) *trace {
	n := len(timeline.Tracks)
	t := &trace{Timeline: timeline, rankOf: make([]int32, n), extents: make([]extent, n), offsets: make([]int64, n)}
	for _, region := range t.Regions {
		t.roles = append(t.roles, newRole(region))
	}
	for i := range t.Tracks {
		track := &t.Tracks[i]
		if i == 0 || track.Rank != t.Tracks[i-1].Rank {
			t.ranks, t.main = append(t.ranks, nil), append(t.main, model.None)
		}
		rank := len(t.ranks) - 1
		t.rankOf[i], t.extents[i] = int32(rank), t.measure(track)
		if track.Kind == model.AsideTrack || len(track.Start) == 0 {
			continue
		}
		t.ranks[rank] = append(t.ranks[rank], int32(i))
		if t.main[rank] == model.None || t.leads(int32(i), t.main[rank]) {
			t.main[rank] = int32(i)
		}
	}
	return t
}

func (t *trace) measure(track *model.Track) extent {
	e := extent{start: t.Begin, end: t.Begin}
	for span, region := range track.Region {
		if track.Depth[span] == 0 {
			e.start, e.end, e.busy = track.Start[0], track.End[span], e.busy+track.End[span]-track.Start[span]
		}
		r := &t.roles[region]
		e.callsMPI, e.callsOpenMP = e.callsMPI || r.isMPI, e.callsOpenMP || r.shape == threadBarrier
	}
	return e
}

// leads reports whether a track has a better claim than an earlier one to be its rank's main thread.
func (t *trace) leads(track, earlier int32) bool {
	x, y := &t.extents[track], &t.extents[earlier]
	switch {
	case t.Tracks[track].Kind != t.Tracks[earlier].Kind:
		return t.Tracks[track].Kind == model.ThreadTrack
	case y.callsMPI || x.callsMPI:
		return !y.callsMPI
	}
	return x.busy > y.busy
}

func (t *trace) isMain(track int32) bool { return t.main[t.rankOf[track]] == track }

var noRole role

func (t *trace) roleOf(p part) *role {
	if p.span == model.None {
		return &noRole
	}
	return &t.roles[t.Tracks[p.track].Region[p.span]]
}

func (t *trace) enter(p part) int64 { return t.Tracks[p.track].Start[p.span] + t.offsets[p.track] }
func (t *trace) leave(p part) int64 { return t.Tracks[p.track].End[p.span] + t.offsets[p.track] }

// calls returns the spans of some threads that have a role, in order of their start.
func (t *trace) calls(tracks []int32, wanted func(*role) bool) (parts []part) {
	isWanted := make([]bool, len(t.roles))
	for i := range t.roles {
		isWanted[i] = wanted(&t.roles[i])
	}
	if !slices.Contains(isWanted, true) {
		return nil
	}
	for _, track := range tracks {
		if t.Tracks[track].Kind != model.ThreadTrack {
			continue
		}
		for span, region := range t.Tracks[track].Region {
			if isWanted[region] {
				parts = append(parts, part{track, int32(span)})
			}
		}
	}
	t.sortByStart(parts)
	return parts
}

func (t *trace) sortByStart(parts []part) {
	if len(parts) > 0 && parts[0].track != parts[len(parts)-1].track {
		slices.SortStableFunc(parts, func(x, y part) int { return cmp.Compare(t.enter(x), t.enter(y)) })
	}
}

// startedBy counts the spans that start at or before a time on the track's own clock.
func startedBy(track *model.Track, time int64) int {
	count, _ := slices.BinarySearch(track.Start, time+1)
	return count
}

// waitAfter returns the position of a track's first wait that ends after a time, which may be past its last.
func (t *trace) waitAfter(track int32, time int64) int {
	own := t.waits[t.firstWait[track]:t.firstWait[track+1]]
	return t.firstWait[track] + sort.Search(len(own), func(i int) bool { return own[i].End > time })
}

// IsMPI reports whether a region is an MPI call, or a tool's own wait within one.
func IsMPI(r model.Region) bool {
	hasPrefix := len(r.Name) > 4 && strings.EqualFold(r.Name[:4], "MPI_")
	return hasPrefix || slices.ContainsFunc(r.Groups, func(group string) bool { return strings.EqualFold(group, "MPI") })
}

// IsWork reports whether a region is plain work, whose name says nothing about waiting.
func IsWork(r model.Region) bool { return newRole(r) == role{} }
