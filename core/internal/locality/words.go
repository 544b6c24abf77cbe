package locality

import (
	"regexp"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
)

var fortranLine = regexp.MustCompile(`(?i)\.(f|for|ftn|f\d\d):\d+$`)

// axes names the part of a matrix that is contiguous in a source line's language, and the part that is not.
func axes(source string) (along, across string) {
	if fortranLine.MatchString(source) {
		return "column", "row"
	}
	return "row", "column"
}

// at returns " at `hist.c:14`", or nothing for an unknown source.
func at(source string) string {
	if source == "" {
		return ""
	}
	return " at " + measure.Name(source)
}

// subject starts a sentence about some groups: "`a` is", or "`a` and `b` are".
func (s *study) subject(groups []int32) string {
	if len(groups) == 1 {
		return s.groups[groups[0]].phrase() + " is"
	}
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = s.groups[g].phrase()
	}
	return list(names, 4) + " are"
}

// sentence capitalises text, which starts with a word of ours or a backtick.
func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// list writes "a, b and c", in at most so many parts.
func list(items []string, most int) string {
	if len(items) > most {
		return measure.List(items[:most-1], len(items))
	}
	return measure.List(items, len(items))
}
