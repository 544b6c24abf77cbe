// Package jsontable reads a table from JSON: an array of flat objects, or JSON lines.
package jsontable

import (
	"context"
	"regexp"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// Format reads JSON tables.
var Format = reader.Format{Name: "json", Detect: detect, Sheet: open}

// A log line such as "[12:00] started" is not JSON.
var opening = regexp.MustCompile(`^\s*(\{\s*(["}]|$)|\[\s*([{\["]|\]\s*$|$))`)

func detect(f *input.File) bool { return opening.Match(scan.Head(f.Head)) }

// A comment or a Markdown fence, and then an object or an array of objects.
var dressed = regexp.MustCompile(`^\s*(?:(?:(` + "```" + `)|//|#)[^\r\n]*\s+|/\*(?s:.*?)\*/\s*)+(?:\[\s*)?\{\s*"`)

// NotPlain returns the error for JSON that was pasted with a fence or typed with comments, or nil.
func NotPlain(f *input.File) error {
	match := dressed.FindSubmatch(scan.Head(f.Head))
	if match == nil {
		return nil
	}
	cause, remedy := "it is JSON under a comment, and JSON has no comments", "Delete the comments."
	if match[1] != nil {
		cause, remedy = "it is JSON inside a Markdown fence", "Delete the lines of backticks."
	}
	return &model.InputError{Problem: model.ProblemUnknown, File: f.Name, Place: "line 1", Cause: cause, Remedy: remedy}
}

// keys collects the columns, in order of first appearance.
type keys struct {
	index  map[string]int
	names  []string
	nested []bool
}

// find is quick for the usual record, whose keys come in the order of the first.
func (k *keys) find(key []byte, guess int) (int, bool) {
	if guess < len(k.names) && k.names[guess] == string(key) {
		return guess, true
	}
	i, ok := k.index[string(key)]
	return i, ok
}

func (k *keys) add(name string) int {
	k.index[name] = len(k.names)
	k.names, k.nested = append(k.names, name), append(k.nested, false)
	return len(k.names) - 1
}

func open(ctx context.Context, f *input.File, _ reader.Options) (*tabular.Sheet, error) {
	d := &document{File: f}
	if err := d.inspect(ctx); err != nil {
		return nil, err
	}
	all, records, err := d.survey(ctx)
	if err != nil {
		return nil, err
	}
	sheet := &tabular.Sheet{Name: f.Name, Budget: input.NewBudget(f), Decimal: '.'}
	flat := &keys{index: map[string]int{}}
	for i, name := range all.names {
		if all.nested[i] {
			sheet.Nested = append(sheet.Nested, scan.Clean([]byte(name)))
		} else {
			flat.add(name)
			sheet.Columns = append(sheet.Columns, tabular.Column{Name: scan.Clean([]byte(name)), Type: tabular.Untyped})
		}
	}
	switch isPlain := len(sheet.Nested) == 0; {
	case len(all.names) == 0:
		return nil, &model.InputError{Problem: model.ProblemEmpty, File: f.Name, Cause: "the JSON is empty: it has no values"}
	case records == 1 && !d.isArray && (!isPlain || !f.Named || !d.isLines):
		return nil, notTable(f.Name, "it is a single object")
	case len(sheet.Columns) == 0 || !isPlain && !f.Named:
		return nil, notTable(f.Name, "its objects hold lists or further objects")
	}
	sheet.Parts = []tabular.Part{{File: f.Name, Rows: records, Scan: func(ctx context.Context, requests []tabular.Request, notes *input.Notes, visit func(*tabular.Block) error) error {
		return d.scan(ctx, flat, notes, tabular.NewCollector(requests, visit))
	}}}
	return sheet, nil
}

// survey reads every record, since any may bring a new key.
func (d *document) survey(ctx context.Context) (all *keys, records int64, err error) {
	all = &keys{index: map[string]int{}}
	err = d.each(ctx, nil, func(_ int64, members []member) error {
		records++
		for i, m := range members {
			column, ok := all.find(m.key, i)
			if !ok && len(all.names) == tabular.MaxColumns {
				return d.tooLarge("it has over " + input.Count(tabular.MaxColumns, "different key"))
			}
			if !ok {
				column = all.add(string(m.key))
			}
			all.nested[column] = all.nested[column] || m.nested
		}
		return nil
	})
	return all, records, err
}

func (d *document) scan(ctx context.Context, columns *keys, notes *input.Notes, out *tabular.Collector) error {
	cells := make([][]byte, len(columns.names))
	err := d.each(ctx, notes, func(line int64, members []member) error {
		clear(cells)
		for i, m := range members {
			if column, ok := columns.find(m.key, i); ok {
				if cells[column] != nil {
					notes.Add(input.Anomaly{Noun: "repeated key", Text: "took the later value of {}"}, d.Name, "line", line, m.key)
				}
				cells[column] = m.value
			}
		}
		return out.Add(line, cells)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
