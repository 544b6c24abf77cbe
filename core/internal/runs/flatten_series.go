package runs

import (
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// setSeries fills the last row from a monitor's log: the increase of what accumulates, and the mean over time of the rest.
func (s *sheet) setSeries(trial *model.Trial) {
	usage := energy.OfTrial(trial)
	seconds := usage.Seconds
	var others []*quantity
	values := map[*quantity][]float64{}
	duration := s.quantity("seconds", Seconds, "the length of the log")
	s.setEnergy(usage)
	for _, series := range trial.Series {
		last := len(series.Time) - 1
		if last < 1 || series.Unit == "watts" || series.Unit == "joules" {
			continue
		}
		if usage.Components == nil {
			seconds = max(seconds, float64(series.Time[last]-series.Time[0])/1e9)
		}
		q, value := s.seriesQuantity(series)
		if values[q] == nil {
			others = append(others, q)
		}
		values[q] = append(values[q], value)
	}
	s.set(duration, seconds)
	for _, q := range others {
		if q.role == Counter {
			s.set(q, costs.Sum(values[q]))
		} else {
			s.set(q, stats.Mean(values[q]))
		}
	}
}

func (s *sheet) seriesQuantity(series model.Series) (*quantity, float64) {
	last := len(series.Time) - 1
	if series.Cumulative {
		return s.quantity(series.Name, Counter, "the increase of a series"), series.Value[last] - series.Value[0]
	}
	var sum, span float64
	for i, v := range series.Value[:last] {
		if held := float64(series.Time[i+1] - series.Time[i]); stats.IsKnown(v) {
			sum, span = sum+v*held, span+held
		}
	}
	role := Utilisation
	if named := guess(series.Name, s.known).role; named == MemoryFrequency && series.Unit == "hertz" || named == Ignored {
		role = named
	} else if series.Unit == "hertz" {
		role = Frequency
	}
	return s.quantity(series.Name, role, "the mean of a series over time"), measure.Share(sum, span)
}
