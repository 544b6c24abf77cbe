package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

const mostRegions = 64

// A population is the members to group, with their costs in the regions that vary most.
type population struct {
	noun     string // "rank", "thread" or "trial"
	labels   []string
	threads  []model.Thread // nil for trials
	totals   []float64      // by member
	metric   costs.Metric
	isShares bool
	warnings []model.Warning

	regions  []string
	columns  [][]float64 // by region, then member
	variance float64     // over all regions, kept or not
	offered  int         // how many regions there were
}

// A feature is one region's cost for the members that have any.
type feature struct {
	name    string
	members []int32
	values  []float64
}

func gather(ctx context.Context, in spec.Input, o options) (*population, error) {
	p := &population{isShares: o.Shares}
	read := p.readThreads
	if in.Trials != nil {
		read = p.readTrials
	}
	features, err := read(ctx, in, o.Options)
	if err == nil {
		p.keepLeading(features)
	}
	return p, err
}

func (p *population) readThreads(ctx context.Context, in spec.Input, o costs.Options) (features []feature, err error) {
	view, err := o.Open(ctx, in.Trial)
	if err != nil {
		return nil, err
	}
	p.noun, p.threads, p.metric, p.warnings = "thread", view.Threads, view.Metric, view.Warnings
	p.totals = view.Metric.ByThread(view.Profile)
	if costs.Ranks(view.Profile) == len(p.threads) {
		p.noun = "rank"
	}
	for _, t := range p.threads {
		label := fmt.Sprintf("rank %d", t.Rank)
		if p.noun == "thread" {
			label += fmt.Sprintf(" thread %d", t.Thread)
		}
		p.labels = append(p.labels, label)
	}
	for id, region := range view.Regions {
		features = append(features, feature{region.Key(), view.Timers[id].Threads, view.Timers[id].Exclusive[p.metric.Index]})
	}
	return features, nil
}

// readTrials takes the mean over threads, so that runs of different sizes can be compared.
func (p *population) readTrials(ctx context.Context, in spec.Input, o costs.Options) (features []feature, err error) {
	p.noun, p.labels = "trial", costs.Labels(in.Trials)
	views, err := align.Open(ctx, o, in.Trials, p.labels)
	if err != nil {
		return nil, err
	}
	p.metric, p.totals = views[0].Metric, make([]float64, len(views))
	places := map[string]int{}
	for i, view := range views {
		if p.warnings == nil {
			p.warnings = view.Warnings
		}
		for id, region := range view.Regions {
			key := align.Key(region)
			if _, isKnown := places[key]; !isKnown {
				places[key], features = len(features), append(features, feature{name: region.Key()})
			}
			f := &features[places[key]]
			if n := len(f.members); n == 0 || f.members[n-1] != int32(i) {
				f.members, f.values = append(f.members, int32(i)), append(f.values, 0)
			}
			for _, value := range view.Timers[id].Exclusive[view.Metric.Index] {
				if !math.IsNaN(value) {
					f.values[len(f.values)-1] += value / float64(len(view.Threads))
					p.totals[i] += value / float64(len(view.Threads))
				}
			}
		}
	}
	return features, nil
}

func (p *population) value(f feature, row int) float64 {
	value := f.values[row]
	if p.isShares {
		value /= p.totals[f.members[row]]
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0
	}
	return value
}

func (p *population) keepLeading(features []feature) {
	n := float64(len(p.labels))
	variances, order := make([]float64, len(features)), make([]int, len(features))
	for i, f := range features {
		var mean float64
		for row := range f.values {
			mean += p.value(f, row)
		}
		mean /= n
		squares := (n - float64(len(f.values))) * mean * mean
		for row := range f.values {
			offset := p.value(f, row) - mean
			squares += offset * offset
		}
		variances[i], order[i] = squares/n, i
	}
	p.variance, p.offered = costs.Sum(variances), len(features)
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(variances[y], variances[x]) })
	for _, i := range order[:min(mostRegions, len(order))] {
		column := make([]float64, len(p.labels))
		for row, member := range features[i].members {
			column[member] = p.value(features[i], row)
		}
		p.regions, p.columns = append(p.regions, features[i].name), append(p.columns, column)
	}
}

// meanTotal is a member's mean cost, in the unit of the columns.
func (p *population) meanTotal() float64 {
	if p.isShares {
		return 1
	}
	return math.Abs(costs.Sum(p.totals)) / float64(len(p.totals))
}
