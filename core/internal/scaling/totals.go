package scaling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/scaling/curve"
	"github.com/perfloom/perfloom/core/model"
)

// totalName labels the sum of a version's regions.
const totalName = "(total)"

// arrange groups the series into versions, and gives each its whole.
func (st *study) arrange(all []*series, total string) error {
	if st.region < 0 {
		if total != auto && total != sumOfRegions {
			return fmt.Errorf("--total needs regions; name their column with --region")
		}
		for _, s := range all {
			st.versions = append(st.versions, &version{name: s.name, whole: s})
		}
		return nil
	}
	byLabels := map[string]*version{}
	for _, s := range all {
		labels := slices.Delete(slices.Clone(s.labels), st.region, st.region+1)
		key := strings.Join(labels, "\x00")
		if byLabels[key] == nil {
			byLabels[key] = &version{name: cmp.Or(strings.Trim(strings.Join(labels, ", "), ", "), totalName)}
			st.versions = append(st.versions, byLabels[key])
		}
		byLabels[key].regions = append(byLabels[key].regions, s)
	}
	var outermost []string
	for _, v := range st.versions {
		i := slices.IndexFunc(v.regions, func(s *series) bool {
			name := strings.TrimSpace(s.labels[st.region])
			return name == total || total == auto && isOutermost(name) && includesAll(s, v.regions)
		})
		switch {
		case i >= 0:
			v.whole = v.regions[i]
			v.regions = slices.Delete(v.regions, i, i+1)
			outermost = append(outermost, v.whole.labels[st.region])
		case total == auto || total == sumOfRegions:
			v.whole = st.sum(v)
		default:
			return fmt.Errorf("--total: there is no region %s in %s", measure.Name(total), measure.Name(v.name))
		}
	}
	if total == auto {
		st.tellOf(model.SeverityNote, slices.Compact(outermost), "Took %s as the total, which includes the other regions. If it does not, give --total sum.")
	}
	return nil
}

func isOutermost(name string) bool {
	name, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(name), "int "), "(")
	return slices.Contains([]string{"main", "main__", "total", "all", "program", "application", "<root>"}, strings.TrimSpace(name))
}

func includesAll(outer *series, regions []*series) bool {
	return !slices.ContainsFunc(regions, func(inner *series) bool {
		for at := range inner.repeats {
			// Nested regions are timed apart, so an inner one can seem slightly the longer.
			if inner.measured(at) > 1.01*outer.measured(at) {
				return true
			}
		}
		return false
	})
}

// sum adds up the regions' medians. A region that is absent at a scale counts as zero there.
func (st *study) sum(v *version) *series {
	whole := &series{labels: slices.Clone(v.regions[0].labels), name: v.name, parts: slices.Clone(v.regions), repeats: map[place][]float64{}, sums: map[place]curve.Estimate{}}
	whole.labels[st.region] = totalName
	for _, s := range v.regions {
		for at := range s.repeats {
			if whole.repeats[at] == nil {
				whole.repeats[at] = []float64{0}
			}
			whole.repeats[at][0] += s.measured(at)
		}
	}
	return whole
}
