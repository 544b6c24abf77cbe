package check

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/rulefile"
)

// Readers of the values that a ruleset is made of.

// fields holds a reader for each key that a mapping may have.
type fields map[string]func(*yaml.Node) error

func (f fields) read(n *yaml.Node, what string) error {
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return fault(n, "%s must be pairs of key: value", what)
	}
	seen := map[string]bool{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		typed := n.Content[i]
		key := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(typed.Value))
		if f[key+"s"] != nil {
			key += "s"
		}
		switch {
		case f[key] == nil:
			return fault(typed, "%s has no key %q; its keys are %s", what, typed.Value, strings.Join(slices.Sorted(maps.Keys(f)), ", "))
		case seen[key]:
			return fault(typed, "%s has the key %q twice", what, key)
		}
		seen[key] = true
		if err := f[key](rulefile.Resolved(n.Content[i+1])); err != nil {
			return err
		}
	}
	return nil
}

// scalar makes a reader of one value. want completes "… is not".
func scalar(want string, set func(text string) bool) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		text := strings.TrimSpace(rulefile.Text(n))
		switch {
		case n.Kind != yaml.ScalarNode || n.Tag == "!!null" || text == "":
			return fault(n, "expected %s here", want)
		case !set(text):
			return fault(n, "%q is not %s", text, want)
		}
		return nil
	}
}

// each makes a reader of a list, or of one item without brackets.
func each(item func(*yaml.Node) error) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		switch {
		case n.Tag == "!!null":
			return nil
		case n.Kind != yaml.SequenceNode:
			return item(n)
		case len(n.Content) > maxEntries:
			return fault(n, "a list may have at most %s items", measure.Count(maxEntries))
		}
		for _, child := range n.Content {
			if err := item(rulefile.Resolved(child)); err != nil {
				return err
			}
		}
		return nil
	}
}

func word(into *string) func(*yaml.Node) error {
	return scalar("a text", func(text string) bool { *into = text; return true })
}

func words(into *[]string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		*into = nil
		return each(scalar("a name", func(text string) bool { *into = append(*into, text); return true }))(n)
	}
}

func expressions(into *patterns) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		*into = nil
		return each(scalar("a regular expression, such as '^solve' or 'MPI_.*'", func(text string) bool {
			expression, err := regexp.Compile(text)
			*into = append(*into, pattern{text, expression})
			return err == nil
		}))(n)
	}
}

func number(into **float64, want string, parse func(string) (float64, error)) func(*yaml.Node) error {
	return scalar(want, func(text string) bool {
		value, err := parse(text)
		*into = &value
		return err == nil && value >= 0 && !math.IsInf(value, 0)
	})
}

func plain(text string) (float64, error) { return strconv.ParseFloat(strings.TrimSpace(text), 64) }

// fraction refuses a bare 20, which could be meant as 20% or as 2000%.
func fraction(text string) (float64, error) {
	digits, isPercent := strings.CutSuffix(text, "%")
	value, err := plain(digits)
	if isPercent {
		return value / 100, err
	}
	if value >= 1 {
		return 0, strconv.ErrRange
	}
	return value, err
}

func amount(text string) (float64, error) {
	var duration measure.Duration
	var size measure.Size
	if value, err := plain(strings.TrimSuffix(text, "J")); err == nil {
		return value, nil
	}
	if duration.UnmarshalText([]byte(text)) == nil {
		return float64(duration) / 1e9, nil
	}
	err := size.UnmarshalText([]byte(text))
	return float64(size), err
}

func verdictFrom(least verdict, set func(verdict)) func(*yaml.Node) error {
	return scalar("one of "+strings.Join(verdictNames[least:], ", "), func(text string) bool {
		v := verdict(slices.Index(verdictNames, strings.ToLower(text)))
		set(v)
		return v >= least
	})
}

func date(into *string) func(*yaml.Node) error {
	return scalar("a date such as 2026-03-31", func(text string) (ok bool) {
		*into, ok = history.SortableDate(text)
		return ok
	})
}
