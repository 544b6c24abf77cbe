package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	maxCauses    = 3
	leastProblem = 0.02 // of the time in steps
	ofSteps      = "of the time in steps"
)

func span(nanoseconds float64) string { return measure.Seconds(nanoseconds / 1e9) }

func (s *study) findings() (findings []report.Finding) {
	groups := s.byCause()
	for _, group := range groups[:min(len(groups), maxCauses)] {
		findings = append(findings, s.outlierFinding(group))
	}
	if early, late, drifts := drift(s.steps, s.noise); drifts {
		findings = append(findings, s.driftFinding(early, late))
	}
	return append(findings, s.patternFinding())
}

func (s *study) patternFinding() report.Finding {
	votes, commonest := map[string]int{}, s.loops[0]
	for _, l := range s.loops {
		if votes[l.form.words]++; votes[l.form.words] > votes[commonest.form.words] {
			commonest = l
		}
	}
	who, where := "The run makes", ""
	if len(s.loops) < s.ranks {
		who = fmt.Sprintf("On %s of %s ranks, the run makes", measure.Count(len(s.loops)), measure.Count(s.ranks))
	}
	if commonest.parent != model.None {
		where = " in " + measure.Name(s.symbols[commonest.parent].name)
	}
	if all := len(commonest.first); all > len(s.steps) {
		where += fmt.Sprintf(", %s in the selected range,", measure.Count(len(s.steps)))
	}
	return report.Finding{
		Kind: report.Insight, Evidence: chartName,
		Text: fmt.Sprintf("%s %s%s that typically take %s. On rank %d a step is %s.", who, measure.Plural(len(commonest.first), "time step"), where,
			span(stats.Median(durationsOf(s.steps))), commonest.form.rank, commonest.form.words),
	}
}

// A group is the outliers with one region as their cause, the worst first.
type group struct {
	steps  []*step
	excess float64
}

func (s *study) byCause() (groups []*group) {
	byRegion := map[int32]*group{}
	for _, x := range s.outliers {
		g := byRegion[x.cause().region]
		if g == nil {
			g = &group{}
			byRegion[x.cause().region], groups = g, append(groups, g)
		}
		g.steps, g.excess = append(g.steps, x), g.excess+x.excess()
	}
	slices.SortStableFunc(groups, func(x, y *group) int { return cmp.Compare(y.excess, x.excess) })
	return groups
}

// period returns the distance between the group's steps, or 0 if that varies or they are few.
func (g *group) period() int {
	var numbers []int
	for _, x := range g.steps {
		numbers = append(numbers, x.number)
	}
	if slices.Sort(numbers); len(numbers) < 3 {
		return 0
	}
	for i := 2; i < len(numbers); i++ {
		if numbers[i]-numbers[i-1] != numbers[1]-numbers[0] {
			return 0
		}
	}
	return numbers[1] - numbers[0]
}

func (s *study) outlierFinding(g *group) report.Finding {
	worst := g.steps[0]
	c, place := worst.cause(), "outside any region"
	if c.region != model.None {
		place = "in " + measure.Name(s.nameOf(c))
	}
	f := report.Finding{
		Kind: report.Problem, Effect: g.excess / s.total, Measure: ofSteps, Evidence: "slow_steps",
		Cost: s.stake(g.excess),
		Text: fmt.Sprintf("Step %d took %s where %s is usual: rank %d spent %s more %s.",
			worst.number, span(worst.duration()), span(worst.usual), c.rank, span(c.excess), place),
		Next: fmt.Sprintf("Zoom to the step, or profile it alone with --from %.9g --to %.9g.",
			s.seconds(worst.start), s.seconds(worst.end)),
	}
	if period := g.period(); period > 1 {
		f.Text = fmt.Sprintf("One step in every %d is slow, by %s in all, with the largest rise %s. %s", period, span(g.excess), place, f.Text)
		f.Next = "Do this work less often, or overlap it with the steps that follow."
	} else if len(g.steps) > 1 {
		f.Text = fmt.Sprintf("%s are slow, by %s in all, with the largest rise %s. %s", measure.Plural(len(g.steps), "step"), span(g.excess), place, f.Text)
	}
	if f.Effect < leastProblem {
		f.Kind = report.Note
	}
	return f
}

// stake returns the cost of losing so many nanoseconds. The steps stand for the run.
func (s *study) stake(lost float64) report.Cost {
	return costs.TimeStake(lost/s.total, s.total/1e9, "")
}

func (s *study) driftFinding(early, late float64) report.Finding {
	change := fmt.Sprintf("from %s in the first quarter of them to %s in the last", span(early), span(late))
	f := report.Finding{
		Kind: report.Insight, Evidence: chartName, Text: "Steps get faster as the run goes on, " + change + ".",
		Next: "Profile an early and a late range with --from and --to, to see which region changes.",
	}
	if late > early {
		var lost float64
		for i := range s.steps {
			lost += s.steps[i].usual - early
		}
		lost = max(0, lost)
		f.Kind, f.Effect, f.Measure = report.Problem, lost/s.total, ofSteps
		f.Cost = s.stake(lost)
		f.Text = fmt.Sprintf("Steps get slower as the run goes on, %s. At the early pace they would take %s less.", change, span(lost))
	}
	return f
}
