package advise

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/report"
)

const (
	maxNamed      = 5    // groups with a finding of their own
	safeRisk      = 0.05 // a chance of passing the cap that needs no alternative
	worthChanging = 0.02 // a smaller gain is no problem, however sure it is
)

func (s setting) String() string {
	var parts []string
	if s.threads > 0 {
		parts = append(parts, measure.Plural(s.threads, "thread"))
	}
	if s.mhz > 0 {
		parts = append(parts, strconv.FormatFloat(s.mhz, 'f', -1, 64)+" MHz")
	}
	return strings.Join(parts, " at ")
}

func nameOf(key []string) string {
	names := make([]string, len(key))
	for i, cell := range key {
		names[i] = measure.Name(cell)
	}
	return cmp.Or(strings.Join(names, " "), "the program")
}

func moreOrLess(to, from float64, noun string) string {
	switch change := to/from - 1; {
	case change > rounding:
		return measure.Percent(change) + " more " + noun
	case change < -rounding:
		return measure.Percent(-change) + " less " + noun
	}
	return "the same " + noun
}

func effects(to, from outcome) string {
	return moreOrLess(to.joules, from.joules, "energy") + " and " + moreOrLess(to.seconds, from.seconds, "time")
}

func watts(w float64) string { return measure.Number(w) + " W" }

func basisOf(outcomes ...outcome) report.Basis {
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.origin != measured }) {
		return report.Estimated
	}
	return report.Counted
}

func (s *study) findings() (findings []report.Finding) {
	if s.program != nil {
		findings = append(findings, s.planFinding(), s.choiceFinding(subject{nil, s.program.outcomes, s.program.single}))
		findings[1].Evidence = "program"
		if findings[0].Kind == report.Problem && findings[1].Kind == report.Problem {
			findings[1].Kind = report.Insight // the plan has counted this gain
		}
	}
	ranked := slices.Clone(s.groups)
	slices.SortStableFunc(ranked, func(a, b *group) int { return cmp.Compare(s.urgency(b), s.urgency(a)) })
	for _, g := range ranked[:min(len(ranked), maxNamed)] {
		finding := s.choiceFinding(subject{g.key, g.outcomes, g.choice})
		if g.heldBack {
			finding.Kind, finding.Effect, finding.Measure, finding.Basis = report.Insight, 0, "", report.Estimated
			finding.Text = fmt.Sprintf("At %s a call, %s is too short for a setting of its own: switching would cost more than it gains.",
				measure.Seconds(g.baseline.seconds/g.calls), nameOf(g.key))
			finding.Next, finding.Evidence = "Switch once around the loop that calls it.", "switching"
		} else if s.program != nil && g.choice.verdict != outOfReach {
			finding.Kind = report.Insight
		}
		findings = append(findings, finding)
	}
	if len(ranked) > maxNamed {
		rest := ranked[maxNamed:]
		changed := "none"
		if n := len(slices.DeleteFunc(slices.Clone(rest), func(g *group) bool { return g.choice.verdict == changeNothing })); n > 0 {
			changed = measure.Count(n)
		}
		findings = append(findings, report.Finding{Kind: report.Note, Evidence: "advice",
			Text: fmt.Sprintf("The table has %s, of which %s should change.", measure.Plural(len(rest), "more group"), changed)})
	}
	return append(findings, report.Finding{Kind: report.Note, Text: s.powerNote})
}

func (s *study) urgency(g *group) float64 {
	switch {
	case g.choice.verdict == outOfReach:
		return math.Inf(1)
	case s.program != nil:
		return s.stake(g.choice) * g.baseline.joules
	}
	return s.stake(g.choice)
}

func (s *study) planFinding() report.Finding {
	p := s.program
	baseline := p.single.baseline
	if !s.allows(p.planned, baseline) {
		return report.Finding{Kind: report.Problem, Evidence: "advice", Basis: report.Estimated, Text: "Even with a setting for each region, the program does not meet the limits."}
	}
	if !slices.ContainsFunc(s.groups, func(g *group) bool { return g.choice.advised.setting != p.home }) {
		return report.Finding{Kind: report.Insight, Evidence: "program", Basis: basisOf(p.planned), Text: "No region gains from a setting of its own."}
	}
	gain := s.goal.gain(baseline, p.planned)
	finding := report.Finding{
		Kind: report.Problem, Evidence: "program", Basis: report.Estimated,
		Text: fmt.Sprintf("With a setting for each region, the program takes %s than with %s throughout.", effects(p.planned, baseline), baseline),
		Next: "Save the settings with --format plan.",
	}
	if gain > 0 {
		finding.Effect, finding.Measure = gain, "of "+s.goal.words()
		finding.Cost = s.saving(baseline, p.planned, baseline, finding.Basis)
	}
	s.playDown(&finding, gain, baseline)
	return finding
}

