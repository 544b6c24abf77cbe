package otf2

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/input"
)

const (
	chunkStart   = 3
	littleEndian = 0x42
	bigEndian    = 0x23
	headerSize   = 18

	endOfChunk = 0
	endOfFile  = 2

	undefined = math.MaxUint64 // of any width
)

func startsChunk(data []byte) bool {
	return len(data) >= 2 && data[0] == chunkStart && (data[1] == littleEndian || data[1] == bigEndian)
}

// A cursor reads values. After a failure it gives zeros, so that a record is checked once, at its end.
type cursor struct {
	data   []byte
	at     int
	isBig  bool
	failed bool
	isOdd  bool // the failure was an impossible value, and not the end of the data
}

func (c *cursor) more() bool { return c.at < len(c.data) }

func (c *cursor) fail() uint64 {
	c.at, c.failed = len(c.data), true
	return 0
}

func (c *cursor) byte() byte {
	if c.at >= len(c.data) {
		c.failed = true
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// fixed reads a number of up to 8 bytes.
func (c *cursor) fixed(size int) (value uint64) {
	if c.at+8 <= len(c.data) && !c.isBig {
		c.at += size
		return binary.LittleEndian.Uint64(c.data[c.at-size:]) & (1<<(8*uint(size)) - 1)
	}
	if c.at+size > len(c.data) {
		return c.fail()
	}
	for i, b := range c.data[c.at : c.at+size] {
		if c.isBig {
			i = size - 1 - i
		}
		value |= uint64(b) << (8 * i)
	}
	c.at += size
	return value
}

// number reads a compressed integer: a size, then that many bytes.
func (c *cursor) number() uint64 {
	switch size := c.byte(); {
	case size <= 8:
		return c.fixed(int(size))
	case size == 0xFF:
		return undefined
	}
	c.isOdd = true
	return c.fail()
}

// numbers reads so many compressed integers.
func (c *cursor) numbers(count uint64) []uint64 {
	if count > uint64(len(c.data)-c.at) {
		count = c.fail()
	}
	values := make([]uint64, count)
	for i := range values {
		values[i] = c.number()
	}
	return values
}

func (c *cursor) text() string {
	if c.more() {
		if text, _, ends := bytes.Cut(c.data[c.at:], []byte{0}); ends {
			c.at += len(text) + 1
			return strings.ToValidUTF8(string(text), "\uFFFD")
		}
	}
	c.fail()
	return ""
}

// record reads a length, and returns a cursor over that many bytes.
func (c *cursor) record() cursor {
	size := uint64(c.byte())
	if size == 0xFF {
		size = c.fixed(8)
	}
	if c.failed || size > uint64(len(c.data)-c.at) {
		c.fail()
		return cursor{failed: true}
	}
	c.at += int(size)
	return cursor{data: c.data[c.at-int(size) : c.at], isBig: c.isBig}
}

// eachRecord calls decode with the cursor after each record's type, and the record's offset in the file.
// decode must consume the record, and reports whether it made sense.
func (a *archive) eachRecord(ctx context.Context, f *input.File, chunkSize uint64, decode func(kind byte, c *cursor, offset int64) bool) error {
	content, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	const bytesPerRecord = 64 // in memory, at the peak
	var records int64
	for offset := int64(0); ; offset += int64(chunkSize) {
		a.chunk.Reset()
		_, readErr := a.chunk.ReadFrom(io.LimitReader(content, int64(chunkSize)))
		data := a.chunk.Bytes()
		isLast := uint64(len(data)) < chunkSize
		cut := func(at int) error {
			if readErr != nil {
				return readErr
			}
			return input.Truncated(f.Name, input.Place("byte", offset+int64(at)), "it stops before its end mark")
		}
		if len(data) < headerSize {
			return cut(0)
		}
		if !startsChunk(data) {
			return input.Damaged(f.Name, input.Place("byte", offset), "no chunk starts here")
		}
		c := &cursor{data: data, at: headerSize, isBig: data[1] == bigEndian}
		for c.more() && data[c.at] != endOfChunk {
			start := c.at
			records++
			switch kind := c.byte(); {
			case kind == endOfFile:
				return a.builder.Check(a.file.Name)
			case decode(kind, c, offset+int64(start)):
			case isLast && c.failed && !c.isOdd:
				return cut(start)
			default:
				return input.Damaged(f.Name, input.Place("byte", offset+int64(start)), "a record cannot be decoded")
			}
		}
		if isLast {
			return cut(c.at)
		}
		if err := cmp.Or(a.builder.Check(a.file.Name), f.Grow(input.Decoding, records*bytesPerRecord)); err != nil {
			return err
		}
	}
}
