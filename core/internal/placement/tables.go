package placement

import (
	"fmt"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/report"
)

var (
	policyColumn    = report.Column{Name: "policy", Title: "Policy"}
	remoteColumn    = report.Column{Name: "remote", Title: "Remote", Unit: report.UnitCount, Help: "Accesses from another node than their page's home."}
	accessesColumn  = report.Column{Name: "accesses", Title: "Accesses", Unit: report.UnitCount}
	pagesColumn     = report.Column{Name: "pages", Title: "Pages", Unit: report.UnitCount}
	nodeColumn      = report.Column{Name: "node", Title: "Node", Unit: report.UnitID}
	reductionColumn = report.Column{
		Name: "reduction", Title: "Reduction", Unit: report.UnitFraction,
		Help: "The share of the baseline's remote accesses that is removed; negative if there are more.",
	}
)

func (s *study) addTables(section *report.Section) {
	s.addPolicies(section)
	s.addSharing(section)
	s.addGranularity(section)
	s.addAdvice(section)
	s.addObjectPlan(section)
	s.addRanges(section)
	s.addLearning(section)
	s.addNodes(section)
	s.addPageMap(section)
	s.addTraffic(section)
	s.addTree(section)
	s.addScaling(section)
	if s.main.outcomes[s.main.baseline].remote == 0 {
		section.Charts = nil
	}
}

// countedNote says what the accesses of a table are.
func (s *study) countedNote() string {
	if s.geometry == nil {
		return ""
	}
	return fmt.Sprintf(" Simulated: only the misses of a %v cache per thread are counted.", s.Cache)
}

func (s *study) addPolicies(section *report.Section) {
	r := s.main
	t := &report.Table{
		Name: "policies", Title: "Remote accesses by policy",
		Note: fmt.Sprintf("%s to %s of %v. %s Reduction is against %v placement.",
			measure.Plural(s.census.all.total(), "access"), measure.Plural(len(s.census.pages), "page"),
			measure.Size(1)<<s.pageShift, s.topologyNote, r.baseline),
		Columns: []report.Column{policyColumn, remoteColumn, reductionColumn},
	}
	bars := []string{"reduction"}
	if s.unfiltered != nil {
		t.Note += fmt.Sprintf(" Simulated: %s of the accesses miss a %v cache per thread.", measure.Count(r.usage.total()), s.Cache)
		t.Columns[1].Title = "Remote misses"
		t.Columns = append(t.Columns,
			report.Column{Name: "remote_all", Title: "Remote, no cache", Unit: report.UnitCount, Help: "Remote accesses when every access counts, for planning too."},
			report.Column{Name: "reduction_all", Title: "Reduction, no cache", Unit: report.UnitFraction, Help: "The reduction when every access counts, which tends to overstate the gain."})
		bars = append(bars, "reduction_all")
	}
	t.Columns = append(t.Columns, report.Column{Name: "meaning", Title: "Where pages go"})
	for p := r.baseline; p < policies; p++ {
		row := []any{p.String()}
		for _, compared := range []*comparison{r, s.unfiltered} {
			switch {
			case compared == nil:
			case compared.outcomes[p] == nil:
				row = append(row, nil, nil)
			default:
				row = append(row, compared.outcomes[p].remote, compared.reduction(p))
			}
		}
		t.Add(append(row, policyWords[p].meaning)...)
	}
	section.Tables = append(section.Tables, t)
	section.Charts = append(section.Charts, report.Chart{
		Name: "policy-bars", Kind: report.Bar, Title: "Remote accesses removed, by policy", Table: t.Name, X: "policy", Y: bars,
		Note: "Against " + r.baseline.String() + " placement. Higher is better.",
	})
}

func (s *study) addSharing(section *report.Section) {
	t := &report.Table{
		Name: "sharing", Title: "How pages are shared", Detail: true,
		Note: "Shared and tied pages are evenly shared: most of their accesses are remote wherever they are." + s.countedNote(),
		Columns: []report.Column{
			{Name: "kind", Title: "Kind"}, pagesColumn, {Name: "share", Title: "Share of pages", Unit: report.UnitFraction},
			accessesColumn, {Name: "meaning", Title: "Meaning"},
		},
	}
	for kind, pages := range s.sharing.pages {
		t.Add(kindWords[kind].name, pages, measure.Share(pages, s.sharing.allPages), s.sharing.accesses[kind], kindWords[kind].meaning)
	}
	section.Tables = append(section.Tables, t)
}

func (s *study) addGranularity(section *report.Section) {
	r := s.main
	t := &report.Table{
		Name: "granularity", Title: "What finer placement gains", Detail: s.byAddress == nil,
		Note: "Each unit is on the node that uses it most." + s.countedNote(),
		Columns: []report.Column{
			{Name: "granularity", Title: "Unit"}, {Name: "units", Title: "Units placed", Unit: report.UnitCount}, remoteColumn, reductionColumn,
		},
	}
	t.Add("data set", 1, r.outcomes[coarse].remote, r.reduction(coarse))
	t.Add("range", len(r.ranges.ranges()), r.outcomes[tree].remote, r.reduction(tree))
	t.Add("page", len(s.census.pages), r.outcomes[fine].remote, r.reduction(fine))
	if s.byAddress != nil {
		t.Add("address", len(s.addressCensus.pages), s.byAddress.outcomes[fine].remote, s.byAddress.reduction(fine))
	}
	section.Tables = append(section.Tables, t)
}

