package runs

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

// tableOf takes rows whose cells are separated by semicolons.
func tableOf(lines ...string) *model.Table {
	table := &model.Table{Name: "runs.csv", Rows: len(lines) - 1}
	for i, name := range strings.Split(lines[0], ";") {
		var cells []string
		for _, line := range lines[1:] {
			cells = append(cells, strings.Split(line, ";")[i])
		}
		table.Columns = append(table.Columns, cellColumn(name, cells))
	}
	return table
}

func open(t *testing.T, o Options, in spec.Input, shape Shape) *Table {
	t.Helper()
	table, err := o.Open(t.Context(), in, shape)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func openLines(t *testing.T, o Options, lines ...string) *Table {
	t.Helper()
	return open(t, o, spec.Input{Table: tableOf(lines...)}, Shape{})
}

var none = math.NaN()

func want(t *testing.T, table *Table, name string, role Role, values ...float64) {
	t.Helper()
	c, err := table.Named("test", name)
	if err != nil {
		t.Fatal(err)
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b) }
	if c.Role != role || !slices.EqualFunc(c.Values, values, near) {
		t.Errorf("%s is %s %v, want %s %v", name, c.Role, c.Values, role, values)
	}
}

func TestNamesGiveRolesAndUnits(t *testing.T) {
	for _, c := range []struct {
		role  Role
		scale float64
		names string
	}{
		{Threads, 1, "threads;OMP_NUM_THREADS;nthreads;Thread Count;# Threads;NCPUS;cores"},
		{Ranks, 1, "ranks;np;p;MPI ranks;nprocs;NTasks;num_processes"},
		{Nodes, 1, "nodes;NNodes;node_count;Number of nodes"},
		{Frequency, 1e6, "freq_mhz;Bzy_MHz;clocks.sm [MHz];FreqMHz"},
		{Frequency, 1e9, "freq_ghz;frequency;CPU clock"},
		{MemoryFrequency, 1e6, "mem_freq_mhz;clocks.mem [MHz]"},
		{Seconds, 1, "seconds;runtime_s;Time (s);ElapsedRaw;wall_time;solve_s;time_min;time/step"},
		{Seconds, 1e-3, "time_ms;latency [ms];ElapsedMs"},
		{Seconds, 1e-6, "duration (µs);kernel_us"},
		{Seconds, 60, "Time (min);runtime_minutes"},
		{Throughput, 1, "throughput;GFLOPS;GB/s;read_mb_s;items_per_second;ns/day"},
		{Power, 1, "power_w;PkgWatt;power.draw [W];Avg Power;cpu_w"},
		{Power, 1e-3, "power_mw;Power (mW);POWER_MW"},
		{Power, 1e6, "Power (MW)"},
		{Energy, 1, "energy_j;joules;ConsumedEnergyRaw;power/energy-pkg/"},
		{Energy, 1e3, "system_energy_kj"},
		{Energy, 3.6e6, "Energy (kWh)"},
		{Energy, 1e-6, "energy_uj"},
		{Voltage, 1, "voltage_v;Vdd"},
		{Voltage, 1e-3, "core_mV"},
		{Cycles, 1, "cycles;PAPI_TOT_CYC;cpu_core/cycles/u;cpu-cycles:ppp;CPU_CLK_UNHALTED_CORE:FIXC1;perf::PERF_COUNT_HW_CPU_CYCLES;armv8_pmuv3_0/cpu_cycles/"},
		{Counter, 1, "sw_incr;l1i_cache;ref-cycles;user_time;stalled-cycles-backend;PAPI_L2_TCM;bytes_sent;CPUTimeRAW"},
		{Utilisation, 1, "util_sp;ipc;l2_miss_rate"},
		{Utilisation, 1e-2, "utilization.gpu [%];Busy%"},
		{Parameter, 1, "n;problem_size;nx;power_cap_w;timesteps;ranks_per_node"},
		{Repeat, 1, "run;rep;Run ID;repetition"},
		{Ignored, 1, "timestamp;Unnamed: 0;index;JobID;start_time;runtime_printed_pct;seconds_std;speedup;repeats"},
	} {
		for name := range strings.SplitSeq(c.names, ";") {
			want(t, openLines(t, Options{}, name, "2", "3"), name, c.role, 2*c.scale, 3*c.scale)
		}
	}
}

