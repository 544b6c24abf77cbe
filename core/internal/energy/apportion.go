package energy

// A meter sees a node, not a thread. So at each moment a node's power is split equally among its
// threads and device streams that are inside a region, and each gives its part to its innermost
// region. What is drawn while none is inside a region is listed apart, so that the parts add up to
// what was measured. Weighting by counters would need a power model; see the model command.

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/entities"
	"github.com/perfloom/perfloom/core/model"
)

const (
	outside    = "(outside regions)"
	otherNodes = "(other nodes)"
)

// A portion is the energy and the exclusive time of a region or entity.
type portion struct {
	name            string
	joules, seconds float64
}

func tracksByHost(t *model.Timeline) map[string][]int {
	hostOfRank, tracks := hostsByRank(t), map[string][]int{}
	for i := range t.Tracks {
		if track := &t.Tracks[i]; track.Kind != model.AsideTrack {
			host := shortHost(cmp.Or(track.Host, hostOfRank[track.Rank]))
			tracks[host] = append(tracks[host], i)
		}
	}
	return tracks
}

// apportion returns portions by falling energy, which add up to that of the meters.
func apportion(ctx context.Context, t *model.Trial, meters []*meter, mapping costs.Mapping) ([]portion, error) {
	labels, err := entities.Of(ctx, t, mapping)
	if err != nil {
		return nil, err
	}
	portions := make([]portion, len(labels.Names))
	for i, name := range labels.Names {
		portions[i].name = name
	}
	tracks, groups := tracksByHost(t.Timeline), byHost(meters)
	hosts := hostsOf(meters)
	if !slices.ContainsFunc(hosts, func(host string) bool { return tracks[host] != nil }) || slices.Equal(hosts, []string{""}) {
		// No names to go by, so all the meters are taken to serve all the threads.
		var all []int
		for _, some := range tracks {
			all = append(all, some...)
		}
		slices.Sort(all)
		hosts, tracks, groups = []string{""}, map[string][]int{"": all}, map[string][]*meter{"": meters}
	}
	for _, host := range hosts {
		for _, p := range poolsOf(t.Timeline, groups[host], tracks[host]) {
			used, _ := jointCurve(p.meters)
			perTrack, idle := shareOut(used, t.Timeline, p.tracks)
			for _, i := range p.tracks {
				if ctx.Err() != nil {
					return nil, ctx.Err()
				}
				charge(portions, &t.Timeline.Tracks[i], labels.OfTrack(i), perTrack)
			}
			if portions = append(portions, portion{name: outside, joules: idle}); p.tracks == nil {
				portions[len(portions)-1].name = otherNodes
			}
		}
	}
	return merged(portions), nil
}

// A pool is some meters of a node, and the tracks that share their energy.
type pool struct {
	meters []*meter
	tracks []int
}

// poolsOf keeps the GPUs' energy for their streams, if they were traced, so that a thread is not charged for the kernel it waits for.
func poolsOf(t *model.Timeline, meters []*meter, tracks []int) []pool {
	var devices, threads pool
	for _, i := range tracks {
		if t.Tracks[i].Kind == model.DeviceTrack {
			devices.tracks = append(devices.tracks, i)
		} else {
			threads.tracks = append(threads.tracks, i)
		}
	}
	devices.meters, threads.meters = ofComponent(meters, GPU), where(meters, func(m *meter) bool { return m.component != GPU })
	if devices.tracks == nil || threads.tracks == nil || len(ofComponent(meters, System)) > 0 {
		return []pool{{meters, tracks}}
	}
	return slices.DeleteFunc([]pool{devices, threads}, func(p pool) bool { return len(p.meters) == 0 })
}

// shareOut returns the energy that a track would have had so far if it were always inside a region, and what fell to no track.
func shareOut(used curve, t *model.Timeline, tracks []int) (perTrack curve, idle float64) {
	var starts, ends []int64
	for _, i := range tracks {
		for span, depth := range t.Tracks[i].Depth {
			if depth == 0 {
				starts, ends = append(starts, t.Tracks[i].Start[span]), append(ends, t.Tracks[i].End[span])
			}
		}
	}
	slices.Sort(starts)
	slices.Sort(ends)
	perTrack.time = slices.Concat(used.time, starts, ends)
	slices.Sort(perTrack.time)
	perTrack.time = slices.Compact(perTrack.time)
	perTrack.joules = make([]float64, len(perTrack.time))
	for i := 1; i < len(perTrack.time); i++ {
		from, to := perTrack.time[i-1], perTrack.time[i]
		started, _ := slices.BinarySearch(starts, to)
		ended, _ := slices.BinarySearch(ends, to)
		step := used.at(to) - used.at(from)
		if perTrack.joules[i] = perTrack.joules[i-1]; started > ended {
			perTrack.joules[i] += step / float64(started-ended)
		} else {
			idle += step
		}
	}
	return perTrack, idle
}

// charge gives each span what fell to its track meanwhile, less what its children took.
func charge(portions []portion, track *model.Track, labels []int32, perTrack curve) {
	var open []int32
	for span, label := range labels {
		amount, length := perTrack.at(track.End[span])-perTrack.at(track.Start[span]), seconds(track.End[span]-track.Start[span])
		portions[label].joules += amount
		portions[label].seconds += length
		if open = open[:min(len(open), int(track.Depth[span]))]; len(open) > 0 {
			portions[open[len(open)-1]].joules -= amount
			portions[open[len(open)-1]].seconds -= length
		}
		open = append(open, label)
	}
}

// merged adds up portions of one name, drops those of nothing, and puts the largest first.
func merged(portions []portion) (all []portion) {
	const rounding = 1e-9
	places := map[string]int{}
	for _, p := range portions {
		if _, seen := places[p.name]; !seen {
			places[p.name], all = len(all), append(all, portion{name: p.name})
		}
		all[places[p.name]].joules += max(0, p.joules)
		all[places[p.name]].seconds += max(0, p.seconds)
	}
	all = slices.DeleteFunc(all, func(p portion) bool { return p.joules < rounding && p.seconds < rounding })
	slices.SortStableFunc(all, func(a, b portion) int { return cmp.Compare(b.joules, a.joules) })
	return all
}
