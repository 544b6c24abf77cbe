package model

import (
	"cmp"
	"math"
)

// AddStack adds a sample whose frames are regions, outermost first. values are by metric.
// Call [ProfileBuilder.CompleteTree] after the last.
func (b *ProfileBuilder) AddStack(thread int32, frames []int32, values ...float64) {
	if len(frames) > maxDepth {
		b.refusal = cmp.Or(b.refusal, errDepth)
		return
	}
	node := int32(NoParent)
	for _, region := range frames {
		node = b.Path(node, region)
	}
	if node == NoParent {
		return
	}
	for metric, value := range values {
		b.AddCost(node, thread, metric, value, 0)
	}
}

// CompleteTree is for a reader that has given only the exclusive cost and calls of Path timers, with an
// inclusive cost of 0. It works out their inclusive cost, and the flat timers.
func (b *ProfileBuilder) CompleteTree() {
	for id := len(b.timers) - 1; id >= 0 && b.refusal == nil; id-- { // children come after their parents
		t := &b.timers[id]
		if t.kind != Path {
			continue
		}
		t.eachCost(func(thread int32, metric int, exclusive float64, inclusive *float64) {
			if *inclusive += exclusive; t.parent != NoParent {
				b.AddCost(t.parent, thread, metric, 0, *inclusive)
			}
		})
	}
	b.FlattenTree()
}

// FlattenTree adds complete Path timers up into the flat ones, counting a recursive region's inclusive cost once.
func (b *ProfileBuilder) FlattenTree() {
	const bytesPerChild = 32
	if b.spend(bytesPerChild * len(b.timers)); b.refusal != nil {
		return
	}
	children := make([][]int32, len(b.timers)+1) // by timer + 1
	for id, t := range b.timers {
		if t.kind == Path {
			children[t.parent+1] = append(children[t.parent+1], int32(id))
		}
	}
	// No recursion here: a stack may be 100,000 frames deep.
	open := make([]int, len(b.regions)) // how often each region is on the path
	for path := []int32{NoParent}; len(path) > 0; {
		top := path[len(path)-1]
		if waiting := children[top+1]; len(waiting) > 0 {
			children[top+1], path = waiting[1:], append(path, waiting[0])
			t := &b.timers[waiting[0]]
			b.addToFlat(t, open[t.region] == 0)
			open[t.region]++
		} else if path = path[:len(path)-1]; top != NoParent {
			open[b.timers[top].region]--
		}
	}
}

func (b *ProfileBuilder) addToFlat(t *seed, outermost bool) {
	flat := b.flat[t.region]
	if t.grown != nil {
		for row, calls := range t.grown.Calls {
			b.AddCalls(flat, t.grown.Threads[row], calls, math.NaN())
		}
	}
	t.eachCost(func(thread int32, metric int, exclusive float64, inclusive *float64) {
		if outermost {
			b.AddCost(flat, thread, metric, exclusive, *inclusive)
		} else {
			b.AddCost(flat, thread, metric, exclusive, 0)
		}
	})
}
