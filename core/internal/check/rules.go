package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
)

const defaultWindow = 20

// A ruleset says what is watched and what counts as worse. docs/check.md describes its file.
type ruleset struct {
	match   []string
	failOn  verdict // fine if not given
	mapping costs.Mapping

	window int
	branch string
	pinned string

	rules    []rule // at least one; the first that selects a series judges it
	mutes    []exception
	accepted []exception

	ifNew, ifVanished *verdict
}

// A selector chooses series. An empty list takes all, except that of metrics in a rule, which takes the usual ones.
type selector struct {
	line        int
	experiments patterns
	regions     patterns
	metrics     []string
}

// A rule holds thresholds, all of which a change must pass. With none, the built-in test applies.
type rule struct {
	selector
	relative, absolute, noise *float64
	minShare                  *float64
	worse                     string // "higher", "lower", "either", or empty for what the metric suggests
	verdict                   verdict
}

func (r *rule) hasThresholds() bool { return r.relative != nil || r.absolute != nil || r.noise != nil }

// An exception is a mute, which may end at a date, or an accepted change, which starts at a run or a date.
type exception struct {
	selector
	run    string
	date   string // from history.SortableDate
	reason string
}

// A pattern is a regular expression that also matches its own text, so that `f(int *)` needs no escapes.
type pattern struct {
	text       string
	expression *regexp.Regexp
}

type patterns []pattern

func (ps patterns) take(name string) bool {
	return len(ps) == 0 || slices.ContainsFunc(ps, func(p pattern) bool { return p.text == name || p.expression.MatchString(name) })
}

func (s *selector) takes(experiment string, of *series) bool {
	return s.experiments.take(experiment) && s.regions.take(of.region) && (len(s.metrics) == 0 || slices.ContainsFunc(s.metrics, of.isMetric))
}

func (s *series) isMetric(name string) bool {
	return name == "all" || strings.EqualFold(name, s.metric) || strings.EqualFold(name, s.alias)
}

func (rs *ruleset) ruleFor(experiment string, of *series) *rule {
	for i := range rs.rules {
		if r := &rs.rules[i]; r.takes(experiment, of) && (len(r.metrics) > 0 || of.isUsual) {
			return r
		}
	}
	return nil
}

func (rs *ruleset) watches(experiment string) bool {
	return slices.ContainsFunc(rs.rules, func(r rule) bool { return r.experiments.take(experiment) })
}
