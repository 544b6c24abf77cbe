package formats

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/perfloom/perfloom/core/model"
)

const (
	tenPM       = 1783116000 // 2026-07-03 22:00:00 UTC
	sacctJobs   = "job text: 7|8\nname text: a b|c\nnodes float: 2|1\nseconds float: 100|90000\nenergy_system_j float: 45500|1.8e+07\npower_system_w float: 455|200\n"
	sacctPiped  = "JobID|JobName|NNodes|Elapsed|ConsumedEnergy\n7|a b|2|00:01:40|45.50K\n7.batch|batch|1|00:01:40|20K\n7.0|a|2|00:01:30|44K\n8|c|1|1-01:00:00|18M\n"
	sacctPadded = "JobID    JobName   NNodes    Elapsed ConsumedEnergy \n----- ---------- -------- ---------- -------------- \n" +
		"7            a b        2   00:01:40         45.50K \n7.ba+      batch        1   00:01:40            20K \n8              c        1 1-01:00:00            18M \n"
)

func sacctConformers() []conformer {
	return []conformer{{"parsable", "sacct", sacctPiped, sacctJobs, false}, {"aligned", "sacct", sacctPadded, sacctJobs, false}}
}

func FuzzSacct(f *testing.F) { fuzz(f, "sacct") }

func TestFullWidthDigitsAreDigits(t *testing.T) {
	widen := strings.NewReplacer("2", "２", "5", "５").Replace
	for _, text := range []string{sacctPiped, sacctPadded} {
		in := openText(t, widen(text))
		wantDump(t, in, sacctJobs)
		wantWarnings(t, in.Warnings)
	}
	for _, name := range []string{"profiles/perf-stat/intervals/stat.csv", "profiles/perf-stat/german/stat.txt", "profiles/gprof/flat/gprof.txt",
		"profiles/go-bench/plain/bench.txt", "timelines/turbostat/two-intervals/turbostat.txt"} {
		text := fixture(t, name)
		clean := openText(t, text)
		t.Run(name, func(t *testing.T) {
			folderCase{want: dumpTrials(clean), warnings: len(clean.Warnings)}.wantSame(t, openText(t, widen(text)))
		})
	}
}

func TestSacctHeadersInOtherSpellings(t *testing.T) {
	for _, text := range []string{
		strings.NewReplacer("JobID", "Job Id", "JobName", "job_name", "ConsumedEnergy", "Consumed\u00a0Energy").Replace(sacctPiped),
		strings.Replace(sacctPadded, "JobID    JobName", "JOBID   Job Name", 1),
	} {
		wantDump(t, openText(t, text), sacctJobs)
	}
	wantDump(t, openText(t, "Job Id  Consumed Energy Raw\n3  5\n"), "job text: 3\nenergy_system_j float: 5\n")
}

func TestStacksWithNoBreakSpaces(t *testing.T) {
	for _, text := range []string{"main;f(int, int) 3\nmain 4\n", fixture(t, "profiles/perf-script/stacks/perf.txt"),
		fixture(t, "profiles/callgrind/threads/callgrind.out.7.1-01"), fixture(t, "profiles/gprof/flat/gprof.txt")} {
		clean := openText(t, text)
		folderCase{want: dumpTrials(clean), warnings: len(clean.Warnings)}.wantSame(t, openText(t, strings.ReplaceAll(text, " ", "\u00a0")))
	}
}

func TestSacctTellsOfValuesThatItCannotRead(t *testing.T) {
	in := openText(t, "JobID|NNodes|Elapsed|ConsumedEnergy\n1|two|00:10|5\n2|2|1 h|5\n3|2|00:10|5 kJ\n")
	wantWarnings(t, in.Warnings, "line 2: took 3 values as missing")
}

func TestSacctWithThousands(t *testing.T) {
	for _, mark := range []string{",", ".", " ", "\u202f", "'"} {
		in := openText(t, strings.NewReplacer("45.50K", "45"+mark+"500", "18M", "18"+mark+"000"+mark+"000").Replace(sacctPiped))
		wantDump(t, in, sacctJobs)
		wantWarnings(t, in.Warnings)
	}
}

