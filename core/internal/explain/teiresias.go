package explain

// Package teiresias finds its patterns by a faster search that has no steps worth showing. This is the
// method as Rigoutsos and Floratos give it and Zhao et al. retell it: a scan, then convolution.
//
// Patterns grow to the right only, so each is reached once. One is dropped as soon as a symbol to its
// left or in a wildcard would cost it no occurrence, since that then holds for all that grow from it.

import (
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
)

const maxSteps = 1000

type patternWalk struct {
	Sequences  [][]string    `json:"sequences"`
	Elementary []pattern     `json:"elementary"` // in the order found
	Maximal    []pattern     `json:"maximal"`
	Steps      []patternStep `json:"steps"`

	l, w, k int
}

type patternStep struct {
	Phase      string       `json:"phase"`
	Text       string       `json:"text"`
	Rows       []patternRow `json:"rows,omitempty"`
	Marked     int          `json:"marked"`     // the row to mark in the sequences
	Elementary int          `json:"elementary"` // how many are known after this step
	Maximal    int          `json:"maximal"`
}

type patternRow struct {
	pattern
	Shift   int    `json:"shift"` // lines it up with the other rows
	Verdict string `json:"verdict"`
	Note    string `json:"note"`
}

// The verdicts. A row with none is only there to explain another.
const (
	kept    = "kept"
	dropped = "dropped"
)

const (
	scanPhase        = "Scan"
	convolutionPhase = "Convolution"
	resultPhase      = "Result"
)

func walkTeiresias(f form) (*patternWalk, error) {
	t := &patternWalk{Elementary: []pattern{}, Maximal: []pattern{}}
	text, err := f.input()
	if err != nil {
		return nil, err
	}
	if t.Sequences, err = parseSequences(text); err != nil {
		return nil, err
	}
	if t.l, err = f.number(lField); err != nil {
		return nil, err
	}
	if t.w, err = f.number(wField); err != nil {
		return nil, err
	}
	if t.k, err = f.number(kField); err != nil {
		return nil, err
	}
	if t.w < t.l {
		return nil, fmt.Errorf("%d symbols do not fit in %d positions. W must be at least L", t.l, t.w)
	}
	t.scan()
	t.convolveAll()
	t.conclude()
	if t.tooLong() {
		return nil, fmt.Errorf("this takes more than %d steps, which is the limit. Raise K, bring W closer to L, or shorten the input", maxSteps)
	}
	return t, nil
}

func (t *patternWalk) tooLong() bool { return len(t.Steps) > maxSteps }

func (t *patternWalk) step(phase, text string, marked int, rows ...patternRow) {
	t.Steps = append(t.Steps, patternStep{phase, text, rows, marked, len(t.Elementary), len(t.Maximal)})
}

// scan grows the frequent symbols, a symbol at a time, into the elementary patterns.
func (t *patternWalk) scan() {
	nothing := pattern{}
	for i, sequence := range t.Sequences {
		for j := range sequence {
			nothing.Places = append(nothing.Places, place{i, j})
		}
	}
	rows, queue := t.sift(t.extensions(nothing, 0))
	t.step(scanPhase, fmt.Sprintf("The scan starts by counting each symbol. A pattern's support is how often it occurs, and only those with a support of K = %d or more are kept: here %d of %d.",
		t.k, len(queue), len(rows)), firstKept(rows), rows...)

	for ; len(queue) > 0 && !t.tooLong(); queue = queue[1:] {
		p := queue[0]
		missing := t.l - len(p.columns())
		var candidates []pattern
		for gap := 0; len(p.Symbols)+gap+missing <= t.w; gap++ {
			candidates = append(candidates, t.extensions(p, gap)...)
		}
		rows, frequent := t.sift(candidates)
		text := fmt.Sprintf("Add to %s each symbol that follows it closely enough for W = %d. ", p, t.w)
		switch {
		case len(frequent) == 0:
			text += fmt.Sprintf("None does so K = %d times, so nothing grows from it.", t.k)
		case missing == 1:
			t.Elementary = append(t.Elementary, frequent...)
			text += fmt.Sprintf("With L = %d symbols and enough support, that gives %s: %s.", t.l, measure.Plural(len(frequent), "elementary pattern"), list(frequent))
		default:
			queue = append(queue, frequent...)
			text += fmt.Sprintf("Keep %s to grow further.", list(frequent))
		}
		rows = slices.Insert(rows, 0, patternRow{pattern: p, Note: "in hand"})
		t.step(scanPhase, text, firstKept(rows), rows...)
	}
}

func firstKept(rows []patternRow) int {
	return max(0, slices.IndexFunc(rows, func(r patternRow) bool { return r.Verdict == kept }))
}

func list(patterns []pattern) string {
	names := make([]string, len(patterns))
	for i, p := range patterns {
		names[i] = p.String()
	}
	return measure.List(names, len(names))
}

// extensions returns p followed by gap wildcards and each symbol that stands there.
func (t *patternWalk) extensions(p pattern, gap int) (longer []pattern) {
	for _, at := range p.Places {
		sequence, column := t.Sequences[at[0]], at[1]+len(p.Symbols)+gap
		if column >= len(sequence) {
			continue
		}
		symbols := slices.Concat(p.Symbols, slices.Repeat([]string{wildcard}, gap), sequence[column:column+1])
		i := slices.IndexFunc(longer, func(q pattern) bool { return slices.Equal(q.Symbols, symbols) })
		if i < 0 {
			i, longer = len(longer), append(longer, pattern{Symbols: symbols})
		}
		longer[i].Places = append(longer[i].Places, at)
	}
	return longer
}

