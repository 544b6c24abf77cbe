package steps_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/steps"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const ms = 1_000_000

// A rank writes the track of a generated program.
type rank struct {
	*rand.Rand
	id      int
	now     int64
	track   *model.TrackBuilder
	builder *model.TimelineBuilder
	regions map[string]int32
}

func (r *rank) enter(name string) {
	if _, known := r.regions[name]; !known {
		r.regions[name] = r.builder.Region(model.Region{Name: name})
	}
	r.track.Enter(r.now, r.regions[name], 0)
}

func (r *rank) leave() { r.track.Leave(r.now, model.AnyRegion) }

func (r *rank) call(length int64, names ...string) {
	for _, name := range names {
		r.enter(name)
		r.now += length
		r.leave()
	}
}

func (r *rank) repeat(times int, length int64, names ...string) {
	for range times {
		r.call(length, names...)
	}
}

// A program's ranks do body and then meet in an MPI_Allreduce, count times. Steps are numbered from 1.
type program struct {
	ranks, count int
	enclosing    func(step int) string
	isFlat       bool
	body         func(r *rank, step int)
	after        func(r *rank, step int)
}

// run also returns when each step truly began on the last rank.
func (p program) run(t testing.TB) (*model.Timeline, []int64) {
	b, regions := model.NewTimelineBuilder(), map[string]int32{}
	ranks, starts := make([]*rank, p.ranks), make([]int64, p.count)
	for id := range ranks {
		r := &rank{Rand: rand.New(rand.NewPCG(1, uint64(id))), id: id, builder: b, regions: regions, track: b.Track(model.Thread{Rank: int32(id)})}
		if ranks[id] = r; !p.isFlat {
			r.enter("main")
		}
		if r.call(3*ms, "MPI_Init", "MPI_Bcast", "compute", "partition"); !p.isFlat {
			r.enter("solve")
		}
	}
	for step := 1; step <= p.count; step++ {
		var latest int64
		for _, r := range ranks {
			if starts[step-1] = max(starts[step-1], r.now); p.enclosing != nil {
				r.enter(p.enclosing(step))
			}
			p.body(r, step)
			latest = max(latest, r.now)
		}
		for _, r := range ranks {
			if r.call(latest+1000-r.now, "MPI_Allreduce"); p.enclosing != nil {
				r.leave()
			}
			if p.after != nil {
				p.after(r, step)
			}
		}
	}
	for _, r := range ranks {
		if !p.isFlat {
			r.leave()
		}
		if r.call(ms, "MPI_Reduce", "MPI_Finalize"); !p.isFlat {
			r.leave()
		}
	}
	return finish(t, b), starts
}

func finish(t testing.TB, b *model.TimelineBuilder) *model.Timeline {
	timeline, _, err := b.Finish("generated")
	if err != nil {
		t.Fatal(err)
	}
	return timeline
}

func analyse(t testing.TB, timeline *model.Timeline, offsets []int64, selection costs.Selection) *report.Section {
	section := &report.Section{}
	if err := steps.Add(t.Context(), section, timeline, timeline, offsets, selection); err != nil {
		t.Fatal(err)
	}
	return section
}

func said(section *report.Section) (text string) {
	for _, f := range section.Findings {
		text += f.Text + "\n"
	}
	return text
}

func outliers(section *report.Section) (found []string) {
	for _, row := range section.Table("steps").Rows {
		if row[5] == "yes" {
			found = append(found, fmt.Sprint(row[0], " ", row[4], " ", row[6]))
		}
	}
	return found
}

// compute takes 10 to 10.2 ms, and 30 ms more on rank 2 in step 17.
func compute(r *rank, step int) {
	length := 10*ms + r.Int64N(ms/5)
	if r.id == 2 && step == 17 {
		length += 30 * ms
	}
	r.call(length, "compute")
}

func plain(r *rank, step int) {
	r.call(ms/10, "MPI_Send", "MPI_Recv")
	compute(r, step)
}

func checkpoint(r *rank, step int) {
	if step%10 == 0 && r.id == 0 {
		r.enter("checkpoint")
		r.repeat(4, 5*ms, "fwrite")
		r.leave()
	}
}

