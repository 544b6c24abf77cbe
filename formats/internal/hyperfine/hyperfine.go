// Package hyperfine reads what hyperfine --export-json writes.
package hyperfine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/benchmarks"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

const name = "hyperfine"

// Format has a benchmark per command.
var Format = reader.Format{Name: name, Read: read, Detect: func(f *input.File) bool {
	return benchmarks.IsObjectWith(f, "results", "command", "mean", "times")
}}

// bytesPerRun is about what a time takes in memory, once it is a timer.
const bytesPerRun = 800

type result struct {
	Command    string
	Times      []*float64
	ExitCodes  []*float64 `json:"exit_codes"` // nil if a signal ended the run
	Parameters map[string]string
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	var content struct{ Results []result }
	file := files[0].Name
	if err := benchmarks.ReadJSON(ctx, files[0], &content); err != nil {
		return model.Data{}, err
	}
	var results benchmarks.Results
	commands, names := map[string]int{}, map[string]int{}
	for i := range content.Results {
		r := &content.Results[i]
		r.Command = strings.Join(strings.Fields(r.Command), " ")
		commands[r.Command]++
	}
	// A scan runs its commands in turn at each setting, so the nth of every setting are one family.
	var families []string
	budget := input.NewBudget(files[0])
	atSetting := map[string]int{}
	for i, r := range content.Results {
		if r.Command == "" || len(r.Times) == 0 || slices.Contains(r.Times, nil) {
			return model.Data{}, input.Damaged(file, input.Place("result", int64(i+1)), "it lacks its command or some of its times")
		}
		if err := budget.Spend(bytesPerRun * int64(len(r.Times))); err != nil {
			return model.Data{}, err
		}
		b, setting := r.benchmark()
		if commands[r.Command] > 1 && setting != "" {
			b.Name += " (" + setting + ")"
		}
		if names[b.Name]++; names[b.Name] > 1 {
			b.Name += fmt.Sprintf(" #%d", names[b.Name])
		}
		if b.Family = b.Name; setting != "" {
			if atSetting[setting] == len(families) {
				families = append(families, r.template(b.Parameters))
			}
			b.Family = families[atSetting[setting]]
			atSetting[setting]++
		}
		if len(b.Repeats) < len(r.Times) {
			results.Failed = append(results.Failed, b.Name)
		}
		results.Benchmarks = append(results.Benchmarks, b)
	}
	return results.Data(files[0], name)
}

// benchmark leaves out the runs that failed, since a crash would pass for a gain.
func (r result) benchmark() (b *benchmarks.Benchmark, setting string) {
	b = &benchmarks.Benchmark{Name: r.Command}
	for i, seconds := range r.Times {
		if i >= len(r.ExitCodes) || r.ExitCodes[i] != nil && *r.ExitCodes[i] == 0 {
			b.Repeats = append(b.Repeats, []benchmarks.Value{{Metric: benchmarks.Time, Number: *seconds}})
		}
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(r.Parameters)) {
		b.Parameters = append(b.Parameters, model.Attribute{Key: key, Value: strings.TrimSpace(r.Parameters[key])})
		pairs = append(pairs, key+"="+r.Parameters[key])
	}
	return b, strings.Join(pairs, ", ")
}

// template guesses the command as it was typed, which the file does not keep. It serves only as a label.
func (r result) template(parameters []model.Attribute) string {
	text := r.Command
	for _, p := range parameters {
		if at := strings.LastIndex(text, p.Value); at >= 0 && p.Value != "" {
			text = text[:at] + "{" + p.Key + "}" + text[at+len(p.Value):]
		}
	}
	return text
}
