package native

import (
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Compression is how blocks of values are packed.
type Compression string

// The compressions that are written.
const (
	None   Compression = "none"
	Snappy Compression = "snappy"
	Zstd   Compression = "zstd"
)

// MaxBlock bounds the unpacked size of a Parquet page or a msgpack block.
const MaxBlock = 256 << 20

// ErrBlock reports a block that does not unpack to its stated size.
var ErrBlock = errors.New("a compressed block does not unpack")

// The options are constants that the library accepts, so creating these cannot fail.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
		return encoder
	})
	quickZstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithEncoderLevel(zstd.SpeedFastest))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxBlock))
		return decoder
	})
)

// Pack compresses a block. The result may be src itself.
func (c Compression) Pack(src []byte) []byte {
	switch c {
	case Snappy:
		return s2.EncodeSnappy(nil, src)
	case Zstd:
		return zstdEncoder().EncodeAll(src, nil)
	}
	return src
}

// Unpack decompresses a block of known size into buffer, which it grows if need be.
func (c Compression) Unpack(buffer, src []byte, size int) ([]byte, error) {
	// Neither format can expand a byte further than this, which stops a tiny file from claiming a huge block.
	const snappyRatio, zstdRatio = 32, 1 << 15
	var err error
	switch {
	case size < 0 || size > MaxBlock:
		err = ErrBlock
	case c == None:
		buffer = append(buffer[:0], src...)
	case c == Snappy && size <= snappyRatio*len(src) && runtime.GOARCH == "wasm":
		buffer, err = unsnappy(buffer, src, size)
	case c == Snappy && size <= snappyRatio*len(src):
		if stated, _ := s2.DecodedLen(src); stated != size {
			return buffer, ErrBlock
		}
		buffer, err = s2.Decode(Room(buffer, size), src)
	case c == Zstd && size <= zstdRatio*len(src):
		buffer, err = zstdDecoder().DecodeAll(src, Room(buffer, size)[:0])
	default:
		err = ErrBlock
	}
	if err != nil || len(buffer) != size {
		return buffer, ErrBlock
	}
	return buffer, nil
}

// Room returns a buffer of the size with spare capacity, which vectorised decoders may read or write past the end.
func Room(buffer []byte, size int) []byte { return slices.Grow(buffer[:0], size+64)[:size] }
