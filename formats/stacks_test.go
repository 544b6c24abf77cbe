package formats

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/perfloom/perfloom/core/model"
)

// listTimers gives a line per timer and thread: "name rank.thread xCALLS exclusive/inclusive ...".
// A path is written "/a/b", and an arc "a>b".
func listTimers(p *model.Profile) string {
	var out strings.Builder
	for _, m := range p.Metrics {
		fmt.Fprintln(&out, m)
	}
	names := make([]string, len(p.Timers))
	for i, timer := range p.Timers {
		names[i] = p.Regions[timer.Region].Name
		switch {
		case timer.Kind == model.Arc:
			names[i] = p.Regions[timer.Context[0]].Name + ">" + names[i]
		case timer.Kind == model.Path && timer.Parent == model.NoParent:
			names[i] = "/" + names[i]
		case timer.Kind == model.Path:
			names[i] = names[timer.Parent] + "/" + names[i]
		}
		for _, a := range timer.Attributes {
			names[i] += fmt.Sprint(a)
		}
		for row, thread := range timer.Threads {
			fmt.Fprintf(&out, "%s %d.%d", names[i], p.Threads[thread].Rank, p.Threads[thread].Thread)
			if timer.Calls != nil {
				fmt.Fprint(&out, " x", timer.Calls[row])
			}
			for m := range p.Metrics {
				fmt.Fprint(&out, " ", timer.Exclusive[m][row], "/", timer.Inclusive[m][row])
			}
			out.WriteByte('\n')
		}
	}
	return out.String()
}

var stackFixtures = map[string]string{
	"folded/recursion": `{samples  sampled }
main 0.0 0/10.5
walk 0.0 6/9
leaf 0.0 3/3
operator new(unsigned long) 0.0 1.5/1.5
/main 0.0 0/10.5
/main/walk 0.0 6/9
/main/walk/walk 0.0 0/3
/main/walk/walk/leaf 0.0 3/3
/main/operator new(unsigned long) 0.0 1.5/1.5
`,
	"gprof/cycle": `{time seconds sampled estimated}
burn(int, char) 0.0 x5 4/4
even 0.0 x6 2/6
fib 0.0 x15 1/1
main 0.0 1/8
odd 0.0 x5 0/NaN
main>even 0.0 x1 NaN/6
main>fib 0.0 x1 1/1
odd>burn(int, char) 0.0 x5 4/4
odd>even 0.0 x5 NaN/NaN
even>odd 0.0 x5 NaN/NaN
fib>fib 0.0 x14 NaN/NaN
`,
	"gprof/flat": `{time seconds sampled estimated}
burn(int, char) 0.0 x5 4/NaN
even 0.0 x6 2/NaN
main 0.0 1/NaN
`,
	"callgrind/cycle": `{Ir count  }
{Dr count  }
main 0.0 3/32 1/3
even 0.0 x2 6/29 0/2
odd 0.0 x2 3/NaN 0/NaN
sqrt 0.0 x2 20/20 2/2
main>even 0.0 x1 NaN/29 NaN/2
even>odd 0.0 x2 NaN/NaN NaN/NaN
odd>even 0.0 x1 NaN/NaN NaN/NaN
odd>sqrt 0.0 x2 NaN/20 NaN/2
`,
	// sort and compare call each other, but the names show that neither ran inside itself.
	"callgrind/levels": `{Time_(10ns) seconds  }
main 0.0 1/12
sort 0.0 x2 2/6
compare 0.0 x2 8/10
compare'2 0.0 x1 1/1
main>sort 0.0 x1 NaN/5
main>compare 0.0 x1 NaN/6
sort>compare 0.0 x1 NaN/4
compare>sort 0.0 x1 NaN/1
compare>compare'2 0.0 x1 NaN/1
`,
	"callgrind/threads":    "{Ir count  }\nmain 0.0 11/NaN\nwork 0.1 9/NaN\n",
	"callgrind/cachegrind": "{Ir count  }\n{Dr count  }\nmain 0.0 10/NaN 2/NaN\n[unknown] 0.0 1/NaN 0/NaN\n",
	"perf-script/stacks": `{cpu-clock:u seconds sampled }
{cpu-clock:u samples count sampled }
{page-faults count sampled }
{page-faults samples count sampled }
std::map<int, int>::at(int const&) 1.1 0.25/0.25 1/1 0/0 0/0
work 1.1 0/0.25 0/1 0/0 0/0
[libm.so] 1.0 0.5/0.5 1/1 0/0 0/0
main 0.0 0/0 0/0 7/7 1/1
main 1.0 0/0.5 0/1 0/0 0/0
/work 1.1 0/0.25 0/1 0/0 0/0
/work/std::map<int, int>::at(int const&) 1.1 0.25/0.25 1/1 0/0 0/0
/main 0.0 0/0 0/0 7/7 1/1
/main 1.0 0/0.5 0/1 0/0 0/0
/main/[libm.so] 1.0 0.5/0.5 1/1 0/0 0/0
`,
	"perf-script/no-stacks": `{cycles count sampled }
{samples count sampled }
add 0.0 500000/NaN 2/NaN
f(int, char) 0.0 250000/NaN 1/NaN
`,
	"caliper/ranks": `{sum#time.duration seconds  }
{count count  }
[outside regions] 0.0 0.5/0.5 1/1
main 0.0 1/4 1/7
main 1.0 0/2 0/2
solve 0.0 3/3 6/6
solve 1.0 2/2 2/2
/[outside regions] 0.0 0.5/0.5 1/1
/main 0.0 1/4 1/7
/main 1.0 0/2 0/2
/main/solve 0.0 3/3 6/6
/main/solve 1.0 2/2 2/2
`,
	"caliper/inclusive": "{time.inclusive.duration   }\nmain 0.0 1/4\nsolve 0.0 3/3\n/main 0.0 1/4\n/main/solve 0.0 3/3\n",
	"pprof/labels": `{cpu seconds sampled }
{samples count sampled }
inlined 0.0 3/3 3/3
main 0.0 0/3.5 0/4
0x2000 0.0 0.5/0.5 1/1
/main{phase solve} 0.0 0/3 0/3
/main{phase solve}/inlined 0.0 3/3 3/3
/main 0.0 0/0.5 0/1
/main/0x2000 0.0 0.5/0.5 1/1
`,
}

