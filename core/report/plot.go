package report

import (
	"cmp"
	"math"
	"slices"
)

// A plot is what the page draws a Scatter or a Curve from.
type plot struct {
	X        plotAxis     `json:"x"`
	Y        plotAxis     `json:"y"`
	Series   []plotSeries `json:"series"`
	Front    []point      `json:"front,omitempty"`
	Diagonal bool         `json:"diagonal"`
}

type plotAxis struct {
	Title string  `json:"title"`
	Unit  Unit    `json:"unit"`
	Log   bool    `json:"log"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

type plotSeries struct {
	Name   string   `json:"name"`
	Dots   []point  `json:"dots,omitempty"`
	Labels []string `json:"labels,omitempty"` // of the dots
	Line   []point  `json:"line,omitempty"`
}

// A point is x and y, then the low and high end of a band if it has one.
type point []float64

// plotView returns nil for any other chart, and for one with nothing to draw.
func plotView(c Chart, t *Table) *plot {
	if (c.Kind != Scatter && c.Kind != Curve) || !c.fits(t) {
		return nil
	}
	t = t.Head(maxChartRows)
	x, y, value, group := t.Index(c.X), t.Index(c.Y[0]), t.Index(c.Value), t.Index(c.Series)
	low, high, front := t.Index(c.Low), t.Index(c.High), t.Index(c.Front)
	groups := axis{labels: []string{t.Columns[y].heading()}}
	if group >= 0 {
		groups = newAxis(t, c.Series, true, maxChartSeries)
	}
	p := &plot{
		X: newPlotAxis(t.Columns[x]), Y: newPlotAxis(t.Columns[y]), Diagonal: c.Diagonal && c.Kind == Scatter,
		Series: each(groups.labels, func(name string) plotSeries { return plotSeries{Name: name} }),
	}
	for _, row := range t.Rows {
		at, shown := 0, true
		if group >= 0 {
			at, shown = groups.index[row[group]]
		}
		if !shown {
			continue
		}
		s, main := &p.Series[at], pointAt(row, x, y)
		if c.Kind == Curve {
			if banded := pointAt(row, x, y, low, high); banded != nil {
				main = banded
			}
			s.Line, s.Dots = p.place(s.Line, main), p.place(s.Dots, pointAt(row, x, value))
			continue
		}
		s.Dots = p.place(s.Dots, main)
		if main != nil && value >= 0 {
			s.Labels = append(s.Labels, readableCell(row[value], t.Columns[value].Unit))
		}
		if front >= 0 && isMarked(row[front]) {
			p.Front = p.place(p.Front, main)
		}
	}
	return p.finish(c)
}

func newPlotAxis(c Column) plotAxis {
	return plotAxis{Title: c.heading(), Unit: c.Unit, Min: math.Inf(1), Max: math.Inf(-1)}
}

func (a *plotAxis) span(values ...float64) {
	a.Min, a.Max = min(a.Min, slices.Min(values)), max(a.Max, slices.Max(values))
}

// pointAt returns nil unless every one of the columns exists and holds a number.
func pointAt(row []any, columns ...int) point {
	at := make(point, len(columns))
	for i, column := range columns {
		if column < 0 {
			return nil
		}
		var isNumber bool
		if at[i], isNumber = cellNumber(row[column]); !isNumber {
			return nil
		}
	}
	return at
}

// place appends a point that is not nil, and widens the axes to hold it.
func (p *plot) place(points []point, at point) []point {
	if at == nil {
		return points
	}
	p.X.span(at[0])
	p.Y.span(at[1:]...)
	return append(points, at)
}

func isMarked(cell any) bool {
	if value, isNumber := cellNumber(cell); isNumber {
		return value != 0
	}
	return cell != nil && cell != "" && cell != "no"
}

func (p *plot) finish(c Chart) *plot {
	if p.X.Min > p.X.Max {
		return nil
	}
	byX := func(a, b point) int { return cmp.Compare(a[0], b[0]) }
	slices.SortStableFunc(p.Front, byX)
	for _, s := range p.Series {
		slices.SortStableFunc(s.Line, byX)
	}
	if p.Diagonal {
		p.X.span(p.Y.Min, p.Y.Max)
		p.Y.span(p.X.Min, p.X.Max)
	}
	p.X.Log, p.Y.Log = c.LogX && p.X.Min > 0, c.LogY && p.Y.Min > 0
	p.thin()
	return p
}
