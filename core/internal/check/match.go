package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
)

const (
	allParameters = "parameters"
	variantKey    = model.ParameterPrefix + "variant" // the words in which the names of trials differ
)

func fullKey(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return cmp.Or(history.MetaKey(name), model.ParameterPrefix+name)
}

// A matcher says which runs are alike.
type matcher struct {
	keys       []string
	parameters bool
	isUsual    bool
}

func newMatcher(names []string, runs ...[]*run) (m matcher, err error) {
	if m.isUsual = len(names) == 0; m.isUsual {
		names = history.DefaultMatch
	}
	all := slices.Concat(runs...)
	for _, name := range names {
		switch key := fullKey(name); {
		case strings.EqualFold(name, "none"):
		case strings.EqualFold(name, allParameters):
			m.parameters = true
		case strings.EqualFold(name, "scale"):
			for _, name := range history.ScaleParameters {
				m.keys = append(m.keys, fullKey(name))
			}
		case history.MetaKey(name) != "" || slices.ContainsFunc(all, func(r *run) bool { return r.meta[key] != "" }):
			m.keys = append(m.keys, key)
		default:
			return m, fmt.Errorf("--match: no run has %s. Give application, experiment, parameters, scale, machine, compiler, host, a parameter, a metadata key or none", measure.Name(name))
		}
	}
	return m, nil
}

// differences returns the keys in which two runs are unlike.
func (m matcher) differences(a, b *run) (keys []string) {
	for _, key := range m.keys {
		if a.meta[key] != b.meta[key] {
			keys = append(keys, key)
		}
	}
	for _, meta := range []model.Metadata{a.meta, b.meta} {
		for key := range meta {
			if m.parameters && a.meta[key] != b.meta[key] && isSetting(key) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func isSetting(key string) bool {
	name, isParameter := strings.CutPrefix(key, model.ParameterPrefix)
	return isParameter && !history.NamesRun(name)
}

// group makes repeats of the runs of one kind.
func (m matcher) group(runs []*run) (groups [][]*run) {
	for _, r := range runs {
		at := slices.IndexFunc(groups, func(g []*run) bool {
			return m.differences(g[0], r) == nil && g[0].experiment() == r.experiment() && (!m.parameters || g[0].variant() == r.variant())
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], r)
	}
	return groups
}

// variant leaves a last number out, since new1 and new2 are repeats.
func (r *run) variant() string { return strings.TrimRight(r.meta[variantKey], "0123456789._- ") }

// like returns the runs of the same kind as r. A tool's own files seldom name the application or the type of machine,
// so by default a run that does not is like those that do, provided that they agree among themselves.
func (m matcher) like(r *run, past []*run) (like []*run, err error) {
	isUnstated := func(key string, other *run) bool {
		return m.isUsual && slices.Contains(m.keys, key) && (r.meta[key] == "" || other.meta[key] == "" && other.meta[model.MetaTrial] == "")
	}
	for _, other := range past {
		if !slices.ContainsFunc(m.differences(r, other), func(key string) bool { return !isUnstated(key, other) }) {
			like = append(like, other)
		}
	}
	for _, key := range m.keys {
		values := map[string]bool{}
		for _, other := range like {
			values[other.meta[key]] = true
		}
		if delete(values, ""); len(values) > 1 {
			return nil, fmt.Errorf("%s: %w: it does not name its %s, and the baseline has several: %s. Say which it is with --as %s=NAME",
				r.name, errNoBaseline, history.ShortKey(key), nameList(slices.Sorted(maps.Keys(values))), history.ShortKey(key))
		}
	}
	if m.isUsual {
		like = prefer(like, func(other *run) bool { return r.experiment() != "" && other.experiment() == r.experiment() })
		like = prefer(like, func(other *run) bool { return r.variant() != "" && other.variant() == r.variant() })
	}
	return like, nil
}

func keep(runs []*run, wanted func(*run) bool) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !wanted(r) })
}

// prefer keeps the wanted runs, if there are any.
func prefer(runs []*run, wanted func(*run) bool) []*run {
	if kept := keep(runs, wanted); len(kept) > 0 {
		return kept
	}
	return runs
}
