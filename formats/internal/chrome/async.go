package chrome

import (
	"cmp"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

type asyncEvent struct {
	mark
	id string
}

func (f *traceFile) addAsync(p *process, e *event, time int64, phase byte) {
	a := asyncEvent{mark: mark{time: time, arguments: f.labels.arguments(e.get(fieldArguments)), phase: phase}}
	if a.id, _ = operationID(e); phase == 'e' || phase == 'F' {
		a.phase, a.name = 'e', f.endName(e)
	} else {
		a.name = f.spanName(e)
	}
	p.async = push(f, p.async, a)
	f.toPair += bytesToPairAsync
}

type operation struct {
	slice
	id           string
	endArguments int32
}

// operations pairs a process's asynchronous events. They come out in order of their start.
func (f *traceFile) operations(p *process) (all []operation) {
	const reach = 64 // so that stray ends stay cheap
	slices.SortStableFunc(p.async, func(x, y asyncEvent) int { return cmp.Compare(x.time, y.time) })
	open, unpaired := map[string][]int{}, int64(0)
	for _, a := range p.async {
		stack := open[a.id]
		switch a.phase {
		case 'n':
			all = append(all, operation{slice: slice{a.time, a.time, a.name, a.arguments}, id: a.id})
		case 'e':
			at, lowest := len(stack)-1, max(0, len(stack)-reach)
			for at >= lowest && a.name != model.None && all[stack[at]].name != a.name {
				at--
			}
			if at < lowest {
				unpaired++
				continue
			}
			all[stack[at]].end, all[stack[at]].endArguments = a.time, a.arguments
			open[a.id], unpaired = slices.Delete(stack, at, at+1), unpaired-1
		default:
			open[a.id], unpaired = append(stack, len(all)), unpaired+1
			all = append(all, operation{slice: slice{a.time, f.end, a.name, a.arguments}, id: a.id})
		}
	}
	if unpaired > 0 {
		f.warn(f.Name, "found "+input.Count(unpaired, "asynchronous event")+" without a partner; left out the ends, and closed the begins at the end of the trace")
	}
	return all
}

// buildAsync lays operations out on as few tracks as it can. Only those with one id nest.
func (f *traceFile) buildAsync(p *process) {
	const mostLanes = 512 // the last takes the rest
	type lane struct {
		track *model.TrackBuilder
		open  []*operation
	}
	var lanes []*lane
	closeUntil := func(l *lane, time int64) {
		for n := len(l.open); n > 0 && l.open[n-1].end <= time; n-- {
			l.track.Annotate(l.open[n-1].endArguments)
			l.track.Leave(f.base+l.open[n-1].end, model.AnyRegion)
			l.open = l.open[:n-1]
		}
	}
	all := f.operations(p)
	f.toPair -= bytesToPairAsync * len(p.async)
	for i := range all {
		o := &all[i]
		at := slices.IndexFunc(lanes, func(l *lane) bool {
			closeUntil(l, o.start)
			return len(l.open) == 0 || l.open[len(l.open)-1].id == o.id && l.open[len(l.open)-1].end >= o.end
		})
		region := f.labels.names[o.name].region
		if at < 0 && len(lanes) == mostLanes {
			lanes[mostLanes-1].track.Add(f.base+o.start, f.base+o.end, region, o.arguments)
			continue
		}
		if at < 0 {
			at, lanes = len(lanes), append(lanes, &lane{track: f.newTrack(max(0, p.rank), "asynchronous", model.AsideTrack)})
		}
		lanes[at].track.Enter(f.base+o.start, region, o.arguments)
		lanes[at].open = append(lanes[at].open, o)
	}
	for _, l := range lanes {
		closeUntil(l, f.end)
	}
}
