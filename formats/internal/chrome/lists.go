package chrome

import (
	"reflect"
	"slices"
)

// push doubles a full list. The smaller steps of append would copy a long one five times over.
// If the memory is short, it drops the item and the file's next check fails.
func push[T any](f *traceFile, list []T, item T) []T {
	if len(list) == cap(list) {
		if !f.hasRoom(2 * len(list) * int(reflect.TypeFor[T]().Size())) {
			return list
		}
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, item)
}

func (f *traceFile) hasRoom(bytes int) bool {
	const little = 64 << 10
	if bytes > little && f.shortage == nil {
		f.shortage = f.Afford(int64(bytes))
	}
	return bytes <= little || f.shortage == nil
}

// blocks is a list that grows without copying, for what needs no sorting.
type blocks[T any] struct {
	blocks [][]T
	length int
}

func (b *blocks[T]) add(item T) {
	const largest = 1 << 13
	last := len(b.blocks) - 1
	if last < 0 || len(b.blocks[last]) == cap(b.blocks[last]) {
		b.blocks, last = append(b.blocks, make([]T, 0, min(b.length+1, largest))), last+1
	}
	b.blocks[last] = append(b.blocks[last], item)
	b.length++
}

func (b *blocks[T]) first() T { return b.blocks[0][0] }

func (b *blocks[T]) all(yield func(T) bool) {
	for _, block := range b.blocks {
		for _, item := range block {
			if !yield(item) {
				return
			}
		}
	}
}
