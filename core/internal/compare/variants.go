package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

var variantColumn = regexp.MustCompile(`(?i)^(variant|version|implementation|build)$`)

func hasVariants(t *model.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *model.Column) bool { return variantColumn.MatchString(c.Name) && c.Kind == model.KindText })
}

// A tableSide is the rows of one variant.
type tableSide struct {
	label string
	table *runs.Table
	rows  []int
}

func compareTables(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	sides, err := tableSides(ctx, in, o)
	if err != nil {
		return nil, err
	}
	if o.Swap {
		slices.Reverse(sides[:])
	}
	w, section := &wholeRuns{}, &report.Section{}
	for s, side := range sides {
		w.addRows(s, side)
	}
	if !w.addTo(section) {
		return nil, errors.New("the two sides have no runtime, energy or power in common. --roles gives columns their roles, as in --roles t=seconds,p=power")
	}
	sides[before].table.AddRoles(section)
	if sides[after].table != sides[before].table {
		section.Warnings = append(section.Warnings, sides[after].table.Warnings...)
	}
	return section, nil
}

func tableSides(ctx context.Context, in spec.Input, o options) (sides [2]tableSide, err error) {
	if len(in.Tables) == 2 && len(o.Before)+len(o.After) == 0 {
		sides[before].label, sides[after].label = distinctParts(in.Tables[before].Name, in.Tables[after].Name)
		for s, table := range in.Tables {
			if sides[s].table, err = o.Columns.Open(ctx, spec.Input{Table: table}, runs.Shape{}); err != nil {
				return sides, err
			}
			sides[s].rows = sides[s].table.Groups()[0].Rows
		}
		return sides, nil
	}
	t, err := o.Columns.Open(ctx, in, runs.Shape{})
	if err != nil {
		return sides, err
	}
	if len(o.Before)+len(o.After) == 0 {
		return guessVariants(t)
	}
	return askedVariants(t, [2][]string{o.Before, o.After})
}

// guessVariants splits by a column that is named like a variant, or else by a label that has two values.
func guessVariants(t *runs.Table) (sides [2]tableSide, err error) {
	named := slices.DeleteFunc(t.All(runs.Label, runs.Parameter), func(c *runs.Column) bool { return !variantColumn.MatchString(c.Name) })
	for i, c := range slices.Concat(named, t.All(runs.Label)) {
		if groups := t.Groups(c); len(groups) == 2 || len(groups) > 2 && i < len(named) {
			slices.SortStableFunc(groups, func(a, b runs.Group) int { return age(a.Name) - age(b.Name) })
			first, last := groups[0], groups[len(groups)-1]
			if len(groups) > 2 {
				t.Warnings = append(t.Warnings, model.Warning{Text: fmt.Sprintf("%s has %d values, and two are compared. --before and --after pick others.", measure.Name(c.Name), len(groups))})
			}
			return [2]tableSide{{first.Name, t, first.Rows}, {last.Name, t, last.Rows}}, nil
		}
	}
	return sides, errors.New("no column tells two variants apart. Give two tables, add a column called variant, or say which rows are which, as in --before threads=8 --after threads=16")
}

func askedVariants(t *runs.Table, patterns [2][]string) (sides [2]tableSide, err error) {
	for s := range sides {
		sides[s] = tableSide{label: cmp.Or(strings.Join(patterns[s], ","), "the rest"), table: t}
	}
	for row := range t.Rows {
		isIn := [2]bool{rowMatches(t, row, patterns[before]), rowMatches(t, row, patterns[after])}
		if isIn[before] && isIn[after] {
			return sides, errors.New("--before and --after match some of the same rows")
		}
		for s := range sides {
			if isIn[s] || len(patterns[s]) == 0 && !isIn[1-s] {
				sides[s].rows = append(sides[s].rows, row)
			}
		}
	}
	for s, side := range sides {
		if side.rows == nil {
			return sides, fmt.Errorf("--%s: no row matches %s. Give a label's value, or COLUMN=VALUE%s", sideNames[s], measure.Name(side.label), offerValues(t, patterns[s]))
		}
	}
	return sides, nil
}

// offerValues lists what the columns that the patterns name hold, or else the labels.
func offerValues(t *runs.Table, patterns []string) (text string) {
	var columns []*runs.Column
	for _, pattern := range patterns {
		if key, _, isPair := strings.Cut(pattern, "="); isPair {
			if c := t.Column(strings.TrimSpace(key)); c != nil {
				columns = append(columns, c)
			}
		}
	}
	if columns == nil {
		columns = t.All(runs.Label)
	}
	for _, c := range columns[:min(len(columns), 4)] {
		var values []string
		for _, group := range t.Groups(c) {
			values = append(values, c.Text(group.Rows[0]))
		}
		text += "; " + measure.Name(c.Name) + " has " + nameList(values, 12)
	}
	return text
}

// rowMatches asks for all of the COLUMN=VALUE pairs, and any of the bare values among the labels.
func rowMatches(t *runs.Table, row int, patterns []string) bool {
	hasValues, hasOne := false, false
	for _, pattern := range patterns {
		if key, value, isPair := strings.Cut(pattern, "="); isPair {
			if c := t.Column(strings.TrimSpace(key)); c == nil || !sameValue(c.Text(row), strings.TrimSpace(value)) {
				return false
			}
			continue
		}
		hasValues = true
		hasOne = hasOne || slices.ContainsFunc(t.All(runs.Label), func(c *runs.Column) bool { return sameValue(c.Text(row), pattern) })
	}
	return len(patterns) > 0 && (hasOne || !hasValues)
}

func (w *wholeRuns) addRows(s int, side tableSide) {
	t := side.table
	var settings []*runs.Column
	for _, role := range []runs.Role{runs.Nodes, runs.Ranks, runs.Threads, runs.Frequency, runs.MemoryFrequency, runs.Parameter, runs.Label} {
		for _, c := range t.All(role) {
			settings, w.keys = append(settings, c), append(w.keys, strings.ToLower(c.Name))
		}
	}
	quantities, columns := quantitiesOf(t)
	w.labels[s] = side.label
	for _, row := range side.rows {
		m := measured{map[string]string{}, map[quantity]float64{}}
		for _, c := range settings {
			m.settings[strings.ToLower(c.Name)] = c.Text(row)
		}
		for i, c := range columns {
			w.set(m, quantities[i], c.Values[row])
		}
		if power, time := t.First(runs.Power), t.First(runs.Seconds); power != nil && time != nil && t.First(runs.Energy) == nil {
			w.set(m, energyOf(power.Component), power.Values[row]*time.Values[row])
		}
		w.runs[s] = append(w.runs[s], m)
	}
}

// quantitiesOf names columns by what they hold, so that two tables may spell them differently.
func quantitiesOf(t *runs.Table) (quantities []quantity, columns []*runs.Column) {
	if c := t.First(runs.Seconds); c != nil {
		quantities, columns = []quantity{runtime}, []*runs.Column{c}
	}
	for _, c := range slices.Concat(t.All(runs.Energy), t.All(runs.Power)) {
		q := powerOf(c.Component)
		if c.Role == runs.Energy {
			q = energyOf(c.Component)
		}
		if slices.Contains(quantities, q) {
			q.name, q.isNamed = c.Name, true
		}
		quantities, columns = append(quantities, q), append(columns, c)
	}
	return quantities, columns
}
