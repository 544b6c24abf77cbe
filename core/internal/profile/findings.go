package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Shares of the run.
const (
	noticeable   = 0.05
	heavyWaiting = 0.25
)

// What counts as a tiny function is TAU's rule for throttling. The cost of timing a call is assumed.
const (
	manyCalls    = 100_000
	tinyCall     = 10e-6
	timerSeconds = 200e-9
)

func (s *study) addFindings() {
	if s.total <= 0 {
		s.find(report.Finding{Kind: report.Note, Text: "The profile records no " + s.Metric.Noun() + " in any region."})
		return
	}
	if s.areBenchmarks {
		s.describeBenchmarks()
		return
	}
	l := s.newLedger()
	work := s.workRegions(l)
	s.findHotSpots(work)
	explained := s.findUnevenRanks(l, work)
	s.findUnevenThreads(l, work)
	if s.tracksTime() {
		s.findCommunication(l, explained)
		s.findIdleThreads(l)
		s.findSynchronisation(l)
	}
	s.findTinyFunctions()
	kinds := []report.FindingKind{report.Problem, report.Insight, report.Note}
	slices.SortStableFunc(s.section.Findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)), cmp.Compare(b.Effect, a.Effect))
	})
}

func (s *study) describeBenchmarks() {
	first, last := s.order[0], s.order[0]
	for _, id := range s.order {
		if s.exclusive[id] > 0 {
			last = id
		}
	}
	text := fmt.Sprintf("The benchmark %s has a median %s of %s.", s.name(first), s.Metric.Noun(), s.Metric.Amount(s.exclusive[first]))
	if first != last {
		text = fmt.Sprintf("Over %s, the median %s runs from %s for %s to %s for %s.", measure.Plural(len(s.order), "benchmark"), s.Metric.Noun(),
			s.Metric.Amount(s.exclusive[last]), s.name(last), s.Metric.Amount(s.exclusive[first]), s.name(first))
	}
	s.find(report.Finding{
		Kind: report.Insight, Evidence: "flat", Text: text,
		Next: "Hold them against another version with compare, or see how they grow with a parameter with scaling.",
	})
}

func (s *study) isTime() bool { return s.Metric.Unit == model.Seconds }

// tracksTime reports whether shares of the metric are shares of time, even if its unit is unknown.
func (s *study) tracksTime() bool { return s.isTime() || timeLike.MatchString(s.Metric.Name) }

var timeLike = regexp.MustCompile(`(?i)^samples$|^(cpu-)?cycles\b|tot_cyc$|\btime\.(inclusive\.)?duration\b`)

func (s *study) find(f report.Finding) {
	if s.Metric.Fidelity != model.Measured {
		f.Basis = report.Estimated
	}
	s.section.Findings = append(s.section.Findings, f)
}

func (s *study) findHotSpots(work []int) {
	if len(work) == 0 {
		return
	}
	top, of := work[0], "of all "+s.Metric.Noun()
	f := report.Finding{Kind: report.Insight, Effect: s.exclusive[top] / s.total, Measure: of, Evidence: "flat"}
	size := fmt.Sprintf("%s %s (%s)", measure.Percent(f.Effect), of, s.Metric.Amount(s.exclusive[top]))
	switch {
	case f.Effect < noticeable:
		f.Text = "There is no hot spot in the program's own work: the largest, " + s.name(top) + ", has " + size + "."
	case isRemainder(s.Regions[top]):
		f.Text, f.Next = size+" lies outside any timer, in "+s.name(top)+".", "Add timers, or sample the run, to see what it is."
	case s.Mapped != nil:
		f.Text = "The largest part of the work is " + s.name(top) + ", with " + size + "."
	default:
		f.Text = "The hot spot is " + s.name(top) + ", with " + size + " in its own code."
	}
	var others []string
	for _, id := range work[1:min(3, len(work))] {
		if share := s.exclusive[id] / s.total; share >= noticeable {
			others = append(others, s.name(id)+" ("+measure.Percent(share)+")")
		}
	}
	if others != nil {
		f.Text += " After it: " + strings.Join(others, ", ") + "."
	}
	if s.tree != nil {
		f.Evidence = "flame"
	}
	s.find(f)
}

// ledBy names the costliest original region with an activity, as the end of a sentence.
func (s *study) ledBy(l *ledger, a activity) string {
	var name string
	var most float64
	for id, region := range s.Original.Regions {
		if l.of[id] != a {
			continue
		}
		if cost := costs.Sum(s.Original.Timers[id].Exclusive[s.Metric.Index]); cost > most {
			name, most = region.Key(), cost
		}
	}
	if name == "" {
		return ""
	}
	return ", led by " + measure.Name(name) + " (" + s.Metric.Amount(most) + ")"
}

