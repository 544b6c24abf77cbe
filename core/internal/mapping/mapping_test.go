package mapping

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// mapped maps a profile in which the regions a, b and c have these costs on each of two ranks.
func mapped(t *testing.T, values map[string]string, costs [3]float64) *report.Section {
	t.Helper()
	b := model.NewProfileBuilder()
	metric := b.Metric(model.Metric{Name: "time", Unit: model.Seconds})
	for i, name := range []string{"a", "b", "c"} {
		for rank := range int32(2) {
			b.AddCost(b.Flat(b.Region(model.Region{Name: name})), b.Thread(model.Thread{Rank: rank}), metric, costs[i], 9)
		}
	}
	p, err := b.Finish("run")
	if err != nil {
		t.Fatal(err)
	}
	section, err := Analysis.Run(t.Context(), spec.Input{Trial: &model.Trial{Name: "run", Profile: p}}, values)
	if err != nil {
		t.Fatal(err)
	}
	return section
}

func TestThePivotsKeysCanBeMasked(t *testing.T) {
	section := mapped(t, map[string]string{"rules": "rules: [{match: {name: '(.)'}, set: {secret: $1}}]", "by": "secret,rank"}, [3]float64{1, 2, 3})
	shared := (&report.Report{Sections: []*report.Section{section}}).ForSharing(report.Sharing{MaskNames: true})
	var text bytes.Buffer
	if err := shared.Write(&text, report.Layout{Format: "json", Table: "pivot"}); err != nil {
		t.Fatal(err)
	}
	if columns := fmt.Sprint(shared.Sections[0].Table("pivot").Columns); strings.Contains(columns+text.String(), "secret") {
		t.Errorf("the key is in %s or %s", columns, &text)
	}
}

func TestAnUnknownCostLeavesTheOtherShares(t *testing.T) {
	section := mapped(t, map[string]string{"by": "name"}, [3]float64{1, math.NaN(), 3})
	if text := section.Findings[0].Text; !strings.Contains(text, "`c` 75% (6 s), `a` 25% (2 s)") || strings.Contains(text, "NaN") {
		t.Error(text)
	}
}