// playDown keeps a slight gain from being called a problem, unless the baseline breaks a limit.
func (s *study) playDown(f *report.Finding, gain float64, baseline outcome) {
	if gain < worthChanging && s.allows(baseline, baseline) {
		f.Kind, f.Cost = report.Insight, report.Cost{}
		f.Text += " The gain is hardly worth the change."
	}
}

// saving returns what a change of setting saves, as a share of the run: of its time or energy, whichever the goal is or gains more.
func (s *study) saving(from, to, run outcome, basis report.Basis) report.Cost {
	cost := report.Cost{Seconds: max(0, from.seconds-to.seconds), Joules: max(0, from.joules-to.joules), Basis: basis}
	time, energy := cost.Seconds/run.seconds, cost.Joules/run.joules
	if cost.Share, cost.Of = energy, report.OfEnergy; s.goal == leastTime || s.goal == leastEDP && time > energy {
		cost.Share, cost.Of = time, report.OfTime
	}
	return cost
}

func (s *study) choiceFinding(of subject) report.Finding {
	c, name := of.choice, nameOf(of.key)
	if s.program != nil && of.key == nil {
		name += " as a whole"
	}
	finding := report.Finding{Kind: report.Problem, Evidence: "advice", Basis: basisOf(c.best, c.baseline)}
	switch gain := s.goal.gain(c.baseline, c.best); {
	case c.verdict == outOfReach:
		finding.Text = fmt.Sprintf("No setting of %s meets the limits. The closest, %s, draws %s and takes %s than %s.",
			name, c.advised, watts(c.advised.watts), moreOrLess(c.advised.seconds, c.baseline.seconds, "time"), c.baseline)
		finding.Next = "Relax --power-cap or --max-slowdown, or allow more settings with --threads and --freq."
		return finding
	case c.verdict == changeNothing && gain <= rounding:
		finding.Kind = report.Insight
		finding.Text = fmt.Sprintf("Change nothing for %s: no allowed setting takes less %s than %s.", name, s.goal.words(), c.baseline)
	case c.verdict == changeNothing:
		finding.Kind = report.Insight
		finding.Text = fmt.Sprintf("Change nothing for %s: %s might take %s less %s than %s, but that is within the error of %s.",
			name, c.best, measure.Percent(gain), s.goal.words(), c.baseline, measure.Percent(c.margin))
	default:
		finding.Text = fmt.Sprintf("Run %s with %s: it takes %s than %s.", name, c.advised, effects(c.advised, c.baseline), c.baseline)
		finding.Basis = basisOf(c.advised, c.baseline)
		if gain = s.goal.gain(c.baseline, c.advised); gain > 0 {
			finding.Effect, finding.Measure = gain, "of "+s.goal.words()
			run := c.baseline
			if s.program != nil {
				run = s.program.single.baseline
			}
			finding.Cost = s.saving(c.baseline, c.advised, run, finding.Basis)
		}
		s.playDown(&finding, gain, c.baseline)
	}
	if s.cap > 0 {
		finding.Text += fmt.Sprintf(" It draws %s, and the chance that it passes the cap of %s is %s.", watts(c.advised.watts), watts(s.cap), measure.Percent(max(c.advised.risk, 1e-9)))
	}
	if c.advised.origin == extrapolated {
		finding.Text += " This is extrapolated beyond the measured settings."
	}
	finding.Next = s.nextStep(of)
	return finding
}

func (s *study) nextStep(of subject) string {
	var steps []string
	if c := of.choice; c.advised.risk > safeRisk {
		if safe := matching(of.outcomes, func(o outcome) bool { return o.risk <= safeRisk && s.allows(o, c.baseline) }); len(safe) > 0 {
			o := s.cheapest(safe)
			steps = append(steps, fmt.Sprintf("For a risk under %s, use %s, which takes %s.",
				measure.Percent(safeRisk), o, moreOrLess(s.goal.cost(o), s.goal.cost(c.advised), s.goal.words())))
		}
	}
	// A run measures every region at once, so only the program has a next one.
	if s.program == nil || of.key == nil {
		if next, _, found := s.nextRun(of.outcomes, of.choice); found {
			steps = append(steps, fmt.Sprintf("The most informative next run is %s.", next))
		}
	}
	return strings.Join(steps, " ")
}
