package tracks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/waits"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const epoch = 1_700_000_000_000_000_000

// randomTrial has instants, gaps, and lengths of many sizes.
func randomTrial(t *testing.T, ranks, events int) *model.Trial {
	t.Helper()
	b, random := model.NewTimelineBuilder(), rand.New(rand.NewPCG(1, 2))
	names := []string{"secret_a", "secret_b", "MPI_Wait"}
	for rank := range ranks {
		track, now, depth := b.Track(model.Thread{Rank: int32(rank), Name: "secret_thread"}), int64(epoch), 0
		for i := 0; i < events || depth > 0; i++ {
			now += random.Int64N(1 << random.IntN(7))
			if i < events && (depth == 0 || depth < 3 && random.IntN(2) == 0) {
				track.Enter(now, b.Region(model.Region{Name: names[random.IntN(3)]}), 0)
				depth++
			} else {
				track.Leave(now, model.AnyRegion)
				depth--
			}
		}
	}
	timeline, _, err := b.Finish("random")
	if err != nil {
		t.Fatal(err)
	}
	return &model.Trial{Name: "random", Timeline: timeline}
}

func shiftedIndex(t *testing.T) *index {
	t.Helper()
	return newIndex(randomTrial(t, 3, 6000), &waits.Result{Offsets: []int64{0, -500, 77}})
}

func randomWindows(x *index) (windows []window) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		from := x.from + random.Int64N(x.to-x.from)
		windows = append(windows, newWindow(from, from+1+random.Int64N(1<<random.IntN(17)), 1+random.IntN(40)))
	}
	return append(windows, newWindow(x.from, x.to, 1))
}

func TestBlocksHoldEverySpanOnceAndFollowCells(t *testing.T) {
	x := shiftedIndex(t)
	r := &x.rows[1]
	for _, w := range randomWindows(x) {
		for depth := range r.depths {
			var want []int
			for span := range r.Start {
				if int(r.Depth[span]) == depth && r.End[span]+r.shift >= w.from && r.Start[span]+r.shift <= w.to {
					want = append(want, span)
				}
			}
			blocks := int64(0)
			r.depths[depth].blocks(w, func(b block) {
				var covered, longest int64
				for _, span := range want[:b.count] {
					covered, longest = covered+r.End[span]-r.Start[span], max(longest, r.End[span]-r.Start[span])
				}
				if b.covered != covered || r.End[b.member]-r.Start[b.member] != longest || b.count > 1 && longest >= w.cell ||
					b.start != r.Start[want[0]]+r.shift || b.end != r.End[want[b.count-1]]+r.shift {
					t.Fatalf("%+v in %+v: want %d covered and %d as the longest", b, w, covered, longest)
				}
				want, blocks = want[b.count:], blocks+1
			})
			if len(want) > 0 || blocks > 2*((w.to-w.from)/w.cell+3) {
				t.Fatalf("%+v: %d blocks, and %d spans vanished", w, blocks, len(want))
			}
		}
	}
}

func TestTotalsAndWorkMatchPaintingEachNanosecond(t *testing.T) {
	x := shiftedIndex(t)
	r := &x.rows[2]
	innermost, inMPI := map[int64]string{}, map[int64]bool{}
	for span := range r.Start {
		for at := r.Start[span] + r.shift; at < r.End[span]+r.shift; at++ {
			innermost[at] = x.regionName(2, int32(span))
			inMPI[at] = inMPI[at] || innermost[at] == "MPI_Wait"
		}
	}
	for _, w := range randomWindows(x) {
		own, work := map[string]int64{}, int64(0)
		for at := w.from; at < w.to; at++ {
			if name, isBusy := innermost[at]; isBusy {
				if own[name]++; !inMPI[at] {
					work++
				}
			}
		}
		cells := make([]int64, 2)
		if r.addWork(cells, []int64{w.from, (w.from + w.to) / 2, w.to}); cells[0]+cells[1] != work {
			t.Errorf("%+v: work is %v, want %d in all", w, cells, work)
		}
		for _, got := range x.totals([]int{2}, w.from, w.to) {
			if got.Self != seconds(own[got.Name]) {
				t.Errorf("%+v: got %+v, want %d ns", w, got, own[got.Name])
			}
			delete(own, got.Name)
		}
		if len(own) > 0 {
			t.Errorf("%+v: totals lack %v", w, own)
		}
	}
}

