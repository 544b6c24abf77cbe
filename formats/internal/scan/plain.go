package scan

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

const escape = 0x1b

// NextPlain is Next for text whose fields are parted by spaces, and which may have been copied from a web page
// or a terminal. No-break and other spaces become plain ones. Those of no width go, and so do colour codes.
func (l *Lines) NextPlain() ([]byte, bool) {
	line, ok := l.Next()
	if l.isPlain {
		return line, ok
	}
	return makePlain(line), ok
}

// makePlain may overwrite the line.
func makePlain(line []byte) []byte {
	const noBreakInWindows1252 = 0xA0
	if isPlain(line) {
		return line
	}
	if bytes.IndexByte(line, escape) >= 0 {
		line = colourCode.ReplaceAll(line, nil)
	}
	out := line[:0]
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		switch {
		case r == '\u200B', r == '\u2060', r == '\uFEFF':
		case unicode.Is(unicode.Zs, r), line[0] == noBreakInWindows1252:
			out = append(out, ' ')
		default:
			out = append(out, line[:size]...)
		}
		line = line[size:]
	}
	return out
}

// isPlain reports whether text is ASCII without an escape. All of a trace passes through it, so it takes
// eight bytes at a time: a byte's top bit ends up set if it was, or if the byte is an escape.
func isPlain(text []byte) bool {
	const ones = 0x0101010101010101
	var all uint64
	for ; len(text) >= 16; text = text[16:] {
		a, b := binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])
		all |= a | b | ((a ^ escape*ones) - ones) | ((b ^ escape*ones) - ones)
	}
	for _, b := range text {
		all |= uint64(b | ((b ^ escape) - 1))
	}
	return all&(0x80*ones) == 0
}
