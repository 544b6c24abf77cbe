package formats

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

func storedProfile(t *testing.T, ranks int, meta model.Metadata) string {
	trial := denseProfile(ranks, 1)
	trial.Meta = meta
	return convert(t, &model.Data{Trials: []*model.Trial{trial}}, WriteOptions{Format: "msgpack"})
}

// parametersOf gives "a=1 b=2" for each trial, without the threads, and with | between trials.
func parametersOf(in *Inputs) string {
	var all []string
	for _, trial := range in.Trials {
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(trial.Meta)) {
			if name, ok := strings.CutPrefix(key, model.ParameterPrefix); ok && name+trial.Meta[key] != "threads1" {
				pairs = append(pairs, name+"="+trial.Meta[key])
			}
		}
		all = append(all, strings.Join(pairs, " "))
	}
	return strings.Join(all, " | ")
}

func TestParametersFromNames(t *testing.T) {
	serial := storedProfile(t, 1, nil)
	for names, want := range map[string]string{
		"mm.x100y1z1.r1/profile.cubex":                "ranks=1 repeat=1 x=100 y=1 z=1",
		"x20,5.y0.5.r2/p":                             "ranks=1 repeat=2 x=20.5 y=0.5",
		"user2/run7/lulesh2.0/gmon.out.123":           "ranks=1",
		"mode=very_fast/block_size=64,n=1e6/a/b":      "block_size=64 mode=very_fast n=1e6 ranks=1",
		"np4/out ranks-16/out z_32ranks_2threads/out": "ranks=4 | ranks=16 | ranks=32 threads=2 variant=z",
		"base/run2/a base/rep03/a slow/run2/a":        "ranks=1 repeat=3 variant=base | ranks=1 repeat=2 variant=base | ranks=1 repeat=2 variant=slow",
		"v2/lulesh2.0_s30.txt v2/lulesh2.0_s45.txt":   "ranks=1 s=30 | ranks=1 s=45",
		"out.4711 out.4712":                           "ranks=1 | ranks=1",
		"a1b2c3.gz d4e5f6.json":                       "ranks=1 variant=a1b2c3 | ranks=1 variant=d4e5f6",
		"amd-r7-9700x.txt":                            "ranks=1",
		"r5-5600x_r1 r7-9700x_r2":                     "ranks=1 repeat=1 variant=r5-5600x | ranks=1 repeat=2 variant=r7-9700x",
		"p1/a p8/a":                                   "p=1 ranks=1 | p=8 ranks=1",
	} {
		all := files{}
		for name := range strings.FieldsSeq(names) {
			all["in/"+name] = serial
		}
		if got := parametersOf(mustOpen(t, all.fs(), "in")); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

func TestParametersInOrderOfTrust(t *testing.T) {
	fsys := files{
		"runs/p2.r1": storedProfile(t, 2, model.Metadata{"run.problem size": "10", "run.pid": "7", "parameter.repeat": "5"}),
		"runs/p4.r1": storedProfile(t, 4, model.Metadata{"run.problem size": "20", "run.pid": "9"}),
	}.fs()
	for settings, want := range map[string]string{
		"":                                   "problem_size=10 ranks=2 repeat=5 | problem_size=20 ranks=4 repeat=1",
		" problem_size= ; repeat = 1, ;n=3;": "n=3 ranks=2 repeat=1 | n=3 ranks=4",
		"problem_size=;repeat=;x@2=a,b=c":    "ranks=2 | ranks=4 x=a,b=c",
	} {
		if got := parametersOf(must(openPaths(t, fsys, Options{Parameters: settings}, "runs"))); got != want {
			t.Errorf("%q: got %q, want %q", settings, got, want)
		}
	}
	for settings, cause := range map[string]string{
		"n": "cannot hold `n`", "=1": "cannot hold", "a=1,b=2": "put ; between", "n@0=1": "cannot hold",
		"n=1,2,3": "3 values, and the inputs hold 2 profiles", "n@3=1": "profile 3",
	} {
		_, err := openPaths(t, fsys, Options{Parameters: settings}, "runs")
		wantError(t, err, model.ProblemUnsupported, cause)
	}
}

func TestOriginIsTheRoot(t *testing.T) {
	profile := storedProfile(t, 1, nil)
	in := mustOpen(t, files{"before/a": profile, "before/b": profile, "after.tar": files{"a": profile}.tar(), "c": sampleCSV(3)}.fs(), "before", "after.tar", "c")
	var origins []string
	for _, trial := range in.Trials {
		origins = append(origins, trial.Origin)
	}
	if want := []string{"before", "before", "after.tar", "c"}; !slices.Equal(origins, want) {
		t.Errorf("got %q, want %q", origins, want)
	}
}

func TestOfTwoKeysForOneParameterTheFirstInOrderWins(t *testing.T) {
	runs := files{
		"in/a": storedProfile(t, 1, model.Metadata{"application.size": "1", "run.size": "10"}),
		"in/b": storedProfile(t, 1, model.Metadata{"application.size": "2", "run.size": "20"}),
	}.fs()
	for range 30 {
		if got := mustOpen(t, runs, "in").Trials[1].Meta["parameter.size"]; got != "2" {
			t.Fatalf("got the size %q", got)
		}
	}
}
