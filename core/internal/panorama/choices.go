package panorama

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	mostChoices = 200
	mostLines   = 16 // a key with more values is not offered to split by
)

// choices are the values that the data has for the options. They fill the page's pickers.
type choices struct{ experiments, metrics, splits []string }

// narrow keeps the chosen experiment, and checks the keys to split trials by.
func (c *choices) narrow(in spec.Input, o *options) (spec.Input, error) {
	if in.Trial != nil {
		in.Trial, in.Trials = nil, []*model.Trial{in.Trial}
	}
	found := map[string]bool{}
	for _, trial := range in.Trials {
		found[trial.Meta[model.MetaExperiment]] = true
	}
	delete(found, "")
	c.experiments = slices.Sorted(maps.Keys(found))
	switch {
	case o.Experiment == "":
	case in.Trials == nil:
		o.Rows = strings.TrimPrefix(o.Rows+",experiment="+o.Experiment, ",")
	case !found[o.Experiment]:
		return in, fmt.Errorf("--experiment: no trial is of %s; %s", measure.Name(o.Experiment), offer(c.experiments))
	default:
		in.Trials = slices.DeleteFunc(slices.Clone(in.Trials), func(t *model.Trial) bool { return t.Meta[model.MetaExperiment] != o.Experiment })
	}
	if in.Trials == nil {
		return in, nil
	}
	c.splits = keysToSplit(in.Trials)
	// Under two names, a key would make charts by one and lines by the other.
	for _, keys := range [][]string{o.Split, o.Match} {
		for i, key := range keys {
			keys[i] = history.ShortKey(key)
		}
	}
	for _, key := range o.Split {
		if has := func(t *model.Trial) bool { return len(history.Attributes(t, []string{key})) > 0 }; !slices.ContainsFunc(in.Trials, has) {
			return in, fmt.Errorf("--split: no trial has %s; %s", measure.Name(key), offer(c.splits))
		}
	}
	return in, nil
}

func offer(names []string) string {
	if len(names) == 0 {
		return "there is none to choose"
	}
	return "there are " + measure.Names(names, mostLines)
}

// keysToSplit returns the metadata keys that make a few groups of several runs.
func keysToSplit(trials []*model.Trial) (keys []string) {
	values, counts := map[string]map[string]bool{}, map[string]int{}
	for _, trial := range trials {
		for key, value := range trial.Meta {
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			if counts[key]++; len(values[key]) <= mostLines {
				values[key][value] = true
			}
		}
	}
	for key, seen := range values {
		groups := len(seen) + min(1, len(trials)-counts[key])
		if groups < 2 || groups > min(mostLines, len(trials)/2) ||
			slices.Contains([]string{model.MetaMachineType, model.MetaCommit, model.MetaDate, model.MetaPullRequest}, key) {
			continue
		}
		keys = append(keys, history.ShortKey(key))
	}
	slices.Sort(keys)
	return keys
}

func (c *choices) addColumns(h *history.History, in spec.Input) {
	for _, column := range h.Table.All(history.Measurements...) {
		c.metrics = append(c.metrics, column.Name)
	}
	if in.Trials != nil {
		return
	}
	for _, column := range h.Table.All(append([]runs.Role{runs.Label}, runs.Settings...)...) {
		groups := h.Table.Groups(column)
		if !strings.EqualFold(column.Name, "machine") && len(groups) > 1 && len(groups) <= min(mostLines, h.Table.Rows/2) {
			c.splits = append(c.splits, column.Name)
		}
		for i := 0; i < len(groups) && strings.EqualFold(column.Name, "experiment"); i++ {
			c.experiments = append(c.experiments, column.Text(groups[i].Rows[0]))
		}
	}
}

func (c *choices) table() *report.Table {
	table := &report.Table{Name: "choices", Title: "What can be chosen", Detail: true, Columns: []report.Column{
		{Name: "option", Title: "Option"}, {Name: "value", Title: "Value", Unit: report.UnitName},
	}}
	add := func(option string, values []string) {
		for _, value := range values[:min(len(values), mostChoices)] {
			table.Add(option, value)
		}
	}
	add("experiment", c.experiments)
	add("value", c.metrics)
	add("split", c.splits)
	return table
}
