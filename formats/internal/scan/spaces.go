package scan

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// NextSpaced is Next for text whose fields are parted by spaces. The no-break and other spaces that
// a web page or a word processor leaves become plain ones, and those of no width go.
func (l *Lines) NextSpaced() ([]byte, bool) {
	line, ok := l.Next()
	if l.isASCII {
		return line, ok
	}
	return plainSpaces(line), ok
}

// plainSpaces works in place.
func plainSpaces(line []byte) []byte {
	const noBreakInWindows1252 = 0xA0
	if isASCII(line) {
		return line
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

func isASCII(text []byte) bool {
	var all uint64
	le := binary.LittleEndian
	for ; len(text) >= 32; text = text[32:] {
		all |= le.Uint64(text) | le.Uint64(text[8:]) | le.Uint64(text[16:]) | le.Uint64(text[24:])
	}
	for _, b := range text {
		all |= uint64(b)
	}
	return all&0x8080808080808080 == 0
}
