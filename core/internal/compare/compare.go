// Package compare says what changed between two trials, or two groups of repeats, and whether it is more than noise.
package compare

import (
	"context"
	"errors"
	"slices"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the compare command.
var Analysis = spec.Declare(spec.Info{
	Name:    "compare",
	Title:   "Comparison",
	Summary: "Find what changed between two runs, or two groups of repeats",
	Help: "Give two paths, BEFORE and AFTER; each may be a folder of repeats. With one path or many, the trials are split by name or " +
		"parameter, or as --before and --after say. Regions are ranked by the exclusive cost that they gained. With repeats, a t-test " +
		"tells change from noise.\n\nRuns with power, and tables of runs, are compared by runtime, energy and power at each scale, in percent of the baseline.",
	Example: "perfloom compare old/ new/\nperfloom compare runs/ --before ranks=8 --after ranks=64\nperfloom compare old/ new/ --preset mpi\nperfloom compare runs.csv --before hybrid --after optimized",
	Needs:   "two or more profiles or power logs, from before a change and after it; or two tables of runs, or one with a column of variants",
	Accepts: func(in spec.Input) bool {
		return in.HasProfiles() || slices.ContainsFunc(in.Trials, energy.IsMeasured) || len(in.Tables) == 2 || in.Trials == nil && runs.Accepts(in)
	},
	Unasked: func(in spec.Input) bool {
		return in.Trials != nil || (len(in.Tables) == 2 || in.Table != nil && hasVariants(in.Table)) && runs.LooksMeasured(in)
	},
	Overview: map[string]string{"max-rows": "1000"},
}, run)

type options struct {
	Before  []string `flag:"before" label:"Before" type:"name" help:"The earlier trials: names, words of names, patterns with *, or KEY=VALUE parameters. With only one side given, the other is the rest."`
	After   []string `flag:"after" label:"After" type:"name" help:"The later trials, written as for --before."`
	Swap    bool     `flag:"swap" label:"Swap the sides" help:"Exchange before and after."`
	Combine string   `flag:"combine" label:"Over threads" default:"auto" choices:"auto,sum,mean" help:"Add up the threads, or take their mean. auto takes the mean of times when the runs differ in size."`
	costs.Options
	Columns
	MaxRows int `flag:"max-rows" label:"Rows" group:"Budget" default:"0" min:"0" max:"1000000000" help:"The most rows for each table, keeping the largest changes; 0 means all."`
}

// Columns are the options for tables, under a name that can be embedded beside [costs.Options].
type Columns = runs.Options

// A repeat is one trial of a side.
type repeat struct {
	*costs.View
	label  string
	weight float64 // turns a sum over threads into what is compared
}

// A study is the two sides, matched.
type study struct {
	choice
	test
	repeats  [2][]repeat
	metric   costs.Metric
	isMean   bool
	total    shift
	regions  []change // by falling difference
	entities []change // nil without a mapping
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	if in.Trials == nil {
		return compareTables(ctx, in, o)
	}
	chosen, err := chooseSides(in, o)
	if err != nil {
		return nil, err
	}
	power := ofTrials(in.Trials, chosen.sides)
	if !in.HasProfiles() {
		if section := (&report.Section{}); power != nil && power.addTo(section) {
			return section, nil
		}
		return nil, errors.New("both sides need readings of the system's, CPU's, memory's or GPU's power")
	}
	s := &study{choice: chosen, test: newTest(len(chosen.sides[before].trials), len(chosen.sides[after].trials))}
	if err := s.open(ctx, in.Trials, o.Options); err != nil {
		return nil, err
	}
	if !o.IsSet() && !slices.ContainsFunc(in.Trials, func(t *model.Trial) bool { return !runs.IsBenchmarks(t) }) {
		return s.compareBenchmarks(o.MaxRows), nil
	}
	s.combine(o.Combine)
	s.total = s.shift(s.each(before, repeat.total), s.each(after, repeat.total))
	s.regions = s.match(func(r repeat) *model.Profile { return r.Original })
	if s.repeats[before][0].Mapped != nil {
		s.entities = s.match(func(r repeat) *model.Profile { return r.Profile })
	}

	section := &report.Section{Findings: s.findings(), Warnings: s.caveats(in.Trials, o)}
	s.addChanges(section, o.MaxRows)
	if power != nil {
		power.addTo(section)
	} else if slices.ContainsFunc(in.Trials, energy.IsMeasured) {
		section.Warnings = append(section.Warnings, model.Warning{Text: "Energy is not compared, since it was not measured on both sides."})
	}
	s.addFlame(section)
	s.addTrials(section)
	return section, nil
}

func (s *study) open(ctx context.Context, trials []*model.Trial, o costs.Options) error {
	var chosen []*model.Trial
	var labels []string
	allLabels := costs.Labels(trials)
	for _, i := range slices.Concat(s.sides[before].trials, s.sides[after].trials) {
		chosen, labels = append(chosen, trials[i]), append(labels, allLabels[i])
	}
	views, err := align.Open(ctx, o, chosen, labels)
	if err != nil {
		return err
	}
	for n, view := range views {
		side := min(n/len(s.sides[before].trials), after)
		s.repeats[side] = append(s.repeats[side], repeat{view, labels[n], 1})
	}
	s.metric = views[0].Metric
	return nil
}

func (s *study) all() []repeat { return slices.Concat(s.repeats[:]...) }

func (s *study) each(side int, value func(repeat) float64) (values []float64) {
	for _, r := range s.repeats[side] {
		values = append(values, value(r))
	}
	return values
}

func (r repeat) total() float64   { return r.weight * costs.Sum(r.Metric.ByThread(r.Original)) }
func (r repeat) threads() float64 { return float64(len(r.Original.Threads)) }
func (r repeat) ranks() float64   { return float64(costs.Ranks(r.Original)) }

func (s *study) varies(value func(repeat) float64) bool {
	return slices.ContainsFunc(s.all(), func(r repeat) bool { return value(r) != value(s.repeats[before][0]) })
}

// differsInSize ignores the threads of a sampled profile, which lists whichever happened to be running.
func (s *study) differsInSize() bool {
	return s.varies(repeat.ranks) || s.metric.Fidelity == model.Measured && s.varies(repeat.threads)
}

func (s *study) combine(how string) {
	s.isMean = how == "mean" || how == "auto" && s.metric.Unit == model.Seconds && s.differsInSize()
	if !s.isMean {
		return
	}
	for _, repeats := range s.repeats {
		for i := range repeats {
			repeats[i].weight = 1 / repeats[i].threads()
		}
	}
}

func (s *study) basis() string {
	if s.isMean {
		return "as a mean per thread"
	}
	return "summed over threads"
}
