// Package sweep lays out a grid of runs, and keeps track of them in a folder.
package sweep

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/words"
)

const mostRuns = 100_000

// The axes that set something besides their places in the command.
const (
	Threads   = "threads"
	Ranks     = "ranks"
	Frequency = "freq_mhz"
	repeat    = "repeat"
)

// An Axis is a parameter and the values that it takes.
type Axis struct {
	Name   string
	Values []string
}

var parameterName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,39}$`)

// ParseParameters reads a list such as "size=100,200;variant=base".
func ParseParameters(list string) (axes []Axis, err error) {
	for item := range strings.SplitSeq(list, ";") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		name, values, _ := strings.Cut(item, "=")
		axis := Axis{Name: strings.TrimSpace(name)}
		for value := range strings.SplitSeq(values, ",") {
			axis.Values = append(axis.Values, strings.TrimSpace(value))
		}
		if !parameterName.MatchString(axis.Name) || slices.Contains(axis.Values, "") {
			return nil, fmt.Errorf("--parameters cannot hold %q. Give each a name of letters, digits and _, and values, as in 'size=100,200;variant=base'", item)
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

var countSyntax = regexp.MustCompile(`^([1-9]\d{0,8})(?::([1-9]\d{0,8})(?::([x*]?)([1-9]\d{0,8}))?)?$`)

// ParseCounts reads a list of numbers and ranges, such as "1,2,4", "1200:2400:200" or "1:64:x2".
func ParseCounts(list string) (values []string, err error) {
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ""), ",") {
		match := countSyntax.FindStringSubmatch(item)
		if match == nil {
			return nil, fmt.Errorf("%q is not a positive whole number, or a range such as 1:8, 1200:2400:200 or 1:64:x2", item)
		}
		number := func(text string, otherwise int64) int64 {
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				return n
			}
			return otherwise
		}
		first, step, multiplies := number(match[1], 0), number(match[4], 1), match[3] != ""
		last := number(match[2], first)
		if last < first || multiplies && step == 1 {
			return nil, fmt.Errorf("the range %s never reaches its end", item)
		}
		for n := first; n <= last; {
			if values = append(values, strconv.FormatInt(n, 10)); len(values) > mostRuns {
				return nil, fmt.Errorf("it has over %s values", words.Number(mostRuns))
			}
			if multiplies {
				n *= step
			} else {
				n += step
			}
		}
	}
	return values, nil
}

// A Grid is every combination of its axes' values, several times over.
type Grid struct {
	Axes    []Axis
	Repeats int
	Command []string // {name} stands for an axis's value, and {repeat} for the repeat
}

// A Run is one cell of a grid.
type Run struct {
	Label   string            // for a person
	Name    string            // for a file; the same in any grid with these axes
	Values  map[string]string // by axis, with the repeat
	Command []string
}

// A shell's ${name} is left to the shell.
var placeholder = regexp.MustCompile(`\$?\{\w+\}`)

// Uses reports whether the command has a place for the axis.
func (g Grid) Uses(name string) bool {
	return slices.ContainsFunc(g.Command, func(word string) bool {
		return slices.Contains(placeholder.FindAllString(word, -1), "{"+name+"}")
	})
}

func (g Grid) check() error {
	if g.Repeats < 1 {
		return fmt.Errorf("--repeats must be at least 1, not %d", g.Repeats)
	}
	runs, named := g.Repeats, map[string]bool{}
	for _, a := range g.Axes {
		switch {
		case a.Name == repeat:
			return fmt.Errorf("%s cannot be a parameter; --repeats sets it", repeat)
		case named[a.Name]:
			return fmt.Errorf("the parameter %s is given twice", a.Name)
		case len(slices.Compact(slices.Sorted(slices.Values(a.Values)))) < len(a.Values):
			return fmt.Errorf("%s has a value twice; --repeats runs each several times", a.Name)
		case len(a.Values) > 1 && a.Name != Threads && a.Name != Frequency && !g.Uses(a.Name):
			return fmt.Errorf("the command has no {%s}, so its values would all run alike", a.Name)
		}
		named[a.Name], runs = true, min(runs, mostRuns+1)*len(a.Values)
	}
	for name, flag := range map[string]string{Threads: "--threads", Ranks: "--ranks", Frequency: "--freq"} {
		if g.Uses(name) && !named[name] {
			return fmt.Errorf("the command has {%s}, and %s gives it no values", name, flag)
		}
	}
	if runs > mostRuns {
		return fmt.Errorf("the grid has over %s runs", words.Number(mostRuns))
	}
	return nil
}

// Runs returns the whole grid once, and then again for each repeat, so that a machine's drift spreads over all cells.
func (g Grid) Runs() ([]Run, error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	cells := 1
	for _, a := range g.Axes {
		cells *= len(a.Values)
	}
	runs := make([]Run, cells*g.Repeats)
	for i := range runs {
		values, rest := map[string]string{}, i
		for _, a := range slices.Backward(g.Axes) {
			values[a.Name], rest = a.Values[rest%len(a.Values)], rest/len(a.Values)
		}
		values[repeat] = strconv.Itoa(rest + 1)
		runs[i] = g.run(values)
		if len(runs[i].Name) > 240 {
			return nil, fmt.Errorf("there are too many parameters for a file's name: %s", runs[i].Name)
		}
	}
	return runs, nil
}

func (g Grid) run(values map[string]string) Run {
	var labels, names []string
	for _, name := range append(g.axisNames(), repeat) {
		labels, names = append(labels, name+"="+values[name]), append(names, name+"="+inFileName(values[name]))
	}
	command := make([]string, len(g.Command))
	for i, word := range g.Command {
		command[i] = placeholder.ReplaceAllStringFunc(word, func(place string) string {
			if value, isAxis := values[place[1:len(place)-1]]; isAxis {
				return value
			}
			return place
		})
	}
	return Run{strings.Join(labels, " "), strings.Join(names, "_"), values, command}
}

// axisNames are sorted, so that the order of the flags does not rename the runs.
func (g Grid) axisNames() (names []string) {
	for _, a := range g.Axes {
		names = append(names, a.Name)
	}
	slices.Sort(names)
	return names
}

var plainValue = regexp.MustCompile(`^(\d{1,12}(\.\d{1,12})?[A-Za-z]{0,4}|[A-Za-z][A-Za-z0-9]{0,23})$`)

// inFileName hashes a value that would leave the folder, or that readers would take for further parameters.
func inFileName(value string) string {
	if plainValue.MatchString(value) {
		return value
	}
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("x%x", sum[:6])
}
