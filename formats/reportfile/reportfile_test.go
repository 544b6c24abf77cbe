package reportfile

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// example uses every field. The fixtures in testdata hold it, so it must not change.
func example() *report.Report {
	warnings := []model.Warning{{File: "trace.csv", Place: "line 3", Text: "skipped `x`"}}
	return &report.Report{
		Title: "Before the fix", Notes: "Two\nlines", Version: "v0.1.0", Warnings: warnings,
		Inputs: []report.Input{{Name: "trace.csv", Size: 5 << 30, SHA256: strings.Repeat("ab", 32)}},
		Sections: []*report.Section{{
			Analysis: "placement", Title: "Page placement", Subject: "trace.csv", Warnings: warnings,
			Options: map[string]string{"nodes": "4", "object": "grid"}, NameOptions: []string{"object"},
			Findings: []report.Finding{{
				Kind: report.Problem, Text: "`grid` is remote.", Effect: 0.25, Measure: "of accesses", Next: "Move it.", Evidence: "bars", Basis: report.Simulated,
			}},
			Charts: []report.Chart{{Name: "bars", Kind: report.Bar, Title: "Bars", Note: "A note", Table: "pages", X: "name", Y: []string{"share"}, Series: "page", Value: "count"}},
			Tables: []*report.Table{{
				Name: "pages", Title: "Pages", Note: "A note", Detail: true,
				Columns: []report.Column{
					{Name: "name", Title: "Name", Unit: report.UnitName, Help: "What it is called."},
					{Name: "page", Unit: report.UnitAddress}, {Name: "count", Unit: report.UnitCount}, {Name: "share", Unit: report.UnitFraction},
				},
				Rows: [][]any{
					{"grid", uint64(0xffffffff8187c000), int64(-1), 0.1},
					{"größe", uint64(0), int64(1) << 60, nil},
					{"", uint64(4096), int64(200), 2.0},
				},
			}},
		}},
	}
}

func encoded(t testing.TB) []byte {
	t.Helper()
	data, err := Encode(example())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantProblem(t *testing.T, err error, problem model.Problem, words string) {
	t.Helper()
	if got, ok := errors.AsType[*model.InputError](err); !ok || got.Problem != problem || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a problem %q that says %q", err, problem, words)
	}
}

func TestChartSettingsAreStored(t *testing.T) {
	want := report.Chart{Kind: report.Curve, Y: []string{"y"}, Low: "low", High: "high", LogX: true, LogY: true, Diagonal: true, Front: "best"}
	data, err := Encode(&report.Report{Sections: []*report.Section{{Charts: []report.Chart{want}}}})
	if err != nil {
		t.Fatal(err)
	}
	got, err := Decode("r.msgpack", data)
	if err != nil || !reflect.DeepEqual(got.Sections[0].Charts[0], want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRoundTrip(t *testing.T) {
	got, err := Decode("r.msgpack", encoded(t))
	if err != nil || !reflect.DeepEqual(got, example()) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAReportOfAsManyFilesAsCanBeOpenedIsRead(t *testing.T) {
	r := example()
	r.Inputs = make([]report.Input, 200_000)
	if got, err := Decode("r", must(Encode(r))); err != nil || len(got.Inputs) != len(r.Inputs) {
		t.Errorf("the inputs are not all there: %v", err)
	}
}

func TestAReportThatWouldNotOpenIsNoticedBeforeItIsKept(t *testing.T) {
	for inputs, opens := range map[int]bool{10: true, 400_001: false} {
		file, err := Encode(&report.Report{Inputs: make([]report.Input, inputs)})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Decode("r", file); (err == nil) != opens || (Check(file) == nil) != opens {
			t.Errorf("%d inputs: Decode gives %v, and Check %v", inputs, err, Check(file))
		}
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	data := encoded(t)
	for size := len(Signature); size < len(data); size++ {
		_, err := Decode("r.msgpack", data[:size])
		wantProblem(t, err, model.ProblemDamaged, "r.msgpack: the report is damaged: it is cut off")
	}
}

func TestANewerVersionSaysSo(t *testing.T) {
	_, err := Decode("r.msgpack", bytes.Replace(encoded(t), []byte("version\x01"), []byte("version\x02"), 1))
	wantProblem(t, err, model.ProblemUnsupported, "version 2")
}

func TestShapesThatWouldExhaustMemoryAreRefused(t *testing.T) {
	const start = Signature + "\xa7version\x01\xa6report"
	for words, body := range map[string]string{
		"nested too deeply": strings.Repeat("\x91", 1<<20) + "\xc0",
		"cut off":           "\x81\xa8sections\xdd\x7f\xff\xff\xff",
		"too many parts":    "\x81\xa8sections\xdd\x00\x10\x00\x00" + strings.Repeat("\xc0", 1<<20),
	} {
		_, err := Decode("r.msgpack", []byte(start+body))
		wantProblem(t, err, model.ProblemDamaged, words)
	}
}

// Whatever decodes must also render, since a stranger may have written it.
func FuzzDecode(f *testing.F) {
	data := encoded(f)
	for i := range data {
		f.Add(append(append(data[:i:i], data[i]^byte(1<<(i%8))), data[i+1:]...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Decode("r.msgpack", data)
		if err != nil {
			return
		}
		if _, err := r.View(true); err != nil {
			t.Error(err)
		}
		for _, format := range []string{"text", "json", "markdown"} {
			if err := r.Write(&bytes.Buffer{}, report.Layout{Format: format}); err != nil {
				t.Error(err)
			}
		}
	})
}
