package input_test

// These tests go by the heap of the whole process, so they are not parallel and keep their files on disk.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

const plenty = 256 << 20

// little leaves 6 MiB beside what the process holds already.
func little() int64 {
	runtime.GC() // twice, to empty the pools
	runtime.GC()
	var now runtime.MemStats
	runtime.ReadMemStats(&now)
	return (int64(now.HeapAlloc) + 6<<20) / 3 * 5
}

func numbered(n int, layout string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, layout, i)
	}
	return out.String()
}

// folderOf names the files 0, 1 and so on.
func folderOf(t *testing.T, contents ...string) string {
	folder := t.TempDir()
	for i, content := range contents {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func open(t *testing.T, folder string, memory int64) (*formats.Inputs, error) {
	return formats.Open(t.Context(), []formats.Root{{FS: os.DirFS(folder), Path: ".", Label: "in"}}, formats.Options{Memory: memory})
}

func wantShortage(t *testing.T, folder string, memory int64, file string) {
	t.Helper()
	_, err := open(t, folder, memory)
	want := fmt.Sprintf("%s: it needs more than the %d MiB of memory that perfloom may use here. Open fewer", file, memory>>20)
	if why, ok := errors.AsType[*model.InputError](err); !ok || why.Problem != model.ProblemTooLarge || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func written(t *testing.T, data *model.Data, format, compression string) string {
	var out bytes.Buffer
	if _, err := formats.Write(t.Context(), &out, data, formats.WriteOptions{Format: format, Compression: compression}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// equalSpans has tracks of 2^16 spans that take no time. They share their memory.
func equalSpans(tracks int32) *model.Data {
	times, zeros := make([]int64, 1<<16), make([]int32, 1<<16)
	timeline := &model.Timeline{Regions: []model.Region{{Name: "f"}}, Arguments: [][]model.Attribute{nil}}
	for rank := range tracks {
		timeline.Tracks = append(timeline.Tracks, model.Track{Thread: model.Thread{Rank: rank}, Start: times, End: times, Region: zeros, Depth: zeros})
	}
	return &model.Data{Trials: []*model.Trial{{Timeline: timeline}}}
}

func oneColumn(texts []string) *model.Data {
	return &model.Data{Tables: []*model.Table{{Rows: len(texts), Columns: []*model.Column{{Name: "a", Kind: model.KindText, Texts: texts}}}}}
}

func TestWhatTheMemoryCannotHoldIsRefused(t *testing.T) {
	const span = `{"name":"f","ph":"X","ts":%d,"dur":1},`
	// Each takes between 12 and 64 MiB.
	for name, folder := range map[string]string{
		"call paths":   folderOf(t, numbered(30_000, "main;f%d 1\n")),
		"cells":        folderOf(t, "a,b,c,d\n"+strings.Repeat("1,2,3,4\n", 250_000)),
		"spans":        folderOf(t, "["+numbered(250_000, span)+"{}]"),
		"arrows":       folderOf(t, "["+numbered(1, span)+numbered(50_000, `{"ph":"s","id":%d,"ts":1},`)+"{}]"),
		"a report":     folderOf(t, "JobID|NNodes|Elapsed|ConsumedEnergy\n"+numbered(40_000, "%d|1|00:01|5\n")),
		"JSON":         folderOf(t, `{"results":[{"command":"a","mean":1,"times":[1`+strings.Repeat(",1", 20_000)+"]}]}"),
		"native spans": folderOf(t, written(t, equalSpans(10), "msgpack", "none")),
		"native texts": folderOf(t, written(t, oneColumn(strings.Fields(numbered(10_000, "%01000d "))), "parquet", "snappy")),
	} {
		t.Run(name, func(t *testing.T) {
			wantShortage(t, folder, little(), "in/0")
			if _, err := open(t, folder, plenty); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAShortageOfMemorySkipsNoFile(t *testing.T) {
	folder := folderOf(t, "main;f 1\n", numbered(30_000, "main;f%d 1\n"), "main;f 1\n")
	wantShortage(t, folder, little(), "in/1")
}

func TestATraceNeedsNoRoom(t *testing.T) {
	const rows = 1_000_000
	in, err := open(t, folderOf(t, strings.Repeat("0x401000: R 0x404040\n", rows)), little())
	if err != nil {
		t.Fatal(err)
	}
	if extent, err := in.Trials[0].Accesses.Source.Extent(t.Context()); err != nil || extent.Count != rows {
		t.Errorf("got %v, %v", extent, err)
	}
}

// The ratio is checked before the memory, so a shortage shows that a file has passed it, without filling 512 MiB.
func TestRegularDataIsNotWrittenAsABomb(t *testing.T) {
	wantShortage(t, folderOf(t, written(t, equalSpans(305), "msgpack", "none")), plenty, "in/0")

	sparse, empty := &model.Profile{Threads: []model.Thread{{}}}, make([][]float64, 4000)
	for i := range int32(len(empty)) {
		sparse.Metrics, sparse.Regions = append(sparse.Metrics, model.Metric{Name: fmt.Sprint(i)}), append(sparse.Regions, model.Region{Name: fmt.Sprint(i)})
		sparse.Timers = append(sparse.Timers, model.Timer{Region: i, Parent: model.NoParent, Exclusive: empty, Inclusive: empty})
	}
	wantShortage(t, folderOf(t, written(t, &model.Data{Trials: []*model.Trial{{Profile: sparse}}}, "parquet", "zstd")), plenty, "in/0")
}

func TestAPaddedFileReadsWhole(t *testing.T) {
	texts := slices.Repeat([]string{strings.Repeat("x", 100_000)}, 1800)
	for _, format := range []string{"msgpack", "parquet"} {
		in, err := open(t, folderOf(t, written(t, oneColumn(texts), format, "zstd")), 0)
		if err != nil || !slices.Equal(in.Tables[0].Columns[0].Texts, texts) || in.Files[0].Size < 500_000 {
			t.Errorf("%s: the table differs or is not padded (%v)", format, err)
		}
	}
}
