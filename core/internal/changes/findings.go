package changes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

const (
	mostFindings = 6
	// sameStep is how many runs apart a total and a region may place one change.
	sameStep = 2
)

// An event is a change with what explains it.
type event struct {
	change
	culprit *change // of a total: the region that moved most in the same direction
	effect  float64 // as a fraction of the total, or else of the series
	undone  bool    // a later level was about as good as the one before it
}

// ranked returns regressions that still stand, then the rest, the largest first. A region that explains a total is not listed again.
func (s *study) ranked() (events []event) {
	for start := 0; start < len(s.Series); {
		first, end := s.Series[start], start+1
		for end < len(s.Series) && first.Region == "" && s.Series[end].Group == first.Group && s.Series[end].Metric == first.Metric {
			end++
		}
		events, start = append(events, s.eventsOf(first, s.Series[start+1:end])...), end
	}
	slices.SortStableFunc(events, func(a, b event) int {
		return cmp.Or(cmp.Compare(b.kind(), a.kind()), cmp.Compare(b.effect, a.effect)) // "problem" sorts after "insight"
	})
	return events
}

func (s *study) eventsOf(whole *history.Series, regions []*history.Series) (events []event) {
	blamed := map[change]bool{}
	for _, e := range s.own(whole) {
		most := (e.After - e.Before) / 4 // less does not explain it
		for _, region := range regions {
			for _, p := range s.points[region] {
				if moved := p.After - p.Before; max(p.Index-e.Index, e.Index-p.Index) <= sameStep && moved/most > 1 {
					e.culprit, most = &change{p, region}, moved
				}
			}
		}
		if e.culprit != nil {
			blamed[*e.culprit] = true
		}
		events = append(events, e)
	}
	usual := math.Abs(stats.Median(whole.Values))
	for _, region := range regions {
		for _, e := range s.own(region) {
			if e.effect = min(e.effect, math.Abs(e.After-e.Before)/usual); !blamed[e.change] {
				events = append(events, e)
			}
		}
	}
	return events
}

func (s *study) own(series *history.Series) []event {
	points := s.points[series]
	events := make([]event, len(points))
	var bestLater float64
	for i, p := range slices.Backward(points) {
		if i == len(points)-1 || series.IsWorse(bestLater-p.After) {
			bestLater = p.After
		}
		e := event{change: change{p, series}, effect: math.Abs(p.Change())}
		if math.IsInf(e.effect, 0) {
			e.effect = 1
		}
		const mostlyUndone = 0.25 // of the step is left
		e.undone = e.isWorse() && (bestLater-p.Before)/(p.After-p.Before) < mostlyUndone
		events[i] = e
	}
	return events
}

func (e event) kind() report.FindingKind {
	if e.isWorse() && !e.undone {
		return report.Problem
	}
	return report.Insight
}

func (s *study) findings(events []event) (findings []report.Finding) {
	for _, e := range events[:min(len(events), mostFindings)] {
		f := e.finding()
		if f.Kind == report.Problem {
			f.Cost = e.series.Stake(e.Before, e.After, s.Series)
		}
		findings = append(findings, f)
	}
	var all, worse, short, longest int
	for _, series := range s.Series {
		for _, p := range s.points[series] {
			if all++; (change{p, series}).isWorse() {
				worse++
			}
		}
		known := countKnown(series.Values)
		if longest = max(longest, known); known < fewRuns {
			short++
		}
	}
	searched := measure.Plural(longest, "run")
	if len(s.Series) > 1 {
		searched = measure.Count(len(s.Series)) + " series of up to " + searched
	}
	summary := report.Finding{Kind: report.Insight, Text: "No change of level was found in " + searched + ".", Evidence: "series"}
	if all > 0 {
		summary.Kind, summary.Evidence = report.Note, "changes"
		summary.Text = fmt.Sprintf("%s in %s: %s for the worse.", measure.Plural(all, "change"), searched, measure.Count(worse))
	}
	if short > 0 {
		summary.Text += fmt.Sprintf(" Fewer than %d runs seldom show a change, and that holds for %s series here.", fewRuns, measure.Count(short))
		summary.Next = "Add runs, or judge the newest with perfloom check. --by and --match say which runs share a series."
	}
	return append(findings, summary)
}

func (e event) finding() report.Finding {
	f := report.Finding{Kind: e.kind(), Effect: e.effect, Evidence: "changes"}
	f.Text = fmt.Sprintf("%s got %s %s: %s.", describe(e.series), verdict(e.isWorse()), e.place(), e.movement())
	if e.culprit != nil {
		f.Text += fmt.Sprintf(" The region that moved most is %s, %s.", measure.Name(align.Brief(e.culprit.series.Region)), e.culprit.movement())
	}
	last, first := e.series.Runs[e.Previous], e.series.Runs[e.Index]
	switch {
	case e.undone:
		f.Text += " It recovered later."
	case !e.isWorse():
	case first.Commit != "" && first.Commit == last.Commit:
		f.Next = "The commit is the same on both sides, so look at the machine, the libraries or the input."
	case first.Commit != "" && last.Commit != "":
		f.Next = "Look through " + measure.Name("git log "+history.ShortCommit(last.Commit)+".."+history.ShortCommit(first.Commit)) + "."
	default:
		f.Next = "Look at what changed between that run and the one before it."
	}
	return f
}

func describe(s *history.Series) string {
	text := measure.Name(s.Metric)
	if s.Region != "" {
		text += " of " + measure.Name(align.Brief(s.Region))
	}
	if s.Name != "" {
		text += " in " + measure.Name(s.Name)
	}
	return text
}

func verdict(isWorse bool) string {
	if isWorse {
		return "worse"
	}
	return "better"
}

func (c change) place() string {
	text := "at run " + measure.Count(c.Index)
	if name := c.series.Runs[c.Index].Name(); name != "" {
		text += " (" + measure.Name(name) + ")"
	}
	return text
}

func (c change) movement() string {
	text := "from " + c.series.Amount(c.Before) + " to " + c.series.Amount(c.After)
	switch fraction := c.Change(); {
	case math.IsInf(fraction, 0) || math.Abs(fraction) < 0.001:
		return text
	case fraction > 0:
		return text + " (+" + measure.Percent(fraction) + ")"
	default:
		return text + " (" + measure.Percent(fraction) + ")"
	}
}
