package native

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

func snappySamples() [][]byte {
	random := rand.New(rand.NewPCG(1, 1))
	var addresses, noise, repeats []byte
	for i := range uint64(20_000) {
		addresses = binary.LittleEndian.AppendUint64(addresses, 0x7f00_0000_0000+i%3<<20+8*i+random.Uint64N(2)<<33)
		noise = binary.LittleEndian.AppendUint32(noise, random.Uint32())
	}
	for period := 1; period < 20; period++ {
		repeats = append(repeats, bytes.Repeat(noise[100*period:][:period], 1+random.IntN(40))...)
	}
	return [][]byte{{}, {7}, addresses, noise, repeats, append(noise, noise[:500]...)}
}

func TestUnsnappyUndoesTheLibrarysEncoders(t *testing.T) {
	var buffer []byte
	for i, want := range snappySamples() {
		for _, encode := range []func(dst, src []byte) []byte{s2.EncodeSnappy, s2.EncodeSnappyBest} {
			var err error
			if buffer, err = unsnappy(buffer, encode(nil, want), len(want)); err != nil || !bytes.Equal(buffer, want) {
				t.Errorf("sample %d: got %d bytes for %d, and %v", i, len(buffer), len(want), err)
			}
		}
	}
}

func FuzzUnsnappy(f *testing.F) {
	for _, sample := range snappySamples() {
		packed := s2.EncodeSnappy(nil, sample[:min(len(sample), 400)])
		f.Add(packed)
		f.Add(packed[:len(packed)-1])
	}
	f.Add([]byte{6, 4, 'a', 'b', 15, 2, 0, 0, 0}) // a four-byte offset
	f.Add([]byte{5, 0, 'a', 1, 0})                // an offset of 0
	f.Add([]byte{9, 0, 'a', 17, 9})               // a copy from before the start
	f.Fuzz(func(t *testing.T, packed []byte) {
		size, err := snappy.DecodedLen(packed)
		if err != nil || size > 1<<16 {
			return
		}
		want, wantErr := snappy.DecodeStrict(nil, packed)
		got, err := unsnappy(nil, packed, size)
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Errorf("got %x and %v, but the library gives %x and %v", got, err, want, wantErr)
		}
	})
}
