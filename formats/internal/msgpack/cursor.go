package msgpack

import (
	"context"
	"sync"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// A cursor yields the rows of one block.
type cursor struct {
	block
	stored, unpacked []byte // storage, kept between groups

	values, bitmap []byte
	isText         bool
	strings        tabular.Vector // already converted
	last           uint64
}

var cursors = sync.Pool{New: func() any { return new(cursor) }}

func (f *file) scan(ctx context.Context, index int, firstRow int64, requests []tabular.Request, visit func(*tabular.Block) error) error {
	content, err := f.OpenAt(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	g := f.Groups[index]
	damaged := func(request tabular.Request, what string) error {
		return input.Damaged(f.Name, input.Place("byte", g.Blocks[request.Column].Offset), "a block of column "+input.Quote(f.Columns[request.Column].Name)+" "+what)
	}
	open := make([]*cursor, len(requests))
	var held int64
	for i, request := range requests {
		size := int64(g.Blocks[request.Column].Unpacked)
		held += size
		if err := f.Hold(held, size); err != nil {
			return err
		}
		c := cursors.Get().(*cursor)
		defer cursors.Put(c)
		open[i], c.block, c.isText = c, g.Blocks[request.Column], f.Columns[request.Column].Type == native.String
		c.stored = native.Room(c.stored, c.Length)
		if err := content.Fill(c.stored, c.Offset); err != nil {
			return err
		}
		payload, ok := native.Unframe(c.stored)
		if !ok {
			return damaged(request, "fails its checksum")
		}
		if !c.start(payload, f.Compression, g.Rows, request) {
			return damaged(request, "cannot be decoded")
		}
	}
	rows := tabular.Block{Vectors: make([]tabular.Vector, len(requests)), Unit: "row"}
	for done := 0; done < g.Rows; done += rows.Len {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows.Len, rows.First = min(tabular.BlockRows, g.Rows-done), firstRow+int64(done)+1
		for i, c := range open {
			if !c.read(&rows.Vectors[i], done, rows.Len) {
				return damaged(requests[i], "refers to a string that it lacks")
			}
		}
		if err := visit(&rows); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) start(payload []byte, compression native.Compression, rows int, request tabular.Request) bool {
	var err error
	if c.unpacked, err = compression.Unpack(c.unpacked, payload, c.Unpacked); err != nil {
		return false
	}
	valuesEnd := rows * c.Width
	bitmapEnd := valuesEnd + c.bitmapSize(rows)
	c.values, c.bitmap, c.last = c.unpacked[:valuesEnd], c.unpacked[valuesEnd:bitmapEnd], c.Start
	if !c.isText {
		return true
	}
	var strings []string
	if native.Unmarshal(c.unpacked[bitmapEnd:], &strings) != nil {
		return false
	}
	c.strings.Reset(len(strings))
	for i, text := range strings {
		var state tabular.State
		if c.strings.Values[i], state = request.Parse([]byte(text)); state != tabular.Present {
			c.strings.Mark(i, state)
		}
	}
	return true
}

func (c *cursor) read(v *tabular.Vector, from, n int) bool {
	v.Reset(n)
	values, base := v.Values, c.Base
	native.Widen(values, c.values[from*c.Width:], c.Width)
	if c.Delta {
		last := c.last
		for i, step := range values {
			last += base + step
			values[i] = last
		}
		c.last = last
	} else if base != 0 {
		for i := range values {
			values[i] += base
		}
	}
	for i := 0; c.isText && i < n; i++ {
		index := values[i]
		if index >= uint64(len(c.strings.Values)) {
			return false
		}
		if values[i] = c.strings.Values[index]; len(c.strings.States) > 0 {
			v.Mark(i, c.strings.States[index])
		}
	}
	for i := 0; len(c.bitmap) > 0 && i < n; i++ {
		if row := from + i; c.bitmap[row/8]>>(row%8)&1 != 0 {
			v.Mark(i, tabular.Missing)
		}
	}
	return true
}
