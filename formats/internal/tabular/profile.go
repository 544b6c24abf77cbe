package tabular

import (
	"cmp"
	"context"
	"math"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// profileColumns are those that are read. The others repeat the header for other tools.
var profileColumns = []Column{
	{"timer", Int}, {"metric", Text}, {"rank", Int}, {"thread", Int},
	{"calls", Float}, {"subcalls", Float}, {"exclusive", Float}, {"inclusive", Float},
}

// A profileFiller puts the rows of a native file into the timers that its header describes.
type profileFiller struct {
	file    string
	profile *model.Profile
	extents []native.Extent
	threads map[[2]uint64]int32
	metrics map[string]uint64 // by name as the rows spell it
	codes   []uint64          // of each metric in that map

	timer, metric, row int // where the next row goes
}

func (s *Sheet) readProfile(ctx context.Context) (*model.Profile, error) {
	f, err := newProfileFiller(s)
	if err != nil {
		return nil, err
	}
	requests, err := s.requestsFor(profileColumns)
	if err != nil {
		return nil, err
	}
	requests[1].Parse = f.parseMetric
	for _, part := range s.Parts {
		if err := part.Scan(ctx, requests, nil, f.fill); err != nil {
			return nil, err
		}
	}
	if err := native.CheckProfile(f.profile); err != nil {
		return nil, input.Damaged(s.Name, "", "in the profile, "+err.Error())
	}
	return f.profile, nil
}

func newProfileFiller(s *Sheet) (*profileFiller, error) {
	p, extents, err := s.Header.Profile.Unpack(s.Name, s.Budget)
	if err != nil {
		return nil, input.AsDamage(err, s.Name, "header", "in the profile, ")
	}
	metrics := int64(len(p.Metrics))
	var cells int64
	for _, e := range extents {
		if e.Threads < 0 || e.Threads > len(p.Threads) {
			return nil, input.Damaged(s.Name, "header", "a timer has an impossible number of threads")
		}
		cells += int64(e.Threads)
	}
	// The limit of model.ProfileBuilder.
	if limit := input.ByPlatform(1_000_000_000, 120_000_000); cells > limit/max(1, 2*metrics) || int64(len(extents))*metrics > limit/8 {
		return nil, input.TooLargeHere(s.Name, "the profile has over "+input.Count(limit, "value"), "")
	}
	if err := cmp.Or(s.checkRows(cells*metrics), s.Budget.Spend(cells*(metrics+1)*bytesPerNumber+int64(len(extents))*metrics*native.BytesPerColumn)); err != nil {
		return nil, err
	}
	f := &profileFiller{file: s.Name, profile: p, extents: extents, threads: map[[2]uint64]int32{}, metrics: map[string]uint64{}}
	for i, t := range p.Threads {
		f.threads[[2]uint64{uint64(t.Rank), uint64(t.Thread)}] = int32(i)
	}
	for i, m := range p.Metrics {
		f.metrics[native.RowText(m.Name)] = uint64(i)
	}
	for _, m := range p.Metrics {
		f.codes = append(f.codes, f.metrics[native.RowText(m.Name)])
	}
	for i := range p.Timers {
		p.Timers[i].Exclusive, p.Timers[i].Inclusive = make([][]float64, metrics), make([][]float64, metrics)
	}
	return f, nil
}

func (f *profileFiller) parseMetric(name []byte) (uint64, State) {
	if code, known := f.metrics[string(name)]; known {
		return code, Present
	}
	return math.MaxUint64, Present // which no row is expected to have
}

// fill relies on the file having as many rows as its header promises.
func (f *profileFiller) fill(b *Block) error {
	for from, n := 0, 0; from < b.Len; from += n {
		for f.extents[f.timer].Threads == 0 {
			f.timer++
		}
		t, extent := &f.profile.Timers[f.timer], f.extents[f.timer]
		n = min(b.Len-from, extent.Threads-f.row)
		if f.row == 0 && f.metric == 0 {
			t.Threads = make([]int32, extent.Threads)
		}
		for i := range n {
			if !f.place(t, f.row+i, b, from+i) {
				return input.Damaged(f.file, input.Place(b.Unit, b.position(from+i)), "it is not the timer, metric and thread that the header promises here")
			}
		}
		wanted := [...]bool{extent.Calls && f.metric == 0, extent.Subcalls && f.metric == 0, true, true}
		for i, column := range [...]*[]float64{&t.Calls, &t.Subcalls, &t.Exclusive[f.metric], &t.Inclusive[f.metric]} {
			if wanted[i] {
				if f.row == 0 {
					*column = make([]float64, extent.Threads)
				}
				b.Vectors[4+i].copyFloats((*column)[f.row:f.row+n], from)
			}
		}
		if f.row += n; f.row == extent.Threads {
			if f.row, f.metric = 0, f.metric+1; f.metric == len(f.codes) {
				f.metric, f.timer = 0, f.timer+1
			}
		}
	}
	return nil
}

// place gives a timer's row its thread, and reports whether the block's row belongs there.
func (f *profileFiller) place(t *model.Timer, row int, b *Block, at int) bool {
	threads, key := f.profile.Threads, [2]uint64{b.Vectors[2].Values[at], b.Vectors[3].Values[at]}
	is := func(i int32) bool {
		return int(i) < len(threads) && key == [2]uint64{uint64(threads[i].Rank), uint64(threads[i].Thread)}
	}
	if f.metric == 0 {
		if row > 0 && is(t.Threads[row-1]+1) {
			t.Threads[row] = t.Threads[row-1] + 1
		} else {
			t.Threads[row] = f.threads[key]
		}
	}
	return b.Vectors[0].Values[at] == uint64(f.timer) && b.Vectors[1].Values[at] == f.codes[f.metric] && is(t.Threads[row])
}

func (v *Vector) copyFloats(to []float64, from int) {
	for i := range to {
		if to[i] = math.Float64frombits(v.Values[from+i]); v.state(from+i) != Present {
			to[i] = math.NaN()
		}
	}
}
