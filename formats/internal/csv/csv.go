// Package csv reads delimited tables as people, spreadsheets and scripts really save them.
package csv

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// The two formats differ only in that TSV, when the user names it, fixes the delimiter.
var (
	Format = reader.Format{Name: "csv", Detect: isText, Sheet: Open}
	TSV    = reader.Format{Name: "tsv", Detect: isText, Sheet: func(ctx context.Context, f *input.File, opts reader.Options) (*tabular.Sheet, error) {
		opts.Delimiter = '\t'
		return Open(ctx, f, opts)
	}}
)

func isText(f *input.File) bool { return len(bytes.TrimSpace(scan.Head(f.Head))) > 0 }

// Open finds the table in a text file. Readers of tools that write CSV can start from it.
func Open(ctx context.Context, f *input.File, opts reader.Options) (*tabular.Sheet, error) {
	lines, err := readSample(ctx, f)
	if err != nil {
		return nil, err
	}
	l, err := detectLayout(f, lines, opts.Delimiter)
	if err != nil {
		return nil, err
	}
	if len(l.header.cells) > tabular.MaxColumns {
		return nil, input.TooLarge(f.Name, input.Place("line", l.header.first), "the table has over "+input.Count(tabular.MaxColumns, "column"), "")
	}
	sheet := &tabular.Sheet{Name: f.Name, Budget: input.NewBudget(f), Format: "csv", Decimal: opts.Decimal, LikelyDecimal: '.'}
	switch l.delimiter {
	case ';':
		sheet.LikelyDecimal = 0 // semicolons are what spreadsheets use where the comma is taken
	case '\t':
		sheet.Format = "tsv"
	}
	for _, name := range l.header.cells {
		sheet.Columns = append(sheet.Columns, tabular.Column{Name: name, Type: tabular.Untyped})
	}
	sheet.Parts = []tabular.Part{{File: f.Name, Rows: -1, Scan: func(ctx context.Context, requests []tabular.Request, notes *input.Notes, visit func(*tabular.Block) error) error {
		content, err := f.OpenFor(ctx, input.Streaming)
		if err != nil {
			return err
		}
		defer content.Close()
		p := &pass{
			layout: l, file: f.Name, notes: notes, out: tabular.NewCollector(requests, visit), shortestEnd: math.MaxInt,
			in: records{lines: scan.NewLines(f.Name, content), delimiter: l.delimiter, width: len(l.header.cells)},
		}
		return p.run(content)
	}}}
	return sheet, nil
}

// A pass is one reading of the file.
type pass struct {
	*layout
	file  string
	notes *input.Notes
	in    records
	out   *tabular.Collector

	rows, misfits int64
	shortestEnd   int // the length of the shortest value in the last column so far
}

func (p *pass) note(a input.Anomaly) { p.notes.Add(a, p.file, "line", p.in.number, p.in.text) }

func (p *pass) run(content *input.Content) error {
	misfit := input.Anomaly{Noun: "row", Text: fmt.Sprintf("skipped {} without the header's %s", input.Count(int64(p.header.used), "field"))}
	for p.skipTop(); p.in.next(); {
		var err error
		if p.isRow(misfit) {
			p.rows++
			err = p.out.Add(p.in.number, p.in.cells)
		} else {
			err = content.PassOver(p.in.text)
		}
		if err != nil {
			return err
		}
	}
	if err := p.in.lines.Err(); err != nil {
		return err
	}
	if p.misfits > p.rows {
		return &model.InputError{
			Problem: model.ProblemUnknown, File: p.file, Place: input.Place("line", p.header.first),
			Cause: "it starts like a table, but most of its lines do not have the fields that this one names",
		}
	}
	return p.out.Flush()
}

// isRow splits the current line into cells, or notes why it is skipped.
func (p *pass) isRow(misfit input.Anomaly) bool {
	if isFiller(p.in.text) || p.isComment() {
		return false
	}
	whole := p.in.split()
	cells := p.in.cells
	switch fits := p.header.fits(len(cells), used(cells)); {
	case p.in.unterminated && (!whole || len(cells) < p.header.used):
		p.note(scan.CutOff)
	case !fits:
		p.note(misfit)
		p.misfits++
	case p.repeatsHeader():
		p.notes.Add(input.Anomaly{Noun: "repeat", Text: "skipped {} of the header"}, p.file, "line", p.in.number, nil)
	case p.endsWhole():
		if !whole {
			p.note(input.Anomaly{Noun: "row", Text: "took a quote that is never closed as text in {}"})
		}
		return true
	}
	return false
}

// skipTop passes over the titles, the header and the units.
func (p *pass) skipTop() {
	for _, title := range p.above {
		p.notes.Add(input.Anomaly{Noun: "line", Text: "skipped {} above the header"}, p.file, "line", title.first, []byte(title.cells[0]))
	}
	last := p.header.last
	if p.units != nil {
		p.notes.Add(input.Anomaly{Text: "skipped a row under the header that has no numbers, taking it for units"}, p.file, "line", p.units.first, nil)
		last = p.units.last
	}
	for p.in.number < last {
		if !p.in.next() {
			return
		}
	}
}

func (p *pass) isComment() bool {
	comment, ok := cutComment(p.in.text)
	if ok && len(comment) > 0 && comment[0] != ' ' && !p.isAligned() && bytes.Count(comment, []byte{p.delimiter}) == len(p.header.cells)-1 {
		p.note(input.Anomaly{Noun: "row", Text: "skipped {} that # marks as a comment"}) // it could be a row whose name starts so
	}
	return ok
}

func (p *pass) repeatsHeader() bool {
	for i := p.header.used - 1; i >= 0; i-- { // the first cell may have a byte-order mark, from joined files
		if cell := p.in.cells[i]; string(cell) != p.header.cells[i] && (i > 0 || scan.Clean(cell) != p.header.cells[0]) {
			return false
		}
	}
	return true
}

// endsWhole notices a last line that was cut inside its last number: it has no line end, and the
// number is shorter than any above it. With few rows that can be chance, so the row is then kept.
func (p *pass) endsWhole() bool {
	const enoughRows = 20
	last := len(p.header.cells) - 1
	if !p.numeric[last] || last >= len(p.in.cells) {
		return true
	}
	length := len(p.in.cells[last])
	if p.in.unterminated && length < p.shortestEnd && p.rows > 0 {
		if p.rows >= enoughRows && !bytes.ContainsAny(p.in.cells[last], ".,") && (p.shortestEnd > 4 || length == 0) {
			p.note(scan.CutOff)
			return false
		}
		p.note(input.Anomaly{Text: "kept the last line, but it has no line end and its last value is short, so it may be cut off"})
	}
	p.shortestEnd = min(p.shortestEnd, length)
	return true
}