// findCommunication judges only the threads that call MPI, or else a rank's first.
// explained is the share of the run put down to imbalance.
func (s *study) findCommunication(l *ledger, explained float64) {
	var inMPI, inStart, whole float64
	for _, rank := range s.ranks {
		var calling float64
		for thread := rank.start; thread < rank.end; thread++ {
			if mpi, start := l.byThread[communicating][thread], l.byThread[starting][thread]; mpi+start > 0 {
				inMPI, inStart, calling = inMPI+mpi, inStart+start, calling+l.whole[thread]
			}
		}
		whole += cmp.Or(calling, l.whole[rank.start])
	}
	if inStart/whole >= heavyWaiting {
		s.find(report.Finding{
			Kind: report.Insight, Effect: inStart / whole, Measure: "of the run", Evidence: "flat",
			Text: "Starting and stopping MPI takes " + measure.Percent(inStart/whole) + " of the run.", Next: "Profile a longer run, where this fixed cost matters less.",
		})
	}
	if inMPI <= 0 || len(s.ranks) < 2 && inMPI/whole < noticeable { // one rank may have been profiled alone
		return
	}
	f := report.Finding{Kind: report.Note, Effect: inMPI / whole, Measure: "of the run", Evidence: "flat"}
	f.Text = fmt.Sprintf("MPI communication and waiting take %s of the run (%s over all ranks)%s.",
		measure.Percent(f.Effect), s.Metric.Amount(inMPI), s.ledBy(l, communicating))
	if f.Effect >= noticeable {
		f.Kind, f.Next = report.Insight, "The messages analysis tells latency from bandwidth and waiting."
	}
	if explained >= f.Effect/2 {
		f.Next = "Even out the work first: much of this may be waiting for the busiest rank."
	} else if f.Effect-explained >= heavyWaiting {
		f.Kind, f.Cost = report.Problem, s.Metric.Stake(f.Effect-explained, l.longest, costs.Communication)
	}
	s.find(f)
}

func (s *study) findTinyFunctions() {
	var tiny []int
	var overhead float64
	throttled := 0
	p := s.Original
	isTimed := s.isTime() && s.Metric.Fidelity == model.Measured
	for id, region := range p.Regions {
		t := &p.Timers[id]
		f := s.figuresOf(t)
		isTiny := isTimed && f.calls > 0 && f.calls >= manyCalls*float64(len(t.Threads)) && f.inclusive/f.calls < tinyCall && activityOf(region) == working
		if isTiny || region.Throttled {
			tiny = append(tiny, id)
			overhead += min(stats.OrZero(f.calls)*timerSeconds, 2*stats.OrZero(f.inclusive)) // about half of it falls inside the timer
		}
		if region.Throttled {
			throttled++
		}
	}
	if tiny == nil {
		return
	}
	worst := slices.MaxFunc(tiny, func(x, y int) int { return cmp.Compare(costs.Calls(&p.Timers[x]), costs.Calls(&p.Timers[y])) })
	f := report.Finding{
		Kind: report.Note, Evidence: "flat", Text: measure.Name(p.Regions[worst].Key()) + " is too short to time well",
		Next: "Leave such functions out, with a TAU select file or a Score-P filter, and measure again.",
	}
	if w := s.figuresOf(&p.Timers[worst]); isTimed && w.calls > 0 {
		f.Text += fmt.Sprintf(" (%s calls of %s)", measure.Number(w.calls), measure.Seconds(w.inclusive/w.calls))
	}
	if len(tiny) > 1 {
		f.Text += ", like " + measure.Plural(len(tiny)-1, "other region")
	}
	f.Text += "."
	if throttled > 0 {
		f.Text += " The tool throttled " + measure.Plural(throttled, "timer") + ", whose later cost lies with the callers."
	}
	if share := overhead / s.total; isTimed && share >= 0.01 {
		f.Kind, f.Effect, f.Measure, f.Basis = report.Insight, min(1, share), "of all time", report.Estimated
		f.Text += fmt.Sprintf(" At up to %s a call, the timers themselves take about %s of all time.", measure.Seconds(timerSeconds), measure.Percent(f.Effect))
		if share >= noticeable {
			f.Kind, f.Cost = report.Problem, costs.EstimatedStake(share)
		}
	}
	s.find(f)
}
