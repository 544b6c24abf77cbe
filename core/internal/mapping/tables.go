package mapping

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	chartRows  = 12
	pivotLines = 32
)

func descending(a, b float64) int { return cmp.Compare(b, a) }

// keyColumns come first. One whose name a figure's column has, such as "calls", gets a prefix.
func (s *study) keyColumns(figures ...report.Column) (columns []report.Column) {
	for _, key := range s.Mapped.Keys {
		name := key
		for slices.ContainsFunc(slices.Concat(figures, columns), func(c report.Column) bool { return c.Name == name }) {
			name = "key_" + name
		}
		columns = append(columns, report.Column{Name: name, Title: measure.Name(name), Unit: report.UnitName})
	}
	return append(columns, figures...)
}

func (s *study) keyCells(entity int) (cells []any) {
	for _, value := range s.Mapped.Entities[entity].Values {
		cells = append(cells, value)
	}
	return cells
}

func (s *study) addEntities(section *report.Section) {
	unit := s.Metric.ColumnUnit()
	table := &report.Table{Name: "entities", Title: "With the mapping", Note: "Sums over all threads.", Columns: s.keyColumns(
		report.Column{Name: "calls", Title: "Calls", Unit: report.UnitCount},
		report.Column{Name: "exclusive", Title: "Exclusive", Unit: unit},
		report.Column{Name: "share", Title: "Share of all", Unit: report.UnitFraction},
		report.Column{Name: "inclusive", Title: "Inclusive", Unit: unit, Help: "With everything that it calls, counted once."},
		report.Column{Name: "inclusive_is", Title: "Inclusive is", Help: "Without complete call paths, an entity's inclusive cost may have only a lower bound."},
		report.Column{Name: "regions", Title: "Regions", Unit: report.UnitCount},
	)}
	largest := s.newLargest("largest-entities")
	for _, id := range s.order {
		entity, timer, certainty := s.Mapped.Entities[id], &s.Timers[id], "exact"
		if entity.AtLeast {
			certainty = "at least"
		} else if fidelity := cmp.Or(s.Metric.InclusiveFidelity, s.Metric.Fidelity); fidelity != model.Measured {
			certainty = string(fidelity)
		}
		table.Add(append(s.keyCells(id), costs.Calls(timer), s.exclusive[id], measure.Share(s.exclusive[id], s.total),
			costs.Sum(timer.Inclusive[s.Metric.Index]), certainty, len(entity.Sources))...)
		largest.Add(entity.Name(), s.exclusive[id])
	}
	section.Tables = append(section.Tables, table)
	addBars(section, largest, "entities-chart", "With the mapping")
}

func (s *study) newLargest(name string) *report.Table {
	return &report.Table{Name: name, Title: "The largest", Detail: true, Columns: []report.Column{
		{Name: "name", Title: "Name", Unit: report.UnitName}, {Name: "exclusive", Title: "Exclusive", Unit: s.Metric.ColumnUnit()},
	}}
}

func addBars(section *report.Section, largest *report.Table, name, title string) {
	slices.SortStableFunc(largest.Rows, func(a, b []any) int {
		x, _ := a[1].(float64)
		y, _ := b[1].(float64)
		return descending(x, y)
	})
	largest.Title = title + ": the largest"
	section.Tables = append(section.Tables, largest.Head(chartRows))
	section.Charts = append(section.Charts, report.Chart{Name: name, Kind: report.Bar, Title: title, Table: largest.Name, X: "name", Y: []string{"exclusive"}})
}

func (s *study) addRegions(section *report.Section) {
	type row struct {
		region, entity int
		exclusive      float64
	}
	var rows []row
	byRegion := make([]float64, len(s.Original.Regions))
	for entity := range s.Mapped.Entities {
		for _, source := range s.Mapped.Entities[entity].Sources {
			rows = append(rows, row{int(source.Region), entity, source.Exclusive[s.Metric.Index]})
			byRegion[source.Region] += source.Exclusive[s.Metric.Index]
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return descending(a.exclusive, b.exclusive) })
	table := &report.Table{Name: "regions", Title: "Without the mapping", Note: "Each region, and where its exclusive cost goes.", Columns: []report.Column{
		{Name: "region", Title: "Region", Unit: report.UnitName},
		{Name: "entity", Title: "Goes to", Unit: report.UnitName},
		{Name: "exclusive", Title: "Exclusive", Unit: s.Metric.ColumnUnit()},
		{Name: "share", Title: "Share of all", Unit: report.UnitFraction},
	}}
	for _, r := range rows {
		table.Add(s.Original.Regions[r.region].Name, s.Regions[r.entity].Name, r.exclusive, measure.Share(r.exclusive, s.total))
	}
	section.Tables = slices.Insert(section.Tables, 1, table)
	largest := s.newLargest("largest-regions")
	for region, exclusive := range byRegion {
		largest.Add(s.Original.Regions[region].Key(), exclusive)
	}
	addBars(section, largest, "regions-chart", "Without the mapping")
}

// addPivot crosses the first two keys, adding up over any others.
func (s *study) addPivot(section *report.Section) {
	if len(s.Mapped.Keys) < 2 {
		return
	}
	var lines [2][]string
	cells := map[[2]string]float64{}
	for _, id := range s.order {
		entity := s.Mapped.Entities[id]
		if entity.IsUnmapped() {
			continue
		}
		for axis, value := range entity.Values[:2] {
			if len(lines[axis]) < pivotLines && !slices.Contains(lines[axis], value) {
				lines[axis] = append(lines[axis], value)
			}
		}
		cells[[2]string(entity.Values)] += s.exclusive[id]
	}
	if len(lines[0]) < 2 || len(lines[1]) < 2 {
		return
	}
	title := measure.Name(s.Mapped.Keys[0]) + " × " + measure.Name(s.Mapped.Keys[1])
	table := &report.Table{Name: "pivot", Title: title, Detail: true, Columns: []report.Column{
		{Name: "row", Title: measure.Name(s.Mapped.Keys[0]), Unit: report.UnitName},
		{Name: "column", Title: measure.Name(s.Mapped.Keys[1]), Unit: report.UnitName},
		{Name: "exclusive", Title: "Exclusive", Unit: s.Metric.ColumnUnit()},
	}}
	slices.SortStableFunc(lines[1], byNumber)
	for _, across := range lines[1] {
		for _, down := range lines[0] {
			if cost, found := cells[[2]string{down, across}]; found {
				table.Add(down, across, cost)
			}
		}
	}
	section.Tables = append(section.Tables, table)
	section.Charts = append(section.Charts, report.Chart{
		Name: "pivot-chart", Kind: report.Heatmap, Title: title, Table: "pivot", X: "column", Y: []string{"row"}, Value: "exclusive",
		Note: "Exclusive cost, for up to " + strconv.Itoa(pivotLines) + " of the costliest values of each key.",
	})
}

// byNumber puts numbers first and in order, and leaves the rest as they are.
func byNumber(a, b string) int {
	value := func(text string) float64 {
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			return n
		}
		return 1e300
	}
	return cmp.Compare(value(a), value(b))
}
