package formats

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/native"
)

const (
	pastUnpacking = "it unpacks to over 8 MiB and over 200 times its size"
	pastDecoding  = "in memory it would take over 512 MiB and over 1,000 times its size"
)

// bomb is zstd that unpacks to a start, and then a GiB of some text over and over.
func bomb(start, text string) string {
	return zstdPacked(start) + strings.Repeat(zstdPacked(strings.Repeat(text, 1<<20/len(text))), 1024)
}

func TestEveryTextReaderRefusesEndlessBlankLines(t *testing.T) {
	t.Parallel()
	endless, texts := bomb("", strings.Repeat(" ", 999)+"\n"), map[string]string{}
	for _, c := range conformers(t) {
		texts[c.format] = c.content
	}
	for _, c := range slices.Concat(profileCases(), timelineCases()) {
		for _, content := range c.files {
			if len(c.files) == 1 {
				texts[c.format] = content
			}
		}
	}
	for format, text := range texts {
		if slices.Contains([]string{"parquet", "msgpack", "cube", "tau-ppk", "champsim", "champsim-cloudsuite", "gem5", "tau", "perf-script"}, format) {
			continue // binary, finished before the blank lines, or within another limit
		}
		t.Run(format, func(t *testing.T) {
			_, err := readAnything(t, zstdPacked(text)+endless, Options{Format: format})
			wantError(t, err, model.ProblemTooLarge, pastUnpacking)
		})
	}
}

func TestBombsAreRefused(t *testing.T) {
	t.Parallel()
	rows := strings.Repeat(`{"a":"`+strings.Repeat("x", 1000)+`"}`+"\n", 5000)
	for name, c := range map[string]struct{ content, want string }{
		"spans":           {bomb("[", `{"name":"f","ph":"X","ts":1,"dur":1,"pid":1,"tid":1},`), pastUnpacking},
		"XML tags":        {bomb("<ipm_job_profile>\n", "<unknown/>\n"), pastUnpacking},
		"JSON lines":      {bomb("", `{"a":1}`+"\n"), pastUnpacking},
		"junk in a trace": {bomb(strings.Repeat(pinTrace, 1000), strings.Repeat("junk ", 100)+"\n"), pastUnpacking},
		"cells":           {bomb("a,b,c,d,e,f,g,h\n", "1,2,3,4,5,6,7,8\n"), pastDecoding},
		"JSON objects":    {zstdPacked(`{"results":[{"command":"a","mean":1,"times":[1]}` + strings.Repeat(",{}", 2_500_000) + "]}"), pastDecoding},
		"call paths":      {zstdPacked("a;b 1\n" + strings.Repeat("f;", 1_000_001) + "f 1\n"), "a stack is over 1 million frames deep"},
		"inlined frames": {protoField(1, "\x08\x01\x10\x02") + protoField(2, protoField(1, strings.Repeat("\x01", 20_000))+protoField(2, "\x05")) +
			protoField(4, "\x08\x01"+strings.Repeat(protoField(4, "\x08\x01"), 5000)) + protoField(5, "\x08\x01\x10\x03") +
			protoField(6, "") + protoField(6, "cpu") + protoField(6, "ns") + protoField(6, "f"), pastDecoding},
		"junk among samples": {bomb(fixture(t, "profiles/perf-script/stacks/perf.txt")+strings.Repeat("\n", 1<<16), strings.Repeat("junk ", 100)+"\n"), pastUnpacking},
		"CUBE's empty rows":  {zstdPacked(cubeOfEmptyMetrics(20_000, 1000)), pastDecoding},
		"symbols":            {zstdPacked(traceWithObjects(t, &native.Packed{Rows: 8_000_000, Unpacked: 64_000_000})), pastDecoding},
		"a zip's member":     {files{"a.json": rows + rows}.zip(zip.Deflate), pastUnpacking},
		"a packed tar":       {bomb(files{"a.csv": cleanTable}.tar(), "\x00"), "over 64 MiB and over 1,000 times its size"},
		"a long path":        {files{strings.Repeat("a/", 2048) + "b.csv": cleanTable}.zip(zip.Store), "its path in the archive is past the limit of 4,096 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readAnything(t, c.content, Options{})
			wantError(t, err, model.ProblemTooLarge, c.want)
		})
	}
	t.Run("members share one allowance", func(t *testing.T) {
		in := mustOpen(t, files{"in": files{"a.json": rows, "b.json": rows}.zip(zip.Deflate)}.fs(), "in")
		wantWarnings(t, in.Warnings, "b.json: skipped: "+pastUnpacking)
	})
}

