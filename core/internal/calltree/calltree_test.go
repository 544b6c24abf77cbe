package calltree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

// merged gives each of two threads the same stacks, so every cost doubles.
func merged(t *testing.T, stacks map[string]float64) Tree {
	t.Helper()
	b := model.NewProfileBuilder()
	b.Metric(model.Metric{Name: "samples"})
	for stack, cost := range stacks {
		var frames []int32
		for name := range strings.SplitSeq(stack, ";") {
			frames = append(frames, b.Region(model.Region{Name: name}))
		}
		b.AddStack(b.Thread(model.Thread{}), frames, cost)
		b.AddStack(b.Thread(model.Thread{Rank: 1}), frames, cost)
	}
	b.CompleteTree()
	p, err := b.Finish("test")
	if err != nil {
		t.Fatal(err)
	}
	return Merge(p, 0)
}

// expect takes path=exclusive/inclusive/pruned for each frame.
func expect(t *testing.T, tree Tree, want string) {
	t.Helper()
	var got []string
	for i, f := range tree {
		got = append(got, fmt.Sprintf("%s=%v/%v/%v", strings.Join(pathTo(tree, i), ";"), f.Exclusive, f.Inclusive, f.Pruned))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func TestMergeAndPrune(t *testing.T) {
	tree := merged(t, map[string]float64{"m": 1, "m;a": 3, "m;b [{x.c} {1,1}]": 2, "m;b [THROTTLED];c": 2, "z": 0.5})
	expect(t, tree, "m=2/16/0 m;b=4/8/0 m;b;c=4/4/0 m;a=6/6/0 z=1/1/0")
	expect(t, tree.Prune(3), "m=2/16/0 m;b=4/8/4 m;a=6/6/0")
	expect(t, tree.Prune(3).Prune(1), "m=2/16/14")
}

func TestAlignKeepsNewAndVanishedPaths(t *testing.T) {
	trees := Align(3, merged(t, map[string]float64{"m;old": 3, "m;tiny": 1}), merged(t, map[string]float64{"m;new": 5}))
	expect(t, trees[0], "m=0/8/2 m;new=0/0/0 m;old=6/6/0")
	expect(t, trees[1], "m=0/10/0 m;new=10/10/0 m;old=0/0/0")
}

func TestDeepRecursionLeavesRoomForTheRest(t *testing.T) {
	tree := merged(t, map[string]float64{strings.Repeat("f;", 50_000) + "f": 9, "g": 1}).Prune(1000)
	if len(tree) != 257 || tree[255].Pruned != 18 || tree[256].Name != "g" {
		t.Errorf("got %d frames, ending %+v", len(tree), tree[len(tree)-2:])
	}
}

// pathTo returns the names from a root down to frame i.
func pathTo(t Tree, i int) []string {
	path := make([]string, t[i].Depth+1)
	for ; i != model.NoParent; i = t[i].Parent {
		path[t[i].Depth] = t[i].Name
	}
	return path
}