func TestValuesSettleWhatNamesLeaveOpen(t *testing.T) {
	table := openLines(t, Options{},
		"time;freq;nodes;cores;elapsed;runtime;cycles;app",
		"1695115663;1200000;2;16;1:02:03;4.5;;a",
		"1695115666;2400000;4;32;02:00.5;timeout;;b")
	want(t, table, "time", Ignored, 1695115663, 1695115666)
	want(t, table, "freq", Frequency, 1.2e9, 2.4e9)
	want(t, table, "cores", Ignored, 16, 32)
	want(t, table, "elapsed", Seconds, 3723, 120.5)
	want(t, table, "runtime", Seconds, 4.5, none)
	want(t, table, "cycles", Ignored, none, none)
	want(t, table, "app", Label)
	if len(table.Warnings) != 1 || !strings.Contains(table.Warnings[0].Text, "`timeout` in data row 2") {
		t.Errorf("warnings: %v", table.Warnings)
	}
}

func TestTheWholeIsPickedBeforeItsParts(t *testing.T) {
	table := openLines(t, Options{}, "comm_s;total_s;cpu_power_w;system_power_w;gpu_energy_kj", "1;4;2;5;2")
	for role, name := range map[Role]string{Seconds: "total_s", Power: "system_power_w"} {
		if c, err := table.Pick("x", "", Throughput, role); err != nil || c.Name != name {
			t.Errorf("picked %v, %v, want %s", c, err, name)
		}
	}
	want(t, table, "power_gpu_w", Power, 500)
	if _, err := table.Pick("x", "", Nodes); err == nil || !strings.Contains(err.Error(), "Name one with --x") {
		t.Errorf("got %v", err)
	}
}

func TestUsersOverruleAndFilter(t *testing.T) {
	o := Options{Roles: "t, ms=time, f_mhz=memory-frequency,size=label", Ignore: []string{"ipc"}, Rows: "f_mhz<=900, variant=A|c, size!=3"}
	table := openLines(t, o, "t, ms;f_mhz;size;variant;cycles;instructions", "5;800;1;a;1;2", "6;900;2;c;1;2", "7;901;1;a;1;2", "8;800;1;b;1;2", "9;800;3;a;1;2")
	want(t, table, "t, ms", Seconds, 0.005, 0.006)
	want(t, table, "f_mhz", MemoryFrequency, 8e8, 9e8)
	want(t, table, "ipc", Ignored, 2, 2)
}

