// Package patterns finds what repeats in a memory trace.
//
// [Load] takes a bounded sample of the trace, [Encode] spells it in an alphabet, and [Mine] runs
// Teiresias on that. [Text.Match] finds a written pattern again, for the address map.
package patterns

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/perfloom/perfloom/core/internal/objects"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/core/teiresias"
)

// Analysis is the patterns command.
var Analysis = spec.Declare(spec.Info{
	Name:    "patterns",
	Title:   "Access patterns",
	Summary: "Find the sequences of memory accesses that repeat",
	Help: "A pattern is a sequence that recurs within threads, such as 0x64 0xc8 . 0x190, where a dot stands for any one access. " +
		"It has at least L literals, any L consecutive ones lie within W accesses, and it occurs at least K times. " +
		"L and W are the names in the Teiresias algorithm of Rigoutsos and Floratos; Zhao et al. call them N and L.\n\n" +
		"Addresses and cache lines show which data is used together. Deltas (steps from the thread's previous address) " +
		"and strides (steps from the same instruction's previous address) show the loops.\n\n" +
		"By default it picks, in each alphabet, the 20 patterns that together cover most of the trace (--top changes that number), " +
		"and raises K if it must to finish. --exact lists every maximal pattern, or says that the list is incomplete.",
	Example: "perfloom patterns trace.parquet\n" +
		"perfloom patterns trace.parquet --alphabet address --max-span 15 -K 10000\n" +
		"perfloom patterns trace.parquet --exact -L 3 -W 3 --format csv",
	Needs:   "a memory trace: a table with a row for each access and an address column",
	Accepts: func(in spec.Input) bool { return in.Trial != nil && in.Trial.Accesses != nil },
}, run)

const defaultCount = 20

type options struct {
	Alphabet string `flag:"alphabet" label:"Alphabet" choices:"address,line,delta,stride" help:"What to compare accesses by; stride needs a pc column. By default, all that apply, or address with --exact."`
	Top      *int   `flag:"top" label:"Patterns" min:"0" help:"How many patterns to list for each alphabet; 0 means all. By default, 20, or all with --exact."`
	Exact    bool   `flag:"exact" label:"Exact" help:"List every maximal pattern, not only those that cover most."`
	Object   string `flag:"object" type:"object" label:"Object" group:"Search" help:"Look only at the accesses to this variable or allocation site."`

	L       int  `flag:"literals" short:"L" label:"Literals (L)" group:"Search" default:"3" min:"2" max:"64" help:"The least number of literals in a pattern. Zhao et al. call it N."`
	W       *int `flag:"window" short:"W" label:"Window (W)" group:"Search" min:"2" max:"64" help:"Any L consecutive literals lie within this many positions; W = L allows no wildcards. By default, L + 2. Zhao et al. call it L."`
	K       int  `flag:"support" short:"K" label:"Support (K)" group:"Search" default:"2" min:"2" help:"The least number of occurrences. They may overlap."`
	MaxSpan *int `flag:"max-span" label:"Longest span" group:"Search" min:"2" help:"Cut patterns down to this many positions."`
	Full    bool `flag:"full" label:"Long patterns in full" group:"Search" help:"Write out patterns past 64 positions, as --exact does."`

	Steps    *int64 `flag:"steps" label:"Steps" group:"Budget" min:"1" help:"The search's budget for each alphabet, in symbol comparisons. By default, 100 for each access, or 1e9 with --exact."`
	Accesses int    `flag:"max-accesses" label:"Accesses" group:"Budget" default:"5000000" min:"1000" max:"1000000000" help:"The most accesses to hold in memory. A longer trace is sampled in 25 evenly spaced stretches."`
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

func (o options) search() (Search, error) {
	s := Search{
		Options: teiresias.Options{L: o.L, W: valueOr(o.W, 0), K: o.K, MaxSpan: valueOr(o.MaxSpan, 0), Steps: valueOr(o.Steps, 0)},
		Exact:   o.Exact, Count: valueOr(o.Top, defaultCount),
	}
	switch {
	case o.W != nil && s.W < s.L:
		return s, fmt.Errorf("a window (-W) of %d cannot hold %d literals (-L); Zhao et al.'s N is -L here, and their L is -W", s.W, s.L)
	case o.MaxSpan != nil && s.MaxSpan < s.L:
		return s, fmt.Errorf("a --max-span of %d cannot hold %d literals (-L)", s.MaxSpan, s.L)
	}
	return s, nil
}

func (o options) alphabets(trial *model.Trial) ([]Alphabet, error) {
	hasPC := trial.Accesses.Fields.Has(model.FieldPC)
	switch chosen := Alphabet(o.Alphabet); {
	case chosen == Stride && !hasPC:
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, File: trial.Name,
			Cause:  "the stride alphabet needs each access's instruction, and this trace has no pc column",
			Remedy: "Use --alphabet delta, which needs only addresses.",
		}
	case chosen != "" || o.Exact:
		return []Alphabet{cmp.Or(chosen, Address)}, nil
	case hasPC:
		return []Alphabet{Stride, Delta, Address, Line}, nil
	}
	return []Alphabet{Delta, Address, Line}, nil
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	search, err := o.search()
	if err != nil {
		return nil, err
	}
	alphabets, err := o.alphabets(in.Trial)
	if err != nil {
		return nil, err
	}
	if in, err = objects.Restrict(in, o.Object); err != nil {
		return nil, err
	}
	sample, err := Load(ctx, in, o.Accesses, slices.Contains(alphabets, Stride))
	if err != nil {
		return nil, err
	}
	mined, err := mineAll(ctx, in, sample, alphabets, search)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(mined, func(a, b Mined) int { return cmp.Compare(b.share(b.Covered), a.share(a.Covered)) })

	section := &report.Section{Warnings: caveats(in.Trial, sample, mined, search)}
	addPatterns(section, mined, o)
	addAlphabets(section, mined, o.Exact)
	addCharts(section, sample, mined)
	addFindings(section, mined, o.Exact)
	return section, nil
}

// mineAll mines up to in.Jobs alphabets at a time.
func mineAll(ctx context.Context, in spec.Input, sample *Sample, alphabets []Alphabet, search Search) ([]Mined, error) {
	var mutex sync.Mutex
	progress, total := make([]float64, len(alphabets)), 0.0
	advance := func(i int, done float64) {
		mutex.Lock()
		defer mutex.Unlock()
		done = max(done, progress[i])
		total, progress[i] = total+done-progress[i], done
		in.Report("Mining patterns", min(1, total/float64(len(alphabets))))
	}

	mined, errs := make([]Mined, len(alphabets)), make([]error, len(alphabets))
	slots := make(chan struct{}, max(1, in.Jobs))
	var workers sync.WaitGroup
	for i, alphabet := range alphabets {
		slots <- struct{}{}
		workers.Go(func() {
			defer func() { <-slots }()
			if errs[i] = ctx.Err(); errs[i] != nil {
				return
			}
			own := search
			own.Progress = func(done float64) { advance(i, done) }
			mined[i], errs[i] = Mine(ctx, Encode(sample, alphabet), own)
			advance(i, 1)
		})
	}
	workers.Wait()
	return mined, cmp.Or(errs...)
}
