package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
)

func (s *study) caveats(trials []*model.Trial, o options) (warnings []model.Warning) {
	warn := func(format string, values ...any) {
		if w := (model.Warning{Text: fmt.Sprintf(format, values...)}); !slices.Contains(warnings, w) {
			warnings = append(warnings, w)
		}
	}
	if len(o.Before)+len(o.After) == 0 && !o.Swap && age(s.sides[before].label) > age(s.sides[after].label) {
		warn("%s is taken as before and %s as after, in the order given. --swap exchanges them.", measure.Name(s.sides[before].label), measure.Name(s.sides[after].label))
	}
	if s.differsInSize() {
		other := "--combine mean shows how long a thread takes"
		if s.isMean {
			other = "--combine sum shows the cost of all threads together"
		}
		warn("The runs differ in size (%s before, %s after). Costs are given %s; %s.", s.size(before), s.size(after), s.basis(), other)
	}
	for side := range s.sides {
		if keys := (chooser{trials: trials}).unlike(s.sides[side]); len(keys) > 0 {
			warn("The %s trials differ in %s, which counts as noise here. --%s KEY=VALUE picks true repeats.", sideNames[side], nameList(keys, 4), sideNames[side])
		}
	}
	for _, r := range s.all() {
		if !strings.EqualFold(r.Metric.Name, s.metric.Name) {
			warn("%s is compared with %s. Different tools may not time the same thing.", measure.Name(s.metric.Name), measure.Name(r.Metric.Name))
		}
		if r.Metric.Fidelity != model.Measured {
			warn("These values are %s, so small regions come and go by chance.", r.Metric.Fidelity)
		}
		for _, w := range r.Warnings {
			warn("%s", w.Text)
		}
	}
	for side, name := range sideNames {
		if names := namesOf(s.regions, func(c change) bool { return c.throttled[side] > c.throttled[1-side] }); names != nil {
			warn("Throttled %s but not always %s: %s. A throttled region's cost moves to its callers, so it seems cheaper and they seem dearer.",
				name, sideNames[1-side], nameList(names, 5))
		}
	}
	var matched float64
	for _, c := range s.regions {
		if c.isIn[before] && c.isIn[after] {
			matched += c.pooled
		}
	}
	if matched < s.total.pooled/2 {
		warn("Only %s of the %s is in regions that both sides have. They may be different programs, or named by different tools.",
			measure.Percent(matched/s.total.pooled), s.metric.Noun())
	}
	return warnings
}

func (s *study) size(side int) string {
	threads := s.each(side, repeat.threads)
	low, high := int(slices.Min(threads)), int(slices.Max(threads))
	noun := "thread"
	if slices.Equal(threads, s.each(side, repeat.ranks)) {
		noun = "rank"
	}
	if low < high {
		return measure.Count(low) + " to " + measure.Plural(high, noun)
	}
	return measure.Plural(high, noun)
}
