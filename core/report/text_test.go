package report

import (
	"math"
	"strings"
	"testing"
)

func TestTextLeavesOutWhatSaysNothing(t *testing.T) {
	full := &Table{Name: "full", Title: "Full", Columns: []Column{{Name: "k", Title: "`key`"}, {Name: "blank"}, {Name: "change", Unit: UnitFraction}}}
	full.Add("a", nil, math.Copysign(0, -1))
	full.Add("b", "", -1e-16)
	detail := &Table{Name: "long", Detail: true, Columns: full.Columns, Rows: full.Rows}
	r := &Report{Sections: []*Section{{Title: "T", Tables: []*Table{full, {Name: "empty"}, {Name: "hidden", Detail: true}, detail}}}}
	expect(t, written(t, r, Layout{Format: "text"}), "T\n=\n\nFull (full)\nkey  change\n---  ------\na      0.0%\nb      0.0%\n\nMore with --table: long\n")
	if got := written(t, r, Layout{Format: "text", Table: "full"}); !strings.Contains(got, "blank") {
		t.Errorf("--table lost a column:\n%s", got)
	}
}

func TestSentencesAreCutAfterAWord(t *testing.T) {
	expect(t, shortenSentence("Pad each part to a line", 16), "Pad each part …")
}

func TestALineNeverEndsBetweenANumberAndItsUnit(t *testing.T) {
	filler := strings.Repeat("x", textWidth-len("* 1.5 "))
	r := &Report{Sections: []*Section{{Title: "T", Findings: []Finding{{Text: filler + " 1.5 ms, or so."}}}}}
	expect(t, written(t, r, Layout{Format: "text"}), "T\n=\n\n* "+filler+"\n  1.5 ms, or so.\n")
}
