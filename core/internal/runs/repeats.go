package runs

import (
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// IsBenchmarks reports whether a trial is the result of a benchmark tool. Its regions are separate experiments,
// whose costs are no parts of a whole.
func IsBenchmarks(trial *model.Trial) bool {
	if trial == nil || trial.Profile == nil {
		return false
	}
	p := trial.Profile
	return len(p.Timers) > len(p.Regions) && isRepeat(p.Timers[len(p.Regions)])
}

func isRepeat(t model.Timer) bool {
	return t.Kind == model.Sample && len(t.Attributes) > 0 && t.Attributes[0].Key == model.AttrRepeat && len(t.Threads) == 1
}

// repeatsOf returns the timers of each benchmark's repeats, by region.
func repeatsOf(p *model.Profile) [][]model.Timer {
	repeats := make([][]model.Timer, len(p.Regions))
	for _, t := range p.Timers[len(p.Regions):] {
		if isRepeat(t) {
			repeats[t.Region] = append(repeats[t.Region], t)
		}
	}
	return repeats
}

// HigherIsBetter reports whether a metric's name says that it is a speed, such as MB/s, or the like.
func HigherIsBetter(name string) bool {
	return guess(name, builtIn()).role == Throughput || merit.MatchString(joinedWords(name))
}

var merit = word(`ipc|speed ?up|efficiency|score|hit (?:rate|ratio)|per (?:watt|joule)|tps|rps|iops`)

// Samples returns the values of each benchmark's repeats in one metric, by region. Missing ones are left out.
func Samples(p *model.Profile, metric int) [][]float64 {
	samples := make([][]float64, len(p.Regions))
	for region, repeats := range repeatsOf(p) {
		for _, repeat := range repeats {
			if value := repeat.Exclusive[metric][0]; stats.IsKnown(value) {
				samples[region] = append(samples[region], value)
			}
		}
	}
	return samples
}

// eachRepeat makes a trial of every repeat of every benchmark, with its family and parameters as the trial's.
func eachRepeat(suites []*model.Trial) (trials []*model.Trial) {
	for _, suite := range suites {
		p := suite.Profile
		for region, repeats := range repeatsOf(p) {
			for _, repeat := range repeats {
				meta := model.Metadata{}
				for key, value := range suite.Meta {
					differs := func(other *model.Trial) bool { return other.Meta[key] != value }
					if strings.HasPrefix(key, model.ParameterPrefix) && slices.ContainsFunc(suites, differs) {
						meta[key] = value
					}
				}
				for _, a := range repeat.Attributes[1:] {
					meta[model.ParameterPrefix+a.Key] = a.Value
				}
				flat := model.Timer{Parent: model.NoParent, Threads: repeat.Threads, Exclusive: repeat.Exclusive, Inclusive: repeat.Inclusive}
				one := &model.Profile{Metrics: p.Metrics, Threads: p.Threads, Regions: p.Regions[region : region+1], Timers: []model.Timer{flat}}
				trials = append(trials, &model.Trial{Name: suite.Name, Meta: meta, Profile: one})
			}
		}
	}
	return trials
}

// labelVariants keeps a parameter of benchmarks that has too few values to be a scale from being taken for one.
func (t *Table) labelVariants() {
	const fewest = 3
	parameters := t.All(Parameter)
	variants := slices.DeleteFunc(slices.Clone(parameters), func(c *Column) bool {
		return len(slices.DeleteFunc(t.Groups(c), func(g Group) bool { return g.Name == "" })) >= fewest
	})
	if len(variants) == len(parameters) {
		return
	}
	for _, c := range variants {
		c.Role, c.Why, c.settled = Label, "it tells benchmarks apart, with too few values to be a scale", true
	}
}
