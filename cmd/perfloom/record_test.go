//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/perfloom/perfloom/core/model"
)

func TestObjectsHaveNamesAndLifetimes(t *testing.T) {
	want := []model.Object{
		{Name: "total", Site: "lifetimes.c:4", Size: 8, Freed: model.NeverFreed},
		{Name: "first", Site: "lifetimes.c:7", Heap: true, Size: 40, Born: 0, Freed: 2},
		{Name: "second", Site: "lifetimes.c:11", Heap: true, Size: 40, Born: 2, Freed: 3},
		{Name: "grown", Site: "lifetimes.c:14", Heap: true, Size: 4000, Born: 3, Freed: 5},
		{Name: "aligned", Site: "lifetimes.c:17", Heap: true, Size: 512, Born: 4, Freed: model.NeverFreed},
	}
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			r := record(t, 0, instrumented(t, compiler, recordedPrograms+"lifetimes.c"))
			var order []string
			for _, a := range r.accesses {
				order = append(order, fmt.Sprint(a.seq, " ", a.line.Function, ":", a.line.Line, " ", a.object))
			}
			if got := strings.Join(order, ", "); got != "0 main:8 first, 1 main:9 first, 2 main:13 second, 3 main:15 grown, 4 main:18 aligned, 5 main:20 total" {
				t.Errorf("the accesses are %s", got)
			}
			got := slices.Clone(r.Accesses.Objects)
			for i := range got {
				got[i].Address = 0 // the names above depend on it
			}
			if !slices.Equal(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

// oneCore returns a launcher that confines a program to one of the cores that we may use.
func oneCore(t *testing.T) (launcher []string, core int) {
	t.Helper()
	needTools(t, "taskset")
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		t.Fatal(err)
	}
	for !allowed.IsSet(core) {
		core++
	}
	return []string{"taskset", "-c", strconv.Itoa(core)}, core
}

func TestATraceDescribesItsRun(t *testing.T) {
	launcher, core := oneCore(t)
	command := slices.Concat(launcher, []string{instrumented(t, "gcc", recordedPrograms+"pthreads.c"), "two words"})
	r := record(t, 0, command...)
	for key, want := range map[string]string{
		model.MetaApplication: "program",
		model.MetaPageSize:    strconv.Itoa(os.Getpagesize()),
		model.MetaCores:       "1",
		model.MetaPartial:     "",
		"run.command":         strings.Join(command[:4], " ") + " 'two words'",
	} {
		if r.Meta[key] != want {
			t.Errorf("%s is %q, want %q", key, r.Meta[key], want)
		}
	}
	mustContain(t, r.Meta[model.MetaCompiler], "GNU C")

	var node int32 // a kernel without NUMA lists none
	if listed, _ := filepath.Glob(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/node*", core)); len(listed) > 0 {
		if _, err := fmt.Sscanf(filepath.Base(listed[0]), "node%d", &node); err != nil {
			t.Fatal(err)
		}
	}
	if want := map[int32]int32{0: node, 1: node, 2: node, 3: node}; !maps.Equal(r.Accesses.ThreadNodes, want) {
		t.Errorf("the threads' nodes are %v, want %v", r.Accesses.ThreadNodes, want)
	}
	// The main thread joins the others before its first access.
	const byWorkers = 3 * 2001
	if first := slices.IndexFunc(r.accesses, func(a recordedAccess) bool { return a.thread == 0 }); first != byWorkers {
		t.Errorf("the main thread starts at access %d, want %d", first, byWorkers)
	}

	anonymous := record(t, 0, append([]string{"--anonymous", "--compression", "none"}, command...)...)
	for _, private := range []string{"testdata", "two words", filepath.Dir(command[3]), "machine.host", "run.user"} {
		if bytes.Contains(readFile(t, anonymous.path), []byte(private)) || strings.Contains(fmt.Sprint(anonymous.Meta, anonymous.Accesses.Code), private) {
			t.Errorf("an anonymous trace holds %q", private)
		}
	}
	anonymous.mustMatchComments(t, recordedPrograms+"pthreads.c")
}

func TestFalseSharingIsFoundWhenThreadsOutnumberCores(t *testing.T) {
	launcher, _ := oneCore(t)
	for version, want := range map[string]bool{"before": true, "after": false} {
		program := instrumented(t, "gcc", "-O1", "../../samples/programs/false-sharing/"+version+".c")
		rows := table(t, "sharing", "locality", record(t, 0, append(launcher, program)...).path)
		// Four threads make some 63,000 increments. Time slices alone would cause a few invalidations.
		found := slices.ContainsFunc(rows, func(r row) bool {
			return r["kind"] == "false" && strings.Contains(r["object"], "counts") && r.number(t, "invalidations") > 10_000
		})
		if found != want {
			t.Errorf("%s padding, the sharing table is %v", version, rows)
		}
	}
}

// mustHaveWritten checks that endings.c's trace is the writes to the cells for which kept is true.
func (r recording) mustHaveWritten(t *testing.T, cells int, kept func(cell int) bool) {
	t.Helper()
	var got, want []int
	for _, a := range r.accesses {
		got = append(got, int(a.address-r.Accesses.Objects[0].Address)/8)
	}
	for cell := range cells {
		if kept == nil || kept(cell) {
			want = append(want, cell)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the trace has %d accesses, which are not the %d expected", len(got), len(want))
	}
}

func TestHoweverAProgramEndsItsTraceIsWhole(t *testing.T) {
	program := instrumented(t, "gcc", recordedPrograms+"endings.c")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for how, want := range map[string]struct {
		status  int
		partial string
	}{
		"0":     {0, ""},
		"3":     {3, ""},
		"segv":  {139, "The run was cut short: the program was ended by signal 11 (segmentation fault)."},
		"abort": {134, "The run was cut short: the program was ended by signal 6 (aborted)."},
		"kill":  {137, "The run was cut short: the program was ended by signal 9 (killed)."},
	} {
		r := record(t, want.status, "--", "sh", "-c", `ulimit -c 0; exec "$@"`, "sh", program, how, "5000")
		r.mustHaveWritten(t, 5000, nil)
		if r.stdout != "wrote 5000\n" || r.Meta[model.MetaPartial] != want.partial {
			t.Errorf("%s: output %q, and the trace says %q", how, r.stdout, r.Meta[model.MetaPartial])
		}
		mustContain(t, r.stderr, "a complaint\n", "recorded 5,000 accesses", want.partial)
	}

	forked := record(t, 0, program, "fork", "100")
	forked.mustHaveWritten(t, 100, nil)
	mustContain(t, forked.stderr, "Only the first instrumented process was recorded")

	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("temporary files remain: %v, %v", left, err)
	}
}

func TestInputAndSignalsReachTheProgram(t *testing.T) {
	program := instrumented(t, "gcc", recordedPrograms+"endings.c")
	prepare := func(how string) (*exec.Cmd, string) {
		path := filepath.Join(t.TempDir(), "trace.msgpack")
		cmd := exec.CommandContext(t.Context(), ownExecutable(t), "record", "-o", path, "--", program, how, "100")
		cmd.Env = append(os.Environ(), asCommand+"=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal that runs the tests
		return cmd, path
	}
	echo, _ := prepare("echo")
	echo.Stdin = strings.NewReader("typed")
	if output, err := echo.Output(); err != nil || string(output) != "wrote 100\ntyped" {
		t.Errorf("output %q, %v", output, err)
	}

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		cmd, path := prepare("wait")
		output, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 128+int(signal) {
			t.Fatalf("after %v: %v", signal, err)
		}
		readRecording(t, path).mustHaveWritten(t, 100, nil)
	}
}

func TestLongRunsAreBounded(t *testing.T) {
	program := instrumented(t, "gcc", recordedPrograms+"endings.c")

	sampled := record(t, 0, "--sample", "10", "--burst", "30", program, "0", "10000")
	sampled.mustHaveWritten(t, 10000, func(cell int) bool { return cell%300 < 30 })
	mustContain(t, perfloom(t, "info", sampled.path).stderr, "30 consecutive accesses out of every 300")

	const room = 1 << 20 / 24
	limited := record(t, 7, "--max-size", "1MiB", program, "7", "200000")
	if count := len(limited.accesses); count > room || count < room*8/10 {
		t.Errorf("%d accesses were kept in room for %d", count, room)
	}
	limited.mustHaveWritten(t, len(limited.accesses), nil)
	mustContain(t, limited.stdout, "wrote 200000")
	mustContain(t, limited.stderr, "size limit", "--max-size")
	mustContain(t, perfloom(t, "info", limited.path).stderr, "size limit")
}

func TestTheStackIsRecordedOnRequest(t *testing.T) {
	const source = recordedPrograms + "locals.c"
	program := instrumented(t, "gcc", "-O1", "-fopenmp", source)
	inLoop := func(r recording) (count [2]int) {
		for _, a := range r.accesses {
			if a.line.Line == 7 {
				count[a.thread]++
			}
		}
		return count
	}
	if got := inLoop(record(t, 0, "--stack", program)); got != [2]int{2000, 2000} {
		t.Errorf("the threads made %v accesses in the loop, want a read and a write in each of 1000 turns", got)
	}
	without := record(t, 0, program)
	without.mustMatchComments(t, source)
	mustContain(t, without.stderr, "main thread's local variables", "--stack")
}

func TestAStrippedProgramIsRecordedWithAWarning(t *testing.T) {
	r := record(t, 0, instrumented(t, "gcc", "-s", recordedPrograms+"endings.c"), "0", "100")
	r.mustHaveWritten(t, 100, nil)
	mustContain(t, r.stderr, "no debug information")
}

func TestRecordRefusals(t *testing.T) {
	program := instrumented(t, "gcc", recordedPrograms+"endings.c")
	t.Chdir(filepath.Dir(program))
	if err := os.WriteFile("old.parquet", []byte("kept"), 0o644); err != nil {
		t.Fatal(err)
	}
	// The program prints, so a refusal without output came before it ran.
	for command, words := range map[string]string{
		"-o t.parquet":                                  "needs a program",
		"./program 0 1":                                 "-o",
		"-o t.csv ./program 0 1":                        ".parquet",
		"-o missing/t.parquet ./program 0 1":            "missing",
		"-o old.parquet ./program 0 1 old.parquet":      "old.parquet",
		"-o t.parquet --max-size lots ./program 0 1":    `at least 1MiB, such as 500MiB or 8GiB, not "lots"`,
		"-o t.parquet --max-size 4KiB ./program 0 1":    "at least 1MiB",
		"-o t.parquet --sample 0 ./program 0 1":         "--sample",
		"-o t.parquet --compression gzip ./program 0 1": "snappy, zstd or none",
		"-o t.parquet ./absent":                         "cannot run ./absent: no such file",
		"-o t.parquet ./old.parquet":                    "cannot run ./old.parquet: permission denied",
		"-o t.parquet program":                          "write ./program",
		"-o t.parquet ./program":                        "add --stack",
	} {
		refused(t, strings.Fields("record "+command), words)
	}
	if left, _ := filepath.Glob("*"); !slices.Equal(left, []string{"old.parquet", "program"}) || string(readFile(t, "old.parquet")) != "kept" {
		t.Errorf("refusals changed the folder, which holds %v", left)
	}
}

func TestArgumentsCountAsStackWhereverTheyLie(t *testing.T) {
	source := writeFile(t, "last.c", "volatile long cell;\nint main(int argc, char **argv) { cell = (long)argv[argc - 1]; return 0; }\n")
	command := append([]string{"--", instrumented(t, "gcc", source)}, slices.Repeat([]string{"x"}, 1000)...) // two pages of pointers
	mustContain(t, record(t, 0, command...).stderr, "recorded 1 access")
}
