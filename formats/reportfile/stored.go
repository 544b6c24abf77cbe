package reportfile

import (
	"errors"
	"math"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// These types are the file format. They mirror package report, so that renaming a Go field there
// cannot change what is stored. Adding a field needs no new version; changing one does.

type storedReport struct {
	Title    string          `msgpack:"title,omitempty"`
	Notes    string          `msgpack:"notes,omitempty"`
	Version  string          `msgpack:"perfloom,omitempty"`
	Inputs   []storedInput   `msgpack:"inputs,omitempty"`
	Sections []storedSection `msgpack:"sections,omitempty"`
	Warnings []storedWarning `msgpack:"warnings,omitempty"`
}

type storedInput struct {
	Name   string `msgpack:"name"`
	Size   int64  `msgpack:"size"`
	SHA256 string `msgpack:"sha256"`
}

type storedWarning struct {
	File  string `msgpack:"file,omitempty"`
	Place string `msgpack:"place,omitempty"`
	Text  string `msgpack:"text"`

	Severity model.Severity `msgpack:"severity,omitempty"`
}

type storedSection struct {
	Analysis    string            `msgpack:"analysis"`
	Title       string            `msgpack:"title"`
	Subject     string            `msgpack:"subject,omitempty"`
	Group       string            `msgpack:"group,omitempty"`
	Paths       []string          `msgpack:"paths,omitempty"`
	Options     map[string]string `msgpack:"options,omitempty"`
	NameOptions []string          `msgpack:"name_options,omitempty"`
	Private     []string          `msgpack:"private,omitempty"`
	Findings    []storedFinding   `msgpack:"findings,omitempty"`
	Tables      []storedTable     `msgpack:"tables,omitempty"`
	Charts      []storedChart     `msgpack:"charts,omitempty"`
	Warnings    []storedWarning   `msgpack:"warnings,omitempty"`
}

type storedFinding struct {
	Kind     report.FindingKind `msgpack:"kind"`
	Text     string             `msgpack:"text"`
	Effect   float64            `msgpack:"effect,omitempty"`
	Measure  string             `msgpack:"measure,omitempty"`
	Next     string             `msgpack:"next,omitempty"`
	Evidence string             `msgpack:"evidence,omitempty"`
	Basis    report.Basis       `msgpack:"basis,omitempty"`
	Cost     *storedCost        `msgpack:"cost,omitempty"`
}

type storedCost struct {
	Share   float64         `msgpack:"share"`
	Of      report.Resource `msgpack:"of"`
	Seconds float64         `msgpack:"seconds,omitempty"`
	Joules  float64         `msgpack:"joules,omitempty"`
	Basis   report.Basis    `msgpack:"basis,omitempty"`
	Loss    string          `msgpack:"loss,omitempty"`
}

type storedChart struct {
	Name   string           `msgpack:"name"`
	Kind   report.ChartKind `msgpack:"kind"`
	Title  string           `msgpack:"title"`
	Note   string           `msgpack:"note,omitempty"`
	Table  string           `msgpack:"table"`
	X      string           `msgpack:"x"`
	Y      []string         `msgpack:"y"`
	Series string           `msgpack:"series,omitempty"`
	Value  string           `msgpack:"value,omitempty"`
	Rows   string           `msgpack:"rows,omitempty"`

	Low      string `msgpack:"low,omitempty"`
	High     string `msgpack:"high,omitempty"`
	LogX     bool   `msgpack:"log_x,omitempty"`
	LogY     bool   `msgpack:"log_y,omitempty"`
	Diagonal bool   `msgpack:"diagonal,omitempty"`
	Front    string `msgpack:"front,omitempty"`
}

type storedTable struct {
	Name    string         `msgpack:"name"`
	Title   string         `msgpack:"title"`
	Note    string         `msgpack:"note,omitempty"`
	Detail  bool           `msgpack:"detail,omitempty"`
	Columns []storedColumn `msgpack:"columns"`
}

// A storedColumn holds its cells, because columns compress far better than rows.
type storedColumn struct {
	Name  string      `msgpack:"name"`
	Title string      `msgpack:"title,omitempty"`
	Unit  report.Unit `msgpack:"unit,omitempty"`
	Help  string      `msgpack:"help,omitempty"`
	Cells []any       `msgpack:"cells"`
}

func each[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func storeWarning(w model.Warning) storedWarning { return storedWarning(w) }
func loadWarning(w storedWarning) model.Warning  { return model.Warning(w) }

func storeFinding(f report.Finding) storedFinding {
	stored := storedFinding{f.Kind, f.Text, f.Effect, f.Measure, f.Next, f.Evidence, f.Basis, nil}
	if f.Cost != (report.Cost{}) {
		stored.Cost = (*storedCost)(&f.Cost)
	}
	return stored
}

func loadFinding(f storedFinding) report.Finding {
	loaded := report.Finding{Kind: f.Kind, Text: f.Text, Effect: f.Effect, Measure: f.Measure, Next: f.Next, Evidence: f.Evidence, Basis: f.Basis}
	if f.Cost != nil {
		loaded.Cost = report.Cost(*f.Cost)
	}
	return loaded
}

func storeReport(r *report.Report) storedReport {
	return storedReport{
		Title: r.Title, Notes: r.Notes, Version: r.Version,
		Inputs:   each(r.Inputs, func(in report.Input) storedInput { return storedInput(in) }),
		Warnings: each(r.Warnings, storeWarning),
		Sections: each(r.Sections, func(s *report.Section) storedSection {
			return storedSection{
				Analysis: s.Analysis, Title: s.Title, Subject: s.Subject, Group: s.Group, Paths: s.Paths, Options: s.Options, NameOptions: s.NameOptions, Private: s.Private,
				Findings: each(s.Findings, storeFinding),
				Charts:   each(s.Charts, func(c report.Chart) storedChart { return storedChart(c) }),
				Tables:   each(s.Tables, storeTable),
				Warnings: each(s.Warnings, storeWarning),
			}
		}),
	}
}

func storeTable(t *report.Table) storedTable {
	stored := storedTable{Name: t.Name, Title: t.Title, Note: t.Note, Detail: t.Detail}
	for i, c := range t.Columns {
		cells := each(t.Rows, func(row []any) any { return row[i] })
		stored.Columns = append(stored.Columns, storedColumn{c.Name, c.Title, c.Unit, c.Help, cells})
	}
	return stored
}

func (r storedReport) load() (*report.Report, error) {
	loaded := &report.Report{
		Title: r.Title, Notes: r.Notes, Version: r.Version,
		Inputs:   each(r.Inputs, func(in storedInput) report.Input { return report.Input(in) }),
		Warnings: each(r.Warnings, loadWarning),
	}
	for _, s := range r.Sections {
		section := &report.Section{
			Analysis: s.Analysis, Title: s.Title, Subject: s.Subject, Group: s.Group, Paths: s.Paths, Options: s.Options, NameOptions: s.NameOptions, Private: s.Private,
			Findings: each(s.Findings, loadFinding),
			Charts:   each(s.Charts, func(c storedChart) report.Chart { return report.Chart(c) }),
			Warnings: each(s.Warnings, loadWarning),
		}
		for _, t := range s.Tables {
			table, err := t.load()
			if err != nil {
				return nil, err
			}
			section.Tables = append(section.Tables, table)
		}
		loaded.Sections = append(loaded.Sections, section)
	}
	return loaded, nil
}

func (t storedTable) load() (*report.Table, error) {
	table := &report.Table{Name: t.Name, Title: t.Title, Note: t.Note, Detail: t.Detail}
	if len(t.Columns) == 0 {
		return nil, errors.New("a table has no columns")
	}
	for _, c := range t.Columns {
		if len(c.Cells) != len(t.Columns[0].Cells) {
			return nil, errors.New("a table's columns differ in length")
		}
		table.Columns = append(table.Columns, report.Column{Name: c.Name, Title: c.Title, Unit: c.Unit, Help: c.Help})
	}
	for row := range t.Columns[0].Cells {
		cells := make([]any, len(t.Columns))
		for i, c := range t.Columns {
			var ok bool
			if cells[i], ok = loadCell(c.Cells[row], c.Unit); !ok {
				return nil, errors.New("a cell is neither a number nor text")
			}
		}
		table.Add(cells...)
	}
	return table, nil
}

// loadCell restores an integer's type, which msgpack does not keep: addresses are unsigned.
func loadCell(cell any, unit report.Unit) (any, bool) {
	switch v := cell.(type) {
	case int64:
		if unit == report.UnitAddress && v >= 0 {
			return uint64(v), true
		}
	case uint64:
		if unit != report.UnitAddress && v <= math.MaxInt64 {
			return int64(v), true
		}
	case nil, float64, string:
	default:
		return nil, false
	}
	return cell, true
}
