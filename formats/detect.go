package formats

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"io/fs"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/archive"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsontable"
	"github.com/perfloom/perfloom/formats/internal/perf"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

const maxArchiveDepth = 3

// detect queues a file for its format's reader, or returns its members if it is an archive.
func (o *opener) detect(ctx context.Context, at place, f *input.File) (_ fs.FS, err error) {
	defer input.Recover(f.Name, &err)
	if f.Head, err = f.Sniff(ctx); err != nil {
		return nil, err
	}
	defer func() { f.Head = nil }()
	if len(f.Head) == 0 {
		return nil, &model.InputError{Problem: model.ProblemEmpty, File: f.Name, Cause: "the file is empty", Remedy: "Did the program that writes it finish?"}
	}
	like := likenessOf(f)
	v, known := o.verdicts[like]
	if !known {
		v.format, v.err = o.formatOf(f)
		o.verdicts[like] = v
	}
	if v.err != nil {
		return nil, v.failure(f)
	}
	if v.format != nil {
		o.queue(at.root, v.format, f, like)
		return nil, nil
	}
	if at.depth == maxArchiveDepth {
		return nil, input.TooLarge(f.Name, "", "it is an archive inside "+input.Count(maxArchiveDepth, "other"), "Unpack it first.")
	}
	members, closer, err := archive.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	o.session.Keep(closer)
	for _, marker := range []string{"xl/workbook.xml", "META-INF/manifest.xml"} {
		if _, err := fs.Stat(members, marker); err == nil {
			return nil, &model.InputError{
				Problem: model.ProblemUnsupported, File: f.Name,
				Cause: "it is a spreadsheet or office document, which is not supported", Remedy: "Save the table as CSV.",
			}
		}
	}
	return members, nil
}

// formatOf returns nil for an archive.
func (o *opener) formatOf(f *input.File) (*reader.Format, error) {
	if err := refusal(f); err != nil {
		return nil, err
	}
	isArchive := archive.Detect(f.Head)
	for _, format := range registry {
		if format == firstTable && o.forced == nil {
			// Either could pass for a table.
			if err := cmp.Or(perf.NotATrace(f), jsontable.NotPlain(f)); err != nil {
				return nil, err
			}
		}
		// Some formats are archives themselves, so they are asked first. A forced one takes any file that the user named.
		if (o.forced == nil || o.forced == format) && (format.Detect(f) || o.forced != nil && f.Named && !isArchive) {
			return format, nil
		}
	}
	if !isArchive {
		return nil, unrecognised(f)
	}
	return nil, nil
}

// A likeness is what detection knows of a file. Asking every format takes milliseconds, and an archive
// of links or copies holds thousands of twins for next to nothing, so each likeness is judged once.
type likeness struct {
	head      uint64 // a hash
	isWhole   bool   // the head is all of the content
	size      int64
	extension string
	named     bool
}

var headSeed = maphash.MakeSeed()

func likenessOf(f *input.File) likeness {
	return likeness{maphash.Bytes(headSeed, f.Head), len(f.Head) < input.HeadSize, f.Size, input.Extension(f.Name), f.Named}
}

// A verdict is a file's format, or why it has none. An archive has neither.
type verdict struct {
	format *reader.Format
	err    error
}

// failure returns the error as that of a twin.
func (v verdict) failure(twin *input.File) error {
	why, ok := errors.AsType[*model.InputError](v.err)
	if !ok {
		return v.err
	}
	own := *why
	own.File = twin.Name
	return &own
}
