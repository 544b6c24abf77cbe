package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// A Table is measured runs, a row each, whose columns have roles.
type Table struct {
	Name     string // the input as the user knows it
	Rows     int
	Columns  []*Column
	Warnings []model.Warning // [Table.AddRoles] passes them on

	picks  []pick
	trials []int // by row; nil if the input is a table
}

// Trial returns the position among the input's trials of the one that a row came from. The shape must be AsGiven.
func (t *Table) Trial(row int) int { return t.trials[row] }

// A Column is one quantity or label of the runs.
type Column struct {
	Name string
	Role Role
	Why  string // the reason for Role

	// Values are in base units: seconds, hertz, volts, watts, joules, and fractions for utilisation.
	// A missing one is NaN. They are nil if the column holds text.
	Values []float64
	// Scale turns a number as the input wrote it into one of Values: 1e6 for freq_mhz.
	Scale float64

	Component string // of power or energy: "system", "cpu", "memory" or "gpu"; empty if the name does not say
	Metric    string // the common name of a known event, such as "instructions" for PAPI_TOT_INS
	Note      string // what a high value of a known counter suggests, in whole sentences

	source     *model.Column
	aliases    []string // further names that flags may use
	preference int      // among columns of one role, the highest is picked
	settled    bool     // its role is certain, and its values are in base units
	dropped    bool     // by --ignore
	computed   bool     // it follows from other columns
}

// Text returns a cell as the input gave it, or "" if it is missing.
func (c *Column) Text(row int) string {
	if c.source.Kind == model.KindFloat && math.IsNaN(c.source.Floats[row]) {
		return ""
	}
	return c.source.Text(row)
}

// Varies reports whether the column has two different texts, or two different numbers that are not missing.
func (c *Column) Varies() bool {
	if c.Values == nil {
		return slices.ContainsFunc(c.source.Texts, func(text string) bool { return text != c.source.Texts[0] })
	}
	first := slices.IndexFunc(c.Values, stats.IsKnown)
	return first >= 0 && slices.ContainsFunc(c.Values, func(v float64) bool { return stats.IsKnown(v) && v != c.Values[first] })
}

// Column returns the column with that name in any letter case, or else that common or native event name, or nil.
func (t *Table) Column(name string) *Column {
	for _, matches := range []func(*Column) bool{
		func(c *Column) bool { return strings.EqualFold(strings.TrimSpace(c.Name), name) || c.Name == name },
		func(c *Column) bool {
			return slices.ContainsFunc(c.aliases, func(alias string) bool { return strings.EqualFold(alias, name) })
		},
		func(c *Column) bool { return c.Metric != "" && strings.EqualFold(c.Metric, name) },
	} {
		if i := slices.IndexFunc(t.Columns, matches); i >= 0 {
			return t.Columns[i]
		}
	}
	return nil
}

// All returns the columns that have any of the roles, in the table's order.
func (t *Table) All(roles ...Role) (columns []*Column) {
	for _, c := range t.Columns {
		if slices.Contains(roles, c.Role) {
			columns = append(columns, c)
		}
	}
	return columns
}

// First returns the best column of the first role that has any, or nil: the whole run's time
// before a part's, and the system's power before a component's.
func (t *Table) First(roles ...Role) *Column {
	for _, role := range roles {
		if columns := t.All(role); len(columns) > 0 {
			return slices.MaxFunc(columns, func(a, b *Column) int { return cmp.Compare(a.preference, b.preference) })
		}
	}
	return nil
}

