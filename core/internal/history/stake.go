package history

import (
	"math"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// Stake returns the cost of a step for the worse: its share of the run's total, if all has one, or else of the series.
func (s *Series) Stake(before, after float64, all []*Series) report.Cost {
	step, whole := math.Abs(after-before), max(math.Abs(before), math.Abs(after))
	for _, total := range all {
		if total != s && total.Region == "" && total.Group == s.Group && total.Metric == s.Metric && !s.HigherIsBetter {
			if usual := stats.Median(total.Values); usual > whole {
				whole = usual
			}
		}
	}
	if s.Unit == report.UnitSeconds {
		return costs.TimeStake(step/whole, whole, costs.Regression)
	}
	return costs.Metric{}.Stake(step/whole, whole, costs.Regression)
}
