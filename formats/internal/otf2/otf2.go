// Package otf2 reads Open Trace Format 2 archives, as Score-P, TAU and EZTrace write them.
//
// An archive is an anchor NAME.otf2, global definitions in NAME.def, and for each location
// NAME/<id>.evt with its events and NAME/<id>.def with its own ids and clock offsets.
// Locations are read one after another, a chunk at a time.
package otf2

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

// Format takes all files of an archive, and looks beside the anchor for those that it was not given.
var Format = reader.Format{Name: "otf2", Detect: detect, Group: archiveOf, Read: read}

const remedyFolder = "Open the whole folder of the trace, or a zip or tar archive of it: it holds NAME.otf2, NAME.def and the folder NAME."

func detect(f *input.File) bool {
	return isAnchor(f.Head) || startsChunk(f.Head) && isPart(f)
}

func isPart(f *input.File) bool {
	return slices.Contains([]string{".def", ".evt", ".snap", ".thumb", ".marker"}, input.Extension(f.Name))
}

// stem is a file's name without its folder, its extension and the mark of any compression.
func stem(f *input.File) string {
	name := input.Unpacked(input.Base(f.Name))
	return strings.TrimSuffix(name, path.Ext(name))
}

func isOfLocation(f *input.File) bool {
	_, err := strconv.ParseUint(stem(f), 10, 64)
	return err == nil && isPart(f)
}

func archiveOf(f *input.File) string {
	if isOfLocation(f) {
		return input.Dir(f.Name)
	}
	name := stem(f)
	if input.Extension(f.Name) == ".thumb" { // NAME.<n>.thumb
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return path.Join(input.Dir(f.Name), name)
}

// An archive is one trace while it is read.
type archive struct {
	anchor
	definitions
	file  *input.File            // the anchor
	given map[string]*input.File // by the path from the anchor's folder
	chunk bytes.Buffer

	builder  *model.TimelineBuilder
	meta     model.Metadata
	notes    input.Notes
	warnings []model.Warning
	damage   error // the first

	regionNumbers map[uint64]int32
	ranksOfGroups map[*group][]int32
	samples       samples
	nonBlocking   []model.Collective

	counts              [256]int64 // of events, by type
	firstTick, lastTick uint64
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	a, err := readArchive(ctx, files)
	if err != nil {
		return model.Data{}, err
	}
	timeline, repairs, err := a.builder.Finish(a.file.Name)
	if err != nil {
		return model.Data{}, cmp.Or(a.damage, err)
	}
	a.fillInNonBlocking(timeline)
	if a.damage != nil {
		a.meta[model.MetaPartial] = "Some of the trace's files are cut short, damaged or missing."
	}
	trial := &model.Trial{Name: a.file.Name, Format: "otf2", Meta: a.meta, Timeline: timeline, Series: a.samples.finish()}
	return model.Data{Trials: []*model.Trial{trial}, Warnings: slices.Concat(a.warnings, a.notes.Warnings(), a.skippedEvents(), repairs)}, nil
}

func readArchive(ctx context.Context, files []*input.File) (*archive, error) {
	at := slices.IndexFunc(files, func(f *input.File) bool { return !isPart(f) })
	if at < 0 {
		return nil, &model.InputError{
			Problem: model.ProblemUnreadable, File: files[0].Name,
			Cause: "it is a part of an OTF2 trace whose anchor file is not among the inputs", Remedy: remedyFolder,
		}
	}
	a := &archive{
		file: files[at], given: map[string]*input.File{}, builder: files[at].NewTimeline(), meta: model.Metadata{},
		regionNumbers: map[uint64]int32{}, ranksOfGroups: map[*group][]int32{}, firstTick: undefined,
	}
	for _, f := range files {
		name := stem(f) + input.Extension(f.Name)
		if isOfLocation(f) {
			name = stem(a.file) + "/" + name
		}
		a.given[name] = f
	}
	if err := a.readAnchor(ctx); err != nil {
		return nil, err
	}
	if err := a.readDefinitions(ctx); err != nil {
		return nil, err
	}
	return a, a.readLocations(ctx)
}

// part returns the file whose path is the anchor's name and a suffix, or nil if there is none.
func (a *archive) part(ctx context.Context, suffix string) (*input.File, error) {
	name := stem(a.file) + suffix
	if f := a.given[name]; f != nil {
		return f, nil
	}
	if _, err := fs.Stat(a.file.FS, path.Join(path.Dir(a.file.Path), name)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return a.file.Sibling(ctx, name)
}

func (a *archive) lacks(what string) error {
	return &model.InputError{
		Problem: model.ProblemUnreadable, File: a.file.Name,
		Cause: "it is only the anchor of an OTF2 trace, and " + what + " is not beside it", Remedy: remedyFolder,
	}
}

// survive turns damage into a warning, so that it costs only the rest of one file.
func (a *archive) survive(err error) error {
	why, ok := errors.AsType[*model.InputError](err)
	if !ok || why.Problem != model.ProblemDamaged {
		return err
	}
	const mostExplained = 20
	switch a.damage = cmp.Or(a.damage, err); {
	case len(a.warnings) < mostExplained:
		a.warnings = append(a.warnings, model.Warning{File: why.File, Place: why.Place, Text: why.Cause + "; kept what came before"})
	case len(a.warnings) == mostExplained:
		a.warnings = append(a.warnings, model.Warning{File: why.File, Place: why.Place, Text: "this file is damaged too, and any further ones are not listed"})
	}
	return nil
}

var noEventFile = input.Anomaly{Noun: "location", Text: "left out {} whose .evt file is missing"}

func (a *archive) readLocations(ctx context.Context) error {
	found := false
	for _, l := range a.placeLocations() {
		name := "/" + strconv.FormatUint(l.id, 10)
		local, err := a.readLocal(ctx, name+".def")
		if err = a.survive(err); err != nil {
			return err
		}
		f, err := a.part(ctx, name+".evt")
		switch {
		case err == nil && f != nil:
			found, err = true, a.readEvents(ctx, f, l, local)
		case err == nil && l.events > 0:
			a.notes.Add(noEventFile, a.file.Name, "location", int64(l.id), nil)
			a.damage = cmp.Or(a.damage, a.lacks("the file "+input.Quote(stem(a.file)+name+".evt")))
		}
		if err = cmp.Or(a.survive(err), ctx.Err()); err != nil {
			return err
		}
	}
	if !found && len(a.locations) > 0 {
		return a.lacks("the folder " + input.Quote(stem(a.file)) + " with its events")
	}
	return nil
}
