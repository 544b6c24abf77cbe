package advise

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/regression"
)

// A setting is what advice chooses. A field that the table does not give is 0.
type setting struct {
	threads int
	mhz     float64
}

func compareSettings(a, b setting) int {
	return cmp.Or(cmp.Compare(a.threads, b.threads), cmp.Compare(a.mhz, b.mhz))
}

func (s setting) p() float64   { return float64(max(s.threads, 1)) }
func (s setting) ghz() float64 { return cmp.Or(s.mhz/1000, 1) }

// A point is the mean of the repeats of one setting.
type point struct {
	setting
	seconds, watts float64
}

// A surface predicts time and power at any setting.
//
// Time is serial work, parallel work and an overhead per thread, each with a part that follows the
// clock and a part that waits for memory. Power is a base, a cost per thread and a cost per unit of
// speed-up, each constant, linear or cubic in the clock. No coefficient is negative, so a dozen runs
// cannot bend the fit into nonsense. What those forms miss, such as a second socket, is put back by
// interpolating the ratio of measured to fitted values; a measured setting thus comes out as measured.
type surface struct {
	points       []point // sorted by setting
	time, power  []float64
	variesP      bool
	variesF      bool
	timeResidual []float64 // ln(measured/fitted), by point
	wattResidual []float64
}

func fitSurface(points []point) (*surface, error) {
	s := &surface{points: points}
	seconds, watts := make([]float64, len(points)), make([]float64, len(points))
	for i, at := range points {
		s.variesP = s.variesP || at.threads != points[0].threads
		s.variesF = s.variesF || at.mhz != points[0].mhz
		seconds[i], watts[i] = at.seconds, at.watts
	}
	var err error
	if s.time, s.timeResidual, err = s.fit(s.timeTerms, seconds); err != nil {
		return nil, err
	}
	s.power, s.wattResidual, err = s.fit(s.powerTerms, watts)
	return s, err
}

func (s *surface) fit(terms func(setting) []float64, y []float64) (coefficients, residuals []float64, err error) {
	rows := make([][]float64, len(y))
	for i, at := range s.points {
		rows[i] = terms(at.setting)
	}
	if coefficients, err = regression.NonNegative(rows, y, regression.RelativeWeights(y)); err != nil {
		return nil, nil, err
	}
	for i, row := range rows {
		residuals = append(residuals, math.Log(y[i]/stats.Dot(row, coefficients)))
	}
	return coefficients, residuals, nil
}

func (s *surface) timeTerms(at setting) []float64 {
	return s.products([]float64{1, 1 / at.p(), at.p()}, []float64{1, 1 / at.ghz()})
}

func (s *surface) powerTerms(at setting) []float64 {
	speedup := stats.Dot(s.timeTerms(setting{1, at.mhz}), s.time) / stats.Dot(s.timeTerms(at), s.time)
	f := at.ghz()
	return s.products([]float64{1, at.p(), speedup}, []float64{1, f, f * f * f})
}

// products multiplies out two lists that start with 1, leaving out an axis that the runs do not vary.
func (s *surface) products(ofThreads, ofClock []float64) []float64 {
	if !s.variesP {
		ofThreads = ofThreads[:1]
	}
	if !s.variesF {
		ofClock = ofClock[:1]
	}
	terms := make([]float64, 0, len(ofThreads)*len(ofClock))
	for _, a := range ofThreads {
		for _, b := range ofClock {
			terms = append(terms, a*b)
		}
	}
	return terms
}

func (s *surface) predict(at setting) (seconds, watts float64) {
	if i, measured := s.find(at); measured {
		return s.points[i].seconds, s.points[i].watts
	}
	return stats.Dot(s.timeTerms(at), s.time) * math.Exp(s.interpolate(s.timeResidual, at)),
		stats.Dot(s.powerTerms(at), s.power) * math.Exp(s.interpolate(s.wattResidual, at))
}

// find returns the first point that is not before the setting, and whether it is at the setting.
func (s *surface) find(at setting) (int, bool) {
	return slices.BinarySearchFunc(s.points, at, func(p point, at setting) int { return compareSettings(p.setting, at) })
}

// interpolate is linear in the clock at each measured thread count, then in ln threads, and level
// beyond the ends. On a full grid that is bilinear, but it needs no grid.
func (s *surface) interpolate(values []float64, at setting) float64 {
	next, _ := s.find(setting{threads: at.threads})
	above := s.points[min(next, len(s.points)-1)]
	high := s.alongClock(values, setting{above.threads, at.mhz})
	if next == 0 || above.threads <= at.threads {
		return high
	}
	below := s.points[next-1]
	low := s.alongClock(values, setting{below.threads, at.mhz})
	return low + (high-low)*math.Log(at.p()/below.p())/math.Log(above.p()/below.p())
}

// alongClock takes a setting whose thread count was measured.
func (s *surface) alongClock(values []float64, at setting) float64 {
	i, _ := s.find(at)
	switch {
	case i == len(s.points) || s.points[i].threads != at.threads:
		return values[i-1]
	case i == 0 || s.points[i-1].threads != at.threads:
		return values[i]
	}
	low, high := s.points[i-1].mhz, s.points[i].mhz
	return values[i-1] + (values[i]-values[i-1])*(at.mhz-low)/(high-low)
}
