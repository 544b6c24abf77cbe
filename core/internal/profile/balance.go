package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// Every rank of a parallel run takes about as long, because the quick ones wait. So balance is judged on
// work alone, and its cost is the maximum less the mean: what the run would save if the work were shared evenly.

const (
	leastRanksForOutliers = 6
	outlierDeviations     = 5 // robust standard deviations from the median
)

func (s *study) balanceFinding(lost float64, l *ledger) report.Finding {
	f := report.Finding{Kind: report.Problem, Effect: lost / l.longest, Measure: "of the run", Evidence: "heatmap-chart"}
	f.Cost = s.Metric.Stake(f.Effect, l.longest, "")
	if !s.tracksTime() {
		f.Kind, f.Measure = report.Insight, "of the largest thread's "+s.Metric.Noun()
	}
	return f
}

func (s *study) saving(lost float64, f report.Finding) string {
	return fmt.Sprintf("up to %s (%s %s)", s.Metric.Amount(lost), measure.Percent(f.Effect), f.Measure)
}

// findUnevenRanks lets the busiest thread of each rank stand for it. It returns the share of the run that is lost.
func (s *study) findUnevenRanks(l *ledger, regions []int) float64 {
	if len(s.ranks) < 2 || len(regions) == 0 {
		return 0
	}
	leaders, work := make([]int, len(s.ranks)), make([]float64, len(s.ranks))
	for i, rank := range s.ranks {
		threads := l.byThread[working][rank.start:rank.end]
		work[i] = slices.Max(threads)
		leaders[i] = rank.start + slices.Index(threads, work[i])
	}
	s.findOutliers(l, work)
	most, mean := slices.Max(work), costs.Sum(work)/float64(len(work))
	busiest := leaders[slices.Index(work, most)]

	// excess is on the busiest rank, and adds up over regions to most - mean. widest is on any rank.
	excess, widest, values := make([]float64, len(s.Regions)), make([]float64, len(s.Regions)), make([]float64, len(s.Threads))
	for _, id := range regions {
		if slices.Max(s.own(id)) < l.longest/1000 {
			continue
		}
		s.spreadOut(id, values)
		var sum, high float64
		for _, thread := range leaders {
			sum, high = sum+values[thread], max(high, values[thread])
		}
		excess[id], widest[id] = values[busiest]-sum/float64(len(leaders)), high-sum/float64(len(leaders))
	}
	largest := func(by []float64) int {
		return slices.MaxFunc(regions, func(x, y int) int { return cmp.Compare(by[x], by[y]) })
	}

	if f := s.balanceFinding(most-mean, l); f.Effect >= noticeable {
		f.Text = fmt.Sprintf("Work is uneven: rank %d does %s against a mean of %s, so balancing the ranks would save %s.",
			s.Threads[busiest].Rank, s.Metric.Amount(most), s.Metric.Amount(mean), s.saving(most-mean, f))
		f.Next = "Share the work out more evenly."
		if blamed := largest(excess); excess[blamed] > 0 {
			f.Text += fmt.Sprintf(" There, %s is %s over its mean.", s.name(blamed), s.Metric.Amount(excess[blamed]))
			f.Next = "Share out that region's work more evenly."
		}
		f.Cost.Loss = costs.Waiting
		s.find(f)
		return f.Effect
	}
	blamed := largest(widest)
	if f := s.balanceFinding(widest[blamed], l); f.Effect >= noticeable {
		f.Kind = report.Insight
		f.Text = fmt.Sprintf("%s is uneven across ranks, though other regions make up for it. If ranks wait for each other in between, it costs %s.",
			s.name(blamed), s.saving(widest[blamed], f))
		s.find(f)
	} else {
		s.find(report.Finding{Kind: report.Note, Evidence: "heatmap-chart", Text: "The ranks are well balanced: evening out their work would save " + s.saving(most-mean, s.balanceFinding(most-mean, l)) + "."})
	}
	return 0
}

