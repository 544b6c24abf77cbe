package tabular

import (
	"context"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// MaxColumns bounds the width of any sheet.
const MaxColumns = 16384

// Limits on a table that is held in memory.
var (
	maxCells     = input.ByPlatform(200_000_000, 40_000_000)
	maxTextBytes = input.ByPlatform(4<<30, 512<<20)
)

// Past either of these, a table is measured before more of it is held.
const unmeasuredCells, unmeasuredTextBytes = 1 << 22, 64 << 20

// longCell is the length from which a block of cells could itself be too much.
const longCell = 1 << 10

// About what things take in memory, at the peak of reading them.
const (
	bytesPerNumber   = native.BytesPerNumber
	bytesPerTextCell = 64 // without its text
	bytesPerSpan     = 28
)

const bytesPerValue = 8

// checkSize fails if so many rows, with so much text, are not to be held.
func (s *Sheet) checkSize(rows, textBytes int64) error {
	tooLarge := func(limit string) error {
		return input.TooLargeHere(s.Name, "the table is too large to hold in memory: it has over "+limit, "Keep fewer rows or columns.")
	}
	switch {
	case rows > maxCells/int64(max(1, len(s.Columns))):
		return tooLarge(input.Count(maxCells, "cell"))
	case textBytes > maxTextBytes:
		return tooLarge(input.Size(maxTextBytes) + " of text")
	}
	bytes := native.BytesPerTextByte * textBytes
	for _, c := range s.Columns {
		if c.Type == Untyped || c.Type == Wide {
			bytes += rows * bytesPerTextCell
		} else {
			bytes += rows * bytesPerNumber
		}
	}
	return s.Budget.Allow(bytes)
}

// measure makes a pass that keeps nothing, so that a table that is too large is refused before it fills the memory.
// It then gives each column all the room that it will take, since growing by copies would take twice that.
func (l *loader) measure(ctx context.Context) error {
	var rows, allText, allEnds int64
	text, ends := make([]int, len(l.columns)), make([]int, len(l.columns))
	var requests []Request
	for i := range l.columns {
		if l.columns[i].isText() {
			requests = append(requests, Request{i, func(cell []byte) (uint64, State) {
				text[i], allText = text[i]+len(cell), allText+int64(len(cell))+1
				ends[i], allEnds = ends[i]+1, allEnds+1
				return 0, Present
			}})
		}
	}
	for _, part := range l.sheet.Parts {
		if len(requests) == 0 && part.Rows >= 0 {
			rows += part.Rows
			continue
		}
		err := part.Scan(ctx, requests, &input.Notes{}, func(b *Block) error {
			rows += int64(b.Len)
			return l.checkRoom(rows, allText, allEnds)
		})
		if err != nil {
			return err
		}
	}
	if err := l.checkRoom(rows, allText, allEnds); err != nil {
		return err
	}
	for i := range l.columns {
		c := &l.columns[i]
		c.values, c.text, c.ends = withRoom(c.values, int(rows)), withRoom(c.text, text[i]), withRoom(c.ends, ends[i])
	}
	return nil
}

func withRoom[T any](items []T, all int) []T {
	if all <= cap(items) {
		return items
	}
	return append(make([]T, 0, all), items...)
}

// checkRoom is checkSize for a table that is yet to be read, and also asks the memory for room.
func (l *loader) checkRoom(rows, textBytes, ends int64) error {
	const bytesPerEnd, bytesPerString = 8, 16
	if err := l.sheet.checkSize(rows, textBytes); err != nil {
		return err
	}
	bytes := rows*int64(len(l.columns))*bytesPerValue + textBytes + ends*bytesPerEnd
	if ends > 0 { // each column is converted beside its raw form, one at a time
		bytes += rows * bytesPerString
	}
	return l.sheet.Budget.Afford(bytes)
}

// checkCounts is checkSize for page counts, which are held as four columns of numbers.
func (r *rows) checkCounts(rows int64) error {
	const columns = 4
	if rows > maxCells/columns {
		return input.TooLargeHere(r.sheet.Name, "the page counts have over "+input.Count(maxCells/columns, "row"), "")
	}
	if err := r.sheet.Budget.Allow(rows * columns * bytesPerNumber); err != nil {
		return err
	}
	return r.sheet.Budget.Afford(rows * columns * bytesPerValue)
}
