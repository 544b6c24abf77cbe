package extrap

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsondoc"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

var (
	nestedSign = regexp.MustCompile(`(?s)"measurements"\s*:\s*\{.*"point"\s*:`)
	idSign     = regexp.MustCompile(`"callpaths"\s*:\s*\[\s*\{|"(?:parameter_value_pairs|coordinate_id)"\s*:`)
	// lenient finds what TaLPas and Python write and JSON forbids, and the strings that must be left alone.
	lenient = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|;|NaN|-?Infinity`)
)

func isJSON(f *input.File) bool {
	text := bytes.TrimSpace(scan.Head(f.Head))
	return bytes.HasPrefix(text, []byte("{")) && (nestedSign.Match(text) || idSign.Match(text))
}

func strict(text string) string {
	if !strings.Contains(text, ";") && !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	return lenient.ReplaceAllStringFunc(text, func(found string) string {
		switch found[0] {
		case '"':
			return found
		case ';':
			return ","
		}
		return "null"
	})
}

// A number may be quoted. It is NaN for null.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, ok := counters.Number(strings.Trim(string(text), `"`))
	if *n = number(value); (!ok || bytes.ContainsRune(text, ',')) && string(text) != "null" {
		return &json.UnmarshalTypeError{}
	}
	return nil
}

// A list is numbers, or one without brackets.
type list []float64

func (l *list) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	var values []number
	err := json.Unmarshal(text, &values)
	for _, value := range values {
		*l = append(*l, float64(value))
	}
	return err
}

func readJSON(ctx context.Context, f *input.File, e *experiment) error {
	text, err := jsondoc.Read(ctx, f)
	if err != nil {
		return err
	}
	text = strict(text)
	var keys struct{ Callpaths json.RawMessage }
	if err := jsondoc.Decode(f.Name, 1, text, &keys); err != nil {
		return err
	}
	if keys.Callpaths != nil {
		return readByID(f.Name, text, e)
	}
	return readNested(f.Name, text, e)
}

func readNested(file, text string, e *experiment) error {
	var document struct {
		Parameters   []string
		Measurements map[string]map[string][]struct{ Point, Values list }
	}
	if err := jsondoc.Decode(file, 1, text, &document); err != nil {
		return err
	}
	e.parameters = document.Parameters
	for _, region := range slices.Sorted(maps.Keys(document.Measurements)) {
		byMetric := document.Measurements[region]
		for _, metric := range slices.Sorted(maps.Keys(byMetric)) {
			for _, m := range byMetric[metric] {
				if cause := e.misfit(m.Point); cause != "" {
					return input.Damaged(file, "", "in "+input.Quote(region)+", "+cause)
				}
				e.add(region, metric, m.Point, m.Values...)
			}
		}
	}
	return nil
}

type named struct {
	ID   int64
	Name string
}

func namesByID(all []named) map[int64]string {
	names := map[int64]string{}
	for _, one := range all {
		names[one.ID] = one.Name
	}
	return names
}

func readByID(file, text string, e *experiment) error {
	var document struct {
		Parameters, Callpaths, Metrics []named
		Coordinates                    []struct {
			ID    int64
			Pairs []struct {
				Parameter int64  `json:"parameter_id"`
				Value     number `json:"parameter_value"`
			} `json:"parameter_value_pairs"`
		}
		Measurements []struct {
			Callpath   int64 `json:"callpath_id"`
			Coordinate int64 `json:"coordinate_id"`
			Metric     int64 `json:"metric_id"`
			Value      list
		}
	}
	if err := jsondoc.Decode(file, 1, text, &document); err != nil {
		return err
	}
	for _, parameter := range document.Parameters {
		e.parameters = append(e.parameters, parameter.Name)
	}
	points := map[int64][]float64{}
	for _, coordinate := range document.Coordinates {
		values := map[int64]number{}
		for _, pair := range coordinate.Pairs {
			values[pair.Parameter] = pair.Value
		}
		var point []float64
		for _, parameter := range document.Parameters {
			value, ok := values[parameter.ID]
			if !ok || math.IsNaN(float64(value)) {
				return input.Damaged(file, "coordinate "+strconv.FormatInt(coordinate.ID, 10), "it has no value for "+input.Quote(parameter.Name))
			}
			point = append(point, float64(value))
		}
		points[coordinate.ID] = point
	}
	regions, metrics := namesByID(document.Callpaths), namesByID(document.Metrics)
	for i, m := range document.Measurements {
		region, hasRegion := regions[m.Callpath]
		metric, hasMetric := metrics[m.Metric]
		point, hasPoint := points[m.Coordinate]
		if !hasRegion || !hasMetric || !hasPoint {
			return input.Damaged(file, input.Place("measurement", int64(i+1)), "it names a call path, metric or coordinate that is not listed")
		}
		e.add(cmp.Or(region, rootRegion), metric, point, m.Value...)
	}
	return nil
}
