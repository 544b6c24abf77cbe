package check

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/perfloom/perfloom/core/internal/stats"
)

// Is the newest run bad?
//
// Finding change points needs later runs, so a gate has its own rule: the new value must lie beyond
// Student's prediction bound for one more run like the baseline's, and differ from their median by a
// least change. Noise multiplies, so the bound is on logarithms where all values are positive. A bound
// from the median absolute deviation was turned down: it raises alarms on series that flip between two levels.
//
// The regions of a metric share the rate of false alarms, half equally and half by their cost, so that 300
// regions fail a check no more often than one does.
const (
	falseAlarms = 0.015
	leastChange = 0.05
	largeChange = 0.20  // one run is enough to call this regressed
	leastSpread = 0.002 // of the level: coarse values can repeat exactly

	// A few runs say little about noise, so a loss that matters to the whole run is also held against the worst of them.
	fewRuns          = 5
	fewRunsShare     = 0.05
	fewRunsSuspect   = 0.10
	fewRunsRegressed = 0.50

	// A baseline run this many times off the median is a mishap, and would hide every change while it is in the window.
	mishap = 2.0
)

type verdict int

const (
	fine verdict = iota
	suspect
	regressed
)

var verdictNames = []string{"fine", "suspect", "regressed"}

func (v verdict) String() string { return verdictNames[v] }

// A gate judges one series.
type gate struct {
	rule     *rule
	sign     float64   // 1 if higher is worse, -1 if lower is
	baseline []float64 // not empty
	recent   []float64 // tells the noise if it has more runs than a pinned baseline
	rate     float64   // of false alarms
	whole    float64   // the cost that the series is a part of; zero if it stands alone

	quantiles quantiles
}

// quantiles remembers those of Student's distribution, which are slow to find, by degrees of freedom and rate.
type quantiles map[[2]int]float64

// of rounds the rate down to a quarter of an octave, so that regions share answers.
func (q quantiles) of(freedom int, rate float64) float64 {
	key := [2]int{freedom, int(math.Floor(4 * math.Log2(rate/falseAlarms)))}
	if _, known := q[key]; !known {
		rate = falseAlarms * math.Exp2(float64(key[1])/4)
		q[key] = math.Sqrt(float64(freedom) * (1/mathext.InvRegIncBeta(float64(freedom)/2, 0.5, 2*rate) - 1))
	}
	return q[key]
}

// An outcome is what a gate found.
type outcome struct {
	verdict         verdict
	baseline, value float64 // medians
	detectable      float64 // the least change that would be flagged, as a fraction; NaN if the baseline is zero
}

func (o outcome) difference() float64 { return o.value - o.baseline }

func (o outcome) change() float64 {
	if o.difference() == 0 {
		return 0
	}
	return o.difference() / math.Abs(o.baseline)
}

func (g gate) judge(values []float64) outcome {
	o := outcome{baseline: stats.Median(g.baseline), value: stats.Median(values)}
	if g.rule.worse == "either" {
		g.sign, g.rate = math.Copysign(1, o.difference()), g.rate/2
	}
	loss, size := g.sign*o.difference(), math.Abs(o.baseline)
	var needed float64
	if g.rule.hasThresholds() {
		if needed = g.threshold(values, o.baseline); loss > needed {
			o.verdict = g.rule.verdict
		}
	} else {
		needed, o.verdict = g.builtIn(values, o)
	}
	if o.detectable = needed / size; size == 0 {
		o.detectable = math.NaN()
	}
	return o
}

// threshold returns the loss that passes all of the rule's thresholds.
func (g gate) threshold(values []float64, level float64) (needed float64) {
	if g.rule.relative != nil {
		needed = *g.rule.relative * math.Abs(level)
	}
	if g.rule.absolute != nil {
		needed = max(needed, *g.rule.absolute)
	}
	if g.rule.noise != nil {
		sample := g.noiseSample()
		spread := math.Sqrt(squares(sample) / float64(max(1, len(sample)-1)))
		needed = max(needed, *g.rule.noise*max(spread, leastSpread*math.Abs(level))/math.Sqrt(float64(len(values))))
	}
	return needed
}

func (g gate) builtIn(values []float64, o outcome) (needed float64, v verdict) {
	loss, size := g.sign*o.difference(), math.Abs(o.baseline)
	needed = max(leastChange*size, g.sign*(g.bound(values)-o.baseline))
	repeats := func(by float64) bool {
		return len(values) > 1 && !slices.ContainsFunc(values, func(x float64) bool { return g.sign*(x-o.baseline) <= by })
	}
	switch {
	case loss <= needed:
	case loss >= largeChange*size || repeats(leastChange*size):
		v = regressed
	default:
		v = suspect
	}
	if len(g.noiseSample()) >= fewRuns {
		return needed, v
	}
	worst := slices.Max(g.baseline)
	if g.sign < 0 {
		worst = slices.Min(g.baseline)
	}
	beyond := func(by float64) float64 {
		return max(g.sign*(worst-o.baseline)+by*math.Abs(worst), fewRunsShare*g.whole)
	}
	switch {
	case loss > beyond(fewRunsRegressed) || repeats(beyond(fewRunsSuspect)):
		v = regressed
	case loss > beyond(fewRunsSuspect):
		v = max(v, suspect)
	}
	return min(needed, beyond(fewRunsSuspect)), v
}

func (g gate) noiseSample() []float64 {
	if len(g.baseline) < fewRuns && len(g.recent) > len(g.baseline) {
		return withoutMishaps(g.recent)
	}
	return withoutMishaps(g.baseline)
}

// bound returns the worst value that noise explains.
func (g gate) bound(values []float64) float64 {
	baseline, sample := withoutMishaps(g.baseline), g.noiseSample()
	freedom := len(sample) + len(values) - 2
	if freedom < 2 { // two runs may agree by luck
		return math.Inf(int(g.sign))
	}
	floor, back := leastSpread*math.Abs(stats.Mean(baseline)), func(x float64) float64 { return x }
	if min(slices.Min(baseline), slices.Min(sample), slices.Min(values)) > 0 {
		baseline, sample, values, floor, back = logs(baseline), logs(sample), logs(values), leastSpread, math.Exp
	}
	spread := max(floor, math.Sqrt((squares(sample)+squares(values))/float64(freedom)))
	return back(stats.Mean(baseline) + g.sign*g.quantiles.of(freedom, g.rate)*spread*math.Sqrt(1/float64(len(baseline))+1/float64(len(values))))
}

// withoutMishaps drops far outliers if they are at most a tenth of the runs, and the others are nowhere near them.
func withoutMishaps(values []float64) []float64 {
	level := stats.Median(values)
	if level <= 0 {
		return values
	}
	kept := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x > level*mishap || x < level/mishap })
	if len(kept)*10 < len(values)*9 || slices.Max(kept) > slices.Min(kept)*math.Sqrt(mishap) {
		return values
	}
	return kept
}

func logs(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, x := range values {
		result[i] = math.Log(x)
	}
	return result
}

func squares(values []float64) (sum float64) {
	centre := stats.Mean(values)
	for _, x := range values {
		sum += (x - centre) * (x - centre)
	}
	return sum
}
