package native

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/model"
)

// Type is how a column is stored.
type Type string

// The types of column.
const (
	Int32   Type = "int32"
	Int64   Type = "int64"
	Uint64  Type = "uint64"
	Float64 Type = "float64"
	String  Type = "string"
)

// Shape is what a column's values tend to do, which picks their encoding.
type Shape uint8

// The shapes of a column.
const (
	Varied    Shape = iota
	Ascending       // by small steps
	Few             // different values
)

// A Column is one column of a file.
type Column struct {
	Name     string
	Type     Type
	Shape    Shape
	Optional bool
}

// Values is one column of a group of rows.
type Values struct {
	Bits    []uint64 // of an int64, uint64 or float64, or an index into Strings
	Strings []string
	Missing []bool // nil if no value is
}

// Content is a trial or table, laid out for writing.
type Content struct {
	Header  Header
	Columns []Column
	Annex   []byte  // frames, to follow the rows
	Rows    int64   // 0 for a trace whose length is not known before it is read
	done    float64 // from 0 to 1
	memory  int64   // that a reader will count on for the header, the annex and a table's text
	// groups passes on the rows, at most limit at a time. It fills the values that it gets from fresh.
	groups func(ctx context.Context, limit int, fresh func() []Values, emit func([]Values) error) error
}

func headerOf(t *model.Trial, kind Kind) Header {
	h := Header{Version: Version, Kind: kind, Meta: t.Meta}
	if t.Accesses != nil {
		for _, thread := range slices.Sorted(maps.Keys(t.Accesses.ThreadNodes)) {
			h.ThreadNodes = append(h.ThreadNodes, [2]int32{thread, t.Accesses.ThreadNodes[thread]})
		}
	}
	return h
}

func appendBits[T int32 | int64 | uint64 | model.Op](bits []uint64, values []T) []uint64 {
	at := len(bits)
	bits = slices.Grow(bits, len(values))[:at+len(values)]
	for i, value := range values {
		bits[at+i] = uint64(value)
	}
	return bits
}

var opNames = []string{model.OpUnknown: "?", model.OpRead: "R", model.OpWrite: "W", model.OpLock: "L"}

var traceColumns = []struct {
	Column
	field       model.Fields
	monitorName string // so that a monitor's records stay that in other tools' hands
	add         func(bits []uint64, b *model.Batch, from, to int) []uint64
}{
	{Column{Name: "seq", Type: Int64, Shape: Ascending}, model.FieldSeq, "seq",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return appendBits(bits, b.Seq[from:to]) }},
	{Column{Name: "thread", Type: Int32, Shape: Few}, model.FieldThread, "source",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return appendBits(bits, b.Thread[from:to]) }},
	{Column{Name: "destination", Type: Int32, Shape: Few}, model.FieldHome, "destination",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return appendBits(bits, b.Home[from:to]) }},
	{Column{Name: "op", Type: String, Shape: Few}, model.FieldOp, "type",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return appendBits(bits, b.Op[from:to]) }},
	{Column{Name: "address", Type: Uint64}, model.FieldAddress, "address",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return append(bits, b.Address[from:to]...) }},
	{Column{Name: "size", Type: Int32, Shape: Few}, model.FieldSize, "size",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return appendBits(bits, b.Size[from:to]) }},
	{Column{Name: "pc", Type: Uint64, Shape: Few}, model.FieldPC, "pc",
		func(bits []uint64, b *model.Batch, from, to int) []uint64 { return append(bits, b.PC[from:to]...) }},
}

// A meteredSource can say how far it is without counting its rows, which would cost it a pass.
type meteredSource interface {
	ScanMetered(ctx context.Context, visit func(b *model.Batch, done float64) error) error
}

func (c *Content) scan(ctx context.Context, source model.AccessSource, fields model.Fields, visit func(*model.Batch) error) error {
	if metered, ok := source.(meteredSource); ok {
		defer func() { c.done = 1 }()
		return metered.ScanMetered(ctx, func(b *model.Batch, done float64) error { c.done = done; return visit(b) })
	}
	for part := range source.Parts() {
		if err := source.Scan(ctx, part, fields, visit); err != nil {
			return err
		}
	}
	return nil
}

