package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A cost is what one run took. The peers report theirs under the same names.
type cost struct {
	Elapsed, CPU float64 // seconds
	Peak         float64 // resident megabytes; only of a whole process
}

// A side is one contender's run.
type side func() (cost, error)

// compare runs the sides in turn, so that a change in the machine's load falls on all alike,
// and returns the medians of each.
func (b *bench) compare(sides ...side) ([]cost, error) {
	runs := make([][]cost, len(sides))
	for range b.runs {
		for i, run := range sides {
			c, err := run()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], c)
		}
	}
	medians := make([]cost, len(sides))
	for i, costs := range runs {
		medians[i] = cost{
			Elapsed: median(costs, func(c cost) float64 { return c.Elapsed }),
			CPU:     median(costs, func(c cost) float64 { return c.CPU }),
			Peak:    median(costs, func(c cost) float64 { return c.Peak }),
		}
	}
	return medians, nil
}

func median(costs []cost, of func(cost) float64) float64 {
	values := make([]float64, len(costs))
	for i, c := range costs {
		values[i] = of(c)
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

func (b *bench) seconds(c cost) float64 {
	if b.cpu {
		return c.CPU
	}
	return c.Elapsed
}

// onOneCore times work in this process, garbage collection included.
func onOneCore(work func() error) (cost, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runtime.GC()
	start, before := time.Now(), ownCPU()
	err := work()
	return cost{Elapsed: time.Since(start).Seconds(), CPU: ownCPU() - before}, err
}

// A process's peak memory starts from its parent's. So a fresh, small copy of this program
// starts the process to be measured; this argument tells it to.
const watchCommand = "watch-process"

type watched struct {
	Cost   cost
	Output string
}

// process times a command from start to exit, and returns what it printed.
func process(ctx context.Context, command ...string) (cost, string, error) {
	self, err := os.Executable()
	if err != nil {
		return cost{}, "", err
	}
	var w watched
	err = runForJSON(exec.CommandContext(ctx, self, append([]string{watchCommand}, command...)...), &w)
	if w.Cost.Peak == 0 { // it was not measured, and JSON has no NaN
		w.Cost.Peak = math.NaN()
	}
	return w.Cost, w.Output, err
}

func watch(ctx context.Context, command []string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return err
	}
	state := cmd.ProcessState
	c := cost{Elapsed: time.Since(start).Seconds(), CPU: (state.UserTime() + state.SystemTime()).Seconds(), Peak: peakMegabytes(state)}
	return json.NewEncoder(os.Stdout).Encode(watched{c, string(output)})
}

// runForJSON shows the command's standard error only if it fails.
func runForJSON(cmd *exec.Cmd, result any) error {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &complaints)
	}
	return json.Unmarshal(output, result)
}
