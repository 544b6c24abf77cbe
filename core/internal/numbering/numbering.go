// Package numbering gives keys consecutive numbers, in the order they appear. It is an open-addressing
// table, because it is consulted for every access of a trace, and a Go map is slow in WebAssembly.
package numbering

import "math/bits"

// A Key is two words, whose meaning is the caller's.
type Key struct{ A, B uint64 }

// A Table numbers keys from 0. The zero value is empty.
type Table struct {
	Keys []Key // by number

	slots []uint32 // a number plus 1, or 0 if free
	shift int
}

// Number returns the key's number, and whether the key is new.
func (t *Table) Number(a, b uint64) (number uint32, isNew bool) {
	if 2*len(t.Keys) >= len(t.slots) {
		t.grow()
	}
	slot := t.find(Key{a, b})
	if isNew = *slot == 0; isNew {
		t.Keys = append(t.Keys, Key{a, b})
		*slot = uint32(len(t.Keys))
	}
	return *slot - 1, isNew
}

// Lookup returns the key's number, if it has one.
func (t *Table) Lookup(a, b uint64) (number uint32, found bool) {
	if t.slots == nil {
		return 0, false
	}
	slot := *t.find(Key{a, b})
	return slot - 1, slot != 0
}

func (t *Table) find(k Key) *uint32 {
	const golden = 0x9e3779b97f4a7c15
	hash := (k.A + k.B*golden) * golden
	hash = (hash ^ hash>>32) * golden // one product alone clusters on some strides
	for i := int(hash >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if slot := &t.slots[i]; *slot == 0 || t.Keys[*slot-1] == k {
			return slot
		}
	}
}

func (t *Table) grow() {
	t.slots = make([]uint32, max(1<<10, 2*len(t.slots)))
	t.shift = 64 - bits.TrailingZeros(uint(len(t.slots)))
	for i, k := range t.Keys {
		*t.find(k) = uint32(i + 1)
	}
}
