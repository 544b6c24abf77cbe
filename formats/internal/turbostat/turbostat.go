// Package turbostat reads the reports of Linux's turbostat.
package turbostat

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/powerlog"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Format gives a trial with the summary rows as series.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

const (
	name            = "turbostat"
	stampColumn     = "Time_Of_Day_Seconds"
	defaultInterval = 5 * time.Second
)

type column struct {
	name, prefix, unit string
	scale              float64
}

var columns = []column{
	{"SysWatt", "platform:", powerlog.Watts, 1}, {"Sys_J", "platform:", powerlog.Joules, 1},
	{"PkgWatt", "cpu:", powerlog.Watts, 1}, {"Pkg_J", "cpu:", powerlog.Joules, 1},
	{"RAMWatt", "memory:", powerlog.Watts, 1}, {"RAM_J", "memory:", powerlog.Joules, 1},
	{"CorWatt", "part:", powerlog.Watts, 1}, {"Cor_J", "part:", powerlog.Joules, 1},
	{"GFXWatt", "part:", powerlog.Watts, 1}, {"GFX_J", "part:", powerlog.Joules, 1},
	{"Busy%", "", "percent", 1}, {"Bzy_MHz", "", "hertz", 1e6}, {"Avg_MHz", "", "hertz", 1e6}, {"PkgTmp", "", "celsius", 1},
}

var (
	topology = []string{"Package", "Die", "Node", "Core", "CPU"}
	// elapsedLine precedes the one report that turbostat makes of a command.
	elapsedLine = regexp.MustCompile(`^\s*(\d+\.\d+) sec\s*$`)

	misfit   = input.Anomaly{Noun: "summary row", Text: "skipped {} without the header's fields"}
	noNumber = input.Anomaly{Noun: "reading", Text: "skipped {} without a plain number"}
)

func isHeader(fields []string) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return slices.Contains(fields, c.name) }) &&
		!slices.ContainsFunc(fields, func(field string) bool { return strings.ContainsAny(field, ",;:=()\"") })
}

// detect leaves a table of runs alone that has borrowed a column's name: turbostat's own rows hold only numbers.
func detect(f *input.File) bool {
	text := scan.Head(f.Head)
	if !slices.ContainsFunc(columns, func(c column) bool { return bytes.Contains(text, []byte(c.name)) }) {
		return false
	}
	lines := strings.FieldsFunc(counters.NarrowDigits(scan.Pasted(text)), func(r rune) bool { return r == '\n' || r == '\r' })
	at := slices.IndexFunc(lines, func(line string) bool { return isHeader(strings.Fields(line)) })
	isLowerCase := func(field string) bool { return field != "usec" && field == strings.ToLower(field) }
	return at >= 0 && at+1 < len(lines) && isRow(strings.Fields(lines[at+1])) && !slices.ContainsFunc(strings.Fields(lines[at]), isLowerCase)
}

func isRow(fields []string) bool {
	return len(fields) > 0 && (fields[0] == "-" || !math.IsNaN(number(fields[0])))
}

func number(field string) float64 {
	value, err := strconv.ParseFloat(field, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// An interval is a summary row. Its values are about the time before its end.
type interval struct {
	header, fields []string
	length         time.Duration // 0 if the report does not say
	isFirst        bool          // under its header
	line           int64
}

func (i interval) field(name string) string {
	if at := slices.Index(i.header, name); at >= 0 {
		return i.fields[at]
	}
	return ""
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	content, err := counters.Open(ctx, files[0])
	if err != nil {
		return model.Data{}, err
	}
	defer content.Close()
	log := &powerlog.Log{File: files[0].Name, Format: name}
	intervals, err := summaries(scan.NewLines(log.File, content), log)
	if err != nil {
		return model.Data{}, err
	}
	edges := edgesOf(intervals, log)
	for _, c := range columns {
		addSeries(log, c, intervals, edges)
	}
	return log.Finish("Run turbostat as root, with its summary row, on a machine that has RAPL.")
}

func summaries(lines *scan.Lines, log *powerlog.Log) (all []interval, err error) {
	var next interval
	hasUnnamedCPUs := false
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		text := counters.NarrowDigits(scan.Pasted(line))
		fields := strings.Fields(text)
		at := slices.IndexFunc(next.header, func(name string) bool { return slices.Contains(topology, name) })
		switch {
		case !isRow(fields):
			if isHeader(fields) {
				next.header, next.isFirst = fields, true
			}
		case len(fields) == 2 && elapsedLine.MatchString(text):
			next.length, _ = time.ParseDuration(fields[0] + "s") // one that overflows is unknown
		case next.header == nil, at >= 0 && (at >= len(fields) || fields[at] != "-"):
		case len(fields) == len(next.header):
			next.fields, next.line = fields, lines.Number
			all, next = append(all, next), interval{header: next.header}
		case at < 0 && !next.isFirst && !lines.Unterminated:
			hasUnnamedCPUs = true
		default:
			log.Notes.Add(misfit, log.File, "line", lines.Number, line)
		}
	}
	// --Summary prints its header once. Otherwise each interval has one, and the rows after the first are single CPUs.
	if hasUnnamedCPUs || len(all) > 0 && slices.ContainsFunc(all[1:], func(i interval) bool { return i.isFirst }) && !slices.Contains(all[0].fields, "-") && !hasSteps(all) {
		all = slices.DeleteFunc(all, func(i interval) bool { return !i.isFirst })
	}
	return all, lines.Err()
}

// hasSteps reports whether stamps show the first two rows to be of different intervals.
func hasSteps(all []interval) bool {
	const cpusApart = 0.005 // seconds
	return number(all[1].field(stampColumn))-number(all[0].field(stampColumn)) > cpusApart
}

// edgesOf returns the start of each interval and the end of the last.
func edgesOf(intervals []interval, log *powerlog.Log) []int64 {
	edges := make([]int64, len(intervals)+1)
	log.Clock = powerlog.Universal
	for n, i := range intervals {
		stamp, err := time.ParseDuration(i.field(stampColumn) + "s")
		if edges[n+1] = int64(stamp); err != nil || edges[n+1] <= edges[n] {
			log.Clock = powerlog.Relative
		}
	}
	isAssumed := false
	length := func(i interval) int64 {
		isAssumed = isAssumed || i.length == 0
		return int64(cmp.Or(i.length, defaultInterval))
	}
	switch {
	case log.Clock == powerlog.Relative:
		for n, i := range intervals {
			edges[n+1] = edges[n] + length(i)
		}
	case len(intervals) > 1:
		edges[0] = edges[1] - cmp.Or(int64(intervals[0].length), edges[2]-edges[1])
	case len(intervals) == 1:
		edges[0] = edges[1] - length(intervals[0])
	}
	if isAssumed {
		log.Warn("it does not say how long an interval is, so turbostat's default of 5 s is assumed. Run turbostat with --enable " + stampColumn + " to record it")
	}
	return edges
}

func addSeries(log *powerlog.Log, c column, intervals []interval, edges []int64) {
	total, last, end := 0.0, math.NaN(), int64(0)
	for n, i := range intervals {
		field := i.field(c.name)
		value := number(field) * c.scale
		if math.IsNaN(value - value) {
			if field != "" {
				log.Notes.Add(noNumber, log.File, "line", i.line, []byte(field))
			}
			continue
		}
		if last, end = value, edges[n+1]; c.unit == powerlog.Joules {
			value, total = total, total+value
			last = total
		}
		log.Add("", c.prefix+c.name, c.unit, edges[n], value)
	}
	log.Add("", c.prefix+c.name, c.unit, end, last)
}
