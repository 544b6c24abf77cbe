package hive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
	"github.com/perfloom/perfloom/formats/internal/parquet"
)

// Options are those of [Encode]. Package formats describes them.
type Options struct {
	Meta, Defaults model.Metadata
	Now            time.Time
	Jobs           int
}

// A Create opens a file of the trial's folder for writing.
type Create = func(name string) (io.WriteCloser, error)

// Keys of a record's header that are not the trial's metadata.
const (
	recordPrefix = "archive."
	keySource    = recordPrefix + "source"
	keyFormat    = recordPrefix + "format"
	keyAdded     = recordPrefix + "added"
	keySeal      = recordPrefix + "sha256" // of all other keys
	filePrefix   = recordPrefix + "file."
)

// Encode writes the files of the one trial or table in data.
func Encode(ctx context.Context, data *model.Data, opts Options, create Create) (e Entry, err error) {
	e = Entry{Added: opts.Now.UTC().Format("2006-01-02T15:04:05.000000000Z"), Files: map[string]string{}}
	var parts map[string]*native.Content
	if len(data.Tables) > 0 {
		t := *data.Tables[0]
		e.Source, e.Format, e.Meta, t.Meta = t.Name, t.Format, t.Meta, nil
		parts = map[string]*native.Content{tableFile: native.OfTable(&t)}
	} else {
		t := data.Trials[0]
		e.Source, e.Format, e.Meta = t.Name, t.Format, t.Meta
		if parts, err = partsOf(ctx, t); err != nil {
			return e, err
		}
	}
	if len(parts) == 0 {
		return e, &model.InputError{Problem: model.ProblemEmpty, File: e.Source, Cause: "there is no data to archive"}
	}
	if e.Meta, err = complete(e.Meta, opts); err != nil {
		return e, err
	}
	if tags := e.tags(); len(tags) > 0 {
		name, content, err := EncodeTags(ctx, nil, tags, opts.Now)
		if err == nil {
			_, err = store(create, name, func(w io.Writer) error { _, err := w.Write(content); return err })
		}
		if err != nil {
			return e, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		// Snappy would pack the same data differently in the page, and so give it another id.
		options := native.Options{Compression: native.Zstd, Jobs: opts.Jobs, Progress: func(float64) {}}
		if e.Files[name], err = store(create, name, func(w io.Writer) error { return parquet.Write(ctx, w, parts[name], options) }); err != nil {
			return e, err
		}
	}
	e.ID = e.identify()
	e.Folder, e.Meta[model.MetaTrial] = folderOf(e.Meta, e.ID), e.ID
	_, err = store(create, recordFile, func(w io.Writer) error { return writeSmall(ctx, w, e.record()) })
	return e, err
}

func (e *Entry) tags() map[string]string {
	tags := map[string]string{}
	for key, value := range e.Meta {
		if name, isTag := strings.CutPrefix(key, model.TagPrefix); isTag {
			tags[name] = value
		}
	}
	return tags
}

// partsOf lays out each part on its own, and without metadata, so that its hash is that of the data.
func partsOf(ctx context.Context, t *model.Trial) (map[string]*native.Content, error) {
	parts := map[string]*native.Content{}
	var errs [5]error
	if t.Profile != nil {
		parts["profile.parquet"], errs[0] = native.OfProfile(&model.Trial{Name: t.Name, Profile: t.Profile})
	}
	if t.Timeline != nil {
		parts["timeline.parquet"], errs[1] = native.OfTimeline(&model.Trial{Name: t.Name, Timeline: t.Timeline})
	}
	if len(t.Series) > 0 {
		parts["series.parquet"], errs[2] = native.OfSeries(&model.Trial{Name: t.Name, Series: t.Series})
	}
	if t.Accesses != nil {
		parts["accesses.parquet"], errs[3] = native.OfAccesses(ctx, &model.Trial{Name: t.Name, Accesses: t.Accesses})
	}
	if t.PageCounts != nil {
		parts["pages.parquet"], errs[4] = native.OfPageCounts(&model.Trial{Name: t.Name, PageCounts: t.PageCounts})
	}
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for _, content := range parts {
		content.AddAbsentColumns()
	}
	return parts, nil
}

func store(create Create, name string, fill func(io.Writer) error) (sum string, err error) {
	w, err := create(name)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = fill(io.MultiWriter(w, hash))
	if failed := w.Close(); err == nil {
		err = failed
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

func writeSmall(ctx context.Context, w io.Writer, t *model.Table) error {
	return parquet.Write(ctx, w, native.OfTable(t), native.Options{Compression: native.None, Progress: func(float64) {}})
}

// textColumn has no value where a text is empty.
func textColumn(name string, texts ...string) *model.Column {
	c := &model.Column{Name: name}
	for _, text := range texts {
		c.Texts, c.Missing = append(c.Texts, native.RowText(text)), append(c.Missing, text == "")
	}
	return c
}

// record is the trial's row for SQL. perfloom reads only its header, which takes one read.
func (e *Entry) record() *model.Table {
	header := e.stored()
	all, _ := json.Marshal(header) // strings cannot fail
	t := &model.Table{Rows: 1, Meta: header}
	for _, c := range [][2]string{
		{"date", model.MetaDate}, {"commit", model.MetaCommit}, {"branch", model.MetaBranch}, {"pull_request", model.MetaPullRequest},
		{"host", model.MetaHost}, {"machine_type", model.MetaMachineType}, {"compiler", model.MetaCompiler},
	} {
		t.Columns = append(t.Columns, textColumn(c[0], header[c[1]]))
	}
	for _, name := range []string{"ranks", "threads"} {
		n, err := strconv.ParseInt(header[model.ParameterPrefix+name], 10, 64)
		t.Columns = append(t.Columns, &model.Column{Name: name, Kind: model.KindInt, Ints: []int64{n}, Missing: []bool{err != nil}})
	}
	t.Columns = append(t.Columns, textColumn("metadata", string(all)))
	header[keySource], header[keyFormat], header[keyAdded] = e.Source, e.Format, e.Added
	for name, sum := range e.Files {
		header[filePrefix+name] = sum
	}
	header[keySeal] = digest(header)
	return t
}

// EncodeTags returns the record that sets tags in a folder with the given files. An empty value removes a tag.
// Records are ordered by their number, not by the clocks of the hosts that wrote them.
func EncodeTags(ctx context.Context, files []string, tags map[string]string, now time.Time) (name string, content []byte, err error) {
	if err := checkTags(tags); err != nil {
		return "", nil, err
	}
	next := 1
	for _, file := range files {
		if match := tagFile.FindStringSubmatch(file); match != nil {
			number, _ := strconv.Atoi(match[1])
			next = max(next, number+1)
		}
	}
	if next > 999_999 {
		return "", nil, input.TooLarge("", "", "the trial's tags have been changed 999,999 times", "")
	}
	record := fmt.Sprintf("%06d-%s", next, digest(tags)[:16])
	names := slices.Sorted(maps.Keys(tags))
	var values []string
	for _, name := range names {
		values = append(values, tags[name])
	}
	var out bytes.Buffer
	err = writeSmall(ctx, &out, &model.Table{Rows: len(names), Meta: tags, Columns: []*model.Column{
		textColumn("record", slices.Repeat([]string{record}, len(names))...),
		textColumn("date", slices.Repeat([]string{now.UTC().Format(time.RFC3339)}, len(names))...),
		textColumn("name", names...), textColumn("value", values...),
	}})
	return "tag-" + record + ".parquet", out.Bytes(), err
}
