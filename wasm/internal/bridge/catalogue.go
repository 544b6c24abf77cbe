package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

// isArchive reports whether lazily opened data comes from archives alone.
func isArchive(data *model.Data) bool {
	return !slices.ContainsFunc(data.Tables, func(t *model.Table) bool { return t.Meta[model.MetaTrial] == "" }) &&
		!slices.ContainsFunc(data.Trials, func(t *model.Trial) bool { return t.Deferred == nil })
}

// An entry is a trial in the page's list of an archive.
type entry struct {
	ID          string   `json:"id"`
	Application string   `json:"application"`
	Experiment  string   `json:"experiment"`
	Date        string   `json:"date"`
	Commit      string   `json:"commit"`
	Branch      string   `json:"branch"`
	Machine     string   `json:"machine"`
	Compiler    string   `json:"compiler"`
	Parameters  []string `json:"parameters"`
	Tags        []string `json:"tags"`
}

// metadataOf returns that of each trial and table, in order of date.
func metadataOf(data *model.Data) (all []model.Metadata) {
	for _, t := range data.Trials {
		all = append(all, t.Meta)
	}
	for _, t := range data.Tables {
		all = append(all, t.Meta)
	}
	slices.SortStableFunc(all, func(a, b model.Metadata) int { return strings.Compare(a[model.MetaDate], b[model.MetaDate]) })
	return all
}

// filter returns the ids of the listed trials that meet the conditions.
func (s *Session) filter(_ context.Context, _ Request, params struct{ Where string }) (any, []byte, error) {
	if s.opened == nil {
		return nil, nil, errNothingOpen
	}
	keeps, err := formats.ParseWhere(params.Where)
	if err != nil {
		return nil, nil, err
	}
	ids := []string{}
	for _, meta := range metadataOf(&s.opened.Data) {
		if keeps(meta) {
			ids = append(ids, meta[model.MetaTrial])
		}
	}
	return ids, nil, nil
}

func entries(data *model.Data) []entry {
	all := metadataOf(data)
	list := make([]entry, len(all))
	for i, meta := range all {
		list[i] = entry{
			ID: meta[model.MetaTrial], Application: meta[model.MetaApplication], Experiment: meta[model.MetaExperiment],
			Date: meta[model.MetaDate], Commit: meta[model.MetaCommit], Branch: meta[model.MetaBranch],
			Machine: cmp.Or(meta[model.MetaMachineType], meta[model.MetaHost]), Compiler: meta[model.MetaCompiler],
			Parameters: pairs(meta, model.ParameterPrefix), Tags: pairs(meta, model.TagPrefix),
		}
	}
	return list
}

// pairs returns the metadata under a prefix as "name=value", and a tag that is merely set as its name alone.
func pairs(meta model.Metadata, prefix string) []string {
	found := []string{}
	for key, value := range meta {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			if prefix != model.TagPrefix || value != "true" {
				name += "=" + value
			}
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return found
}

func warnings(all []model.Warning) []object {
	list := []object{}
	for _, w := range all {
		list = append(list, object{"file": w.File, "place": w.Place, "text": w.Text, "severity": w.Severity.Label()})
	}
	return list
}
