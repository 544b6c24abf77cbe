package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

// Positions in everything that comes in pairs.
const (
	before = iota
	after
)

// variantKey is the parameter that holds the words in which trials' names differ.
const variantKey = "variant"

var sideNames = [2]string{"before", "after"}

// A side is the repeats of one variant.
type side struct {
	label  string
	trials []int // positions in the input
}

// A choice is the two sides, and how they came about if the user did not say.
type choice struct {
	sides  [2]side
	picked string // completes "The sides were picked …"

	// isStudy is set if the picked sides are points of an experiment, such as two problem sizes, which are meant to differ.
	isStudy bool
}

type chooser struct {
	trials []*model.Trial
	labels []string
}

func chooseSides(in spec.Input, o options) (c choice, err error) {
	ch := chooser{in.Trials, costs.Labels(in.Trials)}
	origins, half := in.Origins(), len(in.Trials)/2
	switch {
	case len(o.Before)+len(o.After) > 0:
		c.sides, err = ch.asked([2][]string{o.Before, o.After})
	case len(origins) == 2:
		c.sides = [2]side(ch.group(func(i int) string { return originOf(in.Trials[i], origins) }))
		c.sides[before].label, c.sides[after].label = distinctParts(origins[0], origins[1])
	case slices.Equal(ch.labels[:half], ch.labels[half:]): // the same path twice
		for i, trial := range in.Trials {
			c.sides[i/half] = side{path.Base(cmp.Or(trial.Origin, trial.Name)), append(c.sides[i/half].trials, i)}
		}
	default:
		c = ch.guess(len(origins) > 1)
		both := side{trials: slices.Concat(c.sides[before].trials, c.sides[after].trials)}
		c.isStudy = slices.ContainsFunc(ch.unlike(both), func(key string) bool { return key != variantKey })
	}
	if o.Swap {
		slices.Reverse(c.sides[:])
	}
	return c, err
}

// originOf returns which of the paths opens a trial. They lie within its origin if that holds other programs too.
func originOf(trial *model.Trial, paths []string) string {
	if slices.Contains(paths, trial.Origin) {
		return trial.Origin
	}
	if strings.HasPrefix(trial.Name+"/", paths[after]+"/") {
		return paths[after]
	}
	return paths[before]
}

// distinctParts names two paths by the last part in which they differ.
func distinctParts(a, b string) (string, string) {
	x, y := folders(a), folders(b)
	for i, j := len(x)-1, len(y)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if x[i] != y[j] {
			return x[i], y[j]
		}
	}
	return path.Base(a), path.Base(b)
}

func folders(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
}

func (ch chooser) group(key func(trial int) string) (groups []side) {
	places := map[string]int{}
	for i := range ch.trials {
		label := key(i)
		if _, known := places[label]; !known {
			places[label], groups = len(groups), append(groups, side{label: label})
		}
		groups[places[label]].trials = append(groups[places[label]].trials, i)
	}
	return groups
}

func (ch chooser) asked(patterns [2][]string) (sides [2]side, err error) {
	for s := range sides {
		if len(patterns[s]) > 0 {
			sides[s] = side{strings.Join(patterns[s], ","), ch.matching(patterns[s])}
			if sides[s].trials == nil {
				return sides, fmt.Errorf("--%s: no trial matches %s. %s", sideNames[s], measure.Name(sides[s].label), ch.offer())
			}
		}
	}
	for s := range sides {
		if len(patterns[s]) > 0 {
			continue
		}
		for i := range ch.trials {
			if !sides[1-s].has(i) {
				sides[s] = side{"the rest", append(sides[s].trials, i)}
			}
		}
		if sides[s].trials == nil {
			return sides, fmt.Errorf("--%s matches every trial, which leaves none to compare with", sideNames[1-s])
		}
	}
	if slices.ContainsFunc(sides[before].trials, sides[after].has) &&
		!slices.Equal(sides[before].trials, sides[after].trials) {
		return sides, errors.New("--before and --after match some of the same trials. " + ch.offer())
	}
	return sides, nil
}

// has relies on the order in which matching returns trials.
func (s side) has(trial int) bool {
	_, found := slices.BinarySearch(s.trials, trial)
	return found
}

func (ch chooser) offer() string {
	text := "The trials are " + nameList(ch.labels, 12)
	if keys := ch.parameters(); keys != nil {
		text += "; the parameters are " + nameList(keys, 12)
	}
	return text
}

// matching returns the trials that have any of the names and all of the KEY=VALUE pairs.
func (ch chooser) matching(patterns []string) (found []int) {
	named, excluded, hasNames := map[int]bool{}, map[int]bool{}, false
	keys := ch.parameters()
	for _, pattern := range patterns {
		key, value, isPair := strings.Cut(pattern, "=")
		at := slices.IndexFunc(keys, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(key)) })
		if isPair && at >= 0 {
			for i := range ch.trials {
				excluded[i] = excluded[i] || !sameValue(ch.parameter(i, keys[at]), strings.TrimSpace(value))
			}
			continue
		}
		hasNames = true
		for _, i := range ch.named(strings.TrimRight(pattern, `/\`)) {
			named[i] = true
		}
	}
	for i := range ch.trials {
		if !excluded[i] && (named[i] || !hasNames) {
			found = append(found, i)
		}
	}
	return found
}

func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return strings.EqualFold(a, b) || errX == nil && errY == nil && x == y
}

// named tries the whole name first, then whole words of it, so that np1 is not np16.
func (ch chooser) named(pattern string) (found []int) {
	body := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
	for _, form := range []string{`(?i)^%s$`, `(?i)(^|[^\pL\d])%s($|[^\pL\d])`} {
		expression := regexp.MustCompile(fmt.Sprintf(form, body))
		for i, trial := range ch.trials {
			if expression.MatchString(ch.labels[i]) || trial.Name == pattern || trial.Origin == pattern {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func (ch chooser) parameter(trial int, key string) string {
	return ch.trials[trial].Meta[model.ParameterPrefix+key]
}

func (ch chooser) parameters() []string {
	keys := map[string]bool{}
	for _, trial := range ch.trials {
		for key := range trial.Meta {
			if name, found := strings.CutPrefix(key, model.ParameterPrefix); found {
				keys[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// unlike returns the parameters that differ among the supposed repeats of a side.
func (ch chooser) unlike(s side) []string {
	return slices.DeleteFunc(ch.parameters(), func(key string) bool {
		value := func(trial int) string {
			if key == variantKey { // old1 and old2 are repeats
				return lastNumber.ReplaceAllString(ch.parameter(trial, key), "")
			}
			return ch.parameter(trial, key)
		}
		return repeatKey.MatchString(key) || !slices.ContainsFunc(s.trials, func(i int) bool { return value(i) != value(s.trials[0]) })
	})
}

func nameList(names []string, most int) string { return measure.NamesOf(names, most, align.Brief) }
