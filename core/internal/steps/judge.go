package steps

import (
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

const (
	neighbours     = 7    // on each side of a step, that say what is usual there
	leastExcess    = 0.25 // of the usual duration, for an outlier
	leastDeviation = 5    // standard deviations, for an outlier
)

// A step is one turn of the loop on all ranks. It starts when the last rank starts it and ends when the last
// ends it, so steps do not overlap and a delay counts once.
type step struct {
	number     int   // from 1
	start, end int64 // on the corrected clock
	usual      float64
	isOutlier  bool

	slowest int32 // the rank that spent most time outside communication
	busiest int64

	work, wait cause // of an outlier: the regions that grew most, outside and inside communication
	isOfWork   bool
}

// A cause is the time that one rank spent in one region beyond its usual share of a step.
type cause struct {
	rank, region int32 // the region is model.None for time outside every span
	excess       float64
}

func (s *step) duration() float64 { return float64(s.end - s.start) }
func (s *step) excess() float64   { return s.duration() - s.usual }

// workExplains prefers work, since all other ranks wait for as long as the late one works.
func (s *step) workExplains() bool {
	return s.work.excess >= s.excess()/3 || s.work.excess >= s.wait.excess
}

func (s *step) cause() cause {
	if s.isOfWork {
		return s.work
	}
	return s.wait
}

func join(loops []*loop, offsets []int64) []step {
	steps := make([]step, len(loops[0].first))
	for i := range steps {
		steps[i] = step{number: i + 1, start: math.MinInt64, end: math.MinInt64, busiest: -1}
	}
	for _, l := range loops {
		var offset int64
		if offsets != nil {
			offset = offsets[l.track]
		}
		for i := range steps {
			steps[i].start, steps[i].end = max(steps[i].start, l.start[i]+offset), max(steps[i].end, l.end[i]+offset)
		}
	}
	return steps
}

func durationsOf(steps []step) []float64 {
	durations := make([]float64, len(steps))
	for i := range steps {
		durations[i] = steps[i].duration()
	}
	return durations
}

// markOutliers compares each step with its neighbours, so that drift makes none. It returns the standard
// deviation of ordinary steps.
func markOutliers(steps []step) (noise float64) {
	durations, residuals := durationsOf(steps), make([]float64, len(steps))
	for i := range steps {
		steps[i].usual = stats.Median(durations[max(0, i-neighbours):min(len(steps), i+neighbours+1)])
		residuals[i] = steps[i].excess()
	}
	noise = stats.DeviationToSigma * stats.Deviation(residuals, 0)
	for i := range steps {
		steps[i].isOutlier = residuals[i] > max(leastDeviation*noise, leastExcess*steps[i].usual)
	}
	return noise
}

// A blamer finds each step's slowest rank and each outlier's cause. Its slices are by region, with one more
// place at the end for time outside every span.
type blamer struct {
	*alphabet
	timeline       *model.Timeline
	ordinary, this []int64 // exclusive time, in all ordinary steps and in the step at hand
	isOrdinary     []bool
	touched        []int32
}

func newBlamer(a *alphabet, t *model.Timeline) *blamer {
	n := len(t.Regions) + 1
	return &blamer{alphabet: a, timeline: t, ordinary: make([]int64, n), this: make([]int64, n), isOrdinary: make([]bool, n)}
}

func (b *blamer) blame(l *loop, steps []step) {
	rank, ordinaryTime := b.timeline.Tracks[l.track].Rank, 0.0
	clear(b.ordinary)
	clear(b.isOrdinary)
	for i := range steps {
		s, busy := &steps[i], int64(0)
		b.addUp(l, s.number-1, false)
		b.drain(func(region int32, time int64) {
			if !b.isWait(region) {
				busy += time
			}
			if !s.isOutlier {
				b.ordinary[region], b.isOrdinary[region] = b.ordinary[region]+time, true
			}
		})
		if !s.isOutlier {
			ordinaryTime += s.duration()
		}
		if busy > s.busiest {
			s.busiest, s.slowest = busy, rank
		}
	}
	for i := range steps {
		if s := &steps[i]; s.isOutlier {
			b.addUp(l, s.number-1, true)
			// Steps may drift, so a region's share of the ordinary ones is held against the usual duration here.
			scale := stats.OrZero(measure.Share(s.usual, ordinaryTime))
			b.drain(func(region int32, time int64) {
				found, worst := cause{rank, region, float64(time) - float64(b.ordinary[region])*scale}, &s.work
				if b.isWait(region) {
					worst = &s.wait
				}
				if int(region) == len(b.timeline.Regions) {
					found.region = model.None
				}
				if found.excess > worst.excess {
					*worst = found
				}
			})
		}
	}
}

func (b *blamer) isWait(region int32) bool {
	return int(region) < len(b.timeline.Regions) && b.symbols[region].isMessage
}

// addUp puts a step's exclusive times into b.this. With foldsExtras, a region that no ordinary step calls also
// takes the time of what it calls: the cause is the checkpoint, and not its writes.
func (b *blamer) addUp(l *loop, step int, foldsExtras bool) {
	track := &b.timeline.Tracks[l.track]
	add := func(region int32, time int64) {
		if b.this[region] == 0 {
			b.touched = append(b.touched, region)
		}
		b.this[region] += time
	}
	stack, top := append(make([]int32, 0, 32), int32(len(b.timeline.Regions))), track.Depth[l.first[step]]
	if l.parent != model.None {
		stack[0] = track.Region[l.parentSpan]
	}
	add(stack[0], l.end[step]-l.start[step])
	for span := int(l.first[step]); span < len(track.Start) && track.Start[span] < l.end[step] && track.Depth[span] >= top; span++ {
		stack = stack[:track.Depth[span]-top+1]
		parent, region := stack[len(stack)-1], track.Region[span]
		if foldsExtras && len(stack) > 1 && !b.isOrdinary[parent] && b.familyOf[parent] == parent {
			region = parent
		}
		add(parent, track.Start[span]-track.End[span])
		add(region, track.End[span]-track.Start[span])
		stack = append(stack, region)
	}
}

// drain may visit a region again, with no time.
func (b *blamer) drain(visit func(region int32, time int64)) {
	for _, region := range b.touched {
		visit(region, b.this[region])
		b.this[region] = 0
	}
	b.touched = b.touched[:0]
}

// drift returns the median durations of the first and last quarter, if they differ by more than noise explains
// and the middle lies between them.
func drift(steps []step, noise float64) (early, late float64, drifts bool) {
	durations := durationsOf(slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.isOutlier }))
	quarter := len(durations) / 4
	if quarter < 3 {
		return 0, 0, false
	}
	early, late = stats.Median(durations[:quarter]), stats.Median(durations[len(durations)-quarter:])
	middle, change := stats.Median(durations[quarter:len(durations)-quarter]), math.Abs(late-early)
	isSteady := math.Abs(middle-(early+late)/2) <= 0.6*change
	return early, late, early > 0 && isSteady && change > 0.1*early && change > 8*noise/math.Sqrt(float64(quarter))
}
