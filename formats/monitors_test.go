package formats

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

// countsOf gives a line per region and metric, with the exclusive value of each thread.
func countsOf(trials ...*model.Trial) string {
	var lines []string
	for _, trial := range trials {
		p := trial.Profile
		for i, region := range p.Regions {
			for m, metric := range p.Metrics {
				lines = append(lines, fmt.Sprintf("%s %s%s %v", region.Name, metric.Name, strings.TrimRight(" "+string(metric.Fidelity), " "), p.Timers[i].Exclusive[m]))
			}
		}
		for _, s := range trial.Series {
			lines = append(lines, fmt.Sprint(s.Name, " in ", s.Unit, " ", s.Time, s.Value))
		}
		for _, e := range p.Events {
			lines = append(lines, fmt.Sprint(e.Name, " ", e.Mean))
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), "whole run ", "")
}

func TestMonitorFixtures(t *testing.T) {
	for folder, want := range map[string]string{
		"perf-stat/german": "time [2]; task-clock [2.5005]; page-faults [1234]; cpu_core/cycles:u/ sampled [6e+09]; cpu_atom/cycles:u/ [NaN]; " +
			"power/energy-pkg/ [80.25]; user_time [2.4]; system_time [0.1]",
		"perf-stat/intervals": "time [1.5]; power/energy-pkg/ [75]; cycles [700]; " +
			"cpu:power/energy-pkg/ in joules [0 1000000000 1500000000] [0 50 75]; cycles in count [0 1500000000] [0 700]",
		"perf-stat/json": "time [0.25]; cycles [42]; duration_time [0.25]",
		"papi/ranks":     "solve time [1 3]; solve PAPI_TOT_INS [200 NaN]; sweep time [3]; sweep PAPI_TOT_INS [700]; coretemp:::temp1 in solve [60]",
		"papi/version6":  "solve time estimated [2.5]; solve PAPI_TOT_INS [77]; solve perf::TASK-CLOCK [2]",
		"likwid/markers": "halo, x time [1.5 2]; halo, x ACTUAL_CLOCK [1200 NaN]; halo, x CAS_COUNT_RD [30 0]",
		"likwid/groups":  "time [4]; INSTR_RETIRED_ANY [450]; L1D_REPLACEMENT sampled [20]",
	} {
		in := mustOpen(t, os.DirFS("testdata/profiles"), folder)
		if got := countsOf(in.Trials...); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", folder, got, want)
		}
		wantWarnings(t, in.Warnings)
	}
}

func perfStatText(command, counts string) string {
	return " Performance counter stats for '" + command + "':\n\n" + counts + "\n\n 2.000000000 seconds time elapsed\n"
}

