package check

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// A trail says where within a region its loss lies. Parts that the profile does not tell apart are empty.
type trail struct{ path, ranks, sizes string }

// A breakdown adds the cost of one timer to parts of its region.
type breakdown func(p *model.Profile, t *model.Timer, values []float64, into map[string]float64)

func (s *study) follow(a *alert) (t trail) {
	if !a.isPart || a.status == statusVanished {
		return t
	}
	if paths, _ := s.carriers(a, byPath); len(paths) > 0 {
		t.path = paths[0]
	}
	if ranks, all := s.carriers(a, byRank); all > 1 && len(ranks) > 0 {
		if t.ranks = rankList(ranks); len(ranks) == all {
			t.ranks = allRanks
		}
	}
	sizes, _ := s.carriers(a, bySize)
	t.sizes = strings.Join(sizes[:min(len(sizes), mostNamed)], ", ")
	return t
}

// carriers returns the parts that lost at least a third of what the worst did, worst first, and how many parts there are.
func (s *study) carriers(a *alert, split breakdown) (names []string, all int) {
	losses, worse := map[string]float64{}, math.Copysign(1, a.difference())
	if a.isShifted() {
		worse = 1
	}
	for side, runs := range [][]*run{a.runs, s.repeats} {
		byRun, columns := map[string][]float64{}, 0
		for _, r := range runs {
			if at, ok := r.index[a.seriesKey]; ok && r.profile != nil {
				parts := map[string]float64{}
				for i := range r.profile.Timers {
					if t := &r.profile.Timers[i]; r.regionKeys[t.Region] == a.key && t.Kind != model.Sample {
						split(r.profile, t, t.Exclusive[r.readings[at].column], parts)
					}
				}
				for name, value := range parts {
					byRun[name] = append(byRun[name], value)
				}
				columns++
			}
		}
		for name, values := range byRun {
			losses[name] += float64(2*side-1) * worse * stats.Median(append(values, make([]float64, columns-len(values))...))
		}
	}
	names = slices.SortedFunc(maps.Keys(losses), func(x, y string) int { return cmp.Or(cmp.Compare(losses[y], losses[x]), cmp.Compare(x, y)) })
	end := slices.IndexFunc(names, func(name string) bool { return !(losses[name] > 0 && losses[name] >= losses[names[0]]/3) })
	if end >= 0 {
		names = names[:end]
	}
	return names, len(losses)
}

func byPath(p *model.Profile, t *model.Timer, values []float64, into map[string]float64) {
	var regions []int32
	switch t.Kind {
	case model.Path:
		for up := t; up.Parent != model.NoParent; {
			up = &p.Timers[up.Parent]
			regions = append(regions, up.Region)
		}
		slices.Reverse(regions)
	case model.Arc:
		regions = slices.Clone(t.Context)
	default:
		return
	}
	var names []string
	for _, region := range append(regions, t.Region) {
		names = append(names, align.Brief(p.Regions[region].Key()))
	}
	if len(names) > 1 {
		sum, _ := sumAndPeak(values)
		into[strings.Join(names, " > ")] += sum
	}
}

func byRank(p *model.Profile, t *model.Timer, values []float64, into map[string]float64) {
	if t.Kind != model.Flat {
		return
	}
	for _, thread := range p.Threads {
		into[strconv.Itoa(int(thread.Rank))] += 0 // ranks that never call it count too
	}
	for row, value := range values {
		if !math.IsNaN(value) {
			into[strconv.Itoa(int(p.Threads[t.Threads[row]].Rank))] += value
		}
	}
}

// bySize rounds down to a power of two, since exact sizes may differ from run to run.
func bySize(_ *model.Profile, t *model.Timer, values []float64, into map[string]float64) {
	for _, attribute := range t.Attributes {
		if size, err := strconv.ParseUint(attribute.Value, 10, 62); attribute.Key == model.AttrBytes && err == nil {
			sum, _ := sumAndPeak(values)
			name := measure.Size(size).String()
			if size > 1 {
				low := measure.Size(1) << (bits.Len64(size) - 1)
				name = low.String() + " to under " + (2 * low).String()
			}
			into[name] += sum
		}
	}
}

const allRanks = "all"

// rankList writes ranks as --ranks takes them: "0,4-7".
func rankList(names []string) string {
	const mostRanges = 12
	ranks := make([]int, len(names))
	for i, name := range names {
		ranks[i], _ = strconv.Atoi(name) // written by byRank
	}
	slices.Sort(ranks)
	return measure.IDs(ranks, mostRanges)
}
