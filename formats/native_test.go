package formats

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// releasedDumps is what the files in testdata/native hold. Those files stand for users' own: never write them again.
var releasedDumps = map[string]string{
	"accesses": "map[application.name:sample machine.page_size:4096]\nmap[0:0 1:0 2:1 3:1 4:1]\n" + sampleDump(20),
	"symbols": "{counts hist.c:3 false 6295616 64 0 0 9223372036854775807}\n{ é.c:14 true 18446603336221196288 4096 3 13 19}\n" +
		"map[4198400:hist.c:21 4198404:memcpy]\n" + sampleDump(5),
	"monitor":     "trace: address, thread, op, home\n0x2010 1 R 0\n0x10fff 0 ? 3\n",
	"page-counts": "map[application.name:sample]\ncounts: {[7 7] [0 1] [5 2] [0 3]}\n",
	"table":       "map[application.name:sample]\n" + plainTable + "id uint: 0x1|0xffffffffffffffff|\n",
}

func TestNewerFilesSaySo(t *testing.T) {
	for format, write := range writers {
		for text, header := range map[string]native.Header{
			"format version 2": {Version: 2, Kind: native.KindTable},
			"kind `hologram`":  {Version: 1, Kind: "hologram"},
		} {
			content := native.OfTable(openText(t, "x,y\n1,2\n").Tables[0])
			content.Header = header
			var out bytes.Buffer
			must(0, write(t.Context(), &out, content, native.Options{Compression: native.None, Progress: func(float64) {}}))
			_, err := readAnything(t, out.String(), Options{Format: format})
			wantError(t, err, model.ProblemUnsupported, "newer perfloom")
			wantError(t, err, model.ProblemUnsupported, text)
		}
	}
}

func TestUnknownHeaderKeysAreIgnored(t *testing.T) {
	// msgpack.packb({"version": 1, "kind": "table", "flavour": [[1, "a"]]}) in Python.
	encoded := must(base64.StdEncoding.DecodeString("g6d2ZXJzaW9uAaRraW5kpXRhYmxlp2ZsYXZvdXKRkgGhYQ=="))
	if header, err := native.DecodeHeader(anyFile(t), encoded); err != nil || header.Kind != native.KindTable {
		t.Errorf("got %v, %v", header, err)
	}
}

func TestLongTraceHasPartsAndIsTheSameForAnyJobs(t *testing.T) {
	const rows = 1<<18 + 5000
	var text []byte
	text = append(text, "address,thread\n"...)
	for i := range rows {
		text = append(text, '1'+byte(i%7), '0'+byte(i/1000%10), ',', '0'+byte(i/3%5), '\n')
	}
	data := &openText(t, string(text)).Data
	for format, parts := range map[string]int{"parquet": 2, "msgpack": 2} {
		var progress []float64
		file := convert(t, data, WriteOptions{Format: format, Jobs: 3, Progress: func(done float64) { progress = append(progress, done) }})
		if !slices.IsSorted(progress) || len(progress) != parts || progress[parts-1] != 1 {
			t.Errorf("%s: progress %v", format, progress)
		}
		in := openText(t, file)
		if convert(t, &in.Data, WriteOptions{Format: format}) != file {
			t.Errorf("%s: the file depends on the jobs or the source", format)
		}
		source, i := in.Trials[0].Accesses.Source, 0
		for part := range source.Parts() {
			must(0, source.Scan(t.Context(), part, allFields, func(b *model.Batch) error {
				for row := range b.Len {
					if b.Seq[row] != int64(i) || b.Address[row] != uint64(10+i%7*10+i/1000%10) || b.Thread[row] != int32(i/3%5) {
						t.Fatalf("%s: row %d is wrong", format, i)
					}
					i++
				}
				return nil
			}))
		}
		if i != rows || source.Parts() != parts {
			t.Errorf("%s: %d rows in %d parts", format, i, source.Parts())
		}
	}
}

func TestDamagedPageFailsItsChecksum(t *testing.T) {
	file := convert(t, &openText(t, "address\n0x4142434445464748\n1\n").Data, WriteOptions{Format: "parquet", Compression: "none"})
	_, err := readAnything(t, strings.Replace(file, "HGFEDCBA", "HGFEDCBB", 1), Options{})
	wantError(t, err, model.ProblemDamaged, "in, row group 1: the file is damaged: in column `address`, a page fails its checksum")
}

func TestWriteWarnsOfColumnsLeftOut(t *testing.T) {
	for _, text := range []string{"address,latency\n1,2\n", "page,thread,count,latency\n1,2,3,4\n"} {
		warnings := must(Write(t.Context(), io.Discard, &openText(t, text).Data, WriteOptions{Format: "msgpack"}))
		wantWarnings(t, warnings, "in: left out the columns that are no part of a trace: `latency`")
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteErrors(t *testing.T) {
	several := mustOpen(t, files{"a": sampleCSV(3), "b": "x,y\n1,2\n"}.fs(), "a", "b")
	_, err := Write(t.Context(), io.Discard, &several.Data, WriteOptions{Format: "parquet"})
	wantError(t, err, model.ProblemAmbiguous, "b: it is the second of 2 trials and tables")
	_, err = Write(t.Context(), io.Discard, &model.Data{}, WriteOptions{Format: "parquet"})
	wantError(t, err, model.ProblemEmpty, "no data")

	data := &openText(t, sampleCSV(20)).Data
	for _, opts := range []WriteOptions{{Format: "csv"}, {Format: "parquet", Compression: "lz4"}} {
		if _, err := Write(t.Context(), io.Discard, data, opts); err == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
	for format := range writers {
		for _, room := range []int{0, 100, len(convert(t, data, WriteOptions{Format: format})) - 1} {
			if _, err := Write(t.Context(), &fullDisk{room}, data, WriteOptions{Format: format, Jobs: 2}); !errors.Is(err, errFull) {
				t.Errorf("%s with room for %d bytes: got %v", format, room, err)
			}
		}
	}
}
