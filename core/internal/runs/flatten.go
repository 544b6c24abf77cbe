package runs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// A sheet gathers the rows of flattened trials, whose quantities may differ from trial to trial.
type sheet struct {
	known      *metrics
	trials     []int    // by row
	regions    []string // by row, if the shape has them
	quantities []*quantity
	byName     map[string]*quantity
}

// A quantity is a column of a sheet.
type quantity struct {
	name   string
	role   Role // empty leaves it to the name
	why    string
	events []string  // the native names that it was counted under
	values []float64 // by row; may stop short
}

func (s *sheet) quantity(name string, role Role, why string) *quantity {
	q := s.byName[name]
	if q == nil {
		q = &quantity{name: name, role: role, why: why}
		s.byName[name], s.quantities = q, append(s.quantities, q)
	}
	return q
}

// set fills a cell of the last row.
func (s *sheet) set(q *quantity, value float64) {
	if gap := len(s.trials) - len(q.values); gap > 0 {
		q.values = append(q.values, missing(gap)...)
	}
	q.values[len(s.trials)-1] = value
}

func (t *Table) fromTrials(ctx context.Context, in spec.Input, shape Shape, known *metrics) error {
	trials := in.Trials
	if in.Trial != nil {
		trials = []*model.Trial{in.Trial}
	}
	isOther := func(trial *model.Trial) bool { return !IsBenchmarks(trial) }
	byRepeat := !shape.AsGiven && !shape.Mapping.IsSet() && !slices.ContainsFunc(trials, isOther)
	if byRepeat {
		trials, shape = eachRepeat(trials), Shape{}
	}
	s := &sheet{known: known, byName: map[string]*quantity{}}
	for i, trial := range trials {
		in.Report("Flattening the trials", float64(i)/float64(len(trials)))
		if err := errors.Join(ctx.Err(), s.addTrial(ctx, i, trial, shape), t.checkSize(len(s.trials), len(s.quantities))); err != nil {
			return err
		}
		if partial := trial.Meta[model.MetaPartial]; partial != "" && in.Trial == nil {
			t.Warnings = append(t.Warnings, model.Warning{File: trial.Name, Text: partial})
		}
	}
	if t.Rows = len(s.trials); t.Rows == 0 {
		return nil
	}
	t.trials = s.trials
	t.add(textColumn("trial", gather(costs.Labels(trials), s.trials)), Ignored, "it names the run").settled = true
	if s.regions != nil {
		t.add(textColumn(RegionColumn, s.regions), Label, "it names the part of the program").settled = true
	}
	if t.addParameters(trials, s.trials); byRepeat {
		t.labelVariants()
	}
	for _, q := range s.quantities {
		source := numberColumn(q.name, append(q.values, missing(t.Rows-len(q.values))...))
		c := t.add(source, q.role, q.why)
		if c.aliases, c.settled = q.events, q.role != ""; !c.settled {
			c.Role = Counter
		}
	}
	return nil
}

// addParameters also numbers the trials that agree in all of them.
func (t *Table) addParameters(trials []*model.Trial, trialOfRow []int) {
	parameters := map[string][]string{}
	for i, trial := range trials {
		for key, value := range trial.Meta {
			if name, found := strings.CutPrefix(key, model.ParameterPrefix); found {
				if parameters[name] == nil {
					parameters[name] = make([]string, len(trials))
				}
				parameters[name][i] = value
			}
		}
	}
	configurations := make([]string, len(trials))
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		t.add(cellColumn(name, gather(parameters[name], trialOfRow)), Parameter, "it is a parameter of the trials")
		for i, value := range parameters[name] {
			configurations[i] += value + "\x00"
		}
	}
	repeats, seen := make([]float64, len(trials)), map[string]float64{}
	for i, configuration := range configurations {
		seen[configuration]++
		repeats[i] = seen[configuration]
	}
	if len(seen) < len(trials) {
		t.add(numberColumn("repeat", gather(repeats, trialOfRow)), Repeat, "it numbers the trials that have the same parameters").settled = true
	}
}

func (s *sheet) addTrial(ctx context.Context, index int, trial *model.Trial, shape Shape) error {
	byRegion := shape.Regions || shape.Mapping.IsSet()
	if !trial.HasCosts() {
		if byRegion || len(trial.Series) == 0 {
			return &model.InputError{Problem: model.ProblemUnsupported, File: trial.Name, Cause: "it has no profile or timeline, and so no regions"}
		}
		s.trials = append(s.trials, index)
		s.setSeries(trial)
		return nil
	}
	view, err := costs.Options{Mapping: shape.Mapping}.Open(ctx, trial)
	if err != nil {
		return err
	}
	p := view.Profile
	hasEnergy := energy.IsMeasured(trial)
	counters := s.countersOf(p, hasEnergy)
	if !byRegion {
		s.trials = append(s.trials, index)
		s.setCosts(p, counters, p.Timers[:len(p.Regions)], slices.Max, "the elapsed time of the longest thread")
		s.setEnergy(energy.OfTrial(trial))
		return nil
	}
	// Regions are told apart by their keys, so that they line up across builds.
	var keys []string
	timers := map[string][]model.Timer{}
	for i, region := range p.Regions {
		if key := region.Key(); len(p.Timers[i].Threads) > 0 {
			if timers[key] == nil {
				keys = append(keys, key)
			}
			timers[key] = append(timers[key], p.Timers[i])
		}
	}
	for _, key := range keys {
		s.trials, s.regions = append(s.trials, index), append(s.regions, key)
		s.setCosts(p, counters, timers[key], stats.Mean, "exclusive time, as the mean of the threads that ran the region")
		if !hasEnergy {
			continue
		}
		part := *p
		part.Regions, part.Timers = make([]model.Region, len(timers[key])), slices.Clone(timers[key])
		for i := range part.Timers {
			part.Timers[i].Region, part.Timers[i].Inclusive = int32(i), part.Timers[i].Exclusive
		}
		s.setEnergy(energy.OfTrial(&model.Trial{Meta: trial.Meta, Profile: &part}))
	}
	return nil
}

// setCosts fills the last row from flat timers. Counts add up over threads, and times are combined by overThreads.
func (s *sheet) setCosts(p *model.Profile, counters []counter, timers []model.Timer, overThreads func([]float64) float64, why string) {
	if s.isTimed(p) {
		byThread := map[int32]float64{}
		for _, timer := range timers {
			for i, thread := range timer.Threads {
				if v := timer.Exclusive[0][i]; stats.IsKnown(v) {
					byThread[thread] += v
				}
			}
		}
		if len(byThread) > 0 {
			s.set(s.quantity("seconds", Seconds, why), overThreads(slices.Sorted(maps.Values(byThread))))
		}
	}
	for _, c := range counters {
		total := math.NaN()
		for _, metric := range c.metrics {
			for _, timer := range timers {
				for _, value := range timer.Exclusive[metric] {
					total = stats.Plus(total, value)
				}
			}
		}
		q := s.quantity(c.name, c.role, "a metric of the trials, summed over threads")
		for _, metric := range c.metrics {
			if name := p.Metrics[metric].Name; !slices.Contains(q.events, name) {
				q.events = append(q.events, name)
			}
		}
		s.set(q, total)
	}
}

func (s *sheet) setEnergy(usage energy.Usage) {
	for _, use := range usage.Components {
		s.set(s.quantity(fmt.Sprintf("power_%s_w", use.Component), Power, "the mean power of all nodes together"), use.Watts)
		s.set(s.quantity(fmt.Sprintf("energy_%s_j", use.Component), Energy, "the energy of all nodes together"), use.Joules)
	}
}
