package formats

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/native"
)

func TestAMillionHeapBlocksSurviveConversion(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector and in wasm")
	}
	random := rand.New(rand.NewPCG(1, 2))
	data := &openText(t, sampleCSV(5)).Data
	trace := data.Trials[0].Accesses
	trace.Objects = append(make([]model.Object, 0, 1e6+1), model.Object{Name: "early", Born: math.MinInt64, Freed: math.MaxInt64 - 1})
	sites := []string{"a.c:1", "b.f90:22", ""}
	for i := range int64(1e6) {
		trace.Objects = append(trace.Objects, model.Object{
			Site: sites[i%3], Heap: true, Address: 0x7f0000000000 + 16*random.Uint64N(1<<24), Size: 8 << random.IntN(6),
			Thread: random.Int32N(8), Born: 40 * i, Freed: []int64{40*i + random.Int64N(1000), model.NeverFreed}[i%2],
		})
	}
	trace.Code = map[uint64]model.SourceLine{math.MaxUint64: {Function: "clear_page"}}
	for i := range 1000 {
		trace.Code[uint64(i*7)] = model.SourceLine{Function: fmt.Sprint("f", i/10), File: "/src/a.c", Line: i}
	}
	for format := range writers {
		file := convert(t, data, WriteOptions{Format: format})
		got := openText(t, file).Trials[0].Accesses
		if !slices.Equal(got.Objects, trace.Objects) || !maps.Equal(got.Code, trace.Code) || len(file) > 12<<20 {
			t.Errorf("%s: the symbols differ, or take too much at %d bytes", format, len(file))
		}
	}
}

func TestImpossibleSymbolsAreRefused(t *testing.T) {
	// table packs one string, "a", and then the differences.
	table := func(rows int, steps ...int64) *native.Packed {
		block := []byte("\x01a")
		for _, step := range steps {
			block = binary.AppendVarint(block, step)
		}
		return &native.Packed{Rows: rows, Strings: 1, Unpacked: len(block), Block: native.Zstd.Pack(block)}
	}
	decode := func(h native.Header) error {
		h.Version, h.Kind = 1, native.KindAccesses
		_, err := native.DecodeHeader(anyFile(t), must(native.Marshal(h)))
		return err
	}
	if err := decode(native.Header{Objects: table(1, 0, 0, 1, 64, 8, 0, 0, 0), Code: table(1, 5, 0, 0, 9)}); err != nil {
		t.Fatal(err)
	}
	for _, objects := range []*native.Packed{
		table(1, 1, 0, 1, 64, 8, 0, 0, 0),  // no such string
		table(1, 0, 0, 1, -4, 8, 0, 0, 0),  // past the last address
		table(1, 0, 0, 1, 64, 8, -1, 0, 0), // a negative thread
		table(1, 0, 0, 1, 64, 8, 0, 0),     // a column short
		table(1<<40, 0),
	} {
		wantError(t, decode(native.Header{Objects: objects}), model.ProblemDamaged, "in, header: the file is damaged: in the table of objects")
	}
	wantError(t, decode(native.Header{Code: table(2, 5, 0, 0, 0, 0, 0, 1, 1)}), model.ProblemDamaged, "source lines")

	data := &openText(t, sampleCSV(5)).Data
	data.Trials[0].Accesses.Objects = []model.Object{{Name: "x", Thread: -1}}
	_, err := Write(t.Context(), io.Discard, data, WriteOptions{Format: "parquet"})
	wantError(t, err, model.ProblemDamaged, "the object `x`")
}