func TestPlantedSteps(t *testing.T) {
	named := func(int) string { return "step" }
	withCheckpoints := []string{"10 0 checkpoint", "17 2 compute", "20 0 checkpoint", "30 0 checkpoint", "40 0 checkpoint"}
	for name, c := range map[string]struct {
		program
		outliers []string
		says     string
	}{
		"one enclosing region": {program: program{enclosing: named, body: plain}, says: "one call of `step`, which calls `MPI_Send`, `MPI_Recv`, `compute`, `MPI_Allreduce`"},
		"numbered regions":     {program: program{enclosing: func(n int) string { return fmt.Sprint("ProfilerStep#", n) }, body: plain}, says: "`ProfilerStep`"},
		"no enclosing region":  {program: program{body: plain}, says: "40 time steps in `solve`"},
		"no call tree":         {program: program{isFlat: true, body: plain}, says: "is `MPI_Send`, `MPI_Recv`, `compute`, `MPI_Allreduce`."},
		"fixed inner loop": {program: program{body: func(r *rank, step int) {
			compute(r, step)
			r.repeat(12, ms/2, "spmv", "dot")
		}}, says: "`compute`, (`spmv`, `dot`) × 12, `MPI_Allreduce`"},
		"varying inner loops, two deep": {program: program{body: func(r *rank, step int) {
			compute(r, step)
			for range 2 + r.IntN(4) {
				r.call(ms/50, "precondition")
				r.repeat(2+r.IntN(9), ms/100, "spmv", "dot")
			}
		}}},
		"inner loop in an enclosing region": {program: program{enclosing: named, body: func(r *rank, step int) {
			compute(r, step)
			r.repeat(30, ms, "spmv", "dot")
		}}},
		"a solver that iterates until it converges": {program: program{body: func(r *rank, step int) {
			compute(r, step)
			r.repeat(5+step*step%23, 1000, "MPI_Sendrecv", "spmv", "MPI_Allreduce", "axpy")
			r.call(1000, "MPI_Sendrecv")
		}}},
		"a long inner loop first": {program: program{body: func(r *rank, step int) {
			r.repeat(40, 1000, "MPI_Irecv", "MPI_Send")
			compute(r, step)
			r.call(1000, "MPI_Allreduce")
			r.repeat(6, 1000, "MPI_Irecv", "MPI_Send")
		}}},
		"a region of its own on each rank": {program: program{body: func(r *rank, step int) {
			r.call(1000, fmt.Sprintf("part%dx", r.id))
			plain(r, step)
		}}},
		"polling": {program: program{body: func(r *rank, step int) {
			r.call(1000, "MPI_Irecv")
			r.repeat(r.IntN(200), 1000, "MPI_Test")
			compute(r, step)
			r.repeat(1+r.IntN(50), 1000, "MPI_Iprobe", "MPI_Testany")
		}}},
		"every region twice": {program: program{body: func(r *rank, step int) {
			r.call(1000, "pack", "MPI_Send", "pack", "MPI_Recv", "MPI_Send", "MPI_Recv")
			compute(r, step)
		}}},
		"a branch early in the step": {program: program{body: func(r *rank, step int) {
			if compute(r, step); r.IntN(2) == 0 {
				r.call(1000, "refine")
			}
			r.call(1000, "MPI_Send", "MPI_Recv")
		}}},
		"checkpoints":               {program{body: plain, after: checkpoint}, withCheckpoints, "One step in every 10 is slow"},
		"checkpoints between steps": {program{enclosing: named, body: plain, after: checkpoint}, withCheckpoints, ""},
		"ranks that differ": {program: program{body: func(r *rank, step int) {
			switch r.id {
			case 0:
				r.call(1000, "schedule")
				r.repeat(3, 1000, "MPI_Recv", "tally")
			case 1:
				r.call(1000, "MPI_Recv", "MPI_Send")
				compute(r, step)
			default:
				plain(r, step)
			}
		}}, says: "The run makes 40"},
	} {
		t.Run(name, func(t *testing.T) {
			c.ranks, c.count = 4, 40
			timeline, starts := c.run(t)
			section := analyse(t, timeline, nil, costs.Selection{})
			table, text := section.Table("steps"), said(section)
			if table == nil || len(table.Rows) != c.count {
				t.Fatalf("want %d steps:\n%s", c.count, text)
			}
			for i, row := range table.Rows {
				if want := float64(starts[i]) / 1e9; row[1] != want {
					t.Fatalf("step %d starts at %v, want %v:\n%s", i+1, row[1], want, text)
				}
			}
			if c.outliers == nil {
				c.outliers = []string{"17 2 compute"}
			}
			if got := outliers(section); !slices.Equal(got, c.outliers) {
				t.Errorf("outliers are %q, want %q", got, c.outliers)
			}
			if !strings.Contains(text, c.says) || strings.Contains(text, "Steps get") || strings.Contains(text, "of 4 ranks") {
				t.Errorf("want %q, on all ranks and with no drift:\n%s", c.says, text)
			}
		})
	}
}

