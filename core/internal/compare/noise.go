package compare

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/stats"
)

// Telling noise from change
//
// Each quantity gets Student's two-sample t-test. It pools the variance, unlike Welch's: if nothing
// changed, the two sides have the same spread, and pooling also serves a side with only one run.
//
// Testing 300 regions at 5% would raise 15 false alarms. So the regions share the 5% in proportion to
// their mean cost over all runs (a weighted Bonferroni rule). That mean does not depend on which side
// a run is on, so the bound holds. Equal shares would let hundreds of trivial regions hide a change
// in the one that matters.
const (
	falseAlarms = 0.05
	// leastSpread is a floor under the standard deviation, as a fraction of the mean: coarse values can repeat exactly.
	leastSpread = 0.002
)

// A shift is how one quantity differs between two sets of runs. It knows nothing of profiles.
type shift struct {
	before, after float64 // means
	pooled        float64 // the mean of all runs
	margin        float64 // half the 95% interval of the difference; NaN without repeats
	p             float64 // two-sided; NaN without repeats
}

func (s shift) difference() float64 { return s.after - s.before }

// A test compares sets of runs of given sizes.
type test struct {
	freedom, critical float64
}

func newTest(before, after int) test {
	t := test{freedom: float64(before + after - 2)}
	if t.hasRepeats() {
		t.critical = math.Sqrt(t.freedom * (1/mathext.InvRegIncBeta(t.freedom/2, 0.5, falseAlarms) - 1))
	}
	return t
}

func (t test) hasRepeats() bool { return t.freedom > 0 }

func (t test) shift(before, after []float64) shift {
	s := shift{before: stats.Mean(before), after: stats.Mean(after), margin: math.NaN(), p: math.NaN()}
	s.pooled = (costs.Sum(before) + costs.Sum(after)) / (t.freedom + 2)
	if !t.hasRepeats() {
		return s
	}
	spread := math.Sqrt((squares(before, s.before) + squares(after, s.after)) / t.freedom)
	standardError := max(spread, leastSpread*math.Abs(s.pooled)) * math.Sqrt(1/float64(len(before))+1/float64(len(after)))
	s.margin, s.p = t.critical*standardError, 1
	if score := s.difference() / standardError; !math.IsNaN(score) {
		s.p = mathext.RegIncBeta(t.freedom/2, 0.5, t.freedom/(t.freedom+score*score))
	}
	return s
}

func squares(values []float64, centre float64) (sum float64) {
	for _, value := range values {
		sum += (value - centre) * (value - centre)
	}
	return sum
}