func TestSacctComposesAccents(t *testing.T) {
	wantDump(t, openText(t, "JobID|JobName|ConsumedEnergy\n3|cafe\u0301|5\n"), "job text: 3\nname text: caf\u00e9\nenergy_system_j float: 5\n")
}

func TestSacctPrefersRawEnergyUnderNamesThatAreCutShort(t *testing.T) {
	wantDump(t, openText(t, "JobID ConsumedEn ConsumedEnergyR\n3 1.23K 1234\n"), "job text: 3\nenergy_system_j float: 1234\n")
}

func TestTurbostatTellsOfReadingsThatItSkips(t *testing.T) {
	in := openText(t, "Time_Of_Day_Seconds\tPkg_J\n1.0\t10.00\n2.0\t**\n3.0\tinf\n4.0\t30.00\n")
	wantWarnings(t, in.Warnings, "line 3: skipped 2 readings")
}

func TestPowerOfAJobWithoutAccountingIsMissing(t *testing.T) {
	in := openText(t, "JobID|ConsumedEnergyRaw|\n1|0|\n2|18446744073709551614|\n3|5|\n")
	wantDump(t, in, "job text: 1|2|3\nenergy_system_j float: ||5\n")
	wantWarnings(t, in.Warnings, "no energy for 2 jobs")
}

