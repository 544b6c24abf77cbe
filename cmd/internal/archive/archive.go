// Package archive keeps a performance archive in a folder.
//
// There are no locks, which cluster file systems do badly and killed writers leave behind. A trial is
// written and synced under .incoming, and one rename publishes it; another takes it away again.
// Of two writers with the same trial, the second's rename fails, and the trial is there.
package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/perfloom/perfloom/cmd/internal/memory"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

const incoming = ".incoming"

// ErrNoTrial is the cause of the error for an id that names no trial, or several.
var ErrNoTrial = errors.New("no such trial")

// An Archive is a folder of trials. Any number of goroutines, processes and hosts may use it at once.
type Archive struct{ dir string }

// Open opens an archive that exists.
func Open(dir string) (*Archive, error) {
	a := &Archive{dir}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and an archive is a folder. If it is a zip of one, unzip it; analyses read it as it is", dir)
	}
	if err := formats.CheckArchive(a.Root()); err != nil {
		return nil, err
	}
	return a, nil
}

// Create is Open, but first makes an archive of a folder that is missing or empty.
func Create(dir string) (*Archive, error) {
	a := &Archive{dir}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, a.cannotWrite(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	name, content := formats.ArchiveMarker()
	if _, err := os.Stat(a.path(name)); err == nil { // after the listing, as another writer may be making it too
		return Open(dir)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !isHidden(e.Name()) && e.Name() != "lost+found" }) {
		return nil, fmt.Errorf("%s is not a performance archive, and it is not empty; name a new or empty folder", dir)
	}
	if err := a.publishFile(name, content); err != nil {
		return nil, a.cannotWrite(err)
	}
	return a, a.cannotWrite(syncFolder(a.path("..")))
}

func (a *Archive) path(within string) string { return filepath.Join(a.dir, filepath.FromSlash(within)) }

func (a *Archive) cannotWrite(err error) error {
	if _, isInput := errors.AsType[*model.InputError](err); err == nil || isInput {
		return err
	}
	return fmt.Errorf("cannot write to the archive %s: %w", a.dir, err)
}

// FS returns the archive's visible files.
func (a *Archive) FS() fs.FS { return visible{os.DirFS(a.dir)} }

// Root returns the archive as an input.
func (a *Archive) Root() formats.Root { return formats.Root{FS: a.FS(), Path: ".", Label: a.dir} }

// Added is the outcome of [Archive.Add].
type Added struct {
	formats.ArchiveEntry
	IsNew    bool // false if the archive had the trial already
	Warnings []model.Warning
}

// Add stores the one trial or table in data. Once it has returned, the trial is on disk.
// A trial that is there already only gets the tags. A zero opts.Now means now.
func (a *Archive) Add(ctx context.Context, data *model.Data, opts formats.ArchiveOptions) (added Added, err error) {
	if opts.Now.IsZero() {
		opts.Now = time.Now()
	}
	staging, err := a.scratch()
	if err == nil {
		err = os.Mkdir(staging, 0o777)
	}
	if err != nil {
		return added, a.cannotWrite(err)
	}
	defer os.RemoveAll(staging)
	create := func(name string) (io.WriteCloser, error) { return createSynced(filepath.Join(staging, name)) }
	if added.ArchiveEntry, added.Warnings, err = formats.EncodeArchiveTrial(ctx, data, opts, create); err != nil {
		return added, a.cannotWrite(err)
	}
	if added.IsNew, err = a.publishFolder(staging, added.Folder); err != nil || added.IsNew {
		return added, a.cannotWrite(err)
	}
	return added, a.addAgain(ctx, added.ArchiveEntry)
}

// addAgain makes sure that the trial which is in the way is whole, and gives it the tags that it lacks.
func (a *Archive) addAgain(ctx context.Context, e formats.ArchiveEntry) error {
	folder := a.path(e.Folder)
	root := formats.Root{FS: os.DirFS(filepath.Dir(folder)), Path: filepath.Base(folder), Label: folder}
	held, err := formats.Open(ctx, []formats.Root{root}, formats.Options{Memory: memory.Limit()})
	if why, ok := errors.AsType[*model.InputError](err); ok && why.Problem == model.ProblemTooLarge || errors.Is(err, context.Canceled) {
		return err // which says nothing against the copy
	}
	if err != nil {
		return fmt.Errorf("the archive has a damaged copy of trial %s; remove that, and add it again: %w", e.ID, err)
	}
	defer held.Close()
	has := model.Metadata{}
	for _, t := range held.Trials {
		has = t.Meta
	}
	for _, t := range held.Tables {
		has = t.Meta
	}
	tags := map[string]string{}
	for key, value := range e.Meta {
		if name, isTag := strings.CutPrefix(key, model.TagPrefix); isTag && has[key] != value {
			tags[name] = value
		}
	}
	return a.tag(ctx, e.Folder, tags)
}

// Tag sets tags of the trial whose id starts with id. They have no prefix, and an empty value removes one.
func (a *Archive) Tag(ctx context.Context, id string, tags map[string]string) error {
	folder, err := a.find(id)
	if err != nil {
		return err
	}
	return a.tag(ctx, folder, tags)
}

func (a *Archive) tag(ctx context.Context, folder string, tags map[string]string) error {
	if len(tags) == 0 {
		return nil
	}
	files, err := names(a.path(folder))
	if err != nil {
		return err
	}
	name, content, err := formats.EncodeArchiveTags(ctx, files, tags, time.Now())
	if err != nil {
		return err
	}
	return a.cannotWrite(a.publishFile(folder+"/"+name, content))
}

// Remove deletes the trial whose id starts with id, with its tags, even if it is damaged.
func (a *Archive) Remove(_ context.Context, id string) error {
	folder, err := a.find(id)
	if err != nil {
		return err
	}
	return a.cannotWrite(a.discard(a.path(folder)))
}

var idSyntax = regexp.MustCompile(`^[0-9a-f]{4,16}$`)

// find returns a trial's folder. The id only chooses among the folders that are there.
func (a *Archive) find(id string) (string, error) {
	if !idSyntax.MatchString(id) {
		return "", fmt.Errorf("%w: an id has 4 to 16 hex digits, unlike %q", ErrNoTrial, id)
	}
	experiments, err := fs.Glob(a.FS(), "trials/*/*")
	var found []string
	for _, experiment := range experiments {
		folders := []string{"trial=" + id}
		if len(id) < 16 {
			folders, _ = names(a.path(experiment)) // a stray file has none
		}
		for _, folder := range folders {
			if !strings.HasPrefix(folder, "trial="+id) {
				continue
			}
			if _, err := os.Stat(a.path(experiment + "/" + folder)); err == nil {
				found = append(found, experiment+"/"+folder)
			}
		}
	}
	if err != nil || len(found) != 1 {
		return "", errors.Join(err, fmt.Errorf("%w: %d trials have an id that starts with %s", ErrNoTrial, len(found), id))
	}
	return found[0], nil
}

// scratch returns a new path that readers do not see.
func (a *Archive) scratch() (string, error) {
	return a.path(incoming + "/" + rand.Text()), os.MkdirAll(a.path(incoming), 0o777)
}
