package formats

import (
	"bytes"
	"context"
	"io"
	"math"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// releasedProfile is what testdata/profiles/{parquet,msgpack}/v1 hold: every field and kind of timer.
// Those files stand for users' own: never write them again.
func releasedProfile() *model.Trial {
	b := model.NewProfileBuilder()
	b.RoundedSizes = true
	seconds := b.Metric(model.Metric{Name: "TIME", Unit: model.Seconds, Fidelity: model.Sampled, InclusiveFidelity: model.Estimated})
	misses := b.Metric(model.Metric{Name: "misses\xff", Unit: model.Counts})
	main := b.Region(model.Region{Name: "main", File: "é.c", Line: 12, Module: "app", Groups: []string{"USER", "TOP"}})
	send := b.Region(model.Region{Name: "MPI_Send()", Throttled: true})
	sampled := b.Region(model.Region{Name: "memcpy"})
	root := b.Path(model.NoParent, main)
	size := model.Attribute{Key: model.AttrBytes, Value: "1024"}
	timers := []int32{
		b.Flat(main), b.Flat(send), root, b.PathWith(root, send, size), b.Timer(model.Arc, send, []int32{main}),
		b.Timer(model.Phase, send, []int32{main}), b.Timer(model.Parameter, send, nil, size), b.Timer(model.Sample, sampled, []int32{main, send}),
	}
	for n, of := range []model.Thread{{Rank: 0}, {Rank: 0, Thread: 2, Name: "worker"}, {Rank: 7}} {
		thread := b.Thread(of)
		for i, timer := range timers {
			if n == 1 && i%2 == 1 {
				continue
			}
			b.AddCost(timer, thread, seconds, float64(i+n)/8, float64(i+n+1)/3)
			b.AddCost(timer, thread, misses, float64(1<<40-i), math.NaN())
			if i < 5 {
				b.AddCalls(timer, thread, float64(n+1), []float64{2, math.NaN()}[i%2])
			}
		}
		b.AddEvent("Message size", []int32{main}[:n%2], thread, 3, 8, 1024, 500.5, math.NaN())
	}
	return &model.Trial{Name: "sample", Meta: model.Metadata{model.MetaApplication: "sample", "parameter.size": "100"}, Profile: must(b.Finish("sample"))}
}

func TestReleasedProfilesOpenWhole(t *testing.T) {
	for format := range writers {
		in := openText(t, fixture(t, "profiles/"+format+"/v1/profile."+format))
		if got, want := dumpProfiles(in), dumpProfile(releasedProfile().Profile); got != want || in.Trials[0].Meta["parameter.size"] != "100" {
			t.Errorf("%s: got %v\n%s\nwant\n%s", format, in.Trials[0].Meta, got, want)
		}
	}
}

func denseProfile(ranks, regions int) *model.Trial {
	b := model.NewProfileBuilder()
	metric := b.Metric(model.Metric{Name: "TIME", Unit: model.Seconds})
	for i := range regions {
		flat := b.Flat(b.Region(model.Region{Name: "f", Line: i, File: string(rune('a' + i))}))
		for rank := range ranks {
			thread, cost := b.Thread(model.Thread{Rank: int32(rank)}), math.Sqrt(float64(i*ranks+rank))
			b.AddCost(flat, thread, metric, cost, 3*cost)
			b.AddCalls(flat, thread, float64(i), 0)
		}
	}
	return &model.Trial{Name: "dense", Profile: must(b.Finish("dense"))}
}

func TestProfilesOfAnyLengthRoundTrip(t *testing.T) {
	empty := denseProfile(1, 1)
	empty.Profile.Timers[0] = model.Timer{Parent: model.NoParent, Exclusive: [][]float64{nil}, Inclusive: [][]float64{nil}}
	checkRoundTrip(t, empty, "")
	if !testing.Short() {
		checkRoundTrip(t, denseProfile(3000, 88), "") // the last timer lies in two groups of rows
	}
}

func BenchmarkOpenProfile(b *testing.B) {
	data := &model.Data{Trials: []*model.Trial{denseProfile(4096, 500)}}
	for format := range writers {
		fsys := files{"in": convert(b, data, WriteOptions{Format: format})}.fs()
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				must(Open(b.Context(), []Root{{FS: fsys, Path: "in"}}, Options{})).Close()
			}
		})
	}
}