func numbered(n int, layout string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, layout, i)
	}
	return out.String()
}

func cubeOfEmptyMetrics(paths, metrics int) string {
	members := files{"anchor.xml": `<cube version="4.4"><metrics>` +
		numbered(metrics, `<metric id="%d" type="EXCLUSIVE"><uniq_name>m%[1]d</uniq_name><dtype>DOUBLE</dtype></metric>`) +
		`</metrics><program><region id="0"><name>f</name></region>` + strings.Repeat(`<cnode id="0" calleeId="0"></cnode>`, paths) + "</program></cube>"}
	for i := range metrics {
		members[strconv.Itoa(i)+".index"] = "CUBEX.INDEX"
	}
	return members.tar()
}

func traceWithObjects(t *testing.T, objects *native.Packed) string {
	content := must(native.OfAccesses(t.Context(), openText(t, pinTrace).Trials[0]))
	content.Header.Objects = objects
	return writeUnchecked(t, "msgpack", content)
}

func TestOTF2RecordsAreBudgeted(t *testing.T) {
	t.Parallel()
	const chunkSize, chunks, noise = 1 << 18, 70, 2000 // the noise keeps it within the limit on unpacking
	archive, events := files{}, []byte{}
	for _, name := range []string{"run.otf2", "run.def", "run/4.evt"} {
		archive["in/"+name] = fixture(t, "timelines/otf2/two-ranks/"+name)
	}
	random := rand.NewChaCha8([32]byte{})
	for range chunks {
		chunk := make([]byte, chunkSize)
		copy(chunk, archive["in/run/4.evt"][:18]+strings.Repeat("\x18\x00", (chunkSize-2*noise)/2))
		must(random.Read(chunk[chunkSize-noise:]))
		events = append(events, chunk...)
	}
	archive["in/run/4.evt"] = zstdPacked(string(events))
	_, err := openPaths(t, archive.fs(), Options{}, "in")
	wantError(t, err, model.ProblemTooLarge, pastDecoding)
}

func TestParquetPagesAreBudgeted(t *testing.T) {
	t.Parallel()
	const length, claimed = 2 << 20, 120 << 20 // their varints are equally long
	size := func(bytes int64) string { return string(binary.AppendVarint([]byte{0x15}, bytes)) }
	table := &model.Table{Rows: 1, Columns: []*model.Column{{Name: "a", Texts: []string{strings.Repeat("x", length-4)}}}}
	honest := convert(t, &model.Data{Tables: []*model.Table{table}}, WriteOptions{Format: "parquet", Compression: "zstd"})
	// A page is counted before it is found to be damaged, and the members of an archive share one allowance.
	members := files{"good.csv": cleanTable}
	for i := range 5 {
		members[strconv.Itoa(i)+"/a.parquet"] = strings.Replace(honest, size(length), size(claimed), 1)
	}
	in := mustOpen(t, files{"in": members.zip(zip.Store)}.fs(), "in")
	wantWarnings(t, in.Warnings, "damaged", "damaged", "damaged", "damaged", "4/a.parquet: skipped: "+pastDecoding)
}