var perfStatQuirks = []struct{ text, want, warning string }{
	{perfStatText("a", "1,23,45,678 cycles"), "time [2]; cycles [1.2345678e+07]", ""},
	{perfStatText("a", "1\u00a0234,50 msec task-clock"), "time [2]; task-clock [1.2345]", ""},
	{perfStatText("a", "1’234.50 msec task-clock"), "time [2]; task-clock [1.2345]", ""},
	{perfStatText("a", "1500.000000 task-clock (msec) # 0.7 CPUs utilized"), "time [2]; task-clock [1.5]", ""},
	{perfStatText("a", "1,500,000,000 task-clock # 0.7 CPUs utilized"), "time [2]; task-clock [1.5]", ""},
	{perfStatText("a", "10 cycles (60.00%)\n12 cycles (70.00%)"), "time [2]; cycles sampled [12]", ""},
	{perfStatText("a", "10 cycles ( +- 1.00% ) (20.00%)"), "time [2]; cycles sampled [10]", "`cycles` for less than half"},
	{perfStatText("a", "S0-D0-C0  2  100 r01c2\nS0-D0-C1  2  200 r01c2"), "time [2]; r01c2 [300]", ""},
	{perfStatText("a", "my app-41  5 cycles\nworker-42  6 cycles"), "time [2]; cycles [11]", ""},
	{perfStatText("a", "5 cycles\n1x2 branches"), "time [2]; cycles [5]", "line 4: skipped 1 line"},
	{perfStatText("a", "5 cycles") + "9 cycles\n" + perfStatText("a", "6 cycles"), "time [2]; cycles [5]; time [2]; cycles [6]", ""},
	{"5,,cycles,100,100.00,,\nhello, 5\n6,,cycles,100,100.00,,\n", "cycles [5]; cycles [6]", "-e duration_time"},
	{"5::::cycles:u::100::100.00::::\n", "cycles:u [5]", "-e duration_time"},
	{"1.50 msec task-clock 100 100.00  \n<not supported>  cycles 0 100.00  \n", "task-clock [0.0015]; cycles [NaN]", "-e duration_time"},
	{"5\t\tcycles\t0,25%\t100\t100,00\t\t\n\t\t\t\t\t0,50\tstalled\n", "cycles [5]", "-e duration_time"},
	{"\"5,000\",\"\",\"cycles\",100,100,,\n6E+3,,instructions,1.2E+11,100,,\n", "cycles [5000]; instructions [6000]", "-e duration_time"},
	{"7;;branches;1.234.567;100;0,5;M/sec\n5;;cycles;100;100.00;;\n", "cycles [5]", "line 1: skipped"},
	{"n/a;;branches;100;100.00;;\n5;;cycles;100;100.00;;\n", "cycles [5]", "line 1: skipped"},
	{perfStatText("a", "5 cycles\n# Table of individual measurements:\n0.125 (+0.001) #"), "time [2]; cycles [5]", ""},
	{"5,,cycles,100,100.00,,\n6,,instr", "cycles [5]", "line 2: skipped"},
}

func TestPerfStatQuirks(t *testing.T) {
	for _, c := range perfStatQuirks {
		in := openText(t, c.text)
		if got := countsOf(in.Trials...); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
		if warnings := fmt.Sprint(in.Warnings); !strings.Contains(warnings, c.warning) || c.warning == "" && in.Warnings != nil {
			t.Errorf("%q: got warnings %s, want %q", c.text, warnings, c.warning)
		}
	}
}

func TestAppendedRunsAreRepeatsOfTheirCommand(t *testing.T) {
	var got []string
	for _, trial := range openText(t, perfStatText("a", "5 cycles")+perfStatText("b", "6 cycles")+perfStatText("a", "7 cycles")).Trials {
		got = append(got, trial.Meta["parameter.command"]+"/"+trial.Meta["parameter.repeat"])
	}
	if !slices.Equal(got, []string{"1/1", "2/1", "1/2"}) {
		t.Errorf("got commands and repeats %q", got)
	}
}

func TestTablesOfCountersAreNotPerfStat(t *testing.T) {
	for _, text := range []string{"threads,app,event,count,share\n4,lu,cycles,1234567,12.50\n", "count event\n400 cycles\n500 instructions\n"} {
		if in := openText(t, text); len(in.Tables) != 1 {
			t.Errorf("%q is no table", text)
		}
	}
}

