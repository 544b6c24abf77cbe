package changes

import (
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/stats"
)

// Finding the changes
//
// This is kernel segmentation, with the cost that the ruptures library calls rbf.
// Two values are alike by a Gaussian kernel whose width is the median distance between values. A
// stretch of runs costs more the less alike its values are, each stretch pays ln n, and dynamic programming finds
// the cheapest split. The kernel is bounded, so an outlier costs no more than any other unlike value. A t-test
// was turned down: machines drift by the hour, which makes its p-values far too small.
//
// The search is quadratic, so a long history is taken in overlapping windows. Each window answers for the runs
// that are far enough from its ends to be seen from both sides.
const (
	window  = 500
	overlap = 100 // at each end of a window
	// slack is how far apart two windows may place the same change.
	slack = 10

	shortestLevel = 2
)

// A Point is a step from one level to another.
type Point struct {
	Index    int // the first value of the new level
	Previous int // the last value of the old one: Index-1, unless values are missing

	Before, After         float64 // the medians of the two levels
	RunsBefore, RunsAfter int     // how many values each has
}

// Change returns the step as a fraction of the earlier level. It is infinite if that is zero.
func (p Point) Change() float64 {
	if p.After == p.Before {
		return 0
	}
	return (p.After - p.Before) / math.Abs(p.Before)
}

// FindAbove returns a series' changes of at least that fraction, in order. Values that are not finite are missing.
func FindAbove(values []float64, least float64) []Point {
	var known []float64
	var places []int
	for i, v := range values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			known, places = append(known, v), append(places, i)
		}
	}
	cuts := cutInWindows(known)
	// Dropping a cut joins two levels, which may make the next one too small. The passes are bounded for linear time.
	const mostPasses = 8
	points := pointsAt(known, cuts)
	isSmall := func(p Point) bool { return p.Change() == 0 || math.Abs(p.Change()) < least }
	for pass := 0; pass < mostPasses && slices.ContainsFunc(points, isSmall); pass++ {
		cuts = cuts[:0]
		for _, p := range slices.DeleteFunc(points, isSmall) {
			cuts = append(cuts, p.Index)
		}
		points = pointsAt(known, cuts)
	}
	points = slices.DeleteFunc(points, isSmall)
	for i := range points {
		points[i].Index, points[i].Previous = places[points[i].Index], places[points[i].Previous]
	}
	return points
}

func pointsAt(values []float64, cuts []int) (points []Point) {
	bounds := slices.Concat([]int{0}, cuts, []int{len(values)})
	for i, cut := range cuts {
		before, after := values[bounds[i]:cut], values[cut:bounds[i+2]]
		points = append(points, Point{cut, cut - 1, stats.Median(before), stats.Median(after), len(before), len(after)})
	}
	return points
}

func cutInWindows(values []float64) (cuts []int) {
	for from, done := 0, 0; done < len(values); from += window - 2*overlap {
		from = max(0, min(from, len(values)-window))
		to := min(from+window, len(values))
		limit := to
		if to < len(values) {
			limit -= overlap
		}
		earliest := done - slack
		if last := len(cuts) - 1; last >= 0 && cuts[last]+slack > earliest {
			earliest = cuts[last] + slack
		}
		for _, cut := range segment(values[from:to]) {
			if cut += from; cut >= earliest && cut < limit {
				cuts = append(cuts, cut)
			}
		}
		done = limit
	}
	return cuts
}

// segment returns the start of every level but the first.
func segment(values []float64) (cuts []int) {
	n := len(values)
	if n < 2*shortestLevel {
		return nil
	}
	width := kernelWidth(values)
	if width == 0 {
		return nil
	}
	const nearest, farthest = 0.01, 100
	self, penalty := math.Exp(-nearest), math.Log(float64(n))
	best, start := make([]float64, n+1), make([]int, n+1) // of the cheapest split of the first so many values
	alike := make([]float64, n)                           // the kernel's sum over the pairs from each start to the current end
	for end := 1; end <= n; end++ {
		best[end] = math.Inf(1)
		withLast := -self
		for from := end - 1; from >= 0; from-- {
			distance := (values[from] - values[end-1]) / width
			withLast += 2 * math.Exp(-min(max(distance*distance, nearest), farthest))
			alike[from] += withLast
			length := float64(end - from)
			if cost := best[from] + self*length - alike[from]/length + penalty; end-from >= shortestLevel && cost <= best[end] {
				best[end], start[end] = cost, from
			}
		}
	}
	for cut := start[n]; cut > 0; cut = start[cut] {
		cuts = append(cuts, cut)
	}
	slices.Reverse(cuts)
	return cuts
}

// kernelWidth returns the median distance between two values. If most are equal, as whole numbers often are, it
// is the standard deviation.
func kernelWidth(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	n := len(sorted)
	span := sorted[n-1] - sorted[0]
	if span == 0 || math.IsInf(span, 0) {
		return 0
	}
	// The bits of positive floats are in the order of their values, so this bisection is exact and lists no pairs.
	low, high := uint64(0), math.Float64bits(span)
	for low < high {
		if middle := low + (high-low)/2; 2*pairsWithin(sorted, math.Float64frombits(middle)) > n*(n-1)/2 {
			high = middle
		} else {
			low = middle + 1
		}
	}
	if low > 0 {
		return math.Float64frombits(low)
	}
	var sum, squares float64
	for _, v := range sorted {
		v = (v - sorted[n/2]) / span
		sum, squares = sum+v, squares+v*v
	}
	return span * math.Sqrt((squares-sum*sum/float64(n))/float64(n))
}

func pairsWithin(sorted []float64, distance float64) (pairs int) {
	first := 0
	for i, v := range sorted {
		for v-sorted[first] > distance {
			first++
		}
		pairs += i - first
	}
	return pairs
}
