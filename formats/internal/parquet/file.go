// Package parquet reads and writes flat Parquet tables.
//
// It takes the Thrift structures, bit packing and encoders from parquet-go, but walks and decodes
// pages itself. The library's reader decodes a whole page at once, which for pages of a million
// values falls out of the cache; it allocates what damaged headers claim; and it would triple the
// size of the WebAssembly module. Here a column is a cursor that yields a block of rows at a time.
package parquet

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// Format reads Parquet files.
var Format = reader.Format{Name: "parquet", Detect: detect, Sheet: open}

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	headerKey      = "perfloom" // its value is the native header in base64, since Thrift strings are UTF-8
	maxFooter      = 64 << 20
	maxRows        = 1 << 42
)

func detect(f *input.File) bool {
	// What follows the magic is Thrift, which tells it from a text whose first word is PARENT.
	return bytes.HasPrefix(f.Head, []byte(magic)) && (len(f.Head) == 4 || f.Head[4] < ' ' && f.Head[4] != '\t' || f.Head[4] == '&') ||
		bytes.HasPrefix(f.Head, []byte(encryptedMagic)) && len(f.Head) > 7 && f.Head[7] == 0
}

// A file is an open footer.
type file struct {
	*input.File
	leaves []leaf
	end    int64 // of the column data
}

func open(ctx context.Context, from *input.File, _ reader.Options) (*tabular.Sheet, error) {
	f := &file{File: from}
	meta, err := f.readFooter(ctx)
	if err != nil {
		return nil, err
	}
	sheet := &tabular.Sheet{Name: f.Name, Budget: input.NewBudget(from), Decimal: '.'}
	for _, pair := range meta.KeyValues {
		if pair.Key == headerKey {
			encoded, err := base64.StdEncoding.DecodeString(pair.Value)
			if err != nil {
				return nil, input.Damaged(f.Name, "header", "it is not base64")
			}
			if sheet.Header, err = native.DecodeHeader(f.File, encoded); err != nil {
				return nil, err
			}
		}
	}
	sheet.Annex = func(ctx context.Context) ([]byte, error) { return sheet.Header.ReadAnnex(ctx, from, f.end) }
	chunks, err := f.readSchema(meta.Schema, sheet)
	if err != nil {
		return nil, err
	}
	if h := sheet.Header; h != nil && h.Absent != nil {
		f.leaves = slices.DeleteFunc(f.leaves, func(l leaf) bool { return slices.Contains(h.Absent, l.Name) })
		sheet.Columns = slices.DeleteFunc(sheet.Columns, func(c tabular.Column) bool { return slices.Contains(h.Absent, c.Name) })
	}
	var rows int64
	for i, group := range meta.RowGroups {
		if len(group.Columns) != chunks || group.Rows < 0 || group.Rows > maxRows-rows {
			return nil, input.Damaged(f.Name, input.Place("row group", int64(i+1)), "it does not match the schema")
		}
		if group.Rows > 0 {
			part, err := f.part(group, i, rows)
			if err != nil {
				return nil, err
			}
			sheet.Parts = append(sheet.Parts, part)
		}
		rows += group.Rows
	}
	if rows != meta.Rows {
		return nil, input.Damaged(f.Name, "footer", fmt.Sprintf("it promises %s, but its row groups have %s", input.Count(meta.Rows, "row"), input.Number(rows)))
	}
	return sheet, nil
}

