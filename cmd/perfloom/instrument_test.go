//go:build linux

package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const awkwardPrograms = "testdata/instrument/"

var callsComment = regexp.MustCompile(`/\* (procedure|looped|outer|inner|skipped) (\d*) ?(.*?) ?\*/`)

// commented returns the comments of the given kinds by line, each as kind, calls and name.
func commented(t *testing.T, path, kinds string) map[int][]string {
	t.Helper()
	comments := map[int][]string{}
	for i, line := range strings.Split(string(readFile(t, path)), "\n") {
		if parts := callsComment.FindStringSubmatch(line); parts != nil && strings.Contains(kinds, parts[1]) {
			comments[i+1] = parts[1:]
		}
	}
	return comments
}

func outputOf(t *testing.T, folder string, command ...string) string {
	t.Helper()
	child := exec.Command(command[0], command[1:]...)
	child.Dir, child.Env = folder, append(os.Environ(), asCommand+"=1")
	output, err := child.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return string(output)
}

// callsByLine records a program, and adds its calls up over the threads.
func callsByLine(t *testing.T, program string) (calls map[int]int, stdout string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile.msgpack")
	stdout = perfloom(t, "record", "-o", path, "--", program).stdout
	opened, err := readFlags{}.open(t.Context(), []string{path})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	calls, profile := map[int]int{}, opened.Trials[0].Profile
	for i, region := range profile.Regions {
		for _, n := range profile.Timers[i].Calls {
			if region.Line > 0 {
				calls[region.Line] += int(n)
			}
		}
	}
	return calls, stdout
}

func TestAwkwardProgramsKeepTheirOutputAndCountExactly(t *testing.T) {
	const (
		c   = "-std=c89 -fopenmp " + awkwardPrograms + "awkward.c"
		cpp = "-std=c++20 " + awkwardPrograms + "awkward.cpp"
	)
	levels := map[string]string{"-p": "procedure looped", "-a": "procedure looped outer", "-l": "procedure looped outer inner", "-n": "procedure"}
	for compiler, flags := range map[string]string{"gcc": c, "clang": c, "g++": cpp, "clang++": cpp} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			needTools(t, compiler)
			program := filepath.Join(t.TempDir(), "program")
			command := slices.Concat([]string{compiler, "-o", program}, strings.Fields("-O1 -pedantic -Wall -Wextra -Werror "+flags))
			outputOf(t, ".", command...)
			before := outputOf(t, ".", program)
			for level, kinds := range levels {
				if got := attempt(t, append([]string{"cc", "--timers", level}, command...)...); got != (outcome{}) {
					t.Fatalf("%s: %+v", level, got)
				}
				want := map[int]int{}
				for line, comment := range commented(t, command[len(command)-1], kinds) {
					want[line], _ = strconv.Atoi(comment[1])
				}
				calls, recorded := callsByLine(t, program)
				if alone := outputOf(t, ".", program); alone != before || recorded != before {
					t.Errorf("%s: it printed\n%s, and when recorded\n%s, want\n%s", level, alone, recorded, before)
				}
				if !maps.Equal(calls, want) {
					t.Errorf("%s: calls by line are\n%v, want\n%v", level, calls, want)
				}
			}
		})
	}
}

func TestInstrumentListsPointsAndSkips(t *testing.T) {
	for _, source := range []string{awkwardPrograms + "awkward.c", awkwardPrograms + "awkward.cpp"} {
		args := []string{"instrument", "-l", source, "-o", t.TempDir()}
		skipped := keyed(table(t, "skipped", args...), "line")
		wanted := commented(t, source, "skipped")
		for line := range wanted {
			if skipped[strconv.Itoa(line)]["reason"] == "" {
				t.Errorf("%s:%d is not listed as skipped", source, line)
			}
		}
		if len(skipped) != len(wanted) {
			t.Errorf("%s: %d lines are skipped, want %d: %v", source, len(skipped), len(wanted), skipped)
		}
		rows := table(t, "points", args...)
		if len(keyed(rows, "id")) != len(rows) {
			t.Errorf("%s: ids repeat in %v", source, rows)
		}
		for line, comment := range commented(t, source, "procedure looped") {
			if got := keyed(rows, "line")[strconv.Itoa(line)]; got["file"] != source || comment[2] != "" && got["name"] != comment[2] {
				t.Errorf("%s:%d is %v, want %q", source, line, got, comment[2])
			}
		}
	}
}

