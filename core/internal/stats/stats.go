// Package stats has the arithmetic that analyses share. NaN stands for a value that is not known.
package stats

import (
	"math"
	"slices"
)

// Mean is NaN if there are no values, or one is not known.
func Mean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// Median returns the middle of the known values, or NaN.
func Median(values []float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(sorted) == 0 {
		return math.NaN()
	}
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}

// IsKnown reports whether the value is not NaN.
func IsKnown(value float64) bool { return !math.IsNaN(value) }

// OrZero counts an unknown value as zero.
func OrZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}

// Plus is NaN only if both are.
func Plus(a, b float64) float64 {
	if math.IsNaN(a) {
		return b
	}
	return a + OrZero(b)
}
