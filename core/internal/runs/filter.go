package runs

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// A rowTest is one item of --rows. Its numbers are in the column's own unit.
type rowTest struct {
	text, column, operator string
	values                 []string
}

var testSyntax = regexp.MustCompile(`^\s*([^<>=!]+?)\s*(<=|>=|!=|==|=|<|>)\s*(.*?)\s*$`)

func parseFilter(text string) (tests []rowTest, err error) {
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		match := testSyntax.FindStringSubmatch(item)
		if match == nil {
			return nil, fmt.Errorf("--rows: %q is not a test such as nodes<=16; write several values as nodes=2|4", item)
		}
		test := rowTest{text: strings.TrimSpace(item), column: match[1], operator: match[2]}
		for value := range strings.SplitSeq(match[3], "|") {
			test.values = append(test.values, strings.TrimSpace(value))
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// on returns the test as a function of a row of the column.
func (test rowTest) on(c *Column) (func(row int) bool, error) {
	numbers := make([]float64, len(test.values))
	for i, value := range test.values {
		var err error
		if numbers[i], err = strconv.ParseFloat(value, 64); err != nil {
			numbers[i] = math.NaN()
		}
	}
	written := func(row int) float64 { return parseCell(c.Text(row)) }
	if test.operator[0] != '<' && test.operator[0] != '>' {
		return func(row int) bool {
			text := strings.TrimSpace(c.Text(row))
			equal := slices.ContainsFunc(test.values, func(v string) bool { return strings.EqualFold(v, text) }) ||
				c.Values != nil && slices.Contains(numbers, written(row))
			return equal != (test.operator == "!=")
		}, nil
	}
	switch {
	case c.Values == nil:
		return nil, fmt.Errorf("--rows: %s holds text, which takes = or !=", measure.Name(c.Name))
	case len(numbers) > 1 || !stats.IsKnown(numbers[0]):
		return nil, fmt.Errorf("--rows: %q needs one number after %s", test.text, test.operator)
	}
	return func(row int) bool {
		v := written(row)
		return test.operator[0] == '<' && v < numbers[0] || test.operator[0] == '>' && v > numbers[0] || len(test.operator) == 2 && v == numbers[0]
	}, nil
}

func (t *Table) filter(tests []rowTest) error {
	for _, test := range tests {
		c, err := t.Named("rows", test.column)
		if err != nil {
			return err
		}
		passes, err := test.on(c)
		if err != nil {
			return err
		}
		var kept []int
		for row := range t.Rows {
			if passes(row) {
				kept = append(kept, row)
			}
		}
		if len(kept) == 0 {
			return fmt.Errorf("--rows: no row of %s is left after %q; %s has values such as %s", t.Name, test.text, measure.Name(c.Name), measure.Name(c.Text(0)))
		}
		t.Rows, t.trials = len(kept), gather(t.trials, kept)
		for _, c := range t.Columns {
			c.Values, c.source = gather(c.Values, kept), gatherColumn(c.source, kept)
		}
	}
	return nil
}

func gather[T any](items []T, rows []int) []T {
	if items == nil {
		return nil
	}
	gathered := make([]T, len(rows))
	for i, row := range rows {
		gathered[i] = items[row]
	}
	return gathered
}

func gatherColumn(c *model.Column, rows []int) *model.Column {
	return &model.Column{
		Name: c.Name, Kind: c.Kind, Texts: gather(c.Texts, rows), Ints: gather(c.Ints, rows),
		Uints: gather(c.Uints, rows), Floats: gather(c.Floats, rows), Missing: gather(c.Missing, rows),
	}
}
