package scan

import (
	"bytes"
	"cmp"
	"math"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// A LineParser adds the accesses of a line that is not blank. It reports false for one that it does not understand.
type LineParser func(line []byte, out *Builder) bool

// Skip lets a LineParser say why a line that it understands gives no access.
func (b *Builder) Skip(why *input.Anomaly) { b.skipped = why }

// CutOff is the anomaly of a last line that stops in the middle.
var CutOff = input.Anomaly{Text: "skipped the last line, which is cut off"}

var unknownLine = input.Anomaly{Noun: "line", Text: "skipped {} of an unknown form"}

// Trace makes a trace of a text file. Each scan gets a parser of its own, which may keep state.
func Trace(f *input.File, fields model.Fields, newParser func() LineParser) *model.Accesses {
	return Stream(f, fields, func(content *input.Content, out *Builder, notes *input.Notes) error {
		lines, parse := NewLines(f.Name, content), newParser()
		shortest := math.MaxInt // of the lines with an access
		for out.err == nil {
			line, ok := lines.Next()
			if !ok {
				break
			}
			if !lines.isPlain { // as NextPlain does, but for the cost of a call
				line = makePlain(line)
			}
			padded := line
			if line = trimEnd(line); len(line) == 0 {
				out.err = content.PassOver(padded)
				continue
			}
			// Half an address is still an address, so length must tell a cut from a missing line end.
			const enoughToJudge = 20
			if lines.Unterminated && out.rows >= enoughToJudge && len(line) < shortest && yields(parse, line) {
				notes.Add(CutOff, f.Name, "line", lines.Number, line)
				break
			}
			switch before := out.rows; {
			case parse(line, out):
				if out.rows > before {
					shortest = min(shortest, len(line))
				} else if out.skipped != nil {
					notes.Add(*out.skipped, f.Name, "line", lines.Number, nil)
					out.skipped, out.err = nil, content.PassOver(padded)
				}
			case lines.Unterminated:
				notes.Add(CutOff, f.Name, "line", lines.Number, line)
			default:
				notes.Add(unknownLine, f.Name, "line", lines.Number, line)
				out.err = cmp.Or(out.err, content.PassOver(padded))
			}
		}
		return lines.Err()
	})
}

func yields(parse LineParser, line []byte) bool {
	trial := &Builder{batch: NewBatch(^model.Fields(0), batchRows), visit: func(*model.Batch) error { return nil }}
	return parse(line, trial) && trial.rows > 0
}

// trimEnd drops padding, and the zeros that a crash can leave. The start stays, since columns count from it.
func trimEnd(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}

// Sample returns the whole lines of a file's head that are not blank, as a [LineParser] would get them.
func Sample(head []byte) [][]byte {
	const most = 1000
	var sample [][]byte
	text := Head(head)
	lines := &Lines{from: bytes.NewReader(text), buffer: make([]byte, len(text)+1)}
	for len(sample) < most {
		line, ok := lines.NextPlain()
		if !ok || lines.Unterminated && len(head) == input.HeadSize {
			break
		}
		if line = trimEnd(line); len(line) > 0 {
			sample = append(sample, bytes.Clone(line))
		}
	}
	return sample
}

// Word returns the first run of characters other than spaces and tabs, and what follows it.
func Word(text []byte) (word, rest []byte) {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] > ' ' {
		end++
	}
	return text[start:end], text[end:]
}

// Address parses hex digits, with or without 0x.
func Address(text []byte) (uint64, bool) {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		text = text[2:]
	}
	return Hex(text)
}

// Decimal parses decimal digits that fit 64 bits.
func Decimal(digits []byte) (value uint64, ok bool) {
	for _, b := range digits {
		digit := uint64(b - '0')
		if digit > 9 || value > (math.MaxUint64-9)/10 && value > (math.MaxUint64-digit)/10 {
			return 0, false
		}
		value = value*10 + digit
	}
	return value, len(digits) > 0
}

// Small parses a size or a thread: decimal digits that fit an int32.
func Small(digits []byte) (int32, bool) {
	value, ok := Decimal(digits)
	if !ok || value > math.MaxInt32 {
		return 0, false
	}
	return int32(value), true
}
