package advise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/perfloom/perfloom/core/internal/stats"
)

const (
	maxFolds         = 29     // prime, so that the folds cut across the rows and columns of a grid
	minRepeats       = 4      // repeated runs that tell the noise
	deviationPerMean = 1.2533 // a normal error's standard deviation over its mean size
)

// leastNoise rules out a perfect fit: a coarse meter makes runs agree exactly.
var leastNoise = accuracy{0.002, 0.002, 0.002, 0.002, 0.002}

// Where a figure comes from, in order of trust.
type origin int

const (
	measured origin = iota
	interpolated
	extrapolated
)

func (o origin) String() string { return [...]string{"measured", "interpolated", "extrapolated"}[o] }

// An outcome is what one setting is expected to cost.
type outcome struct {
	setting
	seconds, joules float64
	watts           float64 // for several regions together, that of the hungriest
	origin          origin
	doubt           accuracy
	distance        float64 // to the nearest run, where 1 is the usual gap between runs
	risk            float64 // the chance of passing the power cap
}

// accuracy holds errors as fractions: the mean size for each goal, and the root mean square for power.
type accuracy struct {
	time, power, energy, edp float64
	powerSpread              float64
}

func (a accuracy) plus(b accuracy, weight float64) accuracy {
	return accuracy{
		a.time + weight*b.time, a.power + weight*b.power, a.energy + weight*b.energy,
		a.edp + weight*b.edp, a.powerSpread + weight*b.powerSpread,
	}
}

func (a accuracy) atLeast(b accuracy) accuracy {
	return accuracy{max(a.time, b.time), max(a.power, b.power), max(a.energy, b.energy), max(a.edp, b.edp), max(a.powerSpread, b.powerSpread)}
}

// A miss is the logarithm of predicted over measured.
type miss struct{ time, power float64 }

func (m miss) sizes() accuracy {
	return accuracy{math.Abs(m.time), math.Abs(m.power), math.Abs(m.time + m.power), math.Abs(2*m.time + m.power), m.power * m.power}
}

// medians stands in for noise without repeats. The largest misses are the model's, mostly at the ends of the range.
func medians(misses []miss) accuracy {
	median := func(of func(accuracy) float64) float64 {
		values := make([]float64, len(misses))
		for i, m := range misses {
			values[i] = of(m.sizes())
		}
		return stats.Median(values)
	}
	power := median(func(a accuracy) float64 { return a.power })
	return accuracy{median(leastTime.doubt), power, median(leastEnergy.doubt), median(leastEDP.doubt), summarise(misses).powerSpread}
}

func summarise(misses []miss) (a accuracy) {
	for _, m := range misses {
		a = a.plus(m.sizes(), 1/float64(len(misses)))
	}
	a.powerSpread = math.Sqrt(a.powerSpread)
	return a
}

var axes = [...]func(setting) float64{setting.p, setting.ghz}

// A forecaster is a surface that knows how far it can be trusted.
type forecaster struct {
	*surface
	validated accuracy             // with single settings held out
	noise     accuracy             // of a setting that was run
	rows      [len(axes)][]float64 // the measured values of each axis
	offRows   [len(axes)]accuracy  // with whole rows held out
	low, high setting              // the corners of what was measured
	spacing   float64              // the mean distance from a run to its nearest neighbour
}

func newForecaster(ctx context.Context, points []point) (*forecaster, error) {
	whole, err := fitSurface(points)
	if err != nil {
		return nil, err
	}
	f := &forecaster{surface: whole}
	f.low, f.high = corners(points)
	for _, at := range points {
		f.spacing += f.nearest(at.setting) / float64(len(points))
	}
	for i, axis := range axes {
		var foldOf func(int) int
		foldOf, f.rows[i] = betweenRows(points, axis)
		misses, err := crossValidate(ctx, points, foldOf)
		if err != nil {
			return nil, err
		}
		f.offRows[i] = summarise(misses)
	}
	misses, err := crossValidate(ctx, points, func(i int) int { return i % maxFolds })
	if err != nil {
		return nil, err
	}
	f.validated, f.noise = summarise(misses), medians(misses).atLeast(leastNoise)
	return f, nil
}

// useRepeats takes the noise from repeats, if there are enough, as two standard errors of a difference of means.
func (f *forecaster) useRepeats(scatter []miss, runsPerSetting float64) {
	if len(scatter) < minRepeats {
		return
	}
	one := summarise(scatter).atLeast(leastNoise)
	f.noise = accuracy{}.plus(one, 2*deviationPerMean*math.Sqrt(2/runsPerSetting))
	f.noise.powerSpread = one.powerSpread * math.Sqrt(1+1/runsPerSetting)
}

func corners(points []point) (low, high setting) {
	low, high = points[0].setting, points[0].setting
	for _, at := range points {
		low = setting{min(low.threads, at.threads), min(low.mhz, at.mhz)}
		high = setting{max(high.threads, at.threads), max(high.mhz, at.mhz)}
	}
	return low, high
}

