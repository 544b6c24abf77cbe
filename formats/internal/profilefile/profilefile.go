// Package profilefile holds what the readers of profilers' output share: lines, warnings, units and the trial.
package profilefile

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Unknown names the region of a cost that the tool could not place.
const Unknown = "[unknown]"

// A Reading is one profile on its way to being a trial.
type Reading struct {
	*model.ProfileBuilder
	Meta model.Metadata
	// Growth is the limit within which Lines reads.
	Growth input.Growth

	file    string
	line    int64
	notes   input.Notes
	other   []model.Warning
	refusal error
}

// Start begins the profile in one file or more.
func Start(files ...*input.File) *Reading {
	return &Reading{ProfileBuilder: input.NewBudget(files...).NewProfile(), Meta: model.Metadata{}, file: files[0].Name}
}

var unknownLine = input.Anomaly{Noun: "line", Text: "skipped {} of an unknown form"}

// Lines passes each line, without trailing space, to parse, which reports whether it understood it.
func (r *Reading) Lines(ctx context.Context, f *input.File, parse func(line []byte) bool) error {
	content, err := f.OpenFor(ctx, r.Growth)
	if err != nil {
		return err
	}
	defer content.Close()
	content.ExpectCopy() // these readers make most of the profile after the last line
	lines := scan.NewLines(f.Name, content)
	r.file = f.Name
	for line, ok := lines.NextPlain(); ok; line, ok = lines.NextPlain() {
		padded := line
		r.line, line = lines.Number, bytes.TrimRight(line, " \t\f\x1a")
		isKnown := parse(line)
		if !isKnown || len(line) == 0 {
			r.refusal = cmp.Or(r.refusal, content.PassOver(padded))
		}
		switch {
		case isKnown:
		case lines.Unterminated:
			r.Note(scan.CutOff, nil)
		default:
			r.Note(unknownLine, line)
		}
		if err := cmp.Or(r.refusal, r.Check(f.Name)); err != nil {
			return err
		}
	}
	return cmp.Or(lines.Err(), ctx.Err())
}

// Reserve counts memory that a parser takes beside the profile. If that is too much, Lines stops after the line.
func (r *Reading) Reserve(bytes int64) {
	if bytes > 0 {
		r.refusal = r.Spend(bytes)
	}
}

// Note counts an anomaly at the current line.
func (r *Reading) Note(a input.Anomaly, example []byte) {
	r.notes.Add(a, r.file, "line", r.line, example)
}

// Warn adds a warning about the current file as a whole.
func (r *Reading) Warn(text string) {
	r.other = append(r.other, model.Warning{File: r.file, Text: text})
}

// SetCommand records the command line that was profiled.
func (r *Reading) SetCommand(command string) {
	if words := strings.Fields(command); len(words) > 0 {
		r.Meta["run.command"], r.Meta[model.MetaApplication] = strings.Join(words, " "), Module(words[0])
	}
}

// Data finishes the profile as a trial with that name.
func (r *Reading) Data(name, format string) (model.Data, error) {
	profile, err := r.Finish(name)
	if err != nil {
		return model.Data{}, err
	}
	return model.Data{
		Trials:   []*model.Trial{{Name: name, Format: format, Meta: r.Meta, Profile: profile}},
		Warnings: append(r.notes.Warnings(), r.other...),
	}, nil
}

// Module names an executable or library without its folder, which changes between builds.
func Module(file string) string {
	if file == "" {
		return ""
	}
	return path.Base(strings.ReplaceAll(file, `\`, "/"))
}

// Whole returns the content of a file whose format cannot be streamed.
func Whole(ctx context.Context, f *input.File) ([]byte, error) {
	limit := input.ByPlatform(512<<20, 128<<20)
	all, fits, err := f.Whole(ctx, limit)
	if err == nil && !fits {
		return nil, input.TooLargeHere(f.Name, "the profile is over "+input.Size(limit)+" when unpacked", "")
	}
	return all, err
}

// Unit returns the model's unit for a tool's, and the number by which to divide its values.
func Unit(name string) (unit model.MetricUnit, divisor float64) {
	switch strings.ToLower(name) {
	case "ns", "nsec", "nanosecond", "nanoseconds":
		return model.Seconds, 1e9
	case "10ns":
		return model.Seconds, 1e8
	case "us", "µs", "usec", "microsecond", "microseconds":
		return model.Seconds, 1e6
	case "ms", "msec", "millisecond", "milliseconds":
		return model.Seconds, 1e3
	case "s", "sec", "second", "seconds":
		return model.Seconds, 1
	case "byte", "bytes":
		return model.Bytes, 1
	case "kb", "kilobytes":
		return model.Bytes, 1.0 / 1024
	case "count":
		return model.Counts, 1
	}
	return model.NoUnit, 1
}
