// Package info says what an input holds. It reads every column, so it also finds any damage.
package info

import (
	"context"
	"maps"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the info command.
var Analysis = spec.Declare(spec.Info{
	Name:    "info",
	Title:   "Summary",
	Summary: "Say what a file holds",
	Help:    "Reads the whole input, so it also finds any damage. Pages are 4 KiB and lines 64 bytes.",
	Example: "perfloom info trace.parquet",
	Needs:   "a trial or a table",
	Accepts: func(spec.Input) bool { return true },
}, run)

type options struct{}

func run(ctx context.Context, in spec.Input, _ options) (*report.Section, error) {
	summary := &report.Table{
		Name: "summary", Title: "Contents",
		Columns: []report.Column{{Name: "key", Title: "Property"}, {Name: "value", Title: "Value"}},
	}
	section := &report.Section{Tables: []*report.Table{summary}}
	if in.Table != nil {
		summary.Add("format", in.Table.Format)
		describeTable(section, in.Table)
		describeMetadata(section, in.Table.Meta)
		return section, nil
	}
	switch {
	case in.HasProfiles():
		return section, describeTrials(ctx, section, in.Trials)
	case in.Trials != nil:
		describeLogs(section, in.Trials)
		return section, nil
	case in.Tables != nil:
		describeTables(section, in.Tables)
		return section, nil
	}
	summary.Add("format", in.Trial.Format)
	if in.Trial.Timeline != nil {
		describeTimeline(section, in.Trial.Timeline)
	}
	if in.Trial.Profile != nil {
		describeProfile(section, in.Trial.Profile)
	}
	if len(in.Trial.Series) > 0 {
		describeSeries(section, in.Trial.Series)
	}
	if in.Trial.HasCosts() || in.Trial.Accesses == nil && in.Trial.PageCounts == nil {
		describeMetadata(section, in.Trial.Meta)
		return section, nil
	}
	summary.Add("ranks", 1) // a memory trace covers one address space
	if in.Trial.Accesses != nil {
		if err := describeTrace(ctx, section, in); err != nil {
			return nil, err
		}
	}
	if in.Trial.PageCounts != nil {
		describePageCounts(section, in.Trial.PageCounts)
	}
	describeMetadata(section, in.Trial.Meta)
	return section, nil
}

func addHeadline(section *report.Section, text string) {
	section.Findings = append(section.Findings, report.Finding{Kind: report.Note, Text: text, Evidence: "summary"})
}

func describeTable(section *report.Section, table *model.Table) {
	summary := section.Table("summary")
	summary.Add("rows", table.Rows)
	summary.Add("columns", len(table.Columns))
	addHeadline(section, "A table of "+measure.Plural(table.Rows, "row")+" and "+measure.Plural(len(table.Columns), "column")+".")

	columns := &report.Table{Name: "columns", Title: "Columns", Columns: []report.Column{
		{Name: "column", Title: "Column", Unit: report.UnitName},
		{Name: "type", Title: "Type"},
		{Name: "missing", Title: "Missing values", Unit: report.UnitCount},
	}}
	kinds := map[model.Kind]string{model.KindText: "text", model.KindInt: "integer", model.KindUint: "unsigned", model.KindFloat: "number"}
	for _, c := range table.Columns {
		missing := 0
		for _, absent := range c.Missing {
			if absent {
				missing++
			}
		}
		columns.Add(c.Name, kinds[c.Kind], missing)
	}
	section.Tables = append(section.Tables, columns)
}

func describePageCounts(section *report.Section, counts *model.PageCounts) {
	perThread, pages := map[int32]int64{}, map[uint64]bool{}
	var accesses int64
	for i, count := range counts.Count {
		perThread[counts.Thread[i]] += count
		pages[counts.Page[i]] = true
		accesses += count
	}
	summary := section.Table("summary")
	summary.Add("threads", len(perThread))
	summary.Add("accesses", accesses)
	summary.Add("reads", nil)
	summary.Add("writes", nil)
	summary.Add("pages", len(pages))
	addHeadline(section, "Page counts: "+describeSize(accesses, len(perThread), "thread", len(pages))+".")
	describeThreads(section, perThread, accesses)
}

func describeSize(accesses int64, actors int, actor string, pages int) string {
	return measure.Plural(accesses, "access") + " by " + measure.Plural(actors, actor) + " to " + measure.Plural(pages, "page")
}

func describeThreads(section *report.Section, perThread map[int32]int64, accesses int64) {
	if len(perThread) < 2 {
		return
	}
	threads := &report.Table{Name: "threads", Title: "Accesses by thread", Detail: true, Columns: []report.Column{
		{Name: "thread", Title: "Thread", Unit: report.UnitID},
		{Name: "accesses", Title: "Accesses", Unit: report.UnitCount},
		{Name: "share", Title: "Share of all", Unit: report.UnitFraction},
	}}
	for _, thread := range slices.Sorted(maps.Keys(perThread)) {
		threads.Add(thread, perThread[thread], measure.Share(perThread[thread], accesses))
	}
	section.Tables = append(section.Tables, threads)
	section.Charts = append(section.Charts, report.Chart{
		Name: "threads-chart", Kind: report.Bar, Title: "Accesses by thread", Table: "threads", X: "thread", Y: []string{"accesses"},
	})
}

func describeMetadata(section *report.Section, meta model.Metadata) {
	if len(meta) == 0 {
		return
	}
	table := &report.Table{Name: report.MetadataTable, Title: "Metadata", Columns: []report.Column{
		{Name: "key", Title: "Key"}, {Name: "value", Title: "Value", Unit: report.UnitName},
	}}
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		table.Add(key, meta[key])
	}
	section.Tables = append(section.Tables, table)
}

// addOnce keeps a key's first value, for a trial with several parts.
func addOnce(summary *report.Table, key string, value any) {
	if !slices.ContainsFunc(summary.Rows, func(row []any) bool { return row[0] == key }) {
		summary.Add(key, value)
	}
}

func knownIf(known bool, value any) any {
	if known {
		return value
	}
	return nil
}
