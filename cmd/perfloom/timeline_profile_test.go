package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// twoRanks lasts 10 s. Rank 0 solves for 2 s on the fine grid and 4 s on the coarse one, and rank 1 for 1 s on the fine.
const twoRanks = `[
{"ph":"X","pid":0,"tid":0,"name":"main","ts":0,"dur":10e6},
{"ph":"X","pid":0,"tid":0,"name":"solve","ts":1e6,"dur":2e6,"args":{"grid":"fine"}},
{"ph":"X","pid":0,"tid":0,"name":"solve","ts":4e6,"dur":4e6,"args":{"grid":"coarse"}},
{"ph":"X","pid":1,"tid":0,"name":"main","ts":0,"dur":9e6},
{"ph":"X","pid":1,"tid":0,"name":"solve","ts":1e6,"dur":1e6,"args":{"grid":"fine"}}]`

// wantCells compares some columns of all rows, in any order.
func wantCells(t *testing.T, rows []row, columns string, want ...string) {
	t.Helper()
	var got []string
	for _, r := range rows {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, r[column])
		}
		got = append(got, strings.Join(cells, " "))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: got %q, want %q", columns, got, want)
	}
}

func TestATimelineIsAProfileInEveryFormat(t *testing.T) {
	const costs = " calls exclusive inclusive"
	original := writeFile(t, "trace.json", twoRanks)
	for _, ending := range []string{"", ".parquet", ".msgpack", ".json"} {
		path := original
		if ending != "" {
			path = filepath.Join(t.TempDir(), "out"+ending)
			perfloom(t, "convert", original, "-o", path)
		}
		summary := keyed(table(t, "summary", "info", path), "key")
		wantCells(t, []row{summary["ranks"], summary["spans"], summary["duration_seconds"]}, "key value", "ranks 2", "spans 5", "duration_seconds 10")
		wantCells(t, table(t, "flat", "profile", path), "name"+costs, "main 2 12 19", "solve 3 7 7")
		wantCells(t, table(t, "flat", "profile", path, "--from", "2", "--to", "5000ms"), "name"+costs, "main 2 4 6", "solve 2 2 2")
		wantCells(t, table(t, "flat", "profile", path, "--ranks", "1"), "name"+costs, "main 1 8 9", "solve 1 1 1")
		wantCells(t, table(t, "entities", "map", path, "--by", "grid"), "grid exclusive", "(unmapped) 12", "fine 3", "coarse 4")
	}
	slower := writeFile(t, "slower.json", strings.Replace(twoRanks, `"dur":4e6`, `"dur":5e6`, 1))
	wantCells(t, table(t, "regions", "compare", original, slower, "--ranks", "0", "--from", "4"), "before after", "4 5", "2 1")
	wantCells(t, table(t, "trials", "info", original, slower), "longest parameter.ranks", "10 2", "10 2")
	wantCells(t, table(t, "groups", "cluster", original), "size", "2")
}

func TestSelectionsThatLeaveNothingAreRefused(t *testing.T) {
	trace, profile := writeFile(t, "trace.json", twoRanks), "../../formats/testdata/profiles/msgpack/v1"
	refused(t, []string{"profile", trace, "--from", "11"}, "leave no time", "10 s")
	refused(t, []string{"profile", trace, "--ranks", "2"}, "select no span")
	refused(t, []string{"profile", profile, "--to", "1"}, "need a timeline")
	refused(t, []string{"profile", profile, "--ranks", "99"}, "selects none of the ranks")
	refused(t, []string{"convert", profile, "-o", filepath.Join(t.TempDir(), "out.json")}, "no timeline")
}

func TestARangeOfATrialWithAProfileHasOnlyTime(t *testing.T) {
	const both = "../../formats/testdata/timelines/parquet/v1"
	rows := keyed(table(t, "derived", "profile", both, "--from", "0", "--ranks", "0", "--derive", "double=2*calls"), "name")
	wantCells(t, []row{rows["main"]}, "double", "2")
}

func TestInfoOnSeriesAlone(t *testing.T) {
	rows := table(t, "series", "info", "../../formats/testdata/timelines/msgpack/v1-series")
	wantCells(t, rows, "name unit samples", "package joules 2", "silent  0", "misses  1")
}

