package formats

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

const (
	sampleRows = 150
	allFields  = ^model.Fields(0)
)

// sampleAccess is row i of the trace that testdata/generate.py writes.
func sampleAccess(i int) (seq, thread int, op byte, address uint64, size, pc int) {
	address = 0x7F0000001000 + uint64(i*i%97*64)
	if i%50 == 49 {
		address = 0xFFFF800000000000 + uint64(8*i)
	}
	if size = 8; i%9 == 0 {
		size = 4
	}
	return 10 + 3*i, i * 7 / 20 % 5, "RRWRL"[i%5], address, size, 0x401000 + i%6*4
}

// sampleText formats each row's seq, thread, op, address, size and pc.
func sampleText(rows int, layout string) string {
	var out strings.Builder
	for i := range rows {
		seq, thread, op, address, size, pc := sampleAccess(i)
		fmt.Fprintf(&out, layout, seq, thread, op, address, size, pc)
	}
	return out.String()
}

func sampleCSV(rows int) string {
	return "seq,thread,op,address,size,pc\n" + sampleText(rows, "%d,%d,%c,%#x,%d,%#x\n")
}

func sampleDump(rows int) string {
	return "trace: address, seq, thread, op, size, pc\n" + sampleText(rows, "%#[4]x %[1]d %[2]d %[3]c %[5]d %#[6]x\n")
}

type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func openPaths(t testing.TB, fsys fs.FS, opts Options, paths ...string) (*Inputs, error) {
	var roots []Root
	for _, path := range paths {
		roots = append(roots, Root{FS: fsys, Path: path, Label: path})
	}
	in, err := Open(t.Context(), roots, opts)
	if err == nil {
		t.Cleanup(func() { in.Close() })
	}
	return in, err
}

