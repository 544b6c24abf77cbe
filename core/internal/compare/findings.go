package compare

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	leastEffect     = 0.01 // of the run, for a finding
	leastUnrepeated = 0.05 // the growth of the run that is a problem even though the noise is unknown
	mostBlamed      = 3
)

var barrier = regexp.MustCompile(`(?i)barrier|taskwait|pthread_(join|cond_wait)|futex_wait`)

// waits reports whether a region's time depends on how long other threads take.
func (c change) waits() bool {
	return costs.IsMPI(c.region) && !costs.NamesMPISetup(c.name) || barrier.MatchString(c.name)
}

func (s *study) whole() float64 { return max(s.total.before, s.total.after) }

func (s *study) findings() []report.Finding {
	losses, findings := s.losses(), []report.Finding{s.overall()}
	for _, c := range slices.Backward(s.regions) {
		if c.evidence >= possible && -c.difference() >= leastEffect*s.whole() && c.throttled[after] <= c.throttled[before] {
			findings = append(findings, s.about(c, "regions"))
			break
		}
	}
	if s.total.difference() >= 0 {
		findings = append(losses, findings...)
	} else {
		findings = append(findings, losses...)
	}
	if moved := slices.DeleteFunc(slices.Clone(s.entities), func(c change) bool { return c.evidence < possible }); len(moved) > 0 {
		finding := s.about(slices.MaxFunc(moved, bySize), "entities")
		finding.Text = "With the mapping, " + finding.Text
		findings = append(findings, finding)
	}
	findings = append(findings, s.oneSided(after, "New")...)
	findings = append(findings, s.oneSided(before, "Vanished")...)
	return findings
}

func bySize(a, b change) int { return cmp.Compare(math.Abs(a.difference()), math.Abs(b.difference())) }

// losses blames the regions whose own work grew. If one grew enough on its costliest thread to keep the
// others waiting, the growth of the waiting calls is put down to it.
func (s *study) losses() (findings []report.Finding) {
	grown := slices.DeleteFunc(slices.Clone(s.regions), func(c change) bool {
		return c.evidence < possible || c.difference() <= 0 || c.throttled[before] > c.throttled[after]
	})
	var waiting float64
	for _, c := range s.regions {
		if c.waits() {
			waiting += c.difference()
		}
	}
	threads := s.total.after / s.threadCost()
	// What the other threads lose if all wait for the region's costliest one.
	delay := func(c change) float64 { return c.peakDifference()*threads - c.difference() }
	var culprit, waiter string
	if own := slices.DeleteFunc(slices.Clone(grown), change.waits); len(own) > 0 && len(own) < len(grown) && waiting >= leastEffect*s.whole() && s.metric.Unit == model.Seconds {
		if c := slices.MaxFunc(own, func(a, b change) int { return cmp.Compare(delay(a), delay(b)) }); delay(c) >= waiting/2 {
			culprit, waiter = c.name, namesOf(grown, change.waits)[0]
			grown = own
		}
	}
	for _, c := range grown {
		finding := s.about(c, "regions")
		finding.Next = s.nextStep(c)
		if c.name == culprit {
			finding.Text += fmt.Sprintf(" It grew unevenly over the threads, which probably explains the %s more in calls that wait, such as %s.",
				s.metric.Amount(waiting), measure.Name(waiter))
			finding.Effect += min(waiting, delay(c)) / s.whole()
		}
		if s.isRegression(c) {
			finding.Kind, finding.Cost = report.Problem, s.stake(finding.Effect)
		}
		if finding.Effect >= leastEffect {
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(b.Effect, a.Effect)) // "problem" sorts after "insight"
	})
	return findings[:min(len(findings), mostBlamed)]
}

func (s *study) stake(share float64) report.Cost {
	return s.metric.Stake(share, s.threadCost()*s.whole()/s.total.after, costs.Regression)
}

// isRegression is false if the cost only moved between regions, or was bound to grow.
func (s *study) isRegression(c change) bool {
	growth := s.total.difference() / s.whole()
	switch {
	case s.isStudy || s.differsInSize() && !s.isMean:
		return false
	case !s.hasRepeats():
		return growth >= leastUnrepeated
	}
	return c.evidence == confirmed && growth >= leastEffect
}