// seriesText gives times in seconds from an origin.
func seriesText(trial *model.Trial, origin int64) string {
	var lines []string
	for _, s := range trial.Series {
		line := strings.TrimSpace(s.Host + " " + s.Name)
		for i, at := range s.Time {
			line += fmt.Sprintf(" %g=%g", float64(at-origin*1e9)/1e9, s.Value[i])
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestPowerLogs(t *testing.T) {
	for _, c := range []struct {
		text   string
		origin int64
		want   string
	}{
		{fixture(t, "timelines/turbostat/two-intervals/turbostat.txt"), tenPM, "cpu:PkgWatt 0=40 2=60 4=60; memory:RAMWatt 0=5 2=5 4=5; part:CorWatt 0=20 2=20 4=20; Busy% 0=50 2=50 4=50"},
		{"2.500000 sec\nCPU\tPkg_J\n-\t75.00\n0\t75.00\n1\n", 0, "cpu:Pkg_J 0=0 2.5=75"},
		{"Time_Of_Day_Seconds\tPkgWatt\n1783116001.0\t10.00\n1783116002.0\t30.00\n", tenPM, "cpu:PkgWatt 0=10 1=30 2=30"},
		{fixture(t, "timelines/nvidia-smi/two-gpus/gpu.csv"), tenPM, "gpu:power.draw 0 0=100.5 1=100.5 2=100.5; gpu:power.draw 1 0=200.5 1=200.5 2=200.5"},
		{fixture(t, "timelines/rapl/wrap/rapl.csv"), 0, "cpu:package-0 intel-rapl:0 0=0 1=20 2=40; part:core intel-rapl:0:0 0=0 1=10 2=20"},
		{"time,component,power_kw\n0,GPU,0.25\n0,DRAM,0.5\n1,GPU,1\n1,DRAM,2\n", 0, "gpu:GPU power_kw 0=250 1=1000; memory:DRAM power_kw 0=500 1=2000"},
		{"Date;Time;Power (W)\n03.07.2026;22:00:00;1,5\n03.07.2026;22:00:01;2,5\n", tenPM, "system:Power (W) 0=1.5 1=2.5"},
		{"timestamp\t power.draw [W]\n2026/07/03 22:00:00.000\t 5 W\n2026/07/03 22:00:01.000\t 6 W\n", tenPM, "gpu:power.draw 0 0=5 1=6"},
		{"time,watts\n23:59:59,1\n00:00:01,2\n", 86400, "system:watts -1=1 1=2"},
	} {
		in := openText(t, c.text)
		if got := seriesText(in.Trials[0], c.origin); got != c.want || len(in.Warnings) > 0 {
			t.Errorf("got %s with %q, want %s", got, in.Warnings, c.want)
		}
	}
}

func TestPowerOfGPUsWithoutAnIndexIsNotMixed(t *testing.T) {
	text := "timestamp, power.draw [W]\n"
	for second := range 3 {
		text += fmt.Sprintf("2026/07/03 22:00:0%d.000, 10 W\n2026/07/03 22:00:0%[1]d.004, 20 W\n", second)
	}
	in := openText(t, text)
	if got, want := seriesText(in.Trials[0], tenPM), "gpu:power.draw 0 0=10 1=10 2=10; gpu:power.draw 1 0.004=20 1.004=20 2.004=20"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantWarnings(t, in.Warnings, "2 GPUs")
}

func TestPowerLogDates(t *testing.T) {
	for _, spelling := range []string{
		"2026-07-03T22:00:0%dZ", "2026-07-04T00:00:0%d+02:00", "2026-07-03 17:00:0%d.000 -0500", "2026/07/03 22:00:0%d", "03.07.2026 22:00:0%d",
		"03/07/2026 10:00:0%d PM", "Fri Jul  3 22:00:0%d UTC 2026", "3-Jul-2026 22:00:0%d", "178311600%d", "178311600%d000", "178311600%d000000000",
	} {
		text := fmt.Sprintf("timestamp,cpu_w\n"+spelling+",1\n"+spelling+",2\n", 0, 1)
		in, err := openPaths(t, files{"in": text}.fs(), Options{PowerClock: "day-first"}, "in")
		if err != nil || len(in.Trials) != 1 || seriesText(in.Trials[0], tenPM) != "cpu:cpu_w 0=1 1=2" {
			t.Errorf("%s is misread (error %v)", spelling, err)
		}
	}
	if got := seriesText(openText(t, "timestamp,cpu_w\n46206.91666667,1\n46206.91667824,2\n").Trials[0], tenPM); got != "cpu:cpu_w 0=1 1=2" {
		t.Errorf("a spreadsheet's dates gave %s", got)
	}
	wantWarnings(t, openText(t, "time,cpu_w\n03/07/2026 10:00,1\n03/07/2026 10:01,1\n").Warnings, "month first")
	wantWarnings(t, openText(t, "time,cpu_w\n13/07/2026 10:00,1\n13/07/2026 10:01,1\n").Warnings)
}

func TestPowerColumnsDoNotMakeATableOfRunsALog(t *testing.T) {
	for _, text := range []string{
		"workload,timestamp,power_system_w\na,1695115663,190\nb,1695115666,180\n",
		"timestamp,seconds,power_cpu_w\n1695115663,3,190\n1695115666,3,180\n",
		"seconds,power_w\n9,100\n5,150\n",
		"threads\tPkgWatt\n1\t20\n2\t30\n",
	} {
		if in := openText(t, text); len(in.Tables) != 1 {
			t.Errorf("%q is no table", text)
		}
	}
}

func TestPowerLogsJoinARunByTime(t *testing.T) {
	trace := `[{"name":"a","ph":"X","pid":1,"tid":1,"ts":1783116001000000,"dur":2000000}]`
	local := "timestamp,cpu_w\n2026-07-04 00:00:00,10\n2026-07-04 00:00:02,20\n2026-07-04 00:00:04,30\n"
	for _, c := range []struct{ log, clock, want, warning string }{
		{local, "", "", "try --power-clock UTC+02:00"},
		{local, "UTC+2", "cpu:cpu_w 1=10 2=20 3=20", ""},
		{local, "+02:00,-0.5s", "cpu:cpu_w 1=10 1.5=20 3=20", ""},
		{local, "start", "cpu:cpu_w 1=10 3=10", ""},
		{local, "-2h,2s", "cpu:cpu_w 2=10 3=10", "only 50%"},
		{"seconds,energy_uj\n0,0\n4,8000000\n", "", "cpu:energy_uj 1=0 3=4", "start with the run"},
	} {
		in := must(openPaths(t, files{"trace.json": trace, "log": c.log}.fs(), Options{PowerClock: c.clock}, "trace.json", "log"))
		if got := seriesText(in.Trials[0], tenPM); got != c.want || (len(in.Trials) == 1) != (c.want != "") {
			t.Errorf("with %q: got %q in %d trials, want %q", c.clock, got, len(in.Trials), c.want)
		}
		wantWarnings(t, in.Warnings, slices.DeleteFunc([]string{c.warning}, func(w string) bool { return w == "" })...)
	}
	_, err := openPaths(t, files{"log": local}.fs(), Options{PowerClock: "2"}, "log")
	wantError(t, err, model.ProblemUnsupported, "--power-clock cannot be")
}

func TestPowerLogsJoinAProfileByItsStart(t *testing.T) {
	profile := "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata><attribute><name>Starting Timestamp</name>" +
		"<value>1783116001000000</value></attribute></metadata>\n\"main\" 1 0 2000000 2000000 0 GROUP=\"TAU_DEFAULT\"\n0 aggregates\n"
	in := mustOpen(t, files{"run/profile.0.0.0": profile, "run/log": "time,watts\n1783116000,10\n1783116002,20\n1783116009,30\n"}.fs(), "run")
	if got, want := seriesText(in.Trials[0], 0), "system:watts 0=10 1=20 2=20"; got != want || len(in.Trials) != 1 {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCorpusPowerLogs(t *testing.T) {
	if os.Getenv("PERFLOOM_CORPUS") == "" {
		t.Skip("PERFLOOM_CORPUS is not set")
	}
	fsys := os.DirFS(os.Getenv("PERFLOOM_CORPUS"))
	var expected map[string]json.RawMessage
	must(0, json.Unmarshal(must(fs.ReadFile(fsys, "monitors/expected.json")), &expected))
	checked := 0
	for name, raw := range expected {
		if !strings.Contains(name, "turbostat") && !strings.Contains(name, "nvidia") && !strings.Contains(name, "rapl") {
			continue
		}
		var want expectedPower
		must(0, json.Unmarshal(raw, &want))
		in := mustOpen(t, fsys, "monitors/"+name)
		checked += want.check(t, name, in.Trials[0])
		for format := range writers {
			want.check(t, name+" as "+format, openText(t, convert(t, &in.Data, WriteOptions{Format: format})).Trials[0])
		}
	}
	if checked != 31 {
		t.Errorf("checked %d values, want 31", checked)
	}
	if in := mustOpen(t, fsys, "power/x86-kepler.csv"); len(in.Tables) != 1 {
		t.Error("a table of runs was taken for a log")
	}
}

type expectedPower struct {
	Summaries []map[string]float64 `json:"summary_rows"`
	Rows      []map[string]string  `json:"rows"`
	Intervals []float64            `json:"joules_per_interval"`
}

func (e expectedPower) check(t *testing.T, file string, trial *model.Trial) (checked int) {
	find := func(name string) int {
		return slices.IndexFunc(trial.Series, func(s model.Series) bool { return strings.Contains(s.Name, name) })
	}
	want := func(name string, row int, value float64) {
		if strings.Contains(name, "MHz") || strings.Contains(name, "clocks") {
			value *= 1e6
		}
		if checked++; find(name) < 0 || trial.Series[find(name)].Value[row] != value {
			t.Errorf("%s: %s is not %g in row %d", file, name, value, row)
		}
	}
	for row, summary := range e.Summaries {
		for name, value := range summary {
			want(name, row, value)
		}
	}
	for row, cells := range e.Rows {
		if at := must(time.Parse("2006/01/02 15:04:05", cells["timestamp"])); trial.Series[0].Time[row] != at.UnixNano() {
			t.Errorf("%s: row %d is not at %v", file, row, at)
		}
		for name, column := range map[string]string{"power.draw": "power.draw [W]", "utilization.gpu": "utilization.gpu [%]", "clocks.sm": "clocks.current.sm [MHz]", "fan": "fan.speed [%]"} {
			if value, err := strconv.ParseFloat(strings.Fields(cells[column])[0], 64); err == nil {
				want(name, row, value)
			} else if checked++; find(name) >= 0 {
				t.Errorf("%s: %s is not missing", file, name)
			}
		}
	}
	total := 0.0
	for row, joules := range e.Intervals {
		total += joules
		want("cpu:package-0", row+1, total)
	}
	return checked
}
