package report

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func example() *Report {
	costs := &Table{Name: "costs", Title: "Costs", Columns: []Column{
		{Name: "name", Title: "Name", Unit: UnitName},
		{Name: "address", Unit: UnitAddress},
		{Name: "share", Unit: UnitFraction},
		{Name: "count", Unit: UnitCount},
	}}
	costs.Add("grid", uint64(0xffffffff8187cfb9), 0.167117361, 1234567)
	costs.Add("a,b", uint64(64), math.NaN(), int32(-3))
	return &Report{Sections: []*Section{{
		Analysis: "demo", Title: "Demo", Subject: "my trace.csv", Options: map[string]string{"nodes": "4", "exact": "true"},
		Findings: []Finding{{Kind: Problem, Text: "`grid` is slow.", Next: "Pad it.", Basis: Simulated}},
		Tables:   []*Table{costs, {Name: "long", Detail: true, Columns: []Column{{Name: "x"}}}},
	}}}
}

func written(t *testing.T, r *Report, layout Layout) string {
	t.Helper()
	var out strings.Builder
	if err := r.Write(&out, layout); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestText(t *testing.T) {
	expect(t, written(t, example(), Layout{Format: "text", Top: 1}), `Demo: my trace.csv
==================

* `+"`grid`"+` is slow. (simulated)
  Next: Pad it.

Costs (costs)
Name             address  share      count
----  ------------------  -----  ---------
grid  0xffffffff8187cfb9  16.7%  1,234,567
… and 1 more row; --top 0 shows all
`)
}

func TestCSVHasFullPrecisionAndEmptyCells(t *testing.T) {
	expect(t, written(t, example(), Layout{Format: "csv"}), "name,address,share,count\ngrid,0xffffffff8187cfb9,0.167117361,1234567\n\"a,b\",0x40,,-3\n")
}

func TestJSONKeepsColumnOrderAndAll64Bits(t *testing.T) {
	got := strings.Join(strings.Fields(written(t, example(), Layout{Format: "json", Table: "costs"})), "")
	expect(t, got, `[{"name":"grid","address":"0xffffffff8187cfb9","share":0.167117361,"count":1234567},{"name":"a,b","address":"0x40","share":null,"count":-3}]`)
	if whole := written(t, example(), Layout{Format: "json"}); !json.Valid([]byte(whole)) || !strings.Contains(whole, "0.167117361") {
		t.Errorf("got %s", whole)
	}
}

func TestSeveralInputsShareOneTable(t *testing.T) {
	r := example()
	r.Sections = append(r.Sections, example().Sections[0])
	r.Sections[1].Subject = "other"
	lines := strings.Split(written(t, r, Layout{Format: "csv", Table: "costs"}), "\n")
	if len(lines) != 6 || lines[0] != "input,name,address,share,count" || !strings.HasPrefix(lines[3], "other,grid,") {
		t.Errorf("got %q", lines)
	}
}

func TestAColumnCalledInputDoesNotHideWhichInputARowIsOf(t *testing.T) {
	r := &Report{}
	for _, subject := range []string{"a", "b"} {
		runs := &Table{Name: "runs", Columns: []Column{{Name: "input"}}, Rows: [][]any{{"small"}}}
		r.Sections = append(r.Sections, &Section{Subject: subject, Tables: []*Table{runs}})
	}
	expect(t, written(t, r, Layout{Format: "csv"}), "input,input_\na,small\nb,small\n")
}

func TestAReportWithoutTablesSaysSo(t *testing.T) {
	if err := new(Report).Write(&strings.Builder{}, Layout{Format: "csv"}); err == nil || !strings.Contains(err.Error(), "has no tables") {
		t.Errorf("got %v", err)
	}
}

func TestOptionsAreAddedToASectionThatHasNone(t *testing.T) {
	section := &Section{Analysis: "info"}
	section.AddOptions(map[string]string{"where": "ranks=4"})
	expect(t, section.Command(), "perfloom info --where ranks=4")
}

func TestAnUnknownTableListsTheOthers(t *testing.T) {
	if err := example().Write(&strings.Builder{}, Layout{Format: "csv", Table: "nope"}); err == nil || !strings.Contains(err.Error(), "costs, long") {
		t.Errorf("got %v", err)
	}
}

func TestSpreadsheetsKeepNamesAsText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-1+1": "'-1+1", "@SUM(1)": "'@SUM(1)", " =1": "' =1", "\t=1": "'\t=1", "-1.5": "-1.5", "a=1": "a=1", "": "",
	} {
		expect(t, spreadsheetText(text, UnitName), want)
	}
	expect(t, spreadsheetText("-24 8 . 8", UnitText), "-24 8 . 8")
	expect(t, spreadsheetText("-A1", UnitText), "'-A1")
}

func TestHostileNamesStayText(t *testing.T) {
	const hostile = "</script><img src=x onerror=1>\x1b[2J\n![x](http://a/b)|"
	r := example()
	section := r.Sections[0]
	r.Title, r.Notes, section.Subject, section.Tables[0].Rows[0][0] = hostile, hostile, "trace", hostile
	section.Findings[0].Text = "`" + hostile + "` and " + hostile
	view, err := r.View(true)
	if err != nil {
		t.Fatal(err)
	}
	for form, c := range map[string]struct {
		text      string
		forbidden []string
	}{
		"text":     {written(t, r, Layout{Format: "text"}), []string{"\x1b"}},
		"markdown": {written(t, r, Layout{Format: "markdown"}), []string{"<", "![", "\x1b", ")|"}},
		"view":     {string(view), []string{"<"}},
	} {
		for _, forbidden := range c.forbidden {
			if strings.Contains(c.text, forbidden) || !strings.Contains(c.text, "onerror") {
				t.Errorf("the %s form has %q, or lost the name:\n%s", form, forbidden, c.text)
			}
		}
	}
}

func TestCommandQuotesForTheShell(t *testing.T) {
	section := example().Sections[0]
	expect(t, section.Command(), "perfloom demo 'my trace.csv' --exact --nodes 4")
	section.Subject, section.Options = "-it's $(x)", nil
	expect(t, section.Command(), `perfloom demo './-it'\''s $(x)'`)
}
