package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
)

const speedscopeVersion = "1.25.0"

// writeChrome generates steps of nested spans on 16 processes, children before parents, as tracers that write at
// a span's end do. Times are since 1970. A third of the spans have arguments, and those of the steps all differ.
func writeChrome(name string, size int) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	written, separator := 0, `{"traceEvents":[`
	span := func(rank int, name, category string, start, end int64, arguments string) {
		n, _ := fmt.Fprintf(out, "%s\n"+`{"ph":"X","cat":%q,"name":%q,"pid":%d,"tid":1,"ts":%d.%03d,"dur":%d.%03d%s}`,
			separator, category, name, 4000+rank, start/1000, start%1000, (end-start)/1000, (end-start)%1000, arguments)
		written, separator = written+n, ","
	}
	for step := 0; written < size; step++ {
		for rank := range 16 {
			begin := 1_700_000_000_000_000_000 + int64(step)*10_000_000
			now := begin
			pass := func() int64 { now += 2000 + random.Int64N(100_000); return now }
			for task := range 6 {
				start := pass()
				span(rank, fmt.Sprint("Solver::kernel", random.IntN(200)), "compute", pass(), pass(), "")
				span(rank, "MPI_Sendrecv", "mpi", pass(), pass(), fmt.Sprintf(`,"args":{"bytes":%d,"peer":%d}`, 64<<random.IntN(12), random.IntN(16)))
				span(rank, fmt.Sprint("Scheduler::task", task), "task", start, pass(), "")
			}
			span(rank, "step", "main", begin, pass(), fmt.Sprintf(`,"args":{"step":%d,"residual":%.6g}`, step, random.Float64()))
		}
	}
	fmt.Fprintln(out, "]}")
	return errors.Join(out.Flush(), file.Close())
}

// decodeChrome uses structs, which is encoding/json's fastest way. It returns the steps' seconds.
func decodeChrome(name string) (total float64, err error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return 0, err
	}
	var trace struct {
		TraceEvents []struct {
			Ph, Cat, Name string
			Pid, Tid      int
			Ts, Dur       float64
			Args          map[string]any
		}
	}
	err = json.Unmarshal(content, &trace)
	for _, e := range trace.TraceEvents {
		if e.Name == "step" {
			total += e.Dur / 1e6
		}
	}
	return total, err
}

const chromeInput = "synthetic Chrome trace, 200 MB"

func benchChrome(ctx context.Context, b *bench) error {
	trace, converted := b.path("trace.json"), b.path("trace.parquet")
	if err := writeChrome(trace, 200e6); err != nil {
		return err
	}
	var want float64
	costs, err := b.compare(func() (cost, error) {
		os.Remove(converted)
		c, _, err := process(ctx, "env", "GOMAXPROCS=1", b.perfloom, "convert", trace, "-o", converted)
		return c, err
	}, func() (cost, error) {
		defer debug.FreeOSMemory()
		return onOneCore(func() (err error) { want, err = decodeChrome(trace); return err })
	})
	if err != nil {
		return err
	}
	var regions []struct{ Exclusive float64 }
	if err := runForJSON(exec.CommandContext(ctx, b.perfloom, "profile", converted, "--format", "json", "--table", "flat", "--top", "0"), &regions); err != nil {
		return err
	}
	got := 0.0
	for _, r := range regions {
		got += r.Exclusive
	}
	if math.Abs(got/want-1) > 1e-6 {
		return fmt.Errorf("the converted regions add up to %v s, and the decoded steps to %v s", got, want)
	}
	b.rows = append(b.rows, row{"Convert to Parquet", chromeInput, "encoding/json, decoding only", b.seconds(costs[0]), b.seconds(costs[1]), inSeconds, 0.33})
	return nil
}

func benchChromeInPage(ctx context.Context, b *bench) error {
	trace := b.path("trace.json")
	if err := writeChrome(trace, 200e6); err != nil {
		return err
	}
	peer, err := b.installFromNPM(ctx, "speedscope@"+speedscopeVersion)
	if err != nil {
		return err
	}
	figures, err := b.inBrowser(ctx, "chrome.mjs", trace, filepath.Join(peer, "node_modules", "speedscope", "dist", "release"))
	if err != nil {
		return err
	}
	name := "speedscope " + speedscopeVersion
	if figures["stopped"] > 0 {
		name += ", stopped unfinished"
	}
	b.rows = append(b.rows,
		row{"Page: file to first result", chromeInput, name, figures["first"], figures["speedscope"], inSeconds, 1},
		row{"Page: file to last finding", chromeInput, name, figures["last"], figures["speedscope"], inSeconds, 1})
	return nil
}
