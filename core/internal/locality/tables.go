package locality

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const chartedRows = 12

var (
	objectColumn = report.Column{Name: "object", Title: "Object", Unit: report.UnitName}
	sourceColumn = report.Column{Name: "source", Title: "Source line", Unit: report.UnitName}
	missClasses  = []report.Column{
		{Name: "cold", Title: "Cold", Unit: report.UnitCount, Help: "The thread's first use of the line."},
		{Name: "capacity", Title: "Capacity", Unit: report.UnitCount, Help: "A fully associative cache of this size would miss too."},
		{Name: "conflict", Title: "Conflict", Unit: report.UnitCount, Help: "A fully associative cache of this size would hit."},
		{Name: "coherence", Title: "Coherence", Unit: report.UnitCount, Help: "Another thread's write took the line away."},
	}
	tallyColumns = slices.Concat([]report.Column{
		{Name: "accesses", Title: "Accesses", Unit: report.UnitCount, Help: "An access counts once for each cache line that it touches."},
		{Name: "misses", Title: "Misses", Unit: report.UnitCount},
		{Name: "share", Title: "Share", Unit: report.UnitFraction, Help: "Of all misses in the run."},
	}, missClasses, []report.Column{
		{Name: "used", Title: "Line used", Unit: report.UnitFraction, Help: "The share of each fetched line's bytes that is used before the line leaves the cache."},
	})
)

func (s *study) lineUse(t *tally) float64 {
	if !s.has(model.FieldSize) {
		return math.NaN()
	}
	return measure.Share(t.usedBytes, t.misses()*int64(s.lineSize))
}

func (s *study) tallyCells(t *tally, first ...any) []any {
	return append(first, t.touches, t.misses(), s.share(t.misses()), t.cold, t.capacity, t.conflict, t.coherence, s.lineUse(t))
}

// head cuts the rows for a table, and says so in its note.
func head[T any](table *report.Table, limit int, rows []T) []T {
	if limit == 0 || len(rows) <= limit {
		return rows
	}
	table.Note += fmt.Sprintf(" These are the first %s of %s rows; --max-rows 0 gives all.", measure.Count(limit), measure.Count(len(rows)))
	return rows[:limit]
}

func (s *study) addTables(section *report.Section) {
	section.Tables = []*report.Table{s.objectsTable(), s.adviceTable(), s.linesTable(), s.sharingTable(), s.stridesTable(), s.curveTable(), s.worstTable()}
	for _, table := range section.Tables[1:] {
		table.Detail = table.Detail || len(table.Rows) == 0
	}
	section.Charts = []report.Chart{{
		Name: "miss-classes", Kind: report.StackedBar, Title: "Simulated misses by object",
		Table: "worst", X: "data", Y: []string{"cold", "capacity", "conflict", "coherence"},
	}, {
		Name: "miss-curve", Kind: report.Line, Title: "Miss ratio by cache size", Table: "curve", X: "size", Y: []string{"miss_ratio"},
		Note: "Simulated, for a fully associative cache. A drop marks a working set that begins to fit.",
	}}
}

// rankedGroups returns the shown groups that were touched, the one that misses most first.
func (s *study) rankedGroups() []int32 {
	var groups []int32
	for g := range int32(len(s.groups)) {
		if s.shown(g) && s.outcome.byGroup[g].touches > 0 {
			groups = append(groups, g)
		}
	}
	slices.SortStableFunc(groups, func(a, b int32) int { return cmp.Compare(s.outcome.byGroup[b].misses(), s.outcome.byGroup[a].misses()) })
	return groups
}

func (s *study) objectsTable() *report.Table {
	table := &report.Table{
		Name: "objects", Title: "Misses by object",
		Note: fmt.Sprintf("Simulated, with a private %d-way cache of %v for each thread, and lines of %v. Data that no object holds is given by address range.", s.CacheWays, s.Cache, s.CacheLine),
		Columns: append([]report.Column{
			objectColumn,
			{Name: "address", Title: "Address", Unit: report.UnitAddress, Help: "Its lowest address."},
			{Name: "size", Title: "Size", Unit: report.UnitBytes, Help: "Of its largest block, or of the address range."},
		}, tallyColumns...),
	}
	for _, id := range head(table, s.MaxRows, s.rankedGroups()) {
		g := &s.groups[id]
		table.Add(s.tallyCells(&s.outcome.byGroup[id], g.label(), g.first, g.bytes)...)
	}
	return table
}

func (s *study) worstTable() *report.Table {
	table := &report.Table{
		Name: "worst", Title: "The data that misses most", Detail: true, Note: "Simulated.",
		Columns: append([]report.Column{{Name: "data", Title: "Object or address", Unit: report.UnitName}}, missClasses...),
	}
	groups := s.rankedGroups()
	for _, id := range groups[:min(len(groups), chartedRows)] {
		g, t := &s.groups[id], &s.outcome.byGroup[id]
		table.Add(cmp.Or(g.label(), any(measure.Address(g.first))), t.cold, t.capacity, t.conflict, t.coherence)
	}
	return table
}

