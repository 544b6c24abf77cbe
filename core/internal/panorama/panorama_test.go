package panorama

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// planted has 30 commits on two machines, of which b misses the first five. From commit 20, solve takes 4 s more on
// one rank of four, and the others wait for it.
func planted() (trials []*model.Trial) {
	for commit := range 30 {
		for _, machine := range []string{"a", "b"} {
			if machine == "b" && commit < 5 {
				continue
			}
			base, lost := 10+float64(commit*7%5)/100, float64(4*(commit/20))
			p := &model.Profile{
				Metrics: []model.Metric{{Name: "TIME", Unit: model.Seconds}}, Threads: []model.Thread{{Rank: 0}, {Rank: 1}, {Rank: 2}, {Rank: 3}},
				Regions: []model.Region{{Name: "solve"}, {Name: "MPI_Barrier"}},
			}
			for id, values := range [][]float64{{base + lost, base, base, base}, {1, 1 + lost, 1 + lost, 1 + lost}} {
				p.Timers = append(p.Timers, model.Timer{
					Region: int32(id), Parent: model.NoParent, Threads: []int32{0, 1, 2, 3}, Exclusive: [][]float64{values}, Inclusive: [][]float64{values},
				})
			}
			trials = append(trials, &model.Trial{Name: fmt.Sprint(machine, commit), Profile: p, Meta: model.Metadata{
				model.MetaCommit: fmt.Sprint("c", commit), model.MetaDate: fmt.Sprintf("2026-03-%02dT00:00:00Z", commit+1),
				model.MetaMachineType: machine, model.MetaExperiment: "on-" + machine,
			}})
		}
	}
	return trials
}

func section(t *testing.T, in spec.Input, values map[string]string) *report.Section {
	t.Helper()
	s, err := Analysis.Run(t.Context(), in, values)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func column(s *report.Section, table, name string) (cells []any) {
	for _, row := range s.Table(table).Rows {
		cells = append(cells, row[s.Table(table).Index(name)])
	}
	return cells
}

func TestTheWorkingRegionIsNamedAndCommitsLineUp(t *testing.T) {
	s := section(t, spec.Input{Trials: planted()}, nil)
	if text := s.Findings[0].Text; !strings.Contains(text, "`c20`") || !strings.Contains(text, "`solve`") {
		t.Error(text)
	}
	positions := column(s, "points", "position")
	for i, commit := range column(s, "points", "commit") {
		if fmt.Sprint("c", positions[i]) != commit {
			t.Fatalf("%v stands at %v", commit, positions[i])
		}
	}
}

func TestAChangeIsComparedAndARulesetTried(t *testing.T) {
	s := section(t, spec.Input{Trials: planted()}, map[string]string{"experiment": "on-b", "change": "1", "ruleset": "regions: solve\nrelative: 5%"})
	at := slices.Index(column(s, "compared_regions", "name"), "solve")
	if lost := column(s, "compared_regions", "difference")[at].(float64); lost < 3.99 || lost > 4.01 {
		t.Errorf("solve lost %v s, not 4", lost)
	}
	if commits := column(s, "flagged", "commit"); len(commits) == 0 || commits[0] != "c20" || slices.Contains(column(s, "flagged", "machine"), "a") {
		t.Errorf("flagged %v", s.Table("flagged").Rows)
	}
}

func TestALongTableIsThinnedButKeepsItsSpikeAndItsStep(t *testing.T) {
	const rows = 10_000
	seconds := &model.Column{Name: "seconds", Kind: model.KindFloat}
	for i := range rows {
		seconds.Floats = append(seconds.Floats, 10+float64(i*7%5)/100+float64(i/7001))
	}
	seconds.Floats[1234] = 50
	s := section(t, spec.Input{Table: &model.Table{Rows: rows, Columns: []*model.Column{seconds}}}, map[string]string{"change": "1"})
	if values := column(s, "points", "value"); len(values) > 700 || !slices.Contains(values, 50.0) {
		t.Errorf("%d points are drawn, or the spike is lost", len(values))
	}
	if runs := column(s, "compared_runs", "index"); len(runs) != 20 || runs[10] != int64(7001) {
		t.Errorf("compared %v", runs)
	}
}

func TestMistakesNameTheirOption(t *testing.T) {
	for option, value := range map[string]string{"experiment": "none", "split": "colour", "ruleset": "relative: twenty", "value": "nothing"} {
		if _, err := Analysis.Run(t.Context(), spec.Input{Trials: planted()}, map[string]string{option: value}); err == nil || !strings.Contains(err.Error(), "--"+option) {
			t.Errorf("--%s %s: %v", option, value, err)
		}
	}
}

func TestEverySplitThatIsOfferedMakesLinesAndNotCharts(t *testing.T) {
	for _, key := range []string{model.ParameterPrefix + "size", model.MetaApplication, model.MetaCompiler} {
		trials := planted()
		for i, trial := range trials {
			trial.Meta = model.Metadata{key: []string{"one", "two"}[i%2]}
		}
		offered := section(t, spec.Input{Trials: trials}, nil).Table("choices").Rows
		for _, split := range []string{key, offered[len(offered)-1][1].(string)} {
			s := section(t, spec.Input{Trials: trials}, map[string]string{"split": split})
			got := fmt.Sprint(slices.Compact(column(s, "points", "series")), slices.Compact(column(s, "points", "split"))[:2])
			if want := "[(total) solve MPI_Barrier] [one two]"; got != want {
				t.Errorf("--split %s: got %s, want %s", split, got, want)
			}
		}
	}
}
