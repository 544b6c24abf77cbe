package numbering

import (
	"math/rand/v2"
	"testing"
)

func TestNumbersMatchThoseOfAMap(t *testing.T) {
	var table Table
	random, want := rand.New(rand.NewPCG(1, 1)), map[Key]uint32{}
	for range 10_000 {
		key := Key{random.Uint64N(1000) << 12, random.Uint64N(4)}
		number, isKnown := want[key]
		if got, found := table.Lookup(key.A, key.B); found != isKnown || found && got != number {
			t.Fatalf("%v is looked up as %d, %v; want %d, %v", key, got, found, number, isKnown)
		}
		if !isKnown {
			number = uint32(len(want))
			want[key] = number
		}
		if got, isNew := table.Number(key.A, key.B); got != number || isNew == isKnown || table.Keys[got] != key {
			t.Fatalf("%v is numbered %d, %v; want %d, %v", key, got, isNew, number, !isKnown)
		}
	}
}