func copyMatching(t *testing.T, folder string, patterns ...string) string {
	to := t.TempDir()
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, path := range paths {
			if err := os.WriteFile(filepath.Join(to, filepath.Base(path)), readFile(t, path), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	return to
}

func TestTauTraceAgreesWithTheProfileOfItsRun(t *testing.T) {
	run := corpus(t, "timelines", "tau-trace", "per-rank-4")
	trace, profile := copyMatching(t, run, "*.trc", "*.edf"), copyMatching(t, run, "profile.*")
	for _, ranks := range []string{"0-3", "1,3"} {
		got, want := keyed(table(t, "flat", "profile", trace, "--ranks", ranks), "name"), table(t, "flat", "profile", profile, "--ranks", ranks)
		if len(got) != len(want) || len(want) < 20 {
			t.Fatalf("the trace has %d regions and the profile %d", len(got), len(want))
		}
		for _, w := range want {
			for _, column := range []string{"calls", "exclusive", "inclusive"} {
				if value := got[w["name"]].number(t, column); math.Abs(value-w.number(t, column)) > 1e-9 {
					t.Errorf("ranks %s, %s of %s: got %v, want %s", ranks, column, w["name"], value, w[column])
				}
			}
		}
	}
}

func TestAProfileJoinsOnlyTheTraceOfItsOwnRun(t *testing.T) {
	run := corpus(t, "timelines", "tau-trace", "per-rank-4")
	summary := keyed(table(t, "summary", "info", run), "key")
	wantCells(t, []row{summary["format"], summary["spans"], summary["metrics"]}, "key value", "format tau-trace", "spans 564", "metrics 1")

	mixed := copyMatching(t, run, "profile.*")
	if err := os.CopyFS(mixed, os.DirFS(corpus(t, "timelines", "otf2", "tau-4"))); err != nil {
		t.Fatal(err)
	}
	if trials := table(t, "trials", "info", mixed); len(trials) != 2 {
		t.Errorf("got %v, want two trials", trials)
	}
}

func TestSizesAndMatrixCoverEveryTracedMessage(t *testing.T) {
	for _, name := range []string{"per-rank-4", "merged-4"} {
		run := corpus(t, "timelines", "tau-trace", name)
		var expected struct {
			Receives float64
			Sends    struct {
				Count, Bytes float64
				Pairs        []struct{ From, To, Count, Bytes int }
			}
		}
		readJSON(t, filepath.Join(run, "expected.json"), &expected)
		var all, fromTwo []string
		for _, p := range expected.Sends.Pairs {
			if all = append(all, fmt.Sprint(p.From, p.To, p.Count, p.Bytes)); p.From == 2 {
				fromTwo = append(fromTwo, all[len(all)-1])
			}
		}
		wantCells(t, table(t, "matrix", "messages", run), "from to count bytes", all...)
		wantCells(t, table(t, "matrix", "messages", run, "--ranks", "2"), "from to count bytes", fromTwo...)

		var sends, bytes, receives float64
		for _, r := range table(t, "sizes", "messages", run) {
			switch calls := r.number(t, "calls"); r["call"] {
			case "MPI_Send", "MPI_Isend":
				sends, bytes = sends+calls, bytes+calls*r.number(t, "bytes")
			case "MPI_Recv", "MPI_Waitall":
				receives += calls
			}
		}
		if sends != expected.Sends.Count || bytes != expected.Sends.Bytes || receives != expected.Receives {
			t.Errorf("%s: sizes cover %v sends of %v bytes and %v receives, want %+v", name, sends, bytes, receives, expected)
		}
	}
}

func TestARangeIsOnTheCorrectedClock(t *testing.T) {
	// Both ranks leave a barrier and then work for 1 s, but rank 1's clock is 5 s behind.
	trace := writeFile(t, "skewed.json", `[
{"ph":"X","pid":0,"name":"MPI_Barrier","ts":5e6,"dur":1e6}, {"ph":"X","pid":0,"name":"work","ts":6e6,"dur":1e6},
{"ph":"X","pid":1,"name":"MPI_Barrier","ts":0,"dur":1e6}, {"ph":"X","pid":1,"name":"work","ts":1e6,"dur":1e6}]`)
	wantCells(t, table(t, "flat", "profile", trace, "--from", "1"), "name calls exclusive", "work 2 2")
}
