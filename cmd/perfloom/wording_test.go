package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

func mustLack(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q should not be in:\n%s", word, text)
		}
	}
}

// unwrapped runs the command and returns its output as one line.
func unwrapped(t *testing.T, args ...string) string {
	t.Helper()
	return strings.Join(strings.Fields(perfloom(t, args...).stdout), " ")
}

func TestHelpPutsEveryCommandInAGroup(t *testing.T) {
	grouped, _, _ := strings.Cut(perfloom(t, "--help").stdout, "\nOther:")
	for _, cmd := range newRootCommand().Commands() {
		mustContain(t, grouped, "\n  "+cmd.Name()+" ")
	}
}

func TestHelpFitsTheScreenAndItsExamplesUseRealFlags(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		help := perfloom(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...).stdout
		for line := range strings.Lines(help) {
			if !strings.HasPrefix(line, "  perfloom ") && utf8.RuneCountInString(line) > helpWidth+5 {
				t.Errorf("%s: too wide: %s", cmd.Name(), line)
			}
		}
		for line := range strings.Lines(cmd.Example) {
			ours, _, _ := strings.Cut(line, " -- ")
			if words := strings.Fields(ours); words[0] == "perfloom" {
				expectRealFlags(t, words[1:])
			}
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRootCommand())
	mustContain(t, unwrapped(t, "profile", "--help"), "--from time", "Mapping: --rules", "Output: --format", "Input: --input-format", "0 means all (default 3000).")
	mustContain(t, unwrapped(t, "serve", "--help"), "kept (default 2160h).", "(default 127.0.0.1:8080).", "--store-rate N")
}

func expectRealFlags(t *testing.T, args []string) {
	t.Helper()
	cmd, _, err := newRootCommand().Find(args)
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range args {
		if name, isFlag := strings.CutPrefix(word, "--"); isFlag && cmd.Flag(name) == nil {
			t.Errorf("%v: there is no --%s", args, name)
		}
	}
}

func TestThePapersPageUsesRealCommands(t *testing.T) {
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]+\|([^|]+)\|`).FindAllStringSubmatch(string(readFile(t, "../../docs/papers.md")), -1) {
		for _, command := range regexp.MustCompile("`([a-z]+ [^`]+)`").FindAllStringSubmatch(cell[1], -1) {
			expectRealFlags(t, strings.Fields(command[1]))
		}
	}
}

func TestTheReadmesExamplesRun(t *testing.T) {
	t.Chdir("../..")
	examples := regexp.MustCompile(`(?m)^    perfloom ([^#]+)`).FindAllStringSubmatch(string(readFile(t, "README.md")), -1)
	if len(examples) == 0 {
		t.Fatal("there are no examples")
	}
	for _, example := range examples {
		args := strings.Fields(example[1])
		if at := slices.Index(args, "-o"); at >= 0 {
			args = args[:at] // an HTML report needs the page built; the browser tests cover it
		}
		if text := perfloom(t, args...).stdout; !strings.Contains(text, "\n* ") && !strings.Contains(text, "\n 1. ") {
			t.Errorf("%v has no finding:\n%s", args, text)
		}
	}
}

func TestASlightEnergyGainIsNoProblem(t *testing.T) {
	// At 1,900 MHz the energy is 10.1 s × 98.5 W, 0.5% below that at 2,000.
	runs := writeFile(t, "runs.csv", "freq_mhz,seconds,power_w\n1700,10.3,98\n1800,10.2,98.2\n1900,10.1,98.5\n2000,10,100\n")
	mustLack(t, perfloom(t, "advise", runs, "--format", "json").stdout, `"problem"`)
	mustContain(t, unwrapped(t, "advise", runs), "0.5% less energy", "hardly worth")
	mustContain(t, perfloom(t, "advise", runs, "--power-cap", "99", "--format", "json").stdout, `"problem"`)
}

func TestScalingOverProblemSize(t *testing.T) {
	const rows = ",seconds\n10,1\n20,4\n40,16\n80,64\n"
	sizes := writeFile(t, "sizes.csv", "size"+rows)
	got := unwrapped(t, "scaling", sizes)
	mustContain(t, got, "grows by a factor of 8", "64.00")
	mustLack(t, got, "Weak scaling", "Efficiency")
	mustContain(t, unwrapped(t, "scaling", sizes, "--kind", "weak"), "Weak scaling")
	got = unwrapped(t, "scaling", writeFile(t, "ranks.csv", "p"+rows), "--x", "p")
	mustContain(t, got, "Weak scaling")
	mustLack(t, got, "p is `")
}

func TestBenchmarksAreNotSharesOfOneRun(t *testing.T) {
	got := unwrapped(t, "profile", writeFile(t, "bench.txt", "goos: linux\nBenchmarkA-2 \t 1000 \t 100 ns/op\nBenchmarkB-2 \t 1000 \t 300 ns/op\nPASS\n"))
	mustContain(t, got, "2 benchmarks", "from 100 ns", "to 300 ns")
	mustLack(t, got, "hot spot", "%", "call tree")
}

func TestWaitsAreChargedToMappedEntities(t *testing.T) {
	const trace = "../../samples/traces/tasks-before.parquet"
	total := func(rows []row) (sum float64) {
		for _, r := range rows {
			sum += r.number(t, "seconds")
		}
		return sum
	}
	byRegion, byTask := table(t, "causes", "timeline", trace), table(t, "causes", "timeline", trace, "--by", "task")
	// In samples/programs/tasks, execute runs every task, and one rank has the costly share of react.
	if byRegion[0]["region"] != "execute" || byTask[0]["region"] != "react" {
		t.Errorf("the causes are %v, and by task %v", byRegion[0], byTask[0])
	}
	for _, step := range table(t, "slow_steps", "timeline", trace, "--by", "task")[:1] {
		if !slices.Contains([]string{"react", "advect", "diffuse", "update"}, step["region"]) {
			t.Errorf("a slow step is charged to no task: %v", step)
		}
	}
	if ratio := total(byTask) / total(byRegion); ratio < 0.999 || ratio > 1.001 {
		t.Errorf("mapping changed the waiting by a factor of %g", ratio)
	}
}

func TestCheckBlamesTheRankThatWorkMovedTo(t *testing.T) {
	// The sum of update_cells is 1% lower in the new run, where rank 2 has twice the others' cells.
	got := attempt(t, "check", "../../samples/traces/late-rank-before.parquet", "--baseline", "../../samples/traces/late-rank-after.parquet")
	text := strings.Join(strings.Fields(got.stdout), " ")
	mustContain(t, text, "`update_cells` is shared out less evenly", "on rank 2.")
	mustLack(t, text, "fell by")
}
