package seaa_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/seaa"
)

func exclusiveOf(result *seaa.Result) map[string]float64 {
	costs := map[string]float64{}
	for i, entity := range result.Entities {
		if cost := sum(result.Profile.Timers[i].Exclusive[0]); cost != 0 {
			costs[entity.Name()] = cost
		}
	}
	return costs
}

var run = []sample{
	{0, []string{"main", "Ice::advect [{ice.cc} {10,1}]"}, "", 1},
	{0, []string{"main", "Ice::advect [{ice.cc} {10,1}]", "MPI_Send()"}, "1000", 2},
	{1, []string{"main", "Mpm::stress", "MPI_Send()"}, "8", 4},
	{10, []string{"main", "Mpm::stress"}, "", 8},
}

func TestRules(t *testing.T) {
	stored, err := os.ReadFile("testdata/version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, rules, by string
		want            map[string]float64
	}{
		{"a stored file of version 1", string(stored), "component,task", map[string]float64{"Ice / advect": 1, "communication / advect": 2, "communication / stress": 4, "Mpm / stress": 8}},
		{"an anchor ignores the source location", `[{match: {name: 'advect$'}, set: {k: x}}]`, "k", map[string]float64{"x": 1, seaa.Unmapped: 14}},
		{"a rank is a number, not a pattern", `[{match: {rank: 1}, set: {k: one}}, {match: {rank: [0, 2-9]}, set: {k: low}}]`, "k", map[string]float64{"one": 4, "low": 3, seaa.Unmapped: 8}},
		{"a rule sees earlier attributes", `[{match: {name: '^(?P<c>\w+)::'}, set: {c: $c}}, {match: {c: Mpm}, set: {k: '${c}$$$rank'}}]`, "k", map[string]float64{"Mpm$10": 8, seaa.Unmapped: 7}},
		{"call by size", ``, "name,size", map[string]float64{"MPI_Send() / 512": 2, "MPI_Send() / 8": 4, "Ice::advect": 1, "Mpm::stress": 8}},
		{"a rule without a match takes the rest", "rules:\r\n- match: {Name: [Ice, Mpm]}\r\n  set: {k: a}\r\n- set: {k: b}\r\n", "k", map[string]float64{"a": 9, "b": 6}},
	} {
		if got := exclusiveOf(mapBy(t, profileOf(t, run, "tree"), c.rules, strings.Split(c.by, ",")...)); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestParametersAreNotSharedOutOverPaths(t *testing.T) {
	result := mapBy(t, profileOf(t, run, "tree"), "", "caller", "size")
	if got := exclusiveOf(result); !result.Unplaced || got[seaa.Unmapped+" / 8"] != 4 {
		t.Errorf("got %v, unplaced %v", got, result.Unplaced)
	}
}

func TestWhatATaskCallsInheritsItsArguments(t *testing.T) {
	b := model.NewProfileBuilder()
	b.Metric(model.Metric{Name: "time"})
	thread, execute, kernel := b.Thread(model.Thread{}), b.Region(model.Region{Name: "execute"}), b.Region(model.Region{Name: "kernel"})
	for patch, cost := range map[string]float64{"7": 1, "9": 10} {
		task := b.PathWith(model.NoParent, execute, model.Attribute{Key: "patch", Value: patch})
		b.AddCost(task, thread, 0, cost, 0)
		b.AddCost(b.Path(task, kernel), thread, 0, 2*cost, 0)
	}
	b.CompleteTree()
	p, _ := b.Finish("test")
	for _, table := range []string{"patch,level\n7,coarse\n9,fine\n", "\uFEFFsep=;\r\npatch ; level;\r\n\"7\"; coarse\r\n;\r\n9;fine", "patch\tlevel\r7\tcoarse\r9\tfine"} {
		rules, err := seaa.ParseLookup(table)
		if err != nil {
			t.Fatal(err)
		}
		result, _ := seaa.Map(t.Context(), p, rules, rules.Keys())
		if got := exclusiveOf(result); !maps.Equal(got, map[string]float64{"coarse": 3, "fine": 30}) {
			t.Errorf("%q: got %v", table, got)
		}
	}
}

func TestPresets(t *testing.T) {
	for _, c := range [][3]string{
		{"mpi", "MPI_Isend()", "MPI / point-to-point"}, {"mpi", "mpi_allreduce_", "MPI / collective"}, {"mpi", "MPI Collective Sync", "MPI / synchronisation"},
		{"mpi", "MPI_Waitall", "MPI / wait"}, {"mpi", "MPI_Get", "MPI / one-sided"}, {"mpi", "MPI_Get_count", "MPI / setup"}, {"mpi", "compile", seaa.Unmapped},
		{"openmp", "!$omp implicit barrier @a.c:3", "OpenMP / synchronisation"}, {"openmp", "main._omp_fn.0", "OpenMP / parallel work"},
		{"openmp", "GOMP_critical_start", "OpenMP / lock"}, {"io", "fwrite()", "I/O / write"}, {"io", "read_mesh", seaa.Unmapped}, {"io", "H5Dread", "I/O / read"},
		{"cxx", "void ns::Grid<a::b>::fill(std::vector<int>&) const", "ns::Grid / fill"}, {"cxx", "std::string name(a::b)", seaa.Unmapped},
		{"cxx", "Grid::~Grid()", "Grid / ~Grid"}, {"fortran", "__heat_MOD_step", "heat / step"}, {"fortran", "heat_mp_step_", "heat / step"},
	} {
		rules, err := seaa.Preset(c[0])
		if err != nil {
			t.Fatal(err)
		}
		result, _ := seaa.Map(t.Context(), profileOf(t, []sample{{stack: c[1:2], cost: 1}}, "flat"), rules, rules.Keys())
		if got := result.Entities[0].Name(); got != c[2] {
			t.Errorf("%s maps %s to %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"rules:\n- match: {name: '('}\n  set: {k: v}":    "line 2: the pattern for \"name\" is not a regular expression",
		"rules:\n- match: {name: '(a)'}\n  set: {k: $2}": "line 3: $2 refers to a group",
		"rules:\n- match: {name: a}":                     "line 2: the rule sets nothing",
		"rules:\n- macth: {name: a}\n  set: {k: v}":      "line 2: \"macth\" is unknown",
		"rules:\n\t- set: {k: v}":                        "line 2: it is not valid YAML",
		"later: true\nversion: 2":                        "line 2: the rules have version \"2\"",
		"Version: 2":                                     "line 1: the rules have version \"2\"",
		"just words":                                     "line 1: the file must be pairs",
	} {
		if _, err := seaa.ParseRules(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	for text, want := range map[string]string{"name\na": "line 1:", "name,k\nf(a,b),x": "line 2:", "name,k\na,x\na,y": "line 3:"} {
		if _, err := seaa.ParseLookup(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