func TestAListOfPatternsMayBeUTF16OrEmpty(t *testing.T) {
	wide, empty := writeFile(t, "wide", "\xff\xfea\x00*\x00\r\x00\n\x00b\x00"), writeFile(t, "empty", "")
	if got, err := readPatterns("--exclude", []string{"@" + wide, "@" + empty}); err != nil || !slices.Equal(got, []string{"a*", "b"}) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestIncludeAndExcludeLists(t *testing.T) {
	list := writeFile(t, "list", "\uFEFF# small ones\r\n dive \r\n\r\n")
	rows := table(t, "points", "instrument", "--include", "d*,le?p", "--exclude", "@"+list, awkwardPrograms+"awkward.c", "-o", t.TempDir())
	names := slices.Sorted(maps.Keys(keyed(rows, "name")))
	if want := []string{"duff", "duff loop at line 57", "leap", "main"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestCopiesBuildAndAreNotTimedTwice(t *testing.T) {
	needTools(t, "gcc")
	source, folder := writeFile(t, "a.c", "int main(void) { return 0; }\n"), t.TempDir()
	perfloom(t, "instrument", source, "-o", folder)
	perfloom(t, "cc", "--timers", "gcc", folder+"/a.c", "-o", folder+"/a")
	if calls, _ := callsByLine(t, folder+"/a"); !maps.Equal(calls, map[int]int{1: 1}) {
		t.Errorf("calls by line are %v", calls)
	}
}

func TestDiagnosticsAndDependenciesStayAsTheyWere(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			needTools(t, compiler)
			source := writeFile(t, "my a.c", "#include \"near.h\"\nint f(void) { int unused; return N; }\n")
			folder := filepath.Dir(source)
			if err := os.WriteFile(folder+"/near.h", []byte("#define N 1\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			rules := func() string {
				return strings.Join(strings.Fields(strings.ReplaceAll(string(readFile(t, folder+"/my a.d")), "\\\n", "")), " ")
			}
			for _, flags := range []string{"-MD -MP", "-MMD -Wall"} {
				command := append([]string{compiler, "-c", "my a.c"}, strings.Fields(flags)...)
				said, wrote := outputOf(t, folder, command...), rules()
				if got := outputOf(t, folder, append([]string{ownExecutable(t), "cc", "--timers"}, command...)...); got != said || rules() != wrote {
					t.Errorf("%s: it said %q and wrote %q, want %q and %q", flags, got, rules(), said, wrote)
				}
				mustContain(t, string(readFile(t, folder+"/my a.o")), "perfloom_enter")
			}
			got := attempt(t, "cc", "--timers", compiler, "-Wall", "-Werror", "-c", source, "-o", folder+"/a.o")
			if got.status != 1 || strings.Contains(got.stderr, "perfloom_") || !strings.Contains(got.stderr, "my a.c:2:19") {
				t.Errorf("with -Werror: %+v", got)
			}
		})
	}
}

func TestMakeBuildsWithTimers(t *testing.T) {
	for _, compiler := range []string{"clang", "mpicc.mpich"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			needTools(t, compiler, "make", "ar")
			folder := t.TempDir()
			for name, text := range map[string]string{
				"main.c":   "int one(void), two(void); int main(void) { return one() + two() + two() - 5; }\n",
				"static.c": "\nint one(void) { return 1; }\n",
				"shared.c": "\n\nint two(void) { return 2; }\n",
				"Makefile": "CFLAGS = -fPIC -Wall -Werror\nmain: main.o one.a two.so; $(CC) $^ -Wl,-rpath,$(CURDIR) -o $@\n" +
					"one.a: static.o; ar rcs $@ $^\ntwo.so: shared.o; $(CC) -shared -Wl,--no-undefined $^ -l -o $@\n", // libtool moves the level there
			} {
				if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if said := outputOf(t, folder, "make", "-s", "CC='"+ownExecutable(t)+"' cc --timers "+compiler); said != "" {
				t.Errorf("make said %s", said)
			}
			if calls, _ := callsByLine(t, folder+"/main"); !maps.Equal(calls, map[int]int{1: 1, 2: 1, 3: 2}) {
				t.Errorf("calls by line are %v", calls)
			}
		})
	}
}