func (s *study) linesTable() *report.Table {
	table := &report.Table{
		Name: "lines", Title: "Misses by source line", Columns: append([]report.Column{sourceColumn, objectColumn}, tallyColumns...),
		Note: "Simulated. A line has a row for each object that it touches; an instruction without debug information is given by its address.",
	}
	if !s.has(model.FieldPC) {
		return table
	}
	type identity struct{ source, object any }
	type row struct {
		identity
		tally
	}
	var rows []*row
	known := map[identity]*row{}
	for i, site := range s.sites {
		if !s.shown(site.group) {
			continue
		}
		id := identity{s.sourceOf(uint32(i)), s.groups[site.group].label()}
		if known[id] == nil {
			known[id] = &row{identity: id}
			rows = append(rows, known[id])
		}
		known[id].add(&s.outcome.bySite[i])
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(b.misses(), a.misses()) })
	for _, r := range head(table, s.MaxRows, rows) {
		table.Add(s.tallyCells(&r.tally, r.source, r.object)...)
	}
	return table
}

func (s *study) sharingTable() *report.Table {
	table := &report.Table{
		Name: "sharing", Title: "Shared cache lines",
		Note: "Simulated. Sharing is true if a thread that loses the line uses the bytes that others write, and false if it uses only other bytes.",
		Columns: []report.Column{
			{Name: "line", Title: "Cache line", Unit: report.UnitAddress},
			objectColumn,
			{Name: "kind", Title: "Sharing"},
			{Name: "invalidations", Title: "Invalidations", Unit: report.UnitCount, Help: "The copies that writes to the object removed from other caches."},
			{Name: "misses", Title: "Misses", Unit: report.UnitCount, Help: "The coherence misses that followed."},
			{Name: "threads", Title: "Threads", Unit: report.UnitCount},
			{Name: "source", Title: "Written at", Unit: report.UnitName},
		},
	}
	contests := slices.DeleteFunc(slices.Clone(s.outcome.sharing.contests), func(k contest) bool { return !s.shown(k.group) && !s.shown(k.neighbour.value) })
	slices.SortStableFunc(contests, func(a, b contest) int {
		return cmp.Or(cmp.Compare(b.invalidations, a.invalidations), cmp.Compare(s.lines[a.line].address, s.lines[b.line].address))
	})
	for _, k := range head(table, s.MaxRows, contests) {
		table.Add(s.lines[k.line].address, s.groups[k.group].label(), strconv.FormatBool(!k.isFalse), k.invalidations, k.misses, k.threads, measure.OrMissing(s.sourceOf(k.writer.value)))
	}
	return table
}

func (s *study) adviceTable() *report.Table {
	table := &report.Table{
		Name: "advice", Title: "Advice that was tried",
		Note: "Simulated: the trace was replayed with each change alone, so reductions do not add up. Changes that did not help are left out.",
		Columns: []report.Column{
			{Name: "kind", Title: "Kind"}, objectColumn, sourceColumn,
			{Name: "before", Title: "Misses before", Unit: report.UnitCount},
			{Name: "after", Title: "Misses after", Unit: report.UnitCount},
			{Name: "reduction", Title: "Reduction", Unit: report.UnitFraction, Help: "Of all misses in the run."},
			{Name: "change", Title: "What to change"},
		},
	}
	before := s.outcome.all.misses()
	for _, c := range s.advice {
		table.Add(c.kind, s.groups[c.groups[0]].label(), measure.OrMissing(c.source), before, before-c.saved, s.reduction(c), c.action)
	}
	return table
}

func (s *study) stridesTable() *report.Table {
	table := &report.Table{
		Name: "strides", Title: "Large strides",
		Note: "Code whose steps mostly skip cache lines, with its simulated misses. A walk down columns is a candidate for loop interchange or blocking.",
		Columns: []report.Column{
			sourceColumn, objectColumn,
			{Name: "stride", Title: "Stride", Unit: report.UnitBytes},
			{Name: "walk", Title: "Walk", Help: "Columns (rows, in Fortran): it also visits the bytes between its steps. Fields: it never does."},
			tallyColumns[0], tallyColumns[1], tallyColumns[2],
		},
	}
	for _, sw := range head(table, s.MaxRows, slices.DeleteFunc(s.sweeps(), func(sw *sweep) bool { return sw.misses() < leastSaved })) {
		walk := "fields"
		if s.downColumns(sw) {
			walk = "columns"
		}
		table.Add(measure.OrMissing(sw.source), s.groups[sw.group].label(), sw.stride, walk, sw.touches, sw.misses(), s.share(sw.misses()))
	}
	return table
}

// curveTable ends at the size from which only cold misses are left, but not before the simulated size.
func (s *study) curveTable() *report.Table {
	table := &report.Table{
		Name: "curve", Title: "Miss ratio by cache size", Detail: true,
		Note: "Simulated from each thread's reuse distances: a fully associative LRU cache, without coherence misses.",
		Columns: []report.Column{
			{Name: "size", Title: "Cache size", Unit: report.UnitBytes},
			{Name: "misses", Title: "Misses", Unit: report.UnitCount},
			{Name: "miss_ratio", Title: "Miss ratio", Unit: report.UnitFraction},
		},
	}
	shown := &s.outcome.shown
	misses := shown.touches
	for i, hits := range s.outcome.distances {
		misses -= hits
		size := s.lineSize << i
		if table.Add(size, misses, measure.Share(misses, shown.touches)); misses == shown.cold && size >= uint64(s.Cache) {
			break
		}
	}
	return table
}
