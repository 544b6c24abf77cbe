// Package changes finds where a history of runs stepped from one level to another.
package changes

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the changes command.
var Analysis = spec.Declare(spec.Info{
	Name:    "changes",
	Title:   "Changes",
	Summary: "Find the commits at which performance changed, over a history of runs",
	Help: "Give a table with a row per run, oldest first, or trials, or an archive. Each change has its commit range, the medians " +
		"before and after it, and whether that is better or worse. Trials are searched in total and per region, and only like runs share " +
		"a series.\n\nA change shows once several runs have followed it. To judge the newest run, use check.",
	Example: "perfloom changes history.csv --value seconds --by benchmark\nperfloom changes archive/ --where application=lulesh\n" +
		"perfloom changes nightly/ --preset mpi --min-change 0.05",
	Needs:   "a history: a table with a row per run, or several runs' profiles or benchmark results",
	Accepts: runs.Accepts,
	Unasked: isHistory,
}, run)

// fewRuns is the length below which a series seldom shows a change, however large.
const fewRuns = 8

type options struct {
	Value     []string `flag:"value" label:"Value" type:"columns" help:"The columns or metrics to follow. By default, the one called value, or else the time."`
	By        []string `flag:"by" label:"Series" type:"columns" help:"Columns that tell series apart; by default, labels and settings that recur. For trials: the keys to map regions by, as in the map command."`
	Order     string   `flag:"order" label:"Order by" type:"column" help:"A column of numbers or dates to sort a table's rows by. By default they stay in order."`
	Better    string   `flag:"better" label:"Better is" default:"auto" choices:"auto,lower,higher" help:"auto reads a column called better, or else takes speeds such as MB/s as better when higher."`
	MinChange float64  `flag:"min-change" label:"Least change" default:"0.01" min:"0" max:"1000" help:"Leave out changes below this fraction of the earlier level."`
	MinShare  float64  `flag:"min-share" label:"Least share" default:"0.01" min:"0" max:"1" group:"Trials" help:"Leave out regions that never reach this fraction of the run. Benchmarks are all kept."`
	Match     []string `flag:"match" label:"Like runs agree in" type:"name" group:"Trials" help:"What the runs of one series agree in. By default application, parameters and machine (its type); there are also scale, experiment, compiler, branch, host, and any parameter."`
	Rules     string   `flag:"rules" label:"Rules" file:"rules.yaml" shared:"true" group:"Mapping" help:"YAML rules that give regions the keys for --by."`
	Preset    []string `flag:"preset" label:"Presets" shared:"true" group:"Mapping" help:"Built-in rules, applied after yours: mpi, openmp, io, cxx, fortran."`
	runs.Options
}

// isHistory leaves trials that have no commits alone, as they are more often a study of scales or settings.
func isHistory(in spec.Input) bool {
	if in.Table != nil {
		return in.Table.Rows >= fewRuns && history.LooksDated(in.Table) && (runs.LooksMeasured(in) || in.Table.Column("value") != nil)
	}
	commits := map[string]bool{}
	for _, trial := range in.Trials {
		commits[trial.Meta[model.MetaCommit]] = true
	}
	return len(commits) >= fewRuns
}

// A change is a point of one series.
type change struct {
	Point
	series *history.Series
}

func (c change) isWorse() bool { return c.series.IsWorse(c.After - c.Before) }

// A study is a history with its changes.
type study struct {
	*history.History
	points map[*history.Series][]Point
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	given := len(in.Trials)
	in.Trials = history.WithoutPullRequests(in.Trials)
	h, err := o.open(ctx, in)
	if err != nil {
		return nil, err
	}
	if left := given - len(in.Trials); left > 0 {
		h.Warnings = append(h.Warnings, model.Warning{Text: "Left out " + measure.Plural(left, "run") + " of pull requests."})
	}
	s := &study{History: h, points: map[*history.Series][]Point{}}
	for i, series := range h.Series {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		in.Report("Finding changes", float64(i)/float64(len(h.Series)))
		if o.Better != "auto" {
			series.HigherIsBetter = o.Better == "higher"
		}
		s.points[series] = FindAbove(series.Values, o.MinChange)
	}
	ranked := s.ranked()
	section := &report.Section{Findings: s.findings(ranked), Tables: []*report.Table{s.changesTable(), s.seriesTable()}, Warnings: h.Warnings}
	s.addCharts(section, ranked)
	h.Table.AddRoles(section)
	section.Table("roles").Detail = true
	return section, nil
}

func (o options) open(ctx context.Context, in spec.Input) (*history.History, error) {
	asked := history.Options{Options: o.Options, Values: o.Value, By: o.By, Order: o.Order, Match: o.Match, Regions: true}
	if in.Trials != nil {
		asked.Mapping = costs.Mapping{Rules: o.Rules, Preset: o.Preset}
		if len(o.By) != 1 || !strings.EqualFold(o.By[0], runs.RegionColumn) {
			asked.Mapping.By = o.By
		}
	}
	h, err := history.Open(ctx, in, asked)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(h.Series, func(s *history.Series) bool { return countKnown(s.Values) > 0 }) {
		return nil, fmt.Errorf("%s: no run has a value to follow; name another column with --value", in.Name())
	}
	h.Series = withoutTrivial(h.Series, o.MinShare)
	return h, nil
}

// withoutTrivial drops the regions that are below that share of their total in every run.
func withoutTrivial(all []*history.Series, share float64) (kept []*history.Series) {
	var total *history.Series
	for _, s := range all {
		if s.Region == "" {
			total = s
		}
		matters := total == nil || total == s || total.Group != s.Group || total.Metric != s.Metric
		for run := 0; run < len(s.Values) && !matters; run++ {
			matters = s.Values[run] >= share*total.Values[run]
		}
		if matters {
			kept = append(kept, s)
		}
	}
	return kept
}

func countKnown(values []float64) (known int) {
	for _, v := range values {
		if !math.IsNaN(v) {
			known++
		}
	}
	return known
}
