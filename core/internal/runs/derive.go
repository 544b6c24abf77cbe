package runs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/expression"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
)

// derive adds a column for each formula. A built-in one is passed over if the table lacks what it reads.
func (t *Table) derive(known *metrics, lenient bool) error {
	for _, m := range known.all {
		if m.Formula == "" {
			continue
		}
		if existing := t.Column(m.Name); existing != nil {
			if m.given {
				t.warn("The formula for %s is not used, because the column %s holds it.", measure.Name(m.Name), measure.Name(existing.Name))
			}
			continue
		}
		names, columns := t.operands()
		formula, err := expression.Parse(m.Formula, names)
		if err != nil && m.given && !lenient {
			return fmt.Errorf("--metrics: the formula for %s: %w", measure.Name(m.Name), err)
		} else if err != nil {
			continue
		}
		values, operands := make([]float64, t.Rows), make([]float64, len(names))
		for row := range values {
			for _, i := range formula.Reads {
				operands[i] = columns[i].Values[row]
			}
			values[row] = formula.Evaluate(operands)
		}
		if !m.given && !slices.ContainsFunc(values, stats.IsKnown) {
			continue
		}
		role := Derived
		if m.Role != "" {
			role = m.role
		}
		c := t.addComputed(m.Name, values, role, measure.Name(m.Formula))
		c.Metric, c.Note = m.Name, m.Note
	}
	return nil
}

// operands lists the names that a formula may use: the columns' own, their common and native ones, and "seconds".
func (t *Table) operands() (names []string, columns []*Column) {
	taken := map[string]bool{"": true}
	offer := func(name string, c *Column) {
		if c != nil && c.Values != nil && !taken[strings.ToLower(name)] {
			names, columns, taken[strings.ToLower(name)] = append(names, name), append(columns, c), true
		}
	}
	for _, c := range t.Columns {
		offer(c.Name, c)
	}
	for _, c := range t.Columns {
		for _, name := range append([]string{c.Metric}, c.aliases...) {
			offer(name, c)
		}
	}
	offer("seconds", t.First(Seconds))
	offer("cycles", t.First(Cycles))
	return names, columns
}

func (t *Table) addComputed(name string, values []float64, role Role, why string) *Column {
	c := t.add(numberColumn(name, slices.Clone(values)), role, why)
	c.Values, c.computed, c.settled = values, true, true
	c.setRole(role, why)
	return c
}

// addPower gives mean power for each component that has only its energy.
func (t *Table) addPower() {
	seconds := t.First(Seconds)
	for _, energy := range t.All(Energy) {
		covers := func(power *Column) bool {
			return power.Component == energy.Component || power.Component == "" || energy.Component == ""
		}
		if seconds == nil || slices.ContainsFunc(t.All(Power), covers) {
			continue
		}
		watts := make([]float64, t.Rows)
		for row := range watts {
			watts[row] = measure.Share(energy.Values[row], seconds.Values[row])
		}
		name := strings.ReplaceAll("power_"+energy.Component+"_w", "__", "_")
		t.addComputed(name, watts, Power, measure.Name(energy.Name)+" over "+measure.Name(seconds.Name))
	}
}
