package tau

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/markup"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Text is the files profile.<node>.<context>.<thread>.
var Text = reader.Format{
	Name:   "tau",
	Detect: func(f *input.File) bool { return firstLine.MatchString(start(f)) },
	Group:  groupOf,
	Read:   readText,
}

var (
	firstLine = regexp.MustCompile(`^(\d{1,9})\s+templated_functions(.*)`)
	partLine  = regexp.MustCompile(`^(\d{1,9})\s+(aggregates|userevents)`)
)

type textReader struct {
	*run
	// These are by the name as it is written, so that a row costs one look-up and no allocation.
	timersAs map[string]*timer
	eventsAs map[string]*event
	read     map[slot]bool
}

func readText(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	r := textReader{newRun(trialName(files[0]), files), map[string]*timer{}, map[string]*event{}, map[slot]bool{}}
	if err := r.readEach(files, func(f *input.File) error { return r.readFile(ctx, f) }); err != nil {
		return model.Data{}, err
	}
	if missing := len(r.callsFrom)*len(r.metrics) - len(r.read); missing > 0 {
		r.warn(r.name, "", "the folders of the metrics lack "+input.Count(int64(missing), "file")+", whose values count as 0")
	}
	return r.finish("tau")
}

func (r *textReader) readFile(ctx context.Context, f *input.File) error {
	content, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	lines := scan.NewLines(f.Name, content)
	line, _ := nextLine(lines)
	header := firstLine.FindSubmatch(line)
	switch {
	case lines.Err() != nil:
		return lines.Err()
	case header == nil:
		return &model.InputError{Problem: model.ProblemUnknown, File: f.Name, Place: "line 1", Cause: "it does not start as a TAU profile does"}
	case lines.Unterminated:
		return input.Truncated(f.Name, input.Place("line", lines.Number), "it ends in its first line")
	}
	id, metric := threadOf(f), r.metric(metricName(scan.UTF8(header[2])))
	at := slot{r.thread(id[0], id[1], id[2], metric), metric}
	if r.read[at] {
		r.warn(f.Name, "", "skipped: another file holds the same thread and metric")
		return nil
	}
	r.read[at] = true
	timers, _ := strconv.Atoi(string(header[1]))
	if err := r.affordTimers(f, timers); err != nil {
		return err
	}
	return r.readParts(f.Name, lines, at, timers)
}

// affordTimers refuses a file by its first line, since filling the memory with names is slow.
// The file's size keeps a damaged count from claiming any.
func (r *textReader) affordTimers(f *input.File, declared int) error {
	const shortRow, bytesPerTimer = 32, 700
	if unseen := min(int64(declared), f.Size/shortRow) - int64(len(r.timers)); unseen > 0 {
		return f.Afford(unseen * bytesPerTimer)
	}
	return nil
}

func metricName(suffix string) string {
	if name, ok := strings.CutPrefix(suffix, "_MULTI_"); ok && name != "" {
		return name
	}
	if suffix == "_hw_counters" {
		return "counter"
	}
	return "TIME"
}

func nextLine(lines *scan.Lines) ([]byte, bool) {
	for {
		line, ok := lines.Next()
		if line = scan.Trim(line); !ok || len(line) > 0 {
			return line, ok
		}
	}
}

// readParts reads the timers, aggregates and events. due is how many rows the current part has yet to give.
func (r *textReader) readParts(file string, lines *scan.Lines, at slot, due int) error {
	const timers, events = "timers", "userevents"
	part := timers
	for line, more := nextLine(lines); more; line, more = nextLine(lines) {
		if line[0] == '#' {
			if part == timers && r.wantsMetadata() {
				r.readMetadata(markup.NewScanner(file, bytes.NewReader(line)))
			}
			continue
		}
		if line[0] != '"' {
			if match := partLine.FindSubmatch(line); match != nil {
				if part == timers && due > 0 {
					r.warn(file, input.Place("line", lines.Number), "it holds "+input.Count(int64(due), "timer")+" fewer than its first line says")
				}
				part = string(match[2])
				due, _ = strconv.Atoi(string(match[1]))
				continue
			}
		}
		if part == timers && !r.readTimer(line, at) || part == events && !r.readEvent(line, at) {
			if lines.Unterminated {
				return input.Truncated(file, input.Place("line", lines.Number), "it ends in the middle of a row")
			}
			r.notes.Add(badRow, file, "line", lines.Number, line)
		}
		due--
	}
	if lines.Err() == nil && (due > 0 || part == timers) {
		return input.Truncated(file, input.Place("line", lines.Number), fmt.Sprintf("it ends before the last of its %s", strings.TrimPrefix(part, "user")))
	}
	return lines.Err()
}

// cutName parses from the right, since quotes in a name are not escaped.
func cutName(line []byte) (name, numbers []byte, ok bool) {
	end := bytes.LastIndexByte(line, '"')
	if end < 1 || line[0] != '"' {
		return nil, nil, false
	}
	return line[1:end], line[end+1:], true
}

func (r *textReader) readTimer(line []byte, at slot) bool {
	var groups []byte
	if body, ok := bytes.CutSuffix(line, []byte{'"'}); ok {
		quote := bytes.LastIndexByte(body, '"') + 1
		line, groups = bytes.TrimSuffix(body[:quote], []byte(`GROUP="`)), body[quote:]
	}
	name, numbers, ok := cutName(line)
	var v [5]float64 // the fifth is unused, but shows that the fourth is whole
	if !ok || !markup.Numbers(numbers, v[:]) {
		return false
	}
	t := r.timersAs[string(name)]
	if t == nil {
		t = r.timer(scan.UTF8(name), splitGroups(scan.UTF8(groups)))
		r.timersAs[string(name)] = t
	}
	r.addRow(t, row{at.thread, at.metric, v[0], v[1], v[2], v[3]})
	return true
}

func (r *textReader) readEvent(line []byte, at slot) bool {
	name, numbers, ok := cutName(line)
	var v [5]float64
	if !ok || !markup.Numbers(numbers, v[:]) {
		return false
	}
	e := r.eventsAs[string(name)]
	if e == nil {
		e = r.event(scan.UTF8(name))
		r.eventsAs[string(name)] = e
	}
	if at.metric == r.callsFrom[at.thread] { // each metric's file repeats the events
		r.addEvent(e, eventRow{at.thread, v[0], v[1], v[2], v[3], v[4]})
	}
	return true
}
