package report

import (
	"cmp"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Past these a chart is unreadable, and a stranger's report could freeze the page with one.
const (
	maxChartRows   = 100_000
	maxChartSeries = 64
	maxCategories  = 2000
	maxTreeNodes   = 1000
	maxTreeDepth   = 100
)

// chartOptions returns ECharts options that hold the data and its layout; the page adds colours and
// formatters. unit is that of the values. It returns nil if the description does not fit the table.
func chartOptions(c Chart, t *Table) (options object, unit Unit) {
	if !c.fits(t) {
		return nil, ""
	}
	t = t.Head(maxChartRows)
	switch c.Kind {
	case Bar, StackedBar, Line:
		return seriesOptions(c, t), t.Columns[t.Index(c.Y[0])].Unit
	case Heatmap:
		if value := t.Index(c.Value); value >= 0 {
			return heatmapOptions(c, t), t.Columns[value].Unit
		}
	case Tree:
		return treeOptions(c, t), ""
	}
	return nil, ""
}

// fits reports whether the table has rows, and the columns X and Y.
func (c Chart) fits(t *Table) bool {
	lacks := func(name string) bool { return t.Index(name) < 0 }
	return t != nil && len(t.Rows) > 0 && len(c.Y) > 0 && !lacks(c.X) && !slices.ContainsFunc(c.Y, lacks)
}

// An axis is the distinct values of a column.
type axis struct {
	title  string
	labels []string
	index  map[any]int
}

func newAxis(t *Table, name string, sorted bool, limit int) axis {
	column := t.Index(name)
	a := axis{title: t.Columns[column].heading(), index: map[any]int{}}
	var values []any
	for _, row := range t.Rows {
		if _, seen := a.index[row[column]]; !seen && len(values) < limit {
			a.index[row[column]] = 0
			values = append(values, row[column])
		}
	}
	if sorted {
		slices.SortStableFunc(values, compareNumbers)
	}
	for i, value := range values {
		a.index[value] = i
		a.labels = append(a.labels, readableCell(value, t.Columns[column].Unit))
	}
	return a
}

// compareNumbers treats all text as equal.
func compareNumbers(a, b any) int {
	if x, ok := a.(uint64); ok {
		if y, ok := b.(uint64); ok {
			return cmp.Compare(x, y)
		}
	}
	x, _ := cellNumber(a)
	y, _ := cellNumber(b)
	return cmp.Compare(x, y)
}

type series struct {
	name   string
	values []any // by category
}

func pivot(c Chart, t *Table, categories axis) []series {
	var groups axis
	grouped := t.Index(c.Series)
	if grouped >= 0 {
		groups = newAxis(t, c.Series, false, maxChartSeries)
	} else {
		groups.labels = each(c.Y[:min(len(c.Y), maxChartSeries)], func(y string) string { return t.Columns[t.Index(y)].heading() })
	}
	all := each(groups.labels, func(name string) series {
		return series{name, slices.Repeat([]any{noValue}, len(categories.labels))}
	})
	x, ys := t.Index(c.X), each(c.Y, t.Index)
	for _, row := range t.Rows {
		at, shown := categories.index[row[x]]
		if !shown {
			continue
		}
		if grouped < 0 {
			for i := range all {
				all[i].values[at] = chartValue(row[ys[i]])
			}
		} else if i, shown := groups.index[row[grouped]]; shown {
			all[i].values[at] = chartValue(row[ys[0]])
		}
	}
	return all
}

const noValue = "-" // ECharts' spelling

func chartValue(cell any) any {
	if value, ok := cellNumber(cell); ok {
		return value
	}
	return noValue
}

func seriesOptions(c Chart, t *Table) object {
	categories := newAxis(t, c.X, false, maxCategories)
	all := pivot(c, t, categories)
	valueAxis := opts.YAxis{Type: "value"}
	if len(c.Y) == 1 {
		valueAxis.Name = t.Columns[t.Index(c.Y[0])].heading()
	}
	global := []charts.GlobalOpts{
		charts.WithXAxisOpts(opts.XAxis{Type: "category", Name: categories.title}),
		charts.WithYAxisOpts(valueAxis),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(len(all) > 1)}),
	}
	if c.Kind == Line {
		line := charts.NewLine()
		line.SetGlobalOptions(global...)
		line.SetXAxis(categories.labels)
		for _, s := range all {
			line.AddSeries(s.name, each(s.values, func(v any) opts.LineData { return opts.LineData{Value: v} }))
		}
		line.Validate()
		return line.JSON()
	}
	var style opts.BarChart
	if c.Kind == StackedBar {
		style.Stack = "all"
	}
	bar := charts.NewBar()
	bar.SetGlobalOptions(global...)
	bar.SetXAxis(categories.labels)
	for _, s := range all {
		bar.AddSeries(s.name, each(s.values, func(v any) opts.BarData { return opts.BarData{Value: v} }), charts.WithBarChartOpts(style))
	}
	bar.Validate()
	return bar.JSON()
}

func heatmapOptions(c Chart, t *Table) object {
	across, down := newAxis(t, c.X, true, maxCategories), newAxis(t, c.Y[0], true, maxCategories)
	x, y, value := t.Index(c.X), t.Index(c.Y[0]), t.Index(c.Value)
	cells := []opts.HeatMapData{}
	for _, row := range t.Rows {
		i, inX := across.index[row[x]]
		j, inY := down.index[row[y]]
		if v, ok := cellNumber(row[value]); ok && inX && inY {
			cells = append(cells, opts.HeatMapData{Value: [3]any{i, j, v}})
		}
	}
	heatmap := charts.NewHeatMap()
	heatmap.SetGlobalOptions(
		charts.WithXAxisOpts(opts.XAxis{Type: "category", Name: across.title, Data: across.labels}),
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Name: down.title, Data: down.labels}),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
	)
	heatmap.AddSeries(t.Columns[value].heading(), cells)
	heatmap.Validate()
	return heatmap.JSON()
}

// treeOptions keeps the deepest levels that fit within maxTreeNodes.
func treeOptions(c Chart, t *Table) object {
	depthColumn, labelColumn := t.Index(c.X), t.Index(c.Y[0])
	depthOf := func(row []any) int {
		depth, _ := cellNumber(row[depthColumn])
		return int(max(0, min(depth, maxTreeDepth)))
	}
	var perDepth [maxTreeDepth + 1]int
	for _, row := range t.Rows {
		perDepth[depthOf(row)]++
	}
	levels, nodes := 0, 0
	for levels < maxTreeDepth && nodes+perDepth[levels] <= maxTreeNodes {
		nodes += perDepth[levels]
		levels++
	}

	path := []*opts.TreeData{{}} // a holder for the root, then the open node of each level
	for _, row := range t.Rows {
		depth := depthOf(row)
		if depth >= levels || depth >= len(path) {
			continue
		}
		node := &opts.TreeData{Name: readableCell(row[labelColumn], t.Columns[labelColumn].Unit)}
		path[depth].Children = append(path[depth].Children, node)
		path = append(path[:depth+1], node)
	}
	if len(path[0].Children) == 0 {
		return nil
	}
	tree := charts.NewTree()
	tree.SetGlobalOptions(charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}))
	tree.AddSeries(c.Title, []opts.TreeData{*path[0].Children[0]})
	tree.Validate()
	return tree.JSON()
}
