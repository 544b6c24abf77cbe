package scaling

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/scaling/curve"
	"github.com/perfloom/perfloom/core/report"
)

// columns are those of the input that a study uses. size and region may be nil.
type columns struct {
	x, y, size, region *runs.Column
	by                 []*runs.Column // with region
}

func (c columns) used() []*runs.Column { return append([]*runs.Column{c.x, c.size}, c.by...) }

// likelyScale returns the count of ranks, nodes or threads with the most values, or else the first parameter that varies.
func likelyScale(t *runs.Table) (best *runs.Column) {
	most := 1
	for _, c := range slices.Concat(t.All(runs.Ranks), t.All(runs.Nodes), t.All(runs.Threads)) {
		if values := len(t.Groups(c)); values > most {
			best, most = c, values
		}
	}
	for _, c := range t.All(runs.Parameter) {
		if best == nil && c.Varies() {
			best = c
		}
	}
	return best
}

func (st *study) chooseColumns(t *runs.Table, o options) (c columns, err error) {
	if c.x = likelyScale(t); c.x != nil && o.X == "" {
		t.Picked("x", c.x)
	} else if c.x, err = t.Pick("x", o.X, runs.Ranks, runs.Nodes, runs.Threads, runs.Parameter); err != nil {
		return c, err
	}
	costs := []runs.Role{runs.Seconds, runs.Throughput, runs.Energy}
	if counters := t.All(runs.Counter); len(counters) == 1 || t.Column(runs.RegionColumn) != nil {
		costs = append(costs, runs.Counter)
	}
	if c.y, err = t.Pick("y", o.Y, costs...); err != nil {
		return c, err
	}
	if err := c.chooseLabels(t, o); err != nil {
		return c, err
	}
	if o.Size != "" {
		if c.size, err = t.Pick("size", o.Size); err != nil {
			return c, err
		}
	}
	all := append(c.used(), c.y)
	for i, column := range all {
		if column != nil && slices.Contains(all[:i], column) {
			return c, fmt.Errorf("%s can be only one of --x, --y, --size and --by", measure.Name(column.Name))
		}
	}
	st.separate(t, &c, o)
	if c.size != nil && !splits(t, c.size, slices.Concat(c.by, []*runs.Column{c.x})) {
		return c, fmt.Errorf("--size: %s has one value at each scale, so its effect cannot be told from that of %s; leave out --size, or measure several sizes at one scale",
			measure.Name(c.size.Name), measure.Name(c.x.Name))
	}
	st.describe(c)
	return c, nil
}

func (c *columns) chooseLabels(t *runs.Table, o options) (err error) {
	for _, name := range o.By {
		column, err := t.Named("by", name)
		if err != nil {
			return err
		}
		c.by = append(c.by, column)
	}
	if o.Region != "" {
		if c.region, err = t.Named("region", o.Region); err != nil {
			return err
		}
	} else if found := t.Column(runs.RegionColumn); found != nil && found.Role == runs.Label && found.Varies() {
		c.region = found
	}
	if c.region != nil && !slices.Contains(c.by, c.region) {
		c.by = append(c.by, c.region)
	}
	return nil
}

// splits reports whether the column differs between rows that agree in the others.
func splits(t *runs.Table, c *runs.Column, others []*runs.Column) bool {
	return len(t.Groups(append(slices.Clone(others), c)...)) > len(t.Groups(others...))
}

// separate keeps rows that differ in some setting or label from being taken as repeats, or says that they were.
func (st *study) separate(t *runs.Table, c *columns, o options) {
	for _, other := range slices.Concat(t.All(runs.Label), t.All(runs.Settings...)) {
		if other == c.y || slices.Contains(c.used(), other) || !splits(t, other, c.used()) {
			continue
		}
		switch {
		case c.size == nil && other.Role == runs.Parameter && len(t.Groups(other)) >= curve.MinScales && !slices.ContainsFunc(other.Values, func(v float64) bool { return v < 1 }):
			c.size = other
			t.Picked("size", other)
		case o.By == nil && leavesScales(t, c.x, append(slices.Clone(c.by), other)):
			at := len(c.by)
			if c.region != nil {
				at-- // the region stays last
			}
			c.by = slices.Insert(c.by, at, other)
			t.Picked("by", other)
		case other.Role != runs.Label || leavesScales(t, c.x, append(slices.Clone(c.by), other)):
			st.warn("Rows that differ in %s are taken as repeats. Add it to --by, or choose one value with --rows.", measure.Name(other.Name))
		}
	}
}

