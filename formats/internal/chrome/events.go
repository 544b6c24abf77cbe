package chrome

import (
	"bytes"
	"cmp"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

var (
	noPhase      = input.Anomaly{Noun: "event", Text: "skipped {} left empty or without `ph`"}
	noTime       = input.Anomaly{Noun: "event", Text: "skipped {} without a usable time"}
	otherPhase   = input.Anomaly{Noun: "event", Text: "skipped {} of a kind that is not shown, such as samples, marks and memory dumps"}
	noDuration   = input.Anomaly{Noun: "span", Text: "found {} without a duration, and took the CPU time or else the rest of the trace"}
	controlBytes = input.Anomaly{Noun: "name", Text: "took control bytes out of {}"}
	noNumber     = input.Anomaly{Noun: "counter value", Text: "skipped {} without a number"}
)

// A traceFile holds one file's events until its end has been seen.
type traceFile struct {
	*reading
	part
	number int

	events    int64
	base, end int64 // base is added to every time
	isKineto  bool
	export    *export
	shortage  error // of memory

	processes map[string]*process
	byID      map[string]*thread
	last      *thread
	key       []byte
	counters  map[string]*counter
	inOrder   []*counter
	ends      []*arrowEnd
}

type process struct {
	identity
	labels  string
	threads []*thread
	async   []asyncEvent
	rank    int32
}

// An identity is what a process or thread is called and sorted by.
type identity struct {
	id, name  string
	sortIndex int64
}

type thread struct {
	identity
	process  *process
	slices   blocks[slice]
	marks    []mark
	isDevice bool
	kind     model.TrackKind
}

// A slice is a span that came whole. Its end is NoTime if it was still running.
type slice struct {
	start, end      int64
	name, arguments int32
}

// A mark is an event whose meaning depends on the spans that are open around it.
type mark struct {
	time      int64
	name      int32 // None for an end without one. For an arrow or a collective, its position in their list.
	arguments int32
	phase     byte
}

// About what pairing takes after the scan, for an end of an arrow and for an asynchronous event.
const bytesToPairEnd, bytesToPairAsync = 280, 170

// Phases of marks, beside those of the format.
const (
	phaseArrow      = 1
	phaseCollective = 2
)

func newTraceFile(r *reading, p part, number int) *traceFile {
	return &traceFile{
		reading: r, part: p, number: number, end: model.NoTime,
		processes: map[string]*process{}, byID: map[string]*thread{}, counters: map[string]*counter{},
	}
}

func (f *traceFile) note(a input.Anomaly, example []byte) {
	f.notes.Add(a, f.Name, "event", f.events, example)
}

func (f *traceFile) check() error {
	if limit := input.ByPlatform(1_000_000_000, 40_000_000); f.events > limit {
		return input.TooLargeHere(f.Name, "the trace has over "+input.Count(limit, "event"), "")
	}
	if len(f.byID) > 1_000_000 {
		return input.TooLarge(f.Name, "", "the trace has over a million threads", "")
	}
	const bytesPerEvent = 200 // in memory, at the peak
	f.hasRoom(f.toPair)
	return cmp.Or(f.shortage, f.builder.Check(f.Name), f.Grow(input.Decoding, f.events*bytesPerEvent))
}

// describe takes a value from beside the events.
func (f *traceFile) describe(key string, value []byte) error {
	switch key {
	case "baseTimeNanoseconds":
		f.base = max(-maxTime, min(maxTime, integer(value, 0)))
	case "beginningOfTime": // Clang
		if base, ok := nanoseconds(value); ok {
			f.base = base
		}
	case "schemaVersion", "deviceProperties":
		f.isKineto = true
	case "distributedInfo":
		if rank := integer(member(value, "rank"), model.None); rank >= 0 && rank < maxRank {
			f.rank = rank
		}
		if size := member(value, "world_size"); size != nil {
			f.meta["run.world_size"] = text(size)
		}
	case exportKey:
		return f.readExport(value)
	}
	return nil
}

func (f *traceFile) threadOf(e *event) *thread {
	pid, tid := withoutPoint(e.get(fieldPID)), withoutPoint(e.get(fieldTID))
	if t := f.last; t != nil && t.id == string(tid) && t.process.id == string(pid) {
		return t
	}
	f.key = append(append(append(f.key[:0], pid...), '"'), tid...)
	t := f.byID[string(f.key)]
	if t == nil {
		p := f.processes[string(pid)]
		if p == nil {
			p = &process{identity: identity{id: string(pid)}}
			f.processes[p.id] = p
		}
		t = &thread{identity: identity{id: string(tid)}, process: p}
		f.byID[string(f.key)], p.threads = t, append(p.threads, t)
	}
	f.last = t
	return t
}

func (f *traceFile) add(e *event) {
	f.events++
	phase := e.get(fieldPhase)
	if len(phase) != 1 {
		f.note(noPhase, nil)
		return
	}
	if phase[0] == 'M' {
		f.addMetadata(e)
		return
	}
	time, ok := nanoseconds(e.get(fieldTime))
	if !ok {
		f.note(noTime, e.get(fieldTime))
		return
	}
	switch t := f.threadOf(e); phase[0] {
	case 'X':
		f.addSlice(t, e, time)
	case 'B', 'i', 'I':
		t.marks = push(f, t.marks, mark{time, f.spanName(e), f.labels.arguments(e.get(fieldArguments)), phase[0]})
		f.addAttached(t, e, time)
	case 'E':
		t.marks = push(f, t.marks, mark{time, f.endName(e), f.labels.arguments(e.get(fieldArguments)), 'E'})
	case 'b', 'n', 'e', 'S', 'F':
		f.addAsync(t.process, e, time, phase[0])
	case 's', 't', 'f':
		f.addArrow(t, e, time, phase[0])
	case 'C':
		f.addCounter(t.process, e, time)
	default:
		if string(e.get(fieldCategory)) != "Message" { // TAU repeats each flow as a mark
			f.note(otherPhase, phase)
		}
		return
	}
	f.end = max(f.end, time)
}

func (f *traceFile) spanName(e *event) int32 {
	if f.export != nil {
		if id, ok := f.exportedName(e); ok {
			return id
		}
	}
	s := f.labels.spelling(e.get(fieldName))
	if s.hasControls {
		f.note(controlBytes, e.get(fieldName))
	}
	f.labels.use(s.name, e.get(fieldCategory))
	return s.name
}

func (f *traceFile) endName(e *event) int32 {
	if len(e.get(fieldName)) == 0 {
		return model.None
	}
	return f.labels.spelling(e.get(fieldName)).name
}

func (f *traceFile) addSlice(t *thread, e *event, time int64) {
	length, ok := nanoseconds(e.get(fieldDuration))
	if !ok || length < 0 { // -1 is how some tools say that it had not ended
		f.note(noDuration, nil)
		length, ok = nanoseconds(e.get(fieldThreadDuration))
	}
	s := slice{time, model.NoTime, f.spanName(e), f.labels.arguments(e.get(fieldArguments))}
	if ok && length >= 0 {
		s.end = time + length
	}
	if t.slices.length == 0 {
		category := e.get(fieldCategory)
		t.isDevice = bytes.HasPrefix(category, []byte("gpu_mem")) || bytes.EqualFold(category, []byte("kernel")) && member(e.get(fieldArguments), "stream") != nil
	}
	t.slices.add(s)
	f.end = max(f.end, s.end)
	f.addAttached(t, e, time)
}

// addAttached takes the arrows and collectives that are written within a span's event.
func (f *traceFile) addAttached(t *thread, e *event, time int64) {
	if f.export != nil {
		f.addExportedCollective(t, e, time)
	}
	if id := e.get(fieldBindID); len(id) > 0 {
		if string(e.get(fieldFlowIn)) == "true" {
			f.addEnd(t, &arrowEnd{key: arrowKey{f.number, string(id)}, time: time, phase: 'f', communicator: model.Flow, bytes: model.None})
		}
		if string(e.get(fieldFlowOut)) == "true" {
			f.addEnd(t, &arrowEnd{key: arrowKey{f.number, string(id)}, time: time, phase: 's', communicator: model.Flow, bytes: model.None})
		}
	}
}

func (f *traceFile) addMetadata(e *event) {
	t, arguments := f.threadOf(e), e.get(fieldArguments)
	switch string(e.get(fieldName)) {
	case "process_name":
		t.process.name, _ = clean(member(arguments, "name"))
	case "thread_name":
		t.name, _ = clean(member(arguments, "name"))
	case "process_labels":
		t.process.labels, _ = clean(member(arguments, "labels"))
	case "process_sort_index":
		t.process.sortIndex = integer(member(arguments, "sort_index"), 0)
	case "thread_sort_index":
		t.sortIndex = integer(member(arguments, "sort_index"), 0)
	}
}

// operationID tells apart the flows or asynchronous operations of a trace.
func operationID(e *event) (id string, isLocal bool) {
	local := member(e.get(fieldID2), "local")
	return string(e.get(fieldCategory)) + `"` + string(e.get(fieldScope)) + `"` +
		cmp.Or(string(withoutPoint(e.get(fieldID))), string(local), string(member(e.get(fieldID2), "global"))), local != nil
}
