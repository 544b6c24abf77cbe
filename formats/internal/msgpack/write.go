package msgpack

import (
	"context"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/perfloom/perfloom/formats/internal/native"
)

type encodedBlock struct {
	block
	frame []byte
}

// Write stores content as blocks of columns.
func Write(ctx context.Context, w io.Writer, c *native.Content, opts native.Options) error {
	header, err := native.Marshal(c.Header)
	if err != nil {
		return err
	}
	start := append([]byte(magic), native.Frame(header)...)
	if _, err := w.Write(start); err != nil {
		return err
	}
	offset := int64(len(start))
	all := index{Compression: opts.Compression}
	for _, from := range c.Columns {
		all.Columns = append(all.Columns, column{from.Name, from.Type})
	}
	encode := func(from native.Column, values native.Values) (encodedBlock, error) {
		return encodeBlock(from, values, opts.Compression)
	}
	err = native.Encode(ctx, c, groupRows, opts, encode, func(rows int, blocks []encodedBlock) error {
		g := group{Rows: rows}
		for _, b := range blocks {
			b.Offset, b.Length = offset, len(b.frame)
			g.Blocks, offset = append(g.Blocks, b.block), offset+int64(b.Length)
			if _, err := w.Write(b.frame); err != nil {
				return err
			}
		}
		all.Groups = append(all.Groups, g)
		return nil
	})
	if err != nil {
		return err
	}
	padding := c.Padding(offset)
	if padding != nil {
		padding = native.Frame(padding)
	}
	for _, part := range [][]byte{padding, c.Annex} {
		if _, err := w.Write(part); err != nil {
			return err
		}
		offset += int64(len(part))
	}
	encoded, err := native.Marshal(all)
	if err != nil {
		return err
	}
	_, err = w.Write(append(native.Frame(encoded), native.Frame(binary.BigEndian.AppendUint64(nil, uint64(offset)))...))
	return err
}

// encodeBlock overwrites the values.
func encodeBlock(from native.Column, values native.Values, compression native.Compression) (b encodedBlock, err error) {
	numbers := values.Bits
	present := values.Present()
	b.Missing = len(numbers) - len(present)
	if from.Type != native.String && from.Type != native.Float64 && len(present) > 0 {
		b.Min, b.Max = native.Range(present, from.Type)
	}
	order := from.Type
	if b.Delta = from.Shape == native.Ascending && len(numbers) > 1; b.Delta {
		b.Start, order = numbers[0]-(numbers[1]-numbers[0]), native.Int64 // so that even steps take no bytes
		last := b.Start
		for i, value := range numbers {
			numbers[i], last = value-last, value
		}
	}
	low, high := native.Range(numbers, order)
	if b.Width = []int{0, 1, 2, 4, 4, 8, 8, 8, 8}[(bits.Len64(high-low)+7)/8]; b.Width < 8 {
		b.Base = low
		for i := range numbers {
			numbers[i] -= low
		}
	}
	payload := native.AppendNarrow(nil, numbers, b.Width)
	if b.Missing > 0 {
		bitmap := make([]byte, (len(numbers)+7)/8)
		for row, missing := range values.Missing {
			if missing {
				bitmap[row/8] |= 1 << (row % 8)
			}
		}
		payload = append(payload, bitmap...)
	}
	if from.Type == native.String {
		strings, err := native.Marshal(values.Strings)
		if err != nil {
			return b, err
		}
		payload = append(payload, strings...)
	}
	b.Unpacked, b.frame = len(payload), native.Frame(compression.Pack(payload))
	return b, nil
}