func openStackFixture(t *testing.T, name string) *Inputs {
	return mustOpen(t, os.DirFS("testdata/profiles"), name)
}

func TestValuesOfStackFixtures(t *testing.T) {
	for name, want := range stackFixtures {
		t.Run(name, func(t *testing.T) {
			in := openStackFixture(t, name)
			if got := listTimers(in.Trials[0].Profile); got != want || len(in.Trials) != 1 {
				t.Errorf("got %d trials, the first\n%s\nwant\n%s", len(in.Trials), got, want)
			}
			if name == "caliper/inclusive" {
				wantWarnings(t, in.Warnings, "not costs to add up: `max#time.duration`")
			} else {
				wantWarnings(t, in.Warnings)
			}
		})
	}
}

func TestStackProfilesSayWhereCodeIs(t *testing.T) {
	for name, want := range map[string]string{
		"callgrind/cycle":    "{main main.c 7 app [] false} {even parity.c 3 app [] false} {odd parity.c 9 app [] false} {sqrt  0 libm.so [] false}",
		"perf-script/stacks": "[{0 0 app 9} {1 0 app 30} {1 1 my worker 2 32}] [{std::map<int, int>::at(int const&)  0 my app [] false} {work  0 my app ",
		"pprof/labels":       "{main main.go 5 app [] false}",
	} {
		p := openStackFixture(t, name).Trials[0].Profile
		if got := fmt.Sprint(p.Threads, p.Regions); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPerfScriptNamesItsHost(t *testing.T) {
	if meta := openStackFixture(t, "perf-script/stacks").Trials[0].Meta; meta[model.MetaHost] != "node1" {
		t.Errorf("got %v", meta)
	}
}

func labelledPprof(t testing.TB) string { return fixture(t, "profiles/pprof/labels/cpu.pb") }

func editedPprof(t *testing.T, edit func(*profile.Profile)) string {
	p := must(profile.ParseData([]byte(labelledPprof(t))))
	edit(p)
	var out bytes.Buffer
	must(0, p.Write(&out))
	return out.String()
}

func TestFlawsInStackProfilesAreWarnedOf(t *testing.T) {
	callgrind, gprof := fixture(t, "profiles/callgrind/cycle/callgrind.out"), fixture(t, "profiles/gprof/cycle/gprof.txt")
	before := func(text, end string) string { return strings.SplitN(text, end, 2)[0] }
	for _, c := range [][2]string{
		{before(callgrind, "totals"), "cut off"},
		{before(fixture(t, "profiles/callgrind/cachegrind/cachegrind.out"), "summary"), "cut off"},
		{strings.Replace(callgrind, "+4 90 2\n", "", 1), "do not add up"},
		{before(gprof, "-----"), "call graph is cut off"},
		{before(gprof, " 50.00") + "  0.00      0.00     0.00        5     0.00     0.00  f\n", "took no samples"},
		{"a;b 1\na;c 2\na;d", "line 3: skipped the last line"},
		{"a;b 1 2\na;c 2 5\n", "two numbers"},
		{"app 7 1.5: 1 cycles:\n" + strings.Repeat("\tffffffff81000000 f (app)\n", 127), "outer callers may be missing"},
		{editedPprof(t, func(p *profile.Profile) { p.Sample[0].Value[0] = -1 }), "1 negative value"},
		{editedPprof(t, func(p *profile.Profile) {
			for i := range 33 {
				s := p.Sample[0]
				p.Sample = append(p.Sample, &profile.Sample{Location: s.Location, Value: s.Value, Label: map[string][]string{"request": {strconv.Itoa(i)}}})
			}
		}), "over 32 values: `request`"},
	} {
		wantWarnings(t, openText(t, c[0]).Warnings, c[1])
	}
}

func TestBrokenStackProfilesAreRefused(t *testing.T) {
	caliper := fixture(t, "profiles/caliper/ranks/profile.json")
	for _, c := range []struct {
		text    string
		problem model.Problem
		want    string
	}{
		{labelledPprof(t)[:60], model.ProblemDamaged, "not a whole pprof profile"},
		{editedPprof(t, func(p *profile.Profile) { p.SetLabel("pprof::base", []string{"true"}) }), model.ProblemUnsupported, "difference"},
		{strings.Replace(caliper, `"parent": 1`, `"parent": 2`, 1), model.ProblemDamaged, "node 2"},
		{strings.Replace(caliper, "1, 2 ]", "1, 3 ]", 1), model.ProblemDamaged, "row 4"},
		{strings.Replace(caliper, "0, null", "null", 1), model.ProblemDamaged, "4 values for 5 columns"},
	} {
		_, err := openPaths(t, files{"in": c.text}.fs(), Options{}, "in")
		wantError(t, err, c.problem, c.want)
	}
}

func TestPprofKeepsItsDefaultMetric(t *testing.T) {
	for named, want := range map[string]string{"": "inuse_space", "alloc_space": "alloc_space"} {
		in := openText(t, editedPprof(t, func(p *profile.Profile) {
			p.SampleType, p.DefaultSampleType = []*profile.ValueType{{Type: "alloc_space", Unit: "bytes"}, {Type: "inuse_space", Unit: "bytes"}}, named
		}))
		if got := in.Trials[0].Profile.Metrics[0]; got.Name != want || got.Unit != model.Bytes {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestCallgrindRunsWithOneProcessIDStayApart(t *testing.T) {
	text := fixture(t, "profiles/callgrind/threads/callgrind.out.7-01")
	if in := mustOpen(t, files{"runs/before": text, "runs/after": text}.fs(), "runs"); len(in.Trials) != 2 {
		t.Errorf("got %q, want two trials", namesOf(in))
	}
}

func TestOtherTextIsNoProfile(t *testing.T) {
	for _, text := range []string{
		"solve 12\nsetup 3\n",
		"0 7ffe00001000\n1 404040\n",
		"app;time\nlu;1 200\nlu;1 300\n",
		"lu;4;1 200\nlu;8;1 300\n",
		"12:00:01 started; workers 4\n12:00:01 started; workers 8\n",
		"See page 4\nIt works; see page 12\nand so on, see page 13\n",
		"12.5: info: started\n12.6: info: add (fast)\n",
		"name: build\nevents: push\n",
	} {
		if in, err := openPaths(t, files{"in": text}.fs(), Options{}, "in"); err == nil && dumpProfiles(in) != "" {
			t.Errorf("%q was read as %s", text, in.Trials[0].Format)
		}
	}
}

func TestPerfScriptWithStacksOrSymbolsIsAProfile(t *testing.T) {
	for _, text := range []string{
		withStacks,
		twoLines("           a.out %5[1]d [001]  12.000100:          1 page-faults:  %16[3]x main+0x4 (/tmp/a.out)"),
		twoLines("%5[1]d cpu-clock:                0 %16[3]x main"),
	} {
		if p := openText(t, text).Trials[0].Profile; p == nil || len(p.Regions) != 1 || p.Regions[0].Name != "main" || len(p.Threads) != 2 {
			t.Errorf("got %v for %q", p, text)
		}
	}
}

func fuzzStacks(f *testing.F, format string) {
	for _, c := range profileCases() {
		for _, content := range c.files {
			if c.format == format {
				f.Add(content)
			}
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := readAnything(t, content, Options{Format: format}); err == nil {
			for _, trial := range must(openPaths(t, files{"in": content}.fs(), Options{Format: format}, "in")).Trials {
				checkRoundTrip(t, trial, "none")
			}
		}
	})
}

func FuzzFolded(f *testing.F)     { fuzzStacks(f, "folded") }
func FuzzPprof(f *testing.F)      { fuzzStacks(f, "pprof") }
func FuzzPerfScript(f *testing.F) { fuzzStacks(f, "perf-script") }
func FuzzGprof(f *testing.F)      { fuzzStacks(f, "gprof") }
func FuzzCallgrind(f *testing.F)  { fuzzStacks(f, "callgrind") }
func FuzzCaliper(f *testing.F)    { fuzzStacks(f, "caliper") }

func TestPastedGprofKeepsItsCallGraph(t *testing.T) {
	text := fixture(t, "profiles/gprof/cycle/gprof.txt")
	for _, pasted := range []string{strings.ReplaceAll(text, " ", "\u00a0"), strings.ReplaceAll(text, "index", "\x1b[1mindex\x1b[0m")} {
		if got, want := dumpProfiles(openText(t, pasted)), dumpProfiles(openText(t, text)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
