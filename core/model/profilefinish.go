package model

import (
	"cmp"
	"slices"
	"strings"
)

// Finish returns the profile, or an error if it is empty or too large. The builder must not be used again.
func (b *ProfileBuilder) Finish(file string) (*Profile, error) {
	if err := b.Check(file); err != nil {
		return nil, err
	}
	if len(b.metrics) == 0 || len(b.threads) == 0 || len(b.regions) == 0 {
		return nil, &InputError{Problem: ProblemEmpty, File: file, Cause: "the profile has no measurements"}
	}
	b.regionIDs, b.pathIDs, b.timerIDs = nil, nil, nil
	if b.spend(b.bytesToFinish()); b.refusal != nil {
		return nil, b.Check(file)
	}
	p := &Profile{Regions: b.regions, RoundedSizes: b.RoundedSizes}
	metricOrder := b.defaultFirst()
	p.Metrics = gather(b.metrics, metricOrder)

	threadOrder := ascending(len(b.threads))
	slices.SortFunc(threadOrder, func(x, y int) int {
		return cmp.Or(cmp.Compare(b.threads[x].Rank, b.threads[y].Rank), cmp.Compare(b.threads[x].Thread, b.threads[y].Thread))
	})
	p.Threads = gather(b.threads, threadOrder)
	threadPlace := inverse(threadOrder)

	timerOrder := ascending(len(b.timers))
	slices.SortStableFunc(timerOrder, func(x, y int) int {
		return trueFirst(b.timers[x].kind == Flat, b.timers[y].kind == Flat)
	})
	timerPlace := inverse(timerOrder)
	p.Timers = make([]Timer, 0, len(b.timers))
	for _, id := range timerOrder {
		t := b.timers[id].timer().finished(threadPlace, metricOrder)
		if t.Parent != NoParent {
			t.Parent = timerPlace[t.Parent]
		}
		p.Timers, b.timers[id].grown = append(p.Timers, t), nil // so that the old and new values are never all held at once
	}

	for _, e := range b.events {
		rows := renumber(e.Threads, threadPlace)
		e.Threads = gather(e.Threads, rows)
		for _, column := range []*[]float64{&e.Count, &e.Min, &e.Max, &e.Mean, &e.SumSquares} {
			*column = gather(*column, rows)
		}
		p.Events = append(p.Events, e)
	}
	return p, nil
}

func (t *growingTimer) finished(threadPlace []int32, metricOrder []int) Timer {
	rows := renumber(t.Threads, threadPlace)
	done := t.Timer
	done.Threads = gather(t.Threads, rows)
	for _, counts := range []*[]float64{&done.Calls, &done.Subcalls} {
		if *counts != nil {
			*counts = gather(*counts, rows)
		}
	}
	done.Exclusive, done.Inclusive = gather(t.Exclusive, metricOrder), gather(t.Inclusive, metricOrder)
	for metric := range metricOrder {
		done.Exclusive[metric], done.Inclusive[metric] = gather(done.Exclusive[metric], rows), gather(done.Inclusive[metric], rows)
	}
	return done
}

// renumber changes threads in place, and returns the order of rows that sorts them.
func renumber(threads, place []int32) []int {
	for i, thread := range threads {
		threads[i] = place[thread]
	}
	rows := ascending(len(threads))
	if !slices.IsSorted(threads) {
		slices.SortFunc(rows, func(x, y int) int { return cmp.Compare(threads[x], threads[y]) })
	}
	return rows
}

// gather takes the zero value for a position past the end, and returns nil for no positions.
func gather[T any](items []T, positions []int) []T {
	if len(positions) == 0 {
		return nil
	}
	gathered := make([]T, len(positions))
	for i, position := range positions {
		if position < len(items) {
			gathered[i] = items[position]
		}
	}
	return gathered
}

func inverse(order []int) []int32 {
	place := make([]int32, len(order))
	for i, item := range order {
		place[item] = int32(i)
	}
	return place
}

// defaultFirst returns the order of the metrics: elapsed time leads, or else the first in seconds, and the rest keep theirs.
func (b *ProfileBuilder) defaultFirst() []int {
	lead := slices.IndexFunc(b.metrics, isElapsedTime)
	if lead < 0 {
		lead = max(0, slices.IndexFunc(b.metrics, func(m Metric) bool { return m.Unit == Seconds }))
	}
	order := ascending(len(b.metrics))
	slices.SortStableFunc(order, func(x, y int) int { return trueFirst(x == lead, y == lead) })
	return order
}

// isElapsedTime tells it from CPU time, which hides waiting.
func isElapsedTime(m Metric) bool {
	name := strings.ToLower(m.Name)
	return m.Unit == Seconds && (strings.Contains(name, "wall") || slices.Contains([]string{"time", "get_time_of_day", "linux_timers", "real_time"}, name))
}

// trueFirst compares for a sort.
func trueFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

func ascending(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
