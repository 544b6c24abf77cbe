package placement

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/cache"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/objects"
	"github.com/perfloom/perfloom/core/internal/pages"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stream"
	"github.com/perfloom/perfloom/core/model"
)

// The tags of counted accesses. In a monitor's records, one that reaches memory has its home as its tag.
const (
	tagMemory     = 0
	tagHit        = -1
	tagUnselected = -2
)

// Each counter may come to hold every group, so more of them cost memory and merging time.
const maxCounters = 8

// count makes the one pass over the input, with pages of 2^shift bytes.
func (s *setup) count(ctx context.Context, in spec.Input, shift uint) (*pages.Counts, error) {
	var counter *pages.Counter
	var err error
	if s.counted() {
		counter, err = s.countTable(in.Trial.PageCounts)
	} else {
		counter, err = s.countTrace(ctx, in, shift)
	}
	switch {
	case errors.Is(err, pages.ErrTooMany) && shift != s.pageShift:
		return nil, s.tooLarge("over "+measure.Count(pages.MaxGroups)+" combinations of address and thread occur",
			"Choose a part with --addresses, or leave out --by-address.")
	case errors.Is(err, pages.ErrTooMany):
		remedy := "Choose a part with --addresses."
		if !s.counted() {
			remedy = "Use a larger --page-size, such as 2MiB, or choose a part with --addresses."
		}
		return nil, s.tooLarge("over "+measure.Count(pages.MaxGroups)+" combinations of page and thread occur", remedy)
	case errors.Is(err, cache.ErrTooLarge):
		return nil, s.tooLarge("with this many threads, "+err.Error(), "Use a smaller --cache, or --cache off.")
	case err != nil:
		return nil, err
	}
	return counter.Counts(), nil
}

func (s *setup) tooLarge(cause, remedy string) error {
	return &model.InputError{Problem: model.ProblemTooLarge, File: s.trial.Name, Cause: cause, Remedy: remedy}
}

func (s *setup) countTable(table *model.PageCounts) (*pages.Counter, error) {
	counter := pages.NewCounter(0, 0)
	var total int64
	for row, page := range table.Page {
		if page > math.MaxUint64>>s.pageShift {
			return nil, s.tooLarge(
				fmt.Sprintf("page %#x lies beyond 64-bit addresses if pages are %v", page, measure.Size(1)<<s.pageShift),
				"The page column must hold page numbers, not addresses. Check it and --page-size.")
		}
		cell := pages.Cell{Thread: table.Thread[row], Count: table.Count[row], First: pages.Never}
		if total += cell.Count; total < 0 {
			return nil, s.tooLarge("the counts add up to 2^63 or more", "")
		}
		if table.FirstSeq != nil && cell.Count > 0 {
			cell.First = table.FirstSeq[row]
		}
		switch {
		case !s.hasAny(page<<s.pageShift, s.pageShift):
			page, cell.Tag, cell.First = 0, tagUnselected, pages.Never
		case !s.hasThread(cell.Thread):
			cell.Tag = tagUnselected
		}
		if err := counter.AddCell(page, cell); err != nil {
			return nil, err
		}
	}
	return counter, nil
}

func (s *setup) countTrace(ctx context.Context, in spec.Input, shift uint) (*pages.Counter, error) {
	extent, err := in.Trial.Accesses.Source.Extent(ctx)
	if err != nil {
		return nil, err
	}
	create := func() *tagger {
		return &tagger{
			setup: s, shift: shift, firstSeq: seqAt(extent, s.From), endSeq: seqAt(extent, s.To),
			finder:  s.objects.NewFinder(),
			counter: pages.NewCounter(shift, seqAt(extent, s.From+s.Learn*(s.To-s.From))),
		}
	}
	want := model.FieldAddress | model.FieldThread | model.FieldSeq
	if s.geometry != nil || s.Op != anyOp {
		want |= model.FieldOp
	}
	if s.monitored() {
		want |= model.FieldHome
	}

	var t *tagger
	if s.geometry == nil {
		in.Jobs = min(in.Jobs, maxCounters)
		t, err = stream.Reduce(ctx, in, "Counting accesses", want, create)
	} else {
		t, err = simulate(ctx, in, *s.geometry, want, create)
	}
	if err != nil {
		return nil, err
	}
	return t.counter, nil
}

// A tagger marks the hits and the unselected accesses of each batch, and counts it.
type tagger struct {
	*setup
	shift            uint
	firstSeq, endSeq int64
	caches           *cache.System
	counter          *pages.Counter
	finder           *objects.Finder

	tags   []int32
	masked model.Batch
}

func (t *tagger) Add(b *model.Batch) error {
	switch {
	case t.caches != nil:
		if err := t.markHits(b); err != nil {
			return err
		}
	case t.monitored():
		t.tags = append(t.tags[:0], b.Home[:b.Len]...)
	case t.active():
		t.tags = append(t.tags[:0], make([]int32, b.Len)...)
	}
	if t.active() {
		b = t.markUnselected(b)
	}
	return t.counter.Add(b, t.tags)
}

func (t *tagger) Merge(other *tagger) error     { return t.counter.Merge(other.counter) }
func (t *tagger) Save() []byte                  { return t.counter.Save() }
func (t *tagger) MergeSaved(saved []byte) error { return t.counter.MergeSaved(saved) }

func (t *tagger) markHits(b *model.Batch) (err error) {
	const chunkRows, manyMisses = 256, 16
	t.tags = slices.Grow(t.tags[:0], b.Len)[:b.Len]
	misses := 0
	for start := 0; start < b.Len; start += chunkRows {
		addresses := b.Address[start:min(start+chunkRows, b.Len)]
		tags, threads, ops := t.tags[start:][:len(addresses)], b.Thread[start:][:len(addresses)], b.Op[start:][:len(addresses)]
		if misses >= manyMisses {
			t.caches.Prefetch(threads, addresses)
		}
		misses = 0
		var private *cache.Cache
		for i, address := range addresses {
			if i == 0 || threads[i] != threads[i-1] {
				if private, err = t.caches.Of(threads[i]); err != nil {
					return err
				}
			}
			tags[i] = tagHit
			if missed, _ := private.Access(address, ops[i].Writes()); missed {
				tags[i] = tagMemory
				misses++
			}
		}
	}
	return nil
}

// markUnselected also sends accesses to pages outside the chosen addresses to page 0, at no known
// time. They then make their thread known, but take no room.
func (t *tagger) markUnselected(b *model.Batch) *model.Batch {
	m := &t.masked
	m.Len, m.Thread = b.Len, b.Thread
	m.Address, m.Seq = append(m.Address[:0], b.Address[:b.Len]...), append(m.Seq[:0], b.Seq[:b.Len]...)
	op, toEnd := opsByName[t.Op], t.To == 1
	for i, address := range m.Address {
		inRun := m.Seq[i] >= t.firstSeq && (toEnd || m.Seq[i] < t.endSeq)
		inObject := t.group == objects.None || t.finder.Group(address, m.Seq[i]) == t.group
		if inRun && inObject && t.hasAny(address, 0) && t.hasThread(m.Thread[i]) && (op == model.OpUnknown || b.Op[i] == op) {
			continue
		}
		t.tags[i] = tagUnselected
		if !t.hasAny(address, t.shift) {
			m.Address[i], m.Seq[i] = 0, pages.Never
		}
	}
	return m
}
