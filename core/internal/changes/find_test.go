package changes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func indices(values []float64) (found []int) {
	for _, p := range FindAbove(values, 0.01) {
		found = append(found, p.Index)
	}
	return found
}

func level(value float64, runs int) []float64 { return slices.Repeat([]float64{value}, runs) }

func TestAwkwardSeries(t *testing.T) {
	for name, c := range map[string]struct {
		values []float64
		want   []int
	}{
		"empty":         {},
		"all missing":   {values: level(math.NaN(), 20)},
		"constant":      {values: level(7, 1200)},
		"outliers":      {values: slices.Concat(level(7, 20), level(900, 1), level(7, 20), level(900, 1))},
		"two-valued":    {values: slices.Repeat([]float64{3, 4, 4, 3, 3}, 20)},
		"too small":     {values: slices.Concat(level(1000, 20), level(1001, 20))},
		"whole numbers": {slices.Concat(level(3, 40), level(4, 6)), []int{40}},
		"from zero":     {slices.Concat(level(0, 15), level(2, 15)), []int{15}},
		"gaps":          {slices.Concat(level(5, 10), level(math.NaN(), 3), level(math.Inf(1), 1), level(9, 10)), []int{14}},
		"huge":          {slices.Concat(level(1e300, 10), level(2e300, 10)), []int{10}},
	} {
		if got := indices(c.values); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestEachStepIsFoundOnceAcrossWindows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shift := range []int{-11, -1, 0, 1, 9, 100} {
		want := []int{window - overlap + shift, 2*window - 3*overlap + shift, 1290}
		values := make([]float64, 1350)
		for i := range values {
			steps, _ := slices.BinarySearch(want, i+1)
			values[i] = 100 + 10*float64(steps) + random.Float64()
		}
		if got := indices(values); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestKernelWidthIsTheMedianDistance(t *testing.T) {
	if got := kernelWidth([]float64{10, 1, 3}); got != 7 { // of 2, 7 and 9
		t.Errorf("got %v", got)
	}
}