func mustOpen(t testing.TB, fsys fs.FS, paths ...string) *Inputs {
	t.Helper()
	in, err := openPaths(t, fsys, Options{}, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func openText(t testing.TB, content string) *Inputs {
	t.Helper()
	return mustOpen(t, files{"in": content}.fs(), "in")
}

func convert(t testing.TB, data *model.Data, opts WriteOptions) string {
	t.Helper()
	var out bytes.Buffer
	if _, err := Write(t.Context(), &out, data, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// errTooLong stops the dump of a damaged file that validly claims billions of equal rows.
var errTooLong = errors.New("too long to dump")

// dump writes out everything that was read, and checks the promises of the model on the way.
func dump(ctx context.Context, data *model.Data) (string, error) {
	var out strings.Builder
	for _, trial := range data.Trials {
		if len(trial.Meta) > 0 {
			fmt.Fprintln(&out, trial.Meta)
		}
		if trial.PageCounts != nil {
			fmt.Fprintf(&out, "counts: %v\n", *trial.PageCounts)
		}
		if trial.Accesses != nil {
			if err := dumpTrace(ctx, &out, trial.Accesses); err != nil {
				return "", err
			}
		}
	}
	for _, table := range data.Tables {
		out.WriteString(dumpTable(table))
	}
	return out.String(), nil
}

func dumpTrace(ctx context.Context, out *strings.Builder, trace *model.Accesses) error {
	if trace.ThreadNodes != nil {
		fmt.Fprintln(out, trace.ThreadNodes)
	}
	for _, object := range trace.Objects {
		fmt.Fprintln(out, object)
	}
	if len(trace.Code) > 0 {
		fmt.Fprintln(out, trace.Code)
	}
	fmt.Fprintf(out, "trace: %v\n", trace.Fields)
	extent, err := trace.Source.Extent(ctx)
	var rows int64
	for part := 0; part < trace.Source.Parts() && err == nil; part++ {
		err = trace.Source.Scan(ctx, part, allFields, func(b *model.Batch) error {
			for i := range b.Len {
				if b.Seq[i] < extent.FirstSeq || b.Seq[i] > extent.LastSeq || b.Thread[i] < 0 || b.Size[i] < 0 || b.Home[i] < 0 ||
					!trace.Fields.Has(model.FieldSeq) && b.Seq[i] != rows {
					return fmt.Errorf("row %d breaks the model's rules", rows)
				}
				dumpAccess(out, trace.Fields, b, i)
				rows++
			}
			if rows > 1<<21 {
				return errTooLong
			}
			return nil
		})
	}
	if err == nil && rows != extent.Count {
		return fmt.Errorf("scanned %d rows, but the extent has %d", rows, extent.Count)
	}
	return err
}

func dumpAccess(out *strings.Builder, fields model.Fields, b *model.Batch, i int) {
	fmt.Fprintf(out, "%#x", b.Address[i])
	for bit, value := range []any{b.Seq[i], b.Thread[i], string("?RWL"[b.Op[i]]), b.Size[i], fmt.Sprintf("%#x", b.PC[i]), b.Home[i]} {
		if fields.Has(model.FieldSeq << bit) {
			fmt.Fprint(out, " ", value)
		}
	}
	out.WriteByte('\n')
}

// dumpTable gives a line per column, such as "threads int: 1|2|".
func dumpTable(table *model.Table) string {
	var out strings.Builder
	if len(table.Meta) > 0 {
		fmt.Fprintln(&out, table.Meta)
	}
	for _, c := range table.Columns {
		values := make([]string, table.Rows)
		for row := range values {
			values[row] = c.Text(row)
		}
		fmt.Fprintf(&out, "%s %s: %s\n", c.Name, []string{"text", "int", "uint", "float"}[c.Kind], strings.Join(values, "|"))
	}
	return out.String()
}

func wantDump(t testing.TB, in *Inputs, want string) {
	t.Helper()
	got, err := dump(t.Context(), &in.Data)
	if err != nil || got != want {
		t.Errorf("got (error %v)\n%.600s\nwant\n%.600s", err, got, want)
	}
}

// wantWarnings checks that there is one warning per text, which it contains.
func wantWarnings(t testing.TB, got []model.Warning, texts ...string) {
	t.Helper()
	if len(got) != len(texts) {
		t.Fatalf("got warnings %q, want %q", got, texts)
	}
	for i, text := range texts {
		if !strings.Contains(got[i].String(), text) {
			t.Errorf("got warning %q, want %q", got[i], text)
		}
	}
}

func wantError(t testing.TB, err error, problem model.Problem, text string) {
	t.Helper()
	got, ok := errors.AsType[*model.InputError](err)
	if !ok || got.Problem != problem || !strings.Contains(got.Error(), text) {
		t.Errorf("got error %#v, want problem %q with %q", err, problem, text)
	}
}

// readAnything reads bytes that may be anything. They must give data, or a proper error that is no caught panic.
func readAnything(t testing.TB, content string, opts Options) (dumped string, err error) {
	t.Helper()
	in, err := Open(t.Context(), []Root{{FS: files{"in": content}.fs(), Path: "in", Label: "in"}}, opts)
	if err == nil {
		defer in.Close()
		dumped, err = dump(t.Context(), &in.Data)
		if err == nil && len(in.Trials) > 0 && in.Trials[0].AsTable != nil {
			_, err = in.Trials[0].AsTable(t.Context())
		}
	}
	if err == nil || errors.Is(err, errTooLong) {
		return dumped, err
	}
	if why, ok := errors.AsType[*model.InputError](err); !ok || why.File == "" || why.Problem == "" || strings.Contains(why.Cause, input.CausePanic) {
		t.Fatalf("improper error %v for %.2000q", err, content)
	}
	return "", err
}

// anyFile is for a function that needs a file only for its name and its allowance.
func anyFile(t testing.TB) *input.File {
	return must(input.NewSession().File(t.Context(), files{"in": "x"}.fs(), "in", "in"))
}
