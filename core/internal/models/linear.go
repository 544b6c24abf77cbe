package models

import (
	"math"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/cart"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/regression"
)

// A term is one summand of a model, without its coefficient.
type term struct {
	name    string // with the user's names between backticks; empty for the constant
	counter string // the counter that it reads, if any
	value   func(*run) float64
}

var constant = term{value: func(*run) float64 { return 1 }}

func (t term) times(other term) term {
	if t.name == "" {
		return other
	}
	if other.name == "" {
		return t
	}
	name := t.name + " × " + other.name
	if divisor, ok := strings.CutPrefix(other.name, "1 / "); ok {
		name = t.name + " / " + divisor
	} else if base, ok := strings.CutSuffix(other.name, "^2"); ok && strings.HasSuffix(t.name, " × "+base) {
		name = t.name + "^3"
	}
	return term{name, t.counter, func(r *run) float64 { return t.value(r) * other.value(r) }}
}

func (t term) toThe(exponent float64) term {
	if exponent == 1 {
		return t
	}
	name := t.name
	if size := math.Abs(exponent); size != 1 {
		name += "^" + strconv.FormatFloat(size, 'g', -1, 64)
	}
	if exponent < 0 {
		name = "1 / " + name
	}
	return term{name, t.counter, func(r *run) float64 { return math.Pow(t.value(r), exponent) }}
}

func (l *layout) axisTerm(axis int) term {
	name := measure.Name(l.axes[axis].name)
	if isClock(l.axes[axis].role) {
		name = "GHz(" + name + ")"
	}
	return term{name: name, value: setting(axis)}
}

func isClock(role runs.Role) bool { return role == runs.Frequency || role == runs.MemoryFrequency }

// A fitted model is a sum of terms, perhaps corrected by trees.
type fitted struct {
	terms        []term
	coefficients []float64

	selection regression.Selection // E-AMOM's steps

	forest   *cart.Forest // predicts the logarithm of measured over the sum
	features []func(*run) float64
}

func (m *fitted) predict(r *run) float64 {
	if m == nil {
		return math.NaN()
	}
	sum := 0.0
	for i, t := range m.terms {
		if m.coefficients[i] != 0 {
			sum += m.coefficients[i] * t.value(r)
		}
	}
	if m.forest == nil {
		return sum
	}
	row := make([]float64, len(m.features))
	for i, feature := range m.features {
		row[i] = feature(r)
	}
	return sum * math.Exp(m.forest.Predict(row))
}

func design(terms []term, train []*run) [][]float64 {
	return each(train, func(r *run) []float64 {
		row := make([]float64, len(terms))
		for i, t := range terms {
			row[i] = t.value(r)
		}
		return row
	})
}

// fitRelative finds the coefficients, none negative, with the least relative error.
func fitRelative(terms []term, train []*run) (*fitted, error) {
	y := each(train, targetOf)
	coefficients, err := regression.NonNegative(design(terms, train), y, regression.RelativeWeights(y))
	return &fitted{terms: terms, coefficients: coefficients}, err
}

// shares returns the part of the mean prediction that each term makes, by size.
func (m *fitted) shares(all []*run) []float64 {
	shares, total := make([]float64, len(m.terms)), 0.0
	for i, t := range m.terms {
		shares[i] = math.Abs(m.coefficients[i] * stats.Mean(each(all, t.value)))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

func (m *fitted) equation() string {
	var summands []string
	for i, t := range m.terms {
		if m.coefficients[i] != 0 {
			number := term{name: strconv.FormatFloat(m.coefficients[i], 'g', 4, 64)}
			summands = append(summands, number.times(t).name)
		}
	}
	sum := strings.Join(summands, " + ")
	if m.forest != nil {
		return "(" + sum + ") × trees"
	}
	return sum
}
