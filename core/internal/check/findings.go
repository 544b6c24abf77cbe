package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const mostNamed = 5

func nameList(names []string) string { return measure.NamesOf(names, mostNamed, align.Brief) }

func shown(value string) string {
	if value == "" {
		return "unset"
	}
	return measure.Name(value)
}

func (s *series) amount(value float64) string {
	switch s.unit {
	case model.Seconds:
		return measure.Seconds(value)
	case model.Bytes:
		return measure.Size(value).String()
	case joules:
		return energy.Joules(value)
	}
	return measure.Number(value)
}

// phrase names a series in a sentence: "the time of `solve`".
func (s *series) phrase() string {
	metric := s.metric
	if metric != timeMetric && metric != energyMetric {
		metric = measure.Name(metric)
	}
	if s.region == totalName {
		return "the run's " + metric
	}
	return "the " + metric + " of " + measure.Name(align.Brief(s.region))
}

func (s *study) regions(wanted func(*alert) bool) (names []string) {
	seen := map[string]bool{}
	for _, a := range s.alerts {
		if wanted(a) && !seen[a.region] {
			seen[a.region], names = true, append(names, a.region)
		}
	}
	return names
}

func (s *study) findings(label string, isOneOfSeveral bool, failOn verdict) (all []report.Finding) {
	add := func(kind report.FindingKind, text, next string) {
		all = append(all, report.Finding{Kind: kind, Text: text, Next: next, Evidence: alertsTable})
	}
	subject := "The check"
	if isOneOfSeveral {
		subject += " of " + measure.Name(label)
	}
	add(report.Insight, s.headline(subject, failOn), s.moreRuns())
	for _, a := range s.alerts[:min(len(s.alerts), mostNamed)] {
		if a.verdict != fine && a.blames == nil {
			add(report.Problem, s.explain(a), s.nextStep(a))
			all[len(all)-1].Cost = s.stake(a)
			if a.baseline != 0 {
				all[len(all)-1].Effect, all[len(all)-1].Measure = math.Abs(a.change()), "of its baseline"
			}
		}
	}
	for _, list := range [][2]string{{statusNew, "New in this run"}, {statusVanished, "In the baseline, but not in this run"}, {statusBetter, "Better than the baseline"}} {
		if names := s.regions(func(a *alert) bool { return a.status == list[0] && (list[0] != statusBetter || !(a.share < newShare)) }); names != nil {
			add(report.Insight, list[1]+": "+nameList(names)+".", "")
		}
	}
	var excuses [][2]string
	for _, a := range s.alerts {
		if excuse := [2]string{a.status, a.reason}; a.isExcused() && !slices.Contains(excuses, excuse) {
			excuses = append(excuses, excuse)
			text := "Not judged, as " + a.status + ": " + nameList(s.regions(func(b *alert) bool { return [2]string{b.status, b.reason} == excuse }))
			if a.reason != "" {
				text += " (" + measure.Name(a.reason) + ")"
			}
			add(report.Note, text+".", "")
		}
	}
	return all
}

func (s *study) headline(subject string, failOn verdict) string {
	counts, result := map[verdict]int{}, "passes"
	for _, a := range s.alerts {
		counts[a.verdict]++
	}
	if s.verdict() >= failOn {
		result = "fails"
	}
	kind := "like run"
	if s.pinned != nil {
		kind = "pinned run"
	}
	text := fmt.Sprintf("%s %s: %d regressed, %d suspect and %s fine, in %s against %s.", subject, result, counts[regressed], counts[suspect],
		measure.Count(counts[fine]), measure.Plural(len(s.repeats), "new run"), measure.Plural(len(s.baseline()), kind))
	at := slices.IndexFunc(s.alerts, func(a *alert) bool { return a.region == totalName })
	if a := s.alerts[max(0, at)]; stats.IsKnown(a.detectable) && !a.isExcused() {
		text += fmt.Sprintf(" The smallest change that it could see in %s is %s.", a.phrase(), measure.Percent(a.detectable))
	}
	return text
}

