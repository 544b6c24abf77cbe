// Package report holds results as data: findings, typed tables, chart descriptions and warnings.
// It renders them as text, CSV, JSON, Markdown and ECharts options.
//
// A report may come from a stranger, so it never holds markup, code or raw chart options.
// Text from the user's data appears only in cells of a [UnitName] column, or between backticks in
// any other string. That is what lets a shared report mask names.
package report

import "github.com/perfloom/perfloom/core/model"

// A Report is the sections of one or more analyses, with what is needed to reproduce them.
type Report struct {
	Title    string
	Notes    string
	Version  string // of the perfloom that made it
	Inputs   []Input
	Sections []*Section
	Warnings []model.Warning // from reading the inputs
}

// An Input identifies a file that a report was made from.
type Input struct {
	Name   string
	Size   int64
	SHA256 string // in hex
}

// A Section is the result of one analysis.
type Section struct {
	Analysis string            // the command's name
	Title    string            // the analysis in words
	Subject  string            // the input it is about
	Group    string            // the Subject of the runs that this one is among; may be empty
	Paths    []string          // what the user named, if that is not Subject
	Options  map[string]string // the options that differ from the defaults, by flag name

	// NameOptions lists the options whose values are names from the user's data.
	NameOptions []string
	// Private lists the hosts and users that may stand within names. Sharing replaces them, and drops the list.
	Private []string

	Findings []Finding // most important first
	Tables   []*Table  // the first is the main one
	Charts   []Chart
	Warnings []model.Warning
}

// Table returns the table with that name, or nil.
func (s *Section) Table(name string) *Table {
	for _, t := range s.Tables {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// AddOptions records the options that the inputs were read with, except those that the section has set itself.
func (s *Section) AddOptions(options map[string]string) {
	if s.Options == nil {
		s.Options = map[string]string{}
	}
	for name, value := range options {
		if _, isSet := s.Options[name]; !isSet {
			s.Options[name] = value
		}
	}
}

// A Finding is one thing worth knowing, and what to do about it.
type Finding struct {
	Kind     FindingKind
	Text     string  // one or two sentences that give the size of the effect
	Effect   float64 // that size as a fraction
	Measure  string  // what Effect is a fraction of, in a few words: "of remote accesses"; empty hides Effect
	Next     string  // the next step; may be empty
	Evidence string  // the name of a chart or table in the same section
	Basis    Basis
	Cost     Cost // of a problem; it ranks them
}

// FindingKind ranks findings across analyses: problems, then insights, then notes.
type FindingKind string

// The kinds of finding.
const (
	Problem FindingKind = "problem" // a cost that the user can remove
	Insight FindingKind = "insight" // how the program behaves
	Note    FindingKind = "note"    // supporting detail, left out of the overview
)

// Basis says how a figure came about.
type Basis string

// The bases of a figure.
const (
	Counted   Basis = ""          // straight from the data
	Simulated Basis = "simulated" // from replaying the data through a model, such as a cache
	Estimated Basis = "estimate"  // from a formula with assumed constants
)

// A Chart describes a picture of one table.
type Chart struct {
	Name  string // unique among the section's charts and tables
	Kind  ChartKind
	Title string
	Note  string
	Table string

	// X, Y, Series and Value name columns; each kind says which it uses.
	X      string
	Y      []string
	Series string
	Value  string

	Rows string // for AddressMap and Timeline, the name of the table that describes its rows

	Low, High  string // for Curve, the columns that bound a band around the line
	LogX, LogY bool   // for Curve and Scatter; an axis with a value of zero or less stays linear
	Diagonal   bool   // for Scatter: both axes span the same range, and a line shows where X equals Y
	Front      string // for Scatter, a column that marks the points to join: any cell but missing, 0, "" or "no"
}

// ChartKind selects how a chart is drawn.
type ChartKind string

// The kinds of chart.
const (
	// Bar has a category per X value, and a series per Y column or, with one Y, per value of Series.
	Bar ChartKind = "bar"
	// StackedBar is Bar with its series stacked.
	StackedBar ChartKind = "stacked-bar"
	// Line is laid out as Bar: X values are evenly spaced, in the order they first appear.
	Line ChartKind = "line"
	// Heatmap colours the cell at X and Y[0] by Value. Numeric axes are sorted; others keep their order.
	Heatmap ChartKind = "heatmap"
	// Tree draws rows in pre-order: X is the depth, from 0, and Y[0] the label.
	Tree ChartKind = "tree"
	// AddressMap has time across and addresses down. X is the column, below [MapColumns]; Y is the row, the
	// busiest thread, that thread's accesses and the accesses within a pattern; Value is all accesses.
	// The table Rows has a row for each row of the map, whose first cells are its first and last address and its object.
	AddressMap ChartKind = "address-map"
	// Flame draws a call tree's rows in pre-order: X is the depth, from 0, Y[0] the name and Value the
	// inclusive cost. Series may name a column of changes in cost, which then colour the frames.
	Flame ChartKind = "flame"
	// Scatter has a point at the numbers X and Y[0], coloured by Series and labelled by Value.
	Scatter ChartKind = "scatter"
	// Curve has a line through the numbers X and Y[0] for each value of Series. Value may name a column of
	// measurements, which are drawn as dots; beyond a series' first and last dot its line is dashed.
	// A row may lack either number, and rows may come in any order.
	Curve ChartKind = "curve"
	// Timeline draws marks, whose columns are kind, row, level, start, end, name, entity, count and value. The table
	// Rows has the columns row, kind, rank, thread, name, unit, levels, start, end, work and waiting.
	Timeline ChartKind = "timeline"
	// History draws a small chart for each series, with a line for each split. Its table has the columns series, split,
	// position, value, level, number (of a change that starts there), direction, verdict, commit and date.
	History ChartKind = "history"
)

// MapColumns is the width of an [AddressMap].
const MapColumns = 128
