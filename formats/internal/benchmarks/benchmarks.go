// Package benchmarks is what the readers of benchmark tools share. A file becomes a trial whose profile has a region
// per benchmark, with the median of its repeats as the cost and each repeat as a sample: see [model.AttrRepeat].
package benchmarks

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// Time is the elapsed time of one iteration.
var Time = model.Metric{Name: "time", Unit: model.Seconds}

const maxMetrics = 1000

// A Value is one measurement of a repeat.
type Value struct {
	Metric model.Metric
	Number float64
}

// A Benchmark is one experiment with its repeats.
type Benchmark struct {
	Name       string // unique in the file
	Family     string // Name without the parameters
	Module     string
	Parameters []model.Attribute
	Repeats    [][]Value
}

// Results are the contents of one file.
type Results struct {
	Benchmarks []*Benchmark
	Meta       model.Metadata
	Notes      input.Notes
	Failed     []string // benchmarks of which a repeat failed, and was left out
}

// Set records metadata that is not empty.
func (r *Results) Set(key, value string) {
	if r.Meta == nil {
		r.Meta = model.Metadata{}
	}
	if value = strings.TrimSpace(value); value != "" {
		r.Meta[key] = value
	}
}

// Data returns the results as a trial.
func (r *Results) Data(f *input.File, format string) (model.Data, error) {
	file := f.Name
	measured := slices.DeleteFunc(slices.Clone(r.Benchmarks), func(b *Benchmark) bool { return len(b.Repeats) == 0 })
	failed := slices.Compact(slices.Sorted(slices.Values(r.Failed)))
	if len(measured) == 0 {
		cause := "it has no benchmark results"
		if failed != nil {
			cause = "every benchmark in it failed: " + input.QuoteAll(failed)
		}
		return model.Data{}, &model.InputError{Problem: model.ProblemEmpty, File: file, Cause: cause}
	}
	profile, err := build(f, measured)
	if err != nil {
		return model.Data{}, err
	}
	r.Set("run.benchmarks", strconv.Itoa(len(measured)))
	warnings := r.Notes.Warnings()
	if failed != nil {
		r.Set("run.failed_benchmarks", strings.Join(failed, "; "))
		warnings = append(warnings, model.Warning{File: file, Text: "left out the runs that failed, of " + input.QuoteAll(failed)})
	}
	return model.Data{Trials: []*model.Trial{{Name: file, Format: format, Meta: r.Meta, Profile: profile}}, Warnings: warnings}, nil
}

func build(f *input.File, all []*Benchmark) (*model.Profile, error) {
	file, b, places := f.Name, input.NewBudget(f).NewProfile(), map[string]int{}
	for _, benchmark := range all {
		for _, value := range slices.Concat(benchmark.Repeats...) {
			if _, isKnown := places[value.Metric.Name]; !isKnown {
				places[value.Metric.Name] = b.Metric(value.Metric)
			}
			if len(places) > maxMetrics {
				return nil, input.TooLarge(file, "", "it has over "+input.Count(maxMetrics, "metric"), "")
			}
		}
	}
	thread := b.Thread(model.Thread{})
	for _, benchmark := range all {
		region := b.Region(model.Region{Name: benchmark.Name, Module: benchmark.Module})
		byMetric := make([][]float64, len(places))
		for i, repeat := range benchmark.Repeats {
			attributes := []model.Attribute{{Key: model.AttrRepeat, Value: strconv.Itoa(i + 1)}, {Key: model.AttrBenchmark, Value: benchmark.Family}}
			timer := b.Timer(model.Sample, region, nil, append(attributes, benchmark.Parameters...)...)
			numbers := slices.Repeat([]float64{math.NaN()}, len(places))
			for _, value := range repeat {
				if !math.IsInf(value.Number, 0) {
					numbers[places[value.Metric.Name]] = value.Number
				}
			}
			for metric, number := range numbers {
				if b.AddCost(timer, thread, metric, number, number); !math.IsNaN(number) {
					byMetric[metric] = append(byMetric[metric], number)
				}
			}
			if err := b.Check(file); err != nil {
				return nil, err
			}
		}
		for metric, numbers := range byMetric {
			middle := median(numbers)
			b.AddCost(b.Flat(region), thread, metric, middle, middle)
		}
	}
	return b.Finish(file)
}

func median(numbers []float64) float64 {
	if len(numbers) == 0 {
		return math.NaN()
	}
	slices.Sort(numbers)
	return numbers[(len(numbers)-1)/2]/2 + numbers[len(numbers)/2]/2
}

// Split takes the parameters out of a name such as Sort/radix/n=512. They are the parts with a whole number after
// a key and one of the separators, or alone; those without a key are called size, size2 and so on.
func Split(name, separators string) (family string, parameters []model.Attribute) {
	parts := strings.Split(name, "/")
	kept, unnamed := parts[:1:1], 0
	for _, part := range parts[1:] {
		at := strings.LastIndexAny(part, separators)
		key, value := part[:max(at, 0)], part[at+1:]
		if _, err := strconv.ParseUint(value, 10, 64); err != nil || at == 0 || strings.ContainsAny(key, separators) {
			kept = append(kept, part)
			continue
		}
		if key == "" {
			if unnamed, key = unnamed+1, "size"; unnamed > 1 {
				key += strconv.Itoa(unnamed)
			}
		}
		parameters = append(parameters, model.Attribute{Key: key, Value: value})
	}
	return strings.Join(kept, "/"), parameters
}
