// Package profile shows where the cost of one run lies: by region, call path, thread and phase.
package profile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/calltree"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the profile command.
var Analysis = spec.Declare(spec.Info{
	Name:    "profile",
	Title:   "Profile",
	Summary: "Find hot spots, imbalance and waiting in a profile",
	Help: "Shows the cost of each region and its spread over threads, the call tree, one region's callers and callees, " +
		"phases, parameters, samples and user events. There is a call tree only if the profile has complete call paths.",
	Example: "perfloom profile run/\nperfloom profile run/ --region smooth --table threads\n" +
		"perfloom profile run/ --derive 'ipc=PAPI_TOT_INS/PAPI_TOT_CYC'",
	Needs:    costs.Needs,
	Accepts:  costs.IsProfile,
	Overview: map[string]string{"max-rows": "1000"},
}, run)

type options struct {
	costs.Options
	Region    string `flag:"region" label:"Region" type:"name" help:"Show this region's callers, callees and threads. Part of a name will do. By default, the costliest."`
	Derive    string `flag:"derive" label:"Derived metrics" type:"name" help:"Formulas over the metrics and calls, such as ipc=PAPI_TOT_INS/PAPI_TOT_CYC, with commas between them. Put odd names in quotes."`
	MaxRows   int    `flag:"max-rows" label:"Rows" group:"Budget" default:"0" min:"0" max:"1000000000" help:"The most rows to work out for each table; 0 means all."`
	MaxFrames int    `flag:"max-frames" label:"Frames" group:"Budget" default:"3000" min:"0" max:"1000000000" help:"The most call paths in the tree and flame graph, heaviest first; 0 means all."`
}

// A study is a profile with the sums that its tables and findings share.
type study struct {
	*costs.View
	options options
	section *report.Section

	tree      calltree.Tree
	exclusive []float64 // by region
	order     []int     // the regions that ran, by falling exclusive cost
	total     float64
	ranks     []span

	areBenchmarks bool // the regions are separate experiments, so they have no shares
}

// A span is consecutive threads, as positions in the profile.
type span struct{ start, end int }

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	derived, err := parseDerived(in.Trial, &o)
	if err != nil {
		return nil, err
	}
	view, err := o.Open(ctx, in.Trial)
	if err != nil {
		return nil, err
	}
	s := newStudy(view, o)
	s.areBenchmarks = view.Mapped == nil && runs.IsBenchmarks(in.Trial)
	chosen, err := s.chooseRegions()
	if err != nil {
		return nil, err
	}
	s.addFindings()
	s.addFlat()
	s.addDerived(derived)
	s.addTree()
	s.addCallers(chosen)
	s.addHeatmap()
	s.addThreads(chosen)
	s.addPhases()
	s.addParameters()
	s.addSamples()
	s.addEvents()
	return s.section, ctx.Err()
}

func newStudy(view *costs.View, o options) *study {
	s := &study{View: view, options: o, section: &report.Section{Warnings: view.Warnings}, tree: calltree.Merge(view.Profile, view.Metric.Index)}
	for id := range s.Regions {
		s.exclusive = append(s.exclusive, costs.Sum(s.own(id)))
		if len(s.Timers[id].Threads) > 0 {
			s.order = append(s.order, id)
		}
	}
	slices.SortStableFunc(s.order, func(x, y int) int {
		return cmp.Or(cmp.Compare(s.exclusive[y], s.exclusive[x]), cmp.Compare(s.Regions[x].Name, s.Regions[y].Name))
	})
	s.total = costs.Sum(s.Metric.ByThread(s.Profile))
	for i, thread := range s.Threads {
		if i == 0 || thread.Rank != s.Threads[i-1].Rank {
			s.ranks = append(s.ranks, span{start: i})
		}
		s.ranks[len(s.ranks)-1].end = i + 1
	}
	return s
}

// own returns a region's exclusive cost on each thread that ran it.
func (s *study) own(region int) []float64 { return s.Timers[region].Exclusive[s.Metric.Index] }

// spreadOut fills values with a region's exclusive cost on every thread.
func (s *study) spreadOut(region int, values []float64) {
	clear(values)
	for row, value := range s.own(region) {
		values[s.Timers[region].Threads[row]] = value
	}
}

func (s *study) name(region int) string { return measure.Name(s.Regions[region].Key()) }

// threadLabel gives as much of "rank.thread" as tells the threads apart.
func (s *study) threadLabel(position int) string {
	switch thread := s.Threads[position]; len(s.ranks) {
	case len(s.Threads):
		return fmt.Sprint(thread.Rank)
	case 1:
		return fmt.Sprint(thread.Thread)
	default:
		return fmt.Sprintf("%d.%d", thread.Rank, thread.Thread)
	}
}

func (s *study) threadHeading() string {
	switch len(s.ranks) {
	case len(s.Threads):
		return "Rank"
	case 1:
		return "Thread"
	}
	return "Rank.thread"
}

// figures are a timer's values summed over threads, or those of several timers.
type figures struct{ calls, exclusive, inclusive float64 }

func (s *study) figuresOf(t *model.Timer) figures {
	return figures{costs.Calls(t), costs.Sum(t.Exclusive[s.Metric.Index]), costs.Sum(t.Inclusive[s.Metric.Index])}
}

// add leaves a figure unknown only if it is unknown in both.
func (f *figures) add(g figures) {
	*f = figures{stats.Plus(f.calls, g.calls), stats.Plus(f.exclusive, g.exclusive), stats.Plus(f.inclusive, g.inclusive)}
}

// withFigures appends the columns for [figures].
func (s *study) withFigures(columns ...report.Column) []report.Column {
	return append(columns,
		report.Column{Name: "calls", Title: "Calls", Unit: report.UnitCount},
		report.Column{Name: "exclusive", Title: "Exclusive", Unit: s.Metric.ColumnUnit(), Help: "In the region itself."},
		report.Column{Name: "inclusive", Title: "Inclusive", Unit: s.Metric.ColumnUnit(), Help: "With everything that it calls."},
	)
}

func nameColumn(name, title string) report.Column {
	return report.Column{Name: name, Title: title, Unit: report.UnitName}
}

// sumsNote says what a table's values are, and how far to trust them.
func (s *study) sumsNote() string {
	note := "Values are " + s.Metric.Noun()
	if len(s.Threads) > 1 {
		note += ", summed over threads"
	}
	return note + "." + s.fidelityNote()
}

func (s *study) fidelityNote() (note string) {
	if s.Metric.Fidelity != model.Measured {
		note = " They are " + string(s.Metric.Fidelity) + ", not measured in full."
	}
	if fidelity := s.Metric.InclusiveFidelity; fidelity != model.Measured {
		note += " Inclusive values are " + string(fidelity) + "."
	}
	return note
}

// head cuts rows to --max-rows, and says so in the table's note.
func head[T any](s *study, table *report.Table, rows []T) []T {
	limit := s.options.MaxRows
	if limit == 0 || len(rows) <= limit {
		return rows
	}
	table.Note += fmt.Sprintf(" These are the first %s of %s rows; --max-rows 0 gives all.", measure.Count(limit), measure.Count(len(rows)))
	return rows[:limit]
}

func (s *study) addUnlessEmpty(table *report.Table) {
	if len(table.Rows) > 0 {
		s.section.Tables = append(s.section.Tables, table)
	}
}
