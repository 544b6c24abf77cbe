package tautrace

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// MaxSamples bounds the samples of all of a trace's series.
var MaxSamples = input.ByPlatform(500_000_000, 30_000_000)

var droppedSample = input.Anomaly{Noun: "sample", Text: "left out {} that go back in time or are past the limit"}

// IsSizeOfCall reports whether a user event gives the size of the collective or I/O call around it.
// TAU writes the same events to OTF2.
func IsSizeOfCall(name string) bool {
	isTransfer := slices.Contains([]string{"Bytes Read", "Bytes Written", "MPI-IO Bytes Read", "MPI-IO Bytes Written"}, name)
	return isTransfer || strings.HasPrefix(name, "Message size for ") && !strings.Contains(name, " : ")
}

// UnitOf returns the unit that a user event's name gives, if any. TAU stores none.
func UnitOf(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), " : ") // the rest is a call path
	switch {
	case strings.HasPrefix(name, "message size"), strings.Contains(name, "bytes read"), strings.Contains(name, "bytes written"):
		return "bytes"
	case strings.Contains(name, "(watts)"), strings.Contains(name, "in watts"):
		return "watts"
	case strings.Contains(name, "(joules)"), strings.Contains(name, "in joules"):
		return "joules"
	case strings.HasPrefix(name, "papi_"):
		return "count"
	}
	return ""
}

// trigger picks the value out of TAU's three records 0, value, 0. Counters come as single records.
func (r *run) trigger(t *thread, e *event, time, value int64) {
	if t.trigger != e {
		t.trigger, t.seen = e, 0
	}
	switch {
	case value == 0 && (e.isGrowing || t.seen == 2):
		t.seen = 0
		return
	case value == 0 && t.seen == 0:
		t.seen = 1
		return
	case t.seen == 1:
		t.seen = 2
	default:
		t.seen = 0
	}
	s := t.series[e.name]
	if s == nil {
		s = &model.Series{Name: e.name, Unit: UnitOf(e.name), Cumulative: e.isGrowing, Rank: int32(t.id[0]), Thread: int32(t.id[1])}
		t.series[e.name], r.series = s, append(r.series, s)
	}
	if n := len(s.Time); n > 0 && (time < s.Time[n-1] || r.samples >= MaxSamples) {
		r.notes.Add(droppedSample, r.name, "rank", int64(s.Rank), nil)
		return
	}
	r.samples++
	if s.Time, s.Value = append(s.Time, time), append(s.Value, float64(value)); e.isSizeOfCall {
		t.track.Annotate(r.builder.Arguments(model.Attribute{Key: model.AttrBytes, Value: strconv.FormatInt(value, 10)}))
	}
}

var metadataKeys = map[string]string{
	"Hostname": model.MetaHost, "CPU Type": "machine.cpu_type", "username": "run.user", "Command Line": "run.command",
	"UTC Time": model.MetaDate, "CWD": "run.directory", "Executable": "executable.path", "TAU Version": "run.tau_version",
}

// describe takes a user event named "key | value". The first thread to give a key decides.
func (r *run) describe(t *thread, name string) {
	name, value, _ := strings.Cut(name, " | ")
	key := metadataKeys[name]
	if name == "Hostname" {
		t.track.Host = value
	}
	if key == "" || value == "" || r.meta[key] != "" {
		return
	}
	if r.meta[key] = value; name == "Executable" {
		r.meta[model.MetaApplication] = path.Base(value)
	}
}

// shareHosts gives all threads of a rank the host that one of them names.
func (r *run) shareHosts() {
	for id, t := range r.threads {
		if first := r.threads[[2]uint16{id[0], 0}]; first != nil && t.track.Host == "" {
			t.track.Host = first.track.Host
		}
		for _, s := range t.series {
			s.Host = t.track.Host
		}
	}
}

func (r *run) finishSeries() (all []model.Series) {
	for _, s := range r.series {
		all = append(all, *s)
	}
	slices.SortStableFunc(all, func(x, y model.Series) int { return int(x.Rank - y.Rank) })
	return all
}
