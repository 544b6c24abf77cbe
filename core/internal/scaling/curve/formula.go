package curve

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/regression"
)

// A factor is x^power · log2(x)^logs, the building block of Calotoiu et al., "Using Automated
// Performance Modeling to Find Scalability Bugs in Complex Codes".
type factor struct {
	power float64
	logs  int
}

var (
	one       = factor{}
	inverse   = factor{power: -1}
	linear    = factor{power: 1}
	logarithm = factor{logs: 1}

	// growing, plain and falling are the factors that searches try, the plainest first so that it wins a tie.
	growing = append([]factor{logarithm, {logs: 2}}, factors(2, 1, 2, 3, 0.5, 1.5, 2.5, 1.0/3, 2.0/3, 4.0/3, 0.25, 0.75, 1.25, 1.75, 4)...)
	plain   = []factor{logarithm, {power: 0.5}, {power: 2.0 / 3}, linear, {1, 1}, {power: 2}, {power: 3}}
	falling = factors(1, -1, -0.5, -2.0/3, -1.0/3)
)

func factors(maxLogs int, powers ...float64) (all []factor) {
	for logs := range maxLogs + 1 {
		for _, power := range powers {
			all = append(all, factor{power, logs})
		}
	}
	return all
}

// at takes the logarithm of anything below 1 as 0, so that no term is ever negative.
func (f factor) at(x float64) float64 {
	var value float64
	switch f.power { // the commonest powers, for which math.Pow gives the same more slowly
	case 0:
		value = 1
	case 1:
		value = x
	case -1:
		value = 1 / x
	case 2:
		value = x * x
	default:
		value = math.Pow(x, f.power)
	}
	for range f.logs {
		value *= max(0, math.Log2(x))
	}
	return value
}

// A term is a coefficient times a factor of the scale and a factor of the problem size.
type term struct {
	coefficient float64
	p, n        factor
}

func (t term) at(p, n float64) float64 { return t.coefficient * t.p.at(p) * t.n.at(n) }

// A Formula is a sum of terms in the scale p and the problem size n.
type Formula []term

// At evaluates the formula. One without n ignores it.
func (f Formula) At(p, n float64) (sum float64) {
	for _, t := range f {
		sum += t.at(p, n)
	}
	return sum
}

// Constant returns the formula that is always y.
func Constant(y float64) Formula { return Formula{{coefficient: y}} }

// Sum adds formulas, and keeps the few terms that matter most at the points.
func Sum(formulas []Formula, points []Point) (sum Formula) {
	const mostTerms, leastShare = 5, 0.0005
	places := map[term]int{}
	for _, t := range slices.Concat(formulas...) {
		shape := term{p: t.p, n: t.n}
		if _, seen := places[shape]; !seen {
			places[shape], sum = len(sum), append(sum, shape)
		}
		sum[places[shape]].coefficient += t.coefficient
	}
	share := func(t term) (most float64) {
		for _, point := range points {
			most = max(most, t.at(point.P, point.N)/point.Y)
		}
		return most
	}
	sum = slices.DeleteFunc(sum, func(t term) bool { return share(t) < leastShare })
	slices.SortStableFunc(sum, func(a, b term) int { return cmp.Compare(share(b), share(a)) })
	return sum[:min(mostTerms, len(sum))]
}

func sumOf(ps ...factor) (f Formula) {
	for _, p := range ps {
		f = append(f, term{p: p})
	}
	return f
}

// fitted returns the formula with the non-negative coefficients of least relative error, or nil if there are none.
func (f Formula) fitted(points []Point) Formula {
	rows, y := make([][]float64, len(points)), make([]float64, len(points))
	for i, point := range points {
		rows[i], y[i] = make([]float64, len(f)), point.Y
		for j, t := range f {
			rows[i][j] = t.p.at(point.P) * t.n.at(point.N)
		}
	}
	coefficients, err := regression.NonNegative(rows, y, regression.RelativeWeights(y))
	if err != nil {
		return nil
	}
	var result Formula
	for j, t := range f {
		t.coefficient = coefficients[j]
		// A term that is a millionth of every value is rounding error.
		if slices.ContainsFunc(points, func(point Point) bool { return t.at(point.P, point.N) > 1e-6*point.Y }) {
			result = append(result, t)
		}
	}
	return result
}

// through returns the formula rescaled to meet the point.
func (f Formula) through(point Point) Formula {
	scaled, value := slices.Clone(f), f.At(point.P, point.N)
	if value <= 0 {
		return Constant(point.Y)
	}
	for i := range scaled {
		scaled[i].coefficient *= point.Y / value
	}
	return scaled
}

// Misfit is the root mean square of the formula's relative errors at the points.
func (f Formula) Misfit(points []Point) float64 {
	var sum float64
	for _, point := range points {
		miss := f.At(point.P, point.N)/point.Y - 1
		sum += miss * miss
	}
	return math.Sqrt(sum / float64(len(points)))
}

// String writes the formula with four significant digits, as in "12.5 + 980 / p + 0.3 * log2(p)".
func (f Formula) String() string {
	if len(f) == 0 {
		return "0"
	}
	terms := make([]string, len(f))
	for i, t := range f {
		terms[i] = digits(t.coefficient) + t.n.text("n") + t.p.text("p")
	}
	return strings.Join(terms, " + ")
}

func digits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

func (f factor) text(name string) (text string) {
	if f.logs > 0 {
		text = " * log2(" + name + ")" + exponent(float64(f.logs))
	}
	switch {
	case f.power > 0:
		return " * " + name + exponent(f.power) + text
	case f.power < 0:
		return text + " / " + name + exponent(-f.power)
	}
	return text
}

func exponent(power float64) string {
	switch thirds := 3 * power; {
	case power == 1:
		return ""
	case power != math.Trunc(power) && thirds == math.Trunc(thirds):
		return "^(" + digits(thirds) + "/3)"
	}
	return "^" + digits(power)
}
