// Package explain records Teiresias and CART at work on a tiny input, one step at a time, for a class to follow.
//
// A walk is data: each step has a sentence, in which the user's text stands between backticks, and
// what to draw beside it. The page only draws; web/src/explain/walks.ts repeats the types.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/perfloom/perfloom/core/internal/measure"
)

const (
	maxInputBytes = 4000
	maxNameLength = 16
)

// A Reply is a walk or the reason why there is none, with the form that asks for it.
type Reply struct {
	Fields  []Field `json:"fields"`
	Walk    any     `json:"walk,omitempty"`
	Problem string  `json:"problem,omitempty"`
}

// A Field is one thing that the student can edit: a whole number if it has a Max, one of Choices, or else text.
type Field struct {
	Name    string   `json:"name"`
	Label   string   `json:"label"`
	Help    string   `json:"help"`
	Start   string   `json:"start"`
	Min     int      `json:"min,omitempty"`
	Max     int      `json:"max,omitempty"`
	Choices []string `json:"choices,omitempty"`
}

// A form holds the value of each field, by name.
type form map[string]string

func (f form) number(field Field) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(f[field.Name]))
	if err != nil || n < field.Min || n > field.Max {
		return 0, fmt.Errorf("%s must be a whole number from %d to %d", field.Label, field.Min, field.Max)
	}
	return n, nil
}

// input returns the text with plain line ends.
func (f form) input() (string, error) {
	if len(f["input"]) > maxInputBytes {
		return "", fmt.Errorf("the input has %d bytes, and the limit is %d", len(f["input"]), maxInputBytes)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ").Replace(f["input"]), nil
}

func checkName(line int, name string) error {
	if n := utf8.RuneCountInString(name); n > maxNameLength {
		return fmt.Errorf("line %d: a name has %d characters, and the limit is %d", line, n, maxNameLength)
	}
	return nil
}

// Walk steps through "teiresias" or "cart". A field missing from values takes its start.
func Walk(ctx context.Context, algorithm string, values map[string]string) (*Reply, error) {
	switch algorithm {
	case "teiresias":
		return reply(values, []Field{sequencesField, lField, wField, kField}, walkTeiresias), nil
	case "cart":
		return reply(values, []Field{pointsField, criterionField, depthField}, func(f form) (*treeWalk, error) { return walkCART(ctx, f) }), ctx.Err()
	}
	return nil, fmt.Errorf("there is no walk through %q, only through teiresias and cart", algorithm)
}

func reply[W any](values map[string]string, fields []Field, walk func(form) (W, error)) *Reply {
	f := form{}
	for _, field := range fields {
		f[field.Name] = field.Start
	}
	maps.Copy(f, values)
	result, err := walk(f)
	if err != nil {
		return &Reply{Fields: fields, Problem: strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."}
	}
	return &Reply{Fields: fields, Walk: result}
}

func times(n int) string {
	return cmp.Or(map[int]string{0: "nowhere", 1: "once", 2: "twice"}[n], measure.Plural(n, "time"))
}
