package profile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// chooseRegions returns what --region names: one region, or several with one Key.
func (s *study) chooseRegions() ([]int, error) {
	typed := s.options.Region
	if typed == "" {
		return s.order[:min(1, len(s.order))], nil
	}
	lower := strings.ToLower(typed)
	for _, matches := range []func(model.Region) bool{
		func(r model.Region) bool { return r.Name == typed },
		func(r model.Region) bool { return r.Key() == typed },
		func(r model.Region) bool { return strings.EqualFold(strings.TrimSuffix(r.Key(), "()"), typed) },
		func(r model.Region) bool { return strings.EqualFold(costs.BareName(r), typed) }, // main is "int main(int)", not "domain"
		func(r model.Region) bool { return strings.Contains(strings.ToLower(r.Name), lower) },
	} {
		var found []int
		for id, region := range s.Regions {
			if matches(region) {
				found = append(found, id)
			}
		}
		slices.SortStableFunc(found, func(x, y int) int { return cmp.Compare(s.exclusive[y], s.exclusive[x]) })
		if slices.ContainsFunc(found, func(id int) bool { return s.name(id) != s.name(found[0]) }) {
			return nil, fmt.Errorf("--region: %s fits %d regions, such as %s", measure.Name(typed), len(found), s.someNames(found))
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("--region: there is no %s; the costliest are %s", measure.Name(typed), s.someNames(s.order))
}

func (s *study) someNames(regions []int) string {
	var names []string
	for _, id := range regions[:min(5, len(regions))] {
		names = append(names, s.name(id))
	}
	return strings.Join(names, ", ")
}

// A neighbour is a caller or callee of the chosen region.
type neighbour struct{ relation, name string }

const caller, callee = "caller", "callee"

// A tally adds figures up by key.
type tally[K comparable] map[K]figures

func (t tally[K]) add(key K, f figures) {
	if sum, found := t[key]; found {
		f.add(sum)
	}
	t[key] = f
}

func neighboursOf(name, from, to string) (found []neighbour) {
	if to == name {
		found = append(found, neighbour{caller, from})
	}
	if from == name {
		found = append(found, neighbour{callee, to})
	}
	return found
}

// neighboursInTree counts inclusive cost only at the outermost of the same calls on a path, lest recursion repeat it.
func (s *study) neighboursInTree(name string) tally[neighbour] {
	sums, openAt := tally[neighbour]{}, map[neighbour]int{}
	var path []int
	for i, frame := range s.tree {
		if path = append(path[:frame.Depth], i); frame.Parent == model.NoParent {
			continue
		}
		for _, n := range neighboursOf(name, s.tree[frame.Parent].Name, frame.Name) {
			f := figures{frame.Calls, frame.Exclusive, frame.Inclusive}
			if outer, seen := openAt[n]; seen && s.tree[outer].Depth < frame.Depth && path[s.tree[outer].Depth] == outer {
				f.inclusive = math.NaN()
			} else {
				openAt[n] = i
			}
			sums.add(n, f)
		}
	}
	return sums
}

func (s *study) neighboursInArcs(name string) tally[neighbour] {
	keys := make([]string, len(s.Regions))
	for id, region := range s.Regions {
		keys[id] = region.Key()
	}
	sums := tally[neighbour]{}
	for i := range s.Timers {
		if t := &s.Timers[i]; t.Kind == model.Arc && len(t.Context) > 0 {
			for _, n := range neighboursOf(name, keys[t.Context[len(t.Context)-1]], keys[t.Region]) {
				sums.add(n, s.figuresOf(t))
			}
		}
	}
	return sums
}

func (s *study) addCallers(chosen []int) {
	if len(chosen) == 0 {
		return
	}
	name := s.Regions[chosen[0]].Key()
	sums := s.neighboursInTree(name)
	if s.tree == nil {
		sums = s.neighboursInArcs(name)
	}
	table := &report.Table{
		Name: "callers", Title: "Callers and callees of " + measure.Name(name), Detail: s.options.Region == "",
		Note:    "A caller's row is the cost of this region when called from there; a callee's row is its cost when called from here." + s.fidelityNote(),
		Columns: s.withFigures(report.Column{Name: "relation", Title: "Relation"}, nameColumn("name", "Region")),
	}
	if s.tree == nil && s.Mapped != nil {
		table.Note = "With a mapping, callers are known only from a call tree. Add the key caller to --by."
	} else if len(sums) == 0 {
		table.Note = "The profile records no caller or callee of this region."
	}
	rows := head(s, table, slices.SortedFunc(maps.Keys(sums), func(a, b neighbour) int {
		return cmp.Or(cmp.Compare(sums[b].inclusive, sums[a].inclusive), cmp.Compare(a.name, b.name), cmp.Compare(a.relation, b.relation))
	}))
	for _, relation := range []string{caller, callee} {
		for _, n := range rows {
			if f := sums[n]; n.relation == relation {
				table.Add(relation, n.name, f.calls, f.exclusive, f.inclusive)
			}
		}
	}
	s.section.Tables = append(s.section.Tables, table)
}
