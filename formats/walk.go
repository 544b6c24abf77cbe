package formats

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/input"
)

const maxFiles = 200_000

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

// walkFolder lists all that lies below a folder before it looks into any file, so that too many are refused at once.
func (o *opener) walkFolder(ctx context.Context, at place) error {
	l, err := o.list(ctx, at)
	if err != nil {
		return err
	}
	return o.walkListing(ctx, at, l)
}

// A listing is what a folder holds.
type listing struct {
	entries    []fs.DirEntry
	unreadable error
	below      map[string]*listing // by name; without litter, and nil for a performance archive
}

func (o *opener) list(ctx context.Context, at place) (_ *listing, err error) {
	l := &listing{}
	if l.entries, l.unreadable = fs.ReadDir(at.fsys, at.path); l.unreadable != nil || isPerformanceArchive(at, l.entries) {
		return l, ctx.Err()
	}
	if o.seen += len(l.entries); o.seen > maxFiles {
		return nil, input.TooLarge(at.root.name(), "", "it holds over "+input.Count(maxFiles, "file"), "Open a folder further down.")
	}
	l.below = map[string]*listing{}
	for _, entry := range l.entries {
		if name := entry.Name(); entry.IsDir() && !isLitter(name) {
			if l.below[name], err = o.list(ctx, at.child(name)); err != nil {
				return nil, err
			}
		}
	}
	return l, ctx.Err()
}

func (o *opener) walkListing(ctx context.Context, at place, l *listing) (err error) {
	if l.unreadable != nil {
		o.skip(at.root, at.name, input.Fail(at.name, l.unreadable))
		return nil
	}
	if isPerformanceArchive(at, l.entries) {
		return o.walkPerformanceArchive(ctx, at, l.entries)
	}
	slices.SortFunc(l.entries, func(a, b fs.DirEntry) int { return compareNames(a.Name(), b.Name()) })
	for _, entry := range l.entries {
		child := at.child(entry.Name())
		switch {
		case entry.Name() == ".sweep": // perfloom's own notes, which are not worth a warning
		case isLitter(entry.Name()) || !entry.IsDir() && !isRegular(child, entry):
			o.skip(at.root, child.name, nil)
		case entry.IsDir():
			err = o.walkListing(ctx, child, l.below[entry.Name()])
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
