package models

import (
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

func TestOneInsightSumsUpAllTargets(t *testing.T) {
	table := &model.Table{Name: "runs.csv", Rows: 6}
	add := func(name string, values ...float64) {
		table.Columns = append(table.Columns, &model.Column{Name: name, Kind: model.KindFloat, Floats: values})
	}
	insights := func() (found []report.Finding) {
		section, err := Analysis.Run(t.Context(), spec.Input{Table: table}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range section.Findings {
			if f.Kind == report.Insight {
				found = append(found, f)
			}
		}
		return found
	}
	add("nodes", 1, 2, 4, 8, 16, 32)
	add("seconds", 64, 32, 16, 8, 4, 2)
	add("system_w", 100, 200, 400, 800, 1600, 3200)
	if got := insights(); len(got) != 1 || !strings.Contains(got[0].Text, "`seconds`") || !strings.Contains(got[0].Text, "`system_w`") || got[0].Next != "" {
		t.Errorf("alone: %v", got)
	}
	add("gpu_w", 5, 900, 2, 700, 1, 300)
	if got := insights(); len(got) != 1 || !strings.HasPrefix(got[0].Next, "Do not rely on the model of `gpu_w`.") {
		t.Errorf("with a poor model: %v", got)
	}
}
