package cluster

import (
	"math"
	"math/rand/v2"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/stats"
)

const (
	dimensions = 8
	powerSteps = 200
)

// A point is a member's coordinates on the leading principal components.
type point [dimensions]float64

type components struct {
	scores    []point // by member
	variances point
	leading   [dimensions]int // the column that weighs most in each
}

// principal finds the leading components by power iteration on the covariance matrix. That is at most 64 by 64,
// and a general eigensolver would bring LAPACK into the page.
func principal(columns [][]float64, members int) components {
	centred := make([][]float64, len(columns))
	covariance := make([][]float64, len(columns))
	for i, column := range columns {
		mean := costs.Sum(column) / float64(members)
		centred[i], covariance[i] = make([]float64, members), make([]float64, len(columns))
		for m, value := range column {
			centred[i][m] = value - mean
		}
		for j := range i + 1 {
			covariance[i][j] = stats.Dot(centred[i], centred[j]) / float64(members)
			covariance[j][i] = covariance[i][j]
		}
	}
	c := components{scores: make([]point, members)}
	random := rand.New(rand.NewPCG(1, 1))
	for d := range min(dimensions, len(columns)) {
		axis, variance := strongest(covariance, random)
		if variance <= 1e-14*c.variances[0] { // what is left is rounding
			break
		}
		c.variances[d] = variance
		for i, weight := range axis {
			if math.Abs(weight) > math.Abs(axis[c.leading[d]]) {
				c.leading[d] = i
			}
			for j := range axis {
				covariance[i][j] -= variance * weight * axis[j]
			}
		}
		sign := math.Copysign(1, axis[c.leading[d]]) // more of the leading region is to the right
		for i, weight := range axis {
			for m, value := range centred[i] {
				c.scores[m][d] += sign * weight * value
			}
		}
	}
	return c
}

// strongest returns the eigenvector with the largest eigenvalue, and that value.
func strongest(matrix [][]float64, random *rand.Rand) (axis []float64, value float64) {
	axis, next := make([]float64, len(matrix)), make([]float64, len(matrix))
	for i := range axis {
		axis[i] = random.Float64() - 0.5
	}
	for range powerSteps {
		for i, row := range matrix {
			next[i] = stats.Dot(row, axis)
		}
		if value = math.Sqrt(stats.Dot(next, next)); value == 0 || math.IsInf(value, 0) || math.IsNaN(value) {
			return axis, 0
		}
		for i := range axis {
			axis[i] = next[i] / value
		}
	}
	return axis, value
}

func (p *point) squaredDistance(q *point) (sum float64) {
	for d := range p {
		sum += (p[d] - q[d]) * (p[d] - q[d])
	}
	return sum
}
