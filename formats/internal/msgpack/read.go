package msgpack

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// Format reads perfloom's msgpack files.
var Format = reader.Format{
	Name:   "msgpack",
	Detect: func(f *input.File) bool { return bytes.HasPrefix(f.Head, []byte(magic)) },
	Sheet:  open,
}

var sheetTypes = map[native.Type]tabular.Type{
	native.Int32: tabular.Int, native.Int64: tabular.Int, native.Uint64: tabular.Uint, native.Float64: tabular.Float, native.String: tabular.Text,
}

type file struct {
	*input.File
	index
	end int64 // of the blocks
}

func open(ctx context.Context, from *input.File, _ reader.Options) (*tabular.Sheet, error) {
	content, err := from.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	f := &file{File: from}
	sheet := &tabular.Sheet{Name: f.Name, Budget: input.NewBudget(from), Decimal: '.'}
	if sheet.Header, err = f.readHeader(content); err != nil {
		return nil, err
	}
	if err := f.readIndex(content); err != nil {
		return nil, err
	}
	sheet.Annex = func(ctx context.Context) ([]byte, error) { return sheet.Header.ReadAnnex(ctx, from, f.end) }
	for _, c := range f.Columns {
		sheet.Columns = append(sheet.Columns, tabular.Column{Name: scan.UTF8([]byte(c.Name)), Type: sheetTypes[c.Type]})
	}
	var rows int64
	for i, g := range f.Groups {
		firstRow := rows
		part := tabular.Part{File: f.Name, Rows: int64(g.Rows)}
		for c, b := range g.Blocks {
			isInteger := sheet.Columns[c].Type == tabular.Int || sheet.Columns[c].Type == tabular.Uint
			low, high := int64(b.Min), int64(b.Max)
			part.Stats = append(part.Stats, tabular.Stats{Complete: isInteger && b.Missing == 0, Bounded: isInteger && low >= 0 && low <= high, Min: low, Max: high})
		}
		part.Scan = func(ctx context.Context, requests []tabular.Request, _ *input.Notes, visit func(*tabular.Block) error) error {
			return f.scan(ctx, i, firstRow, requests, visit)
		}
		sheet.Parts, rows = append(sheet.Parts, part), rows+part.Rows
	}
	return sheet, nil
}

func (f *file) readFrame(content *input.Random, offset, length int64, place string) ([]byte, error) {
	if length > maxIndex {
		return nil, input.Damaged(f.Name, place, "it claims to be over "+input.Size(maxIndex))
	}
	data := make([]byte, length)
	if err := content.Fill(data, offset); err != nil {
		return nil, err
	}
	payload, ok := native.Unframe(data)
	if !ok {
		return nil, input.Damaged(f.Name, place, "it fails its checksum")
	}
	return payload, nil
}

func (f *file) readHeader(content *input.Random) (*native.Header, error) {
	start := make([]byte, min(int64(len(magic)+native.FrameStart), content.Size()))
	if err := content.Fill(start, 0); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(start, []byte(magic)) {
		return nil, &model.InputError{Problem: model.ProblemUnknown, File: f.Name, Cause: "it is not a msgpack file that perfloom wrote"}
	}
	length := native.FrameLength(start[len(magic):])
	if int64(len(magic))+max(length, native.FrameStart) > content.Size() {
		return nil, input.Truncated(f.Name, input.Place("byte", content.Size()), "it ends inside its header")
	}
	payload, err := f.readFrame(content, int64(len(magic)), length, "header")
	if err != nil {
		return nil, err
	}
	return native.DecodeHeader(f.File, payload)
}

func (f *file) readIndex(content *input.Random) error {
	trailer := make([]byte, trailerSize)
	indexEnd := content.Size() - trailerSize // not negative, since there is a header
	if err := content.Fill(trailer, indexEnd); err != nil {
		return err
	}
	payload, ok := native.Unframe(trailer)
	if !ok {
		return input.Truncated(f.Name, input.Place("byte", content.Size()), "its end marker is missing")
	}
	if f.end = int64(binary.BigEndian.Uint64(payload)); f.end < 0 || f.end > indexEnd {
		return input.Damaged(f.Name, "index", "some of the file before it is missing")
	}
	payload, err := f.readFrame(content, f.end, indexEnd-f.end, "index")
	if err != nil {
		return err
	}
	if native.Unmarshal(payload, &f.index) != nil || !f.isValid() {
		return input.Damaged(f.Name, "index", "it is invalid")
	}
	return nil
}

func (f *file) isValid() bool {
	if len(f.Columns) > tabular.MaxColumns || !slices.Contains([]native.Compression{native.None, native.Snappy, native.Zstd}, f.Compression) {
		return false
	}
	for _, c := range f.Columns {
		if _, ok := sheetTypes[c.Type]; !ok {
			return false
		}
	}
	for _, g := range f.Groups {
		if g.Rows <= 0 || g.Rows > maxGroupRows || len(g.Blocks) != len(f.Columns) {
			return false
		}
		for _, b := range g.Blocks {
			if b.Offset < 0 || b.Offset > f.end || b.Length < 0 || b.Length > 2*native.MaxBlock || int64(b.Length) > f.end-b.Offset ||
				!slices.Contains([]int{0, 1, 2, 4, 8}, b.Width) || b.Missing < 0 || b.Unpacked < g.Rows*b.Width+b.bitmapSize(g.Rows) {
				return false
			}
		}
	}
	return true
}

func (b *block) bitmapSize(rows int) int {
	if b.Missing == 0 {
		return 0
	}
	return (rows + 7) / 8
}
