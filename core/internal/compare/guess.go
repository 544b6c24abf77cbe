package compare

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/perfloom/perfloom/core/internal/measure"
)

var (
	repeatKey  = regexp.MustCompile(`(?i)^(r|rep|run|repeat|repetition|trial)$`)
	repeatMark = regexp.MustCompile(`(?i)(^|[._ -])(r|rep|run|repeat|repetition|trial)[._=-]?\d+`)
	lastNumber = regexp.MustCompile(`[._ -]?\d+(\.\pL+)*$`)
	digits     = regexp.MustCompile(`\d+`)
)

func withoutRepeat(name string) string { return repeatMark.ReplaceAllString(name, "") }

// guess splits by the first folder or parameter that makes two groups. isOrdered says that the user gave the order.
func (ch chooser) guess(isOrdered bool) choice {
	byName := func(clean func(string) string) []side {
		for depth := range len(folders(slices.MaxFunc(ch.labels, func(a, b string) int { return len(folders(a)) - len(folders(b)) }))) {
			groups := ch.group(func(i int) string {
				if parts := folders(ch.labels[i]); depth < len(parts) {
					return clean(parts[depth])
				}
				return ""
			})
			if len(groups) == 2 {
				return groups
			}
		}
		return nil
	}
	if groups := byName(withoutRepeat); groups != nil {
		return choice{sides: ends(groups, isOrdered), picked: "by name"}
	}
	for _, key := range slices.DeleteFunc(ch.parameters(), repeatKey.MatchString) {
		if groups := ch.group(func(i int) string { return key + "=" + ch.parameter(i, key) }); len(groups) == 2 {
			return choice{sides: ends(groups, isOrdered), picked: "by a parameter"}
		}
	}
	if groups := byName(func(name string) string { return lastNumber.ReplaceAllString(name, "") }); groups != nil {
		return choice{sides: ends(groups, isOrdered), picked: "by name"}
	}
	groups := ch.group(func(i int) string { return withoutRepeat(ch.labels[i]) })
	if len(groups) < 2 {
		groups = ch.group(func(i int) string { return ch.labels[i] })
	}
	if len(groups) < 2 {
		groups = ch.group(func(i int) string { return "trial " + strconv.Itoa(i+1) })
	}
	return choice{sides: ends(groups, isOrdered), picked: "as the first and last of " + measure.Count(len(groups))}
}

// ends returns the groups that seem the oldest and the newest.
func ends(groups []side, isOrdered bool) [2]side {
	if !isOrdered {
		slices.SortStableFunc(groups, func(a, b side) int {
			return cmp.Or(age(a.label)-age(b.label), cmp.Compare(padNumbers(a.label), padNumbers(b.label)))
		})
	}
	return [2]side{groups[0], groups[len(groups)-1]}
}

// padNumbers makes labels sort by the numbers in them.
func padNumbers(label string) string {
	return digits.ReplaceAllStringFunc(label, func(number string) string { return fmt.Sprintf("%020s", number) })
}

// age is negative for a name that suggests the earlier side, and positive for the later. Weak hints count for less:
// "slow" follows "base", but comes before "fixed".
func age(label string) (sum int) {
	for _, word := range strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "base", "baseline", "before", "old", "orig", "original", "ref", "reference", "prev", "previous", "pre", "control":
			sum -= 2
		case "main", "master", "good":
			sum--
		case "slow", "slower", "bad":
			sum++
		case "new", "after", "post", "current", "candidate", "head", "patched", "fixed", "optimized", "optimised", "tuned", "faster", "regressed":
			sum += 2
		}
	}
	return sum
}
