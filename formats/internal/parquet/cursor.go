package parquet

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// A cursor yields the rows of one column chunk.
type cursor struct {
	leaf  *leaf
	parse func([]byte) (uint64, tabular.State)
	pages pages

	dictionary tabular.Vector // already converted, so text is parsed once
	left       int            // rows of the current page
	levels     runs
	hasLevels  bool
	present    []bool
	values
}

// Cursors keep their buffers between row groups, so that a scan allocates almost nothing.
var cursors = sync.Pool{New: func() any { return new(cursor) }}

func newCursor(from *input.Random, l *leaf, chunk *chunkMeta, parse func([]byte) (uint64, tabular.State), columns int) *cursor {
	c := cursors.Get().(*cursor)
	c.leaf, c.parse, c.left = l, parse, 0
	c.dictionary.Reset(0)
	p := &c.pages
	p.from, p.codec, p.window, p.largest = from, chunk.Codec, nil, 0
	p.next, p.end = chunk.start(), chunk.start()+chunk.Size
	p.readSize = input.ReadSize / int64(1+columns/16)
	return c
}

func (c *cursor) release() {
	c.leaf, c.parse, c.pages.from, c.pages.hold = nil, nil, nil, nil
	cursors.Put(c)
}

// read fills v with the next n rows.
func (c *cursor) read(file string, v *tabular.Vector, n int) (err error) {
	defer input.Recover(file, &err)
	v.Reset(n)
	for at := 0; at < n; {
		for c.left == 0 {
			if err := c.nextPage(); err != nil {
				return err
			}
		}
		rows := min(n-at, c.left)
		count, err := c.readLevels(rows)
		if err != nil {
			return err
		}
		if count > 0 {
			if err := c.decode(v, at, count); err != nil {
				return err
			}
		}
		if count < rows {
			spread(v, at, count, c.present)
		}
		at, c.left = at+rows, c.left-rows
	}
	return nil
}

// readLevels returns how many of the next rows have a value. Unless all do, c.present says which.
func (c *cursor) readLevels(rows int) (count int, err error) {
	if !c.hasLevels {
		return rows, nil
	}
	c.present = slices.Grow(c.present[:0], rows)[:rows]
	for at := 0; at < rows; {
		n, levels, err := c.levels.take(rows - at)
		if err != nil {
			return 0, err
		}
		if n == rows && levels == nil && c.levels.value == 1 {
			return rows, nil
		}
		for i := range n {
			level := c.levels.value
			if levels != nil {
				level = levels[i]
			}
			if level > 1 {
				return 0, errValues
			}
			c.present[at+i] = level == 1
			count += int(level)
		}
		at += n
	}
	return count, nil
}

// spread moves count values that start at a row to the rows that are present.
func spread(v *tabular.Vector, at, count int, present []bool) {
	v.Mark(at+len(present)-1, tabular.Present) // makes room for the states; this row holds no value yet
	values, states := v.Values[at:], v.States[at:]
	for row := len(present) - 1; row >= 0; row-- {
		if present[row] {
			count--
			values[row], states[row] = values[count], states[count]
		} else {
			values[row], states[row] = 0, tabular.Missing
		}
	}
}

func (c *cursor) nextPage() error {
	header, body, err := c.pages.read()
	if err != nil {
		return err
	}
	size := int(header.UncompressedPageSize)
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		if body, err = c.pages.unpack(body, size); err != nil {
			return err
		}
		return c.readDictionary(body, int(header.DictionaryPageHeader.V.NumValues))
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		if body, err = c.pages.unpack(body, size); err != nil {
			return err
		}
		return c.startV1(&header.DataPageHeader.V, body)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return c.startV2(&header.DataPageHeaderV2.V, body, size)
	case header.Type == format.IndexPage:
		return nil
	}
	return errPageHeader
}

func (c *cursor) readDictionary(body []byte, count int) error {
	// Each value takes at least a byte of the page, and eight here.
	if count < 0 || count > len(body) {
		return errPageHeader
	}
	if count > 1<<25 {
		return errPageSize
	}
	c.dictionary.Reset(count)
	if err := c.start(format.Plain, body); err != nil {
		return err
	}
	return c.decode(&c.dictionary, 0, count)
}

func (c *cursor) startV1(header *format.DataPageHeader, body []byte) error {
	if c.hasLevels = c.leaf.optional; c.hasLevels {
		if header.DefinitionLevelEncoding != format.RLE {
			return unsupportedError("the obsolete BIT_PACKED levels")
		}
		levels, rest, ok := cutPrefixed(body)
		if !ok {
			return errValues
		}
		c.levels.reset(levels, 1)
		body = rest
	}
	return c.startRows(header.NumValues, header.Encoding, body)
}

// cutPrefixed splits off the bytes that follow a 32-bit length.
func cutPrefixed(data []byte) (value, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	n := uint64(binary.LittleEndian.Uint32(data))
	if data = data[4:]; n > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:n], data[n:], true
}

func (c *cursor) startV2(header *format.DataPageHeaderV2, body []byte, size int) (err error) {
	skip, levels := int(header.RepetitionLevelsByteLength), int(header.DefinitionLevelsByteLength)
	if skip < 0 || levels < 0 || skip+levels > min(len(body), size) {
		return errPageHeader
	}
	c.hasLevels = c.leaf.optional && (levels > 0 || header.NumNulls > 0)
	c.levels.reset(body[skip:skip+levels], 1)
	body = body[skip+levels:]
	if compressed, stated := header.IsCompressed.Get(); compressed || !stated {
		if body, err = c.pages.unpack(body, size-skip-levels); err != nil {
			return err
		}
	}
	return c.startRows(header.NumValues, header.Encoding, body)
}

func (c *cursor) startRows(rows int32, encoding format.Encoding, body []byte) error {
	if rows < 0 {
		return errPageHeader
	}
	c.left = int(rows)
	if len(body) == 0 { // only nulls, so any encoding is as good as another
		encoding = format.Plain
	}
	return c.start(encoding, body)
}
