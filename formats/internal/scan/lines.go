package scan

import (
	"bytes"
	"errors"
	"io"

	"github.com/perfloom/perfloom/formats/internal/input"
)

// MaxLine bounds the length of a line.
const MaxLine = 16 << 20

// Lines splits text at LF, CRLF and CR, in any mix.
type Lines struct {
	Number       int64 // of the line that Next returned last, from 1
	Unterminated bool  // that line ended with the file, and so may have been cut off

	file       string
	from       io.Reader
	buffer     []byte
	start, end int
	scanned    int  // up to here, a CR without LF has been turned into LF
	isPlain    bool // all of the buffer is
	err        error
}

// NewLines reads text in any encoding that [Decode] knows. The file's name is for errors.
func NewLines(file string, from io.Reader) *Lines {
	return &Lines{file: file, from: Decode(from), buffer: make([]byte, 64<<10)}
}

// Next returns a line without its ending, valid until the next call, or false at the end or on an error.
func (l *Lines) Next() ([]byte, bool) {
	for searched := 0; ; {
		rest := l.buffer[l.start:l.end]
		if i := bytes.IndexByte(rest[searched:], '\n'); i >= 0 {
			i += searched
			l.start += i + 1
			l.Number++
			if i > 0 && rest[i-1] == '\r' {
				i--
			}
			return rest[:i], true
		}
		if errors.Is(l.err, io.EOF) && len(rest) > 0 {
			l.start, l.Unterminated = l.end, true
			l.Number++
			return rest, true
		}
		if l.err != nil {
			return nil, false
		}
		searched = max(0, len(rest)-1)
		l.fill()
	}
}

// Err returns what stopped Next, or nil if it was the end of the text.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}

func (l *Lines) fill() {
	if l.start > 0 {
		l.end, l.scanned = copy(l.buffer, l.buffer[l.start:l.end]), l.scanned-l.start
		l.start = 0
	}
	if l.end >= MaxLine {
		l.err = input.TooLarge(l.file, input.Place("line", l.Number+1), "the line is longer than "+input.Size(MaxLine), "")
		return
	}
	if l.end == len(l.buffer) {
		l.buffer = append(l.buffer, make([]byte, len(l.buffer))...)
	}
	var n int
	n, l.err = l.from.Read(l.buffer[l.end:])
	// What is left over is the start of one line, which need not be seen again while it grows.
	l.isPlain = (l.isPlain || l.end < 1<<10 && isPlain(l.buffer[:l.end])) && isPlain(l.buffer[l.end:l.end+n])
	l.end += n
	for l.scanned < l.end {
		i := bytes.IndexByte(l.buffer[l.scanned:l.end], '\r')
		if i < 0 {
			l.scanned = l.end
			return
		}
		l.scanned += i
		if l.scanned+1 == l.end && l.err == nil {
			return // an LF may yet follow
		}
		if l.scanned+1 == l.end || l.buffer[l.scanned+1] != '\n' {
			l.buffer[l.scanned] = '\n'
		}
		l.scanned++
	}
}

// Trim drops spaces and tabs from both ends. It is quicker than bytes.TrimSpace on text that has none.
func Trim(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}