func (s *study) nextStep(c change) string {
	switch growth := c.calls[after] / c.calls[before]; {
	case c.evidence == possible && s.hasRepeats():
		return "Add repeats: among this many regions, a difference like this can be chance."
	case !c.isIn[before]:
		return "Check whether it is new work, or was renamed or inlined before."
	case c.waits():
		return "No region's own work explains it. Look at message sizes, placement and the network with perfloom messages."
	case growth > 1+leastChange:
		return fmt.Sprintf("Its calls rose from %s to %s: look at its callers.", measure.Number(c.calls[before]), measure.Number(c.calls[after]))
	case growth > 0:
		return "It is not called more often, so each call costs more: look at what changed in its code or its data."
	}
	return "Look at what changed in it, and in how often it is called."
}

func (s *study) about(c change, table string) report.Finding {
	text := measure.Name(align.Brief(c.name))
	switch {
	case !c.isIn[before]:
		text += " is new, and costs " + s.metric.Amount(c.after)
	case !c.isIn[after]:
		text += " has vanished, and cost " + s.metric.Amount(c.before)
	case c.evidence == possible && s.hasRepeats():
		text += " may be " + s.direction(c.shift) + ": " + s.movement(c.shift)
	case c.evidence == possible:
		text += " was " + s.direction(c.shift) + " in this run: " + s.movement(c.shift)
	default:
		text += " is " + s.direction(c.shift) + ": " + s.movement(c.shift)
	}
	return report.Finding{Kind: report.Insight, Text: text + ".", Effect: math.Abs(c.difference()) / s.whole(), Measure: "of all " + s.metric.Noun(), Evidence: table}
}

// movement writes "from 1 s to 1.5 s (+50%, 95% interval +400 ms to +600 ms)".
func (s *study) movement(of shift) string {
	text := "from " + s.metric.Amount(of.before) + " to " + s.metric.Amount(of.after)
	size := s.signed(of.difference())
	switch fraction := of.difference() / of.before; {
	case of.before <= 0:
	case fraction >= 9:
		size = measure.Count(int64(math.Round(1+fraction))) + " times as much"
	case fraction >= 0.001:
		size = "+" + measure.Percent(fraction)
	case fraction <= -0.001 && fraction > -0.999:
		size = measure.Percent(fraction)
	}
	if s.hasRepeats() {
		size += "; 95% interval " + s.signed(of.difference()-of.margin) + " to " + s.signed(of.difference()+of.margin)
	}
	return text + " (" + size + ")"
}

func (s *study) signed(value float64) string {
	if value > 0 {
		return "+" + s.metric.Amount(value)
	}
	return s.metric.Amount(value)
}

func (s *study) overall() report.Finding {
	finding := report.Finding{Kind: report.Insight, Evidence: "trials"}
	text := fmt.Sprintf("From %s to %s, total %s %s", s.describe(before), s.describe(after), s.metric.Noun(), s.basis())
	if s.total.difference() == 0 {
		text += " did not change (" + s.metric.Amount(s.total.after) + ")."
	} else {
		text += " went " + s.movement(s.total) + "."
		finding.Effect, finding.Measure = math.Abs(s.total.difference())/s.whole(), "of all "+s.metric.Noun()
	}
	hasMoved := slices.ContainsFunc(s.regions, func(c change) bool { return c.evidence >= possible })
	switch {
	case s.total.difference() == 0 && !hasMoved:
		text += " Nor did any region."
	case !s.hasRepeats():
		text += " With one run on each side, the noise is unknown."
		finding.Next = "Give three or more repeats of each side to tell change from noise."
	case s.total.p > falseAlarms:
		text += " That is within the noise of these repeats."
		finding.Effect, finding.Measure = 0, ""
	}
	if s.picked != "" {
		text += " The sides were picked " + s.picked + "; --before and --after pick others."
	}
	finding.Text = text
	return finding
}

func (s *study) describe(side int) string {
	if runs := len(s.repeats[side]); runs > 1 {
		return measure.Name(s.sides[side].label) + " (" + measure.Plural(runs, "run") + ")"
	}
	return measure.Name(s.sides[side].label)
}

func (s *study) oneSided(side int, word string) []report.Finding {
	only := slices.DeleteFunc(slices.Clone(s.regions), func(c change) bool { return c.isIn[1-side] })
	if len(only) == 0 {
		return nil
	}
	slices.SortStableFunc(only, func(a, b change) int { return bySize(b, a) })
	var cost float64
	var names []string
	for _, c := range only {
		cost, names = cost+math.Abs(c.difference()), append(names, c.name)
	}
	return []report.Finding{{
		Kind: report.Note, Evidence: "regions",
		Text: fmt.Sprintf("%s: %s costing %s (%s).", word, measure.Plural(len(only), "region"), s.metric.Amount(cost), nameList(names, 3)),
	}}
}
