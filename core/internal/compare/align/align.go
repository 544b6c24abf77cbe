// Package align matches metrics and regions across trials, and names regions in sentences about them.
package align

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
)

// Open returns views of several trials that are set to one metric. Errors name a trial by its label.
func Open(ctx context.Context, o costs.Options, trials []*model.Trial, labels []string) (views []*costs.View, err error) {
	metric := o.Metric
	o.Metric, views = "", make([]*costs.View, len(trials))
	for i, trial := range trials {
		if views[i], err = o.Open(ctx, trial); err != nil {
			return nil, fmt.Errorf("%s: %w", measure.Name(labels[i]), err)
		}
	}
	return views, setMetric(views, metric)
}

// setMetric matches names in any letter case, and one tool's time with another's. No name gives the first metric that all have.
func setMetric(views []*costs.View, name string) error {
	names := []string{name}
	if name == "" {
		names = metricNames(views[0])
	}
	for _, candidate := range names {
		if alignTo(views, candidate) {
			return nil
		}
	}
	var lists []string
	for _, v := range views {
		own := metricNames(v)
		for i := range own {
			own[i] = measure.Name(own[i])
		}
		if list := strings.Join(own, ", "); !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	have := strings.Join(lists, "; others have ")
	if name == "" {
		return fmt.Errorf("the trials have no metric in common: some have %s", have)
	}
	return fmt.Errorf("--metric: the trials do not all have %s in one unit: some have %s", measure.Name(name), have)
}

func metricNames(v *costs.View) (names []string) {
	for _, m := range v.Metrics {
		names = append(names, m.Name)
	}
	return names
}

func alignTo(views []*costs.View, name string) bool {
	isTime := strings.EqualFold(name, "time") || slices.ContainsFunc(views, func(v *costs.View) bool {
		return v.Metrics[0].Unit == model.Seconds && strings.EqualFold(v.Metrics[0].Name, name)
	})
	for _, v := range views {
		metric, err := costs.Choose(v.Profile, name)
		if err != nil && isTime && v.Metrics[0].Unit == model.Seconds {
			metric, err = costs.Choose(v.Profile, "")
		}
		if v.Metric = metric; err != nil || metric.ColumnUnit() != views[0].Metric.ColumnUnit() {
			return false
		}
	}
	return true
}

// Key is the name under which a region is matched across trials. Tools disagree on an empty pair of brackets.
func Key(r model.Region) string { return strings.TrimSuffix(r.Key(), "()") }

// Brief leaves a long list of arguments out of a region's name.
func Brief(name string) string {
	const longest = 24
	depth, end := 0, strings.LastIndexByte(name, ')')
	for i := end; i > 0; i-- {
		switch name[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth > 0 {
				continue
			}
			if end-i > longest && len(name)-end <= len(") const C") {
				return name[:i] + "(…)"
			}
			return name
		}
	}
	return name
}
