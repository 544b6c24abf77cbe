package report

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"strings"
)

// How many rows of a table the page shows. An HTML file also holds each table as CSV, and must stay small.
const (
	viewRows             = 1000
	standaloneDetailRows = 100
	largestPlainCSV      = 16 << 10 // in bytes
)

// View returns the JSON that the page draws: cells as people read them, and ECharts options.
// It is made afresh whenever a report is shown, and is safe inside a script element. Its layout is the
// page's own and may change; other programs should use [Report.Write] with the format "json".
//
// standalone adds each table as CSV, for an HTML file that has no core to ask.
func (r *Report) View(standalone bool) ([]byte, error) {
	return json.Marshal(object{
		"title": r.Title, "notes": r.Notes, "perfloom": r.Version,
		"inputs": each(r.Inputs, inputJSON), "warnings": each(r.Warnings, warningJSON), "ranking": r.Ranking(),
		"sections": each(r.Sections, func(s *Section) object {
			section := sectionJSON(s)
			section["group"] = s.Group
			section["tables"] = each(s.Tables, func(t *Table) object { return tableView(t, standalone) })
			section["charts"] = each(s.Charts, func(c Chart) object {
				options, unit := chartOptions(c, s.Table(c.Table))
				return object{
					"name": c.Name, "kind": c.Kind, "title": c.Title, "note": c.Note, "table": c.Table,
					"unit": unit, "options": options, "map": mapView(c, s), "flame": flameView(c, s.Table(c.Table)),
					"timeline": timelineView(c, s), "plot": plotView(c, s.Table(c.Table)), "history": historyView(c, s.Table(c.Table)),
				}
			})
			return section
		}),
	})
}

func tableView(t *Table, standalone bool) object {
	view := tableJSON(t)
	shown := t.Head(viewRows)
	if standalone && t.Detail {
		shown = t.Head(standaloneDetailRows)
	}
	view["cells"] = each(shown.Rows, func(row []any) []string {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = readableCell(cell, t.Columns[i].Unit)
		}
		return cells
	})
	// Values are for sorting and for showing a number in full: JSON numbers, or hex for addresses.
	view["values"] = each(shown.Rows, func(row []any) []json.RawMessage {
		values := make([]json.RawMessage, len(row))
		for i, cell := range row {
			if _, isText := cell.(string); isText {
				cell = nil
			}
			values[i] = cellJSON(cell, t.Columns[i].Unit)
		}
		return values
	})
	if standalone {
		var text strings.Builder
		w := bufio.NewWriter(&text)
		writeCSV(w, t, 0)
		_ = w.Flush() // a Builder cannot fail
		if text.Len() > largestPlainCSV {
			view["gzippedCSV"] = gzipped(text.String())
		} else {
			view["csv"] = text.String()
		}
	}
	return view
}

func gzipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a Buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}
