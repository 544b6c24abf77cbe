package check

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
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

// A trail says where within a region its loss lies. Parts that the profile does not tell apart are empty.
type trail struct{ path, ranks, sizes string }

// A breakdown adds the cost of one timer to parts of its region.
type breakdown func(p *model.Profile, t *model.Timer, values []float64, into map[string]float64)

func (s *study) follow(a *alert) (t trail) {
	if !a.isPart || a.status == statusVanished {
		return t
	}
	if paths, _ := s.carriers(a, byPath); len(paths) > 0 {
		t.path = paths[0]
	}
	if ranks, all := s.carriers(a, byRank); all > 1 && len(ranks) > 0 {
		if t.ranks = rankList(ranks); len(ranks) == all {
			t.ranks = allRanks
		}
	}
	sizes, _ := s.carriers(a, bySize)
	t.sizes = strings.Join(sizes[:min(len(sizes), mostNamed)], ", ")
	return t
}

// carriers returns the parts that lost at least a third of what the worst did, worst first, and how many parts there are.
func (s *study) carriers(a *alert, split breakdown) (names []string, all int) {
	losses, worse := map[string]float64{}, math.Copysign(1, a.difference())
	if a.isShifted() {
		worse = 1
	}
	for side, runs := range [][]*run{a.runs, s.repeats} {
		byRun, columns := map[string][]float64{}, 0
		for _, r := range runs {
			if at, ok := r.index[a.seriesKey]; ok && r.profile != nil {
				parts := map[string]float64{}
				for i := range r.profile.Timers {
					if t := &r.profile.Timers[i]; r.regionKeys[t.Region] == a.key && t.Kind != model.Sample {
						split(r.profile, t, t.Exclusive[r.readings[at].column], parts)
					}
				}
				for name, value := range parts {
					byRun[name] = append(byRun[name], value)
				}
				columns++
			}
		}
		for name, values := range byRun {
			losses[name] += float64(2*side-1) * worse * stats.Median(append(values, make([]float64, columns-len(values))...))
		}
	}
	names = slices.SortedFunc(maps.Keys(losses), func(x, y string) int { return cmp.Or(cmp.Compare(losses[y], losses[x]), cmp.Compare(x, y)) })
	end := slices.IndexFunc(names, func(name string) bool { return !(losses[name] > 0 && losses[name] >= losses[names[0]]/3) })
	if end >= 0 {
		names = names[:end]
	}
	return names, len(losses)
}

func byPath(p *model.Profile, t *model.Timer, values []float64, into map[string]float64) {
	var regions []int32
	switch t.Kind {
	case model.Path:
		for up := t; up.Parent != model.NoParent; {
			up = &p.Timers[up.Parent]
			regions = append(regions, up.Region)
		}
		slices.Reverse(regions)
	case model.Arc:
		regions = slices.Clone(t.Context)
	default:
		return
	}
	var names []string
	for _, region := range append(regions, t.Region) {
		names = append(names, align.Brief(p.Regions[region].Key()))
	}
	if len(names) > 1 {
		sum, _ := sumAndPeak(values)
		into[strings.Join(names, " > ")] += sum
	}
}

func byRank(p *model.Profile, t *model.Timer, values []float64, into map[string]float64) {
	if t.Kind != model.Flat {
		return
	}
	for _, thread := range p.Threads {
		into[strconv.Itoa(int(thread.Rank))] += 0 // ranks that never call it count too
	}
	for row, value := range values {
		if !math.IsNaN(value) {
			into[strconv.Itoa(int(p.Threads[t.Threads[row]].Rank))] += value
		}
	}
}

// bySize rounds down to a power of two, since exact sizes may differ from run to run.
func bySize(_ *model.Profile, t *model.Timer, values []float64, into map[string]float64) {
	for _, attribute := range t.Attributes {
		if size, err := strconv.ParseUint(attribute.Value, 10, 62); attribute.Key == model.AttrBytes && err == nil {
			sum, _ := sumAndPeak(values)
			name := measure.Size(size).String()
			if size > 1 {
				low := measure.Size(1) << (bits.Len64(size) - 1)
				name = low.String() + " to under " + (2 * low).String()
			}
			into[name] += sum
		}
	}
}

const allRanks = "all"

// rankList writes ranks as --ranks takes them: "0,4-7".
func rankList(names []string) string {
	const mostRanges = 12
	ranks := make([]int, len(names))
	for i, name := range names {
		ranks[i], _ = strconv.Atoi(name) // written by byRank
	}
	slices.Sort(ranks)
	var ranges []string
	for start, end := 0, 0; start < len(ranks); start = end + 1 {
		if len(ranges) == mostRanges {
			return strings.Join(ranges, ",") + " and " + measure.Count(len(ranks)-start) + " more"
		}
		for end = start; end+1 < len(ranks) && ranks[end+1] == ranks[end]+1; {
			end++
		}
		text := strconv.Itoa(ranks[start])
		if end > start {
			text += "-" + strconv.Itoa(ranks[end])
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ",")
}
