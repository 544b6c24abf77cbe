package runs

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// maxCells bounds a table that is pivoted or flattened, which may be far larger than its sparse source.
const maxCells = 20_000_000

func (t *Table) checkSize(rows, columns int) error {
	if rows*columns <= maxCells {
		return nil
	}
	return &model.InputError{
		Problem: model.ProblemTooLarge, File: t.Name, Cause: fmt.Sprintf("as a table of runs it has over %s cells", measure.Count(maxCells)),
		Remedy: "Take fewer runs or metrics, or map the regions to entities.",
	}
}

// add appends a column under a name that is free. A role, if given, is the one to fall back on.
func (t *Table) add(source *model.Column, role Role, why string) *Column {
	for slices.ContainsFunc(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, source.Name) }) {
		source.Name += "_"
	}
	c := &Column{Name: source.Name, Role: role, Why: why, Scale: 1, source: source}
	t.Columns = append(t.Columns, c)
	return c
}

// fromTable returns the tests that are still to be applied.
func (t *Table) fromTable(source *model.Table, tests []rowTest, shape Shape) ([]rowTest, error) {
	t.Rows = source.Rows
	for _, c := range source.Columns {
		t.Columns = append(t.Columns, &Column{Name: c.Name, source: c})
	}
	if shape.AsGiven || t.Rows == 0 || !isLong(source) {
		return tests, nil
	}
	onMetric := func(test rowTest) bool { return strings.EqualFold(test.column, "metric") }
	if err := t.filter(slices.DeleteFunc(slices.Clone(tests), func(test rowTest) bool { return !onMetric(test) })); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tests, onMetric), t.pivot()
}

func isLong(t *model.Table) bool {
	metric, value := t.Column("metric"), t.Column("value")
	return metric != nil && value != nil && metric.Kind == model.KindText && value.Kind != model.KindText
}

// pivot makes a column of each metric. The nth value of a metric for one configuration is its nth repeat.
func (t *Table) pivot() error {
	metric, value, unit := t.Column("metric"), t.Column("value"), t.Column("unit")
	keys := slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c == metric || c == value || c == unit })
	metrics := t.Groups(metric, unit)
	metricOf, wideRow := make([]int, t.Rows), make([]int, t.Rows)
	for m, group := range metrics {
		for _, row := range group.Rows {
			metricOf[row] = m
		}
	}
	var firstRows []int
	var repeats []float64
	for _, group := range t.Groups(keys...) {
		start, seen := len(firstRows), map[int]int{}
		for _, row := range group.Rows {
			nth := seen[metricOf[row]]
			if seen[metricOf[row]]++; start+nth == len(firstRows) {
				firstRows, repeats = append(firstRows, row), append(repeats, float64(nth+1))
			}
			wideRow[row] = start + nth
		}
	}
	if err := t.checkSize(len(firstRows), len(keys)+len(metrics)); err != nil {
		return err
	}
	t.Rows, t.Columns = len(firstRows), nil
	for _, key := range keys {
		role := Parameter
		if guess(key.Name, builtIn()).role == Ignored {
			role = ""
		}
		t.add(gatherColumn(key.source, firstRows), role, "it tells the measurements apart")
	}
	if slices.ContainsFunc(repeats, func(n float64) bool { return n > 1 }) {
		t.add(numberColumn("repeat", repeats), Repeat, "it numbers the values of one configuration")
	}
	for _, group := range metrics {
		values := missing(t.Rows)
		for _, row := range group.Rows {
			values[wideRow[row]] = value.source.Float(row)
		}
		name := metric.Text(group.Rows[0])
		if name == "" {
			name = value.Name
		}
		aliases := []string{name}
		if len(metrics) == 1 {
			aliases = append(aliases, value.Name)
		}
		if unit != nil && unit.Text(group.Rows[0]) != "" {
			name += " (" + unit.Text(group.Rows[0]) + ")"
		}
		t.add(numberColumn(name, values), Counter, "it is a measured metric").aliases = aliases
	}
	return nil
}

func missing(rows int) []float64 { return slices.Repeat([]float64{math.NaN()}, rows) }

// numberColumn holds integers if all values are, so that they are written without an exponent.
func numberColumn(name string, values []float64) *model.Column {
	c := &model.Column{Name: name, Kind: model.KindFloat, Floats: values, Missing: make([]bool, len(values))}
	ints := make([]int64, len(values))
	for row, v := range values {
		switch c.Missing[row] = !stats.IsKnown(v); {
		case c.Missing[row] || ints == nil:
		case v != math.Trunc(v) || math.Abs(v) > 1<<53:
			ints = nil
		default:
			ints[row] = int64(v)
		}
	}
	if ints != nil {
		c.Kind, c.Floats, c.Ints = model.KindInt, nil, ints
	}
	return c
}

// cellColumn holds numbers if every cell that is not empty is one.
func cellColumn(name string, cells []string) *model.Column {
	values := missing(len(cells))
	for row, cell := range cells {
		var err error
		if cell == "" {
			continue
		}
		if values[row], err = strconv.ParseFloat(cell, 64); err != nil {
			return textColumn(name, cells)
		}
	}
	return numberColumn(name, values)
}

func textColumn(name string, cells []string) *model.Column {
	c := &model.Column{Name: name, Kind: model.KindText, Texts: cells, Missing: make([]bool, len(cells))}
	for row, cell := range cells {
		c.Missing[row] = cell == ""
	}
	return c
}

func haveSameColumns(tables []*model.Table) bool {
	return !slices.ContainsFunc(tables, func(t *model.Table) bool {
		return len(t.Columns) != len(tables[0].Columns) ||
			slices.ContainsFunc(t.Columns, func(c *model.Column) bool { return tables[0].Column(c.Name) == nil })
	})
}

// stack puts tables with the same columns below each other, and adds a column that names each row's file.
func stack(tables []*model.Table) *model.Table {
	var files []string
	bases := map[string]bool{}
	for _, t := range tables {
		bases[path.Base(t.Name)] = true
	}
	for _, t := range tables {
		name := t.Name
		if len(bases) == len(tables) {
			name = path.Base(name)
		}
		files = append(files, slices.Repeat([]string{name}, t.Rows)...)
	}
	stacked := &model.Table{Rows: len(files)}
	for _, first := range tables[0].Columns {
		cells := make([]string, 0, len(files))
		for _, t := range tables {
			c := t.Column(first.Name)
			for row := range t.Rows {
				cells = append(cells, c.Text(row))
			}
		}
		stacked.Columns = append(stacked.Columns, cellColumn(first.Name, cells))
	}
	if stacked.Column("file") == nil {
		stacked.Columns = append(stacked.Columns, textColumn("file", files))
	}
	return stacked
}
