package archive

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func copyInto(t *testing.T, to, from *Archive) (added int) {
	t.Helper()
	opened := must(formats.Open(t.Context(), []formats.Root{from.Root()}, formats.Options{}))
	defer opened.Close()
	var all []model.Data
	for i := range opened.Trials {
		all = append(all, model.Data{Trials: opened.Trials[i : i+1]})
	}
	for i := range opened.Tables {
		all = append(all, model.Data{Tables: opened.Tables[i : i+1]})
	}
	for _, data := range all {
		if must(to.Add(t.Context(), &data, formats.ArchiveOptions{Defaults: model.Metadata{model.MetaCommit: "today"}})).IsNew {
			added++
		}
	}
	return added
}

func TestVersion1OpensWhole(t *testing.T) {
	a := must(Open(version1(t)))
	if sound, damage, err := formats.VerifyArchive(t.Context(), a.Root()); sound != 7 || damage != nil || err != nil {
		t.Fatal(sound, damage, err)
	}
	in := must(formats.Open(t.Context(), []formats.Root{a.Root()}, formats.Options{}))
	defer in.Close()
	first, second, traced := in.Trials[0], in.Trials[1], in.Trials[2]
	for what, isRight := range map[string]bool{
		"profiles":      first.Profile.Timers[1].Exclusive[0][0] == 2 && second.Profile.Timers[1].Exclusive[0][0] == 3,
		"tags":          first.Meta["tag.nightly"] == "true" && second.Meta["tag.nightly"] == "" && second.Meta["tag.release"] == "2.1",
		"timeline":      traced.Timeline.End-traced.Timeline.Begin == 5e8 && traced.Series[0].Value[1] == 9,
		"trace columns": in.Trials[3].Accesses.Fields.String() == "address, thread" && in.Trials[4].Accesses.Fields.String() == "address, thread, op",
		"pages":         in.Trials[5].PageCounts.Count[0] == 5 && in.Trials[5].PageCounts.FirstSeq == nil,
		"table":         in.Tables[0].Column("seconds").Floats[1] == 1.2 && in.Tables[0].Meta["parameter.size"] == "60",
	} {
		if !isRight {
			t.Errorf("wrong %s", what)
		}
	}
	copied := must(Create(t.TempDir()))
	if added, again := copyInto(t, copied, a), copyInto(t, copied, copied); added != 7 || again != 0 {
		t.Errorf("copying added %d trials, and copying the copy into itself %d", added, again)
	}
}

func TestOnlyWhatWasStatedMakesANewTrial(t *testing.T) {
	a := must(Create(t.TempDir()))
	for i, c := range []struct {
		meta, defaults model.Metadata
		isNew          bool
	}{
		{nil, model.Metadata{model.MetaHost: "a"}, true},
		{model.Metadata{"tag.again": "true"}, model.Metadata{model.MetaHost: "b"}, false},
		{nil, model.Metadata{model.MetaCommit: "abc"}, true},
		{model.Metadata{model.MetaDate: "2026-03-07T01:00:00+01:00"}, nil, true},
		{model.Metadata{model.MetaDate: "2026-03-07"}, nil, false},
	} {
		options := formats.ArchiveOptions{Meta: c.meta, Defaults: c.defaults, Now: time.Unix(1e9*int64(i), 0)}
		if got := must(a.Add(t.Context(), numbered(1), options)); got.IsNew != c.isNew {
			t.Errorf("add %d: new is %v", i, got.IsNew)
		}
	}
	if tagged, _, _ := formats.ListArchive(t.Context(), a.Root(), "tag.again,host=a"); len(tagged) != 1 {
		t.Errorf("the second add's tag is on %d trials", len(tagged))
	}
}

func TestNamesChooseNoPath(t *testing.T) {
	parent := t.TempDir()
	a := must(Create(filepath.Join(parent, "a")))
	names := []string{"..", "../../x", `..\x`, "/abs", "Lu", "lu", "%4Cu", "con.", "a\x00b", "\xff", "\xfe", "a=b", strings.Repeat("é", 500), strings.Repeat("é", 501)}
	folders := map[string]bool{}
	for _, name := range names {
		added := must(a.Add(t.Context(), numbered(1), formats.ArchiveOptions{Meta: model.Metadata{model.MetaApplication: name, model.MetaExperiment: name}}))
		elements := strings.Split(added.Folder, "/")
		if folders[strings.ToLower(elements[1])] = true; len(elements) != 4 || len(elements[1]) > 128 || strings.HasSuffix(elements[1], ".") {
			t.Errorf("%q is stored in %s", name, added.Folder)
		}
	}
	if len(folders) < len(names)-1 || len(must(os.ReadDir(parent))) != 1 { // the two that are not UTF-8 may share one
		t.Errorf("%d names have %d folders", len(names), len(folders))
	}
	listed, _, _ := formats.ListArchive(t.Context(), a.Root(), "")
	for i, name := range names {
		if got := listed[i].Meta[model.MetaApplication]; got != name {
			t.Errorf("%q came back as %q", name, got)
		}
	}
	if err := a.Remove(t.Context(), "../.."); err == nil {
		t.Error("a path passed for an id")
	}
}

func TestUnfinishedWritesAreHidden(t *testing.T) {
	a := must(Create(t.TempDir()))
	must(createSynced(must(a.scratch()))).Close()
	if err := fstest.TestFS(a.FS(), "perfloom-archive.json"); err != nil {
		t.Error(err)
	}
	if _, err := fs.Stat(a.FS(), incoming); err == nil || len(must(fs.ReadDir(a.FS(), "."))) != 1 {
		t.Error("they are visible")
	}
}

func TestCIVariables(t *testing.T) {
	for want, env := range map[string]map[string]string{
		"abc main ":  {"GITHUB_SHA": "abc", "GITHUB_REF": "refs/heads/main", "GITHUB_REF_NAME": "main"},
		"abc fix 12": {"GITHUB_SHA": "abc", "GITHUB_REF": "refs/pull/12/merge", "GITHUB_REF_NAME": "12/merge", "GITHUB_HEAD_REF": "fix"},
		"abc fix 3":  {"CI_COMMIT_SHA": "abc", "CI_MERGE_REQUEST_IID": "3", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix"},
		"abc dev ":   {"GIT_COMMIT": "abc", "GIT_BRANCH": "origin/dev"},
		" main ":     {"BUILDKITE_COMMIT": "HEAD", "BUILDKITE_BRANCH": "main", "BUILDKITE_PULL_REQUEST": "false"},
		"  7":        {"CIRCLE_PULL_REQUEST": "https://example.org/a/b/pull/7"},
	} {
		meta := fromCI(func(name string) string { return env[name] })
		if got := meta[model.MetaCommit] + " " + meta[model.MetaBranch] + " " + meta[model.MetaPullRequest]; got != want {
			t.Errorf("%v gives %q, want %q", env, got, want)
		}
	}
}
