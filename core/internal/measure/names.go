package measure

import "strings"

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
