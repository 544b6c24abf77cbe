package formats

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

var junk = files{
	"run/.DS_Store":        "\x00\x00\x00\x01Bud1",
	"run/__MACOSX/._x.csv": "\x00\x05\x16\x07",
	"run/a.out":            "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03",
	"run/job.log":          "step time\n1 0.5\n2 0.6\n",
	"run/expected.json":    `{"accesses": 3}` + "\n",
	"run/README":           "Run it with 4 threads.\nThen wait, and look.\n",
	"run/stderr":           "",
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func namesOf(in *Inputs) (names []string) {
	for _, trial := range in.Trials {
		names = append(names, trial.Name)
	}
	for _, table := range in.Tables {
		names = append(names, table.Name)
	}
	return names
}

func wantNames(t *testing.T, in *Inputs, want ...string) {
	t.Helper()
	if got := namesOf(in); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJunkBesideDataIsSkipped(t *testing.T) {
	folder := junk.with(files{"run/trace.csv": sampleCSV(5), "run/old.parquet": "PAR1\x15\x04"})
	archive := folder.zip(zip.Deflate)
	fsys := folder.with(files{"run.zip": archive}).fs()
	for root, prefix := range map[string]string{"run": "run/", "run.zip": "run.zip/run/"} {
		in := mustOpen(t, fsys, root)
		wantNames(t, in, prefix+"trace.csv")
		wantWarnings(t, in.Warnings,
			prefix+"old.parquet, byte 6: skipped: the file is truncated", "skipped as not in a known format, with 6 other files")
		want := map[string]string{"run": sampleCSV(5), "run.zip": archive}[root]
		if len(in.Files) != 1 || in.Files[0].Size != int64(len(want)) || string(must(io.ReadAll(must(in.Files[0].Open())))) != want {
			t.Errorf("got files %v", in.Files)
		}
	}
}

func TestNothingUsableIsAnError(t *testing.T) {
	fsys := junk.with(files{"empty.zip": files{}.zip(0), "bad/x.csv": "x;y\n1,234;5\n", "ok.csv": cleanTable}).fs()
	for path, want := range map[string]model.InputError{
		"run":       {Problem: model.ProblemUnknown, Cause: "run: the folder holds 7 files, but none in a known format"},
		"run/a.out": {Problem: model.ProblemUnknown, Cause: "run/a.out: the format is not recognised"},
		"empty.zip": {Problem: model.ProblemEmpty, Cause: "empty.zip: the archive is empty"},
		"bad":       {Problem: model.ProblemAmbiguous, Cause: "bad/x.csv, line 2"},
		"absent":    {Problem: model.ProblemUnreadable, Cause: "absent: there is no such file or folder"},
	} {
		_, err := openPaths(t, fsys, Options{}, "ok.csv", path)
		wantError(t, err, want.Problem, want.Cause)
	}
}

func TestWhichFilesAreOneTable(t *testing.T) {
	parquet := func(text string) string {
		// Without perfloom's key in its footer, the file is one that any tool could have written.
		return strings.Replace(convert(t, &openText(t, text).Data, WriteOptions{Format: "parquet"}), "perfloom", "othertoo", 1)
	}
	fsys := files{
		"runs/n10.parquet": parquet("seq,address\n0,1\n1,2\n"), "runs/n2.parquet": parquet("seq,address\n0,3\n1,4\n"),
		"shards/a.parquet": parquet("seq,address\n2,3\n"), "shards/b.parquet": parquet("seq,address\n0,1\n1,2\n"),
		"parts/part-10.csv": "thread,address\n0,1f\n", "parts/part-9.csv": "thread,address\n1,10\n", "parts/part-8.csv": "thread,address\n",
	}.fs()
	wantNames(t, mustOpen(t, fsys, "runs"), "runs/n2.parquet", "runs/n10.parquet")
	wantDump(t, mustOpen(t, fsys, "shards"), "trace: address, seq\n0x1 0\n0x2 1\n0x3 2\n")
	wantDump(t, mustOpen(t, fsys, "parts"), "trace: address, thread\n0x10 1\n0x1f 0\n")
}

func TestArchivesNestOnlySoFar(t *testing.T) {
	content := cleanTable
	for range maxArchiveDepth + 1 {
		content = files{"x": content}.zip(zip.Store)
	}
	_, err := readAnything(t, content, Options{})
	wantError(t, err, model.ProblemTooLarge, "in/x/x/x: it is an archive inside 3 others")
}

func TestASymbolicLinkInAnArchiveIsReported(t *testing.T) {
	var tarred, zipped bytes.Buffer
	tarWriter, zipWriter := tar.NewWriter(&tarred), zip.NewWriter(&zipped)
	link := &zip.FileHeader{Name: "linked.csv"}
	link.SetMode(fs.ModeSymlink)
	add := func(header *zip.FileHeader, content string) error {
		w, err := zipWriter.CreateHeader(header)
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		return err
	}
	err := errors.Join(add(link, "../x.csv"), add(&zip.FileHeader{Name: "x.csv"}, cleanTable), zipWriter.Close(),
		tarWriter.WriteHeader(&tar.Header{Name: "linked.csv", Typeflag: tar.TypeSymlink, Linkname: "../x.csv"}),
		tarWriter.WriteHeader(&tar.Header{Name: "x.csv", Size: int64(len(cleanTable))}))
	_, written := io.WriteString(tarWriter, cleanTable)
	if err := errors.Join(err, written, tarWriter.Close()); err != nil {
		t.Fatal(err)
	}
	for _, archive := range []bytes.Buffer{tarred, zipped} {
		in := mustOpen(t, files{"in": archive.String()}.fs(), "in")
		wantNames(t, in, "in/x.csv")
		wantWarnings(t, in.Warnings, "symbolic link")
	}
}

func TestDamagedStoredZipMemberIsNoticed(t *testing.T) {
	_, err := readAnything(t, strings.Replace(files{"x.csv": cleanTable}.zip(zip.Store), "2000", "2001", 1), Options{})
	wantError(t, err, model.ProblemDamaged, "in/x.csv")
}

func TestBadOptions(t *testing.T) {
	fsys := files{"in": cleanTable}.fs()
	for flag, opts := range map[string]Options{"--input-format": {Format: "xls"}, "--delimiter": {Delimiter: "ab"}, "--decimal": {Decimal: ";"}} {
		_, err := openPaths(t, fsys, opts, "in")
		wantError(t, err, model.ProblemUnsupported, flag)
	}
	for _, format := range []string{"parquet", "msgpack", "json"} {
		_, err := openPaths(t, fsys, Options{Format: format}, "in")
		wantError(t, err, model.ProblemUnknown, "in: it is")
	}
}

func TestOpenStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, []Root{{FS: files{"d/in": cleanTable}.fs(), Path: "d"}}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// A format of a file per rank, with a sibling that is in no format, plugs in with one line.
func TestFormatOfSeveralFiles(t *testing.T) {
	toy := &reader.Format{
		Name:   "toy",
		Detect: func(f *input.File) bool { return bytes.HasPrefix(f.Head, []byte("toy\n")) },
		Group:  func(f *input.File) string { return input.Dir(f.Name) },
		Read: func(ctx context.Context, ranks []*input.File, _ reader.Options) (model.Data, error) {
			_, err := ranks[0].Sibling(ctx, "names.bin")
			trace := scan.Trace(ranks[len(ranks)-1], model.FieldAddress, func() scan.LineParser {
				return func(line []byte, out *scan.Builder) bool {
					address, ok := scan.Hex(line)
					if ok {
						out.Add(scan.Access{Address: address})
					}
					return ok || string(line) == "toy"
				}
			})
			return model.Data{Trials: []*model.Trial{{Name: input.Dir(ranks[0].Name), Accesses: trace}}}, err
		},
	}
	before := registry
	t.Cleanup(func() { registry = before })
	registry = append([]*reader.Format{toy}, registry...)

	content := gzipped("toy\nwhat\n" + strings.Repeat("1f\n", 5000) + "0x")
	in := mustOpen(t, files{"run/r0": "toy\n", "run/r1": content, "run/names.bin": "\x00\x01\x02"}.fs(), "run")
	wantDump(t, in, "trace: address\n"+strings.Repeat("0x1f\n", 5000))
	wantWarnings(t, in.AllWarnings(), "run/r1, line 2: skipped 1 line of an unknown form: `what`", "line 5003: skipped the last line, which is cut off")
	if len(in.Files) != 3 {
		t.Errorf("got files %v", in.Files)
	}
}

func TestAFolderNamedTwiceIsTwoTrials(t *testing.T) {
	const profile = "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n\"main\" 1 0 5 5 0 GROUP=\"X\"\n0 aggregates\n"
	in := mustOpen(t, files{"run/profile.0.0.0": profile, "run/profile.1.0.0": profile}.fs(), "run", "run")
	if len(in.Trials) != 2 || len(in.Trials[1].Profile.Threads) != 2 || len(in.Warnings) > 0 {
		t.Errorf("got %q, with warnings %q", namesOf(in), in.Warnings)
	}
}

func TestAFolderOfPartsThatIsNamedTwiceIsTwoTables(t *testing.T) {
	in := mustOpen(t, files{"in/part-0.csv": "a,b\n1,2\n", "in/part-1.csv": "a,b\n3,4\n"}.fs(), "in", "in")
	wantDump(t, in, strings.Repeat("a int: 1|3\nb int: 2|4\n", 2))
}
