package patterns

import (
	"slices"
	"strings"
)

// maxMatched bounds the work for each position of the trace.
const maxMatched = 256

// Match finds a pattern as the patterns table writes it, and marks the rows of the sample on which one of
// its literals stands. Of a pattern that ends in "…" it finds the part that is written.
func (t *Text) Match(written string, mark func(row uint32)) {
	words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(written), "…"))
	words = words[:min(len(words), maxMatched)]
	type literal struct {
		offset int
		symbol uint32
	}
	known := map[string]uint32{}
	for index := range uint32(len(t.symbols)) {
		if word := t.Spell(index); slices.Contains(words, word) {
			known[word] = index
		}
	}
	var literals []literal
	for offset, word := range words {
		symbol, occurs := known[word]
		switch {
		case occurs:
			literals = append(literals, literal{offset, symbol})
		case word != ".":
			return
		}
	}
	if len(literals) == 0 {
		return
	}
	span := literals[len(literals)-1].offset + 1
	for i, sequence := range t.Sequences {
		for start := range len(sequence) - span + 1 {
			if !slices.ContainsFunc(literals, func(l literal) bool { return sequence[start+l.offset] != l.symbol }) {
				for _, l := range literals {
					mark(t.Rows[i][start+l.offset])
				}
			}
		}
	}
}
