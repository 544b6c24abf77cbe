package reportfile

import (
	"bytes"
	"errors"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const (
	// cellDepth is how deep a column's cells lie: file, report, sections, section, tables, table, columns, column, cells.
	cellDepth = 9
	// maxCells also counts the keys and values of maps, which take as little memory.
	maxCells = 16 << 20
	// maxItems is for the items of all other lists, of which one byte can decode to hundreds.
	// It leaves room for the 200,000 files that a report may be made from.
	maxItems = 400_000
)

var (
	errCutOff  = errors.New("it is cut off")
	errTooDeep = errors.New("it is nested too deeply")
	errTooMany = errors.New("it has too many parts")
)

// checkShape walks the data without keeping it, so that no length in it can make the decoder
// allocate or recurse without bound.
func checkShape(data []byte) error {
	rest := bytes.NewReader(data)
	walker := shapeWalker{rest: rest, decoder: msgpack.NewDecoder(rest), cells: maxCells, items: maxItems}
	err := walker.walk(1)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case err == nil && rest.Len() > 0:
		return errors.New("other data follows it")
	}
	return err
}

type shapeWalker struct {
	rest         *bytes.Reader
	decoder      *msgpack.Decoder
	cells, items int // how many more are allowed
}

func (w *shapeWalker) walk(depth int) error {
	code, err := w.decoder.PeekCode()
	if err != nil {
		return err
	}
	var children int
	allowed := &w.cells
	switch {
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		children, err = w.decoder.DecodeMapLen()
		children *= 2
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		if children, err = w.decoder.DecodeArrayLen(); depth != cellDepth {
			allowed = &w.items
		}
	case msgpcode.IsString(code):
		return w.skipText()
	case msgpcode.IsBin(code) || msgpcode.IsExt(code):
		return errors.New("it holds binary data")
	default:
		return w.decoder.Skip()
	}
	switch *allowed -= children; {
	case err != nil:
		return err
	case depth > cellDepth:
		return errTooDeep
	case children > w.rest.Len():
		return errCutOff
	case *allowed < 0:
		return errTooMany
	}
	for range children {
		if err := w.walk(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func (w *shapeWalker) skipText() error {
	size, err := w.decoder.DecodeBytesLen()
	if err != nil {
		return err
	}
	if size > w.rest.Len() {
		return errCutOff
	}
	_, err = w.rest.Seek(int64(size), io.SeekCurrent)
	return err
}
