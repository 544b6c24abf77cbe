package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

// maxValues bounds all series together, since a region that one run has takes room in every run.
const maxValues = 50_000_000

// A place is where a trial stands in the history.
type place struct {
	group *Group
	run   int
}

func (o Options) fromTrials(ctx context.Context, in spec.Input) (*History, error) {
	trials := in.Trials
	if in.Trial != nil {
		trials = []*model.Trial{in.Trial}
	}
	h := &History{}
	groups, places := o.groupTrials(h, trials)
	var shapes []runs.Shape
	areBenchmarks := slices.ContainsFunc(trials, runs.IsBenchmarks)
	if !areBenchmarks {
		shapes = append(shapes, runs.Shape{AsGiven: true})
	}
	hasNoCosts := func(t *model.Trial) bool { return !t.HasCosts() }
	if areBenchmarks || o.Mapping.IsSet() || o.Regions && !slices.ContainsFunc(trials, hasNoCosts) {
		shapes = append(shapes, runs.Shape{AsGiven: true, Regions: true, Mapping: o.Mapping})
	}
	var columns []*runs.Column
	for _, shape := range shapes {
		t, err := o.Open(ctx, in, shape)
		if err != nil {
			return nil, err
		}
		if h.Table == nil {
			if columns, err = o.metrics(t); err != nil {
				return nil, err
			}
			h.Table = t
		}
		for _, c := range columns {
			if err := h.addSeries(t, t.Column(c.Name), shape.Regions, places); err != nil {
				return nil, err
			}
		}
	}
	metricOf := func(s *Series) int {
		return slices.IndexFunc(columns, func(c *runs.Column) bool { return c.Name == s.Metric })
	}
	slices.SortStableFunc(h.Series, func(a, b *Series) int { return cmp.Or(groups[a.Group]-groups[b.Group], metricOf(a)-metricOf(b)) })
	return h, nil
}

// addSeries passes over a nil column: regions lack what was measured only for the whole run.
func (h *History) addSeries(t *runs.Table, c *runs.Column, byRegion bool, places []place) error {
	if c == nil || c.Values == nil {
		return nil
	}
	type key struct {
		group  *Group
		region string
	}
	found, regions, size := map[key]*Series{}, t.Column(runs.RegionColumn), 0
	for _, s := range h.Series {
		size += len(s.Values)
	}
	for row, value := range c.Values {
		if math.IsNaN(value) {
			continue
		}
		at := places[t.Trial(row)]
		k := key{group: at.group}
		if byRegion {
			k.region = regions.Text(row)
		}
		s := found[k]
		if s == nil {
			if size += len(at.group.Runs); size > maxValues {
				return &model.InputError{
					Problem: model.ProblemTooLarge, File: t.Name, Cause: "its history has over " + measure.Count(maxValues) + " values",
					Remedy: "Take fewer runs or metrics, or map the regions to entities.",
				}
			}
			s = newSeries(at.group, k.region, c)
			found[k], h.Series = s, append(h.Series, s)
		}
		s.Values[at.run] = value
	}
	return nil
}

// groupTrials sets the history's keys to those in which trials differ. It numbers the groups, and places each trial.
func (o Options) groupTrials(h *History, trials []*model.Trial) (map[*Group]int, []place) {
	match := o.Match
	if len(match) == 0 {
		match = DefaultMatch
	}
	match = slices.Concat(match, o.Split)
	attributes, values := make([]map[string]string, len(trials)), map[string]map[string]int{}
	for i, trial := range trials {
		attributes[i] = Attributes(trial, match)
		for key, value := range attributes[i] {
			if values[key] == nil {
				values[key] = map[string]int{}
			}
			values[key][value]++
		}
	}
	for key, counts := range values {
		// A parameter that no two runs share, as when files are numbered, names the run.
		namesRuns := len(counts) == len(trials) && len(trials) > 2 && len(o.Match) == 0 && !slices.Contains(match, key)
		if counts[attributes[0][key]] < len(trials) && !namesRuns {
			h.Keys = append(h.Keys, key)
		}
	}
	slices.Sort(h.Keys)

	byLabels, numbers := map[string]*Group{}, map[*Group]int{}
	places, names := make([]place, len(trials)), costs.Labels(trials)
	for _, i := range inOrderOfDate(trials) {
		labels := make([]string, len(h.Keys))
		for k, key := range h.Keys {
			labels[k] = attributes[i][key]
		}
		id := strings.Join(labels, "\x00")
		group := byLabels[id]
		if group == nil {
			group = &Group{Name: nameOf(h.Keys, labels), Labels: labels}
			byLabels[id], numbers[group] = group, len(numbers)
		}
		places[i] = place{group, len(group.Runs)}
		meta := trials[i].Meta
		group.Runs = append(group.Runs, Run{Label: names[i], Commit: meta[model.MetaCommit], Date: meta[model.MetaDate], Trial: trials[i]})
	}
	return numbers, places
}

// nameOf adds the key to a number, which says little alone.
func nameOf(keys, labels []string) string {
	var parts []string
	for i, label := range labels {
		switch {
		case label == "":
		case strings.Trim(label, "0123456789.") == "":
			parts = append(parts, keys[i]+"="+label)
		default:
			parts = append(parts, label)
		}
	}
	return strings.Join(parts, ", ")
}

// inOrderOfDate keeps the given order unless every trial has a date.
func inOrderOfDate(trials []*model.Trial) []int {
	order, dates := make([]int, len(trials)), make([]float64, len(trials))
	allDated := true
	for i, trial := range trials {
		var isDate bool
		dates[i], isDate = parseDate(trial.Meta[model.MetaDate])
		order[i], allDated = i, allDated && isDate
	}
	if allDated {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(dates[a], dates[b]) })
	}
	return order
}

// WithoutPullRequests keeps what was never merged out of the history, unless there is nothing else.
func WithoutPullRequests(trials []*model.Trial) []*model.Trial {
	merged := slices.DeleteFunc(slices.Clone(trials), func(t *model.Trial) bool { return t.Meta[model.MetaPullRequest] != "" })
	if len(merged) == 0 {
		return trials
	}
	return merged
}
