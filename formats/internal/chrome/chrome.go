// Package chrome reads and writes the Trace Event Format of Chrome and Perfetto, which PyTorch,
// Clang, Node.js, TAU's converter and many small tracers write.
//
// A file is scanned once into compact lists for each thread (scanner.go, fields.go, events.go). Only then is it
// known what the threads are and in which order their events belong, since names, the rank and the
// base of the clock may all come last. The lists then go to the timeline's builder (threads.go).
package chrome

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Format gives a trial for each trace, or for each set of files that are the ranks of one run.
var Format = reader.Format{Name: "chrome", Detect: detect, Group: group, Read: read}

// decoded is not scan.Head, which takes control bytes in names for a sign of binary data.
func decoded(head []byte) []byte {
	content, _ := io.ReadAll(scan.Decode(bytes.NewReader(head))) // memory cannot fail to be read
	return content[skipSpace(content, 0):]
}

var eventsKey = regexp.MustCompile(`"traceEvents"\s*:\s*\[`)

func detect(f *input.File) bool {
	if start := decoded(f.Head[:min(len(f.Head), 256)]); len(start) > 0 && start[0]|0x20 != '{' {
		return false
	}
	head := decoded(f.Head)
	if bytes.HasPrefix(head, []byte("[")) {
		return startsWithEvent(head[1:])
	}
	return bytes.HasPrefix(head, []byte("{")) && (startsWithEvent(head) || member(head, exportKey) != nil || eventsKey.Match(head))
}

// startsWithEvent wants more than a key "ph", which a table of measurements may have too.
func startsWithEvent(b []byte) bool {
	e := event{buffer: b}
	for i, ok := skipSeparators(b, 0), true; ok && i < len(b) && b[i] == '{'; i = skipSeparators(b, i) {
		if i, ok = e.parse(b, i); !ok {
			break
		}
		if phase := e.get(fieldPhase); len(phase) > 0 {
			return len(phase) == 1 && phase[0] >= 'A' && len(e.get(fieldTime))+len(e.get(fieldPID))+len(e.get(fieldArguments)) > 0
		}
		if e.values != (event{}).values {
			break
		}
	}
	return false
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	runs, err := sortIntoRuns(ctx, files)
	if err != nil {
		return model.Data{}, err
	}
	var data model.Data
	var failure error
	for _, r := range runs {
		trial, warnings, err := readRun(ctx, r)
		if why, ok := errors.AsType[*model.InputError](err); ok && !r.parts[0].Named {
			failure, warnings = cmp.Or(failure, err), []model.Warning{{File: why.File, Place: why.Place, Text: "skipped: " + why.Cause}}
		} else if err != nil {
			return model.Data{}, err
		} else {
			data.Trials = append(data.Trials, trial)
		}
		data.Warnings = append(data.Warnings, warnings...)
	}
	if data.Trials == nil {
		return model.Data{}, failure
	}
	return data, nil
}

// A reading is one run on its way to being a trial.
type reading struct {
	builder *model.TimelineBuilder
	labels  labels
	meta    model.Metadata
	series  []model.Series
	arrows  []*arrowEnd
	threads map[int32]int32 // how many each rank has so far
	toPair  int             // the bytes that pairing arrows and asynchronous events is yet to take

	notes    input.Notes
	warnings []model.Warning
}

func readRun(ctx context.Context, from run) (*model.Trial, []model.Warning, error) {
	r := &reading{builder: from.parts[0].NewTimeline(), meta: model.Metadata{}, threads: map[int32]int32{}}
	r.labels = newLabels(r.builder)
	for i, p := range from.parts {
		f := newTraceFile(r, p, i)
		if err := f.scan(ctx); err != nil {
			return nil, nil, err
		}
		if err := f.build(ctx); err != nil {
			return nil, nil, err
		}
	}
	r.connect(from.name)
	timeline, repairs, err := r.builder.Finish(from.name)
	if why, ok := errors.AsType[*model.InputError](err); err != nil && (!ok || why.Problem != model.ProblemEmpty || r.series == nil) {
		return nil, nil, err
	}
	trial := &model.Trial{Name: from.name, Format: "chrome", Meta: r.meta, Timeline: timeline, Series: r.series}
	return trial, append(append(r.notes.Warnings(), r.warnings...), repairs...), nil
}

func (r *reading) warn(file, text string) {
	r.warnings = append(r.warnings, model.Warning{File: file, Text: text})
}

func (f *traceFile) scan(ctx context.Context) error {
	content, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	s := scanner{
		file: f.Name, from: scan.Decode(content), buffer: make([]byte, 0, min(input.ReadSize, 4*f.Size+16)),
		onEvent: f.add, onMember: f.describe, onRefill: f.check, afford: f.Afford,
	}
	isUnclosed, err := s.run(f.isBare)
	switch {
	case errors.Is(err, errCutOff):
		f.warnings = append(f.warnings, model.Warning{File: f.Name, Place: s.place(s.at), Text: "the file is cut off; read the " + input.Count(f.events, "event") + " before that"})
		f.meta[model.MetaPartial] = "The trace is cut off."
	case err != nil:
		return err
	case isUnclosed:
		f.warn(f.Name, "the closing bracket is missing, as some tools leave it; read all "+input.Count(f.events, "event"))
	}
	return f.check()
}
