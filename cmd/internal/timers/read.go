package timers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

// ErrNothing means that no process in the spool ran a timer.
var ErrNothing = errors.New("no timer ran")

// A process is one file of the spool.
type process struct {
	*header
	file     string
	rank     int32
	counters []counter
}

type reader struct {
	files    fs.FS
	profile  *profiler
	timeline *tracer
	threads  map[int32]int32 // how many each rank has so far
	warnings []model.Warning
	partial  []string // the warnings that must stay with the trial
}

// Read returns the profile in a spool, with the timeline if one was kept. It uses what it can of damaged files.
// If there is nothing to use, the error is [ErrNothing], and the warnings may say why.
func Read(ctx context.Context, folder string) (*model.Trial, []model.Warning, error) {
	return read(ctx, os.DirFS(folder))
}

func read(ctx context.Context, files fs.FS) (*model.Trial, []model.Warning, error) {
	r := &reader{files: files, profile: newProfiler(), threads: map[int32]int32{}}
	processes, err := r.findProcesses()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the measurements: %w", err)
	}
	r.timeline = newTracer(processes)
	for _, p := range processes {
		if err := cmp.Or(ctx.Err(), r.profile.Check(""), r.timeline.Check("")); err != nil {
			return nil, nil, err
		}
		r.addProcess(p)
	}
	r.sayWhatIsMissing(processes)
	if len(r.threads) == 0 {
		return nil, r.warnings, ErrNothing
	}
	trial := &model.Trial{Meta: model.Metadata{}}
	if trial.Profile, err = r.profile.finish(""); err != nil {
		return nil, r.warnings, err
	}
	r.sayWhatIsInexact(trial.Profile)
	if r.timeline.spans > 0 {
		var repairs []model.Warning
		if trial.Timeline, repairs, err = r.timeline.Finish(""); err != nil {
			return nil, r.warnings, err
		}
		r.warnings = append(r.warnings, repairs...)
	}
	if len(r.partial) > 0 {
		trial.Meta[model.MetaPartial] = strings.Join(r.partial, " ")
	}
	return trial, r.warnings, nil
}

func (r *reader) warn(text string) {
	if w := (model.Warning{Text: text}); !slices.Contains(r.warnings, w) {
		r.warnings = append(r.warnings, w)
	}
}

func (r *reader) warnPartial(text string) {
	r.warn(text)
	r.partial = append(r.partial, text)
}

func (r *reader) warnDamaged(file, text string) {
	const summary = "Some measurements were damaged, and are left out."
	r.warnings = append(r.warnings, model.Warning{File: file, Text: text})
	if !slices.Contains(r.partial, summary) {
		r.partial = append(r.partial, summary)
	}
}

// findProcesses orders them by rank. Those that no launcher gave one follow the others, in order of their start.
func (r *reader) findProcesses() (processes []*process, err error) {
	entries, err := fs.ReadDir(r.files, ".")
	if err != nil {
		return nil, err
	}
	var unranked int32
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".timers") {
			continue
		}
		h, err := r.headerOf(entry.Name())
		if err != nil {
			r.warnDamaged(entry.Name(), "This process is left out: "+err.Error()+".")
			continue
		}
		processes = append(processes, &process{header: h, file: entry.Name(), rank: int32(h.Rank), counters: r.profile.addCounters(h)})
		unranked = max(unranked, int32(h.Rank+1), int32(max(h.Ranks, 0)))
	}
	slices.SortStableFunc(processes, func(a, b *process) int {
		// A rank's own process comes before the children that it forked.
		return cmp.Or(cmp.Compare(uint32(a.rank), uint32(b.rank)), cmp.Compare(b.Ranks, a.Ranks), cmp.Compare(a.Epoch+a.Began, b.Epoch+b.Began))
	})
	byPID := map[int64]*process{}
	for _, p := range processes {
		if other := byPID[p.PID]; other != nil && p.isWithin(other) {
			p.rank = other.rank
			r.warn("A library keeps its own copy of the runtime, so its timers appear as further threads, and their time also counts " +
				"in their callers. Add perfloom_* to the global symbols of its version script, or link it statically.")
			continue
		}
		if byPID[p.PID] = p; p.rank < 0 {
			p.rank, unranked = unranked, unranked+1
		}
	}
	return processes, nil
}

// isWithin tells a second runtime in one process from a program that took its place through exec, or got its number later.
func (p *process) isWithin(other *process) bool {
	began := p.Epoch + p.Began
	return p.Host == other.Host && (p.Rank < 0 || p.Rank == other.Rank) && other.Epoch+other.Began < began && began < other.Epoch+other.Exited
}