func (s *study) addLearning(section *report.Section) {
	r, l := s.main, s.learning
	if l == nil {
		return
	}
	t := &report.Table{
		Name: "learning", Title: "Placing at run time", Detail: true,
		Note: fmt.Sprintf("Plans are learned from the first %s of the run and scored on the rest, against %v. Moving a page is taken to cost nothing.%s",
			measure.Percent(s.Learn), r.baseline, s.countedNote()),
		Columns: []report.Column{
			policyColumn, remoteColumn, reductionColumn,
			{Name: "moved", Title: "Pages moved", Unit: report.UnitCount, Help: "Pages whose home differs from that under " + r.current.String() + "."},
		},
	}
	add := func(name string, remote int64, moved any) {
		t.Add(name, remote, removed(remote, r.outcomes[r.baseline].late), moved)
	}
	add(r.baseline.String(), r.outcomes[r.baseline].late, nil)
	if r.current != r.baseline {
		add(r.current.String(), r.outcomes[r.current].late, nil)
	}
	add("learned-fine", l.fineRemote, l.fine.movedFrom(r.plans[r.current]))
	add("learned-tree", l.treeRemote, l.tree.movedFrom(r.plans[r.current]))
	add("hindsight", l.hindsightRemote, nil)
	section.Tables = append(section.Tables, t)
}

func (s *study) addNodes(section *report.Section) {
	r := s.main
	t := &report.Table{
		Name: "nodes", Title: "Nodes", Detail: true, Note: s.topologyNote + s.countedNote(),
		Columns: []report.Column{
			nodeColumn, {Name: "threads", Title: "Threads"}, accessesColumn,
			{Name: "pages", Title: "Pages dominated", Unit: report.UnitCount, Help: "Pages that the fine policy puts here."},
		},
	}
	threads, homes := make([][]int32, r.topology.nodes()), make([]int, r.topology.nodes())
	for rank, node := range r.topology.nodeOf {
		threads[node] = append(threads[node], s.census.threads[rank])
	}
	for _, node := range r.plans[fine] {
		homes[node]++
	}
	for node, id := range r.topology.ids {
		var list any
		if !s.monitored() {
			list = measure.IDs(threads[node], len(threads[node]))
		}
		t.Add(id, list, r.usage.totals[node], homes[node])
	}
	section.Tables = append(section.Tables, t)
}

func (s *study) addScaling(section *report.Section) {
	if len(s.sweep) == 0 {
		return
	}
	speedups := []struct{ column, chart, title string }{
		{"speedup_concurrent", "speedup-concurrent", "over host placement, concurrent network"},
		{"speedup_serialised", "speedup-serialised", "over host placement, serialised network"},
		{"parallel_concurrent", "parallel-concurrent", "over one node, concurrent network"},
		{"parallel_serialised", "parallel-serialised", "over one node, serialised network"},
	}
	assumed := "An estimate, with one processor a node, " + s.latency.String() + "."
	t := &report.Table{
		Name: "scaling", Title: "Reduction and estimated speed-up by number of nodes", Detail: true, Note: assumed + s.countedNote(),
		Columns: []report.Column{{Name: "nodes", Title: "Nodes", Unit: report.UnitCount}, policyColumn, remoteColumn, reductionColumn},
	}
	line := func(name, title, note, column string) {
		section.Charts = append(section.Charts, report.Chart{
			Name: name, Kind: report.Line, Title: title, Note: note, Table: t.Name, X: "nodes", Y: []string{column}, Series: "policy",
		})
	}
	line("reduction-by-nodes", "Remote accesses removed, by number of nodes", "Against host placement."+s.countedNote(), "reduction")
	for _, kind := range speedups {
		title := strings.NewReplacer(" placement", "", " network", "", "over", "Over").Replace(kind.title)
		t.Columns = append(t.Columns, report.Column{Name: kind.column, Title: title, Unit: report.UnitRatio, Help: "Estimated speed-up " + kind.title + "."})
		line(kind.chart, "Estimated speed-up "+kind.title, assumed, kind.column)
	}
	alone := s.latency.onOneNode(s.census)
	for _, step := range s.sweep {
		for p := range policies {
			if o, time, onHost := step.outcomes[p], step.times[p], step.times[host]; o != nil {
				t.Add(step.nodes, p.String(), o.remote, removed(o.remote, step.outcomes[host].remote),
					onHost.concurrent/time.concurrent, onHost.serialised/time.serialised, alone/time.concurrent, alone/time.serialised)
			}
		}
	}
	section.Tables = append(section.Tables, t)
}
