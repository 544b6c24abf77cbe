package pages

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

func TestMergedCountersAgreeWithAMap(t *testing.T) {
	type key struct {
		page        uint64
		thread, tag int32
	}
	r, want := rand.New(rand.NewPCG(1, 1)), map[key]Cell{}
	counters := []*Counter{NewCounter(12, 300), NewCounter(12, 300)}
	for batch := range 100 {
		b, tags := model.Batch{Len: r.IntN(400)}, []int32{}
		for range b.Len {
			address, thread, tag, seq := (r.Uint64N(40)-20)<<r.IntN(60), r.Int32N(3)<<29, r.Int32N(2)-1, r.Int64N(1000)
			b.Address, b.Thread, b.Seq, tags = append(b.Address, address), append(b.Thread, thread), append(b.Seq, seq), append(tags, tag)
			k := key{address / 4096, thread, tag}
			cell, seen := want[k]
			if !seen {
				cell = Cell{Thread: thread, Tag: tag, First: seq}
			}
			cell.Count, cell.First = cell.Count+1, min(cell.First, seq)
			if seq < 300 {
				cell.Early++
			}
			want[k] = cell
		}
		inOneLoop = batch%3 == 1
		if err := counters[batch%2].Add(&b, tags); err != nil {
			t.Fatal(err)
		}
	}
	if err := counters[0].Merge(counters[1]); err != nil {
		t.Fatal(err)
	}
	counts, got := counters[0].Counts(), map[key]Cell{}
	for i, page := range counts.Pages {
		for _, cell := range counts.Of(i) {
			got[key{page, cell.Thread, cell.Tag}] = cell
		}
	}
	if !maps.Equal(got, want) || len(counts.Cells) != len(want) {
		t.Errorf("%d cells differ from the %d expected", len(counts.Cells), len(want))
	}
	if !slices.IsSorted(counts.Pages) || len(slices.Compact(slices.Clone(counts.Pages))) != len(counts.Pages) {
		t.Error("the pages do not ascend")
	}
}

func TestStateIsBounded(t *testing.T) {
	maxGroups = 2
	defer func() { maxGroups = MaxGroups }()
	c := NewCounter(0, 0)
	b := model.Batch{Len: 3, Address: []uint64{1, 2, 1, 3}, Thread: make([]int32, 4), Seq: make([]int64, 4)}
	if err := c.Add(&b, nil); err != nil {
		t.Fatal(err)
	}
	b.Len = 4
	if err := c.Add(&b, nil); !errors.Is(err, ErrTooMany) {
		t.Errorf("got %v", err)
	}
}
