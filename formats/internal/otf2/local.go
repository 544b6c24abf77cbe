package otf2

import "context"

// Types of local definitions.
const (
	defMapping     = 5
	defClockOffset = 6
)

// Kinds of mapping table.
const (
	mapString         = 0
	mapAttribute      = 1
	mapRegion         = 3
	mapMetric         = 5
	mapCommunicator   = 6
	mapParameter      = 7
	mapCallingContext = 10
)

// local is what one location's events must be read with.
type local struct {
	mappings [mapCallingContext + 1]mapping
	offsets  []clockOffset
}

// A mapping turns a location's ids into global ones. An id that it lacks stands for itself.
type mapping struct {
	dense  []uint64
	sparse map[uint64]uint64
}

func (l *local) global(kind int, id uint64) uint64 {
	m := &l.mappings[kind]
	if id < uint64(len(m.dense)) {
		return m.dense[id]
	}
	if global, isMapped := m.sparse[id]; isMapped {
		return global
	}
	return id
}

// readLocal returns what it could read, even with an error. The file may be empty or missing.
func (a *archive) readLocal(ctx context.Context, suffix string) (*local, error) {
	l := &local{}
	f, err := a.part(ctx, suffix)
	if err != nil || f == nil || f.Size == 0 {
		return l, err
	}
	return l, a.eachRecord(ctx, f, a.definitionChunkSize, func(kind byte, c *cursor, _ int64) bool {
		r := c.record()
		switch kind {
		case defMapping:
			l.readMapping(&r)
		case defClockOffset:
			offset := clockOffset{time: r.fixed(8), offset: int64(r.number())}
			if n := len(l.offsets); !r.failed && (n == 0 || offset.time > l.offsets[n-1].time) {
				l.offsets = append(l.offsets, offset)
			}
		}
		return !r.failed
	})
}

func (l *local) readMapping(r *cursor) {
	kind, count, isSparse := int(r.byte()), r.number(), r.byte() == 1
	switch {
	case kind >= len(l.mappings):
	case isSparse:
		pairs, sparse := r.numbers(2*count), map[uint64]uint64{}
		for i := 0; i < len(pairs); i += 2 {
			sparse[pairs[i]] = pairs[i+1]
		}
		l.mappings[kind].sparse = sparse
	default:
		l.mappings[kind].dense = r.numbers(count)
	}
}
