package main

import (
	"math"
	"os"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

func TestTheCommittedHistoriesAreThisProgramsAndAreLabelled(t *testing.T) {
	checkHistory(t, "histories/synthetic-history.tar.gz", fixCommit)
	checkHistory(t, "histories/synthetic-history-fixed.tar.gz", fixedCommits)
}

func checkHistory(t *testing.T, path string, commits int) {
	t.Helper()
	root := formats.Root{FS: os.DirFS(".."), Path: path, Label: "sample"}
	opened, err := formats.Open(t.Context(), []formats.Root{root}, formats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	id := func(trial *model.Trial) string {
		return trial.Meta[model.MetaCommit] + trial.Meta[model.MetaMachineType]
	}
	stored := map[string]*model.Trial{}
	for _, trial := range opened.Trials {
		stored[id(trial)] = trial
	}
	for _, want := range trials(commits) {
		got := stored[id(want)]
		if got == nil || got.Meta[model.MetaSynthetic] == "" {
			t.Fatalf("%s is missing or not labelled", want.Name)
		}
		for region, timer := range want.Profile.Timers {
			// Processors that fuse multiplication and addition may round a last digit differently.
			if a, b := got.Profile.Timers[region].Exclusive[0][0], timer.Exclusive[0][0]; !(math.Abs(a-b) < 0.005) {
				t.Fatalf("%s: region %d takes %v s, not %v s", want.Name, region, a, b)
			}
		}
	}
}
