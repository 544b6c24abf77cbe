package info

import (
	"context"
	"math/bits"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stream"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	pageShift = 12
	lineShift = 6
	// maxPages bounds memory. Past it, pages and lines are reported as unknown.
	maxPages = 1 << 24
)

// totals is what one pass learns about a trace.
type totals struct {
	ops       [model.OpLock + 1]int64
	perThread map[int32]int64
	lines     map[uint64]uint64 // by page, a bit for each line; nil past maxPages

	// recent spares the map most look-ups: it repeats the entries of lines last used.
	recent [1 << 10]struct{ page, lines uint64 }
}

func newTotals() *totals { return &totals{perThread: map[int32]int64{}, lines: map[uint64]uint64{}} }

func (t *totals) Add(b *model.Batch) error {
	for _, op := range b.Op[:b.Len] {
		t.ops[op]++
	}
	for start, end := 0, 0; start < b.Len; start = end {
		for end < b.Len && b.Thread[end] == b.Thread[start] {
			end++
		}
		t.perThread[b.Thread[start]] += int64(end - start)
	}
	if t.lines == nil {
		return nil
	}
	for _, address := range b.Address[:b.Len] {
		page, line := address>>pageShift, uint64(1)<<(address>>lineShift%64)
		if slot := &t.recent[page%uint64(len(t.recent))]; slot.page != page || slot.lines&line == 0 {
			t.lines[page] |= line
			slot.page, slot.lines = page, t.lines[page]
		}
	}
	if len(t.lines) > maxPages {
		t.lines = nil
	}
	return nil
}

func (t *totals) Merge(other *totals) error {
	for op, n := range other.ops {
		t.ops[op] += n
	}
	for thread, n := range other.perThread {
		t.perThread[thread] += n
	}
	if t.lines != nil {
		for page, lines := range other.lines {
			t.lines[page] |= lines
		}
	}
	if other.lines == nil || len(t.lines) > maxPages {
		t.lines = nil
	}
	return nil
}

func describeTrace(ctx context.Context, section *report.Section, in spec.Input) error {
	fields := in.Trial.Accesses.Fields
	t, err := stream.Reduce(ctx, in, "Reading", fields|model.FieldThread|model.FieldOp, newTotals)
	if err != nil {
		return err
	}
	reads, writes := t.ops[model.OpRead], t.ops[model.OpWrite]+t.ops[model.OpLock]
	accesses := reads + writes + t.ops[model.OpUnknown]
	lines := 0
	for _, used := range t.lines {
		lines += bits.OnesCount64(used)
	}

	summary := section.Table("summary")
	summary.Add("threads", len(t.perThread))
	summary.Add("accesses", accesses)
	summary.Add("reads", knownIf(reads+writes > 0, reads))
	summary.Add("writes", knownIf(reads+writes > 0, writes))
	if locks := t.ops[model.OpLock]; locks > 0 {
		summary.Add("atomic_writes", locks)
	}
	summary.Add("pages", knownIf(t.lines != nil, len(t.lines)))
	summary.Add("lines", knownIf(t.lines != nil, lines))
	summary.Add("columns", fields.String())
	if objects := in.Trial.Accesses.Objects; len(objects) > 0 {
		summary.Add("objects", len(objects))
	}

	kind, actor := "A memory trace: ", "thread"
	if fields.Has(model.FieldHome) {
		kind, actor = "A network monitor's records: ", "node"
	}
	if t.lines == nil {
		addHeadline(section, kind+measure.Plural(accesses, "access")+" to over "+measure.Count(maxPages)+" pages.")
	} else {
		addHeadline(section, kind+describeSize(accesses, len(t.perThread), actor, len(t.lines))+
			" ("+measure.Size(lines<<lineShift).String()+" of cache lines).")
	}
	if !fields.Has(model.FieldThread) {
		section.Warnings = append(section.Warnings, model.Warning{
			Text: "This trace does not say which thread made each access. That rules out page placement and finding true or false sharing.",
		})
	}
	describeThreads(section, t.perThread, accesses)
	return nil
}
