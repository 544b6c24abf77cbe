// Package extrap reads the inputs of Extra-P as a table with a row per measured value: its region,
// its metric, a column per parameter, and the value.
package extrap

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

// The layouts that Extra-P reads.
var (
	Text   = format("extrap-text", isText, readText)
	JSON   = format("extrap-json", isJSON, readJSON)
	Lines  = format("extrap-jsonl", isLines, readLines)
	TaLPas = format("extrap-talpas", isTaLPas, readLines)
)

const (
	rootRegion    = "<root>" // Extra-P's name for the call path of a file without any
	maxParameters = 64

	bytesPerRow, bytesPerParameter = 200, 16 // in memory, at the peak
)

func format(name string, detect func(*input.File) bool, parse func(context.Context, *input.File, *experiment) error) reader.Format {
	return reader.Format{Name: name, Detect: detect, Read: func(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
		e := experiment{budget: input.NewBudget(files[0])}
		file := files[0].Name
		if err := parse(ctx, files[0], &e); err != nil {
			return model.Data{}, err
		}
		switch {
		case e.refusal != nil:
			return model.Data{}, e.refusal
		case len(e.values) == 0:
			return model.Data{}, &model.InputError{Problem: model.ProblemEmpty, File: file, Cause: "it has no measurements"}
		case len(e.parameters) > maxParameters:
			return model.Data{}, input.TooLarge(file, "", "it has over "+input.Count(maxParameters, "parameter"), "")
		}
		table := &model.Table{Name: file, Format: name, Rows: len(e.values), Columns: e.columns()}
		return model.Data{Tables: []*model.Table{table}, Warnings: e.notes.Warnings()}, nil
	}}
}

// An experiment holds the rows. Every point has a value for each parameter.
type experiment struct {
	parameters       []string
	regions, metrics []string
	points           [][]float64
	values           []float64 // NaN if missing
	notes            input.Notes

	budget  *input.Budget
	refusal error // once it is set, no more rows are kept
}

func (e *experiment) add(region, metric string, point []float64, repetitions ...float64) {
	bytes := int64(len(repetitions)) * int64(bytesPerRow+bytesPerParameter*len(point))
	if e.refusal = cmp.Or(e.refusal, e.budget.Spend(bytes)); e.refusal != nil {
		return
	}
	for _, value := range repetitions {
		e.regions, e.metrics = append(e.regions, region), append(e.metrics, metric)
		e.points, e.values = append(e.points, point), append(e.values, value)
	}
}

// misfit says why a point cannot be one of this experiment, or returns "".
func (e *experiment) misfit(point []float64) string {
	if len(point) != len(e.parameters) {
		return "a point has " + input.Count(int64(len(point)), "value") + " for " + input.Count(int64(len(e.parameters)), "parameter")
	}
	if slices.ContainsFunc(point, math.IsNaN) {
		return "a parameter's value is missing"
	}
	return ""
}

func (e *experiment) columns() []*model.Column {
	columns := []*model.Column{texts("region", e.regions), texts("metric", e.metrics)}
	taken := []string{"", "region", "metric", "value"}
	for i, name := range e.parameters {
		for slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(name, other) }) {
			name += "_"
		}
		values := make([]float64, len(e.points))
		for row, point := range e.points {
			values[row] = point[i]
		}
		taken, columns = append(taken, name), append(columns, wholeIfPossible(name, values))
	}
	return append(columns, floats("value", e.values))
}

func texts(name string, values []string) *model.Column {
	return &model.Column{Name: name, Kind: model.KindText, Texts: values, Missing: missing(values, func(text string) bool { return text == "" })}
}

func floats(name string, values []float64) *model.Column {
	c := &model.Column{Name: name, Kind: model.KindFloat, Floats: values, Missing: missing(values, math.IsNaN)}
	for row, isMissing := range c.Missing {
		if isMissing {
			values[row] = 0
		}
	}
	return c
}

func wholeIfPossible(name string, values []float64) *model.Column {
	c := &model.Column{Name: name, Kind: model.KindInt, Ints: make([]int64, len(values))}
	for row, value := range values {
		if value != math.Trunc(value) || math.Abs(value) > 1<<53 {
			return floats(name, values)
		}
		c.Ints[row] = int64(value)
	}
	return c
}

func missing[T any](values []T, isMissing func(T) bool) []bool {
	if !slices.ContainsFunc(values, isMissing) {
		return nil
	}
	marks := make([]bool, len(values))
	for row, value := range values {
		marks[row] = isMissing(value)
	}
	return marks
}
