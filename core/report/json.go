package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/perfloom/perfloom/core/model"
)

// jsonVersion changes only if a key changes its meaning.
const jsonVersion = 1

type object = map[string]any

func writeJSON(w *bufio.Writer, r *Report, top int) {
	writeIndented(w, object{
		"version": jsonVersion, "title": r.Title, "notes": r.Notes, "perfloom": r.Version,
		"inputs": each(r.Inputs, inputJSON), "warnings": each(r.Warnings, warningJSON), "ranking": r.Ranking(),
		"sections": each(r.Sections, func(s *Section) object {
			section := sectionJSON(s)
			section["tables"] = each(s.Tables, func(t *Table) object {
				table := tableJSON(t)
				table["rows"] = rowsJSON(t.Head(top))
				return table
			})
			return section
		}),
	})
}

func writeJSONTable(w *bufio.Writer, t *Table, top int) { writeIndented(w, rowsJSON(t.Head(top))) }

// writeIndented leaves write errors to w. Encoding cannot fail, since cells are finite.
func writeIndented(w *bufio.Writer, value any) {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value)
}

func inputJSON(in Input) object { return object{"name": in.Name, "size": in.Size, "sha256": in.SHA256} }

func warningJSON(w model.Warning) object {
	return object{"file": w.File, "place": w.Place, "text": w.Text, "severity": w.Severity.Label()}
}

// sectionJSON has all but the tables and charts.
func sectionJSON(s *Section) object {
	options := s.Options
	if options == nil {
		options = map[string]string{}
	}
	return object{
		"analysis": s.Analysis, "title": s.Title, "subject": s.Subject, "options": options, "command": s.Command(),
		"warnings": each(s.Warnings, warningJSON),
		"findings": each(s.Findings, func(f Finding) object {
			return object{
				"kind": f.Kind, "text": f.Text, "effect": normalCell(f.Effect), "measure": f.Measure,
				"next": f.Next, "evidence": f.Evidence, "basis": f.Basis, "cost": costJSON(f.Cost),
			}
		}),
	}
}

// tableJSON has all but the rows.
func tableJSON(t *Table) object {
	return object{
		"name": t.Name, "title": t.Title, "note": t.Note, "detail": t.Detail, "total_rows": len(t.Rows),
		"columns": each(t.Columns, func(c Column) object {
			return object{"name": c.Name, "title": c.heading(), "unit": c.Unit, "help": c.Help}
		}),
	}
}

// rowsJSON writes each row as an object whose keys are in column order.
func rowsJSON(t *Table) []json.RawMessage {
	keys := each(t.Columns, func(c Column) []byte { return quoteJSON(c.Name) })
	return each(t.Rows, func(row []any) json.RawMessage {
		members := make([][]byte, len(row))
		for i, cell := range row {
			members[i] = fmt.Appendf(nil, "%s:%s", keys[i], cellJSON(cell, t.Columns[i].Unit))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
	})
}

func cellJSON(cell any, unit Unit) []byte {
	if cell == nil {
		return []byte("null")
	}
	// Addresses are hex strings, because most JSON readers would round them.
	if _, isText := cell.(string); isText || unit == UnitAddress {
		return quoteJSON(exactCell(cell, unit))
	}
	return []byte(exactCell(cell, unit))
}

func quoteJSON(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// each maps a slice, and never returns nil, which JSON would write as null.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
