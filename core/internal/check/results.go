package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	alertsTable  = "alerts"
	mostFollowed = 20 // alerts of one kind of run
)

func yesNo(is bool) string {
	if is {
		return "yes"
	}
	return "no"
}

func (s *study) verdict() verdict { return s.alerts[0].verdict }

// labels names the kinds of run by what tells them apart.
func labels(studies []*study) []string {
	trials := make([]*model.Trial, len(studies))
	for i, s := range studies {
		trials[i] = &model.Trial{Name: s.repeats[0].name}
	}
	names := costs.Labels(trials)
	for i, s := range studies {
		var keys []string
		for _, other := range studies {
			keys = append(keys, s.matcher.differences(s.repeats[0], other.repeats[0])...)
		}
		slices.Sort(keys)
		keys = slices.Compact(keys)
		for k, key := range keys {
			keys[k] = history.ShortKey(key) + "=" + s.repeats[0].meta[key]
		}
		names[i] = cmp.Or(strings.Join(keys, ", "), names[i])
	}
	return names
}

func describe(studies []*study, failOn verdict, warnings []model.Warning) *report.Section {
	slices.SortStableFunc(studies, func(a, b *study) int { return cmp.Compare(b.verdict(), a.verdict()) })
	section := &report.Section{Warnings: warnings}
	runColumn := report.Column{Name: "run", Title: "Run", Unit: report.UnitName}
	regionColumn := report.Column{Name: "region", Title: "Region", Unit: report.UnitName}
	metricColumn := report.Column{Name: "metric", Title: "Metric", Unit: report.UnitName}
	checks := &report.Table{Name: "checks", Title: "Checks", Detail: len(studies) == 1, Columns: []report.Column{
		runColumn, {Name: "repeats", Title: "Repeats", Unit: report.UnitCount}, {Name: "baseline_runs", Title: "Baseline runs", Unit: report.UnitCount},
		{Name: "verdict", Title: "Verdict"}, {Name: "fails", Title: "Fails"},
	}}
	blame := &report.Table{Name: "blame", Title: "Where the losses lie", Detail: true, Columns: []report.Column{
		runColumn, regionColumn, metricColumn, {Name: "path", Title: "Call path", Unit: report.UnitName},
		{Name: "ranks", Title: "Ranks"}, {Name: "sizes", Title: "Message sizes"},
	}}
	var all []*alert
	for i, label := range labels(studies) {
		s := studies[i]
		checks.Add(label, len(s.repeats), len(s.baseline()), s.verdict().String(), yesNo(s.verdict() >= failOn))
		for n, a := range s.alerts {
			if a.label = label; a.verdict != fine && n < mostFollowed {
				a.trail = s.follow(a)
				blame.Add(label, a.region, a.metric, a.trail.path, a.trail.ranks, a.trail.sizes)
			}
		}
		all = append(all, s.alerts...)
		section.Findings = append(section.Findings, s.findings(label, len(studies) > 1, failOn)...)
	}
	sortAlerts(all)
	alerts := listAlerts(all, failOn)
	if len(studies) > 1 {
		alerts.Columns = append(alerts.Columns, runColumn)
		for i, a := range all {
			alerts.Rows[i] = append(alerts.Rows[i], a.label)
		}
	}
	section.Tables = []*report.Table{alerts, checks, blame}
	return section
}

func listAlerts(all []*alert, failOn verdict) *report.Table {
	unit := report.UnitSeconds
	if slices.ContainsFunc(all, func(a *alert) bool { return a.unit != model.Seconds }) {
		unit = report.UnitNumber
	}
	t := &report.Table{Name: alertsTable, Title: "Alerts", Columns: []report.Column{
		{Name: "region", Title: "Region", Unit: report.UnitName}, {Name: "metric", Title: "Metric", Unit: report.UnitName},
		{Name: "baseline", Title: "Baseline", Unit: unit}, {Name: "value", Title: "Value", Unit: unit},
		{Name: "change", Title: "Change", Unit: report.UnitFraction}, {Name: "verdict", Title: "Verdict"}, {Name: "status", Title: "Status"},
		{Name: "detectable", Title: "Detectable", Unit: report.UnitFraction, Help: "The smallest change that would have been flagged."},
		{Name: "fails", Title: "Fails"},
	}}
	t.Note = "Values are medians over runs. Detectable is the smallest change that would have been flagged."
	if slices.ContainsFunc(all, func(a *alert) bool { return a.isPart }) {
		t.Note += " A region has its exclusive cost on all threads together; the total time is that of the longest thread."
	}
	for _, a := range all {
		baseline, value, change := a.baseline, a.value, a.change()
		switch {
		case len(a.gate.baseline) == 0:
			baseline, change = math.NaN(), math.NaN()
		case a.status == statusVanished:
			value = math.NaN()
		}
		t.Add(a.region, a.metric, baseline, value, change, a.verdict.String(), a.status, a.detectable, yesNo(a.verdict >= failOn))
	}
	return t
}
