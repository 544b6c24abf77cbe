package energy

import (
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/model"
)

// A curve is the energy used so far. It is straight between its points and flat outside them.
type curve struct {
	time   []int64 // strictly ascending
	joules []float64
	peak   float64 // watts
	drift  float64 // the joules that straight lines between readings of power would add
}

// curveOf integrates the part of a series from one time to another. A counter that falls was reset, and that step adds nothing.
func curveOf(s *model.Series, from, to int64) (c curve) {
	last := -1
	for i, value := range s.Value {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		if s.Unit == watts && s.Time[i] >= from && s.Time[i] <= to {
			c.peak = max(c.peak, value)
		}
		if last >= 0 && s.Time[i] > s.Time[last] {
			start, end := max(from, s.Time[last]), min(to, s.Time[i])
			if c.extend(start, end, powerBetween(s, last, i)); s.Unit == watts && start < end {
				c.drift += (value - s.Value[last]) / 2 * seconds(end-start)
			}
		} else if last >= 0 && s.Cumulative {
			continue // what a second reading at one time adds goes to the next interval
		}
		last = i
	}
	return c
}

func powerBetween(s *model.Series, i, j int) float64 {
	switch {
	case s.Unit == watts:
		return max(0, s.Value[i])
	case s.Cumulative:
		return max(0, s.Value[j]-s.Value[i]) / seconds(s.Time[j]-s.Time[i])
	}
	return max(0, s.Value[i]) / seconds(s.Time[j]-s.Time[i])
}

func (c *curve) extend(start, end int64, power float64) {
	if end <= start {
		return
	}
	if c.time == nil {
		c.time, c.joules = []int64{start}, []float64{0}
	}
	c.time, c.joules = append(c.time, end), append(c.joules, c.total()+power*seconds(end-start))
	c.peak = max(c.peak, power)
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }

func (c *curve) start() int64   { return c.time[0] }
func (c *curve) end() int64     { return c.time[len(c.time)-1] }
func (c *curve) total() float64 { return c.joules[len(c.joules)-1] }

func (c *curve) at(time int64) float64 {
	i, found := slices.BinarySearch(c.time, time)
	switch {
	case found || i == 0:
		return c.joules[i]
	case i == len(c.time):
		return c.total()
	}
	return c.joules[i-1] + (c.joules[i]-c.joules[i-1])*float64(time-c.time[i-1])/float64(c.time[i]-c.time[i-1])
}

// sumOf adds curves. Its peak is that of the sum, since devices need not peak together.
func sumOf(curves []curve) curve {
	if len(curves) == 1 {
		return curves[0]
	}
	a, b := sumOf(curves[:len(curves)/2]), sumOf(curves[len(curves)/2:])
	sum := curve{time: slices.Concat(a.time, b.time), peak: max(a.peak, b.peak)}
	slices.Sort(sum.time)
	sum.time = slices.Compact(sum.time)
	for i, time := range sum.time {
		if sum.joules = append(sum.joules, a.at(time)+b.at(time)); i > 0 {
			sum.peak = max(sum.peak, a.powerAfter(sum.time[i-1])+b.powerAfter(sum.time[i-1]))
		}
	}
	return sum
}

func (c *curve) powerAfter(time int64) float64 {
	i, _ := slices.BinarySearch(c.time, time+1)
	if i == 0 || i == len(c.time) {
		return 0
	}
	return (c.joules[i] - c.joules[i-1]) / seconds(c.time[i]-c.time[i-1])
}
