package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/analysis"
)

const (
	growthFactor = 10
	linearBound  = 13  // ten times the work, with room for n log n
	flatBound    = 1.5 // of memory that must not grow

	// Smaller figures are noise, and count as these.
	leastSeconds, leastMegabytes = 0.001, 2

	mostGrowthRuns = 3
)

// A dimension is one way in which an input can be larger.
type dimension struct {
	input string // with the usual size
	grown string // what there is ten times as much of
	// generate returns the input at 1 or growthFactor times the usual size.
	generate func(times int) (analysis.Input, error)
	cases    []growthCase
}

// A growthCase is one analysis on a dimension.
type growthCase struct {
	analysis string
	options  map[string]string
	isFlat   bool                                // it streams, so its memory must not grow
	adapt    func(analysis.Input) analysis.Input // may be nil
}

// uncovered returns the registered analyses that have no case.
func uncovered(dimensions []dimension) (names []string) {
	for _, a := range analysis.All() {
		isCase := func(c growthCase) bool { return c.analysis == a.Name }
		if !slices.ContainsFunc(dimensions, func(d dimension) bool { return slices.ContainsFunc(d.cases, isCase) }) {
			names = append(names, a.Name)
		}
	}
	return names
}

// benchGrowth prints a table of its own, with a row for each dimension.
func benchGrowth(ctx context.Context, b *bench) error {
	if names := uncovered(dimensions); names != nil {
		return fmt.Errorf("growth_cases.go has no case for %s", strings.Join(names, ", "))
	}
	fmt.Printf("CPU time / peak memory on ten times the input, as multiples of the usual; all inputs are synthetic. "+
		"The bound is %v, and %v for memory marked flat. Misses are bold.\n\n", linearBound, flatBound)
	fmt.Println("| Usual input | Ten times the | Growth |\n|---|---|---|")
	for _, d := range dimensions {
		if err := b.grow(ctx, os.Stdout, d); err != nil {
			return fmt.Errorf("%s, ten times the %s: %w", d.input, d.grown, err)
		}
	}
	fmt.Println()
	return nil
}

func (b *bench) grow(ctx context.Context, w io.Writer, d dimension) error {
	usual, err := d.generate(1)
	if err != nil {
		return err
	}
	peaks := make([]float64, len(d.cases)) // before the larger input is there to let garbage pile up
	for i, c := range d.cases {
		measured, err := c.measure(ctx, usual, 1)
		if err != nil {
			return err
		}
		peaks[i] = measured.Peak
	}
	grown, err := d.generate(growthFactor)
	if err != nil {
		return err
	}
	cells := make([]string, len(d.cases))
	for i, c := range d.cases {
		// Ten usual runs in a row meet the garbage collector as often as one large run, which a single short one may never do.
		costs, err := (&bench{runs: min(b.runs, mostGrowthRuns)}).compare(
			func() (cost, error) { return c.measure(ctx, usual, growthFactor) },
			func() (cost, error) { return c.measure(ctx, grown, 1) })
		if err != nil {
			return err
		}
		cells[i] = c.judge(cost{CPU: costs[0].CPU / growthFactor, Peak: peaks[i]}, costs[1])
	}
	_, err = fmt.Fprintf(w, "| %s | %s | %s |\n", d.input, d.grown, strings.Join(cells, ", "))
	return err
}

// judge gives the two ratios. A miss also has the larger input's own figure.
func (c growthCase) judge(usual, grown cost) string {
	ratio := func(usual, grown, least, bound float64, format string) string {
		r := max(grown, least) / max(usual, least)
		if r <= bound {
			return fmt.Sprintf("%.1f", r)
		}
		return fmt.Sprintf("**%.1f** ("+format+")", r, grown)
	}
	bound, mark := float64(linearBound), ""
	if c.isFlat {
		bound, mark = flatBound, " flat"
	}
	return fmt.Sprintf("`%s` %s / %s%s", c.analysis,
		ratio(usual.CPU, grown.CPU, leastSeconds, linearBound, inSeconds), ratio(usual.Peak, grown.Peak, leastMegabytes, bound, inMegabytes), mark)
}

// measure runs the case so many times in a row.
func (c growthCase) measure(ctx context.Context, in analysis.Input, times int) (cost, error) {
	if err := forgetTimelines(ctx); err != nil {
		return cost{}, err
	}
	return withPeakHeap(func() error {
		for range times {
			if err := c.run(ctx, in); err != nil {
				return fmt.Errorf("%s: %w", c.analysis, err)
			}
		}
		return nil
	})
}

// forgetTimelines replaces what analyses remember of the last timeline. Freeing it during a run would hide that run's memory.
func forgetTimelines(ctx context.Context) error {
	tiny, err := ring{2, 2, 2, 1}.input()
	if err != nil {
		return err
	}
	return errors.Join(growthCase{analysis: "tracks"}.run(ctx, tiny), growthCase{analysis: "profile"}.run(ctx, tiny))
}

func (c growthCase) run(ctx context.Context, in analysis.Input) error {
	a, err := analysis.Lookup(c.analysis)
	if err != nil {
		return err
	}
	if in.Trial != nil && in.Trial.Timeline != nil { // a copy, since the profile of the last timeline is remembered
		trial, timeline := *in.Trial, *in.Trial.Timeline
		trial.Timeline, in.Trial = &timeline, &trial
	}
	if c.adapt != nil {
		in = c.adapt(in)
	}
	_, err = analysis.Run(ctx, a, in, c.options)
	return err
}

// withPeakHeap times work on one core. Peak is the most that it adds to the heap, with garbage held to a quarter.
func withPeakHeap(work func() error) (cost, error) {
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	heap := func() float64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64()) / 1e6
	}
	runtime.GC()
	before, done, peak := heap(), make(chan struct{}), make(chan float64)
	go func() {
		for most := before; ; most = max(most, heap()) {
			select {
			case <-time.After(2 * time.Millisecond):
			case <-done:
				peak <- max(most, heap())
				return
			}
		}
	}()
	c, err := onOneCore(work)
	close(done)
	c.Peak = <-peak - before
	return c, err
}
