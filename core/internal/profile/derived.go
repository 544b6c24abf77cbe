package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/expression"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// formulas are the user's derived metrics.
type formulas struct {
	definitions []expression.Definition
	sortBy      int // the one that --metric names, or -1
}

// parseDerived takes --metric out of the options if it names a formula: a ratio does not add up, so it cannot fill the other tables.
func parseDerived(trial *model.Trial, o *options) (f formulas, err error) {
	metrics, err := o.Metrics(trial)
	if err != nil {
		return f, err
	}
	var names []string
	for _, metric := range metrics {
		names = append(names, metric.Name)
	}
	if f.definitions, err = expression.ParseDefinitions(o.Derive, append(names, "calls")); err != nil {
		return f, fmt.Errorf("--derive, %w", err)
	}
	for _, d := range f.definitions {
		if slices.Contains([]string{"name", "share"}, d.Name) || strings.HasSuffix(d.Name, "_inclusive") {
			return f, fmt.Errorf("--derive: the table keeps the name %s for a column of its own", measure.Name(d.Name))
		}
	}
	f.sortBy = slices.IndexFunc(f.definitions, func(d expression.Definition) bool { return strings.EqualFold(d.Name, o.Metric) })
	if f.sortBy >= 0 {
		o.Metric = ""
	}
	return f, nil
}

// evaluate takes the sums of the metrics, then calls.
func (f formulas) evaluate(values []float64) []float64 {
	for _, d := range f.definitions {
		values = append(values, d.Evaluate(values))
	}
	return values[len(values)-len(f.definitions):]
}

func sumsOf(byMetric [][]float64, calls float64) (sums []float64) {
	for _, values := range byMetric {
		sums = append(sums, costs.Sum(values))
	}
	return append(sums, calls)
}

func (s *study) addDerived(f formulas) {
	if len(f.definitions) == 0 {
		return
	}
	type row struct {
		region               int
		exclusive, inclusive []float64
	}
	var rows []row
	whole := make([]float64, len(s.Metrics)+1)
	for _, id := range s.order {
		t := &s.Timers[id]
		sums := sumsOf(t.Exclusive, costs.Calls(t))
		for i, sum := range sums {
			whole[i] += stats.OrZero(sum)
		}
		rows = append(rows, row{id, f.evaluate(sums), f.evaluate(sumsOf(t.Inclusive, costs.Calls(t)))})
	}
	if whole[len(s.Metrics)] == 0 {
		whole[len(s.Metrics)] = math.NaN() // calls were not counted
	}
	table := &report.Table{
		Name: "derived", Title: "Derived metrics", Note: "Worked out from sums over threads, with times in seconds." + s.derivedFidelity(f),
		Columns: []report.Column{nameColumn("name", "Region"), {Name: "share", Title: "Share of " + s.Metric.Noun(), Unit: report.UnitFraction}},
	}
	if f.sortBy >= 0 {
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.exclusive[f.sortBy], a.exclusive[f.sortBy]) })
		s.section.Warnings = append(s.section.Warnings, model.Warning{Text: "A derived metric need not add up, so " +
			measure.Name(f.definitions[f.sortBy].Name) + " only orders the table derived. The other tables show " + s.Metric.Noun() + "."})
	}
	for i, value := range f.evaluate(whole) {
		name := f.definitions[i].Name
		table.Columns = append(table.Columns,
			report.Column{Name: name, Title: measure.Name(name), Unit: report.UnitNumber, Help: "From exclusive values."},
			report.Column{Name: name + "_inclusive", Title: measure.Name(name) + " inclusive", Unit: report.UnitNumber},
		)
		if !math.IsNaN(value) {
			table.Note += " For the whole run, " + measure.Name(name) + " is " + measure.Number(value) + "."
		}
	}
	for _, r := range head(s, table, rows) {
		cells := []any{s.Regions[r.region].Name, measure.Share(s.exclusive[r.region], s.total)}
		for i := range f.definitions {
			cells = append(cells, r.exclusive[i], r.inclusive[i])
		}
		table.Add(cells...)
	}
	s.section.Tables = append(s.section.Tables, table)
}

func (s *study) derivedFidelity(f formulas) string {
	for _, d := range f.definitions {
		for _, i := range d.Reads {
			if i < len(s.Metrics) && s.Metrics[i].Fidelity+s.Metrics[i].InclusiveFidelity != model.Measured {
				return " They rest on sampled or estimated values."
			}
		}
	}
	return ""
}