func (f *file) readFooter(ctx context.Context) (*footer, error) {
	content, err := f.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	size := content.Size()
	tail := make([]byte, min(size, 64<<10)) // most footers fit, which saves a read
	if err := content.Fill(tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	encrypted := &model.InputError{Problem: model.ProblemUnsupported, File: f.Name, Cause: "the Parquet file is encrypted", Remedy: "Write it again without encryption."}
	switch ends := bytes.HasSuffix(tail, []byte(magic)); {
	case bytes.HasSuffix(tail, []byte(encryptedMagic)):
		return nil, encrypted
	case !ends && size <= int64(len(tail)) && !bytes.HasPrefix(tail, []byte(magic)):
		return nil, &model.InputError{Problem: model.ProblemUnknown, File: f.Name, Cause: "it is not a Parquet file"}
	case !ends || size < 12:
		return nil, input.Truncated(f.Name, input.Place("byte", size), "the Parquet footer is missing")
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-8:]))
	if f.end = size - 8 - length; f.end < int64(len(magic)) {
		return nil, input.Damaged(f.Name, "footer", "it claims to be longer than the file")
	}
	if length > maxFooter {
		return nil, &model.InputError{
			Problem: model.ProblemTooLarge, File: f.Name,
			Cause: "the Parquet footer is over " + input.Size(maxFooter), Remedy: "Write the file with fewer, larger row groups.",
		}
	}
	const bytesPerByte = 7 // once it is decoded
	if err := f.Afford(bytesPerByte * length); err != nil {
		return nil, err
	}
	encoded := make([]byte, length)
	if start := int64(len(tail)) - 8 - length; start >= 0 {
		copy(encoded, tail[start:])
	} else if err := content.Fill(encoded, f.end); err != nil {
		return nil, err
	}
	var meta footer
	if _, err := decodeThrift(encoded, &meta); err != nil {
		return nil, input.Damaged(f.Name, "footer", "it cannot be decoded")
	}
	if meta.Encrypted.Valid {
		return nil, encrypted
	}
	return &meta, nil
}

func (f *file) part(group rowGroup, index int, firstRow int64) (tabular.Part, error) {
	part := tabular.Part{File: f.Name, Rows: group.Rows}
	for i := range f.leaves {
		l := &f.leaves[i]
		chunk := &group.Columns[l.chunk]
		if chunk.Path != "" {
			return part, &model.InputError{
				Problem: model.ProblemUnsupported, File: f.Name,
				Cause: "it only describes rows that are in other Parquet files", Remedy: "Open their folder instead.",
			}
		}
		if start := chunk.Meta.start(); chunk.Meta.Values != group.Rows || start < int64(len(magic)) || chunk.Meta.Size <= 0 || chunk.Meta.Size > f.end-start {
			return part, input.Damaged(f.Name, input.Place("row group", int64(index+1)), "column "+input.Quote(l.Name)+" has an impossible place or length")
		}
		part.Stats = append(part.Stats, l.stats(chunk.Meta.Statistics))
	}
	part.Scan = func(ctx context.Context, requests []tabular.Request, _ *input.Notes, visit func(*tabular.Block) error) error {
		return f.scan(ctx, group, index, firstRow, requests, visit)
	}
	return part, nil
}

func (m *chunkMeta) start() int64 {
	if m.DictionaryOffset > 0 && m.DictionaryOffset < m.DataOffset {
		return m.DictionaryOffset
	}
	return m.DataOffset
}

func (f *file) scan(ctx context.Context, group rowGroup, index int, firstRow int64, requests []tabular.Request, visit func(*tabular.Block) error) error {
	content, err := f.OpenAt(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	cursors := make([]*cursor, len(requests))
	var held int64
	hold := func(bytes int) error {
		held += int64(bytes)
		return f.Hold(held, int64(bytes))
	}
	for i, request := range requests {
		l := &f.leaves[request.Column]
		cursors[i] = newCursor(content, l, &group.Columns[l.chunk].Meta, request.Parse, len(requests))
		cursors[i].pages.hold = hold
		defer cursors[i].release()
	}
	block := tabular.Block{Vectors: make([]tabular.Vector, len(requests)), Unit: "row"}
	for done := int64(0); done < group.Rows; done += int64(block.Len) {
		if err := ctx.Err(); err != nil {
			return err
		}
		block.Len, block.First = int(min(tabular.BlockRows, group.Rows-done)), firstRow+done+1
		for i, c := range cursors {
			if err := c.read(f.Name, &block.Vectors[i], block.Len); err != nil {
				return f.explain(err, index, c.leaf)
			}
		}
		if err := visit(&block); err != nil {
			return err
		}
	}
	return nil
}
