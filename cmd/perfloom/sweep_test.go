//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestASweepFeedsTheModels(t *testing.T) {
	t.Chdir(t.TempDir())
	perfloom(t, "sweep", "-o", "grid", "--threads", "1:5", "--parameters", "input=a/1.5-x.txt", "--repeats", "2", "--meter", steadyMeter(t), "--archive", "runs",
		"--", "sh", "-c", `sleep 0.0$((60 / OMP_NUM_THREADS))`)
	if warnings := perfloom(t, "runs", "grid").stderr; warnings != "" {
		t.Errorf("a sweep's folder gives: %s", warnings)
	}
	for _, input := range []string{"grid", "runs"} {
		var got []string
		for _, r := range table(t, "runs", "runs", input) {
			got = append(got, r["threads"]+"#"+r["repeat"])
			if r["input"] != "a/1.5-x.txt" || r["variant"] != "" || r.number(t, "seconds") < 0.06/r.number(t, "threads") {
				t.Errorf("%s has the run %v", input, r)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != "1#1 1#2 2#1 2#2 3#1 3#2 4#1 4#2 5#1 5#2" {
			t.Errorf("%s has the runs %v", input, got)
		}
		// The times are real, so only what does not depend on them is checked.
		if rows := table(t, "predictions", "scaling", input, "--at", "8"); len(rows) != 1 || rows[0]["x"] != "8" {
			t.Errorf("scaling of %s predicts %v", input, rows)
		}
		if rows := table(t, "errors", "model", input, "--target", "seconds"); len(rows) == 0 {
			t.Errorf("model of %s has no errors", input)
		}
		if advice := table(t, "advice", "advise", input)[0]; advice.number(t, "watts") < 140 || advice.number(t, "watts") > 160 {
			t.Errorf("advice from %s at a steady 150 W: %v", input, advice)
		}
	}
}

func TestASweepGoesOnAfterAFailureAndResumes(t *testing.T) {
	t.Chdir(t.TempDir())
	const program = `echo {size}.{repeat} >>started; [ {size} != 2 ] || [ -e mended ] || { echo broke; exit 9; }`
	sweep := func(sizes string, more ...string) outcome {
		return attempt(t, slices.Concat([]string{"sweep", "-o", "grid", "--repeats", "2", "--parameters", "size=" + sizes}, more, []string{"sh", "-c", program})...)
	}
	first := sweep("1,2,3")
	mustContain(t, first.stderr, "run 6 of 6: size=3 repeat=2", "4 of 6 runs are in grid", "2 runs failed", "size=2 repeat=2: the program ended with status 9")
	mustContain(t, string(readFile(t, "grid/.sweep/size=2_repeat=1.log")), "broke")
	if runs := table(t, "runs", "runs", "grid"); first.status != 1 || len(runs) != 4 {
		t.Errorf("status %d, with the runs %v", first.status, runs)
	}
	if err := os.WriteFile("mended", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := sweep("1,2,3,4", "--archive", "started"); got.status != 2 { // a file, where no archive can be
		t.Errorf("with a bad archive: %+v", got)
	}
	if got := sweep("1,2,3,4", "--archive", "runs"); got.status != 0 || len(table(t, "runs", "runs", "runs")) != 8 {
		t.Errorf("with a good archive: %+v", got)
	}
	if got := strings.Fields(string(readFile(t, "started"))); strings.Join(got, " ") != "1.1 2.1 3.1 1.2 2.2 3.2 2.1 4.1 2.2 4.2" {
		t.Errorf("the runs were %v", got)
	}
	mustContain(t, sweep("1", "--power").stderr, "grid holds a sweep with")
}

func TestAnInterruptedRunIsNotTakenForDone(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("waiting", 0o600); err != nil {
		t.Fatal(err)
	}
	const program = `echo {repeat} >>started; trap 'exit 0' TERM; [ {repeat} = 2 ] && [ -e waiting ] || exit 0; echo >waiting; while sleep 0.05; do :; done`
	args := []string{"sweep", "-o", "grid", "sh", "-c", program}
	cmd := exec.CommandContext(t.Context(), ownExecutable(t), args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	readFile(t, "waiting")
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Fatal(err)
	}
	if err := os.Remove("waiting"); err != nil {
		t.Fatal(err)
	}
	mustContain(t, perfloom(t, args...).stderr, "1 of 3 runs are done already")
	if got := string(readFile(t, "started")); got != "1\n2\n2\n3\n" {
		t.Errorf("the runs were %q", got)
	}
}

func TestAJobScriptMakesTheSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	launcher := writeFile(t, "srun", "#!/bin/sh\nprintf '%s|' \"$@\" >>started\n")
	if err := os.Chmod(launcher, 0o700); err != nil {
		t.Fatal(err)
	}
	perfloom(t, "sweep", "-o", "my grid", "--ranks", "2,8", "--repeats", "1", "--parameters", "word=$(echo it's)", "--tag", "a", "--tag", "b=c d",
		"--slurm", "job.sh", "--", launcher, "{word}")
	job := exec.CommandContext(t.Context(), "sh", "job.sh")
	job.Env = append(os.Environ(), asCommand+"=1")
	if output, err := job.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	mustContain(t, string(readFile(t, "job.sh")), "#SBATCH --ntasks=8\n")
	if got := string(readFile(t, "started")); got != "-n|2|$(echo it's)|-n|8|$(echo it's)|" {
		t.Errorf("the launcher got %s", got)
	}
	trials, _ := filepath.Glob("my grid/*.parquet")
	if len(trials) != 2 || metadataOf(t, trials[1])["tag.b"] != "c d" {
		t.Errorf("the trials are %v", trials)
	}
	perfloom(t, "sweep", "-o", "grid", "--upload", "http://127.0.0.1:1/#token=a-secret", "--slurm", "job.sh", "true")
	if script := string(readFile(t, "job.sh")); strings.Contains(script, "a-secret") {
		t.Errorf("the token is in:\n%s", script)
	}
}

func TestSweepRefusals(t *testing.T) {
	t.Chdir(filepath.Dir(writeFile(t, "notes.txt", "")))
	for command, words := range map[string]string{
		"--threads 1,2 true":                            "needs a folder",
		"-o . true":                                     "holds other files",
		"-o notes.txt true":                             "notes.txt",
		"-o g --threads 1,x true":                       "--threads",
		"-o g --threads 1,1 true":                       "a value twice",
		"-o g --repeats 0 true":                         "--repeats",
		"-o g --freq 3 true":                            "MHz",
		"-o g --ranks 1,2 true":                         "needs a launcher",
		"-o g --ranks 1,2 mpirun -np 4 true":            "always starts 4 ranks",
		"-o g --parameters size=1,2 echo {sise}":        "no {size}",
		"-o g echo {threads}":                           "--threads gives it no values",
		"-o g --threads 1:1000 --repeats 1000 true":     "over 100,000 runs",
		"-o g --slurm notes.txt cat notes.txt":          "never overwritten",
		"-o g --parameters ranks=1,2 mpirun -n {ranks}": "--ranks",
	} {
		refused(t, strings.Fields("sweep "+command), words)
	}
	if left, _ := filepath.Glob("*"); len(left) != 1 {
		t.Errorf("refusals left %v", left)
	}
}
