package recorder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

// MemoryOptions bound a trace of memory accesses.
type MemoryOptions struct {
	Sample int64 // each thread keeps one burst in this many; 1 keeps all
	Burst  int64 // accesses
	Stack  bool  // keep the accesses to stacks
}

func (r *Recording) prepareMemory() (err error) {
	o := r.options
	settings := spoolHeader{Limit: uint64(o.MaxSize), Burst: uint64(o.Burst), Gap: uint64(o.Burst * (o.Sample - 1))}
	if kernelTrustsTSC() {
		settings.UseTSC = 1
	}
	if o.Stack {
		settings.WithStack = 1
	}
	r.spool, err = createSpool(filepath.Join(r.folder, "memory"), settings)
	return err
}

// kernelTrustsTSC reports whether the processors' cycle counters agree with each other.
func kernelTrustsTSC() bool {
	clock, err := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	return err == nil && strings.TrimSpace(string(clock)) == "tsc"
}

// readMemory returns nil if the program has no memory tracer. One pass merges the threads by time to find the
// data and code that need names, and the trial's source repeats that merge for whoever writes it out.
func (r *Recording) readMemory(ctx context.Context) (*model.Trial, []model.Warning, error) {
	if err := r.spool.index(); err != nil {
		return nil, nil, err
	}
	if h := r.spool.header; h.Owner == 0 && h.OtherVersions == 0 {
		return nil, nil, nil
	}
	s, err := surveySpool(ctx, r.spool)
	if err != nil {
		return nil, nil, err
	}
	if s.accesses == 0 {
		return nil, nil, r.whyEmpty()
	}
	trace := &model.Accesses{Fields: tracedFields, Source: source{r.spool, s.accesses}, ThreadNodes: map[int32]int32{}, Objects: s.objects()}
	for _, thread := range r.spool.threads {
		trace.ThreadNodes[thread.id] = thread.node
	}
	meta := model.Metadata{
		metaExecutable:     s.executable,
		model.MetaPageSize: strconv.Itoa(os.Getpagesize()),
		model.MetaPartial:  strings.Join(r.gaps(), " "),
	}
	if cores := r.spool.header.Cores; cores > 0 {
		meta[model.MetaCores] = strconv.FormatUint(cores, 10)
	}
	trace.Code, meta[model.MetaCompiler] = s.code()
	return &model.Trial{Meta: meta, Accesses: trace}, append(s.warnings, r.omissions(s)...), nil
}

func (r *Recording) whyEmpty() error {
	const rebuild = `Compile and link it with "perfloom cc --memory", as in: make CC="perfloom cc --memory gcc"`
	switch h, name := r.spool.header, r.command[0]; {
	case h.Owner == 0:
		return fmt.Errorf("%s was built by another version of perfloom, so nothing was recorded. %s", name, rebuild)
	case h.Error != 0:
		return fmt.Errorf("%s could not write to %s: %w. --spool can name another place", name, filepath.Dir(r.folder), syscall.Errno(h.Error))
	case r.options.Stack:
		return fmt.Errorf("%s %s before its instrumented code accessed any memory, so there is no trace", name, r.Exit)
	default:
		return fmt.Errorf("%s %s before its instrumented code accessed anything but the stack, so there is no trace. "+
			"If its arrays are local variables, add --stack", name, r.Exit)
	}
}

// gaps says, in sentences, how the trace falls short of the whole run.
func (r *Recording) gaps() []string {
	var gaps []string
	h := r.spool.header
	if o := r.options; o.Sample > 1 {
		gaps = append(gaps, fmt.Sprintf("The trace is sampled: each thread kept %s out of every %s.", words.Count(o.Burst, "consecutive access"), words.Number(o.Burst*o.Sample)))
	}
	if h.Full != 0 {
		gaps = append(gaps, "The trace stops where it reached the size limit, before the end of the run.")
	}
	if h.Error != 0 {
		gaps = append(gaps, fmt.Sprintf("The trace stops where its temporary file could not grow (%v), before the end of the run.", syscall.Errno(h.Error)))
	}
	if h.Dropped > 0 {
		gaps = append(gaps, fmt.Sprintf("The trace lacks %s, because signal handlers interrupted the tracer.", words.Count(h.Dropped, "event")))
	}
	// A shell or launcher in between turns a signal into a status.
	if r.Exit.Signal != 0 || h.Finished == 0 && r.Exit.Status != 0 {
		gaps = append(gaps, r.cutShort())
	}
	return gaps
}

func (r *Recording) omissions(s *survey) []model.Warning {
	h, texts := r.spool.header, r.gaps()
	if h.Full != 0 {
		texts = append(texts, "To cover more of the run, raise --max-size or use --sample.")
	}
	if h.SharedStack != 0 {
		texts = append(texts, "Threads wrote often to the main thread's local variables, which are not recorded. "+
			"To see whether they share cache lines, add --stack.")
	}
	if others := h.OtherProcesses + h.OtherVersions; others > 0 {
		texts = append(texts, fmt.Sprintf("Only the first instrumented process was recorded, and not the %d started or forked after it.", others))
	}
	if h.OtherCopies > 0 {
		texts = append(texts, "Some instrumented code was not recorded: a program that replaced this one through exec, "+
			"or a library that binds its own symbols (-Bsymbolic, or a version script).")
	}
	if s.heap.unnamed > 0 {
		texts = append(texts, fmt.Sprintf("The first %s heap blocks to be accessed are named, and %s more are not.", words.Number(mostBlocks), words.Number(s.heap.unnamed)))
	}
	warnings := make([]model.Warning, len(texts))
	for i, text := range texts {
		warnings[i].Text = text
	}
	return warnings
}
