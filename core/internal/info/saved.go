package info

import (
	"encoding/binary"

	"github.com/perfloom/perfloom/core/internal/stream"
)

// Save writes words: the counts by type, the numbers of threads and of pages, and then pairs for each.
func (t *totals) Save() (saved []byte) {
	put := func(words ...uint64) {
		for _, word := range words {
			saved = binary.LittleEndian.AppendUint64(saved, word)
		}
	}
	for _, n := range t.ops {
		put(uint64(n))
	}
	if t.lines == nil {
		put(uint64(len(t.perThread)), maxPages+1)
	} else {
		put(uint64(len(t.perThread)), uint64(len(t.lines)))
	}
	for thread, n := range t.perThread {
		put(uint64(thread), uint64(n))
	}
	for page, lines := range t.lines {
		put(page, lines)
	}
	return saved
}

func (t *totals) MergeSaved(saved []byte) error {
	other := newTotals()
	if len(saved) < 8*(len(other.ops)+2) {
		return stream.ErrSaved
	}
	next := func() uint64 {
		word := binary.LittleEndian.Uint64(saved)
		saved = saved[8:]
		return word
	}
	for op := range other.ops {
		other.ops[op] = int64(next())
	}
	threads, pages := next(), next()
	if pages > maxPages {
		other.lines, pages = nil, 0
	}
	if uint64(len(saved)) != 16*(threads+pages) {
		return stream.ErrSaved
	}
	for range threads {
		thread := int32(next())
		other.perThread[thread] = int64(next())
	}
	for range pages {
		page := next()
		other.lines[page] = next()
	}
	return t.Merge(other)
}