func TestDrift(t *testing.T) {
	timeline, _ := program{ranks: 2, count: 1200, body: func(r *rank, step int) {
		r.call(10*ms+int64(step)*ms/100+int64(r.id)*1000, "compute")
	}}.run(t)
	section := analyse(t, timeline, nil, costs.Selection{})
	// The first quarter's median is 11.5 ms, and the mean is 16 ms.
	if f := section.Findings[0]; !strings.Contains(f.Text, "slower") || math.Abs(f.Effect-4.5/16) > 0.005 || outliers(section) != nil {
		t.Errorf("got %+v and outliers %q", f, outliers(section))
	}
	if got := section.Table("steps").Rows[5][4]; got != int64(1) {
		t.Errorf("the slowest rank is %v, want 1", got)
	}
	if rows := section.Table(section.Charts[0].Table).Rows; len(rows) != 400 {
		t.Errorf("the chart has %d points, want 400 groups of 3", len(rows))
	}
}

func TestNoRepetition(t *testing.T) {
	for _, regions := range []int{1, 4, 6, 12, 50, 5000} {
		for seed := range uint64(10) {
			b := model.NewTimelineBuilder()
			r := &rank{Rand: rand.New(rand.NewPCG(seed, 2)), builder: b, regions: map[string]int32{}, track: b.Track(model.Thread{})}
			for range min(100*regions*regions-98, 1000) {
				r.call(ms+r.Int64N(ms), fmt.Sprintf("f%dx", r.IntN(regions)))
			}
			if section := analyse(t, finish(t, b), nil, costs.Selection{}); len(section.Findings)+len(section.Tables)+len(section.Charts) > 0 {
				t.Errorf("%d regions in random order, seed %d: %s", regions, seed, said(section))
			}
		}
	}
}

func TestRepeatedCallsOfOneRegion(t *testing.T) {
	for name, c := range map[string]struct {
		lengths  []int64
		areSteps bool
	}{
		"a small function":    {slices.Repeat([]int64{3000}, 500), false},
		"a few unlike calls":  {[]int64{20 * ms, 70 * ms, 45 * ms, 90 * ms}, false},
		"a few similar calls": {[]int64{90 * ms, 70 * ms, 71 * ms, 69 * ms}, true},
	} {
		b := model.NewTimelineBuilder()
		r := &rank{builder: b, regions: map[string]int32{}, track: b.Track(model.Thread{})}
		r.call(100_000*ms, "MPI_Init")
		for _, length := range c.lengths {
			r.call(length, "work")
		}
		if section := analyse(t, finish(t, b), nil, costs.Selection{}); (section.Table("steps") != nil) != c.areSteps {
			t.Errorf("%s: got %q", name, said(section))
		}
	}
}

func TestOffsetsAndSelection(t *testing.T) {
	timeline, starts := program{ranks: 4, count: 40, body: plain}.run(t)
	late := &timeline.Tracks[1]
	for i := range late.Start {
		late.Start[i], late.End[i] = late.Start[i]+500*ms, late.End[i]+500*ms
	}
	from, to := measure.Duration(starts[14]), measure.Duration(starts[19])
	section := analyse(t, timeline, []int64{0, -500 * ms, 0, 0}, costs.Selection{From: &from, To: &to})
	if rows := section.Table("steps").Rows; len(rows) != 5 || rows[0][0] != int64(15) || !slices.Equal(outliers(section), []string{"17 2 compute"}) {
		t.Errorf("want steps 15 to 19, got %v", rows)
	}
	ranks := &measure.IDRanges{}
	if err := ranks.UnmarshalText([]byte("0")); err != nil {
		t.Fatal(err)
	}
	if got := outliers(analyse(t, timeline, nil, costs.Selection{Ranks: ranks})); !slices.Equal(got, []string{"17 0 MPI_Allreduce"}) {
		t.Errorf("rank 0 alone only waits, but got %q", got)
	}
}

func BenchmarkTenMillionSpans(b *testing.B) {
	timeline, _ := program{ranks: 256, count: 1000, body: func(r *rank, step int) {
		compute(r, step)
		r.repeat(10+r.IntN(9), 1000, "spmv", "dot")
		r.repeat(r.IntN(21), 1000, "MPI_Test")
	}}.run(b)
	for b.Loop() {
		if rows := analyse(b, timeline, nil, costs.Selection{}).Table("steps").Rows; len(rows) != 1000 {
			b.Fatalf("%d steps", len(rows))
		}
	}
}

func TestAnEarlyOutlierOfADriftingRunHasItsCause(t *testing.T) {
	timeline, _ := program{ranks: 3, count: 60, body: func(r *rank, step int) {
		r.call(ms, "pack")
		length := 10*ms + int64(step)*ms/2
		if step == 9 && r.id == 2 {
			length += 8 * ms // which leaves it shorter than the mean step
		}
		r.call(length, "compute")
	}}.run(t)
	section := analyse(t, timeline, nil, costs.Selection{})
	if got := outliers(section); !slices.Equal(got, []string{"9 2 compute"}) {
		t.Errorf("outliers are %q: %s", got, said(section))
	}
}
