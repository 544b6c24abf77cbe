// Package gbench reads the JSON of Google Benchmark.
package gbench

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/benchmarks"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

const name = "google-benchmark"

// Format is what --benchmark_out and --benchmark_format=json write.
var Format = reader.Format{Name: name, Read: read, Detect: func(f *input.File) bool {
	return benchmarks.IsObjectWith(f, "context", "benchmarks", "num_cpus") || benchmarks.IsObjectWith(f, "benchmarks", "real_time", "cpu_time")
}}

// A row has open-ended keys, since a benchmark's counters are among them.
type row map[string]any

func (r row) text(key string) string {
	text, _ := r[key].(string)
	return text
}

var (
	perSecond = map[string]float64{"": 1e9, "ns": 1e9, "us": 1e6, "ms": 1e3, "s": 1}
	// Early versions mark an aggregate only by its name.
	aggregateSuffix = regexp.MustCompile(`_(mean|median|stddev|cv|BigO|RMS)$`)
	bookkeeping     = []string{
		"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations", "real_time", "cpu_time",
	}
)

func (r row) identify() (benchmark, aggregate string) {
	benchmark, aggregate = cmp.Or(r.text("run_name"), r.text("name")), r.text("aggregate_name")
	if suffix := aggregateSuffix.FindString(benchmark); suffix != "" && r.text("run_type") == "" {
		return strings.TrimSuffix(benchmark, suffix), suffix[1:]
	}
	return benchmark, aggregate
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	var content struct {
		Context    row
		Benchmarks []row
	}
	file := files[0].Name
	if err := benchmarks.ReadJSON(ctx, files[0], &content); err != nil {
		return model.Data{}, err
	}
	var results benchmarks.Results
	describe(&results, content.Context)
	byName, summaries := map[string]*benchmarks.Benchmark{}, map[string][]benchmarks.Value{}
	for i, r := range content.Benchmarks {
		benchmark, aggregate := r.identify()
		if r["error_occurred"] == true {
			results.Failed = append(results.Failed, benchmark)
			continue
		}
		if r["skipped"] == true || aggregate != "" && aggregate != "median" && aggregate != "mean" {
			continue
		}
		values, cause := r.values()
		if cause != "" {
			return model.Data{}, input.Damaged(file, input.Place("benchmark", int64(i+1)), cause)
		}
		b := byName[benchmark]
		if b == nil {
			b = &benchmarks.Benchmark{Name: benchmark}
			b.Family, b.Parameters = benchmarks.Split(benchmark, ":")
			b.Parameters = slices.DeleteFunc(b.Parameters, func(a model.Attribute) bool { return a.Key == "repeats" || a.Key == "iterations" })
			byName[benchmark], results.Benchmarks = b, append(results.Benchmarks, b)
		}
		if aggregate == "" {
			b.Repeats = append(b.Repeats, values)
		} else if aggregate == "median" || summaries[benchmark] == nil {
			summaries[benchmark] = values
		}
	}
	for i, b := range results.Benchmarks {
		if b.Repeats == nil {
			b.Repeats = append(b.Repeats, summaries[b.Name])
			results.Notes.Add(onlyAggregates, file, "benchmark", int64(i+1), []byte(b.Name))
		}
	}
	return results.Data(files[0], name)
}

var onlyAggregates = input.Anomaly{Noun: "benchmark", Text: "the noise is unknown for {} with only aggregates"}

// values returns the row's measurements, or the cause of its having none.
func (r row) values() (values []benchmarks.Value, cause string) {
	scale, isKnown := perSecond[r.text("time_unit")]
	elapsed, isTimed := r["real_time"].(float64)
	switch {
	case r.text("name") == "":
		return nil, "it has no name"
	case !isKnown:
		return nil, "its time_unit is " + input.Quote(r.text("time_unit")) + ", not ns, us, ms or s"
	case !isTimed:
		return nil, "its real_time is not a number"
	}
	values = append(values, benchmarks.Value{Metric: benchmarks.Time, Number: elapsed / scale})
	if busy, has := r["cpu_time"].(float64); has {
		values = append(values, benchmarks.Value{Metric: model.Metric{Name: "cpu_time", Unit: model.Seconds}, Number: busy / scale})
	}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		if number, isNumber := r[key].(float64); isNumber && !slices.Contains(bookkeeping, key) {
			if key == benchmarks.Time.Name || key == "" {
				key += " (counter)"
			}
			values = append(values, benchmarks.Value{Metric: model.Metric{Name: key}, Number: number})
		}
	}
	return values, ""
}

func describe(results *benchmarks.Results, about row) {
	path := about.text("executable")
	results.Set("executable.path", path)
	results.Set(model.MetaApplication, path[strings.LastIndexAny(path, `/\`)+1:])
	results.Set(model.MetaHost, about.text("host_name"))
	if date, err := time.Parse(time.RFC3339, about.text("date")); err == nil {
		results.Set(model.MetaDate, date.UTC().Format(time.RFC3339))
	}
	if cores, has := about["num_cpus"].(float64); has && cores >= 1 && cores < 1e6 {
		results.Set(model.MetaCores, strconv.Itoa(int(cores)))
	}
	results.Set(model.MetaCommit, about.text("commit")) // from --benchmark_context
}
