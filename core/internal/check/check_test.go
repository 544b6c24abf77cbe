package check

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// stacks holds costs by call path, then rank.
type stacks map[string][]float64

func trial(t *testing.T, name string, costs stacks, meta ...string) *model.Trial {
	t.Helper()
	b := model.NewProfileBuilder()
	b.Metric(model.Metric{Name: "TIME", Unit: model.Seconds})
	for _, stack := range slices.Sorted(maps.Keys(costs)) {
		var frames []int32
		for region := range strings.SplitSeq(stack, ";") {
			frames = append(frames, b.Region(model.Region{Name: region}))
		}
		for rank, cost := range costs[stack] {
			b.AddStack(b.Thread(model.Thread{Rank: int32(rank)}), frames, cost)
		}
	}
	b.CompleteTree()
	p, err := b.Finish(name)
	if err != nil {
		t.Fatal(err)
	}
	result := &model.Trial{Name: name, Profile: p, Meta: model.Metadata{}}
	for pair := range slices.Chunk(meta, 2) {
		result.Meta[pair[0]] = pair[1]
	}
	return result
}

func steady(t *testing.T, costs stacks, meta ...string) (trials []*model.Trial) {
	for i := range 6 {
		trials = append(trials, trial(t, fmt.Sprint("old", i), costs, meta...))
	}
	return trials
}

func attempt(t *testing.T, fresh *model.Trial, past []*model.Trial, values map[string]string) (*report.Section, error) {
	return Analysis.Run(t.Context(), spec.Input{Trial: fresh, Further: map[string]*model.Data{"baseline": {Trials: past}}}, values)
}

// expect compares the rows that are not plainly fine, and returns the table of blame.
func expect(t *testing.T, fresh *model.Trial, past []*model.Trial, rules, want string) string {
	t.Helper()
	section, err := attempt(t, fresh, past, map[string]string{"rules": rules})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	alerts := section.Table(alertsTable)
	for _, row := range alerts.Rows {
		if status := row[alerts.Index("status")]; status != statusSame {
			got = append(got, fmt.Sprint(row[0], " ", row[alerts.Index("verdict")], " ", status))
		}
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("with %q\ngot  %s\nwant %s", rules, strings.Join(got, "; "), want)
	}
	return fmt.Sprint(section.Table("blame").Rows)
}

func ranks(usual, third float64) []float64 {
	costs := slices.Repeat([]float64{usual}, 64)
	costs[3] = third
	return costs
}

func TestOneSlowRankIsBlamedAndNotThoseThatWait(t *testing.T) {
	past := steady(t, stacks{"main;solve;smooth": ranks(8, 8), "main;setup;smooth": ranks(1, 1), "main;MPI_Wait": ranks(1, 1)})
	fresh := trial(t, "new", stacks{"main;solve;smooth": ranks(8, 12), "main;setup;smooth": ranks(1, 1), "main;MPI_Wait": ranks(5, 1)})
	blame := expect(t, fresh, past, "", "smooth regressed worse; (total) regressed worse; MPI_Wait fine waiting")
	if !strings.Contains(blame, "smooth time main > solve > smooth 3 ") {
		t.Error(blame)
	}
	expect(t, fresh, past, "mute: [smooth]", "(total) fine waiting; MPI_Wait fine waiting; smooth fine muted")
	expect(t, fresh, past, "regions: MPI_", "MPI_Wait regressed worse")
	expect(t, fresh, past, "mapping: {rules: [{match: {name: MPI}, set: {part: talk}}, {match: {name: .}, set: {part: work}}]}",
		"work regressed worse; (total) regressed worse; talk fine waiting")
}

func TestARegressionCostsTheTimeThatTheRunLastsLonger(t *testing.T) {
	past := steady(t, stacks{"solve": ranks(8, 8), "setup": ranks(4, 4)})
	section, err := attempt(t, trial(t, "new", stacks{"solve": ranks(12, 12), "setup": ranks(4, 4)}), past, nil)
	if err != nil {
		t.Fatal(err)
	}
	if cost := section.Findings[1].Cost; math.Abs(cost.Seconds-4) > 1e-9 || math.Abs(cost.Share-0.25) > 1e-9 {
		t.Errorf("64 ranks each lose 4 s of 16, but the cost is %+v", cost)
	}
}

func TestSlowMessagesAreBlamedBySize(t *testing.T) {
	sized := func(name string, large float64) *model.Trial {
		result := trial(t, name, stacks{"work": {5, 5}, "MPI_Send": {1 + large, 1 + large}})
		for size, cost := range map[string]float64{"8": 1, "70000": large} {
			values := [][]float64{{cost, cost}}
			result.Profile.Timers = append(result.Profile.Timers, model.Timer{
				Kind: model.Parameter, Attributes: []model.Attribute{{Key: model.AttrBytes, Value: size}}, Threads: []int32{0, 1}, Exclusive: values, Inclusive: values,
			})
		}
		return result
	}
	blame := expect(t, sized("new", 4), []*model.Trial{sized("old", 1)}, "", "MPI_Send regressed worse; (total) suspect worse")
	if !strings.Contains(blame, "all 64 KiB to under 128 KiB]") {
		t.Error(blame)
	}
}