func (t *patternWalk) sift(candidates []pattern) (rows []patternRow, frequent []pattern) {
	for _, p := range candidates {
		row := patternRow{pattern: p, Verdict: dropped, Note: "support below K"}
		if p.support() >= t.k {
			frequent, row.Verdict, row.Note = append(frequent, p), kept, ""
		}
		rows = append(rows, row)
	}
	return rows, frequent
}

func (t *patternWalk) convolveAll() {
	if len(t.Elementary) == 0 {
		return
	}
	t.step(convolutionPhase, fmt.Sprintf("The scan found %s. Convolution joins two patterns when the suffix of one, its last %s, is the prefix of the other. The joined pattern occurs where both do, in line.",
		measure.Plural(len(t.Elementary), "elementary pattern"), measure.Plural(t.l-1, "symbol")), 0)
	for _, p := range t.Elementary {
		if t.tooLong() {
			return
		}
		if fuller, shift, why := t.fuller(p); why != "" {
			t.step(convolutionPhase, fmt.Sprintf("Take %s and drop it: %s, so it is only a part of %s.", p, why, fuller), 0,
				patternRow{p, shift, dropped, "not maximal"}, patternRow{pattern: fuller, Note: "says more, and occurs as often"})
			continue
		}
		t.step(convolutionPhase, fmt.Sprintf("Take %s, which occurs %s, and look for elementary patterns that start with its suffix %s.", p, times(p.support()), spell(p.suffix(t.l-1))), 0,
			patternRow{pattern: p, Note: "in hand"})
		t.grow(p)
	}
}

// fuller looks for a pattern with the support of p and one more symbol, in a wildcard or to the left.
// It returns where p stands in it, and an empty reason if there is none.
func (t *patternWalk) fuller(p pattern) (fuller pattern, shift int, why string) {
	for column, symbol := range p.Symbols {
		if symbol != wildcard {
			continue
		}
		if fills := t.extensions(pattern{p.Symbols[:column], p.Places}, 0); len(fills) == 1 {
			fuller = pattern{slices.Concat(fills[0].Symbols, p.Symbols[column+1:]), p.Places}
			return fuller, 0, "every occurrence has " + spell(fills[0].Symbols[column:]) + " in place of a wildcard"
		}
	}
	for _, left := range t.Elementary {
		if joined, shift, ok := convolve(left, p, t.l-1); ok && joined.support() == p.support() {
			return joined, shift, "joining " + left.String() + " on its left loses no occurrence"
		}
	}
	return pattern{}, 0, ""
}

// grow joins p with each elementary pattern that fits, depth first, and then says whether p is maximal.
func (t *patternWalk) grow(p pattern) {
	maximal, tried := true, false
	for _, right := range t.Elementary {
		joined, shift, ok := convolve(p, right, t.l-1)
		if !ok || t.tooLong() {
			continue
		}
		tried, maximal = true, maximal && joined.support() < p.support()
		if t.join(p, right, joined, shift) {
			t.grow(joined)
		}
	}
	if !maximal {
		return
	}
	why := "No elementary pattern starts with its suffix"
	if tried {
		why = "Every join lost an occurrence"
	}
	t.Maximal = append(t.Maximal, p)
	t.step(convolutionPhase, fmt.Sprintf("%s is maximal. %s, and no other symbol can be added without losing one of its %d occurrences.", p, why, p.support()), 0,
		patternRow{pattern: p, Verdict: kept, Note: "maximal"})
}

// join records one convolution, and reports whether its result is kept.
func (t *patternWalk) join(left, right, joined pattern, shift int) bool {
	text := fmt.Sprintf("Join %s and %s on %s. The result occurs %s", left, right, spell(right.prefix(t.l-1)), times(joined.support()))
	hand, result := patternRow{pattern: left, Note: "in hand"}, patternRow{pattern: joined, Verdict: dropped}
	if joined.support() < t.k {
		text += fmt.Sprintf(", which is below K = %d, so drop it.", t.k)
		result.Note = "support below K"
	} else if _, _, why := t.fuller(joined); why != "" {
		text += ", but drop it: " + why + "."
		result.Note = "not maximal"
	} else if joined.support() == left.support() {
		text += fmt.Sprintf(", just as often as %s, so it takes that pattern's place.", left)
		hand.Verdict, hand.Note, result.Verdict, result.Note = dropped, "not maximal", kept, "grows next"
	} else {
		text += fmt.Sprintf(", which is enough. It grows next, and then we return to %s, which occurs more often.", left)
		result.Verdict, result.Note = kept, "grows next"
	}
	t.step(convolutionPhase, text, 2, hand, patternRow{pattern: right, Shift: shift, Note: "elementary"}, result)
	return result.Verdict == kept
}

func (t *patternWalk) conclude() {
	if len(t.Maximal) == 0 {
		t.step(resultPhase, fmt.Sprintf("No %d symbols within %d positions occur %s, so there are no patterns. Lower L or K, or raise W.", t.l, t.w, times(t.k)), 0)
		return
	}
	var rows []patternRow
	for _, p := range t.Maximal {
		rows = append(rows, patternRow{pattern: p, Verdict: kept, Note: "maximal"})
	}
	t.step(resultPhase, fmt.Sprintf("Done: %s from %s. Any other pattern that meets L, W and K is a part of a maximal one that occurs just as often.",
		measure.Plural(len(t.Maximal), "maximal pattern"), measure.Plural(len(t.Elementary), "elementary one")), 0, rows...)
}