func (r *reader) headerOf(name string) (*header, error) {
	file, err := r.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readHeader(file)
}

func (r *reader) addProcess(p *process) {
	content, err := fs.ReadFile(r.files, p.file)
	if err != nil {
		r.warnDamaged(p.file, "This process is left out: "+err.Error()+".")
		return
	}
	streams, isWhole := readStreams(p.header, content)
	end := p.Began
	if p.isDuring(p.Exited) && p.Error == 0 {
		end = p.Exited
	}
	for _, s := range streams {
		end = max(end, s.last)
	}

	// The main thread is the first, even if it ran no timer. The kernel numbers the others as they are created.
	slices.SortStableFunc(streams, func(a, b *stream) int { return cmp.Compare(uint32(a.tid-p.PID), uint32(b.tid-p.PID)) })
	first := r.threads[p.rank]
	id, tid := model.Thread{Rank: p.rank, Thread: first}, p.PID
	if first > 0 {
		id.Name = "another process"
	}
	for _, s := range streams {
		if s.tid != tid {
			id.Thread, tid = id.Thread+1, s.tid
		}
		if s.hasNode(int64(s.current)) {
			s.nodes[s.current].exclusive += end - s.last
		}
		r.profile.addStream(s, id, p.counters)
		isWhole = r.timeline.addStream(p.header, s, id, end) && isWhole
		if len(s.nodes) > 1 {
			r.threads[p.rank] = id.Thread + 1
		}
	}
	if !isWhole {
		r.warnDamaged(p.file, fmt.Sprintf("The measurements of rank %d are damaged or cut short, and only a part is used.", p.rank))
	}
	for note := range strings.SplitSeq(string(p.Notes[:]), "\x00") {
		if note != "" {
			r.warn(strings.ToValidUTF8(note, "\uFFFD"))
		}
	}
}

// readStreams returns the threads that measured anything.
func readStreams(h *header, content []byte) (streams []*stream, isWhole bool) {
	threads, isWhole := splitChunks(h, content)
	for _, chunks := range threads {
		s, ok := readStream(h, chunks)
		if isWhole = isWhole && ok; s != nil && (len(s.nodes) > 1 || len(s.events) > 0) {
			streams = append(streams, s)
		}
	}
	return streams, isWhole
}

func (r *reader) sayWhatIsMissing(processes []*process) {
	var unfinished, failed []*process
	var ranks int64
	present := map[int64]bool{}
	for _, p := range processes {
		if p.Error != 0 {
			failed = append(failed, p)
		} else if p.Exited == 0 {
			unfinished = append(unfinished, p)
		}
		if ranks = max(ranks, p.Ranks); p.Rank >= 0 {
			present[p.Rank] = true
		}
	}
	if len(unfinished) > 0 {
		r.warnPartial(subject(unfinished) + " did not reach a normal exit (a crash, a kill, _exit or exec). All is kept up to the last start or stop of a timer.")
	}
	if len(failed) > 0 {
		r.warnPartial(fmt.Sprintf("%s ran on unmeasured after an error: %v.", subject(failed), syscall.Errno(failed[0].Error)))
	}
	if missing := ranks - int64(len(present)); missing > 0 {
		r.warnPartial(fmt.Sprintf("%d of %d ranks left no measurements. All nodes must see the folder that they are written to.", missing, ranks))
	}
	if r.timeline.isCut() {
		r.warnPartial("The timeline ends early, where a process reached the size limit. The profile covers the whole run.")
	}
}

func subject(processes []*process) string {
	if len(processes) == 1 {
		return fmt.Sprintf("A process of rank %d", processes[0].rank)
	}
	return fmt.Sprintf("%d processes, the first of rank %d,", len(processes), processes[0].rank)
}

func (r *reader) sayWhatIsInexact(p *model.Profile) {
	throttled := slices.DeleteFunc(slices.Clone(p.Regions), func(region model.Region) bool { return !region.Throttled })
	if len(throttled) > 0 {
		which := " was"
		if len(throttled) > 1 {
			which = " and " + words.Number(len(throttled)-1) + " more were"
		}
		r.warn(words.Names(throttled[0].Name) + which + " throttled, being tiny and frequent: later calls are not counted, and their time lies with their callers.")
	}
	if p.RoundedSizes {
		r.warn("A call had too many distinct sizes, so later ones are rounded down to a power of two. PERFLOOM_SIZES raises the limit.")
	}
}
