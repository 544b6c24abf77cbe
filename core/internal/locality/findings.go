package locality

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/objects"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	// A cost is notable from this share of all misses, if the misses are not rare among the accesses.
	notableShare  = 0.1
	notableRatio  = 0.005
	notableMisses = 100

	adviceFindings = 4
	ofMisses       = "of simulated misses"
)

func (s *study) notable(misses int64) bool {
	all := &s.outcome.all
	return misses >= notableMisses && s.share(misses) >= notableShare && measure.Share(misses, all.touches) >= notableRatio
}

func (s *study) share(misses int64) float64 { return measure.Share(misses, s.outcome.all.misses()) }

// A trace has no times, so the cost of misses rests on these: an access that hits, and what a miss adds.
const (
	hitCycles  = 4
	missCycles = 40
)

func (s *study) stake(misses int64) report.Cost {
	all := &s.outcome.all
	return costs.EstimatedStake(measure.Share(missCycles*float64(misses), hitCycles*float64(all.touches)+missCycles*float64(all.misses())))
}

func (s *study) findings() []report.Finding {
	if s.outcome.shown.touches == 0 {
		return []report.Finding{{Kind: report.Note, Text: "None of the simulated accesses touch this data."}}
	}
	var problems, notes []report.Finding
	blamed := map[int32]bool{}
	for _, c := range s.bestAdvice() {
		how := "with that fixed"
		if c.kind == blocking {
			how = "in storage order, which blocking approaches"
		}
		f := report.Finding{
			Kind: report.Problem, Effect: s.reduction(c), Measure: ofMisses, Evidence: "advice", Next: c.action, Cost: s.stake(c.saved),
			Text: fmt.Sprintf("%s: %s. %s. Replayed %s, the run has %s fewer misses (%s in place of %s).",
				sentence(c.fault), c.remedy, sentence(c.cause), how,
				measure.Percent(s.reduction(c)), measure.Count(s.outcome.all.misses()-c.saved), measure.Count(s.outcome.all.misses())),
		}
		if s.notable(c.saved) {
			problems = append(problems, f)
			for _, g := range c.groups {
				blamed[g] = true
			}
		} else {
			f.Kind = report.Note
			notes = append(notes, f)
		}
	}
	findings := slices.Concat(problems, s.summary(), s.trueSharing(), s.poorUse(blamed), notes)
	for i := range findings {
		findings[i].Basis = report.Simulated
	}
	return findings
}

// bestAdvice keeps one change for each object. Padding rows only spreads the lines that the other
// changes stop fetching, so it must do clearly better to be preferred.
func (s *study) bestAdvice() []*change {
	merit := func(c *change) int64 {
		if c.kind == padRows || c.kind == shiftObjects {
			return c.saved / 3 * 2
		}
		return c.saved
	}
	var best []*change
	for _, c := range slices.SortedStableFunc(slices.Values(s.advice), func(a, b *change) int { return cmp.Compare(merit(b), merit(a)) }) {
		rival := func(other *change) bool {
			return slices.Contains(other.groups, c.groups[0]) && (other.kind == padThreads) == (c.kind == padThreads)
		}
		if len(best) < adviceFindings && !slices.ContainsFunc(best, rival) {
			best = append(best, c)
		}
	}
	slices.SortStableFunc(best, func(a, b *change) int { return cmp.Compare(b.saved, a.saved) })
	return best
}

func (s *study) summary() []report.Finding {
	t, whose, where := &s.outcome.shown, "accesses", ""
	if s.chosen != objects.None {
		whose = "the accesses to " + s.groups[s.chosen].phrase()
	} else if worst := s.rankedGroups(); len(worst) > 1 {
		where = fmt.Sprintf(" %s has the most, %s.", sentence(s.groups[worst[0]].phrase()), measure.Percent(s.share(s.outcome.byGroup[worst[0]].misses())))
	}
	var classes []string
	for i, misses := range []int64{t.cold, t.capacity, t.conflict, t.coherence} {
		if misses > 0 {
			classes = append(classes, measure.Percent(measure.Share(misses, t.misses()))+" "+missClasses[i].Name)
		}
	}
	text := fmt.Sprintf("%s of %s miss a cache of %v", sentence(measure.Percent(measure.Share(t.misses(), t.touches))), whose, s.Cache)
	if len(classes) > 0 {
		text += ". Those misses are " + measure.List(classes, len(classes))
	}
	return []report.Finding{{
		Kind: report.Insight, Effect: measure.Share(t.misses(), t.touches), Measure: "of accesses", Evidence: "objects", Text: text + "." + where,
	}}
}

// trueSharing is no problem, because the trace cannot say whether the exchange is needed.
func (s *study) trueSharing() []report.Finding {
	misses := make([]int64, len(s.groups))
	for _, k := range s.outcome.sharing.contests {
		if !k.isFalse {
			misses[k.group] += k.misses
		}
	}
	worst := s.suspects(func(g int32) int64 { return misses[g] })
	if len(worst) == 0 || !s.notable(misses[worst[0]]) {
		return nil
	}
	g, contests, writers := worst[0], map[int]bool{}, map[uint32]int64{}
	for i, k := range s.outcome.sharing.contests {
		if !k.isFalse && k.group == g {
			contests[i] = true
			writers[k.writer.value] += k.invalidations
		}
	}
	return []report.Finding{{
		Kind: report.Insight, Effect: s.share(misses[g]), Measure: ofMisses, Evidence: "sharing",
		Text: fmt.Sprintf("%s is truly shared by %s: writes%s change bytes that the others use, which causes %s of the misses.",
			sentence(s.groups[g].phrase()), measure.Plural(s.outcome.sharing.threadsIn(contests), "thread"),
			at(s.heaviestSource(func(site uint32) int64 { return writers[site] })), measure.Percent(s.share(misses[g]))),
		Next: "Padding will not help. If it is a sum or a counter, keep one for each thread and combine them at the end.",
	}}
}

// poorUse names the object that wastes most of what it fetches, unless a problem already does.
func (s *study) poorUse(blamed map[int32]bool) []report.Finding {
	const poorShare = 0.5
	for _, g := range s.suspects(func(g int32) int64 { return s.outcome.byGroup[g].capacity + s.outcome.byGroup[g].conflict }) {
		t := &s.outcome.byGroup[g]
		if blamed[g] || !s.notable(t.capacity+t.conflict) || !s.has(model.FieldSize) || s.lineUse(t) > poorShare {
			continue
		}
		f := report.Finding{
			Kind: report.Insight, Effect: s.share(t.misses()), Measure: ofMisses, Evidence: "objects",
			Next: "Keep the bytes that are used in an array of their own, or visit the data in the order in which it is stored.",
		}
		how := "Most of its misses are" + at(s.busiestSource(g)) + "."
		if !s.has(model.FieldPC) {
			how = ""
		}
		for _, sw := range s.sweeps() {
			if sw.group == g && 2*sw.misses() > t.misses() {
				how, f.Evidence = fmt.Sprintf("The code%s steps through it with a stride of %v.", at(sw.source), measure.Size(sw.stride)), "strides"
			}
		}
		f.Text = strings.TrimSpace(fmt.Sprintf("Only %s of each line fetched for %s is used. %s", measure.Percent(s.lineUse(t)), s.groups[g].phrase(), how))
		return []report.Finding{f}
	}
	return nil
}
