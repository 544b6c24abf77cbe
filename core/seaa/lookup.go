package seaa

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/perfloom/perfloom/core/internal/rulefile"
)

// A lookup gives attributes to whatever has one exact value of its key.
type lookup struct {
	key     string
	columns []string
	rows    map[string][]string
}

// ParseLookup reads a table whose first column is headed by an attribute, such as name, rank or a
// parameter, and whose other columns are the attributes to give. Commas, semicolons or tabs separate
// cells. Its errors are [*SyntaxError].
func ParseLookup(text string) (*Rules, error) {
	reader := newCellReader(text)
	var l *lookup
	var headings []string
	for {
		cells, err := reader.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, &SyntaxError{malformed.StartLine, malformed.Err.Error()}
		}
		if errors.Is(err, io.EOF) {
			break
		}
		line, _ := reader.FieldPos(0)
		for i, cell := range cells {
			cells[i] = strings.Join(strings.FieldsFunc(cell, isBlank), " ") // as in regions' names
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		switch {
		case len(cells) == 0:
		case l != nil:
			err = l.addRow(cells, headings)
		case len(filled(cells)) > 1: // a single cell is a title, or Excel's sep=
			headings = cells
			l, err = newLookup(filled(cells))
		}
		if err != nil {
			return nil, &SyntaxError{line, err.Error()}
		}
	}
	if l == nil || len(l.rows) == 0 {
		return nil, &SyntaxError{1, "the table needs a row of headings, as in name,component, and at least one row of values"}
	}
	return &Rules{lookups: []*lookup{l}}, nil
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == 0 }

func filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
}

func newCellReader(text string) *csv.Reader {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(rulefile.Unpasted(text))
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord, reader.Comment = -1, '#'
	for line := range strings.Lines(text) {
		if at := strings.IndexAny(line, ",;\t"); at >= 0 && line[0] != '#' {
			reader.Comma = rune(line[at])
			break
		}
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	return reader
}

func newLookup(headings []string) (*lookup, error) {
	if len(appendNew(nil, headings...)) < len(headings) {
		return nil, errors.New("the headings must all be different, as in name,component")
	}
	return &lookup{key: embeddedSpelling(headings[0]), columns: headings[1:], rows: map[string][]string{}}, nil
}

// addRow passes over the empty columns that spreadsheets leave, which have no heading.
func (l *lookup) addRow(cells, headings []string) error {
	row := make([]string, 0, len(l.columns)+1)
	for i, cell := range cells {
		switch {
		case i >= len(headings):
			return fmt.Errorf("it has %d cells under %d headings. Put a name with commas in double quotes", len(cells), len(headings))
		case headings[i] != "":
			row = append(row, cell)
		case cell != "":
			return fmt.Errorf("%q is in column %d, which has no heading", cell, i+1)
		}
	}
	if row[0] == "" {
		return fmt.Errorf("it has values but no %q, which as the first column is the key", l.key)
	}
	if earlier, repeated := l.rows[row[0]]; repeated && !slices.Equal(earlier, row[1:]) {
		return fmt.Errorf("%q already has a row, with other values. The first column, %q, is the key", row[0], l.key)
	}
	l.rows[row[0]] = row[1:]
	return nil
}