func TestTwinsAreJudgedOnce(t *testing.T) {
	t.Parallel()
	twins := files{"in/a.csv": cleanTable}
	for i := range 30 {
		twins[fmt.Sprintf("in/%d.log", i)], twins[fmt.Sprintf("in/%d.rar", i)] = "a line of prose\n", "Rar!\x1a\x07"
	}
	o := must(newOpener(Options{}))
	if err := o.open(t.Context(), []Root{{FS: twins.fs(), Path: "in", Label: "in"}}); err != nil || len(o.verdicts) != 3 || len(o.skipped) != 60 {
		t.Fatalf("got %d verdicts, %d skipped files, %v", len(o.verdicts), len(o.skipped), err)
	}
	if w := o.data.Warnings[7]; w.File != "in/7.rar" || !strings.Contains(w.Text, "RAR archive") {
		t.Errorf("got %v", w)
	}
}

func TestFilesThatOnlyStartAlikeAreNoTwins(t *testing.T) {
	t.Parallel()
	start := strings.Repeat(`{"x":1}`+"\n", 10_000)
	in := mustOpen(t, files{"in/a.json": start + `{"x":[2]}`, "in/b.json": start + `{"x":222}`}.fs(), "in")
	if len(in.Tables) != 1 || in.Tables[0].Name != "in/b.json" || in.Tables[0].Rows != 10_001 {
		t.Errorf("got %d tables, and the warnings %v", len(in.Tables), in.Warnings)
	}
}

// A crowdedFS gives each folder below its root the same entries, and counts the files that are looked at.
type crowdedFS struct {
	fstest.MapFS
	entries []fs.DirEntry
	looks   *int
}

func (c crowdedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." {
		return c.MapFS.ReadDir(name)
	}
	return slices.Clone(c.entries), nil
}

func (c crowdedFS) Stat(name string) (fs.FileInfo, error) {
	if name != "." {
		*c.looks++
	}
	return c.MapFS.Stat(name)
}

func TestTooManyFilesAreRefusedBeforeAnyIsRead(t *testing.T) {
	t.Parallel()
	tree := files{"a/log": "x", "b/log": "x", "c/log": "x"}.fs()
	crowded := crowdedFS{tree, slices.Repeat(must(tree.ReadDir("a")), 70_000), new(int)}
	_, err := openPaths(t, crowded, Options{}, ".")
	if wantError(t, err, model.ProblemTooLarge, "it holds over 200,000 files"); *crowded.looks > 0 {
		t.Errorf("looked at %d files first", *crowded.looks)
	}
}

func TestATraceMayPackAtAnyRatio(t *testing.T) {
	t.Parallel()
	const rows = 1 << 19
	in := openText(t, zstdPacked("thread,address\n"+strings.Repeat("1,0x00007f0000001000\n", rows)))
	if extent, err := in.Trials[0].Accesses.Source.Extent(t.Context()); err != nil || extent.Count != rows {
		t.Errorf("got %v, %v", extent, err)
	}
}

func TestASmallNativeFileCannotPromiseEndlessSpans(t *testing.T) {
	t.Parallel()
	// This one has 30 million empty spans, which would take 700 MB.
	_, err := readAnything(t, fixture(t, "bombs/spans.msgpack.zst"), Options{})
	wantError(t, err, model.ProblemTooLarge, "in memory it would take over 512 MiB")
}

func TestAReportOfTooManyLinesIsRefused(t *testing.T) {
	t.Parallel()
	tooMany := strings.Repeat("\n", 50_000_001)
	for _, start := range []string{sacctPiped, fixture(t, "profiles/perf-stat/intervals/stat.csv"),
		fixture(t, "profiles/go-bench/plain/bench.txt"), fixture(t, "timelines/turbostat/two-intervals/turbostat.txt")} {
		_, err := openPaths(t, files{"in": start + tooMany}.fs(), Options{}, "in")
		wantError(t, err, model.ProblemTooLarge, ",000,000 lines")
	}
}
