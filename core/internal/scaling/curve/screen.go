package curve

import "math"

// A screen rules formulas out without fitting them. Least squares with coefficients of any sign is far cheaper than
// with non-negative ones, and never fits worse.
type screen struct {
	points []Point
	ps, ns map[factor][]float64 // by point
	basis  [][]float64          // room for orthonormal columns
	rest   []float64
}

func newScreen(points []Point) *screen {
	return &screen{points: points, ps: map[factor][]float64{}, ns: map[factor][]float64{}, rest: make([]float64, len(points))}
}

func (s *screen) values(known map[factor][]float64, f factor, of func(Point) float64) []float64 {
	if known[f] == nil {
		values := make([]float64, len(s.points))
		for i, point := range s.points {
			values[i] = f.at(of(point))
		}
		known[f] = values
	}
	return known[f]
}

// leastMisfit returns a misfit that no coefficients for the terms get below, or NaN. It is Gram and Schmidt's method.
func (s *screen) leastMisfit(shape Formula) float64 {
	const rounding = 1e-6
	for i := range s.rest {
		s.rest[i] = 1
	}
	for len(s.basis) < len(shape) {
		s.basis = append(s.basis, make([]float64, len(s.points)))
	}
	used := 0
	for _, t := range shape {
		column := s.basis[used]
		ps, ns := s.values(s.ps, t.p, func(point Point) float64 { return point.P }), s.values(s.ns, t.n, func(point Point) float64 { return point.N })
		for i, point := range s.points {
			column[i] = ps[i] * ns[i] / point.Y
		}
		whole := length(column)
		for _, earlier := range s.basis[:used] {
			removeAlong(column, earlier)
		}
		own := length(column)
		if own <= 1e-13*whole { // the earlier terms give it already
			continue
		}
		for i := range column {
			column[i] /= own
		}
		removeAlong(s.rest, column)
		used++
	}
	return length(s.rest)/math.Sqrt(float64(len(s.points))) - rounding
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func length(v []float64) float64 { return math.Sqrt(dot(v, v)) }

func removeAlong(v, unit []float64) {
	along := dot(v, unit)
	for i := range v {
		v[i] -= along * unit[i]
	}
}
