package chrome

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

func (x identity) number() int64 { return integer([]byte(x.id), math.MaxInt64) }

func (x identity) compare(y identity) int {
	return cmp.Or(cmp.Compare(x.sortIndex, y.sortIndex), cmp.Compare(x.number(), y.number()), cmp.Compare(x.id, y.id))
}

// label is the name, or else an id that is a word.
func (x identity) label() string {
	if x.name != "" || x.number() != math.MaxInt64 {
		return x.name
	}
	cleaned, _ := clean([]byte(x.id))
	return cleaned
}

func (t *thread) hasSpans() bool {
	return t.slices.length > 0 || slices.ContainsFunc(t.marks, func(m mark) bool { return m.phase == 'B' })
}

func (p *process) isProgram() bool {
	return slices.ContainsFunc(p.threads, func(t *thread) bool { return t.kind == model.ThreadTrack && t.hasSpans() })
}

func (f *traceFile) kindOf(t *thread) model.TrackKind {
	p := t.process
	switch {
	case f.isKineto && p.number() == math.MaxInt64 && slices.Contains([]string{"Spans", "Traces", ""}, p.id):
		return model.AsideTrack // the profiler's own window
	case t.slices.length == 1 && t.marks == nil && t.slices.first().start == 0 && len(p.threads) > 1 &&
		strings.HasPrefix(f.labels.names[t.slices.first().name].text, "Total "):
		return model.AsideTrack // Clang's summaries
	case t.isDevice, strings.HasPrefix(p.labels, "GPU "), strings.Contains(p.name, "/device:GPU"), strings.Contains(p.name, "/device:TPU"):
		return model.DeviceTrack
	}
	return model.ThreadTrack
}

// rankProcesses makes each process with a thread a rank. Devices and summaries go with the first.
func (f *traceFile) rankProcesses(processes []*process) {
	programs := slices.DeleteFunc(slices.Clone(processes), func(p *process) bool { return !p.isProgram() })
	hasMessages := slices.ContainsFunc(f.ends, func(a *arrowEnd) bool { return a.communicator != model.Flow })
	pidsAreRanks := !f.isKineto && !slices.ContainsFunc(programs, func(p *process) bool {
		return p.number() < 0 || p.number() >= maxRank || !hasMessages && p.number() >= int64(len(programs))
	})
	for i, p := range programs {
		if p.rank = int32(i); f.rank != model.None {
			p.rank = int32(f.rank)
		} else if pidsAreRanks {
			p.rank = int32(p.number())
		}
	}
	first := int32(max(0, f.rank))
	if len(programs) > 0 {
		first = programs[0].rank
	}
	for _, p := range processes {
		if !p.isProgram() {
			p.rank = first
		}
	}
	if len(programs) == 1 && programs[0].name != "" && f.export == nil && f.meta[model.MetaApplication] == "" {
		f.meta[model.MetaApplication] = programs[0].name
	}
}

func (r *reading) newTrack(rank int32, name string, kind model.TrackKind) *model.TrackBuilder {
	track := r.builder.Track(model.Thread{Rank: rank, Thread: r.threads[rank], Name: name})
	track.Kind = kind
	r.threads[rank]++
	return track
}

// build hands the file's events to the builder. Within a rank, threads come first, then devices, then the rest.
func (f *traceFile) build(ctx context.Context) error {
	processes := slices.SortedFunc(maps.Values(f.processes), func(x, y *process) int { return x.compare(y.identity) })
	var threads []*thread
	for _, p := range processes {
		slices.SortFunc(p.threads, func(x, y *thread) int { return x.compare(y.identity) })
		for _, t := range p.threads {
			if t.kind = f.kindOf(t); t.slices.length+len(t.marks) > 0 {
				threads = append(threads, t)
			}
		}
	}
	f.rankProcesses(processes)
	slices.SortStableFunc(threads, func(x, y *thread) int { return cmp.Compare(x.kind, y.kind) })
	if f.export != nil {
		f.reserveExportedTracks()
	}
	for _, t := range threads {
		track := f.exportedTrack(t)
		if track == nil {
			name := t.label()
			if owner := cmp.Or(t.process.labels, t.process.label()); t.kind == model.DeviceTrack {
				name = strings.TrimSpace(owner + " " + name)
			} else if len(processes) > 1 && !f.isKineto {
				name = strings.TrimSpace(t.process.label() + " " + name)
			}
			track = f.newTrack(t.process.rank, name, t.kind)
		}
		const bytesPerSpan = 28
		if !f.hasRoom(bytesPerSpan * (t.slices.length + len(t.marks)/2)) {
			return f.shortage
		}
		f.buildThread(t, track)
		if err := cmp.Or(ctx.Err(), f.builder.Check(f.Name)); err != nil {
			return err
		}
	}
	for _, p := range processes {
		f.buildAsync(p)
	}
	f.buildSeries()
	f.arrows = append(f.arrows, f.ends...)
	return nil
}