func TestTheRuntimeIgnoresAProgramsMocks(t *testing.T) {
	needTools(t, "gcc")
	source := writeFile(t, "a.c", "int main(void) { return 0; }\nint __wrap_open(void) { return -1; }\n")
	perfloom(t, "cc", "--timers", "gcc", source, "-Wl,--wrap,open,--wrap=close", "-o", source+".out")
	if calls, _ := callsByLine(t, source+".out"); !maps.Equal(calls, map[int]int{1: 1}) {
		t.Errorf("calls by line are %v", calls)
	}
}

func TestASourceThatRejectsTimersIsBuiltWithout(t *testing.T) {
	needTools(t, "g++")
	source := writeFile(t, "a.cpp", "SAFE int one() { return 1; }\nstatic_assert(one(), \"\");\n")
	got := perfloom(t, "cc", "--timers", "g++", "-DSAFE=constexpr", "-c", source, "-o", source+".o")
	mustContain(t, got.stderr, "a.cpp does not compile with timers", "a.cpp:1")
	mustContain(t, string(readFile(t, source+".o")), "ELF")
}

func TestInstrumentRefusals(t *testing.T) {
	source, folder := writeFile(t, "a.c", "int f(void) { return 0; }\n"), t.TempDir()
	for words, args := range map[string][]string{
		"needs sources and a folder": {source},
		"never overwritten":          {source, "-o", filepath.Dir(source)},
		"one of the levels":          {"-p", "-l", source, "-o", folder},
		"would both become":          {source, writeFile(t, "a.c", ""), "-o", folder},
		"not named like":             {writeFile(t, "a.py", ""), "-o", folder},
		"UTF-16":                     {writeFile(t, "b.c", "i\x00n\x00"), "-o", folder},
		"missing.c":                  {"missing.c", "-o", folder},
		"--exclude":                  {"--exclude", "@missing", source, "-o", folder},
	} {
		refused(t, append([]string{"instrument"}, args...), words)
	}
	refused(t, strings.Fields("cc --memory --timers gcc a.c"), "separate builds")
	refused(t, strings.Fields("cc --memory -p gcc a.c"), "go with --timers")
}

func TestALibraryThatHidesItsSymbolsIsNoRankOfItsOwn(t *testing.T) {
	needTools(t, "gcc")
	const main = "int work(void);\nint main(void) { return work(); }\n"
	for script, threads := range map[string]string{"": "2", "perfloom_*;": "1"} {
		folder := t.TempDir()
		library, program, trial := filepath.Join(folder, "libwork.so"), filepath.Join(folder, "program"), filepath.Join(folder, "trial.parquet")
		perfloom(t, "cc", "--timers", "gcc", "-shared", "-fPIC", writeFile(t, "work.c", "int work(void) { return 0; }\n"), "-o", library,
			"-Wl,--version-script="+writeFile(t, "symbols", "{ global: work; "+script+" local: *; };"))
		perfloom(t, "cc", "--timers", "gcc", "-O2", writeFile(t, "main.c", main), library, "-o", program)
		if warned := strings.Contains(perfloom(t, "record", "-o", trial, "--", program).stderr, "own copy"); warned != (script == "") {
			t.Errorf("with %q exported, the warning is %v", script, warned)
		}
		summary := keyed(table(t, "summary", "info", trial), "key")
		wantCells(t, []row{summary["ranks"], summary["threads"]}, "key value", "ranks 1", "threads "+threads)
		mustContain(t, keyed(table(t, "metadata", "info", trial), "key")["executable.flags"]["value"], "-O2")
	}
}