// OfAccesses lays out a trial's trace, in stored order.
func OfAccesses(ctx context.Context, t *model.Trial) (*Content, error) {
	source, fields := t.Accesses.Source, t.Accesses.Fields|model.FieldAddress
	if fields.Has(model.FieldHome) {
		fields |= model.FieldThread
	}
	c := &Content{Header: headerOf(t, KindAccesses)}
	if _, isMetered := source.(meteredSource); !isMetered {
		extent, err := source.Extent(ctx)
		if err != nil {
			return nil, err
		}
		c.Rows = extent.Count
	}
	if err := c.Header.setSymbols(t.Name, t.Accesses); err != nil {
		return nil, err
	}
	var present []int
	for i, column := range traceColumns {
		if fields.Has(model.FieldHome) {
			column.Name = column.monitorName
		}
		if fields.Has(column.field) {
			c.Columns, present = append(c.Columns, column.Column), append(present, i)
		}
	}
	c.groups = func(ctx context.Context, limit int, fresh func() []Values, emit func([]Values) error) error {
		var group []Values
		add := func(b *model.Batch) error {
			for from := 0; from < b.Len; {
				if group == nil {
					group = fresh()
				}
				to := min(b.Len, from+limit-len(group[0].Bits))
				for i, column := range present {
					group[i].Bits, group[i].Strings = traceColumns[column].add(group[i].Bits, b, from, to), opNames
				}
				if from = to; len(group[0].Bits) == limit {
					if err := emit(group); err != nil {
						return err
					}
					group = nil
				}
			}
			return ctx.Err()
		}
		if err := c.scan(ctx, source, fields, add); err != nil || group == nil {
			return err
		}
		return emit(group)
	}
	return c, c.setAnnex(t)
}

// OfPageCounts lays out a trial's counted pages.
func OfPageCounts(t *model.Trial) (*Content, error) {
	counts := t.PageCounts
	threads := make([]int64, len(counts.Thread))
	for i, thread := range counts.Thread {
		threads[i] = int64(thread)
	}
	table := &model.Table{Rows: len(counts.Page), Columns: []*model.Column{
		{Name: "page", Kind: model.KindUint, Uints: counts.Page},
		{Name: "thread", Kind: model.KindInt, Ints: threads},
		{Name: "count", Kind: model.KindInt, Ints: counts.Count},
	}}
	if counts.FirstSeq != nil {
		table.Columns = append(table.Columns, &model.Column{Name: "first_seq", Kind: model.KindInt, Ints: counts.FirstSeq})
	}
	c := OfTable(table)
	c.Header, c.Columns[1].Type, c.Columns[1].Shape = headerOf(t, KindPageCounts), Int32, Few
	return c, c.setAnnex(t)
}

// OfTable lays out a table.
func OfTable(t *model.Table) *Content {
	c := &Content{Header: Header{Version: Version, Kind: KindTable, Meta: t.Meta}, Rows: int64(t.Rows)}
	types := [...]Type{model.KindText: String, model.KindInt: Int64, model.KindUint: Uint64, model.KindFloat: Float64}
	for _, column := range t.Columns {
		c.Columns = append(c.Columns, Column{Name: column.Name, Type: types[column.Kind], Optional: column.Missing != nil})
		for _, text := range column.Texts {
			c.memory += BytesPerTextByte * int64(len(text)+1)
		}
	}
	c.groups = func(_ context.Context, limit int, fresh func() []Values, emit func([]Values) error) error {
		for from, to := 0, 0; from < t.Rows; from = to {
			to = groupEnd(t, from, limit)
			group := fresh()
			for i, column := range t.Columns {
				group[i].fill(column, from, to)
			}
			if err := emit(group); err != nil {
				return err
			}
		}
		return nil
	}
	return c
}

// groupEnd keeps a group of a wide or wordy table well below the size of block that is read.
func groupEnd(t *model.Table, from, limit int) int {
	to := from
	for size := 0; to < min(t.Rows, from+limit) && size < MaxBlock/4; to++ {
		for _, column := range t.Columns {
			if size += 8; column.Kind == model.KindText {
				size += len(column.Texts[to])
			}
		}
	}
	return to
}

func (v *Values) fill(c *model.Column, from, to int) {
	if c.Missing != nil {
		v.Missing = c.Missing[from:to]
	}
	switch c.Kind {
	case model.KindInt:
		v.Bits = appendBits(v.Bits, c.Ints[from:to])
	case model.KindUint:
		v.Bits = append(v.Bits, c.Uints[from:to]...)
	case model.KindFloat:
		for _, value := range c.Floats[from:to] {
			v.Bits = append(v.Bits, math.Float64bits(value))
		}
	default:
		index := map[string]uint64{}
		for _, text := range c.Texts[from:to] {
			if _, ok := index[text]; !ok {
				index[text], v.Strings = uint64(len(v.Strings)), append(v.Strings, text)
			}
			v.Bits = append(v.Bits, index[text])
		}
	}
}
