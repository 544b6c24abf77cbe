package native

import (
	"maps"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// The bits of an object's flags.
const (
	flagHeap = 1 << iota
	flagFreed
)

// setSymbols stores a trace's objects and source lines, and refuses what could not be read back.
func (h *Header) setSymbols(file string, trace *model.Accesses) error {
	for _, o := range trace.Objects {
		if o.Thread < 0 || wraps(o.Address, o.Size) {
			return &model.InputError{Problem: model.ProblemDamaged, File: file, Cause: "the object " + input.Quote(o.Name+o.Site) + " has an impossible thread or size"}
		}
	}
	h.Objects, h.Code = packObjects(trace.Objects), packCode(trace.Code)
	size, fits := 0, true
	for _, table := range []*Packed{h.Objects, h.Code} {
		if table != nil {
			size += len(table.Block)
			fits = fits && table.Rows <= MaxPackedRows && table.Unpacked <= MaxBlock
		}
	}
	if !fits || size > maxPackedBytes {
		return input.TooLarge(file, "", "its objects and source lines number over "+input.Number(MaxPackedRows)+" or take over "+input.Size(maxPackedBytes)+" compressed", "Record a shorter run.")
	}
	return nil
}

// wraps reports whether an object runs past the last address.
func wraps(address, size uint64) bool { return address+size < address }

func packObjects(objects []model.Object) *Packed {
	if len(objects) == 0 {
		return nil
	}
	p := newPacker(len(objects))
	p.strings(func(i int) string { return objects[i].Name })
	p.strings(func(i int) string { return objects[i].Site })
	p.numbers(func(i int) (flags uint64) {
		if objects[i].Heap {
			flags |= flagHeap
		}
		if objects[i].Freed != model.NeverFreed {
			flags |= flagFreed
		}
		return flags
	})
	p.numbers(func(i int) uint64 { return objects[i].Address })
	p.numbers(func(i int) uint64 { return objects[i].Size })
	p.numbers(func(i int) uint64 { return uint64(objects[i].Thread) })
	p.numbers(func(i int) uint64 { return uint64(objects[i].Born) })
	p.numbers(func(i int) uint64 {
		if objects[i].Freed == model.NeverFreed {
			return 0
		}
		return uint64(objects[i].Freed - objects[i].Born)
	})
	return p.finish()
}

func unpackObjects(table *Packed) ([]model.Object, error) {
	if table == nil {
		return nil, nil
	}
	const columns = 8
	u, err := table.unpack(columns)
	if err != nil {
		return nil, err
	}
	objects := make([]model.Object, table.Rows)
	u.strings(func(i int) *string { return &objects[i].Name })
	u.strings(func(i int) *string { return &objects[i].Site })
	u.numbers(func(i int, flags uint64) bool {
		if objects[i].Heap = flags&flagHeap != 0; flags&flagFreed == 0 {
			objects[i].Freed = model.NeverFreed
		}
		return true
	})
	u.numbers(func(i int, address uint64) bool { objects[i].Address = address; return true })
	u.numbers(func(i int, size uint64) bool { objects[i].Size = size; return !wraps(objects[i].Address, size) })
	u.numbers(func(i int, thread uint64) bool { objects[i].Thread = int32(thread); return thread <= math.MaxInt32 })
	u.numbers(func(i int, born uint64) bool { objects[i].Born = int64(born); return true })
	u.numbers(func(i int, lifetime uint64) bool {
		if objects[i].Freed != model.NeverFreed {
			objects[i].Freed = objects[i].Born + int64(lifetime)
		}
		return true
	})
	return objects, u.err
}

func packCode(code map[uint64]model.SourceLine) *Packed {
	if len(code) == 0 {
		return nil
	}
	pcs := slices.Sorted(maps.Keys(code))
	p := newPacker(len(pcs))
	p.numbers(func(i int) uint64 { return pcs[i] })
	p.strings(func(i int) string { return code[pcs[i]].Function })
	p.strings(func(i int) string { return code[pcs[i]].File })
	p.numbers(func(i int) uint64 { return uint64(max(0, code[pcs[i]].Line)) })
	return p.finish()
}

func unpackCode(table *Packed) (map[uint64]model.SourceLine, error) {
	if table == nil {
		return nil, nil
	}
	const columns = 4
	u, err := table.unpack(columns)
	if err != nil {
		return nil, err
	}
	pcs, lines := make([]uint64, table.Rows), make([]model.SourceLine, table.Rows)
	u.numbers(func(i int, pc uint64) bool { pcs[i] = pc; return i == 0 || pc > pcs[i-1] })
	u.strings(func(i int) *string { return &lines[i].Function })
	u.strings(func(i int) *string { return &lines[i].File })
	u.numbers(func(i int, line uint64) bool { lines[i].Line = int(line); return line <= math.MaxInt })
	if u.err != nil {
		return nil, u.err
	}
	code := make(map[uint64]model.SourceLine, len(pcs))
	for i, pc := range pcs {
		code[pc] = lines[i]
	}
	return code, nil
}
