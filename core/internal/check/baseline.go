package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
)

var errNoBaseline = errors.New("there is no baseline")

// candidates returns the earlier runs that the repeats may be compared with, oldest first.
func (c *checker) candidates(ctx context.Context, repeats, past []*run) ([]*run, error) {
	first := repeats[0]
	none := func(why string) error { return fmt.Errorf("%s: %w: %s", first.name, errNoBaseline, why) }
	like, err := c.matcher.like(first, past)
	if err != nil {
		return nil, err
	}
	if len(like) == 0 {
		return nil, none(c.nearest(first, past))
	}
	if theirs := like[len(like)-1].meta[model.MetaMachineType]; c.matcher.isUsual && theirs != "" && first.meta[model.MetaMachineType] == "" {
		c.warn("The new run does not name its machine type, and is taken to be of the baseline's, %s. --as machine=NAME sets it.", measure.Name(theirs))
	}
	if like, err = c.without(ctx, repeats, like); err != nil {
		return nil, err
	}
	if len(like) == 0 {
		return nil, none("the only like runs are this one and later ones, and a run is never its own baseline")
	}
	merged := keep(like, func(r *run) bool { return r.meta[model.MetaPullRequest] == "" })
	if len(merged) == 0 {
		return nil, none("the like runs are all of pull requests, which stay out of a baseline. Add a run of the main branch")
	}
	branch := func(r *run) string { return r.meta[model.MetaBranch] }
	if c.rules.branch != "" && slices.ContainsFunc(merged, func(r *run) bool { return branch(r) != "" }) {
		if merged = keep(merged, func(r *run) bool { return branch(r) == c.rules.branch }); len(merged) == 0 {
			return nil, none("no like run is of the branch " + measure.Name(c.rules.branch))
		}
	}
	for _, name := range []string{"main", "master", branch(first)} {
		if name != "" && slices.ContainsFunc(merged, func(r *run) bool { return branch(r) == name }) {
			return keep(merged, func(r *run) bool { return branch(r) == name || branch(r) == "" }), nil
		}
	}
	return merged, nil
}

// without takes the repeats themselves out of the like runs. A job may archive its run before it checks it, and then
// only the data tells that the two are one.
func (c *checker) without(ctx context.Context, repeats, like []*run) ([]*run, error) {
	like, isFound := withoutNamed(repeats, like)
	for _, r := range repeats {
		if r.meta[model.MetaTrial] != "" || isFound[r.name] {
			continue
		}
		for i, before := len(like)-1, len(like); i >= max(0, len(like)-c.rules.window) && len(like) == before; i-- {
			ours, theirs := r.meta[model.MetaCommit], like[i].meta[model.MetaCommit]
			if like[i].meta[model.MetaTrial] == "" || ours != "" && theirs != "" && ours != theirs {
				continue
			}
			if err := c.load(ctx, r, like[i]); err != nil {
				return nil, err
			}
			if r.hasDataOf(like[i]) {
				like = slices.Delete(like, i, i+1)
			}
		}
	}
	return like, nil
}

// withoutNamed takes out the runs that have a repeat's name or id, and archived ones that are later than an archived
// repeat. isFound says which of the repeats' names were among them.
func withoutNamed(repeats, like []*run) (rest []*run, isFound map[string]bool) {
	isFound, ids := map[string]bool{}, map[string]bool{}
	var earliest *run
	for _, r := range repeats {
		isFound[r.name] = false
		if id := r.meta[model.MetaTrial]; id != "" {
			if ids[id] = true; earliest == nil || r.date < earliest.date {
				earliest = r
			}
		}
	}
	return keep(like, func(other *run) bool {
		if _, isRepeat := isFound[other.name]; isRepeat {
			isFound[other.name] = true
			return false
		}
		id := other.meta[model.MetaTrial]
		return id == "" || earliest == nil || !ids[id] && other.date <= earliest.date
	}), isFound
}

// nearest says how the runs that are most like r differ from it.
func (c *checker) nearest(r *run, past []*run) string {
	if len(past) == 0 {
		return "--baseline holds no runs"
	}
	counts, fewest := map[string]int{}, -1
	for _, other := range past {
		keys := c.matcher.differences(r, other)
		if c.matcher.isUsual {
			keys = slices.DeleteFunc(keys, func(key string) bool { return r.meta[key] == "" && slices.Contains(c.matcher.keys, key) })
		}
		if fewest < 0 || len(keys) < fewest {
			counts, fewest = map[string]int{}, len(keys)
		}
		if len(keys) == fewest {
			slices.Sort(keys)
			for i, key := range keys {
				keys[i] = fmt.Sprintf("%s is %s, not %s", history.ShortKey(key), shown(other.meta[key]), shown(r.meta[key]))
			}
			counts[strings.Join(keys, "; ")]++
		}
	}
	ways := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	text := "none of the " + measure.Plural(len(past), "run") + " given is like it. The nearest differ so:\n"
	for _, way := range ways[:min(len(ways), mostNamed)] {
		text += "in " + measure.Plural(counts[way], "run") + ", " + way + "\n"
	}
	return text + "Add a like run to the baseline, or list the keys that must agree with --match"
}

// is reports whether a commit, a trial's id or a tag names the run. Commits and ids may be cut short.
func (r *run) is(name string) bool {
	const shortest = 4
	for _, key := range []string{model.MetaCommit, model.MetaTrial} {
		own := r.meta[key]
		if own == name || min(len(own), len(name)) >= shortest && (strings.HasPrefix(own, name) || strings.HasPrefix(name, own)) {
			return true
		}
	}
	return r.meta[model.TagPrefix+strings.TrimPrefix(name, model.TagPrefix)] != ""
}

// since returns the position of the first of the runs that comes after an accepted change, and whether the change
// has happened by the time of the new run.
func (c *checker) since(e exception, runs []*run, latest *run) (first int, hasHappened bool) {
	from := e.date
	if e.run != "" {
		named := func(r *run) bool { return r.is(e.run) }
		if at := slices.IndexFunc(runs, named); at >= 0 {
			return at, true
		}
		if latest.is(e.run) {
			return len(runs), true
		}
		// The commit may have been measured only at another scale.
		at := slices.IndexFunc(c.past, func(r *run) bool { return named(r) && r.meta[model.MetaPullRequest] == "" })
		if at < 0 || c.past[at].date == "" {
			c.warn("No run has the accepted change %s of line %d of the ruleset, so it has no effect.", measure.Name(e.run), e.line)
			return 0, false
		}
		from = c.past[at].date
	}
	if at := slices.IndexFunc(runs, func(r *run) bool { return r.date >= from }); at >= 0 {
		return at, true
	}
	return len(runs), latest.date == "" || latest.date >= from
}
