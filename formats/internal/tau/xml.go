package tau

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/markup"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

// XML is tauprofile.xml, which holds every thread, or the files snapshot.<node>.<context>.<thread>.
var XML = reader.Format{
	Name: "tau-xml",
	Detect: func(f *input.File) bool {
		text := start(f)
		if strings.HasPrefix(text, "<?xml") {
			_, text, _ = strings.Cut(text, "?>")
		}
		return strings.HasPrefix(strings.TrimSpace(text), "<profile_xml")
	},
	Group: groupOf,
	Read:  readXML,
}

func readXML(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	r, read := newRun(trialName(files[0]), files), map[[3]int32]bool{}
	err := r.readEach(files, func(f *input.File) error {
		content, err := f.Open(ctx)
		if err != nil {
			return err
		}
		defer content.Close()
		x := xmlFile{
			run: r, file: f.Name, tags: markup.NewScanner(f.Name, content),
			threads: map[string][3]int32{}, defined: map[string]*definitions{}, latest: map[[3]int32]*snapshot{},
		}
		err = x.parse()
		x.keep(read)
		return err
	})
	if err != nil {
		return model.Data{}, err
	}
	return r.finish("tau-xml")
}

type xmlFile struct {
	*run
	file    string
	tags    *markup.Scanner
	threads map[string][3]int32     // node, context and thread, by id
	defined map[string]*definitions // by thread id, or "*" for all
	latest  map[[3]int32]*snapshot  // a thread's snapshots are cumulative, so the last is its total
}

type definitions struct {
	metrics map[float64]int32
	timers  map[float64]*timer
	events  map[float64]*event
}

type snapshot struct {
	timers    []*timer // of each row
	rows      []row
	events    []*event
	eventRows []eventRow
}

func (x *xmlFile) parse() error {
	var scope string
	isOpen, isFirstThread := false, false
	for tags := x.tags; tags.Next(); {
		switch string(tags.Name()) {
		case "profile_xml", "/profile_xml":
			isOpen = tags.Name()[0] != '/'
		case "thread":
			var id [3]int32
			for i, attribute := range []string{"node", "context", "thread"} {
				id[i], _ = tags.Index(attribute)
			}
			x.threads[string(tags.Attribute("id"))], isFirstThread = id, id == [3]int32{}
		case "metadata":
			if !tags.IsEmpty() && (x.wantsMetadata() || isFirstThread) { // what all threads share is kept with the first
				x.readMetadata(tags)
			} else {
				tags.Content()
			}
		case "definitions":
			scope = string(tags.Attribute("thread"))
		case "metric", "event", "userevent":
			x.define(x.definitions(scope))
		case "profile":
			x.readSnapshot(string(tags.Attribute("thread")))
		}
	}
	if x.tags.Err() == nil && isOpen {
		return input.Truncated(x.file, input.Place("line", x.tags.Line()), "it ends before `</profile_xml>`")
	}
	return x.tags.Err()
}

func (x *xmlFile) definitions(scope string) *definitions {
	if x.defined[scope] == nil {
		x.defined[scope] = &definitions{map[float64]int32{}, map[float64]*timer{}, map[float64]*event{}}
	}
	return x.defined[scope]
}

func (x *xmlFile) define(in *definitions) {
	kind := string(x.tags.Name())
	id, hasID := x.tags.Number("id")
	var name, groups string
	for x.tags.Next() && string(x.tags.Name()) != "/"+kind {
		switch string(x.tags.Name()) {
		case "name":
			name = x.tags.Text()
		case "group":
			groups = x.tags.Text()
		}
	}
	switch {
	case !hasID || name == "": // rows that use it are reported
	case kind == "metric":
		in.metrics[id] = x.metric(name)
	case kind == "event":
		in.timers[id] = x.timer(name, splitGroups(groups))
	default:
		in.events[id] = x.event(name)
	}
}

func (x *xmlFile) readSnapshot(threadID string) {
	thread, known := x.threads[threadID]
	if !known {
		x.warn(x.file, input.Place("line", x.tags.Line()), "skipped the profile of a thread that is not declared: "+input.Quote(threadID))
		return
	}
	s, own, shared := &snapshot{}, x.definitions(threadID), x.definitions("*")
	isWhole := false
	for !isWhole && x.tags.Next() {
		switch string(x.tags.Name()) {
		case "interval_data":
			x.readTimers(s, own, shared)
		case "atomic_data":
			var v [6]float64
			x.eachRow(v[:], func() bool {
				e := cmp.Or(own.events[v[0]], shared.events[v[0]])
				if e != nil {
					s.events, s.eventRows = append(s.events, e), append(s.eventRows, eventRow{0, v[1], v[2], v[3], v[4], v[5]})
				}
				return e != nil
			})
		case "/profile":
			isWhole = true
		}
	}
	if len(s.rows) > 0 && (isWhole || x.latest[thread] == nil) {
		x.latest[thread] = s
	}
}

func (x *xmlFile) readTimers(s *snapshot, own, shared *definitions) {
	listed := x.tags.Attribute("metrics")
	ids := make([]float64, len(bytes.Fields(listed)))
	areKnown := markup.Numbers(listed, ids)
	metrics := make([]int32, len(ids))
	for i, id := range ids {
		var known bool
		if metrics[i], known = own.metrics[id]; !known {
			metrics[i], known = shared.metrics[id]
		}
		areKnown = areKnown && known
	}
	v := make([]float64, 3+2*len(metrics))
	x.eachRow(v, func() bool {
		t := cmp.Or(own.timers[v[0]], shared.timers[v[0]])
		if t == nil || !areKnown {
			return false
		}
		for i, metric := range metrics {
			if values := (row{0, metric, v[1], v[2], v[3+2*i], v[4+2*i]}); values.calls != 0 || values.inclusive != 0 {
				s.timers, s.rows = append(s.timers, t), append(s.rows, values)
			}
		}
		return true
	})
}

// eachRow fills numbers from each line of the current element, and calls use.
func (x *xmlFile) eachRow(numbers []float64, use func() bool) {
	number := x.tags.Line()
	text, isWhole := x.tags.Content()
	if !isWhole {
		text = text[:max(0, bytes.LastIndexAny(text, "\r\n"))]
	}
	separator := []byte{'\n'}
	if !bytes.Contains(text, separator) {
		separator[0] = '\r'
	}
	for line := range bytes.SplitSeq(text, separator) {
		if line = bytes.TrimSpace(line); len(line) > 0 && (!markup.Numbers(line, numbers) || !use()) {
			x.notes.Add(badRow, x.file, "line", number, line)
		}
		number++
	}
}

// keep moves each thread's total into the run. read holds the threads of earlier files.
func (x *xmlFile) keep(read map[[3]int32]bool) {
	for _, id := range slices.SortedFunc(maps.Keys(x.latest), func(a, b [3]int32) int { return slices.Compare(a[:], b[:]) }) {
		s := x.latest[id]
		if delete(x.latest, id); read[id] {
			x.warn(x.file, "", "skipped a thread that another file holds too")
			continue
		}
		read[id] = true
		thread := x.thread(id[0], id[1], id[2], s.rows[0].metric)
		for i, values := range s.rows {
			values.thread = thread
			x.addRow(s.timers[i], values)
		}
		for i, values := range s.eventRows {
			values.thread = thread
			x.addEvent(s.events[i], values)
		}
	}
}
