package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const scalingSeries = 500

// scalingCost is Amdahl's law for even series, and a weak-scaled tree for odd ones.
func scalingCost(series int, p float64) float64 {
	if series%2 == 0 {
		return 5 + 1000/p
	}
	return 10 + math.Log2(p)
}

// scalingRuns has every series at seven scales, with 2% noise.
func scalingRuns(count int) *model.Table {
	t, random := &model.Table{Name: "synthetic"}, rand.New(rand.NewPCG(7, 7))
	for _, name := range []string{"series", "ranks", "seconds"} {
		t.Columns = append(t.Columns, &model.Column{Name: name, Kind: model.KindFloat})
	}
	for series := range count {
		for p := 1.0; p <= 64; p *= 2 {
			for i, value := range []float64{float64(series), p, scalingCost(series, p) * (1 + 0.02*random.NormFloat64())} {
				t.Columns[i].Floats = append(t.Columns[i].Floats, value)
			}
			t.Rows++
		}
	}
	return t
}

// benchScaling times the whole analysis, with its backtests and tables, and divides by the series.
func benchScaling(ctx context.Context, b *bench) error {
	const budget, at = 1, 128 // ms, ranks
	scaling, err := analysis.Lookup("scaling")
	if err != nil {
		return err
	}
	in := analysis.Input{Table: scalingRuns(scalingSeries)}
	var section *report.Section
	costs, err := b.compare(func() (cost, error) {
		return onOneCore(func() (err error) {
			section, err = analysis.Run(ctx, scaling, in, map[string]string{"x": "ranks", "y": "seconds", "by": "series", "at": strconv.Itoa(at)})
			return err
		})
	})
	if err != nil {
		return err
	}
	predictions := section.Table("predictions")
	var miss float64
	for series, cells := range predictions.Rows {
		predicted, _ := cells[predictions.Index("predicted")].(float64)
		miss += math.Abs(predicted/scalingCost(series, at)-1) / scalingSeries
	}
	if len(predictions.Rows) != scalingSeries || miss > 0.1 {
		return fmt.Errorf("%d predictions miss the generating formulas by %.0f%% on average", len(predictions.Rows), 100*miss)
	}
	b.rows = append(b.rows, row{"`scaling`, per model", "synthetic, 500 series of 7 points", "a fixed budget", 1000 * b.seconds(costs[0]) / scalingSeries, budget, "%.3f ms", 1})
	return nil
}
