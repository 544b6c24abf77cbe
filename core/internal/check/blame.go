package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/stats"
)

// Who is to blame
//
// Regions are judged by exclusive cost, so a caller never answers for what it calls. Ranks that wait for a slow one do
// show a cost of their own, in MPI or at a barrier. If a region's slowest thread lost d, the T threads can have waited
// T·d less what they lost in that region themselves. Waiting within that allowance is put down to the region, which takes
// over its verdict: one slow rank of 64 barely moves its region's sum. Waiting beyond it is an alert of its own.

// slack widens the allowance, as a part of it, since waiting is the noisiest of costs.
const slack = 0.5

// blame takes the alerts of one metric.
func (s *study) blame(alerts []*alert) {
	var total *alert
	var waits []*alert
	for _, a := range alerts {
		switch {
		case a.verdict == fine:
		case a.region == totalName:
			total = a
		case a.waits && a.status == statusWorse:
			waits = append(waits, a)
		}
	}
	if total == nil && waits == nil {
		return
	}
	culprit, peakLoss, allowance := s.slowWork(alerts)
	slices.SortStableFunc(waits, func(a, b *alert) int { return cmp.Compare(a.loss(), b.loss()) })
	for _, wait := range waits {
		if culprit != nil && wait.loss() <= allowance {
			allowance -= wait.loss()
			culprit.takeOver(wait)
			wait.verdict, wait.status = fine, statusWaiting
		}
	}
	if total == nil || culprit == nil {
		return
	}
	if lost := max(peakLoss, s.repeats[0].inTotal(culprit.series, culprit.loss())); lost >= mostOfTotal*total.loss() {
		if culprit.takeOver(total); culprit.isExcused() {
			total.verdict, total.status = fine, statusWaiting
		}
	}
}

func (a *alert) takeOver(effect *alert) {
	effect.blames, a.isCulprit = a, true
	if a.isExcused() {
		return
	}
	if a.verdict = max(a.verdict, min(effect.verdict, a.gate.rule.verdict)); a.status != statusNew {
		a.status = statusWorse
	}
}

// isShifted reports whether a region is blamed for its slowest thread alone: its sum over threads did not rise.
func (a *alert) isShifted() bool { return a.isCulprit && a.status == statusWorse && a.loss() <= 0 }

// slowWork returns the working region whose slowest thread lost most, that loss, and the waiting that all such regions explain.
func (s *study) slowWork(alerts []*alert) (culprit *alert, most, allowance float64) {
	threads := float64(s.repeats[0].threads())
	for _, a := range alerts {
		if !a.isPart || a.waits || a.status == statusVanished || a.gate.sign < 0 {
			continue
		}
		now := peaksOf(s.repeats, a.series)
		peak, standsOut := outcome{value: stats.Median(now)}, false
		if onPeak := a.gate; a.status != statusNew && len(onPeak.baseline) > 0 {
			onPeak.baseline, onPeak.recent, onPeak.whole = peaksOf(a.runs, a.series), nil, onPeak.whole/threads
			peak, standsOut = onPeak.judge(now), isFarAbove(peak.value, onPeak.baseline)
		}
		lost := peak.difference()
		if a.verdict == fine && peak.verdict == fine && !standsOut || !(lost > 0) || lost*threads < usualShare*a.gate.whole {
			continue
		}
		own := max(0, a.loss())
		allowance += max(0, threads*lost-own) + slack*threads*lost
		if lost > most {
			culprit, most = a, lost
		}
	}
	return culprit, most, allowance
}

// isFarAbove goes by the median deviation. The first slow runs in a rolling baseline widen its standard
// deviation until the culprit passes the gate, and the blame would then move to those who wait for it.
func isFarAbove(value float64, baseline []float64) bool {
	const deviations = 8
	centre := stats.Median(baseline)
	distances := make([]float64, len(baseline))
	for i, x := range baseline {
		distances[i] = math.Abs(x - centre)
	}
	return len(baseline) >= fewRuns && value-centre > deviations*stats.Median(distances)
}
