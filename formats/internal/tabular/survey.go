package tabular

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// maxRenumbered bounds the threads of a trace whose ids must be renumbered.
const maxRenumbered = 1 << 16

var (
	// errRestart ends a survey that has learnt something which changes the rows before.
	// Each such fact is learnt once.
	errRestart = errors.New("restart the survey")
	errEnough  = errors.New("seen enough")
)

func newRows(ctx context.Context, sheet *Sheet, b binding) (*rows, error) {
	r := &rows{sheet: sheet, binding: b, spelling: spelling{decimal: sheet.Decimal}}
	if err := r.settleL(ctx); err != nil {
		return nil, err
	}
	for {
		if err := r.survey(ctx); !errors.Is(err, errRestart) {
			return r, err
		}
	}
}

// settleL decides from the first rows whether L is the lock of R, W, L or the load of L, S, M.
func (r *rows) settleL(ctx context.Context) error {
	if !r.binding.has(roleOp) || r.binding.has(roleHome) || r.sheet.Header != nil || r.typeOf(roleOp) != Text && r.typeOf(roleOp) != Untyped {
		return nil
	}
	seen := map[string]bool{}
	request := Request{Column: r.binding[roleOp], Parse: func(cell []byte) (uint64, State) {
		seen[looseLabel(scan.Clean(cell))] = true
		return 0, Present
	}}
	for _, part := range r.sheet.Parts {
		if err := part.Scan(ctx, []Request{request}, nil, func(*Block) error { return errEnough }); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	r.spelling.lIsLoad = (seen["l"] || seen["s"]) && !seen["r"] && !seen["read"] && !seen["load"]
	return nil
}

func (r *rows) survey(ctx context.Context) error {
	r.parts = make([]partSummary, len(r.sheet.Parts))
	r.notes = make([][numRoles + 1]*input.Notes, len(r.sheet.Parts))
	r.warnings = nil
	var parsers []*cellParser
	var before int64
	for i := range r.parts {
		var ok bool
		if r.parts[i], ok = r.summaryFromStats(r.sheet.Parts[i]); !ok {
			p := r.newPass(i, func(role) bool { return true }, false)
			if err := p.summarise(ctx, &r.parts[i]); err != nil {
				return err
			}
			for _, ro := range p.read {
				p.parsers[ro].examples = nil
				parsers = append(parsers, p.parsers[ro])
			}
		}
		r.parts[i].before = before
		before += r.parts[i].kept
	}
	if r.threads != nil {
		r.warn("the values of " + input.Quote(r.nameOf(roleThread)) + " do not fit in 31 bits, so its " +
			input.Count(int64(len(r.threads)), "id") + " were numbered from 0 in order of appearance")
	}
	r.warnOfRareHex(parsers)
	return r.settleDecimal(parsers)
}

func (r *rows) warn(text string) {
	r.warnings = append(r.warnings, model.Warning{File: r.sheet.Name, Text: text})
}

func (r *rows) summaryFromStats(part Part) (partSummary, bool) {
	summary := partSummary{kept: part.Rows}
	if part.Stats == nil || r.threads != nil {
		return summary, false
	}
	for ro := range numRoles {
		if !r.binding.has(ro) {
			continue
		}
		stats, limit := part.Stats[r.binding[ro]], r.limit(ro)
		if ro == roleThread {
			limit = math.MaxInt32
		}
		switch isText := r.typeOf(ro) == Text || r.typeOf(ro) == Untyped; {
		case isText && ro != roleOp:
			return summary, false
		case roles[ro].optional:
		case !stats.Complete, limit < math.MaxUint64 && (!stats.Bounded || uint64(stats.Max) > limit):
			return summary, false
		case ro == roleSeq:
			summary.firstSeq, summary.lastSeq = stats.Min, stats.Max
		}
	}
	return summary, true
}

func (p *pass) summarise(ctx context.Context, summary *partSummary) error {
	*summary = partSummary{firstSeq: math.MaxInt64}
	err := p.run(ctx, func(n int, values *columns) error {
		if p.learntHex() {
			return errRestart
		}
		if summary.kept += int64(n); p.binding.has(roleCount) {
			if err := p.checkCounts(summary.kept); err != nil {
				return err
			}
		}
		if seqs := values[roleSeq]; seqs != nil {
			summary.firstSeq = min(summary.firstSeq, int64(slices.Min(seqs)))
			summary.lastSeq = max(summary.lastSeq, int64(slices.Max(seqs)))
		}
		return p.numberThreads(values[roleThread])
	})
	if err == nil && p.learntHex() {
		return errRestart
	}
	summary.skipped = p.skipped
	p.keepNotes()
	return err
}

func (p *pass) learntHex() (learnt bool) {
	for _, ro := range p.read {
		if p.parsers[ro].bareHex > 0 && !p.spelling.hex[ro] {
			p.spelling.hex[ro], learnt = true, true
		}
	}
	if learnt {
		p.threads = nil
	}
	return learnt
}

func (r *rows) numberThreads(ids []uint64) error {
	if r.threads == nil {
		if union(ids) <= math.MaxInt32 {
			return nil
		}
		r.threads = map[uint64]uint64{}
		return errRestart
	}
	for _, id := range ids {
		if _, ok := r.threads[id]; !ok {
			r.threads[id] = uint64(len(r.threads))
		}
	}
	if len(r.threads) > maxRenumbered {
		return input.TooLarge(r.sheet.Name, "", "column "+input.Quote(r.nameOf(roleThread))+" has over "+input.Count(maxRenumbered, "different id")+", some beyond 31 bits", "Check that it holds threads, and number them from 0.")
	}
	return nil
}

// warnOfRareHex speaks up when a stray word may have turned a decimal column into hex.
func (r *rows) warnOfRareHex(parsers []*cellParser) {
	var sums [numRoles]cellParser
	for _, p := range parsers {
		sum := &sums[p.role]
		sum.bareDigits, sum.bareHex = sum.bareDigits+p.bareDigits, sum.bareHex+p.bareHex
		if sum.hexExample == "" {
			sum.hexExample = p.hexExample
		}
	}
	for ro, sum := range sums {
		if sum.bareHex > 0 && (sum.bareHex*10 < sum.bareDigits || !strings.ContainsAny(sum.hexExample, "0123456789")) {
			r.warn("read all of " + input.Quote(r.nameOf(role(ro))) + " as hex, because of the letters in " +
				input.Count(sum.bareHex, "value") + " such as " + input.Quote(sum.hexExample))
		}
	}
}

// settleDecimal decides what 1,024 or 8.000 means, if there was such a value.
func (r *rows) settleDecimal(parsers []*cellParser) error {
	var all marks
	var doubter *cellParser
	wholeIfGrouped := false
	for _, p := range parsers {
		all.point, all.comma = all.point || p.marks.point, all.comma || p.marks.comma
		if p.marks.doubt != 0 && doubter == nil {
			doubter = p
		}
		wholeIfGrouped = wholeIfGrouped || p.wholeIfGrouped && p.marks.doubt == doubter.marks.doubt
	}
	switch {
	case doubter == nil:
		return nil
	case all.shown() != 0:
		r.spelling.decimal = all.shown()
	case doubter.marks.doubt == r.sheet.LikelyDecimal && !wholeIfGrouped:
		r.spelling.decimal = r.sheet.LikelyDecimal
	case doubter.marks.doubt != r.sheet.LikelyDecimal && wholeIfGrouped:
		r.spelling.decimal = otherMark(doubter.marks.doubt)
	default:
		return doubter.marks.ambiguity(r.sheet.Name, "", r.nameOf(doubter.role))
	}
	r.threads = nil
	return errRestart
}

func (r *rows) totals() (kept, skipped int64) {
	for _, part := range r.parts {
		kept, skipped = kept+part.kept, skipped+part.skipped
	}
	return kept, skipped
}
