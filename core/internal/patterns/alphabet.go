package patterns

import (
	"math"
	"strconv"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/numbering"
	"github.com/perfloom/perfloom/core/model"
)

// An Alphabet is a way to turn accesses into symbols.
type Alphabet string

// The alphabets.
const (
	Address Alphabet = "address"
	Line    Alphabet = "line"   // the cache line, with immediate repeats dropped
	Delta   Alphabet = "delta"  // the step from the thread's previous address
	Stride  Alphabet = "stride" // the instruction, and the step from its previous address in the thread
)

const lineBytes = 64

// noStep is the stride of an instruction's first access.
const noStep = math.MinInt64

// A Symbol is one letter of an alphabet.
type Symbol struct {
	Value uint64 // an address, the first address of a line, or a step
	PC    uint64 // only in Stride
}

// Step returns the value of a Delta or Stride symbol, in bytes.
func (s Symbol) Step() int64 { return int64(s.Value) }

// A Text is a sample spelled in one alphabet.
type Text struct {
	Alphabet  Alphabet
	Sequences [][]uint32 // the numbers of symbols; one for each sequence of the sample
	Rows      [][]uint32 // the row of the sample that each entry of Sequences stands for

	// Size is what coverage is a share of: the sample's accesses or, in Line, its visits to a line.
	Size int

	symbols []numbering.Key // each a Value and a PC
	code    map[uint64]model.SourceLine
}

func (t *Text) symbol(index uint32) Symbol { return Symbol{t.symbols[index].A, t.symbols[index].B} }

// Encode spells the sample in an alphabet. Stride needs a sample with PC.
func Encode(s *Sample, alphabet Alphabet) *Text {
	t := &Text{Alphabet: alphabet, Size: len(s.Address), code: s.code}
	e := &encoder{Sample: s}
	encode := map[Alphabet]func([]uint32) (_, _ []uint32){Address: e.addresses, Line: e.lines, Delta: e.deltas, Stride: e.strides}[alphabet]
	length := 0
	for i, sequence := range s.Sequences {
		e.sequence = i + 1
		symbols, rows := encode(sequence.Rows)
		t.Sequences, t.Rows, length = append(t.Sequences, symbols), append(t.Rows, rows), length+len(rows)
	}
	if t.symbols = e.symbols.Keys; alphabet == Line {
		t.Size = length
	}
	return t
}

// Spell writes a symbol as it appears in a pattern.
func (t *Text) Spell(index uint32) string {
	switch s := t.symbol(index); {
	case t.Alphabet == Delta:
		return strconv.FormatInt(s.Step(), 10)
	case t.Alphabet != Stride:
		return measure.Address(s.Value)
	case s.Step() == noStep:
		return measure.Address(s.PC) + ":first"
	default:
		return measure.Address(s.PC) + ":" + strconv.FormatInt(s.Step(), 10)
	}
}

// instruction names an instruction, with its source line if that is known.
func (t *Text) instruction(pc uint64) string {
	if line := t.code[pc].String(); line != "" {
		return measure.Address(pc) + " (" + measure.Name(line) + ")"
	}
	return measure.Address(pc)
}

// frequencies returns how often each symbol occurs.
func (t *Text) frequencies() []int {
	counts := make([]int, len(t.symbols))
	for _, sequence := range t.Sequences {
		for _, index := range sequence {
			counts[index]++
		}
	}
	return counts
}

// share returns a number of the text's symbols as a fraction.
func (t *Text) share(symbols int) float64 { return measure.Share(symbols, t.Size) }

// whole names what a share is of.
func (t *Text) whole() string {
	if t.Alphabet == Line {
		return "of line visits"
	}
	return "of accesses"
}

// An encoder's methods take the rows of a sequence, and return symbols and the rows they stand for.
type encoder struct {
	*Sample
	symbols numbering.Table

	sequence     int // from 1
	instructions numbering.Table
	previous     []lastAccess // by instruction
}

type lastAccess struct {
	address  uint64
	sequence int
}

func (e *encoder) addresses(rows []uint32) (_, _ []uint32) {
	symbols := make([]uint32, len(rows))
	for i, row := range rows {
		symbols[i], _ = e.symbols.Number(e.Address[row], 0)
	}
	return symbols, rows
}

func (e *encoder) lines(rows []uint32) (_, _ []uint32) {
	symbols, visits := make([]uint32, 0, len(rows)), make([]uint32, 0, len(rows))
	previous := uint64(1) // no line starts there
	for _, row := range rows {
		if line := e.Address[row] &^ (lineBytes - 1); line != previous {
			symbol, _ := e.symbols.Number(line, 0)
			symbols, visits, previous = append(symbols, symbol), append(visits, row), line
		}
	}
	return symbols, visits
}

func (e *encoder) deltas(rows []uint32) (_, _ []uint32) {
	symbols := make([]uint32, len(rows)-1)
	for i := range symbols {
		symbols[i], _ = e.symbols.Number(e.Address[rows[i+1]]-e.Address[rows[i]], 0)
	}
	return symbols, rows[1:]
}

func (e *encoder) strides(rows []uint32) (_, _ []uint32) {
	symbols := make([]uint32, len(rows))
	for i, row := range rows {
		address, pc := e.Address[row], e.PC[row]
		instruction, isNew := e.instructions.Number(pc, 0)
		if isNew {
			e.previous = append(e.previous, lastAccess{})
		}
		step := int64(noStep)
		if last := e.previous[instruction]; last.sequence == e.sequence {
			step = int64(address - last.address)
		}
		e.previous[instruction] = lastAccess{address, e.sequence}
		symbols[i], _ = e.symbols.Number(uint64(step), pc)
	}
	return symbols, rows
}
