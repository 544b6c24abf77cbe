package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// What became of a series, apart from its verdict.
const (
	statusWorse    = "worse"
	statusBetter   = "better"
	statusSame     = "same"
	statusNew      = "new"
	statusVanished = "vanished"
	statusWaiting  = "waiting"
	statusSmall    = "too small"
	statusMuted    = "muted"
	statusAccepted = "accepted"
)

const (
	usualShare  = 0.01 // of the run; less where there are very many regions
	newShare    = 0.05 // of the run, from which a new region is suspect
	mostOfTotal = 0.5
)

// A checker holds what all the checks of one command share.
type checker struct {
	rules    *ruleset
	matcher  matcher
	past     []*run
	warnings []model.Warning

	quantiles quantiles
}

func (c *checker) warn(format string, args ...any) {
	if warning := (model.Warning{Text: fmt.Sprintf(format, args...)}); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// A study is the check of one kind of run.
type study struct {
	*checker
	repeats []*run
	recent  []*run // the rolling window
	pinned  []*run // nil unless the ruleset pins the baseline
	alerts  []*alert

	restarts []restart
}

// A restart is an accepted change, and the runs from before it.
type restart struct {
	exception
	stale map[*run]bool
}

// An alert is one series and what was found.
type alert struct {
	*series
	outcome
	gate   gate
	runs   []*run // of its baseline
	status string
	share  float64 // of the run, before or after, whichever is more; NaN if it is not a part of one
	reason string  // the user's, for a mute or an accepted change

	label string // of its kind of run
	trail trail

	isRepeated bool
	blames     *alert // for a wait or a total, the region that explains it
	isCulprit  bool   // some other alert blames this one
}

func (a *alert) loss() float64 {
	if a.gate.rule.worse == "either" {
		return math.Abs(a.difference())
	}
	return a.gate.sign * a.difference()
}

func (a *alert) isExcused() bool { return a.status == statusMuted || a.status == statusAccepted }

func last(runs []*run, n int) []*run { return runs[max(0, len(runs)-n):] }

func (c *checker) check(ctx context.Context, repeats, past []*run) (*study, error) {
	runs, err := c.candidates(ctx, repeats, past)
	if err != nil {
		return nil, err
	}
	s := &study{checker: c, repeats: repeats, recent: last(runs, c.rules.window)}
	if name := c.rules.pinned; name != "" {
		if s.pinned = last(keep(runs, func(r *run) bool { return r.is(name) }), c.rules.window); len(s.pinned) == 0 {
			return nil, fmt.Errorf("%s: %w: none of the %s is pinned by the commit, trial or tag %s",
				repeats[0].name, errNoBaseline, measure.Plural(len(runs), "like run"), measure.Name(name))
		}
	}
	for _, e := range c.rules.accepted {
		if first, hasHappened := c.since(e, runs, repeats[0]); hasHappened {
			stale := map[*run]bool{}
			for _, r := range runs[:first] {
				stale[r] = true
			}
			s.restarts = append(s.restarts, restart{e, stale})
		}
	}
	if err := c.load(ctx, slices.Concat(repeats, s.recent, s.pinned)...); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(repeats[0].readings, func(r reading) bool { return len(readingsOf(s.baseline(), r.series)) > 0 }) {
		return nil, fmt.Errorf("%s: %w: it measures %s, and the like runs measure %s", repeats[0].name, errNoBaseline, measured(repeats), measured(s.baseline()))
	}
	s.judgeAll()
	return s, nil
}

func (s *study) baseline() []*run {
	if s.pinned != nil {
		return s.pinned
	}
	return s.recent
}

// watched returns the series that a rule selects: those of the new runs, and those that most of the baseline has.
func (s *study) watched() (alerts []*alert) {
	seen, baseline := map[seriesKey]bool{}, s.baseline()
	before, now := metricsOf(baseline), metricsOf(s.repeats)
	for i, r := range slices.Concat(s.repeats, last(baseline, 1)) {
		for _, read := range r.readings {
			if seen[read.seriesKey] {
				continue
			}
			seen[read.seriesKey] = true
			chosen := s.rules.ruleFor(s.repeats[0].experiment(), read.series)
			switch {
			case chosen == nil:
			case i < len(s.repeats) && !before[read.metric]:
				s.warn("%s is not checked, since the baseline does not measure it.", measure.Name(read.metric))
			case i == len(s.repeats) && !now[read.metric]:
				s.warn("%s is not checked, since the new run does not measure it.", measure.Name(read.metric))
			case i < len(s.repeats) || 2*len(readingsOf(baseline, read.series)) > len(baseline):
				alerts = append(alerts, &alert{series: read.series, gate: gate{rule: chosen, quantiles: s.quantiles}})
			}
		}
	}
	return alerts
}

func (s *study) judgeAll() {
	var metrics []string
	byMetric := map[string][]*alert{}
	for _, a := range s.watched() {
		if byMetric[a.metric] == nil {
			metrics = append(metrics, a.metric)
		}
		byMetric[a.metric] = append(byMetric[a.metric], a)
	}
	for _, metric := range metrics {
		alerts := byMetric[metric]
		wholes := [2]float64{wholeOf(s.baseline(), metric), wholeOf(s.repeats, metric)}
		for _, a := range alerts {
			s.prepare(a, wholes)
			weight := 1 / float64(len(alerts))
			if a.isPart {
				weight = (weight + a.share) / 2
			} else if a.region == totalName {
				weight = 1
			}
			a.gate.rate = falseAlarms * weight / float64(len(metrics))
			s.judge(a, min(usualShare, 0.5/float64(len(alerts))))
		}
		s.blame(alerts)
		s.alerts = append(s.alerts, alerts...)
	}
	sortAlerts(s.alerts)
}

// prepare finds the baseline of a series, and whether the ruleset excuses it.
func (s *study) prepare(a *alert, wholes [2]float64) {
	newest, recent := s.repeats[0], s.recent
	a.runs = s.baseline()
	for _, e := range s.restarts {
		// An accepted change in a region is one in the total too.
		if !e.takes(newest.experiment(), a.series) && (a.region != totalName || !s.anyPart(a.metric, e.selector)) {
			continue
		}
		isFresh := func(r *run) bool { return !e.stale[r] }
		recent = keep(recent, isFresh)
		switch fresh := keep(a.runs, isFresh); {
		case len(fresh) > 0:
			a.runs = fresh
		case len(recent) > 0: // the first runs after the change take the place of the pinned ones
			a.runs = recent[:min(len(recent), fewRuns)]
		default:
			a.status, a.reason = statusAccepted, e.reason
		}
	}
	if e := s.muteOf(a.series); e != nil {
		a.status, a.reason = statusMuted, e.reason
	}
	a.gate.baseline, a.gate.recent = s.values(a.runs, a.series), s.values(recent, a.series)
	if a.gate.sign = 1; a.gate.rule.worse == "lower" || a.gate.rule.worse == "" && a.higherIsBetter {
		a.gate.sign = -1
	}
	a.share = math.NaN()
	if a.isPart {
		a.share, a.gate.whole = 0, wholes[0]
		for side, values := range [][]float64{a.gate.baseline, s.values(s.repeats, a.series)} {
			if len(values) > 0 && wholes[side] > 0 {
				a.share = max(a.share, min(1, stats.Median(values)/wholes[side]))
			}
		}
	}
}

func (s *study) anyPart(metric string, chosen selector) bool {
	return slices.ContainsFunc(s.repeats[0].readings, func(r reading) bool {
		return r.isPart && r.metric == metric && chosen.takes(s.repeats[0].experiment(), r.series)
	})
}

// muteOf takes the new run's date for today, so that a check gives the same answer whenever it is run.
func (s *study) muteOf(of *series) *exception {
	today := s.repeats[0].date
	if today == "" {
		today = s.recent[len(s.recent)-1].date
	}
	for i := range s.rules.mutes {
		if e := &s.rules.mutes[i]; (today < e.date || strings.HasPrefix(today, e.date)) && e.takes(s.repeats[0].experiment(), of) {
			return e
		}
	}
	return nil
}

// values gives a total without its muted regions, which would otherwise raise the alert that they were muted for.
// A benchmark's own repeats understate the noise between runs, so they count only while runs are few.
func (s *study) values(runs []*run, of *series) (values []float64) {
	for _, r := range runs {
		at, ok := r.index[of.seriesKey]
		if !ok {
			continue
		}
		read := r.readings[at]
		if read.repeats != nil && len(s.recent) < fewRuns {
			values = append(values, read.repeats...)
			continue
		}
		if of.region == totalName && len(s.rules.mutes) > 0 && s.muteOf(of) == nil {
			for _, part := range r.readings {
				if part.isPart && part.metric == of.metric && s.muteOf(part.series) != nil {
					read.value -= r.inTotal(part.series, part.value)
				}
			}
		}
		values = append(values, read.value)
	}
	return values
}

func (s *study) judge(a *alert, leastShare float64) {
	values, chosen := s.values(s.repeats, a.series), a.gate.rule
	if chosen.minShare != nil {
		leastShare = *chosen.minShare
	}
	status, isSmall := statusSame, a.share < leastShare
	a.detectable = math.NaN()
	switch {
	case len(a.gate.baseline) == 0:
		status, a.value = statusNew, stats.Median(values)
		if a.share >= max(newShare, leastShare) && !a.waits {
			a.verdict = suspect
		}
		a.verdict = *cmp.Or(s.rules.ifNew, &a.verdict)
	case len(values) == 0:
		status, a.baseline = statusVanished, stats.Median(a.gate.baseline)
		a.verdict = *cmp.Or(s.rules.ifVanished, &a.verdict)
	default:
		if a.outcome = a.gate.judge(values); a.verdict != fine {
			status = statusWorse
		} else if -a.loss() > a.detectable*math.Abs(a.baseline) {
			status = statusBetter
		}
		if !chosen.hasThresholds() {
			s.weigh(a, leastShare)
		}
	}
	if isSmall && a.verdict != fine {
		a.verdict = fine
		if status == statusWorse {
			status = statusSmall
		}
	}
	if a.status = cmp.Or(a.status, status); a.isExcused() {
		a.verdict = fine
	}
}

// weigh settles the built-in verdict: a loss that the last run showed too is confirmed, and a trifle is only suspect.
func (s *study) weigh(a *alert, leastShare float64) {
	if earlier, n := a.gate, len(a.runs); a.verdict == suspect && s.pinned == nil && n > fewRuns {
		latest := s.values(a.runs[n-1:], a.series)
		earlier.baseline, earlier.recent = s.values(a.runs[:n-1], a.series), nil
		if len(latest) > 0 && len(earlier.baseline) > 0 {
			if before := earlier.judge(latest); before.verdict != fine && before.difference()*a.difference() > 0 {
				a.verdict, a.isRepeated = regressed, true
			}
		}
	}
	if a.gate.rule.minShare == nil && a.loss() < leastShare*a.gate.whole {
		a.verdict = min(a.verdict, suspect)
	}
	a.verdict = min(a.verdict, a.gate.rule.verdict)
}

// sortAlerts puts the worst first, and a total after the regions that explain it.
func sortAlerts(alerts []*alert) {
	size := func(a *alert) float64 {
		if a.gate.whole > 0 {
			return a.loss() / a.gate.whole
		}
		return a.loss() / max(math.Abs(a.baseline), math.SmallestNonzeroFloat64)
	}
	place := func(a *alert) int {
		switch {
		case a.verdict != fine && a.region == totalName:
			return 1
		case a.isExcused() || a.blames != nil:
			return 2
		}
		return 0
	}
	slices.SortStableFunc(alerts, func(a, b *alert) int {
		return cmp.Or(cmp.Compare(b.verdict, a.verdict), place(a)-place(b), cmp.Compare(size(b), size(a)))
	})
}