func TestMatchesComeInOrderOfTime(t *testing.T) {
	x := shiftedIndex(t)
	var want [][3]int64
	for track, r := range x.rows {
		for span := range r.Start {
			if x.regionName(track, int32(span)) == "MPI_Wait" {
				want = append(want, [3]int64{r.Start[span] + r.shift, int64(track), int64(span)})
			}
		}
	}
	slices.SortStableFunc(want, func(a, b [3]int64) int { return cmp.Compare(a[0], b[0]) })
	s := x.searchFor(" mpi_")
	if s.count != len(want) {
		t.Fatalf("%d matches, want %d", s.count, len(want))
	}
	for n := range want {
		if track, span := x.match(s, n); int64(track) != want[n][1] || int64(span) != want[n][2] {
			t.Fatalf("match %d is span %d of track %d, want %v", n, span, track, want[n])
		}
	}
}

func TestEnergyIsDrawnAsPowerAndKeepsASpike(t *testing.T) {
	trial := randomTrial(t, 1, 10)
	energy := model.Series{Name: "package", Unit: "joules", Cumulative: true, Rank: model.None}
	for i, joules := int64(0), 0.0; i < 1000; i++ {
		if joules += 50; i == 617 {
			joules += 100
		}
		energy.Time, energy.Value = append(energy.Time, trial.Timeline.Begin+i*1e9), append(energy.Value, joules)
	}
	trial.Series = []model.Series{energy}
	marks := newIndex(trial, &waits.Result{Offsets: []int64{0}}).draw(nil, 1, newWindow(0, 1000e9, 1), 1)
	if len(marks) != 2 || marks[0].value != 150 || marks[1].value != 50 || unitOf(&energy) != "watts" {
		t.Errorf("got %+v", marks)
	}
}

func TestSummaryIsBoundedMaskableAndSafe(t *testing.T) {
	section, err := Analysis.Run(t.Context(), spec.Input{Trial: randomTrial(t, 100, 2000)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	rows, marks := section.Table("rows"), section.Table("marks")
	if len(rows.Rows) != summaryTracks || len(marks.Rows) > summaryMarks+summaryHeat || len(marks.Rows) < 1000 {
		t.Errorf("%d rows and %d marks", len(rows.Rows), len(marks.Rows))
	}
	marks.Rows[0][marks.Index("start")], marks.Rows[0][marks.Index("name")] = "soon", int64(7)
	view, err := (&report.Report{Sections: []*report.Section{section}}).ForSharing(report.Sharing{Rows: 5, MaskNames: true}).View(false)
	if err != nil || strings.Contains(string(view), "secret") {
		t.Fatalf("a name was shared, or: %v", err)
	}
	var shown struct {
		Sections []struct {
			Charts []struct{ Timeline struct{ Marks [][]any } }
		}
	}
	if err := json.Unmarshal(view, &shown); err != nil {
		t.Fatal(err)
	}
	if drawn := shown.Sections[0].Charts[0].Timeline.Marks; len(drawn) != len(marks.Rows) || drawn[0][3] != nil || drawn[0][5] != "7" {
		t.Errorf("%d of %d marks, the first %v", len(drawn), len(marks.Rows), drawn[0])
	}
}

func TestOddQueriesAreAnsweredOrRefused(t *testing.T) {
	in := spec.Input{Trial: randomTrial(t, 2, 50)}
	for _, ask := range []string{"rows", "picture", "heat", "span", "find", "totals"} {
		for rest, isRefused := range map[string]bool{
			`"rows":[2]`: true, `"rows":[]`: false, `"rows":[1],"from":1e300,"to":-4,"cells":-1,"depth":99,"step":-7,"match":-9`: false,
		} {
			if _, _, err := Answer(t.Context(), in, nil, fmt.Appendf(nil, `{"ask":%q,%s}`, ask, rest)); (err != nil) != isRefused {
				t.Errorf("%s with %s: %v", ask, rest, err)
			}
		}
	}
}

func TestEveryKindOfWaitHasAName(t *testing.T) {
	for kind := range waits.Kinds {
		if waitNames[kind] == "" {
			t.Errorf("a wait of the kind %s is drawn without a name", kind)
		}
	}
}
