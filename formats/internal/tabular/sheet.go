// Package tabular turns rows of named columns into the model, by the same rules for every table
// format. A format supplies a [Sheet]; [Interpret] makes a trace, page counts or a table of it.
package tabular

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// BlockRows is the most rows in a Block. A few columns of that length stay in the processor's cache.
const BlockRows = 2048

// A Sheet is a table that has not been read yet.
type Sheet struct {
	Name, Format string
	Budget       *input.Budget // of the files whose rows these are
	Columns      []Column
	Parts        []Part
	Nested       []string       // columns that are left out because they hold lists or records
	Header       *native.Header // nil unless perfloom wrote the file
	// Annex reads the frames that the header promises beside the rows.
	Annex func(context.Context) ([]byte, error)

	// Decimal is the decimal mark of numbers in text, or 0 if the values must show it.
	// LikelyDecimal is then assumed if none does; if that is 0 too, the sheet is ambiguous.
	Decimal, LikelyDecimal byte
}

// A Column is a name and a way of storing values.
type Column struct {
	Name string
	Type Type
}

// Type says what a column's Vector holds.
type Type uint8

// The types of column.
const (
	Int     Type = iota // int64 bits
	Int32               // the same, sign-extended from 32 bits
	Uint                // uint64
	Float               // float64 bits
	Float32             // the same, widened from 32 bits
	Text                // what the request's Parse made of a string
	Untyped             // the same, for text that may spell numbers
	Wide                // a decimal: as Untyped if the request has a Parse, else its 64 bits if it fits in them
)

// A Part is a run of rows that can be read on its own.
type Part struct {
	File  string
	Rows  int64   // -1 if unknown
	Stats []Stats // by column; nil if there are none
	// Scan delivers the requested columns, reports the rows it drops to notes, and returns visit's
	// error unchanged. It is safe for concurrent use.
	Scan func(ctx context.Context, requests []Request, notes *input.Notes, visit func(*Block) error) error
}

// Stats is what a part says about a column of integers without being read.
type Stats struct {
	Complete bool // every row has a value
	Bounded  bool // 0 ≤ Min ≤ every value ≤ Max
	Min, Max int64
}

// A Request asks for a column.
type Request struct {
	Column int
	// Parse converts text, which it must not keep. A format may call it once for equal texts.
	Parse func([]byte) (uint64, State)
}

// State says whether a cell has a value.
type State uint8

// The states of a cell.
const (
	Present State = iota
	Missing
	Unreadable
)

// A Block is some rows of the requested columns. The receiver may change it.
type Block struct {
	Len     int
	Vectors []Vector // one per request

	Unit      string  // what positions count: "line", "row"
	First     int64   // the position of the first row
	Positions []int64 // each row's position; nil if they are consecutive
}

// A Vector has Len values, and Len states or none if every value is present.
type Vector struct {
	Values []uint64
	States []State
}

// Mark sets a row's state, making room for states at the first that is needed.
func (v *Vector) Mark(row int, state State) {
	if had := len(v.States); had <= row {
		n := max(row+1, len(v.Values))
		v.States = slices.Grow(v.States, n-had)[:n]
		clear(v.States[had:])
	}
	v.States[row] = state
}

func (v *Vector) state(row int) State {
	if row >= len(v.States) {
		return Present
	}
	return v.States[row]
}

// Reset sizes the vector for n rows that are all present.
func (v *Vector) Reset(n int) {
	v.Values, v.States = slices.Grow(v.Values[:0], n)[:n], v.States[:0]
}

func (b *Block) position(row int) int64 {
	if b.Positions != nil {
		return b.Positions[row]
	}
	return b.First + int64(row)
}

// Append adds the rows of a sheet with the same columns.
func (s *Sheet) Append(other *Sheet) {
	s.Parts = append(s.Parts, other.Parts...)
	s.Budget.Join(other.Budget)
}

// AddConstant adds a column with one value, as a partition's folder name does. A column of that name that exists stays.
func (s *Sheet) AddConstant(name, value string) {
	if slices.ContainsFunc(s.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }) {
		return
	}
	column := len(s.Columns)
	s.Columns = append(s.Columns, Column{name, Untyped})
	for i, part := range s.Parts {
		if part.Stats != nil {
			s.Parts[i].Stats = append(slices.Clip(part.Stats), Stats{})
		}
		s.Parts[i].Scan = func(ctx context.Context, requests []Request, notes *input.Notes, visit func(*Block) error) error {
			at := slices.IndexFunc(requests, func(r Request) bool { return r.Column == column })
			if at < 0 {
				return part.Scan(ctx, requests, notes, visit)
			}
			parsed, state := requests[at].Parse([]byte(value))
			var constant Vector
			return part.Scan(ctx, slices.Delete(slices.Clone(requests), at, at+1), notes, func(b *Block) error {
				constant.Reset(b.Len)
				for row := range b.Len {
					constant.Values[row] = parsed
					constant.Mark(row, state)
				}
				widened := *b
				widened.Vectors = slices.Insert(slices.Clone(b.Vectors), at, constant)
				return visit(&widened)
			})
		}
	}
}

// uniqueNames returns the columns' names, made to differ in more than letter case, and those that were repeated.
func (s *Sheet) uniqueNames() (names, repeated []string) {
	uses := map[string]int{}
	for i, c := range s.Columns {
		base := c.Name
		if base == "" {
			base = "column_" + strconv.Itoa(i+1)
		}
		name := base
		for uses[fold(name)] > 0 {
			uses[fold(base)]++
			name = base + "_" + strconv.Itoa(uses[fold(base)])
		}
		if name != base {
			repeated = append(repeated, base)
		}
		uses[fold(name)] = 1
		names = append(names, name)
	}
	return names, repeated
}

func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }
