package likwid

import (
	"math"
	"regexp"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// A place is a region on a hardware thread.
type place struct{ region, column string }

type eventAt struct {
	place
	event string
}

// coverage says for how many seconds each place was measured, and each event in it. They differ
// when groups of events take turns.
func coverage(sections []*section) (all map[place]float64, counted map[eventAt]float64) {
	all, counted = map[place]float64{}, map[eventAt]float64{}
	for _, s := range sections {
		for _, column := range s.columns {
			at, seconds := place{s.region, column}, counters.Sum(0, s.seconds[column])
			all[at] += seconds
			seen := map[string]bool{} // an event may be on several counters, one for each memory channel
			for _, e := range s.events {
				if !seen[e.name] {
					counted[eventAt{at, e.name}] += seconds
				}
				seen[e.name] = true
			}
		}
	}
	return all, counted
}

func profileOf(file string, budget *input.Budget, sections []*section) (*model.Profile, error) {
	all, counted := coverage(sections)
	fidelities := map[string]model.Fidelity{}
	for at, seconds := range counted {
		if seconds < all[at.place] {
			fidelities[at.event] = model.Sampled
		}
	}
	tally := counters.NewTally(budget)
	threads := threadNumbers{byColumn: map[string]model.Thread{}, inRank: map[int32]int32{}}
	for _, s := range sections {
		timer := tally.Flat(tally.Region(model.Region{Name: s.region}))
		for _, column := range s.columns {
			at, thread := place{s.region, column}, tally.Thread(threads.of(column))
			if s.seconds != nil {
				tally.Count(timer, thread, counters.Time, valueAt(s.seconds, column))
			}
			if calls := valueAt(s.calls, column); !math.IsNaN(calls) {
				tally.AddCalls(timer, thread, calls, math.NaN())
			}
			for _, e := range s.events {
				metric, value := model.Metric{Name: e.name, Unit: model.Counts, Fidelity: fidelities[e.name]}, valueAt(e.values, column)
				if strings.Contains(e.name, "ENERGY") || strings.HasPrefix(e.name, "RAPL_") {
					metric.Unit = model.NoUnit
				}
				if seconds := counted[eventAt{at, e.name}]; strings.HasPrefix(e.name, "TEMP_") { // a level, which does not grow with time
					metric.Unit = model.NoUnit
				} else if seconds > 1e-12 {
					value *= all[at] / seconds
				}
				tally.Count(timer, thread, metric, value)
			}
		}
	}
	return tally.Profile(file)
}

// mpiColumn is likwid-mpirun's host:rank:cpu.
var mpiColumn = regexp.MustCompile(`:(\d{1,9}):\d+$`)

type threadNumbers struct {
	byColumn map[string]model.Thread
	inRank   map[int32]int32
}

func (n threadNumbers) of(column string) model.Thread {
	t, ok := n.byColumn[column]
	if !ok {
		if m := mpiColumn.FindStringSubmatch(column); m != nil {
			t.Rank, _ = scan.Small([]byte(m[1]))
		}
		t.Thread, t.Name = n.inRank[t.Rank], column
		n.byColumn[column] = t
		n.inRank[t.Rank]++
	}
	return t
}
