package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/perfloom/perfloom/core/model"
)

// maxWindow bounds the history that a decompressor allocates on a header's say-so.
const maxWindow = 256 << 20

var errWindow = errors.New("window too large")

type codec struct {
	name string
	open func(*bufio.Reader) (io.ReadCloser, error)
}

func codecOf(head []byte) *codec {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b\x08"):
		return &codec{"gzip", func(r *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }}
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		return &codec{"zstd", openZstd}
	case starts("\xfd7zXZ\x00"):
		return &codec{"xz", openXZ}
	case starts("BZh") && len(head) >= 10 && string(head[4:10]) == "1AY&SY":
		return &codec{"bzip2", func(r *bufio.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }}
	}
	return nil
}

func openZstd(r *bufio.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func openXZ(r *bufio.Reader) (io.ReadCloser, error) {
	// The first block's header follows the stream's 12 bytes. In it, the LZMA2 filter (0x21) has
	// one property byte, which encodes the dictionary's size.
	const propertyOfMaxWindow = 32
	start, _ := r.Peek(40) // a shorter file fails below
	if len(start) > 14 {
		header := start[14:min(len(start), max(14, 12+4*int(start[12])))]
		if i := bytes.LastIndex(header, []byte{0x21, 1}); i >= 0 && i+2 < len(header) && header[i+2] > propertyOfMaxWindow {
			return nil, errWindow
		}
	}
	decoder, err := xz.ReaderConfig{DictCap: 1 << 12}.NewReader(r) // grows to what the file asks for
	return io.NopCloser(decoder), err
}

func (c *codec) fail(file string, err error) error {
	if _, ok := errors.AsType[*model.InputError](err); ok || cancelled(err) {
		return err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return Truncated(file, "", "its "+c.name+" stream stops before the end")
	case errors.Is(err, errWindow), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return TooLarge(file, "", "its "+c.name+" stream needs a window of over "+Size(maxWindow), "Unpack the file first.")
	}
	return Damaged(file, "", "its "+c.name+" stream does not unpack ("+err.Error()+")")
}
