package tautrace

import (
	"bytes"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

type eventKind uint8

const (
	bookkeeping eventKind = iota
	timer
	userEvent
	metadata
	send
	receive
)

// An event is one line of an .edf file.
type event struct {
	kind         eventKind
	name, group  string
	isGrowing    bool
	isSizeOfCall bool
	region       int32 // None until the timer occurs
}

var (
	// Quotes inside a name are not escaped, so it reaches to the last.
	eventLine = regexp.MustCompile(`^\s*(-?\d+)\s+(.*?)\s+(-?\d+)\s+"(.*)"\s*(\w*)\s*$`)
	source    = regexp.MustCompile(`\[\{([^{}]*)\} \{(\d{1,9})`)
)

func isEventList(head []byte) bool {
	words := bytes.Fields(scan.Head(head[:min(len(head), 64)]))
	return len(words) >= 2 && string(words[1]) == "dynamic_trace_events"
}

// readEventList returns what it could read, even with an error.
func readEventList(ctx context.Context, f *input.File) (map[int64]*event, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	events, lines := map[int64]*event{}, scan.NewLines(f.Name, content)
	for line, ok := lines.NextPlain(); ok; line, ok = lines.NextPlain() {
		match := eventLine.FindStringSubmatch(strings.ToValidUTF8(string(line), "\uFFFD"))
		if lines.Unterminated && (match == nil || match[5] == "") {
			return events, input.Truncated(f.Name, input.Place("line", lines.Number), "it ends in the middle of an event")
		}
		if match == nil { // headings, and the rest of a value with line breaks; records of unlisted events are counted
			continue
		}
		if id, err := strconv.ParseInt(match[1], 10, 64); err == nil {
			events[id] = newEvent(strings.Trim(match[2], `"`), match[3], strings.TrimSpace(match[4]), match[5])
		}
	}
	if len(events) == 0 && lines.Err() == nil {
		return nil, input.Truncated(f.Name, "", "it lists no events")
	}
	return events, lines.Err()
}

func newEvent(group, tag, name, kind string) *event {
	e := &event{name: name, group: group, region: model.None}
	switch {
	case kind == "EntryExit":
		e.kind = timer
	case kind != "TriggerValue":
		e.kind = map[string]eventKind{"MESSAGE_SEND": send, "MESSAGE_RECV": receive}[name]
	case strings.Contains(name+" ", " | "):
		e.kind = metadata
	case !strings.HasPrefix(name, "TauTraceClockOffset"):
		e.kind, e.isGrowing, e.isSizeOfCall = userEvent, tag == "1", IsSizeOfCall(name)
	}
	return e
}

func (e *event) describeRegion() model.Region {
	r := model.Region{Name: e.name, Groups: strings.Fields(strings.ReplaceAll(e.group, "|", " "))}
	if match := source.FindStringSubmatch(e.name); match != nil {
		r.File = match[1]
		r.Line, _ = strconv.Atoi(match[2])
	}
	return r
}
