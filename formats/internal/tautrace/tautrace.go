// Package tautrace reads TAU's binary traces: a .trc file of fixed records for each thread, with
// an .edf file that names the events of each rank, or one merged pair.
package tautrace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

// Format reads a folder's files together, and looks beside a .trc file for an .edf that it was not given.
var Format = reader.Format{
	Name:   "tau-trace",
	Detect: func(f *input.File) bool { return isEventList(f.Head) || startsTrace(f) },
	Group:  func(f *input.File) string { return input.Dir(f.Name) },
	Read:   read,
}

const remedyFolder = "Open the whole folder of the trace: the .trc files hold the events, and the .edf files their names."

var threadFile = regexp.MustCompile(`\.(\d{1,9})\.\d{1,9}\.\d{1,9}\.trc$`)

// plainName is a file's name without its folder and the mark of any compression.
func plainName(f *input.File) string { return input.Unpacked(input.Base(f.Name)) }

func read(ctx context.Context, files []*input.File, _ reader.Options) (data model.Data, err error) {
	lists := map[string]*input.File{}
	var threads, merged []*input.File
	for _, f := range files {
		switch name := plainName(f); {
		case input.Extension(name) == ".edf":
			lists[name] = f
		case threadFile.MatchString(name):
			threads = append(threads, f)
		default:
			merged = append(merged, f)
		}
	}
	var runs [][]*input.File
	for _, f := range merged {
		if threads != nil && !f.Named {
			data.Warnings = append(data.Warnings, model.Warning{File: f.Name, Text: "skipped as the merged copy of the traces beside it"})
		} else {
			runs = append(runs, []*input.File{f})
		}
	}
	if threads != nil {
		runs = append(runs, threads)
	}
	if runs == nil {
		return data, &model.InputError{
			Problem: model.ProblemUnreadable, File: files[0].Name, Cause: "it only names the events of a TAU trace, and no .trc file is among the inputs", Remedy: remedyFolder,
		}
	}
	for _, traces := range runs {
		r := newRun(traces[0], lists)
		trial, err := r.read(ctx, traces)
		if err != nil {
			return model.Data{}, err
		}
		data.Trials, data.Warnings = append(data.Trials, trial), append(data.Warnings, r.warnings...)
	}
	return data, nil
}

// A run is one trace while it is read.
type run struct {
	name     string
	lists    map[string]*input.File
	builder  *model.TimelineBuilder
	threads  map[[2]uint16]*thread
	series   []*model.Series
	samples  int64
	meta     model.Metadata
	notes    input.Notes
	warnings []model.Warning
	damage   error // the first

	list   *input.File // the last that was read, since a rank's threads share one
	events map[int64]*event
}

func newRun(first *input.File, lists map[string]*input.File) *run {
	r := &run{name: first.Name, lists: lists, builder: first.NewTimeline(), threads: map[[2]uint16]*thread{}, meta: model.Metadata{}}
	if threadFile.MatchString(plainName(first)) {
		r.name = path.Join(input.Dir(first.Name), threadFile.ReplaceAllString(plainName(first), ".*.trc"))
	}
	return r
}

func (r *run) read(ctx context.Context, traces []*input.File) (*model.Trial, error) {
	for _, f := range traces {
		list, err := r.listFor(ctx, f)
		if err == nil && list != r.list {
			r.list = list
			r.events, err = readEventList(ctx, list)
			err = r.survive(err)
		}
		if err == nil {
			err = r.readRecords(ctx, f)
		}
		if err = r.survive(err); err != nil {
			return nil, err
		}
	}
	r.shareHosts()
	timeline, repairs, err := r.builder.Finish(r.name)
	if err != nil {
		return nil, cmp.Or(r.damage, err)
	}
	if r.warnings = slices.Concat(r.warnings, r.notes.Warnings(), repairs); r.damage != nil {
		r.meta[model.MetaPartial] = "Some of the trace's files are cut short, damaged or missing."
	}
	return &model.Trial{Name: r.name, Format: "tau-trace", Meta: r.meta, Timeline: timeline, Series: r.finishSeries()}, nil
}

// survive turns damage, or a missing list, into a warning, so that it costs only the rest of one file.
func (r *run) survive(err error) error {
	why, ok := errors.AsType[*model.InputError](err)
	switch {
	case ok && why.Problem == model.ProblemDamaged:
		r.warnings = append(r.warnings, model.Warning{File: why.File, Place: why.Place, Text: why.Cause + "; kept what came before"})
	case ok && why.Problem == model.ProblemUnreadable:
		r.warnings = append(r.warnings, model.Warning{File: why.File, Text: "skipped: " + why.Cause})
	default:
		return err
	}
	r.damage = cmp.Or(r.damage, err)
	return nil
}

// listFor finds the .edf file of a trace. Ids differ between ranks, so no other rank's will do.
func (r *run) listFor(ctx context.Context, f *input.File) (*input.File, error) {
	name := plainName(f)
	candidates := []string{strings.TrimSuffix(name, path.Ext(name)) + ".edf", "tau.edf"}
	if match := threadFile.FindStringSubmatch(name); match != nil {
		candidates = []string{"events." + match[1] + ".edf"}
	} else if len(r.lists) == 1 {
		for only := range r.lists {
			candidates = append(candidates, only)
		}
	}
	for _, candidate := range candidates {
		if list := r.lists[candidate]; list != nil {
			return list, nil
		}
		if _, err := fs.Stat(f.FS, path.Join(path.Dir(f.Path), candidate)); err == nil {
			return f.Sibling(ctx, candidate)
		}
	}
	return nil, &model.InputError{
		Problem: model.ProblemUnreadable, File: f.Name,
		Cause: "it is a TAU trace, and " + input.Quote(candidates[0]) + ", which names its events, is not beside it", Remedy: remedyFolder,
	}
}
