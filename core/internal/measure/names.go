package measure

import (
	"slices"
	"strings"
)

// Names lists up to most of the user's names: "`a`, `b` and 3 more".
func Names(names []string, most int) string {
	return NamesOf(names, most, func(name string) string { return name })
}

// NamesOf is [Names] for anything that has a name.
func NamesOf[T any](items []T, most int, nameOf func(T) string) string {
	var marked []string
	for _, item := range items[:min(most, len(items))] {
		marked = append(marked, Name(nameOf(item)))
	}
	if len(items) > most {
		return strings.Join(marked, ", ") + " and " + Count(len(items)-most) + " more"
	}
	return strings.Join(marked, ", ")
}

// List joins the first words of so many: "a, b and c", or "a, b and 5 more".
func List(words []string, total int) string {
	if more := total - len(words); more > 0 {
		words = append(slices.Clip(words), Count(more)+" more")
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// OrMissing returns text as the cell of a table, which is missing if the text is empty.
func OrMissing(text string) any {
	if text == "" {
		return nil
	}
	return text
}
