package extrap

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsondoc"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// A record is a line of JSON Lines, which has Params, or of TaLPas, which has Parameters.
type record struct {
	Params, Parameters map[string]number
	Callpath, Metric   string
	Value              list
}

func firstRecord(f *input.File) (r record) {
	if !bytes.HasPrefix(bytes.TrimSpace(scan.Head(f.Head)), []byte("{")) {
		return r
	}
	if lines := counters.HeadLines(f); len(lines) == 0 || json.Unmarshal([]byte(strict(lines[0])), &r) != nil || r.Value == nil {
		return record{}
	}
	return r
}

func isLines(f *input.File) bool  { return firstRecord(f).Params != nil }
func isTaLPas(f *input.File) bool { return firstRecord(f).Parameters != nil }

func readLines(ctx context.Context, f *input.File, e *experiment) error {
	return counters.EachLine(ctx, f, func(line counters.Line) error {
		var r record
		if err := jsondoc.Decode(line.File, line.Number, strict(line.Text), &r); err != nil {
			if line.IsLast && len(e.values) > 0 && !strings.HasSuffix(line.Text, "}") {
				line.Note(&e.notes, scan.CutOff)
				return nil
			}
			return err
		}
		given := r.Params
		if given == nil {
			given = r.Parameters
		}
		if given == nil || r.Value == nil {
			return line.Damaged("it lacks the parameters or the value")
		}
		if e.parameters == nil && len(e.values) == 0 {
			e.parameters = inWrittenOrder(given, line.Text)
		}
		point := make([]float64, 0, len(given))
		for _, name := range e.parameters {
			if value, ok := given[name]; ok {
				point = append(point, float64(value))
			}
		}
		if len(point) != len(given) || len(point) != len(e.parameters) {
			return line.Damaged("its parameters are not those of the first line, " + input.QuoteAll(e.parameters))
		}
		if cause := e.misfit(point); cause != "" {
			return line.Damaged(cause)
		}
		e.add(cmp.Or(r.Callpath, rootRegion), r.Metric, point, r.Value...)
		return e.refusal
	})
}

func inWrittenOrder(given map[string]number, line string) []string {
	names := slices.Sorted(maps.Keys(given))
	if len(names) <= maxParameters {
		slices.SortStableFunc(names, func(a, b string) int { return strings.Index(line, `"`+a+`"`) - strings.Index(line, `"`+b+`"`) })
	}
	return names
}
