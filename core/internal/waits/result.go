// Package waits finds who waits for whom in a timeline.
//
// It first aligns the ranks' clocks, since every later step compares times across ranks. A wait is then the part of a
// blocking call that passed before the partner arrived. The partner may have been waiting itself, so the blame is handed
// back along such chains, after Böhme, Geimer, Wolf and Arnold, "Identifying the Root Causes of Wait States in
// Large-Scale Parallel Applications". The critical path follows Böhme, Wolf, de Supinski, Schulz and Geimer, "Scalable
// Critical-Path Based Performance Analysis". Neither needs a graph of all events: the list of waits is enough.
package waits

// A Result holds times on the corrected clock: a track's own time plus its offset.
type Result struct {
	Offsets []int64   // by track, in nanoseconds; all zero if the clocks needed no correction
	Waits   []Wait    // by track, then time; those of a track never overlap
	Path    []Segment // the critical path, in order of time
	End     int64     // of the last span
	Health  Health

	trace *trace
}

// Health says how far a trace can be trusted.
type Health struct {
	Messages, LoneSends, LoneReceives int // Messages counts those with both ends

	Collectives       int  // operations, each with all of its ranks
	CollectivesByName bool // there were no records, so the calls were lined up by name
	LoneCollectives   int  // calls that could not be lined up with the other ranks'

	Before, After Violations // the correction of the clocks
	Skew          int64      // between the two clocks that were moved furthest apart
	Uncertainty   int64      // how far a corrected clock may be from the first rank's, or model.None if nothing bounds it
}

// Violations counts effects that precede their causes.
type Violations struct {
	Messages    int   // received before they were sent
	Collectives int   // left by one rank before another that it needs had entered
	Worst       int64 // nanoseconds
}

// Kind is a wait state.
type Kind uint8

// The wait states.
const (
	LateSender Kind = iota
	LateReceiver
	AtBarrier
	AtCollective
	ForDevice
	Kinds // how many there are
)

func (k Kind) String() string {
	return [Kinds]string{"late sender", "late receiver", "barrier", "collective", "device"}[k]
}

// A Wait is a stretch in which one track could not go on until another had caught up.
type Wait struct {
	Start, End  int64
	Track, Span int32
	Cause       int32 // the track that was late
	Kind        Kind
}

// Within returns how much of the wait lies between two times.
func (w *Wait) Within(from, to int64) int64 { return max(0, min(w.End, to)-max(w.Start, from)) }

// A Segment is a stretch of the critical path on one track.
type Segment struct {
	Track      int32
	Start, End int64
}
