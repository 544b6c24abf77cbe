package compare

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// stacks holds costs by call path, then rank.
type stacks map[string][]float64

func trial(t *testing.T, name string, costs stacks) *model.Trial {
	t.Helper()
	b := model.NewProfileBuilder()
	b.Metric(model.Metric{Name: "TIME", Unit: model.Seconds})
	for _, stack := range slices.Sorted(maps.Keys(costs)) {
		var frames []int32
		for region := range strings.SplitSeq(stack, ";") {
			frames = append(frames, b.Region(model.Region{Name: region, Throttled: strings.Contains(region, "THROTTLED")}))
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
	origin, _, _ := strings.Cut(name, "/")
	return &model.Trial{Name: name, Origin: origin, Profile: p, Meta: model.Metadata{}}
}

func compare(t *testing.T, values map[string]string, trials ...*model.Trial) *report.Section {
	t.Helper()
	section, err := Analysis.Run(t.Context(), spec.Input{Trials: trials}, values)
	if err != nil {
		t.Fatal(err)
	}
	return section
}

func expectRows(t *testing.T, table *report.Table, columns, want string) {
	t.Helper()
	var rows []string
	for _, row := range table.Rows {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, fmt.Sprint(row[table.Index(column)]))
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	if got := strings.Join(rows, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func expectWords(t *testing.T, value any, words ...string) {
	t.Helper()
	for _, word := range words {
		if text := fmt.Sprint(value); !strings.Contains(text, word) {
			t.Errorf("%q is missing from %s", word, text)
		}
	}
}

func TestRegionsAreMatchedAndRanked(t *testing.T) {
	old := trial(t, "a", stacks{"m;f [{x.c} {1,1}]": {2}, "m;gone": {1}, "m;tiny": {1}, "m;MPI_Send()": {1}})
	edited := trial(t, "b", stacks{"m;f [{x.c} {9,1}]": {5}, "m;added": {2}, "m;tiny [THROTTLED]": {0.5}, "m;MPI_Send": {1}})
	s := compare(t, nil, old, edited)
	expectRows(t, s.Tables[0], "name difference change verdict",
		"f 3 1.5 maybe slower; added 2 <nil> new; m 0 <nil> same; MPI_Send() 0 0 same; tiny -0.5 -0.5 maybe faster; gone -1 -1 vanished")
	expectRows(t, s.Table("largest"), "name", "f; added; gone; tiny; m; MPI_Send()")
	expectWords(t, s.Findings, "noise is unknown", "New: 1 region", "Vanished: 1 region")
	expectWords(t, s.Warnings, "Throttled after", "`tiny`")
	expectRows(t, s.Table("tree").Head(3), "depth name before after", "0 m 5 8.5; 1 f 2 5; 1 added 0 2")
	expectRows(t, compare(t, map[string]string{"max-rows": "3"}, old, edited).Tables[0], "name", "f; added; gone")

	rules := "rules:\n  - match: {name: '^(f|added|gone)'}\n    set: {part: solver}\n"
	expectRows(t, compare(t, map[string]string{"rules": rules}, old, edited).Table("entities"), "name difference", "solver 4; (unmapped) -0.5")
}

func TestWorkIsBlamedBeforeWaiting(t *testing.T) {
	old := trial(t, "a", stacks{"work": {4, 4, 4, 4}, "MPI_Barrier": {1, 1, 1, 1}})
	s := compare(t, nil, old, trial(t, "b", stacks{"work": {4, 6, 4, 4}, "MPI_Barrier": {3, 1, 3, 3}}))
	expectRows(t, s.Tables[0], "name difference", "MPI_Barrier 6; work 2")
	if top := s.Findings[0]; top.Kind != report.Problem || !strings.HasPrefix(top.Text, "`work`") || math.Abs(top.Effect-8.0/28) > 1e-12 {
		t.Errorf("got %+v", top)
	}
	s = compare(t, nil, old, trial(t, "b", stacks{"work": {4.1, 4.1, 4.1, 4.1}, "MPI_Barrier": {3, 3, 3, 3}}))
	expectWords(t, s.Findings[0], "`MPI_Barrier` was slower", "No region's own work")
}

func TestRunsOfDifferentSizes(t *testing.T) {
	two, four := trial(t, "a", stacks{"work": {4, 4}}), trial(t, "b", stacks{"work": {3, 3, 3, 3}})
	s := compare(t, nil, two, four)
	expectRows(t, s.Tables[0], "before after", "4 3")
	expectWords(t, s.Warnings, "2 ranks before, 4 ranks after", "mean per thread")
	expectRows(t, compare(t, map[string]string{"combine": "sum"}, two, four).Tables[0], "before after", "8 12")
}

func TestAStudyIsNoRegression(t *testing.T) {
	small, large := trial(t, "d/n10", stacks{"f": {1}}), trial(t, "d/n20", stacks{"f": {2}})
	small.Meta["parameter.n"], large.Meta["parameter.n"] = "10", "20"
	for before, want := range map[string]report.FindingKind{"": report.Insight, "n=10": report.Problem} {
		if top := compare(t, map[string]string{"before": before}, small, large).Findings[0]; top.Kind != want {
			t.Errorf("--before %q: got %+v", before, top)
		}
	}
}

func TestMetricsMatchAcrossTools(t *testing.T) {
	a, b := trial(t, "a", stacks{"f": {1}}), trial(t, "b", stacks{"f": {2}})
	b.Profile.Metrics[0].Name = "cpu"
	expectWords(t, compare(t, map[string]string{"metric": "time"}, a, b).Warnings, "`TIME` is compared with `cpu`")
	b.Profile.Metrics[0].Unit = model.Counts
	_, err := Analysis.Run(t.Context(), spec.Input{Trials: []*model.Trial{a, b}}, nil)
	expectWords(t, err, "no metric in common", "`TIME`", "`cpu`")
}

func TestSides(t *testing.T) {
	for _, c := range []struct{ names, before, after, want string }{
		{names: "new/1 new/2 old/1", want: "new/1 new/2 | old/1"},
		{names: "d/after d/before", want: "before | after"},
		{names: "d/a.r1 d/a.r2 d/base.r1 d/base.r2", want: "base.r1 base.r2 | a.r1 a.r2"},
		{names: "d/r1/new d/r1/old d/r2/new d/r2/old", want: "r1/old r2/old | r1/new r2/new"},
		{names: "d/new1.prof d/new2.prof d/old1.prof", want: "old1.prof | new1.prof new2.prof"},
		{names: "d/np16 d/np2 d/np4", want: "np2 | np16"},
		{names: "d/x d/y d/z d/w", want: "x z | y w"},
		{names: "d/x d/y d/x d/y", want: "x y | x y"},
		{names: "d/np1.a d/np16.a d/np2.a", before: "np1", want: "np1.a | np16.a np2.a"},
		{names: "d/x d/y d/z d/w", before: "N=1.0", after: "x", want: "y w | x"},
		{names: "d/ab d/ac d/bc", after: "a*", want: "bc | ab ac"},
		{names: "d/x d/y", before: "q", want: "--before: no trial matches `q`. The trials are `x`, `y`"},
		{names: "d/x d/y", after: "*", want: "--after matches every trial, which leaves none to compare with"},
	} {
		var trials []*model.Trial
		for i, name := range strings.Fields(c.names) {
			trials = append(trials, trial(t, name, stacks{"f": {1}}))
			if strings.HasSuffix(c.names, "d/w") {
				trials[i].Meta["parameter.n"] = fmt.Sprint(i % 2)
			}
		}
		s, err := Analysis.Run(t.Context(), spec.Input{Trials: trials}, map[string]string{"before": c.before, "after": c.after})
		got := fmt.Sprint(err)
		if err == nil {
			sides := map[any][]string{}
			for _, row := range s.Table("trials").Rows {
				sides[row[0]] = append(sides[row[0]], row[1].(string))
			}
			got = strings.Join(sides["before"], " ") + " | " + strings.Join(sides["after"], " ")
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Student's sleep data, for which R's t.test(var.equal = TRUE) gives p = 0.07919 and -0.203874 to 3.363874.
func TestAgainstPublishedValues(t *testing.T) {
	s := newTest(10, 10).shift([]float64{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2}, []float64{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4})
	if math.Abs(s.p-0.07919) > 1e-5 || math.Abs(s.difference()+s.margin-3.363874) > 1e-6 {
		t.Errorf("got %+v", s)
	}
}

func TestNoiseIsToldFromChange(t *testing.T) {
	const experiments = 200
	random := rand.New(rand.NewPCG(5, 6))
	alarms := func(factor float64) (planted, others int) {
		for range experiments {
			var trials []*model.Trial
			for n := range 6 {
				costs := stacks{}
				for region := range 40 {
					costs[fmt.Sprint("f", region)] = []float64{(1 + 0.05*random.NormFloat64()) / float64(region+1)}
				}
				if n >= 3 {
					costs["f0"][0] *= factor
				}
				trials = append(trials, trial(t, fmt.Sprint(n/3, "/", n), costs))
			}
			sure := map[bool]int{}
			for _, row := range compare(t, nil, trials...).Tables[0].Rows {
				if row[5] == "slower" || row[5] == "faster" {
					sure[row[0] == "f0"] = 1
				}
			}
			if factor == 1 {
				others += max(sure[true], sure[false])
			}
			planted += sure[true]
		}
		return planted, others
	}
	_, falsely := alarms(1)
	caught, _ := alarms(1.4)
	t.Logf("of %d: %d false alarms, %d caught", experiments, falsely, caught)
	if falsely > 17 || caught < 180 { // 5% is 10, with a standard deviation of 3
		t.Fail()
	}
}

func TestTheSameRunTwice(t *testing.T) {
	a := trial(t, "a", stacks{"f": {1, 2}, "g": {0, 0}})
	s := compare(t, nil, a, a)
	expectRows(t, s.Tables[0], "name verdict", "f same; g same")
	if len(s.Findings) != 1 || len(s.Warnings) != 0 {
		t.Errorf("got %+v, %+v", s.Findings, s.Warnings)
	}
}

func TestTwoPathsWithinOneOrigin(t *testing.T) {
	in := spec.Input{Paths: []string{"all/a", "all/ab"}, Trials: []*model.Trial{
		trial(t, "all/a/r1", stacks{"main": {1}}), trial(t, "all/a/r2", stacks{"main": {1}}), trial(t, "all/ab", stacks{"main": {2}}),
	}}
	section, err := Analysis.Run(t.Context(), in, nil)
	if err != nil {
		t.Fatal(err)
	}
	expectRows(t, section.Table("trials"), "side trial", "before a/r1; before a/r2; after ab")
}

func TestRowsAreChosenOnlyFromTablesWithTheSameColumns(t *testing.T) {
	tableOf := func(variant, setting string) *model.Table {
		return &model.Table{Name: variant + ".csv", Rows: 3, Columns: []*model.Column{
			{Name: "variant", Kind: model.KindText, Texts: []string{variant, variant, variant}},
			{Name: setting, Kind: model.KindInt, Ints: []int64{1, 2, 4}},
			{Name: "seconds", Kind: model.KindText, Texts: []string{"4", "2", "timeout"}},
		}}
	}
	run := func(setting string) (*report.Section, error) {
		return Analysis.Run(t.Context(), spec.Input{Tables: []*model.Table{tableOf("a", "nodes"), tableOf("b", setting)}}, map[string]string{"before": "a"})
	}
	_, err := run("ranks")
	expectWords(t, err, "their columns differ")
	section, err := run("nodes")
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(fmt.Sprint(section.Warnings), "timeout"); n != 1 {
		t.Errorf("the cell is reported %d times: %v", n, section.Warnings)
	}
}
