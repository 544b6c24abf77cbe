package patterns

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/tracetest"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// flags reads "exact=true window=4".
func flags(text string) map[string]string {
	values := map[string]string{}
	for field := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(field, "=")
		values[name] = value
	}
	return values
}

func analyse(t *testing.T, in spec.Input, options string) *report.Section {
	t.Helper()
	section, err := Analysis.Run(t.Context(), in, flags(options))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range section.Findings {
		isChart := slices.ContainsFunc(section.Charts, func(c report.Chart) bool { return c.Name == f.Evidence })
		if !isChart && section.Table(f.Evidence) == nil {
			t.Errorf("%q points to the missing %q", f.Text, f.Evidence)
		}
	}
	return section
}

// expect compares some columns of a table, written as "a|b", row by row.
func expect(t *testing.T, table *report.Table, columns string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range table.Rows {
		var cells []string
		for name := range strings.SplitSeq(columns, "|") {
			cells = append(cells, fmt.Sprint(row[table.Index(name)]))
		}
		got = append(got, strings.Join(cells, "|"))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s, %s:\n got %q\nwant %q", table.Name, columns, got, want)
	}
}

func expectSaid(t *testing.T, section *report.Section, words string) {
	t.Helper()
	if said := fmt.Sprint(section.Findings, section.Warnings); !strings.Contains(said, words) {
		t.Errorf("%q is missing from %s", words, said)
	}
}

func addresses(all ...uint64) spec.Input { return tracetest.Input(model.Batch{Address: all}) }

func TestExact(t *testing.T) {
	in := addresses(100, 200, 300, 400, 11, 100, 200, 301, 400, 12, 13, 100, 200, 302, 400, 14, 100, 200, 15, 16)
	section := analyse(t, in, "exact=true literals=2 window=3 support=3")
	expect(t, section.Tables[0], "pattern|support|coverage|added|literals|span", "0x64 0xc8 . 0x190|3|0.45|0.45|3|4", "0x64 0xc8|4|0.4|0.1|2|2")
	totals := "alphabet|patterns|literals|occurrences|longest_span|coverage|min_support|complete"
	expect(t, section.Table("alphabets"), totals, "address|2|5|7|4|0.55|3|yes")

	section = analyse(t, in, "exact=true literals=2 window=3 support=3 top=1")
	expect(t, section.Tables[0], "pattern", "0x64 0xc8 . 0x190")
	expect(t, section.Table("alphabets"), totals, "address|2|5|7|4|0.55|3|yes")

	section = analyse(t, in, "exact=true literals=2 window=3 support=3 max-span=3")
	expect(t, section.Tables[0], "pattern", "0x64 0xc8")
}

func TestAlphabets(t *testing.T) {
	in := tracetest.Input(model.Batch{
		Seq:     []int64{0, 1, 2, 3, 4, 6, 5},
		Thread:  []int32{7, 2, 7, 7, 2, 7, 7},
		PC:      []uint64{0xa, 0xa, 0xb, 0xa, 0xa, 0xa, 0xb},
		Address: []uint64{0x0, 0xffffffffffffff00, 0x38, 0x40, 0xffffffffffffff08, 0x80, 0x30},
	})
	sample, err := Load(t.Context(), in, 100, true)
	if err != nil {
		t.Fatal(err)
	}
	for alphabet, want := range map[Alphabet]string{
		Address: "[[0x0 0x38 0x40 0x30 0x80] [0xffffffffffffff00 0xffffffffffffff08]] [[0 2 3 5 6] [1 4]] 7",
		Line:    "[[0x0 0x40 0x0 0x80] [0xffffffffffffff00]] [[0 3 5 6] [1]] 5",
		Delta:   "[[56 8 -16 80] [8]] [[2 3 5 6] [4]] 7",
		Stride:  "[[0xa:first 0xb:first 0xa:64 0xb:-8 0xa:64] [0xa:first 0xa:8]] [[0 2 3 5 6] [1 4]] 7",
	} {
		text := Encode(sample, alphabet)
		spelled := make([][]string, len(text.Sequences))
		for i, sequence := range text.Sequences {
			for _, symbol := range sequence {
				spelled[i] = append(spelled[i], text.Spell(symbol))
			}
		}
		if got := fmt.Sprint(spelled, text.Rows, text.Size); got != want {
			t.Errorf("%s:\n got %s\nwant %s", alphabet, got, want)
		}
	}
}

