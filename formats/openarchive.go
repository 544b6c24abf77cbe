package formats

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/hive"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// An archivedTrial is an entry of a performance archive under one of the roots. It is complete as it is: it
// joins no other input, and nothing is guessed from its name.
type archivedTrial struct {
	*hive.Entry
	archive *hive.Archive
	at      place
}

func isMarker(e fs.DirEntry) bool { return e.Name() == hive.Marker }

// isPerformanceArchive reports whether a folder is an archive, or one trial of one.
func isPerformanceArchive(at place, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, isMarker) || hive.IsTrial(at.path, entries)
}

func (o *opener) walkPerformanceArchive(ctx context.Context, at place, entries []fs.DirEntry) (err error) {
	a := &hive.Archive{FS: at.fsys, Dir: at.path, Name: at.name, Session: o.session}
	folders := []string{path.Base(at.path)}
	if !slices.ContainsFunc(entries, isMarker) {
		a.Dir, a.Name = path.Dir(at.path), input.Dir(path.Clean(at.name))
	} else if folders, err = a.Folders(); err != nil {
		return err
	}
	listed, warnings, err := a.List(ctx, folders)
	if len(folders) == 0 {
		o.skip(at.root, at.name, &model.InputError{
			Problem: model.ProblemEmpty, File: at.name, Cause: "the archive has no trials yet", Remedy: "Add some with perfloom archive add.",
		})
	} else if len(listed) == 0 && len(warnings) > 0 {
		o.skip(at.root, at.name, &model.InputError{Problem: model.ProblemDamaged, File: warnings[0].File, Cause: warnings[0].Text})
		return err
	}
	o.data.Warnings = append(o.data.Warnings, asSkipped(warnings)...)
	for _, e := range listed {
		if at.root.used = true; o.where.Keeps(e.Meta) {
			o.archived = append(o.archived, archivedTrial{e, a, at})
		} else {
			o.leftOut = append(o.leftOut, e.Meta)
		}
	}
	return err
}

// readArchived adds the archived trials to the data, which stays in the order of the roots.
func (o *opener) readArchived(ctx context.Context, roots []*root) error {
	if len(o.archived) == 0 {
		return nil
	}
	slices.SortStableFunc(o.archived, func(x, y archivedTrial) int {
		if x.at.root != y.at.root {
			return slices.Index(roots, x.at.root) - slices.Index(roots, y.at.root)
		}
		return hive.Compare(x.Entry, y.Entry)
	})
	trials, tables := make([]*model.Trial, len(o.archived)), make([]*model.Table, len(o.archived))
	errs := hive.Each(ctx, len(o.archived), func(i int) (err error) {
		e := o.archived[i]
		if e.IsTable() {
			tables[i], err = e.archive.Table(ctx, e.Entry)
			return err
		}
		trials[i] = e.archive.Trial(e.Entry)
		if trials[i].Origin = e.at.root.name(); o.lazy {
			return nil
		}
		return trials[i].Load(ctx)
	})
	rootOf := map[*model.Trial]*root{}
	for _, u := range o.units {
		for _, t := range u.data.Trials {
			rootOf[t] = u.roots[0]
		}
	}
	for i, e := range o.archived {
		switch {
		case errs[i] != nil && len(o.archived) == 1 || ctx.Err() != nil:
			return errs[i]
		case errs[i] != nil:
			o.data.Warnings = append(o.data.Warnings, asSkipped([]model.Warning{hive.Explain(e.at.name, errs[i])})...)
			continue
		case tables[i] != nil:
			o.data.Tables = append(o.data.Tables, tables[i])
		default:
			o.data.Trials, rootOf[trials[i]] = append(o.data.Trials, trials[i]), e.at.root
		}
		o.useRecord(ctx, e)
	}
	if len(o.data.Trials)+len(o.data.Tables) == 0 {
		return errs[0]
	}
	slices.SortStableFunc(o.data.Trials, func(x, y *model.Trial) int { return slices.Index(roots, rootOf[x]) - slices.Index(roots, rootOf[y]) })
	return nil
}

// useRecord lets a trial's record stand for its files among the inputs.
func (o *opener) useRecord(ctx context.Context, e archivedTrial) {
	if o.lazy {
		return
	}
	if f, err := e.archive.Record(ctx, e.Entry); err == nil {
		f.Archive = e.at.archive
		o.session.Use(f)
	}
}

// applyWhere filters the trials that are not from an archive, now that their parameters are known.
func (o *opener) applyWhere() error {
	if o.where == nil {
		return nil
	}
	isArchived := map[string]bool{}
	for _, e := range o.archived {
		isArchived[e.ID] = true
	}
	o.data.Trials = slices.DeleteFunc(o.data.Trials, func(t *model.Trial) bool {
		if isArchived[t.Meta[model.MetaTrial]] || o.where.Keeps(t.Meta) {
			return false
		}
		o.leftOut = append(o.leftOut, t.Meta)
		return true
	})
	for _, t := range o.data.Tables {
		if !isArchived[t.Meta[model.MetaTrial]] {
			o.data.Warnings = append(o.data.Warnings, model.Warning{File: t.Name, Text: "kept whole: --where chooses trials, and not the rows of a table"})
		}
	}
	if len(o.data.Trials)+len(o.data.Tables) == 0 {
		return o.where.NoneLeft(o.leftOut)
	}
	return nil
}
