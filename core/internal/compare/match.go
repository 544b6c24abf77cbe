package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// A difference is negligible below either of the first two, unless it reaches the third.
const (
	leastShare     = 0.001 // of the run
	leastChange    = 0.02  // of the region
	leastPeakShare = 0.05  // on the region's costliest thread, of a mean thread's whole cost
)

// A change is one region or entity on both sides.
type change struct {
	shift
	name     string
	region   model.Region
	evidence evidence
	adjusted float64 // p, allowing for the other regions

	isIn      [2]bool
	calls     [2]float64 // NaN if not counted
	peak      [2]float64 // on the costliest thread, as a mean over repeats
	throttled [2]float64 // the share of repeats
}

// evidence says how sure a difference is.
type evidence int

const (
	negligible evidence = iota
	noise
	possible // there are no repeats, or it passes the test only when taken alone
	confirmed
)

// match pairs up the regions of all repeats. Regions with the same key in one profile are added together.
func (s *study) match(profile func(repeat) *model.Profile) (changes []change) {
	places := map[string]int{}
	var values [][2][]float64 // by change, side and repeat
	for side, repeats := range s.repeats {
		count := float64(len(repeats))
		for n, r := range repeats {
			p, throttled := profile(r), map[int]bool{}
			for id, region := range p.Regions {
				timer, key := &p.Timers[id], align.Key(region)
				if len(timer.Threads) == 0 {
					continue
				}
				at, known := places[key]
				if !known {
					at, places[key] = len(changes), len(changes)
					changes = append(changes, change{name: region.Key(), region: region})
					values = append(values, [2][]float64{make([]float64, len(s.repeats[before])), make([]float64, len(s.repeats[after]))})
				}
				c := &changes[at]
				sum, peak := sumAndPeak(timer.Exclusive[r.Metric.Index])
				values[at][side][n] += sum * r.weight
				c.isIn[side] = true
				c.peak[side] += peak / count
				c.calls[side] += costs.Calls(timer) * r.weight / count
				throttled[at] = throttled[at] || region.Throttled
			}
			for at, is := range throttled {
				if is {
					changes[at].throttled[side]++
				}
			}
		}
		for at := range changes {
			changes[at].throttled[side] /= count
		}
	}
	var whole float64
	for at := range changes {
		changes[at].shift = s.shift(values[at][before], values[at][after])
		whole += math.Abs(changes[at].pooled)
	}
	threadCost := s.threadCost()
	for at := range changes {
		s.judge(&changes[at], whole, threadCost)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.difference(), a.difference()) })
	return changes
}

func sumAndPeak(values []float64) (sum, peak float64) {
	for _, value := range values {
		if !math.IsNaN(value) {
			sum, peak = sum+value, max(peak, value)
		}
	}
	return sum, peak
}

// threadCost is the whole cost of a mean thread afterwards.
func (s *study) threadCost() float64 {
	if s.isMean {
		return s.total.after
	}
	return s.total.after / stats.Mean(s.each(after, repeat.threads))
}

func (c change) peakDifference() float64 { return c.peak[after] - c.peak[before] }

func (s *study) judge(c *change, whole, threadCost float64) {
	c.adjusted = min(1, c.p*whole/math.Abs(c.pooled))
	size := math.Abs(c.difference())
	isSmall := size < leastShare*whole || size < leastChange*math.Abs(c.before)
	isLocal := c.peakDifference()*c.difference() > 0 && math.Abs(c.peakDifference()) >= leastPeakShare*threadCost
	switch {
	case size == 0 || isSmall && !isLocal:
		c.evidence = negligible
	case c.adjusted <= falseAlarms:
		c.evidence = confirmed
	case c.p > falseAlarms:
		c.evidence = noise
	default:
		c.evidence = possible
	}
}

func (s *study) verdict(c change) string {
	switch {
	case !c.isIn[before]:
		return "new"
	case !c.isIn[after]:
		return "vanished"
	case c.difference() == 0:
		return "same"
	case c.evidence == negligible:
		return "negligible"
	case c.evidence == noise:
		return "within noise"
	case c.evidence == possible:
		return "maybe " + s.direction(c.shift)
	}
	return s.direction(c.shift)
}

func (s *study) direction(of shift) string {
	words := [2]string{"lower", "higher"}
	if s.metric.Unit == model.Seconds {
		words = [2]string{"faster", "slower"}
	} else if runs.HigherIsBetter(s.metric.Name) {
		words = [2]string{"worse", "better"}
	}
	if of.difference() > 0 {
		return words[1]
	}
	return words[0]
}

func namesOf(changes []change, keep func(change) bool) (names []string) {
	for _, c := range changes {
		if keep(c) {
			names = append(names, c.name)
		}
	}
	return names
}