func (s *study) findOutliers(l *ledger, work []float64) {
	if len(work) < leastRanksForOutliers {
		return
	}
	typical, distances := stats.Median(work), make([]float64, len(work))
	for i, value := range work {
		distances[i] = math.Abs(value - typical)
	}
	limit := max(outlierDeviations*stats.DeviationToSigma*stats.Median(distances), 2*noticeable*l.longest)
	var outliers []int
	for i, distance := range distances {
		if distance > limit {
			outliers = append(outliers, i)
		}
	}
	if len(outliers) == 0 || len(outliers) > len(work)/5 { // so many are a group of their own
		return
	}
	slices.SortStableFunc(outliers, func(x, y int) int { return cmp.Compare(distances[y], distances[x]) })
	var named []string
	for _, i := range outliers[:min(4, len(outliers))] {
		named = append(named, fmt.Sprintf("rank %d (%s)", s.Threads[s.ranks[i].start].Rank, s.Metric.Amount(work[i])))
	}
	if len(outliers) > len(named) {
		named = append(named, "and "+measure.Count(len(outliers)-len(named))+" more")
	}
	f := s.balanceFinding(distances[outliers[0]], l)
	f.Kind, f.Next = report.Insight, "Check for a special role or a slow node. The cluster analysis shows what sets ranks apart."
	f.Text = fmt.Sprintf("Outliers, where the median rank does %s of work: %s.", s.Metric.Amount(typical), strings.Join(named, ", "))
	s.find(f)
}

// findUnevenThreads compares only the threads of one rank that ran a region, so a master's serial code is not blamed.
func (s *study) findUnevenThreads(l *ledger, regions []int) {
	if len(s.Threads) == len(s.ranks) {
		return
	}
	var blamed int
	var most float64
	for _, id := range regions {
		if lost := s.lostWithinRanks(id); lost > most && !isRemainder(s.Regions[id]) {
			blamed, most = id, lost
		}
	}
	if f := s.balanceFinding(most, l); f.Effect >= noticeable {
		f.Text = fmt.Sprintf("%s is uneven across the threads that run it. Balancing them would save %s.", s.name(blamed), s.saving(most, f))
		f.Next = "Give the threads equal shares, or hand out the work as they go, as schedule(dynamic) does in OpenMP."
		s.find(f)
	}
}

// lostWithinRanks returns the maximum less the mean over a rank's threads, averaged over ranks.
func (s *study) lostWithinRanks(region int) (lost float64) {
	threads, values := s.Timers[region].Threads, s.own(region)
	for row := 0; row < len(threads); {
		var sum, high, count float64
		for rank := s.Threads[threads[row]].Rank; row < len(threads) && s.Threads[threads[row]].Rank == rank; row++ {
			if values[row] > 0 {
				sum, high, count = sum+values[row], max(high, values[row]), count+1
			}
		}
		lost += high - sum/max(1, count)
	}
	return lost / float64(len(s.ranks))
}

// findIdleThreads holds the workers against their master, whose time is that of the rank.
func (s *study) findIdleThreads(l *ledger) {
	var offered, used float64
	for _, rank := range s.ranks {
		offered += slices.Max(l.whole[rank.start:rank.end]) * float64(rank.end-rank.start-1)
		used += costs.Sum(l.whole[rank.start+1 : rank.end])
	}
	if idle := 1 - used/offered; idle >= heavyWaiting {
		s.find(report.Finding{
			Kind: report.Insight, Effect: (offered - used) / (s.total + offered - used), Measure: "of the threads' time", Evidence: "heatmap-chart",
			Text: "Worker threads are active for only " + measure.Percent(1-idle) + " as long as the longest thread of their rank.",
			Next: "If each has a core, make more of the code parallel, or use fewer threads.",
		})
	}
}

// findSynchronisation raises a problem only for OpenMP: a pool of other threads may be meant to sleep.
func (s *study) findSynchronisation(l *ledger) {
	share := costs.Sum(l.byThread[synchronising]) / s.total
	if share < noticeable {
		return
	}
	largest := s.ledBy(l, synchronising)
	f := report.Finding{
		Kind: report.Insight, Effect: share, Measure: "of all time", Evidence: "flat",
		Text: "Threads spend " + measure.Percent(share) + " of all time waiting for each other" + largest + ".",
	}
	if share >= heavyWaiting && !strings.Contains(largest, "pthread_") {
		f.Cost = s.Metric.Stake(share, l.longest, "")
		f.Kind, f.Next = report.Problem, "Even out the work before each barrier, use fewer and larger parallel loops, and check that each thread has a core."
	}
	s.find(f)
}
