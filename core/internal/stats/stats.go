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

// Deviation is the median distance from a centre.
func Deviation(values []float64, centre float64) float64 {
	distances := make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value - centre)
	}
	return Median(distances)
}

// DeviationToSigma turns the [Deviation] of normal values into their standard deviation.
const DeviationToSigma = 1.4826

// Dot adds in order. gonum's does not on every processor, and the page must round as the terminal does.
func Dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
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
