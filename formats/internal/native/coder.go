package native

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/perfloom/perfloom/formats/internal/input"
)

const (
	frameSize = 1 << 20 // unpacked; a frame ends with the first value that reaches it
	chunkRows = 1 << 14
)

// MaxItems bounds the spans of a file, and all the items in its lists.
var MaxItems = input.ByPlatform(2_000_000_000, 60_000_000)

// A coder writes values or reads them, so that one function lays them out for both. Its first failure sticks.
type coder struct {
	reading, failed bool
	bytes           []byte // written, or not yet read
	items           int64  // in the lists so far
	memory          int64  // that reading takes

	// Reading spends the budget of a file, and keeps the reason if that or a limit refuses it.
	file    string
	budget  *input.Budget
	refusal error

	isFramed bool
	frames   []byte // before bytes when writing, and after them when reading
	unpacked []byte // storage
}

func (c *coder) fail() { c.failed, c.bytes, c.frames = true, nil, nil }

// spend counts memory that reading is about to take, and reports whether it may.
func (c *coder) spend(bytes int64) bool {
	if c.memory += bytes; c.reading && !c.failed {
		if c.refusal = c.budget.Spend(bytes); c.refusal != nil {
			c.fail()
		}
	}
	return !c.failed
}

// turn moves on to the next frame if the present one is full, or used up.
func (c *coder) turn() {
	if c.reading && len(c.bytes) == 0 {
		c.readFrame()
	} else if !c.reading && c.isFramed && len(c.bytes) >= frameSize {
		c.writeFrame()
	}
}

func (c *coder) writeFrame() {
	c.failed = c.failed || len(c.bytes) > MaxBlock
	c.spend(int64(len(c.bytes)))
	c.frames = append(c.frames, Frame(quickZstdEncoder().EncodeAll(c.bytes, binary.AppendUvarint(nil, uint64(len(c.bytes)))))...)
	c.bytes = c.bytes[:0]
}

func (c *coder) readFrame() {
	length := min(FrameLength(c.frames), int64(len(c.frames)))
	payload, ok := Unframe(c.frames[:length])
	size, n := binary.Uvarint(payload)
	if !ok || n <= 0 || size > MaxBlock || !c.spend(int64(size)) {
		c.fail()
		return
	}
	var err error
	c.unpacked, err = Zstd.Unpack(c.unpacked, payload[n:], int(size))
	if c.bytes, c.frames = c.unpacked, c.frames[length:]; err != nil {
		c.fail()
	}
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8
}

func number[T integer](c *coder, value *T) {
	if c.turn(); !c.reading {
		c.bytes = binary.AppendVarint(c.bytes, int64(*value))
		return
	}
	wide, n := binary.Varint(c.bytes)
	if n <= 0 || int64(T(wide)) != wide {
		c.fail()
		return
	}
	*value, c.bytes = T(wide), c.bytes[n:]
}

func text[T ~string](c *coder, value *T) {
	n := len(*value)
	switch number(c, &n); {
	case !c.reading:
		c.bytes = append(c.bytes, *value...)
	case n < 0 || n > len(c.bytes):
		c.fail()
	default:
		*value, c.bytes = T(c.bytes[:n]), c.bytes[n:]
	}
}

// count codes the length of a list. A list takes twice the size of its items while it grows.
func count[T any](c *coder, items []T, limit int64) int {
	n := len(items)
	number(c, &n)
	c.items += int64(n)
	if n >= 0 && c.reading && !c.failed && (int64(n) > MaxItems || c.items > 2*MaxItems) {
		c.refusal = input.TooLargeHere(c.file, "it has over "+input.Number(MaxItems)+" messages, samples or other items", "")
	}
	if n < 0 || int64(n) > limit || c.items > 2*MaxItems || !c.spend(2*int64(n)*int64(reflect.TypeFor[T]().Size())) {
		c.fail()
		return 0
	}
	return n
}

func list[T any](c *coder, items *[]T, code func(*T)) {
	n := count(c, *items, MaxPackedRows)
	for i := 0; i < n && !c.failed; i++ {
		if c.reading {
			*items = append(*items, *new(T)) // not all at once, on a header's say-so
		}
		code(&(*items)[i])
	}
}

// chunks codes a long list a few thousand items at a time, for code to lay out as columns.
func chunks[T any](c *coder, items *[]T, code func([]T)) {
	n := count(c, *items, MaxItems)
	if c.reading && n > 0 {
		*items = make([]T, 0, min(n, len(c.bytes)+4*len(c.frames)))
	}
	for from := 0; from < n && !c.failed; from += chunkRows {
		to := min(n, from+chunkRows)
		if c.reading {
			*items = slices.Grow(*items, to-from)[:to]
		}
		code((*items)[from:to])
	}
}

// column codes a field of each row as its difference from the one above, modulo 2^64.
func column[R any, T integer](c *coder, rows []R, field func(*R) *T) {
	var last int64
	for i := range rows {
		value := field(&rows[i])
		step := int64(*value) - last
		number(c, &step)
		if last += step; c.reading {
			if *value = T(last); int64(*value) != last {
				c.fail()
			}
		}
	}
}

func (c *coder) flag(value *bool) {
	var n uint8
	if *value {
		n = 1
	}
	if number(c, &n); c.reading {
		*value = n != 0
	}
}

func (c *coder) float(value *float64) {
	switch c.turn(); {
	case !c.reading:
		c.bytes = binary.LittleEndian.AppendUint64(c.bytes, math.Float64bits(*value))
	case len(c.bytes) < 8:
		c.fail()
	default:
		*value, c.bytes = math.Float64frombits(binary.LittleEndian.Uint64(c.bytes)), c.bytes[8:]
	}
}

func (c *coder) floats(values *[]float64) {
	chunks(c, values, func(chunk []float64) {
		for i := range chunk {
			c.float(&chunk[i])
		}
	})
}
