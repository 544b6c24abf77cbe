package main

import (
	"bufio"
	"context"
	"embed"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed programs/*.c
var programs embed.FS

// build compiles a file in programs, and returns the executable.
func (b *bench) build(ctx context.Context, source, name string, compiler ...string) (string, error) {
	content, err := programs.ReadFile("programs/" + source)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(b.path(source), content, 0o600); err != nil {
		return "", err
	}
	// At -O1 nothing is vectorised, so a plain build makes the accesses that the tracer reports.
	_, _, err = process(ctx, slices.Concat(compiler, []string{"-O1", "-pthread", b.path(source), "-o", b.path(name)})...)
	return b.path(name), err
}

// table runs an analysis, and returns the rows of one table by column name.
func (b *bench) table(ctx context.Context, analysis, path, name string) ([]map[string]string, error) {
	_, printed, err := process(ctx, b.perfloom, analysis, path, "--format", "csv", "--table", name)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(strings.NewReader(printed)).ReadAll()
	if err != nil || len(records) == 0 {
		return nil, err
	}
	var rows []map[string]string
	for _, record := range records[1:] {
		cells := map[string]string{}
		for i, cell := range record {
			cells[records[0][i]] = cell
		}
		rows = append(rows, cells)
	}
	return rows, nil
}

func benchRecord(ctx context.Context, b *bench) error {
	const target = 1.0 / 20
	version, err := exec.CommandContext(ctx, "valgrind", "--version").Output()
	if err != nil {
		return fmt.Errorf("this needs Linux, gcc and Valgrind: %w", err)
	}
	plain, err := b.build(ctx, "sweeps.c", "plain", "gcc")
	if err != nil {
		return err
	}
	traced, err := b.build(ctx, "sweeps.c", "traced", b.perfloom, "cc", "--memory", "gcc")
	if err != nil {
		return err
	}
	trace, log := b.path("sweeps.parquet"), b.path("lackey.log")
	var dataRange string
	costs, err := b.compare(func() (c cost, err error) {
		// We flush our file to disk, and should not wait for lackey's last log to get there first.
		if err := os.RemoveAll(log); err != nil {
			return c, err
		}
		c, _, err = process(ctx, b.perfloom, "record", "-o", trace, "--", traced)
		return c, err
	}, func() (c cost, err error) {
		c, dataRange, err = process(ctx, "valgrind", "--tool=lackey", "--trace-mem=yes", "--log-file="+log, plain)
		return c, err
	})
	if err != nil {
		return err
	}

	accesses, err := b.checkTrace(ctx, trace, log, dataRange)
	if err != nil {
		return err
	}
	input := fmt.Sprintf("synthetic program, %.1fM accesses", float64(accesses)/1e6)
	peer := strings.Replace(strings.TrimSpace(string(version)), "valgrind-", "Valgrind ", 1) + " lackey"
	b.rows = append(b.rows, row{"`record`, whole process", input, peer, b.seconds(costs[0]), b.seconds(costs[1]), inSeconds, target})
	return nil
}

// checkTrace is checkAgainstLackey for two files.
func (b *bench) checkTrace(ctx context.Context, trace, log, dataRange string) (int, error) {
	summary, err := b.table(ctx, "info", trace, "summary")
	if err != nil {
		return 0, err
	}
	file, err := os.Open(log)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return checkAgainstLackey(summary, file, dataRange)
}

// checkAgainstLackey compares our reads and writes with lackey's in a range of addresses, and returns their number.
func checkAgainstLackey(summary []map[string]string, log io.Reader, dataRange string) (int, error) {
	var low, high uint64
	if _, err := fmt.Sscan(dataRange, &low, &high); err != nil {
		return 0, fmt.Errorf("the program printed %q: %w", dataRange, err)
	}
	kinds := map[string]int{}
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if line := lines.Text(); len(line) > 3 && line[0] == ' ' { // " L 04222cac,8"
			digits, _, _ := strings.Cut(line[3:], ",")
			if address, err := strconv.ParseUint(digits, 16, 64); err == nil && low <= address && address < high {
				kinds[line[1:2]]++
			}
		}
	}
	if err := lines.Err(); err != nil {
		return 0, err
	}
	ours := map[string]int{}
	for _, r := range summary {
		ours[r["key"]], _ = strconv.Atoi(r["value"])
	}
	reads, writes := kinds["L"]+kinds["M"], kinds["S"]+kinds["M"]
	if reads == 0 || ours["reads"] != reads || ours["writes"] != writes {
		return 0, fmt.Errorf("we count %d reads and %d writes, and lackey %d and %d", ours["reads"], ours["writes"], reads, writes)
	}
	return reads + writes, nil
}

var firstAllowedCore = regexp.MustCompile(`Cpus_allowed_list:\s*(\d+)`)

// On one core threads take long turns, so in the recorded order they hardly disturb each other.
func benchSharing(ctx context.Context, b *bench) error {
	const increments, target = 8 * 50_000, 0.01
	status, _ := os.ReadFile("/proc/self/status")
	core := firstAllowedCore.FindSubmatch(status)
	if core == nil {
		return errors.New("this needs Linux, gcc and taskset")
	}
	invalidations := map[int]float64{}
	for _, spacing := range []int{8, 64} {
		program, err := b.build(ctx, "counters.c", "counters", b.perfloom, "cc", "--memory", "gcc", fmt.Sprintf("-DSPACING=%d", spacing))
		if err != nil {
			return err
		}
		trace := b.path("counters.parquet")
		if _, _, err := process(ctx, b.perfloom, "record", "-o", trace, "--", "taskset", "-c", string(core[1]), program); err != nil {
			return err
		}
		rows, err := b.table(ctx, "locality", trace, "sharing")
		if err != nil {
			return err
		}
		for _, r := range rows {
			if count, _ := strconv.ParseFloat(r["invalidations"], 64); r["kind"] == "false" && strings.Contains(r["object"], "counters") {
				invalidations[spacing] += count
			}
		}
	}
	if invalidations[8] < increments/2 {
		return fmt.Errorf("%.0f false invalidations were found in %d increments of neighbouring counters", invalidations[8], increments)
	}
	b.rows = append(b.rows, row{
		"`locality`, false invalidations (simulated)", "8 threads on one core, padded counters", "the same without padding",
		invalidations[64], invalidations[8], "%.0f", target,
	})
	return nil
}
