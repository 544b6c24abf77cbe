package report

import "math"

const (
	maxDots    = 4000 // more would only hide each other, and keep the page busy
	finestGrid = 256  // about half a dot, across a chart
)

// thin keeps one dot of a series in each cell of a grid, which is made coarser until few enough are left.
// Unlike sampling, that never loses a dot that stands alone.
func (p *plot) thin() {
	for cells := finestGrid; cells > 1 && p.dots() > maxDots; cells /= 2 {
		for i := range p.Series {
			p.Series[i].keepOnePerCell(p.X, p.Y, cells)
		}
	}
}

func (p *plot) dots() (count int) {
	for _, s := range p.Series {
		count += len(s.Dots)
	}
	return count
}

func (s *plotSeries) keepOnePerCell(x, y plotAxis, cells int) {
	taken, kept := map[[2]int]bool{}, plotSeries{Name: s.Name, Line: s.Line}
	for i, dot := range s.Dots {
		cell := [2]int{x.cellOf(dot[0], cells), y.cellOf(dot[1], cells)}
		if taken[cell] {
			continue
		}
		taken[cell], kept.Dots = true, append(kept.Dots, dot)
		if s.Labels != nil {
			kept.Labels = append(kept.Labels, s.Labels[i])
		}
	}
	*s = kept
}

func (a plotAxis) cellOf(value float64, cells int) int {
	share := (value - a.Min) / (a.Max - a.Min)
	if a.Log {
		share = math.Log(value/a.Min) / math.Log(a.Max/a.Min)
	}
	if math.IsNaN(share) {
		return 0
	}
	return int(share * float64(cells))
}
