package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Formats lists the values of [Layout.Format].
func Formats() []string { return []string{"text", "csv", "json", "markdown"} }

// ReadableRows is how many rows of a table suit text that a person reads from top to bottom.
const ReadableRows = 20

// A Layout says what part of a report to write, and how.
type Layout struct {
	Format string // one of Formats
	Table  string // write this table alone; CSV without it writes the first section's main table
	Top    int    // the most rows of each table; 0 means all

	// Brief cuts text down to the Top findings, and the commands that show more.
	Brief bool
}

// Write writes the report. Text and CSV leave the warnings out, for the caller to show apart.
func (r *Report) Write(w io.Writer, layout Layout) error {
	if !slices.Contains(Formats(), layout.Format) {
		return fmt.Errorf("--format: %q is not one of %s", layout.Format, strings.Join(Formats(), ", "))
	}
	if layout.Format == "csv" || layout.Table != "" {
		first := slices.IndexFunc(r.Sections, func(s *Section) bool { return len(s.Tables) > 0 })
		if first < 0 {
			return errors.New("this report has no tables")
		}
		layout.Table = cmp.Or(layout.Table, r.Sections[first].Tables[0].Name)
	}
	out := bufio.NewWriter(w)
	if layout.Table == "" && layout.Format == "text" {
		writeText(out, r, layout)
		return out.Flush()
	}
	if layout.Table == "" {
		writers := map[string]func(*bufio.Writer, *Report, int){"json": writeJSON, "markdown": writeMarkdown}
		writers[layout.Format](out, r, layout.Top)
		return out.Flush()
	}
	table, err := r.gather(layout.Table)
	if err != nil {
		return err
	}
	writers := map[string]func(*bufio.Writer, *Table, int){"text": writeTextTable, "csv": writeCSV, "json": writeJSONTable, "markdown": writeMarkdownTable}
	writers[layout.Format](out, table, layout.Top)
	return out.Flush()
}

// gather finds the named table, which may be qualified as "analysis.table". Where several inputs have
// one, it stacks them and adds the column "input".
func (r *Report) gather(name string) (*Table, error) {
	var known []string
	var found []*Table
	var owners []*Section
	// Some tables' names have hyphens and others underscores, and nobody should have to remember which.
	isNamed := func(own string) bool { return strings.ReplaceAll(own, "-", "_") == strings.ReplaceAll(name, "-", "_") }
	for _, s := range r.Sections {
		for _, t := range s.Tables {
			if !slices.Contains(known, t.Name) {
				known = append(known, t.Name)
			}
			if isNamed(t.Name) || isNamed(s.Analysis+"."+t.Name) {
				found, owners = append(found, t), append(owners, s)
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("--table: there is no table %q here; there are %s", name, strings.Join(known, ", "))
	case 1:
		return found[0], nil
	}
	for _, s := range owners {
		if first := owners[0].Analysis; s.Analysis != first {
			return nil, fmt.Errorf("--table: say %s.%s or %s.%s", first, name, s.Analysis, name)
		}
	}
	return stack(found, owners), nil
}

// stack renames a table's own column "input", which only the user's data can have named so.
func stack(tables []*Table, owners []*Section) *Table {
	all := &Table{Name: tables[0].Name, Title: tables[0].Title, Columns: []Column{{Name: "input", Title: "Input", Unit: UnitName}}}
	places := map[string]int{}
	for _, t := range tables {
		for _, c := range t.Columns {
			if _, isPlaced := places[c.Name]; isPlaced {
				continue
			}
			places[c.Name] = len(all.Columns)
			for all.Index(c.Name) >= 0 {
				c.Name += "_"
			}
			all.Columns = append(all.Columns, c)
		}
	}
	for i, t := range tables {
		for _, row := range t.Rows {
			cells := make([]any, len(all.Columns))
			cells[0] = owners[i].Subject
			for j, c := range t.Columns {
				cells[places[c.Name]] = row[j]
			}
			all.Rows = append(all.Rows, cells)
		}
	}
	return all
}