// twoPhases walks down a column for 400 accesses, then reads a scalar and a row for 600.
func twoPhases() spec.Input {
	var b model.Batch
	for i := range uint64(400) {
		b.PC, b.Address = append(b.PC, 0x1a2b), append(b.Address, 0x100000+2048*i)
	}
	for i := range uint64(300) {
		b.PC, b.Address = append(b.PC, 0x2000, 0x2008), append(b.Address, 0x40, 0x900000+8*i)
	}
	return tracetest.Input(b)
}

func TestDefaultMode(t *testing.T) {
	section := analyse(t, twoPhases(), "top=2")
	// In lines the second phase matches itself two accesses later, with a wildcard at each new line.
	expect(t, section.Table("alphabets"), "alphabet|coverage", "stride|0.997", "line|0.6", "delta|0.399", "address|0.3")
	expect(t, section.Table("strides"), "instruction|stride|accesses", "6699|2048|399", "8192|0|299", "8200|8|299")
	expectSaid(t, section, "Instruction 0x1a2b walks with stride 2048 B: 40% of accesses.")
	expectSaid(t, section, "Address 0x40 is used over and over in a loop: 30% of accesses go to it.")

	checked := 0
	for _, row := range section.Table("where").Rows {
		label, early, share := row[0], row[1].(float64) < 0.4, row[2].(float64)
		if label == "stride 1" || label == "stride 2" {
			if checked++; early == (label == "stride 2") && share < 0.95 || early != (label == "stride 2") && share != 0 {
				t.Errorf("where: %v", row)
			}
		}
	}
	if checked != 2*stretches {
		t.Errorf("where has %d rows for the stride patterns", checked)
	}
}

func TestJobsDoNotChangeTheResult(t *testing.T) {
	one, many := twoPhases(), twoPhases()
	one.Jobs, many.Jobs = 1, 4
	last := 0.0
	many.Progress = func(_ string, done float64) { last = done }
	if !reflect.DeepEqual(analyse(t, one, ""), analyse(t, many, "")) || last < 0.999 {
		t.Errorf("the results differ, or progress ended at %v", last)
	}
}

func TestScatteredGroup(t *testing.T) {
	var all []uint64
	for i := range uint64(5) {
		all = append(all, 0x1000, 0x2000, 0x2008)
		for j := range uint64(7) {
			all = append(all, 0x10000+64*(7*i+j))
		}
	}
	expectSaid(t, analyse(t, addresses(all...), ""), "Addresses 0x1000, 0x2000 and 0x2008 are accessed together 5 times but lie in 2 cache lines: 30% of accesses.")
}

func TestLongPatterns(t *testing.T) {
	var sweep []uint64
	for i := range uint64(100) {
		sweep = append(sweep, 0x1000+8*i)
	}
	in := addresses(slices.Concat(sweep, sweep)...)
	for options, want := range map[string]struct {
		end, description string
	}{
		"alphabet=address":            {"0x11f8 …", "100 addresses from 0x1000 in steps of 8 B"},
		"alphabet=address full=true":  {"0x1318", "100 addresses from 0x1000 in steps of 8 B"},
		"exact=true":                  {"0x1318", "100 addresses from 0x1000 in steps of 8 B"},
		"exact=true max-span=4":       {"0x1018", "4 addresses from 0x1000 in steps of 8 B (cut short)"},
		"alphabet=address max-span=4": {"0x1018", "4 addresses from 0x1000 in steps of 8 B (cut short)"},
	} {
		table := analyse(t, in, options).Tables[0]
		expect(t, table, "description", want.description)
		if pattern := table.Rows[0][table.Index("pattern")].(string); !strings.HasSuffix(pattern, " "+want.end) {
			t.Errorf("%s: %s", options, pattern)
		}
	}
}

