package native

import (
	"encoding/binary"
	"unsafe"
)

// moved is how many bytes the quick path moves for any element. Buffers have that much slack.
const moved = 16

// unsnappy decodes a Snappy block for WebAssembly, where the library has no assembly.
//
// A column of addresses packs into elements of a few bytes each. Go's WebAssembly sends every taken branch
// through a jump table and makes every copy a call, so the library's decoder was half of all the work.
// Here a short element costs a table look-up and two word moves, with no branch on its kind. For that, the
// packed bytes are put behind the room for the result, so that a literal is a copy too.
func unsnappy(buffer, src []byte, size int) ([]byte, error) {
	stated, at := binary.Uvarint(src)
	if at <= 0 || stated != uint64(size) {
		return buffer, ErrBlock
	}
	start := size + moved
	d := snappyBlock{all: Room(buffer, start+len(src)+moved), read: start + at, end: start + len(src), size: size}
	copy(d.all[start:], src)
	for d.shortElements(); d.read < d.end; d.shortElements() {
		if !d.anyElement() {
			return d.all[:0], ErrBlock
		}
	}
	if d.read != d.end || d.written != size {
		return d.all[:0], ErrBlock
	}
	return d.all[:size], nil
}

type snappyBlock struct {
	all           []byte
	read, end     int // of the packed bytes
	written, size int // of the result
}

// A snappyTag is what the first byte of a short element says. That of any other has a length of 0.
type snappyTag struct {
	length, packed uint8  // bytes in the result and in the block
	mask, high     uint16 // the offset's bits after the tag, and in it
	literal        int16  // all ones, or 0
}

var snappyTags = func() (tags [256]snappyTag) {
	for i := range tags {
		switch rest := uint8(i >> 2); {
		case i&3 == 1:
			tags[i] = snappyTag{length: 4 + rest&7, packed: 2, mask: 0xff, high: uint16(rest>>3) << 8}
		case rest >= moved:
		case i&3 == 0:
			tags[i] = snappyTag{length: rest + 1, packed: rest + 2, literal: -1}
		case i&3 == 2:
			tags[i] = snappyTag{length: rest + 1, packed: 3, mask: 0xffff}
		}
	}
	return tags
}()

// shortElements stops at an element that is long, overlaps itself within a word, or is not valid.
// Its one test and the buffer's slack keep every move in bounds. Checking each again takes 40% longer.
func (d *snappyBlock) shortElements() {
	base, read, end, written, size := unsafe.Pointer(&d.all[0]), d.read, d.end, d.written, d.size
	word := func(at int) []byte { return (*[8]byte)(unsafe.Add(base, at))[:] }
	for {
		head := binary.LittleEndian.Uint32(word(read))
		tag := &snappyTags[uint8(head)]
		length, literal := int(tag.length), int(tag.literal)
		offset := int(uint16(head>>8)&tag.mask | tag.high)
		from := (written-offset)&^literal | (read+1)&literal
		// One test for all: any of these is negative if its condition fails.
		if (length-1)|(end-read-int(tag.packed))|(size-written-length)|from|(offset-8)&^literal < 0 {
			break
		}
		binary.LittleEndian.PutUint64(word(written), binary.LittleEndian.Uint64(word(from)))
		binary.LittleEndian.PutUint64(word(written+8), binary.LittleEndian.Uint64(word(from+8)))
		read, written = read+int(tag.packed), written+length
	}
	d.read, d.written = read, written
}

// anyElement decodes one element, and reports whether it is valid.
func (d *snappyBlock) anyElement() bool {
	tag := d.all[d.read]
	number := func(bytes int) int64 {
		value := binary.LittleEndian.Uint64(d.all[d.read+1:]) & (1<<(8*bytes) - 1)
		d.read += 1 + bytes
		return int64(value)
	}
	length, offset := int64(tag>>2)+1, int64(0)
	switch tag & 3 {
	case 0:
		if extra := int(length - 60); extra > 0 {
			length = number(extra) + 1
		} else {
			d.read++
		}
		if length > int64(min(d.end-d.read, d.size-d.written)) {
			return false
		}
		copy(d.all[d.written:], d.all[d.read:][:length])
		d.read, d.written = d.read+int(length), d.written+int(length)
		return true
	case 1:
		length, offset = 4+int64(tag>>2&7), int64(tag>>5)<<8|number(1)
	case 2:
		offset = number(2)
	case 3:
		offset = number(4)
	}
	if d.read > d.end || offset == 0 || offset > int64(d.written) || length > int64(d.size-d.written) {
		return false
	}
	// A copy that overlaps itself repeats its start, and each round doubles what can be taken.
	for from, stop := d.written-int(offset), d.written+int(length); d.written < stop; {
		d.written += copy(d.all[d.written:stop], d.all[from:d.written])
	}
	return true
}
