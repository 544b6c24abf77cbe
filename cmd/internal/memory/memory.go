// Package memory finds how much memory this process may use, so that input that is too large can be
// refused before the kernel ends the process.
package memory

import (
	"math"
	"runtime/debug"
	"sync"
)

// Limit returns the bytes that the process may use, or 0 if nothing says. That is the least of the limits that
// the system sets, and of GOMEMLIMIT or else the machine's memory.
//
// The first call also makes the collector work harder near that limit, where garbage alone would be fatal.
var Limit = sync.OnceValue(func() int64 {
	chosen := debug.SetMemoryLimit(-1)
	if chosen == math.MaxInt64 {
		chosen = physical()
	}
	limit := least(append(imposed(), chosen)...)
	if limit > 0 {
		debug.SetMemoryLimit(limit / 4 * 3)
	}
	return limit
})

// least passes over what is not positive, which stands for no limit.
func least(limits ...int64) (lowest int64) {
	for _, limit := range limits {
		if limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}
