package tabular

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// A rawColumn is a column that has been read but not yet given its kind.
type rawColumn struct {
	Column
	values  []uint64 // for text, an index into ends
	missing []bool   // shorter than values if the last rows are present
	text    []byte
	ends    []int
}

func (c *rawColumn) isText() bool { return c.Type == Text || c.Type == Untyped || c.Type == Wide }

func (c *rawColumn) keep(cell []byte) (uint64, State) {
	c.text = append(c.text, cell...)
	c.ends = append(c.ends, len(c.text))
	return uint64(len(c.ends) - 1), Present
}

func (c *rawColumn) cell(row int) []byte {
	i, start := c.values[row], 0
	if i > 0 {
		start = c.ends[i-1]
	}
	return c.text[start:c.ends[i]]
}

func (c *rawColumn) isMissing(row int) bool { return row < len(c.missing) && c.missing[row] }

func (c *rawColumn) add(v Vector) {
	if len(v.States) > 0 {
		c.missing = append(c.missing, make([]bool, len(c.values)-len(c.missing))...)
		for _, state := range v.States {
			c.missing = append(c.missing, state != Present)
		}
	}
	c.values = append(c.values, v.Values...)
}

// A run says where some consecutive rows of a table came from.
type run struct {
	row        int
	file, unit string
	position   int64
}

// A loader reads a whole sheet into memory.
type loader struct {
	sheet    *Sheet
	columns  []rawColumn
	rows     int
	runs     []run
	notes    input.Notes
	warnings []model.Warning

	cellUnits []string // by column, the unit that all its cells had
}

func (s *Sheet) load(ctx context.Context, decimal byte) (*model.Table, []model.Warning, error) {
	l := &loader{sheet: s, columns: make([]rawColumn, len(s.Columns))}
	if err := l.read(ctx); err != nil {
		return nil, nil, err
	}
	if l.rows == 0 {
		return nil, nil, s.noRows(l.notes.Warnings())
	}
	l.dropTotals()
	columns, err := l.infer(ctx, decimal)
	if err != nil {
		return nil, nil, err
	}
	table := &model.Table{Name: s.Name, Format: s.Format, Rows: l.rows}
	if s.Header != nil {
		table.Meta = s.Header.Meta
	}
	names, repeated := s.uniqueNames()
	l.nameUnits(names)
	for i, c := range columns {
		// A separator at the end of each line, or at both ends, makes a column of nothing.
		if s.Columns[i].Name != "" || c.Missing == nil || slices.Contains(c.Missing, false) {
			c.Name = names[i]
			table.Columns = append(table.Columns, c)
		}
	}
	if len(table.Columns) == 0 {
		return nil, nil, &model.InputError{Problem: model.ProblemUnsupported, File: s.Name, Cause: "the table has no column of plain numbers or text"}
	}
	if len(repeated) > 0 {
		l.warn("numbered the columns whose names repeat: " + input.QuoteAll(repeated))
	}
	if len(s.Nested) > 0 {
		l.warn("left out the columns that hold lists or records: " + input.QuoteAll(s.Nested))
	}
	return table, append(l.notes.Warnings(), l.warnings...), nil
}

func (l *loader) warn(text string) {
	l.warnings = append(l.warnings, model.Warning{File: l.sheet.Name, Text: text})
}

func (l *loader) read(ctx context.Context) error {
	var stated int64
	for _, part := range l.sheet.Parts {
		stated = min(stated+max(0, part.Rows), maxCells+1)
	}
	if err := l.sheet.checkSize(stated, 0); err != nil {
		return err
	}
	isMeasured := false
	var textBytes int64
	requests := make([]Request, len(l.columns))
	for i, c := range l.sheet.Columns {
		l.columns[i] = rawColumn{Column: c, values: make([]uint64, 0, min(stated, unmeasuredCells/int64(len(l.columns))))}
		requests[i].Column = i
		if l.columns[i].isText() {
			requests[i].Parse = func(cell []byte) (uint64, State) {
				if textBytes += int64(len(cell)) + 1; len(cell) > longCell && l.sheet.checkSize(0, textBytes) != nil {
					return 0, Missing // the block is refused below
				}
				return l.columns[i].keep(cell)
			}
		}
	}
	for _, part := range l.sheet.Parts {
		err := part.Scan(ctx, requests, &l.notes, func(b *Block) error {
			if err := cmp.Or(l.sheet.checkSize(int64(l.rows+b.Len), textBytes), l.sheet.Budget.Afford(0)); err != nil {
				return err
			}
			for i, v := range b.Vectors {
				l.columns[i].add(v)
			}
			for row := range b.Len {
				if row == 0 || b.position(row) != b.position(row-1)+1 {
					l.runs = append(l.runs, run{l.rows + row, part.File, b.Unit, b.position(row)})
				}
			}
			l.rows += b.Len
			if !isMeasured && (l.rows > unmeasuredCells/max(1, len(l.columns)) || textBytes > unmeasuredTextBytes) {
				isMeasured = true
				return l.measure(ctx)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) locate(row int) (file, unit string, position int64) {
	r := l.runs[sort.Search(len(l.runs), func(i int) bool { return l.runs[i].row > row })-1]
	return r.file, r.unit, r.position + int64(row-r.row)
}

func (l *loader) note(a input.Anomaly, row int, example []byte) {
	file, unit, position := l.locate(row)
	l.notes.Add(a, file, unit, position, example)
}

// typed makes a model column of one whose format stores numbers.
func (l *loader) typed(raw *rawColumn) *model.Column {
	c := &model.Column{}
	for row := range raw.missing {
		if raw.missing[row] {
			raw.values[row] = 0
			l.setMissing(c, row)
		}
	}
	ownTable := l.sheet.Header != nil && l.sheet.Header.Kind == native.KindTable
	switch {
	case raw.Type == Float || raw.Type == Float32:
		c.Kind, c.Floats = model.KindFloat, unsafecast.Slice[float64](raw.values)
		for row, value := range c.Floats {
			if raw.Type == Float32 { // keep 0.1 from becoming 0.10000000149
				value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', -1, 32), 64)
			}
			l.setFloat(c, raw.Name, row, value)
		}
	case raw.Type == Uint && (ownTable || union(raw.values) > math.MaxInt64), raw.Type != Int32 && !ownTable && isLocation(raw.Name):
		c.Kind, c.Uints = model.KindUint, raw.values
	default:
		c.Kind, c.Ints = model.KindInt, unsafecast.Slice[int64](raw.values)
	}
	return c
}

func (l *loader) setMissing(c *model.Column, row int) {
	if c.Missing == nil {
		c.Missing = make([]bool, l.rows)
	}
	c.Missing[row] = true
}

// setFloat stores a value. One that is not finite is missing, so that no analysis meets it.
func (l *loader) setFloat(c *model.Column, name string, row int, value float64) {
	if math.IsInf(value, 0) {
		l.note(input.Anomaly{Noun: "infinite value", Text: "took {} in column " + input.Quote(name) + " as missing"}, row, nil)
	}
	if math.IsInf(value, 0) || math.IsNaN(value) {
		l.setMissing(c, row)
		value = 0
	}
	c.Floats[row] = value
}