// betweenRows holds out whole thread counts, or whole frequencies, but never the least or greatest.
// On a grid, a single setting that is held out leaves others in its row, which flatters the model.
func betweenRows(points []point, axis func(setting) float64) (foldOf func(int) int, rows []float64) {
	for _, at := range points {
		rows = append(rows, axis(at.setting))
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	return func(i int) int {
		row, _ := slices.BinarySearch(rows, axis(points[i].setting))
		if row == 0 || row == len(rows)-1 {
			return -1
		}
		return row % maxFolds
	}, rows
}

// crossValidate predicts the settings of each fold from a surface that saw none of them. Fold -1 is always seen.
func crossValidate(ctx context.Context, points []point, foldOf func(int) int) ([]miss, error) {
	var misses []miss
	for fold := range maxFolds {
		var seen, unseen []point
		for i, at := range points {
			if foldOf(i) == fold {
				unseen = append(unseen, at)
			} else {
				seen = append(seen, at)
			}
		}
		if len(unseen) == 0 {
			continue
		}
		s, err := fitSurface(seen)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, at := range unseen {
			seconds, watts := s.predict(at.setting)
			misses = append(misses, miss{math.Log(seconds / at.seconds), math.Log(watts / at.watts)})
		}
	}
	return misses, nil
}

// nearest is the distance to the closest other run, in logarithms, with each axis's measured range as 1.
func (f *forecaster) nearest(at setting) float64 {
	var perThread, perClock float64
	if f.variesP {
		perThread = 1 / math.Log(f.high.p()/f.low.p())
	}
	if f.variesF {
		perClock = 1 / math.Log(f.high.ghz()/f.low.ghz())
	}
	// Points are in order of threads, so each way the search ends once threads alone are too far.
	least := math.Inf(1)
	start, _ := f.find(at)
	for _, step := range []int{1, -1} {
		for i := start + min(step, 0); i >= 0 && i < len(f.points); i += step {
			other := f.points[i].setting
			across := math.Abs(math.Log(at.p()/other.p())) * perThread
			if across >= least {
				break
			}
			if other != at {
				least = min(least, math.Hypot(across, math.Log(at.ghz()/other.ghz())*perClock))
			}
		}
	}
	return least
}

// forecast predicts one setting. A limit of 0 is no power cap.
func (f *forecaster) forecast(at setting, limit float64) outcome {
	o := outcome{setting: at, doubt: f.noise}
	o.seconds, o.watts = f.predict(at)
	o.joules = o.seconds * o.watts
	if _, isRun := f.find(at); !isRun {
		o.origin, o.distance, o.doubt = interpolated, f.nearest(at)/f.spacing, f.validated.atLeast(f.noise)
	}
	for i, axis := range axes {
		if _, onRow := slices.BinarySearch(f.rows[i], axis(at)); !onRow {
			o.doubt = o.doubt.atLeast(f.offRows[i])
		}
	}
	if at.threads < f.low.threads || at.threads > f.high.threads || at.mhz < f.low.mhz || at.mhz > f.high.mhz {
		// Cross-validation tried gaps of 1, and says nothing of what lies beyond the runs.
		o.origin, o.doubt = extrapolated, accuracy{}.plus(o.doubt, 1+o.distance)
	}
	if limit > 0 {
		o.risk = chanceAbove(math.Log(limit/o.watts), o.doubt.powerSpread, len(f.points)-1)
	}
	return o
}

// chanceAbove is the chance that an error passes the margin, by Student's t.
func chanceAbove(margin, spread float64, freedom int) float64 {
	t, n := margin/max(spread, 1e-9), float64(freedom)
	tail := mathext.RegIncBeta(n/2, 0.5, n/(n+t*t)) / 2
	if t < 0 {
		return 1 - tail
	}
	return tail
}

// together adds up regions that run one after another. Its setting is that of the first.
func together(parts []outcome) outcome {
	sum := outcome{setting: parts[0].setting}
	for _, part := range parts {
		sum.seconds += part.seconds
		sum.joules += part.joules
		sum.watts, sum.risk = max(sum.watts, part.watts), max(sum.risk, part.risk)
		sum.origin, sum.distance = max(sum.origin, part.origin), max(sum.distance, part.distance)
	}
	for _, part := range parts {
		sum.doubt = sum.doubt.plus(part.doubt, part.joules/sum.joules)
	}
	return sum
}

// front returns the outcomes that no other beats in both time and energy, fastest first.
func front(outcomes []outcome) (best []outcome) {
	for _, o := range slices.SortedStableFunc(slices.Values(outcomes), fasterFirst) {
		if len(best) == 0 || o.joules < best[len(best)-1].joules {
			best = append(best, o)
		}
	}
	return best
}
