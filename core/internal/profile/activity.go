package profile

import (
	"math"
	"regexp"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// An activity says whether a region is the program's own work, or where it waits for the work of others.
type activity int

const (
	working       activity = iota
	communicating          // in MPI
	starting               // or stopping MPI
	synchronising          // with other threads
	activities
)

var mpiFileCall = regexp.MustCompile(`(?i)^p?mpi_file_`)

func activityOf(r model.Region) activity {
	switch {
	case costs.NamesMPISetup(r.Name):
		return starting
	case mpiFileCall.MatchString(r.Name):
		return working
	case costs.IsMPI(r) || costs.NamesMPICall(r.Name):
		return communicating
	case costs.NamesThreadWait(r.Name):
		return synchronising
	}
	return working
}

// A ledger splits each thread's cost by activity. It is made from the original regions, so no mapping changes it.
type ledger struct {
	of       []activity // by original region
	byThread [activities][]float64
	whole    []float64 // by thread
	longest  float64   // stands for the length of the run
}

func (s *study) newLedger() *ledger {
	l := &ledger{whole: s.Metric.ByThread(s.Original)}
	l.longest = slices.Max(l.whole)
	for a := range l.byThread {
		l.byThread[a] = make([]float64, len(s.Threads))
	}
	for id, region := range s.Original.Regions {
		l.of = append(l.of, activityOf(region))
		t, sums := &s.Original.Timers[id], l.byThread[l.of[id]]
		for row, value := range t.Exclusive[s.Metric.Index] {
			if !math.IsNaN(value) {
				sums[t.Threads[row]] += value
			}
		}
	}
	if s.Metric.Fidelity == model.Sampled {
		l.creditMPI(s.Original, s.Metric.Index)
	}
	return l
}

// creditMPI counts what an MPI call calls as part of it: samples land in the library's inner functions.
func (l *ledger) creditMPI(p *model.Profile, metric int) {
	isCall := make([]bool, len(p.Regions))
	for id, region := range p.Regions {
		isCall[id] = l.of[id] != working && costs.NamesMPICall(region.Name)
	}
	within := make([]activity, len(p.Timers)) // that of the outermost MPI call on a path
	moved := make([][activities]float64, len(p.Regions))
	for id := range p.Timers {
		t := &p.Timers[id]
		if t.Kind != model.Path {
			continue
		}
		if t.Parent != model.NoParent {
			within[id] = within[t.Parent]
		}
		from := l.of[t.Region]
		if within[id] == working && isCall[t.Region] {
			within[id] = from
		}
		if to := within[id]; to != working && to != from {
			for row, value := range t.Exclusive[metric] {
				l.byThread[from][t.Threads[row]] -= stats.OrZero(value)
				l.byThread[to][t.Threads[row]] += stats.OrZero(value)
				moved[t.Region][to] += stats.OrZero(value)
			}
		}
	}
	for id, sums := range moved {
		if most := slices.Max(sums[:]); most > costs.Sum(p.Timers[id].Exclusive[metric])/2 {
			l.of[id] = activity(slices.Index(sums[:], most))
		}
	}
}

// workRegions returns the regions, or entities, whose cost is mostly work, largest first.
func (s *study) workRegions(l *ledger) []int {
	return slices.DeleteFunc(slices.Clone(s.order), func(id int) bool {
		if s.exclusive[id] <= 0 || math.IsNaN(s.exclusive[id]) {
			return true
		}
		if s.Mapped == nil {
			return l.of[id] != working
		}
		var work float64
		for _, source := range s.Mapped.Entities[id].Sources {
			if l.of[source.Region] == working {
				work += source.Exclusive[s.Metric.Index]
			}
		}
		return work <= s.exclusive[id]/2
	})
}

// isRemainder reports whether a region is a tool's name for whatever lies outside all timers.
func isRemainder(r model.Region) bool {
	return r.Name == ".TAU application" || r.Name == "ipm_noregion"
}
