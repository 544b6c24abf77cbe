package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func plotTable(rows ...[]any) *Table {
	table := &Table{Name: "t", Columns: []Column{
		{Name: "x"}, {Name: "y", Unit: UnitSeconds}, {Name: "seen"}, {Name: "low"}, {Name: "high"},
		{Name: "secret", Title: "`secret`", Unit: UnitName},
	}}
	for _, row := range rows {
		table.Add(row...)
	}
	return table
}

func TestPlots(t *testing.T) {
	table := plotTable(
		[]any{8, 2, nil, 1, 5, "a"}, []any{2, 6, 7, nil, nil, "a"}, []any{4, nil, 3, 0, nil, "b"},
		[]any{"text", 1, 1, 1, 1, "b"}, []any{1, 4, 1, nil, nil, "b"},
	)
	y := []string{"y"}
	for _, c := range []struct {
		chart Chart
		want  []string
	}{
		{Chart{Kind: Curve, X: "x", Y: y, Value: "seen", Low: "low", High: "high", Series: "secret", LogX: true}, []string{
			`{"name":"a","dots":[[2,7]],"line":[[2,6],[8,2,1,5]]}`, `{"name":"b","dots":[[4,3],[1,1]],"line":[[1,4]]}`,
			`"log":true,"min":1,"max":8`, `"unit":"seconds","log":false,"min":1,"max":7`,
		}},
		{Chart{Kind: Curve, X: "x", Y: y, Value: "low", High: "absent", LogY: true}, []string{`"log":false,"min":0,"max":6`}},
		{Chart{Kind: Scatter, X: "x", Y: y, Value: "secret", Front: "seen", Diagonal: true}, []string{
			`"dots":[[8,2],[2,6],[1,4]],"labels":["a","a","b"]`, `"front":[[1,4],[2,6]]`, `"seconds","log":false,"min":1,"max":8`,
		}},
		{Chart{Kind: Curve, X: "secret", Y: y}, []string{"null"}},
		{Chart{Kind: Scatter, X: "x"}, []string{"null"}},
	} {
		got, err := json.Marshal(plotView(c.chart, table))
		for _, want := range c.want {
			if err != nil || !strings.Contains(string(got), want) {
				t.Errorf("%s: %s is missing from %s (%v)", c.chart.Kind, want, got, err)
			}
		}
	}
}

func TestACrowdOfDotsIsThinnedAndALoneOneStays(t *testing.T) {
	table := plotTable()
	for i := range 30_000 {
		table.Add(i%200, i/200, nil, nil, nil, "crowd")
		if i == 12_345 {
			table.Add(100, 300, nil, nil, nil, "lone")
		}
	}
	s := plotView(Chart{Kind: Scatter, X: "x", Y: []string{"y"}, Value: "secret"}, table).Series[0]
	lone := slices.Index(s.Labels, "lone")
	if len(s.Dots) > 4000 || len(s.Dots) < 1000 || len(s.Labels) != len(s.Dots) || lone < 0 || s.Dots[lone][1] != 300 {
		t.Errorf("%d dots, %d labels, the lone one at %d", len(s.Dots), len(s.Labels), lone)
	}
}

func TestMaskingRenamesAUsersColumnInItsChartsToo(t *testing.T) {
	whole := &Report{Sections: []*Section{{
		Tables: []*Table{plotTable([]any{1, 2, 2, 1, 3, "hidden-a"}, []any{1, 3, 3, 2, 4, "hidden-b"})},
		Charts: []Chart{{Kind: Curve, Table: "t", X: "x", Y: []string{"y"}, Series: "secret"}},
	}}}
	masked := whole.ForSharing(Sharing{MaskNames: true})
	view, err := masked.View(true)
	if err != nil || strings.Contains(string(view), "secret") || strings.Contains(string(view), "hidden") {
		t.Errorf("got %s, %v", view, err)
	}
	if s := masked.Sections[0]; len(plotView(s.Charts[0], s.Tables[0]).Series) != 2 {
		t.Error("the chart lost its series")
	}
}
