package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type outcome struct {
	stdout, stderr string
	status         int
}

// attempt runs the command, whatever its exit status.
func attempt(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

// perfloom runs the command and fails the test unless it succeeds.
func perfloom(t *testing.T, args ...string) outcome {
	t.Helper()
	got := attempt(t, args...)
	if got.status != 0 {
		t.Fatalf("perfloom %s: exit %d\n%s", strings.Join(args, " "), got.status, got.stderr)
	}
	return got
}

// refused checks that the command exits with status 2, prints no result, and says each of the words.
func refused(t *testing.T, args []string, words ...string) {
	t.Helper()
	got := attempt(t, args...)
	if got.status != exitUnusable || got.stdout != "" {
		t.Errorf("%v: exit %d with output %q", args, got.status, got.stdout)
	}
	mustContain(t, got.stderr, words...)
}

func mustContain(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

// A row maps column names to cells.
type row map[string]string

func (r row) number(t *testing.T, column string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		t.Fatalf("column %s of %v: %v", column, r, err)
	}
	return value
}

// table runs the command and returns all rows of one table.
func table(t *testing.T, name string, args ...string) []row {
	t.Helper()
	args = append(slices.Clip(args), "--format", "csv", "--table", name)
	return csvRows(t, perfloom(t, args...).stdout)
}

func csvRows(t *testing.T, text string) (rows []row) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(records) == 0 {
		t.Fatalf("%v in %q", err, text)
	}
	for _, record := range records[1:] {
		r := row{}
		for i, cell := range record {
			r[records[0][i]] = cell
		}
		rows = append(rows, r)
	}
	return rows
}

// keyed indexes rows by one of their columns.
func keyed(rows []row, column string) map[string]row {
	index := map[string]row{}
	for _, r := range rows {
		index[r[column]] = r
	}
	return index
}

// corpus returns a path in the corpus of real files, or skips the test.
func corpus(t *testing.T, parts ...string) string {
	t.Helper()
	root := os.Getenv("PERFLOOM_CORPUS")
	if root == "" {
		t.Skip("PERFLOOM_CORPUS is not set")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

var splashTraces = []string{"fft-2", "fft-32", "lu-2", "lu-32", "radix-2", "radix-32"}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func readJSON(t *testing.T, path string, value any) {
	t.Helper()
	if err := json.Unmarshal(readFile(t, path), value); err != nil {
		t.Fatal(err)
	}
}

// writeFile makes a file in a folder of its own, and returns its path.
func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// corpusRows reads a CSV file of the corpus.
func corpusRows(t *testing.T, parts ...string) []row {
	t.Helper()
	return csvRows(t, string(readFile(t, corpus(t, parts...))))
}
