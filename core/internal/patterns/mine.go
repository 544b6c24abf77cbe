package patterns

import (
	"context"
	"iter"

	"github.com/perfloom/perfloom/core/teiresias"
)

// A Pattern has the numbers of its text's symbols as its literals.
type Pattern = teiresias.Pattern[uint32]

// A Search says how to mine.
type Search struct {
	teiresias.Options
	Exact bool
	Count int // unless Exact, how many patterns to pick; 0 means all
}

// Mined is the patterns of one text.
type Mined struct {
	*Text
	*teiresias.Result[uint32]
}

// Mine finds the patterns of a text.
func Mine(ctx context.Context, text *Text, search Search) (m Mined, err error) {
	m.Text = text
	if search.Exact {
		m.Result, err = teiresias.Exact(ctx, text.Sequences, search.Options)
	} else {
		m.Result, err = teiresias.Top(ctx, text.Sequences, search.Count, search.Options)
	}
	return m, err
}

// Distinct returns the different symbols among a pattern's literals, in the order they appear.
func (t *Text) Distinct(p Pattern) []Symbol {
	var symbols []Symbol
	seen := map[uint32]bool{}
	for _, index := range p.Literals() {
		if !seen[index] {
			seen[index], symbols = true, append(symbols, t.symbol(index))
		}
	}
	return symbols
}

// RowsWithin yields, once each, the rows of the sample that lie within an occurrence of the pattern,
// wildcards included. Each slice is from one thread, and must not be changed.
func (t *Text) RowsWithin(p Pattern) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		current, done := -1, 0
		for sequence, start := range p.Occurrences() {
			if sequence != current {
				current, done = sequence, 0
			}
			from := max(start, done)
			if done = start + p.Span(); !yield(t.Rows[sequence][from:done]) {
				return
			}
		}
	}
}
