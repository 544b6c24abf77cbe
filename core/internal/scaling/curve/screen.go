package curve

import (
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/stats"
)

// An axis is the measured values of one parameter. It works out each factor once for each of them.
type axis struct {
	values  []float64 // ascending
	factors map[factor][]float64
}

func newAxis(points []Point, of func(Point) float64) *axis {
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = of(point)
	}
	slices.Sort(values)
	return &axis{slices.Compact(values), make(map[factor][]float64, len(growing)+len(falling))}
}

func (a *axis) at(f factor) []float64 {
	results := a.factors[f]
	if results == nil {
		results = make([]float64, len(a.values))
		for i, x := range a.values {
			results[i] = f.at(x)
		}
		a.factors[f] = results
	}
	return results
}

// doublingsBeyond returns how far x lies outside the measured range.
func (a *axis) doublingsBeyond(x float64) float64 {
	return max(0, math.Log2(x/a.values[len(a.values)-1]), math.Log2(a.values[0]/x))
}

// A screen rules formulas out without fitting them. Least squares with coefficients of any sign is far cheaper than
// with non-negative ones, and never fits worse.
type screen struct {
	points []Point
	ps, ns *axis
	places [][2]int // of each point, in ps and ns
	stages []stage  // for each term of the latest shape
}

// A stage is one step of Gram and Schmidt's method.
type stage struct {
	term term
	unit []float64 // the direction that the term adds to those before it; zeros if there is none
	rest []float64 // what the terms so far cannot fit
}

func newScreen(points []Point, ps, ns *axis) *screen {
	s := &screen{points: points, ps: ps, ns: ns, places: make([][2]int, len(points))}
	for i, point := range points {
		s.places[i][0], _ = slices.BinarySearch(ps.values, point.P)
		s.places[i][1], _ = slices.BinarySearch(ns.values, point.N)
	}
	return s
}

// leastMisfit returns a misfit that no coefficients for the terms get below, or NaN.
// It is quickest if the shape starts with the same terms as the one before.
func (s *screen) leastMisfit(shape Formula) float64 {
	const rounding = 1e-6
	kept := 0
	for kept < min(len(shape), len(s.stages)) && s.stages[kept].term == shape[kept] {
		kept++
	}
	s.stages = s.stages[:kept]
	for _, t := range shape[kept:] {
		s.add(t)
	}
	return length(s.stages[len(shape)-1].rest)/math.Sqrt(float64(len(s.points))) - rounding
}

func (s *screen) add(t term) {
	earlier := s.stages
	s.stages = slices.Grow(earlier, 1)[:len(earlier)+1]
	next := &s.stages[len(earlier)]
	if next.term = t; next.unit == nil { // or else it has the room of a stage that was dropped
		next.unit, next.rest = make([]float64, len(s.points)), make([]float64, len(s.points))
	}
	ps, ns := s.ps.at(t.p), s.ns.at(t.n)
	for i, place := range s.places {
		next.unit[i], next.rest[i] = ps[place[0]]*ns[place[1]]/s.points[i].Y, 1
	}
	whole := length(next.unit)
	for i := range earlier {
		removeAlong(next.unit, earlier[i].unit)
	}
	if own := length(next.unit); own <= 1e-13*whole { // the earlier terms give it already
		clear(next.unit)
	} else {
		for i := range next.unit {
			next.unit[i] /= own
		}
	}
	if len(earlier) > 0 {
		copy(next.rest, earlier[len(earlier)-1].rest)
	}
	removeAlong(next.rest, next.unit)
}

func length(v []float64) float64 { return math.Sqrt(stats.Dot(v, v)) }

func removeAlong(v, unit []float64) {
	along := stats.Dot(v, unit)
	for i := range v {
		v[i] -= along * unit[i]
	}
}
