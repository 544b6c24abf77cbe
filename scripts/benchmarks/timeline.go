package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/perfloom/perfloom/core/model"
)

// The synthetic run has 40 spans a step: the step, its tasks with a kernel each, and three MPI calls.
const (
	ringRanks = 256
	ringSteps = 977
	ringTasks = 18
)

// A ring is steps in which each rank computes its tasks, passes messages to the next rank and joins a reduction.
type ring struct{ ranks, steps, tasks, messages int }

func (r ring) timeline() *model.TimelineBuilder {
	b, random := model.NewTimelineBuilder(), rand.New(rand.NewPCG(1, 1))
	region := func(name string) int32 { return b.Region(model.Region{Name: name}) }
	step, kernel, send, receive, reduce := region("step"), region("kernel"), region("MPI_Send"), region("MPI_Recv"), region("MPI_Allreduce")
	tasks, tracks := make([]int32, r.tasks), make([]*model.TrackBuilder, r.ranks)
	for i := range tasks {
		tasks[i] = region(fmt.Sprintf("Part%d::task%d", i%4, i))
	}
	for rank := range tracks {
		tracks[rank] = b.Track(model.Thread{Rank: int32(rank)})
		tracks[rank].Host = ringHost(rank)
	}
	begin, sent := int64(0), make([]int64, r.ranks)
	for range r.steps {
		for rank, t := range tracks {
			now := begin
			t.Enter(now, step, 0)
			for _, task := range tasks {
				t.Enter(now, task, 0)
				t.Enter(now+5000, kernel, 0)
				now += 20_000 + random.Int64N(40_000) + int64(rank%7)*2000
				t.Leave(now-5000, kernel)
				t.Leave(now, task)
			}
			t.Enter(now, send, 0)
			for tag := range int32(r.messages) {
				t.Send(now, int32((rank+1)%r.ranks), 0, tag, 4096+8*int64(tag))
			}
			t.Leave(now+2000, send)
			sent[rank] = now
		}
		begin = slices.Max(sent) + 30_000
		for rank, t := range tracks {
			left := (rank + r.ranks - 1) % r.ranks
			arrived := max(sent[rank], sent[left]) + 5000
			t.Enter(sent[rank]+2000, receive, 0)
			for tag := range int32(r.messages) {
				t.Receive(arrived, model.NoTime, int32(left), 0, tag, 4096+8*int64(tag))
			}
			t.Leave(arrived, receive)
			t.Enter(arrived, reduce, 0)
			t.Collective(model.Collective{Operation: "allreduce", Root: model.None, Sent: 8, Received: 8})
			t.Leave(begin, reduce)
			t.Leave(begin, step)
		}
	}
	return b
}

func ringHost(rank int) string { return fmt.Sprint("node", rank/4) }

func writeRing(ctx context.Context, path string) error {
	timeline, _, err := ring{ringRanks, ringSteps, ringTasks, 1}.timeline().Finish(path)
	if err != nil {
		return err
	}
	return writeTrial(ctx, path, &model.Trial{Name: "ring", Timeline: timeline, Meta: syntheticMeta()}, "parquet")
}

func benchTimeline(ctx context.Context, b *bench) error {
	path := b.path("ring.parquet")
	if err := writeRing(ctx, path); err != nil {
		return err
	}
	figures, err := b.inPage(ctx, "timeline", path)
	if err != nil {
		return err
	}
	if want := float64(ringRanks * ringSteps * ringTasks); figures["kernels"] != want {
		return fmt.Errorf("the page finds %v kernels, and the trace has %v", figures["kernels"], want)
	}
	const input, perFrame = "synthetic Parquet, 10M spans on 256 ranks", "%.1f ms"
	b.withinBudget("Page: peak memory with a timeline", input, figures["peak"], 2000, inMegabytes)
	b.withoutFreezing(input, figures)
	for _, mode := range []string{"nested", "compact", "heat"} {
		b.withinBudget("Page: a frame of pan and zoom, "+mode+" rows", input, figures[mode], 1000.0/30, perFrame)
	}
	return nil
}
