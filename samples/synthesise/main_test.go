package main

import (
	"math"
	"os"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

func TestTheCommittedTableIsThisProgramsAndIsLabelled(t *testing.T) {
	root := formats.Root{FS: os.DirFS(".."), Path: "tables/synthetic-counters.parquet", Label: "sample"}
	opened, err := formats.Open(t.Context(), []formats.Root{root}, formats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, want := opened.Tables[0], table()
	if got.Meta[model.MetaSynthetic] == "" || got.Rows != want.Rows || len(got.Columns) != len(want.Columns) {
		t.Fatalf("got %d rows of %d columns, with %v", got.Rows, len(got.Columns), got.Meta)
	}
	for i, c := range want.Columns {
		for row, value := range c.Floats {
			// Processors that fuse multiplication and addition may round a last digit differently.
			if stored := got.Columns[i].Float(row); !(math.Abs(stored/value-1) < 0.002) {
				t.Fatalf("%s in row %d is %v, not %v", c.Name, row, stored, value)
			}
		}
	}
}
