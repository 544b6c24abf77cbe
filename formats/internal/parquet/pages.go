package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// maxPageHeader leaves room for statistics of long strings.
const maxPageHeader = 16 << 20

// pages reads a column chunk a page at a time. Every slice it returns has spare capacity (see native.Room).
type pages struct {
	from      *input.Random
	next, end int64 // the bytes of the chunk that have not been fetched
	codec     format.CompressionCodec
	readSize  int64
	// hold is told by how much a page is larger than any before it, and may refuse it.
	hold    func(bytes int) error
	largest int

	window   []byte // fetched and not yet used
	fetched  []byte // the window's storage
	unpacked []byte
	gzip     *gzip.Reader
}

// need makes the window hold n bytes, or all that the chunk has left.
func (p *pages) need(n int) error {
	have := len(p.window)
	more := int(min(p.end-p.next, max(int64(n-have), p.readSize)))
	if have >= n || more == 0 {
		return nil
	}
	p.fetched = native.Room(p.fetched, have+more)
	copy(p.fetched, p.window)
	p.window = p.fetched
	p.next += int64(more)
	return p.from.Fill(p.window[have:], p.next-int64(more))
}

// read returns the next page as stored. It is valid until the following call.
func (p *pages) read() (header format.PageHeader, body []byte, err error) {
	for want := 256; ; want = 4 * len(p.window) {
		if err := p.need(want); err != nil {
			return header, nil, err
		}
		if len(p.window) == 0 {
			return header, nil, errShortChunk
		}
		if n, err := decodeThrift(p.window, &header); err == nil {
			p.window = p.window[n:]
			break
		}
		if p.next == p.end || len(p.window) >= maxPageHeader {
			return header, nil, errPageHeader
		}
	}
	size := int(header.CompressedPageSize)
	switch {
	case size < 0 || header.UncompressedPageSize < 0 || int64(size-len(p.window)) > p.end-p.next:
		return header, nil, errPageHeader
	case max(size, int(header.UncompressedPageSize)) > native.MaxBlock:
		return header, nil, errPageSize
	}
	if more := int(header.UncompressedPageSize) - p.largest; more > 0 {
		p.largest += more
		if err := p.hold(more); err != nil {
			return header, nil, err
		}
	}
	if len(p.window) < size {
		if err := p.need(size + 256); err != nil { // with the next header, to save a read
			return header, nil, err
		}
	}
	body, p.window = p.window[:size], p.window[size:]
	if header.CRC != 0 && crc32.ChecksumIEEE(body) != uint32(header.CRC) {
		return header, nil, errChecksum
	}
	return header, body, nil
}

func (p *pages) unpack(body []byte, size int) (_ []byte, err error) {
	const deflateRatio, lz4Ratio = 1040, 256 // the most that each can expand a byte
	switch {
	case p.codec == format.Uncompressed || size == 0 && len(body) == 0:
		return body, nil
	case p.codec == format.Snappy:
		p.unpacked, err = native.Snappy.Unpack(p.unpacked, body, size)
	case p.codec == format.Zstd:
		p.unpacked, err = native.Zstd.Unpack(p.unpacked, body, size)
	case p.codec == format.Gzip && size <= deflateRatio*len(body):
		p.unpacked = native.Room(p.unpacked, size)
		err = p.gunzip(body)
	case (p.codec == format.Lz4 || p.codec == format.Lz4Raw) && size <= lz4Ratio*len(body):
		p.unpacked = native.Room(p.unpacked, size)
		if (p.codec == format.Lz4Raw || !unpackHadoopLZ4(p.unpacked, body)) && !unpackLZ4(p.unpacked, body) {
			err = native.ErrBlock
		}
	case p.codec == format.Brotli:
		err = unsupportedError("Brotli compression")
	case p.codec == format.LZO:
		err = unsupportedError("LZO compression")
	case p.codec < 0 || p.codec > format.Lz4Raw:
		err = unsupportedError("an unknown compression")
	default:
		err = native.ErrBlock
	}
	return p.unpacked, err
}

func (p *pages) gunzip(body []byte) error {
	if p.gzip == nil {
		p.gzip = new(gzip.Reader)
	}
	if p.gzip.Reset(bytes.NewReader(body)) != nil {
		return native.ErrBlock
	}
	if _, err := io.ReadFull(p.gzip, p.unpacked); err != nil {
		return native.ErrBlock
	}
	if n, err := p.gzip.Read(make([]byte, 1)); n > 0 || !errors.Is(err, io.EOF) { // reaching the end verifies the checksum
		return native.ErrBlock
	}
	return nil
}

func unpackLZ4(dst, src []byte) bool {
	n, err := lz4.UncompressBlock(src, dst)
	return err == nil && n == len(dst)
}

// unpackHadoopLZ4 reads Spark's framing: blocks that follow their unpacked and packed lengths.
func unpackHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		size, packed := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; size > int64(len(dst)) || packed > int64(len(src)) || !unpackLZ4(dst[:size], src[:packed]) {
			return false
		}
		dst, src = dst[size:], src[packed:]
	}
	return len(dst) == 0 && len(src) == 0
}
