package scaling

import (
	"cmp"
	"slices"

	"github.com/perfloom/perfloom/core/internal/scaling/curve"
	"github.com/perfloom/perfloom/core/internal/stats"
)

// A place is a scale p and a problem size n, which is 0 with one parameter.
type place struct{ p, n float64 }

func placeOf(point curve.Point) place { return place{point.P, point.N} }

// A series is one cost at several places: a program's, or one region's.
type series struct {
	labels  []string // a value for each --by column
	name    string
	repeats map[place][]float64

	points []curve.Point // the positive medians, by size and then scale
	strong bool
	model  curve.Model // nil if there are too few points
	parts  []*series   // for a total that is the sum of its regions

	sums map[place]curve.Estimate // of the parts, kept because each region's share asks for the total
}

// A version is the series that differ only in their region.
type version struct {
	name    string
	whole   *series
	regions []*series // the dearest at the target first
}

// noise is the relative standard deviation, from the median deviation so that one disturbed run does not set it.
func noise(values []float64) float64 {
	centre := stats.Median(values)
	return stats.DeviationToSigma * stats.Deviation(values, centre) / centre
}

// summarise makes the points, and reports whether some places had to be left out for being zero.
func (s *series) summarise() (hasZeros bool) {
	for at, values := range s.repeats {
		if y := stats.Median(values); y > 0 {
			s.points = append(s.points, curve.Point{P: at.p, N: at.n, Y: y, Noise: noise(values)})
		}
	}
	slices.SortFunc(s.points, func(a, b curve.Point) int { return cmp.Or(cmp.Compare(a.N, b.N), cmp.Compare(a.P, b.P)) })
	return len(s.points) < len(s.repeats)
}

// distinct counts the scales and the problem sizes.
func (s *series) distinct() (scales, sizes int) {
	ps, ns := map[float64]bool{}, map[float64]bool{}
	for _, point := range s.points {
		ps[point.P], ns[point.N] = true, true
	}
	return len(ps), len(ns)
}

// bySize returns the points of each problem size.
func (s *series) bySize() (lines [][]curve.Point) {
	start := 0
	for i, point := range s.points {
		if i+1 == len(s.points) || s.points[i+1].N != point.N {
			lines, start = append(lines, s.points[start:i+1]), i+1
		}
	}
	return lines
}

// main returns the points of the problem size that has the most, the largest such.
func (s *series) main() (longest []curve.Point) {
	for _, line := range s.bySize() {
		if len(line) >= len(longest) {
			longest = line
		}
	}
	return longest
}

func (s *series) classify(kind string) {
	s.strong = kind == "strong" || kind == auto && len(s.points) > 0 && curve.IsStrong(s.main())
}

func (s *series) fit() {
	switch scales, sizes := s.distinct(); {
	case scales < curve.MinScales:
	case s.points[0].N == 0:
		s.model = curve.Fit(s.points, s.strong)
	case sizes >= curve.MinScales && len(s.points) >= curve.MinSurface:
		s.model = curve.FitSurface(s.points)
	}
}

// at predicts the cost. A sum's band takes its regions to err together, and a region without a model keeps its last value.
func (s *series) at(target place) (sum curve.Estimate) {
	switch {
	case s.parts != nil:
		if known, ok := s.sums[target]; ok {
			return known
		}
		for _, part := range s.parts {
			if s.repeats[target] != nil && part.repeats[target] == nil {
				continue // it did not run at this scale
			}
			e := part.at(target)
			sum = curve.Estimate{Value: sum.Value + e.Value, Low: sum.Low + e.Low, High: sum.High + e.High}
		}
		s.sums[target] = sum
	case s.repeats[target] != nil && s.measured(target) == 0:
	case s.model != nil:
		return s.model.At(target.p, target.n)
	case len(s.points) > 0:
		last := s.points[len(s.points)-1].Y
		return curve.Estimate{Value: last, Low: last, High: last}
	}
	return sum
}

// measured returns the median at the place, or 0.
func (s *series) measured(at place) float64 {
	if values := s.repeats[at]; values != nil {
		return stats.Median(values)
	}
	return 0
}

// base returns what speed-up is measured against: the smallest scale at the problem size, predicted if that was not run.
func (s *series) base(n float64) curve.Point {
	if i := slices.IndexFunc(s.points, func(point curve.Point) bool { return point.N == n }); i >= 0 {
		return s.points[i]
	}
	p := s.main()[0].P
	return curve.Point{P: p, N: n, Y: s.at(place{p, n}).Value}
}

// A gain is what a larger scale brings.
type gain struct{ speedup, efficiency, serial float64 }

// gainOver gives the serial fraction of Karp and Flatt for strong scaling, and Gustafson's scaled speed-up for weak.
func gainOver(base curve.Point, p, y float64, strong bool) gain {
	ratio, faster := p/base.P, base.Y/y
	if strong {
		return gain{faster, faster / ratio, (1/faster - 1/ratio) / (1 - 1/ratio)}
	}
	return gain{faster * ratio, faster, (ratio - faster*ratio) / (ratio - 1)}
}

// formula returns the formula that is nearest to the predictions beyond the data, and how near.
func (s *series) formula(targets []place) (curve.Formula, float64) {
	last := s.points[len(s.points)-1]
	predict := func(at place) curve.Point { return curve.Point{P: at.p, N: at.n, Y: s.at(at).Value} }
	var predictions []curve.Point
	for _, target := range targets {
		if prediction := predict(target); prediction.Y > 0 {
			predictions = append(predictions, prediction)
		}
	}
	beyond := slices.DeleteFunc(slices.Clone(predictions), func(point curve.Point) bool { return point.P <= last.P })
	candidates := s.model.Formulas()
	if s.parts != nil {
		var formulas []curve.Formula
		for _, part := range s.parts {
			formula := curve.Constant(part.at(targets[0]).Value)
			if part.model != nil {
				formula, _ = part.formula(targets)
			}
			formulas = append(formulas, formula)
		}
		candidates = append(slices.Clone(candidates), curve.Sum(formulas, slices.Concat(predictions, s.points)))
	}
	best, _ := curve.Nearest(candidates, beyond, s.points)
	return curve.Nearest([]curve.Formula{best}, predictions, s.points)
}
