// Benchmarks measures perfloom beside its peers. Run it through scripts/bench.
//
// A benchmark is one file and one line of the list below. It gives both sides the same input,
// fails unless their answers agree, and adds rows to the table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
)

var benchmarks = []benchmark{
	{"placement", "page placement against DuckDB, and its memory", benchPlacement},
	{"cache", "placement with the cache model against placement without it", benchCache},
	{"msgpack", "placement from msgpack against placement from Parquet", benchMsgpack},
	{"lackey", "converting lackey's text against gzip -d", benchLackey},
	{"patterns", "default mining against sorting the addresses", benchPatterns},
	{"cart", "growing a tree against scikit-learn", benchCART},
	{"record", "recording a program against Valgrind's lackey", benchRecord},
	{"sharing", "finding false sharing when threads outnumber cores", benchSharing},
	{"timers", "a timed call against two clock reads, and its share of the samples", benchTimers},
	{"pool", "placement in the page against DuckDB-WASM and hyparquet", benchPool},
	{"large", "placement of a file over 4 GB in the page", benchLarge},
	{"profile", "opening and mapping a profile of 4,096 ranks in the page", benchProfile},
	{"timeline", "opening, panning and zooming 10M spans in the page", benchTimeline},
	{"otf2", "decoding 10M OTF2 events against otf2-print", benchOTF2},
	{"chrome", "converting a Chrome trace against encoding/json", benchChrome},
	{"speedscope", "opening a Chrome trace in the page against speedscope", benchChromeInPage},
	{"archive", "listing and checking against 10,000 archived trials", benchArchive},
	{"scaling", "the time that one scaling model takes", benchScaling},
	{"growth", "every analysis on ten times the input", benchGrowth},
}

type benchmark struct {
	name, summary string
	run           func(context.Context, *bench) error
}

// A bench is what benchmarks share.
type bench struct {
	perfloom string // the binary
	checkout string
	scratch  string // a folder that is removed afterwards
	corpus   string // may be empty
	runs     int
	cpu      bool // compare CPU time, not elapsed time
	python   string
	rows     []row
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if len(os.Args) > 2 && os.Args[1] == watchCommand {
		err = watch(ctx, os.Args[2:])
	} else {
		err = run(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context) error {
	b := &bench{corpus: os.Getenv("PERFLOOM_CORPUS"), python: os.Getenv("PERFLOOM_PEER_PYTHON")}
	flag.StringVar(&b.perfloom, "perfloom", "", "the binary to measure (set by scripts/bench)")
	flag.StringVar(&b.scratch, "scratch", "", "a folder for inputs (set by scripts/bench)")
	flag.StringVar(&b.checkout, "checkout", "", "the project's folder (set by scripts/bench)")
	flag.IntVar(&b.runs, "runs", 5, "how many runs each median is of")
	flag.BoolVar(&b.cpu, "cpu", false, "compare CPU time, not elapsed time; steadier on a busy machine")
	list := flag.Bool("list", false, "list the benchmarks")
	flag.Parse()
	if *list {
		for _, each := range benchmarks {
			fmt.Printf("%-10s %s\n", each.name, each.summary)
		}
		return nil
	}
	chosen, err := choose(flag.Args())
	switch {
	case err != nil:
		return err
	case b.perfloom == "" || b.scratch == "":
		return errors.New("run this through scripts/bench")
	case b.runs < 1:
		return errors.New("-runs must be at least 1")
	case b.corpus == "":
		fmt.Fprintln(os.Stderr, "PERFLOOM_CORPUS is not set, so only synthetic inputs are measured.")
	}
	var failures []error
	for _, each := range chosen {
		fmt.Fprintf(os.Stderr, "Measuring %s\n", each.summary)
		if err := each.run(ctx, b); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", each.name, err))
		}
	}
	b.print(os.Stdout)
	return errors.Join(failures...)
}

func choose(names []string) ([]benchmark, error) {
	if len(names) == 0 {
		return benchmarks, nil
	}
	var chosen []benchmark
	for _, name := range names {
		i := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no benchmark %q; -list names them, and flags go before names", name)
		}
		chosen = append(chosen, benchmarks[i])
	}
	return chosen, nil
}

// A row compares one figure of ours with a peer's.
type row struct {
	work, input, peer string
	ours, theirs      float64
	format            string  // of the two figures, with their unit
	target            float64 // the greatest ratio that meets it
}

const (
	inSeconds   = "%.3f s"
	inMegabytes = "%.0f MB"
)

func (b *bench) print(w io.Writer) {
	if len(b.rows) == 0 {
		return
	}
	clock := "elapsed"
	if b.cpu {
		clock = "CPU"
	}
	fmt.Fprintf(w, "Medians of %d runs, %s time; %d cores, %s, %s/%s.\n\n", b.runs, clock, runtime.GOMAXPROCS(0), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	fmt.Fprintln(w, "| Work | Input | Compared with | Ours | Theirs | Ratio | Target | Result |\n|---|---|---|--:|--:|--:|--:|---|")
	for _, r := range b.rows {
		ratio, result := r.ours/r.theirs, "**missed**"
		if ratio <= r.target {
			result = "met"
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %.2f | ≤ %g | %s |\n",
			r.work, r.input, r.peer, fmt.Sprintf(r.format, r.ours), fmt.Sprintf(r.format, r.theirs), ratio, r.target, result)
	}
}