func extraPConformers() []conformer {
	const want = "region text: main->f|main->f|main->f\nmetric text: time|time|time\np int: 2|2|4\nn float: 0.5|0.5|1\nvalue float: 1.5||3\n"
	const lines = `{"params":{"p":2,"n":0.5},"callpath":"main->f","metric":"time","value":[1.5,NaN]}
{"value":3,"params":{"n":1,"p":4},"callpath":"main->f","metric":"time"}
`
	talpas := strings.NewReplacer("params", "parameters", `,"callpath`, `;"callpath`, `,"metric`, `;"metric`).Replace(lines)
	return []conformer{
		{"text", "extrap-text", "# runs\nPARAMETER p n\nPOINTS (2 0.5)( 4 1 )\nMETRIC time\nREGION main->f\nDATA 1.5 nan\nDATA\t3\n", want, false},
		{"lines", "extrap-jsonl", lines, want, false},
		{"lines", "extrap-talpas", talpas, want, false},
		{"nested", "extrap-json", `{"parameters":["p","n"],"measurements":{"main->f":{"time":[
			{"point":[2,0.5],"values":[1.5,null]},{"point":[4,1],"values":[3]}]}}}`, want, false},
		{"ids", "extrap-json", `{"callpaths":[{"id":7,"name":"main->f"}],"metrics":[{"id":1,"name":"time"}],
			"parameters":[{"id":1,"name":"p"},{"id":2,"name":"n"}],"coordinates":[
			{"id":1,"parameter_value_pairs":[{"parameter_id":2,"parameter_value":0.5},{"parameter_id":1,"parameter_value":2}]},
			{"id":2,"parameter_value_pairs":[{"parameter_id":1,"parameter_value":4},{"parameter_id":2,"parameter_value":1}]}],
			"measurements":[{"callpath_id":7,"coordinate_id":1,"metric_id":1,"value":1.5},
			{"callpath_id":7,"coordinate_id":1,"metric_id":1,"value":NaN},{"callpath_id":7,"coordinate_id":2,"metric_id":1,"value":3}]}`, want, false},
		{"bare", "extrap-text", "PARAMETER Value\nPOINTS 8\nDATA 2\n", "region text: <root>\nmetric text: \nValue_ int: 8\nvalue float: 2\n", false},
	}
}

func TestDamagedMonitorFiles(t *testing.T) {
	for text, want := range map[string]string{
		"PARAMETER p\nPOINTS 1\nDATA 1\nDATA 2\n":                                              "line 4: there are more DATA lines than the 1 point",
		`{"params":{"p":null},"value":1}`:                                                      "line 1: a parameter's value is missing",
		"PARAMETER p n\nPOINTS (1 2) (3)\n":                                                    "line 2: a point has 1 value for 2 parameters",
		"PARAMETER p\nPOINTS 1\nDATA 1,234\n":                                                  "line 3: `1,234` is not a plain number",
		"{\"params\":{\"p\":1},\"value\":1}\n{\"params\":{\"q\":1},\"value\":1}\n":             "line 2: its parameters are not those",
		`{"callpaths":[{"id":1}],"measurements":[{"callpath_id":1,"value":1}]}`:                "measurement 1: the file is damaged: it names",
		"{\"papi_version\":\"7\",\n\"threads\":{":                                              "line 2: the file is truncated: the JSON stops",
		`{"threads":{"0":{"regions":{"0":{"name":"a","parent_region_id":"0","cycles":"1"}}}}}`: "a parent that is not listed",
	} {
		_, err := readAnything(t, text, Options{})
		wantError(t, err, model.ProblemDamaged, want)
	}
	wantWarnings(t, openText(t, "PARAMETER p\nPOINTS 1 2\nREGION f\nDATA 1\n").Warnings, "line 4: found fewer DATA lines than points in 1 region")
}

func TestExtraPFolderNamesGiveParameters(t *testing.T) {
	fsys := corpus(t)
	in := mustOpen(t, fsys, "profiles/cube/compressed-series")
	for _, trial := range in.Trials {
		m := trial.Meta
		if want := fmt.Sprintf("/mm.x%sy%sz%s.r%s/", m["parameter.x"], m["parameter.y"], m["parameter.z"], m["parameter.repeat"]); !strings.Contains(trial.Name+"/", want) {
			t.Errorf("%s has the parameters of %s", trial.Name, want)
		}
	}
	if len(in.Trials) != 9 {
		t.Errorf("got %d trials, want 9", len(in.Trials))
	}
}

func FuzzExtraP(f *testing.F) {
	var seeds []string
	for _, c := range extraPConformers() {
		seeds = append(seeds, c.content)
	}
	fuzz(f, "", seeds...)
}

func FuzzCountingMonitors(f *testing.F) {
	for _, c := range perfStatQuirks {
		f.Add(c.text)
	}
	fuzzFolderCases(f, slices.DeleteFunc(profileCases(), func(c folderCase) bool { return !slices.Contains([]string{"perf-stat", "papi", "likwid"}, c.format) }))
}