func (f *traceFile) buildThread(t *thread, track *model.TrackBuilder) {
	byTime := func(x, y mark) int { return cmp.Compare(x.time, y.time) }
	if !slices.IsSortedFunc(t.marks, byTime) {
		slices.SortStableFunc(t.marks, byTime)
	}
	var count [256]int
	for _, m := range t.marks {
		count[m.phase]++
	}
	track.Reserve(t.slices.length + count['B'] + count['i'] + count['I'])
	s := stack{traceFile: f, track: track, isBalanced: count['B'] == count['E']}
	var starts []int64
	for i := range t.marks {
		switch m := &t.marks[i]; m.phase {
		case 'B':
			s.enter(m)
		case 'E':
			s.leave(m, t.marks[i+1:])
		case 'i', 'I':
			s.enter(m)
			s.leave(&mark{time: m.time, name: model.None}, nil)
		case phaseCollective:
			track.Collective(f.export.collectives[m.name])
		case phaseArrow:
			a := f.ends[m.name]
			if a.track, a.span = track, track.Innermost(); t.slices.length > 0 || a.bindsToNext {
				a.span = model.AnySpan
			}
			if a.bindsToNext {
				if starts == nil {
					starts = t.starts()
				}
				if next, _ := slices.BinarySearch(starts, a.time); next < len(starts) {
					a.time = starts[next]
				}
			}
			a.time += f.base
		}
	}
	for whole := range t.slices.all {
		if whole.end == model.NoTime {
			whole.end = f.end
		}
		track.Add(f.base+whole.start, f.base+whole.end, f.labels.names[whole.name].region, whole.arguments)
	}
	t.slices, t.marks = blocks[slice]{}, nil
}

func (t *thread) starts() []int64 {
	starts := []int64{}
	for s := range t.slices.all {
		starts = append(starts, s.start)
	}
	for _, m := range t.marks {
		if m.phase == 'B' {
			starts = append(starts, m.time)
		}
	}
	slices.Sort(starts)
	return starts
}

// A stack pairs a thread's begins and ends.
type stack struct {
	*traceFile
	track      *model.TrackBuilder
	open       []int32 // names
	isBalanced bool    // there are as many ends as begins
}

func (s *stack) enter(m *mark) {
	s.track.Enter(s.base+m.time, s.labels.names[m.name].region, m.arguments)
	s.open = append(s.open, m.name)
}

func (s *stack) leave(m *mark, later []mark) {
	const reach = 64 // so that stray ends stay cheap
	at, lowest := len(s.open)-1, max(0, len(s.open)-reach)
	for at >= lowest && m.name != model.None && s.open[at] != m.name {
		at--
	}
	if at < lowest {
		// A sort by time may have put the end of an empty span before its begin.
		for i := 0; i < min(len(later), reach) && later[i].time == m.time; i++ {
			if later[i].phase == 'B' && later[i].name == m.name {
				later[i].phase = 'i'
				return
			}
		}
		// The format lets an end have any name, so it is stray only if there are ends to spare.
		if at = len(s.open) - 1; at < 0 || !s.isBalanced {
			s.track.Leave(s.base+m.time, math.MaxInt32) // no region: the builder counts it
			return
		}
	}
	if at == len(s.open)-1 {
		s.track.Annotate(m.arguments)
	}
	s.track.Leave(s.base+m.time, s.labels.names[s.open[at]].region)
	s.open = s.open[:at]
}
