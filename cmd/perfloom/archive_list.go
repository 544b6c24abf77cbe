package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
)

// newArchiveViewCommand completes a command that prints sections about chosen trials.
func newArchiveViewCommand(cmd *cobra.Command, choose func(*cobra.Command, []string) (selection, error), describe func(selection, report.Layout) []*report.Section) *cobra.Command {
	var output outputFlags
	cmd.Args = needArchive(1, anArchive)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		layout, err := output.layout(cmd)
		if err != nil {
			return err
		}
		s, err := choose(cmd, args)
		if err != nil {
			return err
		}
		return writeResult(cmd, &report.Report{Version: version(), Sections: describe(s, layout)}, layout)
	}
	addWhereFlag(cmd)
	output.register(cmd)
	return cmd
}

func newArchiveListCommand() *cobra.Command {
	return newArchiveViewCommand(&cobra.Command{
		Use: "list DIR [ID...]", Short: "List the trials, newest first",
		Long:    "Lists the trials, newest first. The start of an id stands for the whole.",
		Example: indent("perfloom archive list runs --where 'application=lulesh,date>=2026-03' --format csv"),
	}, selectTrials, listSections)
}

func newArchiveShowCommand() *cobra.Command {
	return newArchiveViewCommand(&cobra.Command{
		Use: "show DIR ID...", Short: "Show a trial's metadata, tags and files",
		Example: indent("perfloom archive show runs 3fa9"),
	}, selectSome, showSections)
}

func nameColumns(names ...string) (columns []report.Column) {
	for _, name := range names {
		columns = append(columns, report.Column{Name: name, Title: strings.ReplaceAll(name, "_", " "), Unit: report.UnitName})
	}
	return columns
}

func listSections(s selection, layout report.Layout) []*report.Section {
	t := &report.Table{Name: "trials", Title: words.Count(len(s.entries), "trial") + ", newest first", Columns: nameColumns(
		"id", "date", "application", "experiment", "commit", "branch", "pull_request", "parameters", "tags", "parts", "host", "machine_type", "compiler")}
	isForPeople := layout.Format == "text" || layout.Format == "markdown"
	for _, e := range slices.Backward(s.entries) {
		m, commit := e.Meta, e.Meta[model.MetaCommit]
		if isForPeople && len(commit) >= 40 {
			commit = commit[:10]
		}
		row := []any{
			e.ID, m[model.MetaDate], m[model.MetaApplication], m[model.MetaExperiment], commit, m[model.MetaBranch], m[model.MetaPullRequest],
			pairsUnder(m, model.ParameterPrefix), pairsUnder(m, model.TagPrefix), partsOf(e), m[model.MetaHost], m[model.MetaMachineType], m[model.MetaCompiler],
		}
		for i := range row {
			if row[i] == "" {
				row[i] = nil
			}
		}
		t.Add(row...)
	}
	if isForPeople && len(t.Rows) > 0 {
		narrowList(t)
	}
	return []*report.Section{{Analysis: "archive", Title: "Archive", Subject: s.root.Label, Tables: []*report.Table{t}}}
}

// narrowList drops the columns that are empty, and those about the machine if all rows agree.
func narrowList(t *report.Table) {
	for i, machine := len(t.Columns)-1, t.Index("parts"); i >= 0; i-- {
		first := t.Rows[0][i]
		if (first == nil || i >= machine) && !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[i] != first }) {
			t.Columns = slices.Delete(t.Columns, i, i+1)
			for r := range t.Rows {
				t.Rows[r] = slices.Delete(t.Rows[r], i, i+1)
			}
		}
	}
}

func pairsUnder(meta model.Metadata, prefix string) string {
	var pairs []string
	for key, value := range meta {
		name, isUnder := strings.CutPrefix(key, prefix)
		if isUnder && prefix == model.TagPrefix && value == "true" {
			pairs = append(pairs, name)
		} else if isUnder {
			pairs = append(pairs, name+"="+value)
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

func partsOf(e formats.ArchiveEntry) string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(e.Files)), " "), ".parquet", "")
}

func showSections(s selection, _ report.Layout) (sections []*report.Section) {
	for _, e := range s.entries {
		meta := &report.Table{Name: report.MetadataTable, Title: "Metadata", Columns: nameColumns("key", "value")}
		for _, key := range slices.Sorted(maps.Keys(e.Meta)) {
			meta.Add(key, e.Meta[key])
		}
		origin := &report.Table{Name: "origin", Title: "Origin", Columns: nameColumns("source", "format", "added")}
		origin.Add(e.Source, e.Format, e.Added)
		files := &report.Table{Name: "files", Title: "Files", Columns: nameColumns("path", "sha256")}
		for _, name := range slices.Sorted(maps.Keys(e.Files)) {
			files.Add(e.Folder+"/"+name, e.Files[name])
		}
		sections = append(sections, &report.Section{Analysis: "archive", Title: "Trial", Subject: e.ID, Tables: []*report.Table{meta, origin, files}})
	}
	return sections
}
