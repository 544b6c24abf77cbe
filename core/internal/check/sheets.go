package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

var (
	partColumn = regexp.MustCompile(`(?i)^(region|function|routine|entity)$`)
	nameColumn = regexp.MustCompile(`(?i)^(name|series|benchmark|test|case|workload|metric)$`)
	runColumn  = regexp.MustCompile(`(?i)^((git.?)?(commit|sha|hash|rev|revision).*|version|build|job|run|trial|index|id|date.*|day|time.?stamp|host.*|node|runner|` +
		`units?|better|direction|author|message|notes?|comment|status)$`)
	// Columns that say of a row what metadata says of a trial.
	metaColumns = map[string]string{
		"application": model.MetaApplication, "experiment": model.MetaExperiment, "machine": model.MetaMachineType, "machine_type": model.MetaMachineType,
		"compiler": model.MetaCompiler, "branch": model.MetaBranch, "pull_request": model.MetaPullRequest,
	}
)

// A sheet is the tables of one side.
type sheet struct {
	in spec.Input
	*history.History
}

func openSheet(ctx context.Context, tables []*model.Table, options history.Options) (s *sheet, err error) {
	if len(tables) == 0 {
		return nil, nil
	}
	s = &sheet{in: spec.Input{Tables: tables}}
	if len(tables) == 1 {
		s.in = spec.Input{Table: tables[0]}
	}
	s.History, err = history.Open(ctx, s.in, options)
	return s, err
}

// tableRuns reads both sides' tables alike. Either may have none.
func (c *checker) tableRuns(ctx context.Context, fresh, past []*model.Table) (sides [2][]*run, err error) {
	var sheets [2]*sheet
	for side, tables := range [][]*model.Table{fresh, past} {
		if sheets[side], err = openSheet(ctx, tables, history.Options{}); err != nil {
			return sides, err
		}
	}
	var watched map[string]bool
	for side, s := range sheets {
		if s == nil || len(s.Series) == 0 {
			continue
		}
		usual := cmp.Or(sheets[0], s).Series[0].Metric
		options := history.Options{By: s.keys(sheets[1-side]), AllMetrics: !strings.EqualFold(usual, "value")}
		if s.History, err = history.Open(ctx, s.in, options); err != nil {
			return sides, err
		}
		c.warnings = slices.Concat(c.warnings, s.Table.Warnings, s.Warnings)
		sides[side], watched = s.runs(usual, sheets[1-side] == nil, watched)
	}
	return sides, nil
}

// keys returns the columns that tell series apart. A label that names runs has no value in common with the other side.
func (s *sheet) keys(other *sheet) (names []string) {
	for _, c := range s.Table.Columns {
		isScale := slices.Contains([]runs.Role{runs.Ranks, runs.Threads, runs.Nodes, runs.Frequency, runs.MemoryFrequency}, c.Role)
		switch name := strings.ToLower(c.Name); {
		case isScale || metaColumns[name] != "" || c.Values == nil && (partColumn.MatchString(name) || nameColumn.MatchString(name)):
		case runColumn.MatchString(name) || c.Role != runs.Label && c.Role != runs.Parameter:
			continue
		case other != nil && c.Role == runs.Label && !s.sharesValue(c, other):
			continue
		}
		names = append(names, c.Name)
	}
	return names
}

func (s *sheet) sharesValue(c *runs.Column, other *sheet) bool {
	theirs, own := other.Table.Column(c.Name), map[string]bool{}
	for row := range s.Table.Rows {
		own[c.Text(row)] = true
	}
	for row := range other.Table.Rows {
		if theirs != nil && own[theirs.Text(row)] {
			return true
		}
	}
	return false
}

// runs lines the series up from their last rows. Commits and dates come from the series that the new runs have, which
// it returns. facesTrials gives time the name that it has there.
func (s *sheet) runs(usual string, facesTrials bool, watched map[string]bool) (all []*run, seen map[string]bool) {
	byKind, seen := map[string][]*run{}, map[string]bool{} // newest first
	for _, values := range s.Series {
		of, meta := s.describe(values, usual)
		if facesTrials && of.isUsual && of.unit == model.Seconds {
			of.metric = timeMetric
		}
		kind := fmt.Sprint(meta)
		seen[of.key] = true
		for back := range values.Values {
			row := len(values.Values) - 1 - back
			if back == len(byKind[kind]) {
				r := &run{name: s.in.Name(), meta: maps.Clone(meta), index: map[seriesKey]int{}}
				byKind[kind], all = append(byKind[kind], r), append(all, r)
			}
			r := byKind[kind][back]
			if watched == nil || watched[of.key] {
				r.meta[model.MetaCommit] = values.Runs[row].Commit
				r.date, _ = history.SortableDate(values.Runs[row].Date) // empty if there is none
			}
			r.add(reading{series: of, value: values.Values[row], peak: values.Values[row]})
		}
	}
	slices.Reverse(all)
	return all, seen
}

func (s *sheet) describe(values *history.Series, usual string) (*series, model.Metadata) {
	role, meta := s.Table.Column(values.Metric).Role, model.Metadata{}
	of := &series{higherIsBetter: values.HigherIsBetter, isUsual: strings.EqualFold(values.Metric, usual) || role == runs.Energy}
	of.metric = values.Metric
	switch role {
	case runs.Seconds:
		of.unit, of.alias = model.Seconds, timeMetric
	case runs.Energy:
		of.unit, of.alias = joules, energyMetric
	}
	var labels []string
	for i, key := range s.Keys {
		column, name, label := s.Table.Column(key), strings.ToLower(key), values.Labels[i]
		switch {
		case metaColumns[name] != "":
			meta[metaColumns[name]] = label
		case column.Role == runs.Ranks || column.Role == runs.Threads || column.Role == runs.Nodes:
			meta[model.ParameterPrefix+string(column.Role)] = label
		case column.Values != nil:
			meta[model.ParameterPrefix+name] = label
		case name == "metric":
			of.metric = label
		default:
			labels, of.isPart = append(labels, label), of.isPart || partColumn.MatchString(name) && role == runs.Seconds
		}
	}
	of.region = cmp.Or(strings.Join(labels, ", "), totalName)
	of.key, of.waits = strings.TrimSuffix(of.region, "()"), of.isPart && namesWait(of.region)
	return of, meta
}
