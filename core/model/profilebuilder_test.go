package model

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
)

func finish(t *testing.T, b *ProfileBuilder) *Profile {
	t.Helper()
	p, err := b.Finish("test")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRowsInAnyOrderAreSortedAndAdded(t *testing.T) {
	b := NewProfileBuilder()
	count, time := b.Metric(Metric{Name: "cycles"}), b.Metric(Metric{Name: "time", Unit: Seconds})
	ten, two := b.Thread(Thread{Rank: 10}), b.Thread(Thread{Rank: 2})
	f := b.Region(Region{Name: " f  (int) ", Groups: []string{"a"}})
	b.Timer(Parameter, f, nil, Attribute{Key: "k", Value: "v"})
	g := b.Region(Region{Name: "g"})
	b.AddCost(b.Flat(f), two, time, 1, 2)
	b.AddCost(b.Flat(f), ten, time, 10, 20)
	b.AddCost(b.Flat(b.Region(Region{Name: "f (int)", Groups: []string{"b"}})), two, time, 3, 4)
	b.AddCost(b.Flat(f), two, count, 7, 8)
	b.AddCalls(b.Flat(f), ten, 5, math.NaN())

	p := finish(t, b)
	want := Timer{
		Parent: NoParent, Threads: []int32{0, 1}, Calls: []float64{0, 5},
		Exclusive: [][]float64{{4, 10}, {7, 0}}, Inclusive: [][]float64{{6, 20}, {8, 0}},
	}
	if !reflect.DeepEqual(p.Timers[0], want) || p.Timers[1].Region != g || p.Timers[2].Kind != Parameter {
		t.Errorf("got %+v", p.Timers)
	}
	if p.Metrics[0].Name != "time" || p.Threads[0].Rank != 2 || !reflect.DeepEqual(p.Regions[0].Groups, []string{"a", "b"}) {
		t.Errorf("got %+v", p)
	}
}

func TestRecursionCountsOnceAndDepthIsNoLimit(t *testing.T) {
	b := NewProfileBuilder()
	b.Metric(Metric{Name: "samples"})
	thread, main, walk := b.Thread(Thread{}), b.Region(Region{Name: "main"}), b.Region(Region{Name: "walk"})
	deep := []int32{main}
	for range 100_000 {
		deep = append(deep, walk)
	}
	b.AddStack(thread, deep, 5)
	b.AddStack(thread, deep[:2], 2)
	b.AddStack(thread, deep[:1], 1)
	b.CompleteTree()
	p := finish(t, b)
	for id, want := range [][2]float64{{1, 8}, {7, 7}, {1, 8}, {2, 7}, {0, 5}} { // two flat timers, then the path down
		if got := [2]float64{p.Timers[id].Exclusive[0][0], p.Timers[id].Inclusive[0][0]}; got != want {
			t.Errorf("timer %d: got %v, want %v", id, got, want)
		}
	}
}

func TestAProfileStopsGrowingOnceSpendRefuses(t *testing.T) {
	b, refused, left := NewProfileBuilder(), errors.New("refused"), int64(10*bytesPerSeed)
	b.Spend = func(bytes int64) error {
		if left -= bytes; left < 0 {
			return refused
		}
		return nil
	}
	b.Metric(Metric{Name: "samples"})
	b.AddStack(b.Thread(Thread{}), slices.Repeat([]int32{b.Region(Region{Name: "f"})}, 1000), 1)
	b.CompleteTree()
	if _, err := b.Finish("in"); !errors.Is(err, refused) || len(b.timers) != 11 {
		t.Errorf("got %v with %d timers", err, len(b.timers))
	}
}

func TestAPageLimitPointsToTheTerminal(t *testing.T) {
	err := &InputError{File: "in", Cause: "it is large", Remedy: "Split it.", PageLimit: true}
	if want := "in: it is large. The perfloom command can take larger files, in a terminal. Split it."; err.Error() != want {
		t.Errorf("got %q", err)
	}
}