// Named returns the column that a flag names, or an error that lists those there are.
func (t *Table) Named(flag, name string) (*Column, error) {
	if c := t.Column(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("--%s: %s has no column %s, only %s", flag, t.Name, measure.Name(name), listNames(t.Columns))
}

// Pick returns the column of numbers that a flag names. If name is empty it is [Table.First]
// of the roles, and the choice is noted for [Table.AddRoles].
func (t *Table) Pick(flag, name string, roles ...Role) (*Column, error) {
	if name != "" {
		c, err := t.Named(flag, name)
		if err == nil && c.Values == nil {
			return nil, fmt.Errorf("--%s: %s holds text, not numbers", flag, measure.Name(c.Name))
		}
		return c, err
	}
	c := t.First(roles...)
	if c == nil {
		words := make([]string, len(roles))
		for i, role := range roles {
			words[i] = string(role)
		}
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, File: t.Name, Cause: "no column looks like " + strings.Join(words, " or "),
			Remedy: fmt.Sprintf("Name one with --%s; there are %s.", flag, listNames(t.Columns)),
		}
	}
	t.Picked(flag, c)
	return c, nil
}

// A pick is the columns that were chosen for one flag.
type pick struct {
	flag  string
	names []string
}

// Picked notes that the analysis chose a column for a flag that was left out.
func (t *Table) Picked(flag string, c *Column) {
	at := slices.IndexFunc(t.picks, func(p pick) bool { return p.flag == flag })
	if at < 0 {
		at, t.picks = len(t.picks), append(t.picks, pick{flag: flag})
	}
	if p, name := &t.picks[at], measure.Name(c.Name); !slices.Contains(p.names, name) {
		p.names = append(p.names, name)
	}
}

// Match returns the column that holds the same as c of another table, or nil: freq_ghz for freq_mhz.
func (t *Table) Match(c *Column) *Column {
	if found := t.Column(c.Name); found != nil {
		return found
	}
	if c.Metric != "" {
		if found := t.Column(c.Metric); found != nil {
			return found
		}
	}
	if slices.Contains([]Role{Label, Parameter, Counter, Utilisation, Throughput, Derived, Ignored}, c.Role) {
		return nil
	}
	same := slices.DeleteFunc(t.All(c.Role), func(other *Column) bool { return other.Component != c.Component })
	if len(same) != 1 {
		return nil
	}
	return same[0]
}

// A Group is the rows that agree in some columns.
type Group struct {
	Name string // their values that are not missing, joined by ", "
	Rows []int
}

// Groups splits the rows by the columns, in order of appearance. Nil columns are skipped; with none there is one group.
func (t *Table) Groups(columns ...*Column) (groups []Group) {
	places := map[string]int{}
	var cells []string
	for row := range t.Rows {
		cells = cells[:0]
		for _, c := range columns {
			if c != nil {
				cells = append(cells, c.Text(row))
			}
		}
		key := strings.Join(cells, "\x00")
		place, seen := places[key]
		if !seen {
			place = len(groups)
			places[key], groups = place, append(groups, Group{Name: strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), ", ")})
		}
		groups[place].Rows = append(groups[place].Rows, row)
	}
	return groups
}

// AddRoles appends the table "roles", the table's warnings, and a note of the columns that were picked.
func (t *Table) AddRoles(section *report.Section) {
	roles := &report.Table{
		Name: "roles", Title: "Roles of the columns", Note: "--roles COLUMN=ROLE changes one.",
		Columns: []report.Column{{Name: "column", Title: "Column", Unit: report.UnitName}, {Name: "role", Title: "Role"}, {Name: "why", Title: "Why"}},
	}
	for _, c := range t.Columns {
		roles.Add(c.Name, string(c.Role), c.Why)
	}
	section.Tables = append(section.Tables, roles)
	section.Warnings = append(section.Warnings, t.Warnings...)
	var picks []string
	for _, p := range t.picks {
		picks = append(picks, strings.Join(p.names, " and ")+" for --"+p.flag)
	}
	if picks != nil {
		section.Warnings = append(section.Warnings, model.Warning{Text: "Picked " + strings.Join(picks, ", ") + ".", Severity: model.SeverityNote})
	}
}

func (t *Table) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, model.Warning{Text: fmt.Sprintf(format, args...)})
}

func listNames(columns []*Column) string {
	return measure.NamesOf(columns, 20, func(c *Column) string { return c.Name })
}