func (s *study) moreRuns() string {
	isBuiltIn := func(a *alert) bool { return !a.gate.rule.hasThresholds() || a.gate.rule.noise != nil }
	if len(s.alerts[0].gate.baseline) >= fewRuns || len(s.recent) >= fewRuns || !slices.ContainsFunc(s.alerts, isBuiltIn) {
		return ""
	}
	return fmt.Sprintf("Give the baseline at least %d runs: fewer say little about noise.", fewRuns)
}

func (s *study) explain(a *alert) string {
	text := strings.ToUpper(a.verdict.String()[:1]) + a.verdict.String()[1:] + ": " + a.phrase()
	switch way := map[bool]string{true: "rose", false: "fell"}[a.difference() > 0]; {
	case a.status == statusNew:
		text += " is new, at " + a.amount(a.value)
	case a.status == statusVanished:
		text += " has vanished, from " + a.amount(a.baseline)
	case a.isShifted():
		text += fmt.Sprintf(" is shared out less evenly, though its sum over threads went from %s to %s", a.amount(a.baseline), a.amount(a.value))
	case a.baseline == 0:
		text += fmt.Sprintf(" %s from nothing to %s", way, a.amount(a.value))
	default:
		text += fmt.Sprintf(" %s by %s, from %s to %s", way, measure.Percent(math.Abs(a.change())), a.amount(a.baseline), a.amount(a.value))
	}
	if a.isRepeated {
		text += ", as in the run before"
	}
	text += "." + a.trail.sentence()
	if waits := s.regions(func(b *alert) bool { return b.blames == a && b.waits }); waits != nil {
		text += " It explains the longer waits in " + nameList(waits) + "."
	}
	for _, total := range s.alerts {
		if total.blames == a && total.region == totalName {
			text += fmt.Sprintf(" With it, %s went from %s to %s.", total.phrase(), total.amount(total.baseline), total.amount(total.value))
		}
	}
	if a.region == totalName {
		if movers := s.regions(func(b *alert) bool {
			return b.isPart && b.metric == a.metric && !b.isExcused() && b.loss() > usualShare*b.gate.whole
		}); movers != nil {
			text += " No one region clearly explains it; most was lost in " + nameList(movers) + "."
		}
	}
	return text
}

func (t trail) sentence() string {
	var places []string
	if t.path != "" {
		places = append(places, "on the path "+measure.Name(t.path))
	}
	switch {
	case t.ranks == allRanks:
		places = append(places, "on all ranks")
	case strings.ContainsAny(t.ranks, ",-"):
		places = append(places, "on ranks "+t.ranks)
	case t.ranks != "":
		places = append(places, "on rank "+t.ranks)
	}
	if t.sizes != "" {
		places = append(places, "in messages of "+t.sizes)
	}
	if places == nil {
		return ""
	}
	return " The loss lies " + strings.Join(places, ", ") + "."
}

func (s *study) nextStep(a *alert) string {
	if a.verdict == suspect {
		return "Run it again and give both runs: a change that repeats is regressed."
	}
	where := "what changed"
	if from := s.recent[len(s.recent)-1].meta[model.MetaCommit]; from != "" && s.pinned == nil && !a.isRepeated {
		where += " since commit " + measure.Name(history.ShortCommit(from))
	}
	return "Look at " + where + "; perfloom compare shows two runs in full. If the change is meant, list it under accepted in the ruleset."
}

// stake returns the step as a share of the run, or of the series if that is no part of one.
func (s *study) stake(a *alert) report.Cost {
	whole := max(math.Abs(a.baseline), math.Abs(a.value))
	if a.share > 0 {
		whole /= a.share
	}
	metric := costs.Metric{Metric: model.Metric{Unit: a.unit}}
	share := measure.Share(math.Abs(a.difference()), whole)
	if a.isPart {
		whole = s.repeats[0].inTotal(a.series, whole)
	}
	return metric.Stake(share, whole, costs.Regression)
}
