package formats

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/archive"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsontable"
	"github.com/perfloom/perfloom/formats/internal/perf"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

const (
	maxFiles        = 200_000
	maxArchiveDepth = 3
)

// A place is a path on the way down from a root.
type place struct {
	root       *root
	fsys       fs.FS
	path, name string
	archive    *input.File // the innermost one around it
	depth      int         // how many archives are around it
}

func (p place) child(name string) place {
	p.path = path.Join(p.path, name)
	if p.name = strings.TrimSuffix(p.name, "/") + "/" + name; p.root.Label == "" {
		p.name = strings.TrimPrefix(p.name, "/")
	}
	return p
}

// isLitter reports whether a name is one that operating systems, editors and Spark leave beside data.
func isLitter(name string) bool {
	switch strings.ToLower(name) {
	case "__macosx", "thumbs.db", "desktop.ini", "_success", "_temporary", "_metadata", "_common_metadata":
		return true
	}
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") ||
		strings.HasPrefix(name, "_committed_") || strings.HasPrefix(name, "_started_")
}

// walkRoot detects the format of every file under a root.
func (o *opener) walkRoot(ctx context.Context, r *root, alone bool) error {
	at := place{root: r, fsys: r.FS, path: r.Path, name: r.Label}
	info, err := fs.Stat(r.FS, r.Path)
	switch {
	case err != nil:
		return input.Fail(r.name(), err)
	case info.IsDir():
		r.container = "folder"
		return o.walkFolder(ctx, at)
	}
	at.name = r.name()
	// Litter among several roots came along with a shell's * or a dragged selection.
	// A companion is no reason to fail either.
	base := input.Base(at.name)
	return o.walkFile(ctx, at, alone || !isLitter(base) && !slices.Contains(Companions(), base))
}

func (o *opener) walkFolder(ctx context.Context, at place) error {
	entries, err := fs.ReadDir(at.fsys, at.path)
	if err != nil {
		o.skip(at.root, at.name, input.Fail(at.name, err))
		return nil
	}
	if isOne, err := o.walkPerformanceArchive(ctx, at, entries); isOne {
		return err
	}
	if o.seen += len(entries); o.seen > maxFiles {
		return input.TooLarge(at.root.name(), "", "it holds over "+input.Count(maxFiles, "file"), "Open a folder further down.")
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return compareNames(a.Name(), b.Name()) })
	for _, entry := range entries {
		child := at.child(entry.Name())
		switch {
		case entry.Name() == ".sweep": // perfloom's own notes, which are not worth a warning
		case isLitter(entry.Name()) || !entry.IsDir() && !isRegular(child, entry):
			o.skip(at.root, child.name, nil)
		case entry.IsDir():
			err = o.walkFolder(ctx, child)
		default:
			err = o.walkFile(ctx, child, false)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// isRegular follows a link to a file, but not to a folder, which could lead in a circle.
func isRegular(at place, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := fs.Stat(at.fsys, at.path)
	return err == nil && info.Mode().IsRegular()
}

func (o *opener) walkFile(ctx context.Context, at place, named bool) error {
	f, err := o.session.File(ctx, at.fsys, at.path, at.name)
	if err != nil {
		return o.reject(at.root, at.name, named, err)
	}
	f.Named, f.Archive = named, at.archive
	members, err := o.detect(ctx, at, f)
	if err != nil {
		return o.reject(at.root, at.name, named, err)
	}
	if members == nil {
		return nil
	}
	if named {
		at.root.container = "archive"
	}
	return o.walkFolder(ctx, place{root: at.root, fsys: members, path: ".", name: at.name, archive: f, depth: at.depth + 1})
}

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

// compareNames orders names with their numbers by value, so that part-2 comes before part-10.
func compareNames(a, b string) int {
	digits := func(s string) string { return s[:len(s)-len(strings.TrimLeft(s, "0123456789"))] }
	for x, y := a, b; x != "" && y != ""; {
		m, n := digits(x), digits(y)
		if m == "" || n == "" {
			m, n = x[:1], y[:1]
		}
		x, y = x[len(m):], y[len(n):]
		if m, n = strings.TrimLeft(m, "0"), strings.TrimLeft(n, "0"); m != n {
			return cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n))
		}
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
