package energy

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/model"
)

const watts, joules = "watts", "joules"

// A meter is one zone or device of one node.
type meter struct {
	name, host, component string
	joules, seconds       float64
	curve                 curve // empty if the tool gave only a sum
	metric                int   // of the profile, if there is no curve
	isCounter             bool  // it counts energy, and so misses nothing between samples
	leftOut               string
}

func (m *meter) hasCurve() bool { return m.curve.time != nil }

func isPower(s model.Series) bool { return s.Unit == watts || s.Unit == joules }

func isCounted(m model.Metric) bool { return countedMetric.MatchString(m.Name) }

// IsMeasured reports whether a trial has any reading of power or energy.
func IsMeasured(t *model.Trial) bool {
	return slices.ContainsFunc(t.Series, isPower) || t.Profile != nil && slices.ContainsFunc(t.Profile.Metrics, isCounted)
}

// metersOf returns every meter once, and marks those that would count something twice.
func metersOf(t *model.Trial) []*meter {
	meters := sampledMeters(t)
	for _, counted := range countedMeters(t.Profile) {
		// Intervals of the same event tell more than their sum.
		if !slices.ContainsFunc(meters, func(m *meter) bool { return m.component == counted.component }) {
			meters = append(meters, counted)
		}
	}
	leaveOutOverlaps(meters)
	return meters
}

func sampledMeters(t *model.Trial) (meters []*meter) {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	var hosts map[int32]string
	if t.Timeline != nil {
		from, to, hosts = t.Timeline.Begin, t.Timeline.End, hostsByRank(t.Timeline)
	}
	known := map[[3]string]*meter{}
	for i := range t.Series {
		s := &t.Series[i]
		if !isPower(*s) {
			continue
		}
		m := &meter{name: s.Name, host: shortHost(cmp.Or(s.Host, hosts[s.Rank])), component: componentOf(s.Name), curve: curveOf(s, from, to), isCounter: s.Unit == joules}
		if !m.hasCurve() {
			continue
		}
		m.joules, m.seconds = m.curve.total(), seconds(m.curve.end()-m.curve.start())
		key := [3]string{m.host, m.name, s.Unit}
		if first := known[key]; first == nil {
			known[key], meters = m, append(meters, m)
		} else if m.seconds > first.seconds { // every rank of a node reads the same sensor
			*first = *m
		}
	}
	nameOnlyHost(meters)
	return meters
}

func hostsByRank(t *model.Timeline) map[int32]string {
	hosts := map[int32]string{}
	for i := range t.Tracks {
		hosts[t.Tracks[i].Rank] = cmp.Or(hosts[t.Tracks[i].Rank], t.Tracks[i].Host)
	}
	return hosts
}

// nameOnlyHost puts logs that name no node on the one node that the others name, where they may overlap.
func nameOnlyHost(meters []*meter) {
	if named := slices.DeleteFunc(hostsOf(meters), func(host string) bool { return host == "" }); len(named) == 1 {
		for _, m := range meters {
			m.host = named[0]
		}
	}
}

func hostsOf(meters []*meter) (hosts []string) {
	for _, m := range meters {
		hosts = append(hosts, m.host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// shortHost drops the domain, which some tools give and others do not.
func shortHost(host string) string {
	host = strings.TrimPrefix(host, "node ")
	if name, domain, _ := strings.Cut(host, "."); strings.Trim(domain, "0123456789.") != "" {
		return name
	}
	return host
}

func countedMeters(p *model.Profile) (meters []*meter) {
	if p == nil {
		return nil
	}
	for i, metric := range p.Metrics {
		if !isCounted(metric) {
			continue
		}
		m := &meter{name: metric.Name, component: componentOf(metric.Name), metric: i, isCounter: true, seconds: elapsed(p)}
		for region := range p.Regions {
			m.joules += costs.SumKnown(p.Timers[region].Exclusive[i])
		}
		if m.joules > 0 {
			meters = append(meters, m)
		}
	}
	return meters
}

// elapsed returns the time of a profile's longest thread, or NaN.
func elapsed(p *model.Profile) float64 {
	if p.Metrics[0].Unit != model.Seconds || strings.Contains(p.Metrics[0].Name, "-clock") { // perf's CPU time is no duration
		return math.NaN()
	}
	if longest := slices.Max(costs.Metric{Metric: p.Metrics[0]}.ByThread(p)); longest > 0 {
		return longest
	}
	return math.NaN()
}

// leaveOutOverlaps keeps one family of meters for each component of each node: counters before samples, then the one that saw most.
func leaveOutOverlaps(meters []*meter) {
	type place struct{ host, component string }
	type family struct {
		place
		name      string
		isCounter bool
	}
	familyOfMeter := func(m *meter) family { return family{place{m.host, m.component}, familyOf(m.name), m.isCounter} }
	seen, best := map[family]float64{}, map[place]family{}
	for _, m := range meters {
		seen[familyOfMeter(m)] += m.joules
	}
	for _, m := range meters {
		f := familyOfMeter(m)
		b, found := best[f.place]
		if !found || f.isCounter && !b.isCounter && seen[f] > seen[b]/2 || seen[f] > seen[b] && (f.isCounter == b.isCounter || seen[f] > 2*seen[b]) {
			best[f.place] = f
		}
	}
	for _, m := range meters {
		switch f := familyOfMeter(m); {
		case m.component == part:
			m.leftOut = "it lies within another zone"
		case m.component == platform:
			m.leftOut = "it includes other zones"
		case m.component == unknown:
			m.leftOut = "what it measures is not known"
		case f != best[f.place]:
			m.leftOut = "another meter measures the same component"
		}
	}
}
