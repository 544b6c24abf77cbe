// Package perfstat reads what perf stat prints: text in any locale, CSV with any separator, and JSON.
package perfstat

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

const name = "perf-stat"

// Format gives a trial for each run in a file.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

var (
	heading     = regexp.MustCompile(`^Performance counter stats for (?:'(.*)'|.*?)(?: \((\d+) runs\))?:$`)
	closingLine = regexp.MustCompile(`^(\d+(?:[.,]\d+)?)\s+(?:\+-\s+\S+\s+)?seconds (time elapsed|user|sys)\b`)
	tableRow    = regexp.MustCompile(`^\S+\s+(?:\([-+]\S+\)\s+)?#`) // of --table, or with a derived metric alone
	mayBeCount  = regexp.MustCompile(`^(?:\d|<not|CPU\d|S\d|\{.*"counter-value")`)

	unreadable = input.Anomaly{Noun: "line", Text: "skipped {} that could not be read as a count"}
)

func detect(f *input.File) bool {
	const mostTried = 400 // from each end, since the program's own output comes first
	lines := counters.HeadLines(f)
	if slices.ContainsFunc(lines, heading.MatchString) {
		return true
	}
	if len(lines) > 2*mostTried {
		lines = slices.Delete(lines, mostTried, len(lines)-mostTried)
	}
	return slices.ContainsFunc(lines, func(line string) bool { c, ok := parseCount(line); return ok && c.isSure })
}

// A run is the lines of one perf stat command.
type run struct {
	meta      model.Metadata
	totals    []count
	intervals []count
	seconds   map[string]float64 // of the closing lines

	isHeaded bool // its heading has been seen
}

func (r *run) isClosed() bool { return len(r.seconds) > 0 }

type parser struct {
	file  *input.File
	runs  []*run
	kept  int // counts, in all runs
	notes input.Notes
}

func (p *parser) start() *run {
	r := &run{meta: model.Metadata{}, seconds: map[string]float64{}}
	p.runs = append(p.runs, r)
	return r
}

func (p *parser) take(line counters.Line) error {
	r := p.runs[len(p.runs)-1]
	if date, ok := strings.CutPrefix(line.Text, "# started on "); ok {
		r = p.start()
		if t, err := time.Parse(time.ANSIC, date); err == nil {
			r.meta[model.MetaDate] = t.Format("2006-01-02T15:04:05") // perf gives no zone
		}
	} else if m := heading.FindStringSubmatch(line.Text); m != nil {
		if r.isHeaded || r.isClosed() {
			r = p.start()
		}
		r.head(m[1], m[2])
	} else if m := closingLine.FindStringSubmatch(line.Text); m != nil {
		if seconds, ok := counters.Number(m[1]); ok {
			r.seconds[m[2]] = seconds
		}
	} else if c, ok := parseCount(line.Text); ok {
		if p.add(r, c) {
			return p.affordRest(line.Done)
		}
	} else if r.missesCount(line) {
		line.Note(&p.notes, unreadable)
	}
	return nil
}

// affordRest takes the rest of the file to be like its start, since filling the memory with counts is slow.
func (p *parser) affordRest(done float64) error {
	const step, bytesPerCount = 1 << 16, 224
	if p.kept++; p.kept%step != 0 {
		return nil
	}
	return p.file.Afford(int64(float64(p.kept)*(1/done-1)) * bytesPerCount)
}

// missesCount tells a count that could not be read from the program's own output.
func (r *run) missesCount(line counters.Line) bool {
	if r.isClosed() || line.Text[0] == '#' {
		return false
	}
	if !mayBeCount.MatchString(line.Text) {
		return isBrokenCSV(line.Text)
	}
	if r.isHeaded {
		return !tableRow.MatchString(line.Text)
	}
	return line.Text[0] == '{' || line.IsLast && len(r.totals)+len(r.intervals) > 0 || isBrokenCSV(line.Text)
}

func (r *run) head(command, repeats string) {
	r.isHeaded, r.totals = true, nil // whatever looked like counts was the program's own output
	if command != "" {
		r.meta["run.command"] = command
	}
	if repeats != "" {
		r.meta["run.mean_of_runs"] = repeats
	}
}

// add reports false for what is the program's own output after all.
func (p *parser) add(r *run, c count) bool {
	if c.end == 0 {
		isTotal := !r.isClosed() && (r.isHeaded || !c.isText || c.isSure || usualEvent.MatchString(c.event))
		if isTotal {
			r.totals = append(r.totals, c)
		}
		return isTotal
	}
	if c.end > longestRun {
		return false
	}
	if r.isClosed() || len(r.intervals) > 0 && c.end < r.intervals[len(r.intervals)-1].end {
		r = p.start()
	}
	r.intervals = append(r.intervals, c)
	return true
}

// longestRun, in seconds, tells an interval's end from the time of day in a program's log.
const longestRun = 1e8

// split finds the runs that were appended to one file without any line between them.
func (r *run) split() []*run {
	if r.isHeaded || len(r.intervals) > 0 || len(r.totals) == 0 || r.meta[model.MetaDate] != "" {
		return []*run{r}
	}
	isSame := func(a, b count) bool { return a.event == b.event && a.part == b.part }
	period := 1 + slices.IndexFunc(r.totals[1:], func(c count) bool { return isSame(c, r.totals[0]) })
	if period == 0 || !slices.EqualFunc(r.totals[period:], r.totals[:len(r.totals)-period], isSame) || len(r.totals) < 2*period {
		return []*run{r}
	}
	var runs []*run
	for totals := range slices.Chunk(r.totals, period) {
		runs = append(runs, &run{meta: model.Metadata{}, totals: totals})
	}
	return runs
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	p := parser{file: files[0]}
	p.start()
	file, budget := files[0].Name, input.NewBudget(files[0])
	if err := counters.EachLine(ctx, files[0], p.take); err != nil {
		return model.Data{}, err
	}
	data := model.Data{Warnings: p.notes.Warnings()}
	for _, whole := range p.runs {
		for _, r := range whole.split() {
			if len(r.totals)+len(r.intervals) == 0 && (!r.isHeaded || !r.isClosed()) {
				continue
			}
			trial, caveats, err := r.trial(file, budget)
			if err != nil {
				return model.Data{}, err
			}
			data.Trials = append(data.Trials, trial)
			for _, text := range caveats {
				if w := (model.Warning{File: file, Text: text}); len(data.Warnings) < 20 && !slices.Contains(data.Warnings, w) {
					data.Warnings = append(data.Warnings, w)
				}
			}
		}
	}
	if data.Trials == nil {
		return model.Data{}, &model.InputError{
			Problem: model.ProblemEmpty, File: file, Cause: "it has none of perf stat's counts",
			Remedy: "perf stat writes them to standard error, or to the file named with -o.",
		}
	}
	counters.NameRuns(data.Trials)
	return data, nil
}
