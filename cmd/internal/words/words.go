// Package words writes counts, users' names and command lines into messages.
package words

import (
	"fmt"
	"strings"
)

// An Integer is any type that a count comes in.
type Integer interface{ ~int | ~int64 | ~uint64 }

// Number writes a count with commas between the thousands.
func Number[N Integer](n N) string {
	digits := fmt.Sprint(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes a number of things, as in "1 run" and "5,000 accesses".
func Count[N Integer](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Names lists users' names between backticks, where sharing can mask them. A long list is cut short.
func Names(names ...string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, "`"+strings.ReplaceAll(name, "`", "'")+"`")
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += " and " + Number(len(names)-most) + " more"
	}
	return list
}

// Shell writes a command so that a POSIX shell reads the same words.
func Shell(command ...string) string {
	isSpecial := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'\\$`*?[]{}()<>|&;#~!", r) }
	quoted := make([]string, len(command))
	for i, word := range command {
		if quoted[i] = word; word == "" || strings.ContainsFunc(word, isSpecial) || i == 0 && strings.Contains(word, "=") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
