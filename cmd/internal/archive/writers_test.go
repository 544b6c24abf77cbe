package archive

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

const writerVariable = "PERFLOOM_TEST_WRITER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerVariable); dir != "" {
		first, _ := strconv.Atoi(os.Args[1])
		fmt.Fprintln(os.Stderr, writeOn(dir, first))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// numbered has a profile and a series, which both hold its number.
func numbered(n int) *model.Data {
	b := model.NewProfileBuilder()
	b.AddCost(b.Flat(b.Region(model.Region{Name: "main"})), b.Thread(model.Thread{}), b.Metric(model.Metric{Name: "time", Unit: model.Seconds}), float64(n), float64(n))
	profile, _ := b.Finish("")
	return &model.Data{Trials: []*model.Trial{{
		Meta:    model.Metadata{"parameter.n": strconv.Itoa(n), model.MetaExperiment: strconv.Itoa(n % 7), "tag.fresh": "true"},
		Profile: profile, Series: []model.Series{{Name: "power", Time: []int64{0}, Value: []float64{float64(n)}}},
	}}}
}

// writeOn adds trials until it is killed, and prints the number of each that was acknowledged.
func writeOn(dir string, first int) error {
	fmt.Println("started")
	a, err := Create(dir)
	for n := first; err == nil && n < first+10_000; n++ {
		if _, err = a.Add(context.Background(), numbered(n), formats.ArchiveOptions{}); err == nil {
			fmt.Println(n)
		}
	}
	return err
}

// killWriter lets a writer print some lines, kills it a moment later, and returns what it acknowledged.
func killWriter(t *testing.T, dir string, first, lines int, delay time.Duration) (acknowledged []string) {
	var complaints strings.Builder
	writer := exec.CommandContext(t.Context(), os.Args[0], strconv.Itoa(first))
	writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+dir), &complaints
	out, err := writer.StdoutPipe()
	if err == nil {
		err = writer.Start()
	}
	if err != nil {
		t.Error(err)
		return nil
	}
	for scanner := bufio.NewScanner(out); scanner.Scan(); lines-- {
		if scanner.Text() != "started" {
			acknowledged = append(acknowledged, scanner.Text())
		}
		if lines == 0 {
			time.AfterFunc(delay, func() { _ = writer.Process.Kill() })
		}
	}
	if _ = writer.Wait(); complaints.Len() > 0 {
		t.Errorf("a writer failed: %s", &complaints)
	}
	return acknowledged
}

func TestKilledAndConcurrentWritersLeaveWholeTrials(t *testing.T) {
	const writers, killsEach = 8, 13
	dir := filepath.Join(t.TempDir(), "new")
	acknowledged := make([][]string, writers)
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			random := rand.New(rand.NewPCG(uint64(w), 1))
			for kill := range killsEach {
				first := 100_000 * (kill*writers + w/2) // pairs of writers race to add the same trials
				acknowledged[w] = append(acknowledged[w], killWriter(t, dir, first, random.IntN(3), time.Duration(random.IntN(20_000))*time.Microsecond)...)
			}
		})
	}
	running.Wait()

	a := must(Open(dir))
	opened := must(formats.Open(t.Context(), []formats.Root{a.Root()}, formats.Options{}))
	defer opened.Close()
	held := map[string]bool{}
	for _, trial := range opened.Trials {
		n := trial.Meta["parameter.n"]
		want := must(strconv.ParseFloat(n, 64))
		if held[n] || trial.Profile.Timers[0].Exclusive[0][0] != want || trial.Series[0].Value[0] != want || trial.Meta["tag.fresh"] != "true" {
			t.Errorf("trial %s is repeated or not whole", n)
		}
		held[n] = true
	}
	for _, n := range slices.Concat(acknowledged...) {
		if !held[n] {
			t.Errorf("trial %s was acknowledged and is lost", n)
		}
	}
	if sound, damage, err := formats.VerifyArchive(t.Context(), a.Root()); err != nil || sound != len(held) || len(damage)+len(opened.Warnings) > 0 {
		t.Errorf("%d of %d are sound: %v %v %v", sound, len(held), err, damage, opened.Warnings)
	}
	leftovers := must(a.Leftovers(0))
	if t.Logf("%d trials; %d kills fell within a write", len(held), len(leftovers)); len(leftovers) == 0 {
		t.Error("no kill fell within a write, so nothing was tested")
	}

	t.Run("DuckDB", func(t *testing.T) {
		var counts []string
		for _, dataset := range []string{"trial", "profile", "series", "tag-*"} {
			counts = append(counts, "(SELECT count(DISTINCT trial) FROM 'trials/**/"+dataset+".parquet')")
		}
		got := query(t, dir, "SELECT "+strings.Join(counts, ", ")+`, count(*) FROM 'trials/*/*/*/trial.parquet'
			JOIN 'trials/*/*/*/profile.parquet' USING (trial) WHERE exclusive = (metadata ->> '$."parameter.n"')::DOUBLE`)
		if want := strings.Repeat(fmt.Sprint(",", len(held)), 5)[1:]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	if recent := must(a.Clean(time.Hour)); recent != 0 {
		t.Errorf("cleared %d writes that may be under way", recent)
	}
	if cleared := must(a.Clean(0)); cleared != len(leftovers) || len(must(os.ReadDir(a.path(incoming)))) > 0 {
		t.Errorf("cleared %d of %d", cleared, len(leftovers))
	}
}