// leavesScales reports whether most rows would be in a series that can be modelled.
func leavesScales(t *runs.Table, x *runs.Column, by []*runs.Column) bool {
	usable := 0
	for _, group := range t.Groups(by...) {
		scales := map[float64]bool{}
		for _, row := range group.Rows {
			scales[x.Values[row]] = true
		}
		if len(scales) >= curve.MinScales {
			usable += len(group.Rows)
		}
	}
	return 2*usable >= t.Rows
}

func (st *study) describe(c columns) {
	st.x, st.region, st.unit = c.x.Name, slices.Index(c.by, c.region), report.UnitNumber
	if c.size != nil {
		st.size = c.size.Name
	}
	for _, by := range c.by {
		st.by = append(st.by, by.Name)
	}
	if c.y.Role == runs.Seconds {
		st.unit = report.UnitSeconds
	}
	st.isRate = c.y.Role == runs.Throughput
	st.isSpeed = c.y.Role != runs.Power && c.y.Role != runs.Energy && (c.y.Metric == "" || c.y.Role == runs.Seconds)
}

var countsProcessors = regexp.MustCompile(`(?i)^(p|np|t|nt|x|scale)$|proc|rank|core|cpu|gpu|thread|task|worker|job|node`)

// recogniseSizeSweep drops speed-up and efficiency where the cost grows with a parameter that counts no processors.
func (st *study) recogniseSizeSweep(x *runs.Column) {
	if st.isSpeed && st.kind == auto && x.Role == runs.Parameter && !countsProcessors.MatchString(x.Name) &&
		!slices.ContainsFunc(st.versions, func(v *version) bool { return v.whole.strong }) {
		st.sweepsSize, st.isSpeed = true, false
	}
}

// gather collects the repeats of each series, and says which rows cannot be used.
func (st *study) gather(t *runs.Table, c columns) (all []*series) {
	var badPlaces, negatives []int
	for _, group := range t.Groups(c.by...) {
		s := &series{name: cmp.Or(group.Name, c.y.Name), repeats: map[place][]float64{}}
		for _, by := range c.by {
			s.labels = append(s.labels, by.Text(group.Rows[0]))
		}
		for _, row := range group.Rows {
			at, y := place{p: c.x.Values[row] / c.x.Scale}, c.y.Values[row]
			if c.size != nil {
				at.n = c.size.Values[row] / c.size.Scale
			}
			switch {
			case math.IsNaN(y):
			case !isScale(at.p) || c.size != nil && !isScale(at.n):
				badPlaces = append(badPlaces, row)
			case y < 0 || y > largestCost || y > 0 && y < 1/largestCost:
				negatives = append(negatives, row)
			case y == 0:
				s.repeats[at] = append(s.repeats[at], 0)
			default:
				s.repeats[at] = append(s.repeats[at], st.shown(y))
			}
		}
		all = append(all, s)
	}
	var complaints []string
	complain := func(rows []int, what string) {
		if rows != nil {
			first := slices.Min(rows)
			text := fmt.Sprintf("Left out %s where %s; the first has %s = %s and %s = %s.", measure.Plural(len(rows), "row"), what,
				measure.Name(c.x.Name), measure.Name(c.x.Text(first)), measure.Name(c.y.Name), measure.Name(c.y.Text(first)))
			complaints = append(complaints, text)
			st.warn("%s", text)
		}
	}
	complain(badPlaces, "the scale or size is missing, zero, negative or out of range")
	complain(negatives, "the cost is negative or out of range")
	st.unusable = strings.Join(complaints, " ")
	return all
}
