// Package stream feeds a trace to an analysis: in parallel to mergeable accumulators, or in the
// order of the run to one consumer.
package stream

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

// An Accumulator counts batches in any order. Merging two gives what one would have made of both's batches.
type Accumulator[A any] interface {
	Add(*model.Batch) error
	Merge(other A) error
}

// Reduce adds the whole trace to accumulators, one per goroutine, and merges them.
// If they are [Portable] and the input has a team, there is one per member instead.
func Reduce[A Accumulator[A]](ctx context.Context, in spec.Input, stage string, want model.Fields, create func() A) (A, error) {
	var none A
	meter, err := newMeter(ctx, in, stage)
	if err != nil {
		return none, err
	}
	source := in.Trial.Accesses.Source
	if _, ok := any(none).(Portable); ok && source.Parts() > 1 && TeamSize(ctx, in) > 1 {
		total := create()
		return total, scanAsTeam(ctx, meter, want, any(total).(Portable), total.Add)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	accumulators := make([]A, max(1, min(in.Jobs, source.Parts())))
	var nextPart atomic.Int64
	var workers sync.WaitGroup
	for i := range accumulators {
		accumulators[i] = create()
		workers.Go(func() {
			for part := int(nextPart.Add(1)) - 1; part < source.Parts(); part = int(nextPart.Add(1)) - 1 {
				if err := source.Scan(ctx, part, want, meter.around(ctx, accumulators[i].Add)); err != nil {
					cancel(err)
					return
				}
			}
		})
	}
	workers.Wait()
	if err := context.Cause(ctx); err != nil {
		return none, err
	}
	for _, other := range accumulators[1:] {
		if err := accumulators[0].Merge(other); err != nil {
			return none, err
		}
	}
	return accumulators[0], nil
}

// ErrStop ends [InOrder] early without an error.
var ErrStop = errors.New("stream: stopped")

var errUnordered = errors.New("stream: rows are not stored in order")

// InOrder passes the trace, by ascending Seq, to the function that begin returns.
//
// Nearly all traces are stored in order, so it streams first. If that turns out wrong it calls begin
// again, which must then discard all state, and sorts within bounded memory.
func InOrder(ctx context.Context, in spec.Input, stage string, want model.Fields, begin func() func(*model.Batch) error) error {
	want |= model.FieldSeq
	meter, err := newMeter(ctx, in, stage)
	if err != nil {
		return err
	}
	err = streamIfOrdered(ctx, in.Trial.Accesses, want, meter.extent, meter.around(ctx, begin()))
	if errors.Is(err, errUnordered) {
		meter.done = 0
		err = scanSorted(ctx, in.Trial, want, meter.extent, meter.around(ctx, begin()))
	}
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

func streamIfOrdered(ctx context.Context, trace *model.Accesses, want model.Fields, extent model.Extent, visit func(*model.Batch) error) error {
	if !trace.Fields.Has(model.FieldSeq) {
		return scanAll(ctx, trace.Source, want, visit)
	}
	last, seen := extent.FirstSeq, int64(0)
	checkOrder := func(b *model.Batch) error {
		for _, seq := range b.Seq[:b.Len] {
			if seq < last {
				return errUnordered
			}
			last = seq
		}
		return nil
	}
	err := scanAll(ctx, trace.Source, want, func(b *model.Batch) error {
		if err := checkOrder(b); err != nil {
			return err
		}
		seen += int64(b.Len)
		return visit(b)
	})
	if errors.Is(err, ErrStop) && last-extent.FirstSeq >= seen {
		// Seq has gaps, so rows that belong before the stop may be stored after it.
		last = extent.FirstSeq
		return cmp.Or(scanAll(ctx, trace.Source, model.FieldSeq, checkOrder), ErrStop)
	}
	return err
}

func scanAll(ctx context.Context, source model.AccessSource, want model.Fields, visit func(*model.Batch) error) error {
	for part := range source.Parts() {
		if err := source.Scan(ctx, part, want, visit); err != nil {
			return err
		}
	}
	return nil
}

// A meter reports a scan's progress and ends it when the context does.
type meter struct {
	in     spec.Input
	stage  string
	extent model.Extent

	mu   sync.Mutex
	done int64
}

func newMeter(ctx context.Context, in spec.Input, stage string) (*meter, error) {
	in.Report(stage, 0)
	extent, err := in.Trial.Accesses.Source.Extent(ctx)
	return &meter{in: in, stage: stage, extent: extent}, err
}

func (m *meter) around(ctx context.Context, visit func(*model.Batch) error) func(*model.Batch) error {
	return func(b *model.Batch) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		m.mu.Lock()
		m.done += int64(b.Len)
		m.in.Report(m.stage, float64(m.done)/float64(max(1, m.extent.Count)))
		m.mu.Unlock()
		return visit(b)
	}
}
