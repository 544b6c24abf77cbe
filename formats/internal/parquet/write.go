package parquet

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/perfloom/perfloom/formats/internal/native"
)

const groupRows = 1 << 18

var physicalTypes = map[native.Type]format.Type{
	native.Int32: format.Int32, native.Int64: format.Int64, native.Uint64: format.Int64,
	native.Float64: format.Double, native.String: format.ByteArray,
}

// Write stores content as a plain table, with its header in the footer.
func Write(ctx context.Context, w io.Writer, c *native.Content, opts native.Options) error {
	meta, err := newFooter(c)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, magic); err != nil {
		return err
	}
	offset := int64(len(magic))
	encode := func(column native.Column, values native.Values) (*encodedChunk, error) {
		return encodeChunk(column, values, opts.Compression)
	}
	err = native.Encode(ctx, c, groupRows, opts, encode, func(rows int, chunks []*encodedChunk) error {
		group := format.RowGroup{NumRows: int64(rows), FileOffset: offset, Ordinal: int16(min(len(meta.RowGroups), 1<<15-1))}
		for _, chunk := range chunks {
			if chunk.meta.DataPageOffset > 0 {
				chunk.meta.DictionaryPageOffset = offset
			}
			chunk.meta.DataPageOffset += offset
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk.meta})
			group.TotalByteSize += chunk.meta.TotalUncompressedSize
			group.TotalCompressedSize += chunk.meta.TotalCompressedSize
			offset += chunk.meta.TotalCompressedSize
			if _, err := w.Write(chunk.pages); err != nil {
				return err
			}
		}
		meta.RowGroups, meta.NumRows = append(meta.RowGroups, group), meta.NumRows+int64(rows)
		return nil
	})
	if err != nil {
		return err
	}
	for _, part := range [][]byte{c.Padding(offset), c.Annex} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	encoded, err := thrift.Marshal(&protocol, meta)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), magic...))
	return err
}

func newFooter(c *native.Content) (*format.FileMetaData, error) {
	header, err := native.Marshal(c.Header)
	meta := &format.FileMetaData{
		Version: 2, CreatedBy: "perfloom version 1.0.0", // the form that other readers parse; it follows the writer, not the release
		Schema:           []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(c.Columns)))}},
		RowGroups:        []format.RowGroup{},
		KeyValueMetadata: []format.KeyValue{{Key: headerKey, Value: base64.StdEncoding.EncodeToString(header)}},
	}
	for _, column := range c.Columns {
		e := format.SchemaElement{Name: column.Name, Type: thrift.New(physicalTypes[column.Type]), RepetitionType: thrift.New(format.Required)}
		if column.Optional {
			e.RepetitionType.Set(format.Optional)
		}
		switch column.Type {
		case native.Uint64:
			e.ConvertedType, e.LogicalType.Value = thrift.New(deprecated.Uint64), &format.IntType{BitWidth: 64}
		case native.String:
			e.ConvertedType, e.LogicalType.Value = thrift.New(deprecated.UTF8), &format.StringType{}
		}
		meta.Schema = append(meta.Schema, e)
		meta.ColumnOrders = append(meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	return meta, err
}
