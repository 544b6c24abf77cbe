package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

// A trace is held in memory, and starts over as often as it takes to reach its length.
type trace struct {
	name    string // says whether it is synthetic
	meta    model.Metadata
	length  int
	address []uint64
	pc      []uint64 // may be nil
	thread  []int32
	op      []model.Op
}

// traces returns the synthetic trace and, if there is a corpus, those named.
func (b *bench) traces(ctx context.Context, names ...string) ([]trace, error) {
	all := []trace{syntheticTrace()}
	if b.corpus == "" {
		return all, nil
	}
	for _, name := range names {
		t, err := loadTrace(ctx, filepath.Join(b.corpus, "memory", name))
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}

// eachStored repeats the synthetic trace and those named to a length, and measures each as a Parquet file.
func (b *bench) eachStored(ctx context.Context, length int, names []string, measure func(t trace, path string) error) error {
	traces, err := b.traces(ctx, names...)
	if err != nil {
		return err
	}
	for _, t := range traces {
		t.length = length
		path, err := b.stored(ctx, t, "parquet")
		if err == nil {
			err = measure(t, path)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
	}
	return nil
}

func syntheticTrace() trace { return loopsTrace(2_000_000, 32, 4096) }

const gatherTable = 0x7f20_0000_0000

// loopsTrace has threads that take turns at three loops: a triad over their own rows, a walk
// down a shared column with a scalar, and a random gather from a shared table of so many pages.
func loopsTrace(length, threads, tablePages int) trace {
	const iterations = 256
	const rows, matrix, scalar = 0x7f00_0000_0000, 0x7f10_0000_0000, 0x5555_0000_1000
	t := trace{name: "synthetic", length: length, meta: syntheticMeta()}
	random := rand.New(rand.NewPCG(1, 1))
	for turn := 0; len(t.address) < length; turn++ {
		thread := uint64(turn % threads)
		access := func(pc uint64, op model.Op, address uint64) {
			t.address, t.pc, t.op = append(t.address, address), append(t.pc, pc), append(t.op, op)
			t.thread = append(t.thread, int32(thread))
		}
		loop, start := random.IntN(5), random.Uint64N(64)
		for i := range uint64(iterations) {
			own := rows + thread<<20 + 8*(start*iterations+i)
			switch loop {
			case 0:
				access(0x1200, model.OpRead, matrix+8*start+2048*(thread/4*iterations+i))
				access(0x1208, model.OpRead, scalar)
			case 1:
				access(0x1300, model.OpRead, own)
				access(0x1308, model.OpWrite, gatherTable+8*random.Uint64N(512*uint64(tablePages)))
			default:
				access(0x1100, model.OpRead, own)
				access(0x1108, model.OpRead, own+1<<18)
				access(0x1110, model.OpWrite, own+1<<19)
			}
		}
	}
	t.address = t.address[:length]
	return t
}

func loadTrace(ctx context.Context, folder string) (trace, error) {
	const file = "trace.parquet"
	opened, err := formats.Open(ctx, []formats.Root{{FS: os.DirFS(folder), Path: file, Label: filepath.Join(folder, file)}}, formats.Options{})
	if err != nil {
		return trace{}, err
	}
	defer opened.Close()
	t, accesses := trace{name: filepath.Base(folder)}, opened.Trials[0].Accesses
	want := model.FieldAddress | model.FieldThread | model.FieldOp | accesses.Fields&model.FieldPC
	for part := 0; part < accesses.Source.Parts() && err == nil; part++ {
		err = accesses.Source.Scan(ctx, part, want, func(b *model.Batch) error {
			t.address, t.thread = append(t.address, b.Address[:b.Len]...), append(t.thread, b.Thread[:b.Len]...)
			if t.op = append(t.op, b.Op[:b.Len]...); want.Has(model.FieldPC) {
				t.pc = append(t.pc, b.PC[:b.Len]...)
			}
			return nil
		})
	}
	t.length = len(t.address)
	return t, err
}

func (t trace) String() string {
	if t.length > len(t.address) {
		return fmt.Sprintf("%s repeated to %.3gM", t.name, float64(t.length)/1e6)
	}
	return fmt.Sprintf("%s, %.2gM", t.name, float64(t.length)/1e6)
}

func (t trace) trial() *model.Trial {
	fields := model.FieldAddress | model.FieldSeq | model.FieldThread | model.FieldOp
	if t.pc != nil {
		fields |= model.FieldPC
	}
	return &model.Trial{Name: t.name, Meta: t.meta, Accesses: &model.Accesses{Fields: fields, Source: t}}
}

// stored saves the trace as perfloom convert would, once for all benchmarks, and returns its path.
func (b *bench) stored(ctx context.Context, t trace, format string) (string, error) {
	path := b.path(fmt.Sprintf("%s-%d.%s", t.name, t.length, format))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	unfinished := b.path("unfinished")
	if err := writeTrial(ctx, unfinished, t.trial(), format); err != nil {
		return "", err
	}
	return path, os.Rename(unfinished, path)
}

func writeTrial(ctx context.Context, path string, trial *model.Trial, format string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = formats.Write(ctx, file, &model.Data{Trials: []*model.Trial{trial}}, formats.WriteOptions{Format: format, Jobs: runtime.GOMAXPROCS(0)})
	return errors.Join(err, file.Close())
}

func (trace) Parts() int                { return 1 }
func (trace) Warnings() []model.Warning { return nil }

func (t trace) Extent(context.Context) (model.Extent, error) {
	return model.Extent{Count: int64(t.length), LastSeq: int64(t.length - 1)}, nil
}

func (t trace) Scan(_ context.Context, _ int, _ model.Fields, visit func(*model.Batch) error) error {
	const batchRows = 1 << 15
	b := model.Batch{Seq: make([]int64, batchRows), Size: make([]int32, batchRows), Home: make([]int32, batchRows), PC: make([]uint64, batchRows)}
	for done := 0; done < t.length; done += b.Len {
		from := done % len(t.address)
		b.Len = min(batchRows, t.length-done, len(t.address)-from)
		b.Address, b.Thread, b.Op = t.address[from:][:b.Len], t.thread[from:][:b.Len], t.op[from:][:b.Len]
		if t.pc != nil {
			b.PC = t.pc[from:][:b.Len]
		}
		for i := range b.Len {
			b.Seq[i] = int64(done + i)
		}
		if err := visit(&b); err != nil {
			return err
		}
	}
	return nil
}
