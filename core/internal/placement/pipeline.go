package placement

import (
	"cmp"
	"context"
	"sync"

	"github.com/perfloom/perfloom/core/internal/cache"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stream"
	"github.com/perfloom/perfloom/core/model"
)

const (
	simulating  = "Simulating caches"
	maxLanes    = 4    // one core decodes for about this many
	laneRows    = 8000 // no power of two, which would put a row of each column in the same set of the processor's cache
	laneBuffers = 4
)

// simulate counts the trace with its hits marked. Each set of the caches must see its accesses in
// order, but sets do not affect each other. So one core decodes, and deals the rows to lanes that
// each simulate and count a share of the sets.
func simulate(ctx context.Context, in spec.Input, g cache.Geometry, want model.Fields, create func() *tagger) (*tagger, error) {
	if split := g.Split(stream.TeamSize(ctx, in)); split.Shares() > 1 {
		return simulateAsTeam(ctx, in, split, want, create)
	}
	split := g.Split(min(in.Jobs, maxLanes))
	taggers := make([]*tagger, split.Shares())
	restart := func() {
		for i := range taggers {
			taggers[i] = create()
			taggers[i].caches = split.NewSystem()
		}
	}
	if in.Jobs < 2 {
		err := stream.InOrder(ctx, in, simulating, want, func() func(*model.Batch) error { restart(); return taggers[0].Add })
		return taggers[0], err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var workers sync.WaitGroup
	lanes := make([]*lane, len(taggers))
	for i := range lanes {
		lanes[i] = newLane()
		workers.Go(func() { lanes[i].work(ctx, cancel) })
	}
	err := stream.InOrder(ctx, in, simulating, want, func() func(*model.Batch) error {
		restart()
		for i, l := range lanes {
			l.filling.to, l.filling.rows = taggers[i], 0
		}
		return func(b *model.Batch) error { deal(b, split, lanes); return nil }
	})
	for _, l := range lanes {
		l.send()
		close(l.ready)
	}
	workers.Wait()
	err = cmp.Or(context.Cause(ctx), err)
	for i := 1; i < len(taggers) && err == nil; i++ {
		err = taggers[0].Merge(taggers[i])
	}
	return taggers[0], err
}

// simulateAsTeam has each member decode the whole trace, and simulate and count a share of the sets.
func simulateAsTeam(ctx context.Context, in spec.Input, split *cache.Split, want model.Fields, create func() *tagger) (*tagger, error) {
	total, finished, picked, part := create(), 0, &load{}, in
	part.Progress = func(stage string, done float64) { in.Report(stage, (float64(finished)+done)/float64(split.Shares())) }
	return total, stream.Divide(in, split.Shares(), total, func(share int) error {
		err := stream.InOrder(ctx, part, simulating, want, func() func(*model.Batch) error {
			picked.to = create()
			picked.to.caches = split.NewSystem()
			return func(b *model.Batch) error { return picked.addShare(b, split, share) }
		})
		if finished++; err != nil {
			return err
		}
		return total.Merge(picked.to)
	})
}

// A load is rows on their way to a tagger.
type load struct {
	to      *tagger
	rows    int
	address [laneRows]uint64
	seq     [laneRows]int64
	thread  [laneRows]int32
	op      [laneRows]model.Op
}

func (l *load) add() error {
	n := l.rows
	return l.to.Add(&model.Batch{Len: n, Address: l.address[:n], Seq: l.seq[:n], Thread: l.thread[:n], Op: l.op[:n]})
}

// addShare adds those rows of a batch that belong to one share.
func (l *load) addShare(b *model.Batch, split *cache.Split, share int) error {
	for start := 0; start < b.Len; start += laneRows {
		addresses := b.Address[start:min(start+laneRows, b.Len)]
		seqs, threads, ops := b.Seq[start:][:len(addresses)], b.Thread[start:][:len(addresses)], b.Op[start:][:len(addresses)]
		at := 0
		for i, address := range addresses {
			if split.ShareOf(address) == share {
				l.address[at], l.seq[at], l.thread[at], l.op[at] = address, seqs[i], threads[i], ops[i]
				at++
			}
		}
		l.rows = at
		if err := l.add(); err != nil {
			return err
		}
	}
	return nil
}

type lane struct {
	filling     *load
	ready, idle chan *load
}

func newLane() *lane {
	l := &lane{filling: &load{}, ready: make(chan *load, laneBuffers), idle: make(chan *load, laneBuffers)}
	for range laneBuffers - 1 {
		l.idle <- &load{}
	}
	return l
}

// work keeps returning loads after a failure, so that send never waits for ever.
func (l *lane) work(ctx context.Context, fail func(error)) {
	for next := range l.ready {
		if next.rows > 0 && ctx.Err() == nil {
			if err := next.add(); err != nil {
				fail(err)
			}
		}
		l.idle <- next
	}
}

func (l *lane) send() {
	to := l.filling.to
	l.ready <- l.filling
	l.filling = <-l.idle
	l.filling.to, l.filling.rows = to, 0
}

func deal(b *model.Batch, split *cache.Split, lanes []*lane) {
	addresses, seqs, threads, ops := b.Address[:b.Len], b.Seq[:b.Len], b.Thread[:b.Len], b.Op[:b.Len]
	for i, address := range addresses {
		l := lanes[split.ShareOf(address)]
		to := l.filling
		at := to.rows
		to.address[at], to.seq[at], to.thread[at], to.op[at], to.rows = address, seqs[i], threads[i], ops[i], at+1
		if at+1 == laneRows {
			l.send()
		}
	}
}
