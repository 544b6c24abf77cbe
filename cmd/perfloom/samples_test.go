package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/cmd/internal/samples"
)

func samplePath(name string) string { return "../../samples/traces/" + name + ".parquet" }

// problemsOf returns the texts of the findings that are problems, in order.
func problemsOf(t *testing.T, args ...string) (texts []string) {
	t.Helper()
	var result struct {
		Sections []struct{ Findings []struct{ Kind, Text string } }
	}
	if err := json.Unmarshal([]byte(perfloom(t, append(args, "--format", "json")...).stdout), &result); err != nil {
		t.Fatal(err)
	}
	for _, section := range result.Sections {
		for _, f := range section.Findings {
			if f.Kind == "problem" {
				texts = append(texts, f.Text)
			}
		}
	}
	return texts
}

func TestASampleThatCountsItsThreadsCountsRight(t *testing.T) {
	counted := 0
	for _, sample := range samples.All() {
		for word, count := range map[string]string{"two": "2", "three": "3", "four": "4"} {
			if strings.Contains(sample.Question+sample.About, word+" threads") {
				counted++
				if got := keyed(table(t, "summary", "info", samplePath(sample.Name)), "key")["threads"]["value"]; got != count {
					t.Errorf("%s speaks of %s threads, and has %s", sample.Name, word, got)
				}
			}
		}
	}
	if counted == 0 {
		t.Error("no sample speaks of its threads")
	}
}

func TestAParallelSamplesFaultLeadsAndItsFixRemovesIt(t *testing.T) {
	for name, fault := range map[string][]string{
		"late-rank":     {"`update_cells` on rank 2 makes others wait"},
		"tiny-messages": {"latency-bound"},
		"tasks":         {"Work is uneven: rank 1", "`execute`"},
	} {
		at := slices.IndexFunc(samples.All(), func(s samples.Sample) bool { return s.Name == name+"-before" })
		problems := problemsOf(t, samples.All()[at].Answer, samplePath(name+"-before"))
		if len(problems) == 0 {
			t.Fatalf("%s has no problem", name)
		}
		mustContain(t, problems[0], fault...)
		if left := problemsOf(t, "report", samplePath(name+"-after")); left != nil {
			t.Errorf("after the fix of %s: %q", name, left)
		}
		for _, path := range []string{samplePath(name + "-before"), samplePath(name + "-after")} {
			described := perfloom(t, "info", path, "--format", "json").stdout + perfloom(t, "profile", path, "--format", "json").stdout
			for _, private := range []string{"machine.host", "run.user", "run.command", "executable.path", "/" + name + ".c", "/halo.c"} {
				if strings.Contains(described, private) {
					t.Errorf("%s holds %s", path, private)
				}
			}
			if size := len(readFile(t, path)); size > 150_000 {
				t.Errorf("%s has %d bytes", path, size)
			}
		}
	}
}

func TestMappingOpensTheTaskSamplesExecute(t *testing.T) {
	const steps, patches = 40, 16 // as in tasks.c
	path, types := samplePath("tasks-before"), []string{"advect", "diffuse", "react", "update"}
	opaque, mapped := keyed(table(t, "flat", "profile", path), "name"), keyed(table(t, "flat", "profile", path, "--by", "task"), "name")
	if calls := opaque["execute"].number(t, "calls"); calls != steps*patches*4 || mapped["execute"] != nil {
		t.Errorf("execute has %v calls, and with mapping is %v", calls, mapped["execute"])
	}
	traced := keyed(table(t, "over_time", "timeline", path), "entity")
	tracedByTask := keyed(table(t, "over_time", "timeline", path, "--by", "task"), "entity")
	if traced["execute"] == nil || tracedByTask["execute"] != nil {
		t.Errorf("the timeline has %v, and with mapping %v", slices.Collect(maps.Keys(traced)), slices.Collect(maps.Keys(tracedByTask)))
	}
	for _, name := range types {
		if opaque[name] != nil || traced[name] != nil || mapped[name].number(t, "calls") != steps*patches || tracedByTask[name] == nil {
			t.Errorf("%s must appear with mapping only, once for each step and patch: %v", name, mapped[name])
		}
	}
	mustContain(t, problemsOf(t, "profile", path, "--by", "task")[0], "rank 1", "`react`")
}
