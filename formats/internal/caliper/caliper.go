// Package caliper reads the json-split profiles of LLNL's Caliper.
package caliper

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsondoc"
	"github.com/perfloom/perfloom/formats/internal/profilefile"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const name = "caliper"

// Format reads json-split files.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

// Caliper writes the rows first, so the head of a large file shows nothing else.
var rowsFirst = regexp.MustCompile(`^\s*\{\s*"data"\s*:\s*\[\s*\[`)

func detect(f *input.File) bool {
	text := bytes.TrimSpace(scan.Head(f.Head))
	if !bytes.HasPrefix(text, []byte("{")) {
		return false
	}
	return bytes.Contains(text, []byte(`"column_metadata"`)) && bytes.Contains(text, []byte(`"is_value"`)) ||
		len(f.Head) == input.HeadSize && rowsFirst.Match(text) && !bytes.Contains(text, []byte("}"))
}

type document struct {
	Data     [][]cell
	Columns  []string
	Metadata []struct {
		IsValue bool   `json:"is_value"`
		Unit    string `json:"attribute.unit"`
	} `json:"column_metadata"`
	Nodes []struct {
		Label  label
		Parent *int
	}
}

// A cell is NaN unless it holds a number, bare or in quotes.
type cell float64

// maxValue keeps every sum finite.
const maxValue = 1e100

func (c *cell) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64)
	if err != nil || math.Abs(value) > maxValue {
		value = math.NaN()
	}
	*c = cell(value)
	return nil
}

func (c cell) isNull() bool { return math.IsNaN(float64(c)) }

// below returns the cell as a whole number from 0 up to a limit.
func (c cell) below(limit int) (int, bool) {
	return int(c), c >= 0 && c < cell(limit) && c == cell(int(c))
}

// A label may be written as a number.
type label string

func (l *label) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal([]byte(scan.UTF8(text)), (*string)(l))
	}
	*l = label(scan.UTF8(text))
	return nil
}

func parse(ctx context.Context, f *input.File) (*document, error) {
	content, err := profilefile.Whole(ctx, f)
	if err != nil {
		return nil, err
	}
	if err := jsondoc.Afford(f, content); err != nil {
		return nil, err
	}
	d := &document{}
	err = json.NewDecoder(scan.Decode(bytes.NewReader(content))).Decode(d)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, input.Truncated(f.Name, "", "the JSON stops before its end")
	case isSyntax:
		return nil, input.Damaged(f.Name, input.Place("byte", syntax.Offset), "the JSON is broken: "+input.Quote(syntax.Error()))
	case len(d.Metadata) == 0:
		return nil, &model.InputError{Problem: model.ProblemUnknown, File: f.Name, Cause: "it is neither a table nor a Caliper profile, which has `column_metadata`"}
	case err != nil || len(d.Columns) != len(d.Metadata):
		return nil, input.Damaged(f.Name, "", "its `data`, `columns`, `column_metadata` and `nodes` do not fit together")
	}
	for i, n := range d.Nodes {
		if n.Parent != nil && (*n.Parent < 0 || *n.Parent >= i) {
			return nil, input.Damaged(f.Name, input.Place("node", int64(i)), "its parent is not an earlier node")
		}
	}
	return d, nil
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	f := files[0]
	d, err := parse(ctx, f)
	if err != nil {
		return model.Data{}, err
	}
	r := profilefile.Start(f)
	t := &tree{Reading: r, document: d, layout: layoutOf(d, r), timers: map[int]int32{}, places: map[place]int{}}
	if len(t.metrics) == 0 || t.path == absent {
		return model.Data{}, &model.InputError{
			Problem: model.ProblemUnsupported, File: f.Name, Cause: "the profile needs a column of regions and one of values that add up, but has " + input.QuoteAll(d.Columns),
			Remedy: "Record with CALI_CONFIG=hatchet-region-profile,output.format=json-split.",
		}
	}
	for i, row := range d.Data {
		if problem := t.addRow(row); problem != "" {
			return model.Data{}, input.Damaged(f.Name, input.Place("row", int64(i+1)), problem)
		}
		if err := cmp.Or(r.Check(f.Name), ctx.Err()); err != nil {
			return model.Data{}, err
		}
	}
	t.build()
	return r.Data(f.Name, name)
}
