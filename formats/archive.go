package formats

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/hive"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/tabular"
	"github.com/perfloom/perfloom/formats/internal/where"
)

// An ArchiveEntry is what a performance archive says of one trial or table, without its data.
type ArchiveEntry struct {
	ID     string            // 16 hex digits, from the data and metadata
	Folder string            // within the archive, with forward slashes; it holds all the trial's files and tags
	Source string            // the input that it was added from
	Format string            // of that input
	Added  string            // when, in RFC 3339
	Meta   model.Metadata    // with the id and the tags
	Files  map[string]string // the SHA-256 of each data file, by name
}

// ArchiveOptions say what a trial is archived with.
type ArchiveOptions struct {
	// Meta overrides the trial's own metadata, and an empty value removes a key. It may hold tags.
	Meta model.Metadata
	// Defaults describe where the trial is added, and fill in what its metadata lacks.
	Defaults model.Metadata
	// Now is the time of adding, and the date of a trial that has none.
	Now  time.Time
	Jobs int // how many cores to use; 0 means 1
}

// ArchiveMarker returns the file that makes a folder a performance archive.
func ArchiveMarker() (name string, content []byte) { return hive.Marker, hive.MarkerContent() }

// CheckArchive fails unless the root is the folder of an archive in a version that is known.
func CheckArchive(root Root) error { return hive.CheckVersion(root.FS, root.Path, root.Label) }

// EncodeArchiveTrial writes the one trial or table in data as files, which belong in the entry's Folder and
// should appear there all at once. create opens a file by its name in that folder. If the archive has the
// folder already, it has this trial: tags, and a date or host that was filled in, are no part of the id.
func EncodeArchiveTrial(ctx context.Context, data *model.Data, opts ArchiveOptions, create func(name string) (io.WriteCloser, error)) (ArchiveEntry, []model.Warning, error) {
	if err := loadSingle(ctx, data); err != nil {
		return ArchiveEntry{}, nil, err
	}
	if len(data.Trials) == 0 && (len(data.Tables) == 0 || len(data.Tables[0].Columns) == 0) {
		return ArchiveEntry{}, nil, nothingToWrite(data)
	}
	var warnings []model.Warning
	for _, t := range data.Trials {
		if t.Accesses == nil && t.PageCounts == nil {
			continue
		}
		omitted, err := tabular.Omitted(ctx, t)
		if err != nil {
			return ArchiveEntry{}, nil, err
		}
		warnings = omittedWarnings(t, omitted)
	}
	entry, err := hive.Encode(ctx, data, hive.Options(opts), create)
	return ArchiveEntry(entry), warnings, err
}

// EncodeArchiveTags returns the file that sets a trial's tags, given the names of the files in its folder.
// The tags have no prefix, and an empty value removes one.
func EncodeArchiveTags(ctx context.Context, files []string, tags map[string]string, now time.Time) (name string, content []byte, err error) {
	return hive.EncodeTags(ctx, files, tags, now)
}

func listArchive(ctx context.Context, root Root, session *input.Session) (*hive.Archive, []*hive.Entry, []model.Warning, error) {
	a := &hive.Archive{FS: root.FS, Dir: root.Path, Name: root.Label, Session: session}
	folders, err := a.Folders()
	if err != nil {
		return nil, nil, nil, err
	}
	entries, warnings, err := a.List(ctx, folders)
	return a, entries, warnings, err
}

// ParseWhere returns a test of whether metadata meets the conditions of [Options.Where].
func ParseWhere(conditions string) (keeps func(model.Metadata) bool, err error) {
	filter, err := where.Parse(conditions)
	return filter.Keeps, err
}

// ListArchive returns the entries of the archive's folder that meet the conditions of [Options.Where],
// in order of date. It warns of those that cannot be read.
func ListArchive(ctx context.Context, root Root, conditions string) ([]ArchiveEntry, []model.Warning, error) {
	filter, err := where.Parse(conditions)
	if err != nil {
		return nil, nil, err
	}
	session := input.NewSession()
	defer session.Close()
	_, all, warnings, err := listArchive(ctx, root, session)
	var kept []ArchiveEntry
	for _, e := range all {
		if filter.Keeps(e.Meta) {
			kept = append(kept, ArchiveEntry(*e))
		}
	}
	return kept, asSkipped(warnings), err
}

// VerifyArchive checks every trial against its hashes. It returns how many are sound, and a warning for each other.
func VerifyArchive(ctx context.Context, root Root) (sound int, damage []model.Warning, err error) {
	session := input.NewSession()
	defer session.Close()
	a, entries, damage, err := listArchive(ctx, root, session)
	if err != nil {
		return 0, nil, err
	}
	for i, err := range hive.Each(ctx, len(entries), func(i int) error { return a.Verify(ctx, entries[i]) }) {
		if err == nil {
			sound++
		} else if !a.IsRemoved(entries[i].Folder) {
			damage = append(damage, hive.Explain(entries[i].Folder, err))
		}
	}
	return sound, damage, ctx.Err()
}

func asSkipped(warnings []model.Warning) []model.Warning {
	warnings = slices.Clone(warnings)
	for i := range warnings {
		warnings[i].Text = "skipped its trial: " + warnings[i].Text
	}
	return warnings
}