func TestDescriptions(t *testing.T) {
	for want, c := range map[string]struct {
		alphabet string
		trace    []uint64
	}{
		"address 0x8, 3 times, 2 apart":            {"address", []uint64{8, 1, 8, 2, 8, 3, 8}},
		"address 0x8, 3 times in 4":                {"address", []uint64{8, 8, 1, 8, 2, 3, 4, 8, 8, 5, 8}},
		"2 addresses in 1 line, reused, from 0x10": {"address", []uint64{16, 8, 16, 1, 2, 16, 8, 16}},
		"3 lines, from 0x40":                       {"line", []uint64{64, 0, 640, 64, 8, 9, 650}},
		"step -8 B, 3 times in a row":              {"delta", []uint64{40, 32, 24, 16, 8}},
		"3 steps of 8 and 100 B":                   {"delta", []uint64{0, 8, 16, 116, 124, 132, 232}},
	} {
		expect(t, analyse(t, addresses(c.trace...), "exact=true alphabet="+c.alphabet).Tables[0], "description", want)
	}
}

func TestLongTraceIsSampledEvenly(t *testing.T) {
	for _, total := range []int{1001, 1013, 5000} {
		var b model.Batch
		for i := range total {
			b.Address, b.Thread = append(b.Address, uint64(i)), append(b.Thread, int32(i%2))
		}
		sample, err := Load(t.Context(), tracetest.Input(b), 1000, false)
		if err != nil || len(sample.Address) != 1000 || len(sample.Sequences) != 2*stretches {
			t.Fatalf("%d: %v, %d rows in %d sequences", total, err, len(sample.Address), len(sample.Sequences))
		}
		for row, address := range sample.Address {
			if want := row/40*total/25 + row%40; int(address) != want || sample.Position(uint32(row)) != int64(want) {
				t.Fatalf("%d: row %d holds access %d, want %d", total, row, address, want)
			}
		}
		if steps := Encode(sample, Delta).symbols; len(steps) != 1 {
			t.Errorf("%d: a step crosses stretches or threads: %v", total, steps)
		}
		expectSaid(t, analyse(t, tracetest.Input(b), "max-accesses=1000"), "mined in 1,000 of the trace's")
	}
}

func TestBudget(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	noisy := make([]uint64, 3000)
	for i := range noisy {
		if noisy[i] = uint64(i % 3); r.IntN(20) == 0 {
			noisy[i] = r.Uint64N(10)
		}
	}
	section := analyse(t, addresses(noisy...), "exact=true steps=1e6")
	expect(t, section.Table("alphabets"), "complete", "no")
	expectSaid(t, section, "The list is incomplete")
	expectSaid(t, analyse(t, addresses(noisy...), "alphabet=address steps=3e5"), "have no wildcards")
	expectSaid(t, analyse(t, addresses(noisy...), "alphabet=address steps=1"), "ran out of steps")
}

func TestNothingRepeats(t *testing.T) {
	for _, in := range []spec.Input{addresses(), addresses(1), addresses(1, 200, 3000, 40000)} {
		section := analyse(t, in, "")
		expect(t, section.Tables[0], "pattern")
		expectSaid(t, section, "No pattern of 3 or more literals")
	}
}

func TestRefusals(t *testing.T) {
	for options, want := range map[string]string{
		"alphabet=stride":     "no pc column",
		"literals=4 window=3": "cannot hold 4 literals",
		"max-span=2":          "cannot hold 3 literals",
		"support=1":           "--support",
	} {
		if _, err := Analysis.Run(t.Context(), addresses(1, 2), flags(options)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", options, err)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := twoPhases()
	in.Progress = func(stage string, _ float64) {
		if stage != "Reading" {
			cancel()
		}
	}
	if _, err := Analysis.Run(ctx, in, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
