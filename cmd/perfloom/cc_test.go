//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAccessCountsAreExact(t *testing.T) {
	for source, compilers := range map[string][]string{
		"pthreads.c":  {"gcc", "clang"},
		"openmp.c":    {"gcc", "clang"},
		"classes.cpp": {"g++", "clang++"},
		"arrays.f90":  {"gfortran"},
	} {
		for _, compiler := range compilers {
			levels := []string{"-O0", "-O3"}
			if source == "classes.cpp" {
				levels[0] = "-O1" // or the library's accesses count to its headers
			}
			for _, level := range levels {
				t.Run(source+"/"+compiler+level, func(t *testing.T) {
					flags := []string{level, "-Wall", recordedPrograms + source}
					if source != "pthreads.c" {
						flags = append(flags, "-fopenmp")
					}
					record(t, 0, instrumented(t, compiler, flags...)).mustMatchComments(t, recordedPrograms+source)
				})
			}
		}
	}
}

func TestFlagsThatWouldHideAccessesAreOverridden(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		for source, flags := range map[string]string{
			"pthreads.c": "-O2 -flto -g0 -gsplit-dwarf -D_FORTIFY_SOURCE=2 -fno-pie -no-pie -x c",
			"openmp.c":   "-O3 -march=native -fopenmp",
		} {
			t.Run(source+"/"+compiler, func(t *testing.T) {
				path := recordedPrograms + source
				record(t, 0, instrumented(t, compiler, append(strings.Fields(flags), path)...)).mustMatchComments(t, path)
			})
		}
	}
}

func TestOtherToolsOfABuildStillWork(t *testing.T) {
	for name, c := range map[string]struct{ compiler, flag, needs string }{
		"gold":            {"gcc", "-fuse-ld=gold", "ld.gold"},
		"other sanitizer": {"clang", "-fsanitize=undefined", "clang"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(c.needs); err != nil {
				t.Skipf("%s is not installed", c.needs)
			}
			record(t, 0, instrumented(t, c.compiler, c.flag, recordedPrograms+"endings.c"), "0", "100").mustHaveWritten(t, 100, nil)
		})
	}
}

func TestMakeBuildsAProgramAndItsLibraries(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			needTools(t, compiler, "make", "ar")
			folder := filepath.Join(t.TempDir(), "my project")
			if err := os.CopyFS(folder, os.DirFS(recordedPrograms+"project")); err != nil {
				t.Fatal(err)
			}
			build := exec.Command("make", "-s", "-j2", "-C", folder, "CC='"+ownExecutable(t)+"' cc --memory "+compiler)
			// The cache is empty, so the jobs race to build the runtime.
			build.Env = append(os.Environ(), asCommand+"=1", "PERFLOOM_CACHE="+filepath.Join(folder, "my cache"))
			if output, err := build.CombinedOutput(); err != nil || len(output) > 0 {
				t.Fatalf("make: %v\n%s", err, output)
			}
			if kept, err := os.ReadDir(filepath.Join(folder, "my cache")); len(kept) != 1 {
				t.Errorf("the cache holds %v (%v), and not the one runtime", kept, err)
			}
			program := filepath.Join(folder, "program")
			if output, err := exec.Command(program).CombinedOutput(); err != nil || len(output) > 0 {
				t.Errorf("without perfloom: %v\n%s", err, output)
			}
			record(t, 0, program).mustMatchComments(t, filepath.Join(folder, "static.c"), filepath.Join(folder, "shared.c"))
		})
	}
}

func TestTheCompilersAnswersPassThrough(t *testing.T) {
	needTools(t, "gcc")
	mustContain(t, perfloom(t, "cc", "--memory", "gcc", "--version").stdout, "Free Software Foundation")
	mustContain(t, perfloom(t, "cc", "--memory", "gcc", "-E", "-DN=42", writeFile(t, "n.c", "int n = N;\n")).stdout, "int n = 42;")

	broken := writeFile(t, "broken.c", "int main(void) { return missing; }\n")
	got := attempt(t, "cc", "--memory", "gcc", "-c", broken, "-o", broken+".o")
	if got.status != 1 || strings.Contains(got.stderr, "perfloom:") {
		t.Errorf("exit %d, want gcc's 1 and only its words:\n%s", got.status, got.stderr)
	}
	mustContain(t, got.stderr, "broken.c:1", "missing")
}

func TestCCRefusals(t *testing.T) {
	for command, words := range map[string]string{
		"cc gcc a.c":                             "perfloom cc --memory gcc",
		"cc --memory":                            "then a compiler",
		"cc --memory no-such-cc a.c":             "cannot find the compiler no-such-cc",
		"cc --memory ./no-such-cc a.c":           "cannot find the compiler ./no-such-cc",
		"cc --memory go a.c":                     "go --version failed",
		"cc --memory true a.c":                   "true is not gcc, g++, gfortran or clang",
		"cc --memory gcc -static a.c":            "built with -static cannot be recorded",
		"cc --memory gcc -m32 -c a.c":            "built with -m32 cannot be recorded",
		"cc --memory gcc -fsanitize=address a.c": "built with -fsanitize=address cannot be recorded",
	} {
		refused(t, strings.Fields(command), words)
	}
	refused(t, []string{"cc", "--memory", "gcc", "a.c", "@" + writeFile(t, "flags", "-O2 '-static'\n")}, "-static")
}
