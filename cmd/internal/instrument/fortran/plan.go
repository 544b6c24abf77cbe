package fortran

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/instrument/points"
)

// A planner attaches edits to the items of one program or procedure.
type planner struct {
	*source
	unit    *scope
	name    string
	options points.Options
	result  *points.Result

	targets   map[int]bool // the labels that are jumped to
	used      map[int]bool // the labels of the whole source
	nextLabel int
}

func plan(source *source, o *outline, options points.Options, result *points.Result) {
	inLoops := points.Reachable(o.fromLoops, o.calls)
	for _, unit := range o.units {
		if unit.device {
			o.fromDevices = append(o.fromDevices, unit.name)
		}
	}
	onDevices := points.Reachable(o.fromDevices, o.calls)
	used := map[int]bool{}
	for _, it := range source.items {
		used[it.label] = true
	}
	for _, unit := range o.units {
		p := &planner{source: source, unit: unit, name: qualifiedName(unit), options: options, result: result,
			targets: map[int]bool{}, used: used, nextLabel: 99999}
		selected := options.Selects(p.placeOf(unit.head).file, p.name, unit.name, strings.ToUpper(p.name), strings.ToUpper(unit.name))
		if unit.kind == procedure && (!selected || options.Level == points.NotCalledInLoop && inLoops[unit.name]) {
			continue
		}
		if !selected {
			p.options.Level = points.Procedures
		}
		if onDevices[unit.name] {
			unit.refuse("it may run on an accelerator")
		}
		p.planUnit()
	}
	slices.SortStableFunc(result.Points, func(a, b points.Point) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	slices.SortStableFunc(result.Skipped, func(a, b points.Skip) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
}

func qualifiedName(s *scope) string {
	if s.host == nil || s.host.kind == mainProgram {
		return s.name
	}
	return qualifiedName(s.host) + "::" + s.name
}

func (p *planner) placeOf(i int) place { return p.places[p.items[i].first] }

func (p *planner) skip(kind points.Kind, name string, i int, reason string) {
	at := p.placeOf(i)
	p.result.Skip(kind, name, at.file, at.line, reason)
}

// timer lists a point, and returns the statements that start and stop it. timers/runtime/fortran.c reads their argument.
func (p *planner) timer(kind points.Kind, name string, i int) (start, stop string) {
	at := p.placeOf(i)
	id := p.result.Add(kind, name, at.file, at.line).ID
	return callWithText("perfloom_f_enter", fmt.Sprintf("%016x %d:%s:%s", id, at.line, escape(at.file, ":"), escape(name, ""))),
		callWithText("perfloom_f_leave", fmt.Sprintf("%016x", id))
}

func (p *planner) planUnit() {
	u := p.unit
	begin, declarations := p.checkUnit()
	if u.obstacle != "" {
		p.planRefused(begin)
		return
	}
	start, stop := p.timer(points.Procedure, p.name, u.head)
	if u.needsExternals {
		p.items[declarations].prepend("external perfloom_f_enter, perfloom_f_leave")
	}
	p.items[begin].prepend(start)
	stops := append(p.planEntries(), stop)
	p.planLoops()
	for _, i := range append(u.returns, u.end) {
		p.items[i].beforeAction = append(p.items[i].beforeAction, stops...)
	}
	p.closeLoops()
}

// planRefused lists a unit that cannot be timed. A main program needs only a start, since timers end with the process.
func (p *planner) planRefused(begin int) {
	u := p.unit
	if u.kind == mainProgram && begin != none && !u.needsExternals && strings.HasSuffix(u.obstacle, mayHideJumps) {
		start, _ := p.timer(points.Procedure, p.name, u.head)
		p.items[begin].prepend(start)
	} else {
		p.skip(points.Procedure, p.name, u.head, u.obstacle)
	}
	for _, l := range u.loops {
		if p.options.WantsLoop(l.depth) {
			p.skip(points.Loop, points.LoopName(p.name, p.placeOf(l.head).line), l.head, "it is in "+p.name+", and "+u.obstacle)
		}
	}
}

// checkUnit returns the items before which the first call and any declaration go, or refuses the unit.
func (p *planner) checkUnit() (begin, declarations int) {
	u := p.unit
	if u.pure {
		u.obstacle = "it is pure or elemental, and so may not call a timer"
	}
	if u.end == none {
		u.refuse("its end cannot be found")
		return none, none
	}
	if u.recursive && len(u.entries) > 0 {
		u.refuse("it is recursive and has entry statements")
	}
	branch := p.items[u.head].branch
	begin = u.firstDeed
	for k := begin - 1; k > u.head && (p.items[k].category == preprocessor || p.items[k].bindsLoop()); k-- {
		if p.items[k].bindsLoop() {
			begin = k
		}
	}
	begin = p.backTo(branch, begin)
	if declarations = begin; u.undecided != none && u.needsExternals {
		declarations = p.backTo(branch, u.undecided)
	}
	if begin == none || declarations == none || p.items[u.end].branch != branch || p.items[u.head].optional != p.items[u.end].optional {
		u.refuse("where its executable statements start or end depends on a preprocessor condition")
	}
	if p.items[u.head].optional {
		u.refuse("only OpenMP compiles it")
	}
	for _, i := range slices.Concat(u.returns, u.entries, []int{u.end}) {
		if p.isTangled(i) {
			u.refuse("preprocessor lines interrupt a statement that enters or leaves it")
		}
	}
	return begin, declarations
}

// isTangled tells whether an item, or one that shares a line with it, cannot be written out again.
func (p *planner) isTangled(i int) bool {
	for i > 0 && p.items[i-1].last >= p.items[i].first {
		i--
	}
	return slices.ContainsFunc(p.items[i:groupEnd(p.items, i)], func(it *item) bool { return it.interrupted })
}

// backTo moves a place before an item up across preprocessor lines until it is in the given arm of #if.
func (p *planner) backTo(branch, i int) int {
	for p.items[i].branch != branch {
		if i == 0 || p.items[i-1].category != preprocessor || strings.HasPrefix(p.items[i-1].text, "include") {
			return none
		}
		i--
	}
	for k := i - 1; k >= 0 && p.items[k].category == preprocessor || k >= 0 && p.items[k].interrupted; k-- {
		if p.items[k].last >= p.items[i].first {
			return none // within a continued statement
		}
	}
	return i
}

// planEntries returns the stops of the entries' timers. A return stops them all, since only one is running.
func (p *planner) planEntries() (stops []string) {
	for _, i := range p.unit.entries {
		it := p.items[i]
		name, _ := cutName(it.text[len("entry"):])
		name = strings.TrimSuffix(p.name, p.unit.name) + name
		if i < p.unit.firstDeed {
			p.skip(points.Procedure, name, i, "it starts where "+p.name+" does, and is counted as that")
			continue
		}
		start, stop := p.timer(points.Procedure, name, i)
		past := p.freshLabel()
		it.prepend(fmt.Sprintf("go to %d", past))
		it.after = append(it.after, insertion{text: start}, insertion{label: past, text: "continue"})
		stops = append(stops, stop)
	}
	return stops
}

func (p *planner) freshLabel() int {
	for p.used[p.nextLabel] {
		p.nextLabel--
	}
	p.nextLabel--
	return p.nextLabel + 1
}