func TestInvalidProfilesAreNeitherWrittenNorRead(t *testing.T) {
	const firstPath, arc = 3, 5
	for name, spoil := range map[string]func(*model.Profile){
		"threads out of order":    func(p *model.Profile) { p.Threads[2].Rank = 0 },
		"flat timer misplaced":    func(p *model.Profile) { p.Timers[1].Region = 0 },
		"second flat timer":       func(p *model.Profile) { p.Timers[arc].Kind = model.Flat },
		"unknown kind":            func(p *model.Profile) { p.Timers[arc].Kind = 9 },
		"its own parent":          func(p *model.Profile) { p.Timers[firstPath].Parent = firstPath },
		"flat parent":             func(p *model.Profile) { p.Timers[firstPath].Parent = 0 },
		"region out of range":     func(p *model.Profile) { p.Timers[arc].Region = 3 },
		"context out of range":    func(p *model.Profile) { p.Timers[arc].Context[0] = -1 },
		"repeated thread":         func(p *model.Profile) { p.Timers[0].Threads[1] = 0 },
		"infinite cost":           func(p *model.Profile) { p.Timers[0].Exclusive[0][0] = math.Inf(1) },
		"short event":             func(p *model.Profile) { p.Events[0].Mean = nil },
		"event on unknown thread": func(p *model.Profile) { p.Events[0].Threads[1] = 3 },
		"unknown unit":            func(p *model.Profile) { p.Metrics[0].Unit = "ells" },
	} {
		trial := releasedProfile()
		spoil(trial.Profile)
		if _, err := Write(t.Context(), io.Discard, &model.Data{Trials: []*model.Trial{trial}}, WriteOptions{Format: "parquet"}); err == nil {
			t.Errorf("%s: it was written", name)
		}
	}
	// Rows are laid out as they are written, so these changes leave a header that does not match them.
	for cause, spoil := range map[string]func(*model.Profile){
		"its header promises":      func(p *model.Profile) { p.Timers[0].Threads = nil },
		"the header promises here": func(p *model.Profile) { p.Threads[2].Rank = 8 },
		"impossible threads":       func(p *model.Profile) { p.Timers[0].Threads[1] = 0 },
	} {
		for _, write := range writers {
			trial := releasedProfile()
			content := must(native.OfProfile(trial))
			spoil(trial.Profile)
			var out bytes.Buffer
			must(0, write(t.Context(), &out, content, native.Options{Compression: native.None, Progress: func(float64) {}}))
			_, err := readAnything(t, out.String(), Options{})
			wantError(t, err, model.ProblemDamaged, cause)
		}
	}
}

// Compression hides most of a header from flips in the file, so these are made beneath it.
func TestDamagedOutlineIsAnErrorOrValid(t *testing.T) {
	content := must(native.OfProfile(releasedProfile()))
	outline := content.Header.Profile
	sound := must(native.Zstd.Unpack(nil, outline.Block, outline.Unpacked))
	for i := range sound {
		damaged := bytes.Clone(sound)
		damaged[i] ^= 1 << (i % 8)
		outline.Block = native.Zstd.Pack(damaged)
		var out bytes.Buffer
		must(0, writers["msgpack"](t.Context(), &out, content, native.Options{Compression: native.None, Progress: func(float64) {}}))
		if err := readDamagedTrials(t, files{"case/x": out.String()}); err != nil {
			t.Fatalf("byte %d: %v", i, err)
		}
	}
}

func TestATrialThatIsNotLoadedYetIsWrittenWhole(t *testing.T) {
	whole := denseProfile(2, 1)
	lazy := &model.Trial{Meta: whole.Meta, Deferred: func(_ context.Context, t *model.Trial) error { t.Profile = whole.Profile; return nil }}
	written := func(trial *model.Trial) string {
		return convert(t, &model.Data{Trials: []*model.Trial{trial}}, WriteOptions{Format: "msgpack"})
	}
	if written(lazy) != written(whole) {
		t.Error("the files differ")
	}
}
