package patterns

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
)

// Describe says in a few words what a pattern is, however long it may be.
func (t *Text) Describe(p Pattern) string {
	var text string
	switch symbols := t.Distinct(p); t.Alphabet {
	case Delta:
		text = describeDeltas(t, p, symbols)
	case Stride:
		text = describeStrides(t, p)
	default:
		text = describePlaces(t, p, symbols)
	}
	if p.Cut {
		text += " (cut short)"
	}
	return text
}

func describePlaces(t *Text, p Pattern, symbols []Symbol) string {
	noun, first := string(t.Alphabet), measure.Address(symbols[0].Value)
	if len(symbols) == 1 {
		return noun + " " + first + rhythm(p)
	}
	places := measure.Plural(len(symbols), noun)
	if step, regular := progression(symbols); regular {
		return fmt.Sprintf("%s from %s in steps of %d B", places, first, step)
	}
	if index, dominant := dominantLiteral(p); dominant {
		return places + ", nearly always " + t.Spell(index)
	}
	if t.Alphabet == Address {
		places += " in " + measure.Plural(countLines(symbols), "line")
	}
	if len(symbols) < p.Len() {
		return places + ", reused, from " + first
	}
	return places + ", from " + first
}

// dominantLiteral returns the symbol that makes up nine in ten of a pattern's literals, if one does.
func dominantLiteral(p Pattern) (index uint32, found bool) {
	uses, needed := map[uint32]int{}, p.Len()-p.Len()/10
	for _, index := range p.Literals() {
		if uses[index]++; uses[index] == needed {
			return index, true
		}
	}
	return 0, false
}

// progression reports whether three or more symbols are evenly spaced, and by how much.
func progression(symbols []Symbol) (step int64, regular bool) {
	step = symbols[1].Step() - symbols[0].Step()
	for i := 2; i < len(symbols); i++ {
		if symbols[i].Step()-symbols[i-1].Step() != step {
			return 0, false
		}
	}
	return step, len(symbols) > 2
}

func countLines(symbols []Symbol) int {
	lines := map[uint64]bool{}
	for _, s := range symbols {
		lines[s.Value/lineBytes] = true
	}
	return len(lines)
}

// rhythm describes a pattern of one symbol.
func rhythm(p Pattern) string {
	times := ", " + measure.Plural(p.Len(), "time")
	period, next := (p.Span()-1)/(p.Len()-1), 0
	for offset := range p.Literals() {
		if offset != next {
			return times + " in " + measure.Count(p.Span())
		}
		next += period
	}
	if period == 1 {
		return times + " in a row"
	}
	return fmt.Sprintf("%s, %d apart", times, period)
}

func describeDeltas(t *Text, p Pattern, symbols []Symbol) string {
	if len(symbols) == 1 {
		return fmt.Sprintf("step %d B%s", symbols[0].Step(), rhythm(p))
	}
	uses := map[int64]int{}
	for _, index := range p.Literals() {
		uses[t.symbol(index).Step()]++
	}
	return measure.Plural(p.Len(), "step") + " of " + listSteps(uses)
}

func describeStrides(t *Text, p Pattern) string {
	instructions, uses := map[uint64]bool{}, map[int64]int{}
	for _, index := range p.Literals() {
		s := t.symbol(index)
		if instructions[s.PC] = true; s.Step() != noStep {
			uses[s.Step()]++
		}
	}
	lowest := t.instruction(slices.Min(slices.Collect(maps.Keys(instructions))))
	who := fmt.Sprintf("%s from %s", measure.Plural(len(instructions), "instruction"), lowest)
	if len(instructions) == 1 {
		who = "instruction " + lowest
	}
	switch len(uses) {
	case 0:
		return who + ", first run"
	case 1:
		return who + ", stride " + listSteps(uses)
	}
	return who + ", strides " + listSteps(uses)
}

// listSteps names the most used steps: "8 and -24 B", or "8, 0, 64 B and 5 more".
func listSteps(uses map[int64]int) string {
	const mostSteps, mostDigits = 3, 14
	steps := slices.SortedFunc(maps.Keys(uses), func(a, b int64) int {
		return cmp.Or(cmp.Compare(uses[b], uses[a]), cmp.Compare(max(a, -a), max(b, -b)), cmp.Compare(b, a))
	})
	var words []string
	digits := 0
	for _, step := range steps[:min(len(steps), mostSteps)] {
		word := fmt.Sprint(step)
		if digits += len(word); digits > mostDigits && len(words) > 0 {
			break
		}
		words = append(words, word)
	}
	words[len(words)-1] += " B"
	return measure.List(words, len(steps))
}