func TestNewAndVanishedRegions(t *testing.T) {
	past := steady(t, stacks{"a": {5}, "b": {5}})
	expect(t, trial(t, "new", stacks{"a": {5}, "b": {5}, "c": {5}}), past, "", "c regressed new; (total) regressed worse")
	expect(t, trial(t, "new", stacks{"a": {5}, "c": {5}}), past, "", "c suspect new; b fine vanished")
	expect(t, trial(t, "new", stacks{"a": {5}, "c": {5}}), past, "new: fine\nvanished: regressed", "b regressed vanished; c fine new")
}

func TestWhatStaysOutOfTheBaseline(t *testing.T) {
	fast, slow := stacks{"a": {1}}, stacks{"a": {2}}
	past := slices.Concat(
		steady(t, fast, model.MetaBranch, "main", model.MetaMachineType, "m1", model.MetaHost, "h1"),
		steady(t, slow, model.MetaBranch, "main", model.MetaMachineType, "m1", model.MetaPullRequest, "7"),
		steady(t, slow, model.MetaBranch, "feature", model.MetaMachineType, "m1"),
		steady(t, slow, model.MetaBranch, "main", model.MetaMachineType, "m2"),
		[]*model.Trial{trial(t, "archived copy", slow, model.MetaBranch, "main", model.MetaMachineType, "m1", model.MetaTrial, "abcd")},
	)
	fresh := trial(t, "new", slow, model.MetaMachineType, "m1", model.MetaHost, "h2")
	expect(t, fresh, past, "", "a regressed worse; (total) regressed worse")
	expect(t, fresh, past, "baseline: {branch: feature}", "")
	for want, values := range map[string]map[string]string{
		"machine is `m1`, not `m3`": {"as": "machine=m3"}, "host is `h1`, not `h2`": {"match": "host"}, "--as machine=": {"as": "machine="},
	} {
		if _, err := attempt(t, fresh, past, values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", values, err, want)
		}
	}
}

func TestARulesetOfVersion1(t *testing.T) {
	text, err := os.ReadFile("testdata/ruleset-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	past := steady(t, stacks{"solve": {5}, "write_plot": {1}, "assemble": {1}}, model.MetaBranch, "main")
	fresh := trial(t, "new", stacks{"solve": {5.2}, "write_plot": {3}, "assemble": {1.1}}, model.MetaExperiment, "nightly", model.MetaCommit, "3f2a9c1d", model.MetaDate, "2026-03-31T12:00:00Z")
	expect(t, fresh, past, string(text), "solve regressed worse; write_plot fine muted; (total) fine accepted; assemble fine accepted")
	fresh.Meta[model.MetaDate] = "2026-04-01T12:00:00Z"
	expect(t, fresh, past, string(text), "write_plot regressed worse; solve regressed worse; (total) fine accepted; assemble fine accepted")
}

func TestReplayOfManyNoisyRegions(t *testing.T) {
	const quiet = 220
	random := rand.New(rand.NewPCG(3, 4))
	var trials []*model.Trial
	for i := range quiet + 1 {
		costs := stacks{}
		for r := range 300 {
			costs[fmt.Sprint("f", r)] = []float64{math.Exp(random.NormFloat64()*(0.02+0.03*float64(r%7))) / float64(r+1)}
		}
		if i == quiet {
			costs["f7"][0] *= 1.5
		}
		trials = append(trials, trial(t, fmt.Sprint(i), costs))
	}
	flags, checked, err := Replay(t.Context(), trials, "", nil)
	if err != nil || checked != quiet {
		t.Fatal(checked, err)
	}
	worst := map[*model.Trial]Flag{}
	for _, flag := range slices.Backward(flags) {
		worst[flag.Trial] = flag
	}
	if got := worst[trials[quiet]]; got.Region != "f7" || got.Verdict != "regressed" {
		t.Errorf("the slow run: %+v", got)
	}
	var alarms, failures int
	for _, unchanged := range trials[defaultWindow:quiet] {
		if flag, ok := worst[unchanged]; ok {
			if alarms++; flag.Verdict == "regressed" {
				failures++
			}
		}
	}
	if t.Logf("of 200 checks, %d raised an alert and %d failed", alarms, failures); alarms > 10 {
		t.Error("want at most 5%")
	}
}

func TestAHashIsShortenedAndATagIsNot(t *testing.T) {
	for commit, want := range map[string]string{strings.Repeat("0a", 20): "`0a0a0a0a0a0a`", "release-2026.10": "`release-2026.10`"} {
		section, err := attempt(t, trial(t, "new", stacks{"a": {9}}), steady(t, stacks{"a": {5}}, model.MetaCommit, commit), nil)
		if err != nil {
			t.Fatal(err)
		}
		if next := section.Findings[1].Next; !strings.Contains(next, "since commit "+want) {
			t.Errorf("%s: got %s", commit, next)
		}
	}
}
