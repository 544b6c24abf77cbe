// Package calltree adds a profile's call paths up into one tree that is small enough to draw.
package calltree

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// maxDepth keeps one runaway recursion from taking all the frames of a pruned tree.
const maxDepth = 256

// A Tree is frames in pre-order, the heaviest of any siblings first. It may have several roots.
type Tree []Frame

// A Frame is one call path, summed over threads.
type Frame struct {
	Name   string // the region's Key
	Parent int    // a position in the tree, or model.NoParent
	Depth  int    // 0 for a root

	Calls                float64 // NaN if they were not counted
	Exclusive, Inclusive float64
	Pruned               float64 // the part of Inclusive that lies in callees that were left out
}

// Merge returns the whole tree of one metric, or nil if the profile has no complete call paths.
// Siblings whose regions have the same Key become one frame.
func Merge(p *model.Profile, metric int) Tree {
	names := make([]string, len(p.Regions))
	for i, region := range p.Regions {
		names[i] = region.Key()
	}
	var g grower
	frameOf := make([]int, len(p.Timers))
	for id := range p.Timers {
		t := &p.Timers[id]
		if t.Kind != model.Path {
			continue
		}
		parent := model.NoParent
		if t.Parent != model.NoParent {
			parent = frameOf[t.Parent]
		}
		frameOf[id] = g.child(parent, names[t.Region])
		f := &g.frames[frameOf[id]]
		if t.Calls != nil {
			f.Calls = stats.OrZero(f.Calls) + costs.Sum(t.Calls)
		}
		f.Exclusive += costs.SumKnown(t.Exclusive[metric])
		f.Inclusive += costs.SumKnown(t.Inclusive[metric])
	}
	// A frame must cover its callees to be drawn, even if its own value is unknown or was rounded.
	below := make([]float64, len(g.frames))
	for i := len(g.frames) - 1; i >= 0; i-- {
		f := &g.frames[i]
		if least := f.Exclusive + below[i]; least > f.Inclusive*(1+1e-9) {
			f.Inclusive = least
		}
		if f.Parent != model.NoParent {
			below[f.Parent] += f.Inclusive
		}
	}
	return g.frames.Prune(0)
}

// Prune keeps the heaviest frames, at most limit of them and 256 deep. Those that stay keep their cost.
// A limit of 0 keeps all.
func (t Tree) Prune(limit int) Tree {
	weights := make([]float64, len(t))
	for i, f := range t {
		weights[i] = f.Inclusive
	}
	return t.subset(t.arrange(weights, limit))
}

// Align returns the trees with the same paths at the same positions, so that they can be compared frame by
// frame. A path that a tree lacks has no cost there, and NaN calls. The trees are pruned together, as by
// [Tree.Prune], and a path weighs as much as it does in the tree where it is heaviest.
func Align(limit int, trees ...Tree) []Tree {
	var g grower
	places := make([][]int, len(trees))
	for n, t := range trees {
		places[n] = make([]int, len(t))
		for i, f := range t {
			if f.Parent != model.NoParent {
				f.Parent = places[n][f.Parent]
			}
			places[n][i] = g.child(f.Parent, f.Name)
		}
	}
	weights := make([]float64, len(g.frames))
	for n, t := range trees {
		for i, place := range places[n] {
			weights[place] = max(weights[place], t[i].Inclusive)
		}
	}
	order := g.frames.arrange(weights, limit)
	aligned := make([]Tree, len(trees))
	for n, t := range trees {
		whole := slices.Clone(g.frames)
		for i, f := range t {
			f.Parent = whole[places[n][i]].Parent
			whole[places[n][i]] = f
		}
		aligned[n] = whole.subset(order)
	}
	return aligned
}

// arrange returns the positions to keep, in pre-order. It needs only that parents come first.
func (t Tree) arrange(weights []float64, limit int) (order []int) {
	var kept []int
	for i, f := range t {
		if f.Parent != model.NoParent {
			weights[i] = min(weights[i], weights[f.Parent]) // so that no frame is kept without its parent
		}
		if limit == 0 || f.Depth < maxDepth {
			kept = append(kept, i)
		}
	}
	slices.SortFunc(kept, func(x, y int) int {
		return cmp.Or(cmp.Compare(weights[y], weights[x]), cmp.Compare(t[x].Depth, t[y].Depth), cmp.Compare(t[x].Name, t[y].Name), cmp.Compare(x, y))
	})
	if limit > 0 {
		kept = kept[:min(limit, len(kept))]
	}
	children := make([][]int, len(t)+1) // by position + 1, lightest first
	for _, i := range slices.Backward(kept) {
		children[t[i].Parent+1] = append(children[t[i].Parent+1], i)
	}
	for stack := children[0]; len(stack) > 0; {
		top := stack[len(stack)-1]
		order, stack = append(order, top), append(stack[:len(stack)-1], children[top+1]...)
	}
	return order
}

func (t Tree) subset(order []int) (part Tree) {
	place := make([]int, len(t)) // position in part + 1, or 0 if left out
	for _, i := range order {
		f := t[i]
		if f.Parent != model.NoParent {
			f.Parent = place[f.Parent] - 1
		}
		part = append(part, f)
		place[i] = len(part)
	}
	for i, f := range t {
		if place[i] == 0 && f.Parent != model.NoParent && place[f.Parent] > 0 {
			part[place[f.Parent]-1].Pruned += f.Inclusive
		}
	}
	return part
}

// A grower holds frames in the order they were first named.
type grower struct {
	frames Tree
	places map[edge]int
}

type edge struct {
	parent int
	name   string
}

func (g *grower) child(parent int, name string) int {
	if place, found := g.places[edge{parent, name}]; found {
		return place
	}
	if g.places == nil {
		g.places = map[edge]int{}
	}
	f := Frame{Name: name, Parent: parent, Calls: math.NaN()}
	if parent != model.NoParent {
		f.Depth = g.frames[parent].Depth + 1
	}
	g.places[edge{parent, name}], g.frames = len(g.frames), append(g.frames, f)
	return len(g.frames) - 1
}
