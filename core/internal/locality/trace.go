package locality

import (
	"math/bits"

	"github.com/perfloom/perfloom/core/internal/numbering"
	"github.com/perfloom/perfloom/core/internal/objects"
	"github.com/perfloom/perfloom/core/model"
)

// A trace is the accesses that are held in memory. Threads, lines, blocks and the rest are numbered
// densely, so that a replay needs no look-ups.
type trace struct {
	touches []touch // in recorded order
	copies  []lineCopy
	lines   []line
	sites   []site
	blocks  []block // those of the index, then a block for each range of unnamed data
	groups  []group // likewise
	threads []int   // how many touches each made; thread 0 is the first to appear
	cells   int
	copyIDs numbering.Table // by a line's address and a thread

	index       *objects.Index
	lineSize    uint64
	seen, total int64 // accesses
	sampled     bool
	undivided   int // shared lines past the limit of cells
}

// A touch is the part of an access that lies in one line.
type touch struct {
	address uint64
	block   int32
	site    uint32
	copy    uint32
	thread  uint16
	extra   uint8 // its size less one
	op      model.Op
}

func (t *touch) size() uint64 { return uint64(t.extra) + 1 }

// A lineCopy is a line as one thread sees it.
type lineCopy struct {
	line   uint32
	thread uint16
}

// A line is a cache line's worth of memory.
//
// One that is written and has several users is divided into cells, as small as its accesses require,
// to follow who uses which bytes.
type line struct {
	address   uint64
	firstCell uint32
	cells     uint16 // 0 unless it is written and shared
	edges     uint16 // the offsets and sizes of its touches, ORed
	cellShift uint8
	written   bool
	shared    bool
	unnamed   bool // no object holds some of it
}

// A site is an instruction with the group that it touches.
type site struct {
	pc    uint64
	group int32
}

type block struct {
	address, size uint64
	group         int32
}

func (tr *trace) lineOf(t *touch) *line { return &tr.lines[tr.copies[t.copy].line] }

func (tr *trace) offset(t *touch) uint64 { return t.address - tr.blocks[t.block].address }

// cellsOf returns the range of cells that a touch covers. Its line must have cells.
func (tr *trace) cellsOf(t *touch, l *line) (first, end uint32) {
	offset := t.address - l.address
	return l.firstCell + uint32(offset>>l.cellShift), l.firstCell + uint32((offset+uint64(t.extra))>>l.cellShift) + 1
}

// divideLines gives each shared line its cells. Past the limit a line is one cell, and so never falsely shared.
func (tr *trace) divideLines(limit int) {
	for i := range tr.lines {
		l := &tr.lines[i]
		if !l.written || !l.shared {
			continue
		}
		if tr.cells > limit {
			l.edges = 0
			tr.undivided++
		}
		l.cellShift = uint8(bits.TrailingZeros64(uint64(l.edges) | tr.lineSize))
		l.firstCell, l.cells = uint32(tr.cells), uint16(tr.lineSize>>l.cellShift)
		tr.cells += int(l.cells)
	}
}
