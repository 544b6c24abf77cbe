package explain

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
)

const (
	maxPoints    = 40
	maxClasses   = 5
	maxMagnitude = 1e15
)

// Links leave out a field that has its start, so a start must never change.
var (
	pointsField = Field{
		Name: "input", Label: "Points",
		Start: "threads,megabytes,limit\n2,10,compute\n4,30,compute\n8,20,compute\n2,70,memory\n4,90,memory\n8,60,memory\n" +
			"12,80,memory\n16,60,memory\n12,10,locks\n16,30,locks\n12,40,compute\n16,10,locks",
		Help: fmt.Sprintf("A header, then a row for each point: one or two numbers, and last what to predict. At most %d points and %d classes. The example is made up: runs, and what limits each.", maxPoints, maxClasses),
	}
	// The choices are in the order of cart's criteria.
	criterionField = Field{Name: "criterion", Label: "Criterion", Help: "how impurity is measured", Start: "gini", Choices: []string{"entropy", "gini", "variance"}}
	depthField     = Field{Name: "depth", Label: "Depth", Help: "the most splits on a path", Start: "3", Min: 1, Max: 5}
)

type points struct {
	Names   []string    `json:"names"`   // of the features, and last of the target
	Columns [][]float64 `json:"columns"` // by feature
	Classes []string    `json:"classes"` // in the order they appear; none when predicting a number
	Labels  []int       `json:"labels"`  // an index into Classes for each point
	Values  []float64   `json:"values"`  // or else the number to predict
}

func parsePoints(text string, numeric bool) (*points, error) {
	p := &points{Classes: []string{}, Labels: []int{}, Values: []float64{}}
	header, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	delimiter := ' '
	for _, candidate := range ",;\t" {
		if strings.ContainsRune(header, candidate) {
			delimiter = candidate
		}
	}
	numbers := "" // all so far, as typed
	for i, line := range strings.Split(text, "\n") {
		cells, err := splitCells(line, delimiter)
		switch {
		case err != nil:
			err = fmt.Errorf("line %d: a quotation mark is out of place", i+1)
		case len(cells) == 0:
		case p.Names == nil:
			err = p.setHeader(i+1, cells)
		default:
			err = p.add(i+1, cells, numeric)
			if !numeric {
				cells = cells[:len(cells)-1]
			}
			numbers += strings.Join(cells, "")
		}
		if err == nil && strings.Contains(numbers, ",") && strings.Contains(numbers, ".") {
			err = fmt.Errorf("line %d: some numbers have a comma and some a point. Use one decimal mark, and none for thousands", i+1)
		}
		if err != nil {
			return nil, err
		}
	}
	if p.Names == nil || len(p.Columns[0]) == 0 {
		return nil, errors.New("there are no points. Type a header such as x,y,class and then a row for each point")
	}
	return p, nil
}

// splitCells leaves out empty cells at the end, as spreadsheets write them.
func splitCells(line string, delimiter rune) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
	reader.Comma, reader.TrimLeadingSpace = delimiter, delimiter != '\t'
	cells, err := reader.Read()
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, err
}

func (p *points) setHeader(line int, names []string) error {
	if len(names) < 2 || len(names) > 3 {
		return fmt.Errorf("line %d: the header has %s, but it needs one or two features and then what to predict", line, measure.Plural(len(names), "column"))
	}
	for _, name := range names {
		if err := checkName(line, name); err != nil {
			return err
		}
	}
	if _, err := parseNumber(line, names[0]); err == nil || slices.Contains(names, "") {
		return fmt.Errorf("line %d: the first line must name each column, as in x,y,class", line)
	}
	p.Names, p.Columns = names, make([][]float64, len(names)-1)
	return nil
}

func (p *points) add(line int, cells []string, numeric bool) error {
	if len(cells) != len(p.Names) {
		return fmt.Errorf("line %d has %s, but the header has %d", line, measure.Plural(len(cells), "cell"), len(p.Names))
	}
	if len(p.Columns[0]) == maxPoints {
		return fmt.Errorf("line %d: there are more than %d points, which is the limit", line, maxPoints)
	}
	for i := range p.Columns {
		x, err := parseNumber(line, cells[i])
		if err != nil {
			return err
		}
		p.Columns[i] = append(p.Columns[i], x)
	}
	target := cells[len(cells)-1]
	if numeric {
		value, err := parseNumber(line, target)
		if err != nil {
			return fmt.Errorf("%w. Variance predicts numbers; for classes, choose gini or entropy", err)
		}
		p.Values = append(p.Values, value)
		return nil
	}
	if !slices.Contains(p.Classes, target) {
		if len(p.Classes) == maxClasses {
			return fmt.Errorf("line %d: there are more than %d classes, which is the limit. To predict a number, choose variance", line, maxClasses)
		}
		p.Classes = append(p.Classes, target)
	}
	p.Labels = append(p.Labels, slices.Index(p.Classes, target))
	return checkName(line, target)
}

func parseNumber(line int, cell string) (float64, error) {
	if whole, fraction, found := strings.Cut(cell, ","); found {
		if len(fraction) == 3 && strings.TrimLeft(whole, "+-0") != "" {
			return 0, fmt.Errorf("line %d: the comma in %s could mark decimals or thousands. Write a decimal point, or leave it out", line, measure.Name(cell))
		}
		cell = whole + "." + fraction
	}
	x, err := strconv.ParseFloat(strings.Replace(cell, "−", "-", 1), 64)
	if err != nil || !(math.Abs(x) <= maxMagnitude) {
		return 0, fmt.Errorf("line %d: %s is not a number within ±%g", line, measure.Name(cell), maxMagnitude)
	}
	return x, nil
}
