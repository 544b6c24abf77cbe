package formats

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/chrome"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/msgpack"
	"github.com/perfloom/perfloom/formats/internal/native"
	"github.com/perfloom/perfloom/formats/internal/parquet"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// WriteOptions say how [Write] stores data.
type WriteOptions struct {
	Format      string             // "parquet" or "msgpack"; or "chrome", for a timeline and series as Chrome trace JSON
	Compression string             // "snappy" (the default), "zstd" or "none"; ignored by "chrome"
	Jobs        int                // how many cores to use; 0 means 1
	Progress    func(done float64) // called with a fraction from 0 to 1; may be nil
}

var writers = map[string]func(context.Context, io.Writer, *native.Content, native.Options) error{
	"parquet": parquet.Write,
	"msgpack": msgpack.Write,
}

// Write stores the one trial or table in data as a file, and warns of what the file leaves out.
// A trace is streamed. After an error, what w has received is not a valid file.
func Write(ctx context.Context, w io.Writer, data *model.Data, opts WriteOptions) ([]model.Warning, error) {
	if err := loadSingle(ctx, data); err != nil {
		return nil, err
	}
	if opts.Format == "chrome" {
		return writeChrome(ctx, w, data)
	}
	write := writers[opts.Format]
	if write == nil {
		return nil, fmt.Errorf("cannot write the format %q: use parquet, msgpack or chrome", opts.Format)
	}
	options := native.Options{Compression: cmp.Or(native.Compression(opts.Compression), native.Snappy), Jobs: opts.Jobs, Progress: opts.Progress}
	if c := options.Compression; c != native.Snappy && c != native.Zstd && c != native.None {
		return nil, fmt.Errorf("cannot compress with %q: use snappy, zstd or none", opts.Compression)
	}
	if options.Progress == nil {
		options.Progress = func(float64) {}
	}
	content, warnings, err := layOut(ctx, data)
	if err != nil {
		return nil, err
	}
	return warnings, write(ctx, w, content, options)
}

func writeChrome(ctx context.Context, w io.Writer, data *model.Data) (warnings []model.Warning, err error) {
	if len(data.Trials) == 0 || data.Trials[0].Timeline == nil && len(data.Trials[0].Series) == 0 {
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, File: cmp.Or(namesIn(data)...),
			Cause: "it has no timeline, so it cannot become Chrome trace JSON", Remedy: "Convert it to Parquet or msgpack.",
		}
	}
	trial := data.Trials[0]
	if trial.Profile != nil || trial.Accesses != nil || trial.PageCounts != nil {
		warnings = append(warnings, model.Warning{File: trial.Name, Text: "left out all but the timeline and series"})
	}
	return warnings, chrome.Write(ctx, w, trial)
}

func namesIn(data *model.Data) (names []string) {
	for _, t := range data.Trials {
		names = append(names, t.Name)
	}
	for _, t := range data.Tables {
		names = append(names, t.Name)
	}
	return names
}

// loadSingle fails if there is more than a file can hold, and reads a trial's parts if that was put off.
func loadSingle(ctx context.Context, data *model.Data) error {
	if names := namesIn(data); len(names) > 1 {
		return &model.InputError{
			Problem: model.ProblemAmbiguous, File: names[1],
			Cause:  fmt.Sprintf("it is the second of %d trials and tables in the inputs, and a file holds one", len(names)),
			Remedy: "Convert each on its own, or put {} in the output's name for that of each, as in -o 'out/{}.parquet'.",
		}
	}
	if len(data.Trials) == 1 {
		return data.Trials[0].Load(ctx)
	}
	return nil
}

func layOut(ctx context.Context, data *model.Data) (*native.Content, []model.Warning, error) {
	switch {
	case len(data.Tables) == 1 && len(data.Tables[0].Columns) > 0:
		return native.OfTable(data.Tables[0]), nil, nil
	case len(data.Trials) == 0:
		return nil, nil, nothingToWrite(data)
	}
	switch trial := data.Trials[0]; {
	case trial.HasCosts():
		return layOutCosts(trial)
	case trial.Accesses != nil || trial.PageCounts != nil:
		return layOutMemory(ctx, trial)
	case len(trial.Series) > 0:
		content, err := native.OfSeries(trial)
		return content, nil, err
	}
	return nil, nil, nothingToWrite(data)
}

func nothingToWrite(data *model.Data) error {
	return &model.InputError{Problem: model.ProblemEmpty, File: cmp.Or(namesIn(data)...), Cause: "there is no data to write"}
}

func layOutCosts(trial *model.Trial) (content *native.Content, warnings []model.Warning, err error) {
	if trial.Accesses != nil || trial.PageCounts != nil {
		warnings = append(warnings, model.Warning{File: trial.Name, Text: "wrote the profile or timeline and left out the memory trace"})
	}
	if trial.Timeline != nil {
		content, err = native.OfTimeline(trial)
	} else {
		content, err = native.OfProfile(trial)
	}
	return content, warnings, err
}

func omittedWarnings(trial *model.Trial, omitted []string) []model.Warning {
	if len(omitted) == 0 {
		return nil
	}
	return []model.Warning{{File: trial.Name, Text: "left out the columns that are no part of a trace: " + input.QuoteAll(omitted)}}
}

func layOutMemory(ctx context.Context, trial *model.Trial) (*native.Content, []model.Warning, error) {
	omitted, err := tabular.Omitted(ctx, trial)
	if err != nil {
		return nil, nil, err
	}
	warnings := omittedWarnings(trial, omitted)
	if trial.Accesses == nil {
		content, err := native.OfPageCounts(trial)
		return content, warnings, err
	}
	if trial.PageCounts != nil {
		warnings = append(warnings, model.Warning{File: trial.Name, Text: "wrote the accesses and left out the page counts"})
	}
	content, err := native.OfAccesses(ctx, trial)
	return content, warnings, err
}
