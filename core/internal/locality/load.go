package locality

import (
	"context"
	"math"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/numbering"
	"github.com/perfloom/perfloom/core/internal/objects"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stream"
	"github.com/perfloom/perfloom/core/model"
)

const (
	// A long trace is seen in few stretches, because each starts with caches that hold the wrong lines.
	stretches = 8
	// touchesPerCopy bounds the distinct lines, which take more memory than touches do.
	touchesPerCopy = 4
	leastCopies    = 1 << 16
	maxThreads     = 4096
	assumedSize    = 4
)

// load reads the whole trace if it comes to at most limit touches, and otherwise stretches of it.
func load(ctx context.Context, in spec.Input, index *objects.Index, lineSize uint64, limit int) (*trace, error) {
	extent, err := in.Trial.Accesses.Source.Extent(ctx)
	if err != nil {
		return nil, err
	}
	var l *loader
	read := func(parts int) error {
		const want = model.FieldAddress | model.FieldThread | model.FieldOp | model.FieldSize | model.FieldPC
		return stream.InOrder(ctx, in, "Reading", want, func() func(*model.Batch) error {
			l = &loader{
				trace: &trace{
					index: index, lineSize: lineSize, total: extent.Count, sampled: parts > 1,
					touches: make([]touch, 0, min(extent.Count+extent.Count/8, int64(limit))),
				},
				name: in.Name(), finder: index.NewFinder(), parts: int64(parts), lastThread: -1,
				touchQuota: limit / parts, copyQuota: max(limit/touchesPerCopy, leastCopies) / parts,
			}
			return l.add
		})
	}
	if extent.Count <= int64(limit) {
		err = read(1)
	}
	if err == nil && (l == nil || l.cut) {
		err = read(stretches)
	}
	if err != nil {
		return nil, err
	}
	l.divideLines(max(limit, leastCopies))
	l.nameData()
	l.numberSites(l.pcs.Keys)
	return l.trace, nil
}

type loader struct {
	*trace
	name   string
	finder *objects.Finder

	parts                 int64
	touchQuota, copyQuota int // of each stretch
	touchEnd, copyEnd     int // where the present stretch is full
	begun                 int64
	passed, nextStart     int64 // accesses
	cut                   bool  // whether anything was left out

	threadIDs, pcs, lineIDs numbering.Table
	lastThread              int32
	thread                  uint16
}

func (l *loader) add(b *model.Batch) error {
	for i := range b.Len {
		if l.passed >= l.nextStart {
			l.begun++
			l.nextStart = l.begun * l.total / l.parts
			l.touchEnd, l.copyEnd = int(min(l.begun, l.parts))*l.touchQuota, int(min(l.begun, l.parts))*l.copyQuota
		}
		l.passed++
		if l.full() {
			if l.begun >= l.parts {
				return stream.ErrStop
			}
			continue
		}
		if b.Thread[i] != l.lastThread {
			if err := l.switchTo(b.Thread[i]); err != nil {
				return err
			}
		}
		l.take(b, i)
	}
	return nil
}

func (l *loader) full() bool {
	full := len(l.touches) >= l.touchEnd || len(l.copies) >= l.copyEnd
	l.cut = l.cut || full
	return full
}

func (l *loader) switchTo(thread int32) error {
	number, isNew := l.threadIDs.Number(uint64(thread), 0)
	if number == maxThreads {
		return &model.InputError{
			Problem: model.ProblemTooLarge, File: l.name,
			Cause:  "the trace has over " + measure.Count(maxThreads) + " threads, and each needs a simulated cache",
			Remedy: "Record a run with fewer threads.",
		}
	}
	if isNew {
		l.threads = append(l.threads, 0)
	}
	l.lastThread, l.thread = thread, uint16(number)
	return nil
}

// take cuts an access into touches. Until numberSites, their site is the number of their pc.
func (l *loader) take(b *model.Batch, i int) {
	address, size := b.Address[i], uint64(b.Size[i])
	if b.Size[i] <= 0 {
		aligned := address | assumedSize
		size = aligned & -aligned
	}
	size = min(size-1, math.MaxUint64-address) + 1
	pc, _ := l.pcs.Number(b.PC[i], 0)
	for {
		offset := address & (l.lineSize - 1)
		part := min(size, l.lineSize-offset)
		t := touch{
			address: address, block: l.finder.Block(address, b.Seq[i]), site: pc,
			copy: l.copyAt(address - offset), thread: l.thread, extra: uint8(part - 1), op: b.Op[i],
		}
		line := l.lineOf(&t)
		line.edges |= uint16(offset | part)
		line.written = line.written || t.op.Writes()
		line.unnamed = line.unnamed || t.block == objects.None
		l.touches = append(l.touches, t)
		l.threads[l.thread]++
		if address, size = address+part, size-part; size == 0 {
			l.seen++
			return
		}
		if l.full() {
			return
		}
	}
}

func (l *loader) copyAt(address uint64) uint32 {
	number, isNew := l.copyIDs.Number(address, uint64(l.thread))
	if isNew {
		id, first := l.lineIDs.Number(address, 0)
		if first {
			l.lines = append(l.lines, line{address: address})
		}
		l.lines[id].shared = !first
		l.copies = append(l.copies, lineCopy{id, l.thread})
	}
	return number
}
