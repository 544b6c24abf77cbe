package tabular

import (
	"context"

	"github.com/perfloom/perfloom/formats/internal/input"
)

// MaxColumns bounds the width of any sheet.
const MaxColumns = 16384

// Limits on a table that is held in memory.
var (
	maxCells     = input.ByPlatform(200_000_000, 40_000_000)
	maxTextBytes = input.ByPlatform(4<<30, 512<<20)
)

// Past either of these, a table of unknown length is measured before more of it is held.
const unmeasuredCells, unmeasuredTextBytes = 1 << 22, 64 << 20

// longCell is the length from which a block of cells could itself be too much.
const longCell = 1 << 10

// About what things take in memory, at the peak of reading them.
const (
	bytesPerNumber   = 16
	bytesPerTextCell = 64 // without its text
	bytesPerSpan     = 28
)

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
	bytes := 3 * textBytes // it grows by copying
	for _, c := range s.Columns {
		if c.Type == Untyped || c.Type == Wide {
			bytes += rows * bytesPerTextCell
		} else {
			bytes += rows * bytesPerNumber
		}
	}
	return s.Budget.Allow(bytes)
}

// measure makes a pass that keeps nothing, so that a table past the limits is refused before it fills the memory.
func (s *Sheet) measure(ctx context.Context) error {
	var rows, textBytes int64
	requests := make([]Request, len(s.Columns))
	for i := range requests {
		requests[i] = Request{i, func(cell []byte) (uint64, State) {
			textBytes += int64(len(cell)) + 1
			return 0, Present
		}}
	}
	for _, part := range s.Parts {
		err := part.Scan(ctx, requests, &input.Notes{}, func(b *Block) error {
			rows += int64(b.Len)
			return s.checkSize(rows, textBytes)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkCounts is checkSize for page counts, which are held as four columns of numbers.
func (r *rows) checkCounts(rows int64) error {
	const columns = 4
	if rows > maxCells/columns {
		return input.TooLargeHere(r.sheet.Name, "the page counts have over "+input.Count(maxCells/columns, "row"), "")
	}
	return r.sheet.Budget.Allow(rows * columns * bytesPerNumber)
}
