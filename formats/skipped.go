package formats

import (
	"errors"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// A skipped file lies in a folder or archive, and is not used.
type skipped struct {
	root *root
	name string
	why  *model.InputError // nil for junk
}

// reject returns the error of a file that must be usable, and notes any other as skipped.
func (o *opener) reject(r *root, name string, named bool, err error) error {
	why, ok := errors.AsType[*model.InputError](err)
	if named || !ok {
		return err
	}
	isJunk := why.Problem == model.ProblemUnknown || why.Problem == model.ProblemEmpty
	if isShardName(name) && (!isJunk || input.Extension(name) == ".parquet") {
		return err // the other parts would pass for the whole
	}
	if isJunk && !looksLikeData(name) {
		err = nil
	}
	o.skip(r, name, err)
	return nil
}

// looksLikeData reports whether a file's name promises data, so that the user will want to know why it has none.
func looksLikeData(name string) bool {
	return slices.Contains([]string{".parquet", ".msgpack", ".csv", ".tsv"}, input.Extension(name)) && !isShardName(name)
}

func (o *opener) skip(r *root, name string, err error) {
	why, _ := errors.AsType[*model.InputError](err)
	o.skipped = append(o.skipped, skipped{r, name, why})
}

func (o *opener) nothingUsable(r *root) error {
	count := int64(0)
	for _, s := range o.skipped {
		if s.root == r {
			if s.why != nil {
				return s.why
			}
			count++
		}
	}
	switch {
	case r.container == "":
		return &model.InputError{Problem: model.ProblemUnknown, File: r.name(), Cause: "it holds no data", Remedy: readable()}
	case count == 0:
		return &model.InputError{Problem: model.ProblemEmpty, File: r.name(), Cause: "the " + r.container + " is empty"}
	}
	return &model.InputError{
		Problem: model.ProblemUnknown, File: r.name(),
		Cause: "the " + r.container + " holds " + input.Count(count, "file") + ", but none in a known format", Remedy: readable(),
	}
}

// warnOfSkipped gives the first few unusable files a warning each, and the rest one between them.
func (o *opener) warnOfSkipped() {
	const mostExplained = 20
	var junk, unexplained []string
	explained := 0
	for _, s := range o.skipped {
		switch {
		case o.session.IsUsed(s.name): // as another file's sibling
		case s.why == nil:
			junk = append(junk, s.name)
		case explained == mostExplained:
			unexplained = append(unexplained, s.name)
		default:
			explained++
			text := "skipped: " + s.why.Cause
			if s.why.Problem == model.ProblemAmbiguous { // a flag would bring it in
				text += ". " + s.why.Remedy
			}
			o.data.Warnings = append(o.data.Warnings, model.Warning{File: s.why.File, Place: s.why.Place, Text: text})
		}
	}
	o.warnOfAll(unexplained, "unusable")
	o.warnOfAll(junk, "not in a known format")
}

func (o *opener) warnOfAll(names []string, why string) {
	if len(names) == 0 {
		return
	}
	text := "skipped as " + why
	if len(names) > 1 {
		text += ", with " + input.Count(int64(len(names)-1), "other file")
	}
	o.data.Warnings = append(o.data.Warnings, model.Warning{File: names[0], Text: text})
}