func TestBadOptionsSayWhatIsWrong(t *testing.T) {
	for message, o := range map[string]Options{
		"has no column `q`, only `app`, `n`": {Roles: "q=ranks"},
		`"fast" is not a role`:               {Roles: "n=fast"},
		"is not COLUMN=ROLE":                 {Roles: "n"},
		"the role seconds needs numbers":     {Roles: "app=seconds"},
		"--ignore: runs.csv has no column":   {Ignore: []string{"q"}},
		"as nodes=2|4":                       {Rows: "n=1,2"},
		"which takes = or !=":                {Rows: "app<3"},
		"needs one number":                   {Rows: "n<x"},
		`left after "n>5"`:                   {Rows: "n>5"},
		"needs a newer perfloom":             {Metrics: "version: 2\nother: 1"},
		"line 2: field formla not found. W":  {Metrics: "metrics:\n- formla: n"},
		"entry 1 has no name":                {Metrics: "metrics: [{formula: n}]"},
		"the formula for `a`":                {Metrics: "metrics: [{name: a, formula: n / q}]"},
	} {
		if _, err := o.Open(t.Context(), spec.Input{Table: tableOf("app;n", "a;1")}, Shape{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%+v gives %v, want %s", o, err, message)
		}
	}
}

func TestAMetricsFileExtendsTheTable(t *testing.T) {
	const versionOne = `version: 1
metrics:
  - {name: instructions, events: [r00c0], note: Mine.}
  - {name: per_second, formula: instructions / seconds}
  - {name: doubled, formula: 2 * per_second, role: throughput}`
	lines := []string{"time_ms;r00c0:u;PAPI_TOT_CYC", "500;30;10", "0;8;"}
	table := openLines(t, Options{Metrics: versionOne}, lines...)
	want(t, table, "ipc", Derived, 3, none)
	want(t, table, "doubled", Throughput, 120, none)
	if c := table.Column("instructions"); c.Name != "r00c0:u" || c.Note != "`Mine.`" {
		t.Errorf("got %+v", c)
	}
	if openLines(t, Options{}, lines...).Column("instructions") != nil {
		t.Error("the file changed the built-in table")
	}
}

func TestEveryBuiltInEventHasOneMetricWithANote(t *testing.T) {
	for _, m := range builtIn().all {
		if m.Note == "" && m.role != Cycles {
			t.Errorf("%s has no note", m.Name)
		}
		for _, event := range m.Events {
			if found := builtIn().find(event); found != m {
				t.Errorf("%s is listed under %s and %s", event, m.Name, found.Name)
			}
		}
	}
}

func TestLongFormIsPivoted(t *testing.T) {
	lines := []string{"region;metric;p;q;value", "f;time;2;7;10", "f;time;2;7;11", "f;visits;2;7;5", "f;time;4;7;6", "g;visits;2;7;1"}
	table := openLines(t, Options{}, lines...)
	want(t, table, "time", Seconds, 10, 11, 6, none)
	want(t, table, "visits", Counter, 5, none, none, 1)
	want(t, table, "p", Ranks, 2, 2, 4, 2)
	want(t, table, "q", Parameter, 7, 7, 7, 7)
	want(t, table, "repeat", Repeat, 1, 2, 1, 1)
	want(t, openLines(t, Options{Rows: "metric=time,p=2"}, lines...), "value", Seconds, 10, 11)
	want(t, openLines(t, Options{}, "metric;value;unit", "time;250;ms"), "time", Seconds, 0.25)
}

func TestTablesWithTheSameColumnsAreStacked(t *testing.T) {
	a, b := tableOf("nodes;seconds", "1;8"), tableOf("Seconds;nodes", "4.5;2")
	b.Name = "new/tuned.csv"
	table := open(t, Options{}, spec.Input{Tables: []*model.Table{a, b}}, Shape{})
	want(t, table, "seconds", Seconds, 8, 4.5)
	if file := table.Column("file"); file.Role != Label || file.Text(1) != "tuned.csv" {
		t.Errorf("got %+v", file)
	}
	if Accepts(spec.Input{Tables: []*model.Table{a, tableOf("nodes;watts", "1;8")}}) {
		t.Error("tables with different columns were accepted")
	}
}

func TestFurtherRunsMatchByMeaning(t *testing.T) {
	o := Options{Roles: "t=seconds", Rows: "t>0"}
	measured := openLines(t, o, "freq_mhz;PAPI_TOT_INS;t", "1200;5;1")
	asked, err := o.OpenFurther(t.Context(), &model.Data{Tables: []*model.Table{tableOf("instructions;freq_ghz", "7;2.4")}}, Shape{})
	if err != nil {
		t.Fatal(err)
	}
	if f, n, seconds := asked.Match(measured.Columns[0]), asked.Match(measured.Columns[1]), asked.Match(measured.Columns[2]); f.Values[0] != 2.4e9 || n.Values[0] != 7 || seconds != nil {
		t.Errorf("got %v, %v, %v", f, n, seconds)
	}
}

type cost struct {
	region string
	thread int32
	values []float64
}

// trialOf has the metric "time" and then the events.
func trialOf(t *testing.T, threads string, events []string, all ...cost) *model.Trial {
	t.Helper()
	b := model.NewProfileBuilder()
	b.Metric(model.Metric{Name: "time", Unit: model.Seconds})
	for _, name := range events {
		b.Metric(model.Metric{Name: name, Unit: model.Counts})
	}
	for _, c := range all {
		for metric, v := range c.values {
			b.AddCost(b.Flat(b.Region(model.Region{Name: c.region})), b.Thread(model.Thread{Thread: c.thread}), metric, v, v)
		}
	}
	p, err := b.Finish("test")
	if err != nil {
		t.Fatal(err)
	}
	return &model.Trial{Name: "t" + threads, Profile: p, Meta: model.Metadata{"parameter.threads": threads}}
}

func TestTrialsFlattenWholeByRegionAndByEntity(t *testing.T) {
	one := trialOf(t, "1", []string{"PAPI_TOT_INS"}, cost{"read [{a.c} {1}]", 0, []float64{1, 10}}, cost{"MPI_Send", 0, []float64{8, 80}})
	two := trialOf(t, "2", []string{"instructions:u"},
		cost{"read [{a.c} {2}]", 0, []float64{1, none}}, cost{"MPI_Send", 0, []float64{3, 30}}, cost{"MPI_Send", 1, []float64{5, 50}})
	in := spec.Input{Trials: []*model.Trial{one, two, one}}
	whole := open(t, Options{}, in, Shape{})
	want(t, whole, "threads", Threads, 1, 2, 1)
	want(t, whole, "repeat", Repeat, 1, 1, 2)
	want(t, whole, "seconds", Seconds, 9, 5, 9)
	want(t, whole, "PAPI_TOT_INS", Counter, 90, 80, 90)

	read := open(t, Options{Rows: "region=read"}, in, Shape{Regions: true})
	want(t, read, "seconds", Seconds, 1, 1, 1) // a serial region does not seem to scale
	want(t, read, "instructions", Counter, 10, none, 10)

	rules := "rules:\n- {match: {name: '^MPI'}, set: {part: network}}"
	mapped := open(t, Options{Rows: "region=network"}, in, Shape{Mapping: costs.Mapping{Rules: rules, By: []string{"part"}}})
	want(t, mapped, "seconds", Seconds, 8, 4, 8)
}

func TestEventsAddUpWithNothingCountedTwice(t *testing.T) {
	events := []string{
		"cpu_core/cycles/", "cpu_atom/cycles/", "instructions:u", "instructions:k", "branches:u", "branches",
		"LLC-load-misses", "cache-misses", "cpu_core/branch-misses/", "cpu_atom/branch-misses/", "power/energy-pkg/",
	}
	trial := trialOf(t, "1", events, cost{"all", 0, []float64{2, 100, 20, 50, 10, 3, 4, 6, 7, 1, none, 90}})
	table := open(t, Options{}, spec.Input{Trial: trial}, Shape{})
	want(t, table, "cycles", Cycles, 120)
	want(t, table, "instructions", Counter, 60)
	want(t, table, "branches", Counter, 4)
	want(t, table, "llc_misses", Counter, 7)
	want(t, table, "LLC-load-misses", Counter, 6)
	want(t, table, "branch_misses", Counter, 1)
	want(t, table, "ipc", Derived, 0.5)
	want(t, table, "energy_cpu_j", Energy, 90)
	want(t, open(t, Options{}, spec.Input{Trial: trial}, Shape{Regions: true}), "power_cpu_w", Power, 45)
}

func TestLogsFlattenToTheirMeans(t *testing.T) {
	times := []int64{0, 1e9, 4e9}
	log := &model.Trial{Name: "log", Series: []model.Series{
		{Name: "gpu:0", Unit: "watts", Time: times, Value: []float64{100, 200, 0}},
		{Name: "clock MHz", Unit: "hertz", Time: times, Value: []float64{2e9, 1e9, 0}},
	}}
	table := open(t, Options{}, spec.Input{Trials: []*model.Trial{log, log}}, Shape{})
	want(t, table, "seconds", Seconds, 4, 4)
	want(t, table, "power_gpu_w", Power, 175, 175)
	want(t, table, "clock MHz", Frequency, 1.25e9, 1.25e9)
}

func TestProcessorTimeAloneIsNoRuntime(t *testing.T) {
	trial := trialOf(t, "4", nil, cost{"all", 0, []float64{8}})
	trial.Profile.Metrics[0].Name = "task-clock"
	table := open(t, Options{}, spec.Input{Trial: trial}, Shape{})
	want(t, table, "cpu_time", Counter, 8)
	if c := table.First(Seconds); c != nil {
		t.Errorf("%s is taken for elapsed time", c.Name)
	}
}

func TestALongTableWithoutRowsIsEmpty(t *testing.T) {
	table := &model.Table{Columns: []*model.Column{{Name: "metric", Kind: model.KindText}, {Name: "value", Kind: model.KindFloat}}}
	if _, err := (Options{Rows: "metric=time"}).Open(t.Context(), spec.Input{Table: table}, Shape{}); err == nil || !strings.Contains(err.Error(), "no runs") {
		t.Errorf("got %v", err)
	}
}
