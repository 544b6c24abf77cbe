package curve

import (
	"math"
	"slices"
)

// MinSurface is the fewest points for a model in two parameters: one more than it has terms.
const MinSurface = 7

// A surface is one formula in two parameters: {1, 1/p} × {1, g(n)} and f(p) × {1, h(n)}. It needs no full grid of runs.
type surface struct {
	formula       Formula
	ps, ns        *axis
	drift, spread float64
}

// FitSurface models points with at least [MinScales] values of both P and N.
func FitSurface(points []Point) Model {
	s := &surface{ps: newAxis(points, scaleOf), ns: newAxis(points, sizeOf)}
	s.formula = s.search(points)
	var noise float64
	for _, point := range points {
		noise += point.Noise / float64(len(points))
	}
	spare := float64(max(1, len(points)-len(s.formula)))
	s.spread = max(noise, s.formula.Misfit(points)*math.Sqrt(float64(len(points))/spare))
	s.drift = max(s.backtest(points, s.ps.values, scaleOf), s.backtest(points, s.ns.values, sizeOf))
	return s
}

func scaleOf(point Point) float64 { return point.P }
func sizeOf(point Point) float64  { return point.N }

// backtest hides the largest value of one parameter.
func (s *surface) backtest(points []Point, values []float64, of func(Point) float64) float64 {
	largest, before := values[len(values)-1], values[len(values)-2]
	formula := s.search(slices.DeleteFunc(slices.Clone(points), func(point Point) bool { return of(point) == largest }))
	var misses []float64
	for _, point := range points {
		if predicted := formula.At(point.P, point.N); of(point) == largest && predicted > 0 {
			misses = append(misses, math.Abs(math.Log(predicted/point.Y)))
		}
	}
	// The scatter of a short step says little about a whole doubling.
	return mean(misses) / max(1, math.Log2(largest/before))
}

// search improves the factors in turn, then drops the terms that add little.
func (s *surface) search(points []Point) Formula {
	// A change must cut the misfit by this factor, or noise would pick ever stranger exponents.
	const gain = 0.9
	shapeOf := func(f, g, h factor) Formula {
		return Formula{{}, {p: inverse}, {p: f}, {n: g}, {p: inverse, n: g}, {p: f, n: h}}
	}
	screen := newScreen(points, s.ps, s.ns)
	f, g, h := logarithm, linear, linear
	best := shapeOf(f, g, h).fitted(points)
	least := best.Misfit(points)
	tried := make(map[[3]factor]bool, 4*len(growing))
	try := func(nextF, nextG, nextH factor) {
		shapes := [3]factor{nextF, nextG, nextH}
		if least < 1e-9 || tried[shapes] {
			return
		}
		tried[shapes] = true
		// The same terms, with those that change least often first.
		if screen.leastMisfit(Formula{{}, {p: inverse}, {n: nextG}, {p: inverse, n: nextG}, {p: nextF}, {p: nextF, n: nextH}}) > gain*least {
			return
		}
		candidate := shapeOf(nextF, nextG, nextH).fitted(points)
		if misfit := candidate.Misfit(points); misfit < gain*least {
			f, g, h, best, least = nextF, nextG, nextH, candidate, misfit
		}
	}
	for before := math.Inf(1); least < before; {
		before = least
		for _, shape := range growing {
			try(f, shape, shape)
		}
		for _, shape := range slices.Concat(growing, falling[1:]) {
			try(shape, g, h)
		}
	}
	// Communication often grows more slowly with the size than work does. That freedom must halve the misfit.
	sharedBest, sharedLeast := best, least
	for before := math.Inf(1); least < before; {
		before = least
		for _, shape := range plain {
			for _, other := range plain {
				try(f, shape, other)
			}
		}
		for _, shape := range plain {
			try(shape, g, h)
		}
	}
	if 2*least > sharedLeast {
		best, least = sharedBest, sharedLeast
	}
	for i := len(best) - 1; i >= 0; i-- {
		if i >= len(best) || len(best) == 1 {
			continue
		}
		if fewer := slices.Delete(slices.Clone(best), i, i+1).fitted(points); gain*fewer.Misfit(points) <= least+1e-9 {
			best = fewer
		}
	}
	return best
}

func (s *surface) At(p, n float64) Estimate {
	doublings := s.ps.doublingsBeyond(p) + s.ns.doublingsBeyond(n)
	return around(s.formula.At(p, n), math.Hypot(doublings*(baseDrift+s.drift), z80*s.spread))
}

func (s *surface) Formulas() []Formula { return []Formula{s.formula} }

func (s *surface) Backtest() float64 { return math.Expm1(s.drift) }
