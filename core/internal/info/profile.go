package info

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

func describeProfile(section *report.Section, p *model.Profile) {
	summary, ranks := section.Table("summary"), costs.Ranks(p)
	addOnce(summary, "ranks", ranks)
	addOnce(summary, "threads", len(p.Threads))
	addOnce(summary, "regions", len(p.Regions))
	summary.Add("metrics", len(p.Metrics))
	counts := map[model.TimerKind]int{}
	for i := range p.Timers {
		counts[p.Timers[i].Kind]++
	}
	for kind, key := range []string{model.Path: "call_paths", model.Arc: "arcs", model.Phase: "phase_timers", model.Parameter: "parameter_timers", model.Sample: "sample_timers"} {
		if n := counts[model.TimerKind(kind)]; key != "" && n > 0 {
			summary.Add(key, n)
		}
	}
	summary.Add("events", len(p.Events))

	where := describePlaces(ranks, len(p.Threads))
	addHeadline(section, "A profile of "+measure.Plural(len(p.Regions), "region")+" on "+where+", with "+measure.Plural(len(p.Metrics), "metric")+".")

	metrics := &report.Table{Name: "metrics", Title: "Metrics", Columns: []report.Column{
		{Name: "metric", Title: "Metric", Unit: report.UnitName},
		{Name: "unit", Title: "Unit"},
		{Name: "total", Title: "Total over threads", Unit: report.UnitNumber},
		{Name: "fidelity", Title: "Exclusive values"},
		{Name: "inclusive_fidelity", Title: "Inclusive values"},
	}}
	for i, m := range p.Metrics {
		total := costs.Sum(costs.Metric{Metric: m, Index: i}.ByThread(p))
		if !slices.ContainsFunc(p.Timers[:len(p.Regions)], func(t model.Timer) bool { return slices.ContainsFunc(t.Exclusive[i], stats.IsKnown) }) {
			total = math.NaN() // never counted
		}
		metrics.Add(m.Name, m.Unit, total, cmp.Or(m.Fidelity, "measured"), cmp.Or(m.InclusiveFidelity, m.Fidelity, "measured"))
	}
	section.Tables = append(section.Tables, metrics)
}

func describeTrials(ctx context.Context, section *report.Section, trials []*model.Trial) error {
	formats, parameters := map[string]bool{}, map[string]bool{}
	ranks, threads := 0, 0
	var profiles []*model.Profile
	for _, t := range trials {
		view, err := costs.Options{}.Open(ctx, t)
		if err != nil {
			return err
		}
		profiles = append(profiles, view.Profile)
		formats[t.Format] = true
		ranks, threads = max(ranks, costs.Ranks(view.Profile)), max(threads, len(view.Threads))
		for key := range t.Meta {
			if strings.HasPrefix(key, model.ParameterPrefix) {
				parameters[key] = true
			}
		}
	}
	summary := section.Table("summary")
	summary.Add("format", strings.Join(slices.Sorted(maps.Keys(formats)), " "))
	summary.Add("trials", len(trials))
	summary.Add("ranks", ranks)
	summary.Add("threads", threads)
	addHeadline(section, measure.Plural(len(trials), "trial")+", on up to "+measure.Plural(ranks, "rank")+".")

	table := &report.Table{
		Name: "trials", Title: "Trials and their parameters",
		Note: "Parameters come from the metadata and folder names. --parameters changes them.",
		Columns: []report.Column{
			{Name: "trial", Title: "Trial", Unit: report.UnitName},
			{Name: "regions", Title: "Regions", Unit: report.UnitCount},
			{Name: "longest", Title: "Longest thread", Unit: report.UnitSeconds},
		},
	}
	keys := slices.Sorted(maps.Keys(parameters))
	for _, key := range keys {
		table.Columns = append(table.Columns, report.Column{Name: key, Title: measure.Name(strings.TrimPrefix(key, model.ParameterPrefix)), Unit: report.UnitName})
	}
	for i, label := range costs.Labels(trials) {
		t, p := trials[i], profiles[i]
		row := []any{label, len(p.Regions), nil}
		if metric := (costs.Metric{Metric: p.Metrics[0]}); metric.Unit == model.Seconds {
			row[2] = slices.Max(metric.ByThread(p))
		}
		for _, key := range keys {
			row = append(row, t.Meta[key])
		}
		table.Add(row...)
	}
	section.Tables = append(section.Tables, table)
	return nil
}
