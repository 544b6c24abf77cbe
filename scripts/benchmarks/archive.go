package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

// nightlyRun has 50 regions on 4 ranks, with 1% of noise. Its first region is slowed by a factor.
func nightlyRun(number int, slowdown float64) (*model.Data, error) {
	random := rand.New(rand.NewPCG(uint64(number), 1))
	b := model.NewProfileBuilder()
	metric := b.Metric(model.Metric{Name: "time", Unit: model.Seconds})
	for region := range 50 {
		timer := b.Flat(b.Region(model.Region{Name: fmt.Sprint("task", region)}))
		for rank := range int32(4) {
			seconds := slowdown * (1 + 0.01*random.NormFloat64()) / float64(1+region)
			b.AddCost(timer, b.Thread(model.Thread{Rank: rank}), metric, seconds, seconds)
		}
		slowdown = 1
	}
	profile, err := b.Finish("")
	meta := model.Metadata{
		model.MetaApplication: "solver", model.MetaBranch: "main", model.MetaCommit: fmt.Sprintf("%040x", random.Uint64()),
		model.MetaMachineType: "node", "parameter.ranks": "4", "parameter.threads": "1",
	}
	return &model.Data{Trials: []*model.Trial{{Name: strconv.Itoa(number), Meta: meta, Profile: profile}}}, err
}

// writeArchive makes a history of like runs, each with a tag. It does not sync, as "archive add" would.
func writeArchive(ctx context.Context, dir string, trials int) error {
	staging := filepath.Join(dir, ".staging")
	for i := range trials {
		data, err := nightlyRun(i, 1)
		if err == nil {
			err = os.MkdirAll(staging, 0o700)
		}
		if err != nil {
			return err
		}
		options := formats.ArchiveOptions{Meta: model.Metadata{"tag.nightly": "true"}, Now: time.Unix(1.6e9+3600*int64(i), 0)}
		entry, _, err := formats.EncodeArchiveTrial(ctx, data, options, func(name string) (io.WriteCloser, error) { return os.Create(filepath.Join(staging, name)) })
		if err != nil {
			return err
		}
		folder := filepath.Join(dir, entry.Folder)
		if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
			return err
		}
		if err := os.Rename(staging, folder); err != nil {
			return err
		}
	}
	name, content := formats.ArchiveMarker()
	return os.WriteFile(filepath.Join(dir, name), content, 0o600)
}

func writeSlowRun(ctx context.Context, path string) error {
	data, err := nightlyRun(-1, 1.5)
	if err != nil {
		return err
	}
	return writeTrial(ctx, path, data.Trials[0], "parquet")
}

func benchArchive(ctx context.Context, b *bench) error {
	slow := b.path("slow.parquet")
	if err := writeSlowRun(ctx, slow); err != nil {
		return err
	}
	timed := func(isRight func(lines []string) bool, command ...string) side {
		return func() (cost, error) {
			c, output, err := process(ctx, command...)
			if err == nil && !isRight(strings.Split(strings.TrimSpace(output), "\n")) {
				err = fmt.Errorf("%v gives a wrong answer:\n%.300s", command, output)
			}
			return c, err
		}
	}
	var sides []side
	for _, trials := range []int{1000, 10_000} {
		dir := b.path(fmt.Sprint("archive-", trials))
		if err := writeArchive(ctx, dir, trials); err != nil {
			return err
		}
		sides = append(sides,
			timed(func(lines []string) bool { return len(lines) == 1+trials }, b.perfloom, "archive", "list", dir, "--format", "csv"),
			// The shell turns the status of a failed check, which is the right answer, into success.
			timed(func(lines []string) bool { return len(lines) > 1 && strings.Contains(lines[1], "task0") },
				"sh", "-c", `"$@"; test $? = 1`, "sh", b.perfloom, "check", slow, "--baseline", dir, "--format", "csv", "--table", "alerts"))
	}
	costs, err := b.compare(sides...)
	if err != nil {
		return err
	}
	const input = "synthetic, 10,000 tagged trials of 4 ranks × 50 regions"
	for i, work := range []string{"`archive list`", "`check`"} {
		tenth, whole := b.seconds(costs[i]), b.seconds(costs[2+i])
		b.withinBudget(work, input, whole, 2, inSeconds)
		b.rows = append(b.rows, row{work, input, "itself on a tenth of the trials", whole, tenth, inSeconds, 11})
	}
	return nil
}
