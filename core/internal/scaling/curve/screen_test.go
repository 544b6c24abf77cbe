package curve

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func grid(random *rand.Rand, noise float64) (points []Point) {
	for p := 2.0; p <= 32; p *= 2 {
		for n := 100.0; n <= 1600; n *= 2 {
			points = append(points, Point{P: p, N: n, Y: (3 + n*n/p/100 + math.Log2(p)*n/50) * (1 + noise*random.NormFloat64())})
		}
	}
	return points
}

func TestTheScreenNeverRulesOutABetterFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, noise := range []float64{0, 0.02} {
		points := grid(random, noise)
		s, ruledOut := newScreen(points, newAxis(points, scaleOf), newAxis(points, sizeOf)), 0
		for _, f := range slices.Concat(falling, growing) {
			for _, g := range plain {
				shape := Formula{{}, {p: inverse}, {p: f}, {n: g}, {p: inverse, n: g}, {p: f, n: linear}}
				bound, misfit := s.leastMisfit(shape), shape.fitted(points).Misfit(points)
				if bound > misfit {
					t.Errorf("%v has a misfit of %g, below its bound of %g", shape, misfit, bound)
				}
				if bound > 0.05 {
					ruledOut++
				}
			}
		}
		if ruledOut == 0 {
			t.Error("the screen rules nothing out")
		}
	}
}

func BenchmarkSurface(b *testing.B) {
	points := grid(rand.New(rand.NewPCG(1, 1)), 0.02)
	for b.Loop() {
		FitSurface(points)
	}
}
