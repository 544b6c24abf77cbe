package panorama

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/check"
	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const regressed = "regressed"

// verdictAt returns the worst verdict that a run would have had, for the line's region or, on a total, for any.
func (s *study) verdictAt(l *line, run int) string {
	for _, f := range s.flags[l.Runs[run].Trial] {
		if l.Region == "" || f.Region == l.Region {
			return f.Verdict
		}
	}
	return ""
}

// replay adds what the ruleset would have flagged, if there is one.
func (s *study) replay(ctx context.Context, in spec.Input, o options, section *report.Section) error {
	if o.Ruleset == "" {
		return nil
	}
	if in.Trials == nil {
		section.Warnings = append(section.Warnings, model.Warning{Text: "The ruleset was not tried: check judges trials, and this is a table."})
		return nil
	}
	in.Report("Trying the ruleset", 0)
	flags, checked, err := check.Replay(ctx, o.withinReach(in.Trials), o.Ruleset, o.Match)
	if err != nil {
		if rest, isRules := strings.CutPrefix(err.Error(), "--rules"); isRules {
			return fmt.Errorf("--ruleset%s", rest)
		}
		return err
	}
	table := &report.Table{Name: "flagged", Title: "What the ruleset would have flagged", Note: "Each run was checked alone against those before it. Values are in base units, and a region's are summed over threads.", Columns: []report.Column{
		{Name: "commit", Title: "Commit", Unit: report.UnitName},
		{Name: "machine", Title: "Machine", Unit: report.UnitName},
		{Name: "region", Title: "Region", Unit: report.UnitName},
		{Name: "metric", Title: "Metric", Unit: report.UnitName},
		{Name: "baseline", Title: "Baseline", Unit: report.UnitNumber},
		{Name: "value", Title: "Value", Unit: report.UnitNumber},
		{Name: "change", Title: "Change", Unit: report.UnitFraction},
		{Name: "verdict", Title: "Verdict"},
		{Name: "date", Title: "Date", Unit: report.UnitName},
	}}
	labels := map[*model.Trial]string{}
	for group := range s.groups() {
		for _, run := range group.Runs {
			labels[run.Trial] = run.Label
		}
	}
	s.flags = map[*model.Trial][]check.Flag{}
	failed := 0
	for _, f := range flags {
		if s.flags[f.Trial] == nil && f.Verdict == regressed {
			failed++
		}
		s.flags[f.Trial] = append(s.flags[f.Trial], f)
		meta := f.Trial.Meta
		table.Add(measure.OrMissing(cmp.Or(meta[model.MetaCommit], labels[f.Trial])), measure.OrMissing(meta[model.MetaMachineType]), f.Region, f.Metric,
			f.Baseline, f.Value, f.Change, f.Verdict, measure.OrMissing(meta[model.MetaDate]))
	}
	finding := report.Finding{Kind: report.Insight, Evidence: table.Name, Text: fmt.Sprintf("The ruleset would have flagged %s of %s: %s regressed and %s suspect.",
		measure.Count(len(s.flags)), measure.Plural(checked, "checked run"), measure.Count(failed), measure.Count(len(s.flags)-failed))}
	if len(flags) > 0 {
		finding.Text += " The first alert is for " + measure.Name(align.Brief(flags[0].Region)) + "."
	}
	if len(in.Trials) > check.MostReplayed {
		finding.Text += " Only the newest " + measure.Count(check.MostReplayed) + " runs were tried."
	}
	section.Findings, section.Tables = slices.Insert(section.Findings, 0, finding), append(section.Tables, table)
	return nil
}

// Keys of a ruleset that can make a baseline reach further back than the default.
var reachesBack = regexp.MustCompile(`(?i)pinned|accepted|window|match`)

// withinReach drops the trials that are too old to be in any baseline, since a replay looks through all for each run.
func (o options) withinReach(trials []*model.Trial) (kept []*model.Trial) {
	const mostOfKind = 100 // before the replayed runs; well over the default window
	isNotUTC := func(t *model.Trial) bool { return !strings.HasSuffix(t.Meta[model.MetaDate], "Z") }
	if len(trials) <= check.MostReplayed || o.Match != nil || reachesBack.MatchString(o.Ruleset) || slices.ContainsFunc(trials, isNotUTC) {
		return trials
	}
	trials = slices.Clone(trials)
	slices.SortStableFunc(trials, func(a, b *model.Trial) int { return cmp.Compare(a.Meta[model.MetaDate], b.Meta[model.MetaDate]) })
	kind, counts := []string{"application", "parameters", "machine", "experiment", "branch", model.MetaPullRequest}, map[string]int{}
	for _, trial := range slices.Backward(trials) {
		if len(kept) >= check.MostReplayed {
			key := history.LikeKey(trial, kind)
			if counts[key]++; counts[key] > mostOfKind {
				continue
			}
		}
		kept = append(kept, trial)
	}
	slices.Reverse(kept)
	return kept
}

func (s *study) groups() map[*history.Group]bool {
	groups := map[*history.Group]bool{}
	for _, series := range s.Series {
		groups[series.Group] = true
	}
	return groups
}
