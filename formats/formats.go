// Package formats opens any mix of files, folders and archives as the model, and writes
// perfloom's own Parquet and msgpack files. docs/formats.md describes what is read.
//
// Formats are told by content. Every failure of an input is a [*model.InputError] that names the
// file, the place and the cause; whatever was skipped or repaired is a [model.Warning].
//
// Most programs need only [Open] and [Write]. Open also reads a performance archive (docs/archive.md).
// The functions named for archives list and verify one, and encode its files for a caller to put in place.
package formats

import (
	"cmp"
	"context"
	"io"
	"io/fs"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// A Root is a file, folder or archive to open. Its files should offer [io.ReaderAt].
// Several roots may share one FS, and a reader may look at a file's siblings.
type Root struct {
	FS    fs.FS
	Path  string // within FS
	Label string // what messages and trials call it: the path that the user typed
}

// Options settle what detection cannot. An empty field means detect.
type Options struct {
	Format    string // one of [Names]
	Delimiter string // one character, or comma, semicolon, tab, pipe or space
	Decimal   string // "." or point, "," or comma

	// Parameters overrides those of the profiles, as in "size=100,200;variant=base": one value for
	// each profile in order, or one for all. "size@2=200" sets the second alone.
	// An empty value removes the parameter.
	Parameters string

	// PowerClock places power logs in time, as in "UTC+2,-1.5s": the zone of dates that name none, a
	// shift, "start" to start a log with its run, and "day-first" for dates such as 03/07/2026.
	PowerClock string

	// Where keeps the trials whose metadata meets every condition, as in "application=lulesh,ranks>=8,tag.nightly".
	// docs/archive.md has the syntax. It is an error if nothing is left.
	Where string

	// Lazy leaves the parts of an archive's trials unread until [model.Trial.Load] is called.
	Lazy bool

	// Apart guesses each trial's parameters as if it had been opened alone. Otherwise whatever differs
	// between their names becomes a parameter, and repeats of one run would not be alike.
	Apart bool

	// Memory is the bytes that the whole process may use, or 0 for no limit. Input is refused as too large
	// once the heap would pass three fifths of that. Set the collector's own limit too: see [runtime/debug.SetMemoryLimit].
	Memory int64
}

// Inputs is what was found under a set of roots. Traces are read lazily, so their roots must stay
// readable until Close.
type Inputs struct {
	model.Data
	Files []File // the user's files that were used: an archive, not its members

	session *input.Session
	guesses guesses
}

// A File is one of the user's files, as stored.
type File struct {
	Name string
	Size int64
	Open func() (io.ReadCloser, error)
}

// Close releases open archives and unpacked copies.
func (in *Inputs) Close() error {
	if in.session == nil {
		return nil
	}
	return in.session.Close()
}

// Open reads the roots. A file that a root names must be usable. Inside a folder or archive other
// files are skipped with a warning, but something there must be usable.
// If the context ends, Open returns its error.
func Open(ctx context.Context, roots []Root, opts Options) (*Inputs, error) {
	o, err := newOpener(opts)
	if err != nil {
		return nil, err
	}
	// A shortage of memory ends it all. Skipping the file would make the result depend on the machine.
	reading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	o.session.Memory, o.session.OnShortage = opts.Memory, stop
	if err := o.open(reading, roots); err != nil || reading.Err() != nil {
		o.session.Close()
		return nil, cmp.Or(ctx.Err(), context.Cause(reading), err)
	}
	in := &Inputs{Data: o.data, session: o.session, guesses: o.guesses}
	for _, f := range o.session.Used() {
		in.Files = append(in.Files, File{Name: f.Name, Size: f.Size, Open: f.Stored})
	}
	return in, nil
}
