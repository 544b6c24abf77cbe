package native

import "github.com/perfloom/perfloom/formats/internal/input"

// About what things take in memory, at the peak of reading them. A file must be large enough for
// their sum (see [input.Decoding]), so the writer counts with the same figures.
const (
	BytesPerNumber   = 16
	BytesPerTextByte = 3      // it grows by copying
	BytesPerColumn   = 2 * 24 // of a timer's exclusive and inclusive values, even if they are empty
)

// Padding returns zeros to put between the rows and the annex, of a file with so many bytes before
// that. It is nil unless the data is so regular that its file would be refused as a bomb.
func (c *Content) Padding(written int64) []byte {
	memory := c.memory + c.Header.Objects.memory() + c.Header.Code.memory()
	if c.Header.Kind != KindAccesses { // which stream
		const ofPageCounts = 4
		memory += c.Rows * int64(max(ofPageCounts, len(c.Columns))) * BytesPerNumber
	}
	missing := input.LeastSize(memory) - written - int64(len(c.Annex))
	if missing <= 0 {
		return nil
	}
	return make([]byte, missing)
}
