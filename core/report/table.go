package report

import (
	"fmt"
	"math"
	"reflect"
)

// A Table is typed rows with units.
type Table struct {
	Name    string // scripts rely on it
	Title   string
	Note    string // how to read the table, and its caveats
	Detail  bool   // long or auxiliary: shown only when asked for
	Columns []Column
	Rows    [][]any // a cell is nil (missing), int64, uint64, a finite float64 or string
}

// MetadataTable is the name of the table that lists an input's metadata, as the columns key and value.
const MetadataTable = "metadata"

// A Column describes the cells at one position of every row.
type Column struct {
	Name  string // scripts rely on it
	Title string // for people; defaults to Name. If Name is the user's text, Title must hold it between backticks
	Unit  Unit
	Help  string // one sentence; may be empty
}

// heading returns the column's title for people.
func (c Column) heading() string {
	if c.Title != "" {
		return c.Title
	}
	return c.Name
}

// Unit says what a column's values mean. Values are always in base units.
type Unit string

// The units of a column.
const (
	UnitText     Unit = ""         // perfloom's own words
	UnitName     Unit = "name"     // text from the user's data
	UnitID       Unit = "id"       // an integer that labels something, such as a thread
	UnitAddress  Unit = "address"  // a uint64, written in hex in every format
	UnitCount    Unit = "count"    // a number of things
	UnitNumber   Unit = "number"   // any other number
	UnitFraction Unit = "fraction" // 0.05 is shown as 5%
	UnitRatio    Unit = "ratio"    // 1.5 is shown as 1.50×
	UnitBytes    Unit = "bytes"
	UnitSeconds  Unit = "seconds"
)

// Add appends a row. It takes nil and any integer, float or string type; NaN and infinities become missing.
// It panics on another type or a wrong number of cells, which are programming errors.
func (t *Table) Add(cells ...any) {
	if len(cells) != len(t.Columns) {
		panic(fmt.Sprintf("report: table %s has %d columns, not %d", t.Name, len(t.Columns), len(cells)))
	}
	for i, cell := range cells {
		cells[i] = normalCell(cell)
	}
	t.Rows = append(t.Rows, cells)
}

// Index returns the position of the named column, or -1.
func (t *Table) Index(column string) int {
	for i, c := range t.Columns {
		if c.Name == column {
			return i
		}
	}
	return -1
}

// Head returns the table cut to its first n rows, sharing them. Zero means all.
func (t *Table) Head(n int) *Table {
	head := *t
	if n > 0 && n < len(t.Rows) {
		head.Rows = t.Rows[:n:n]
	}
	return &head
}

func normalCell(cell any) any {
	switch cell.(type) {
	case nil, int64, uint64, string:
		return cell
	}
	switch v := reflect.ValueOf(cell); {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		if f := v.Float(); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return f
		}
		return nil
	case v.Kind() == reflect.String:
		return v.String()
	}
	panic(fmt.Sprintf("report: a cell cannot hold a %T", cell))
}
