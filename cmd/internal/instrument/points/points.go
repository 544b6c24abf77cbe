// Package points holds what the instrumentors of all languages share: which procedures and loops
// to time, and the account of what was done to a source.
package points

import (
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"
	"strings"
)

// A Level is one of the choices of Wu et al., "MuMMI: Multiple Metrics Modeling Infrastructure".
// The main program is timed at every level.
type Level int

// The levels.
const (
	OuterLoops      Level = iota // -a: procedures, and loops that lie in no other loop
	Procedures                   // -p
	AllLoops                     // -l: procedures, and loops at any depth
	NotCalledInLoop              // -n: procedures that no loop of their source calls, directly or not
)

// Options choose the points of a source.
type Options struct {
	Level Level
	// Include and Exclude hold patterns for a procedure's name or its file, with * and ?.
	// A procedure's loops go with it. Exclude wins.
	Include, Exclude []string
}

// WantsLoop tells whether the level times a loop that lies in depth others.
func (o Options) WantsLoop(depth int) bool {
	return o.Level == AllLoops || o.Level == OuterLoops && depth == 0
}

// Selects tells whether the lists let a procedure be timed. It goes by any of the names.
func (o Options) Selects(file string, names ...string) bool {
	file = filepath.ToSlash(filepath.Clean(file))
	names = append(slices.Clip(names), file, filepath.Base(file))
	matchesOne := func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) })
	}
	return !slices.ContainsFunc(o.Exclude, matchesOne) && (len(o.Include) == 0 || slices.ContainsFunc(o.Include, matchesOne))
}

// matches differs from path.Match in that brackets and slashes are ordinary, as in operator[] and operator/.
func matches(pattern, name string) bool {
	wanted, text := []rune(pattern), []rune(name)
	star, resume, p := -1, 0, 0
	for t := 0; t < len(text); {
		switch {
		case p < len(wanted) && wanted[p] == '*':
			star, resume = p, t
			p++
		case p < len(wanted) && (wanted[p] == '?' || wanted[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(wanted[p:]), "*") == ""
}

// A Kind is what a point times.
type Kind string

// The kinds.
const (
	Procedure Kind = "procedure"
	Loop      Kind = "loop"
)

// A Point is a procedure or loop that got a timer.
type Point struct {
	ID   uint64
	Kind Kind
	Name string
	File string
	Line int
}

// A Skip is a procedure or loop that the options chose, but that cannot be timed safely.
type Skip struct {
	Kind   Kind
	Name   string
	File   string
	Line   int
	Reason string // a clause, as in "it is constexpr"
}

// A Result is a source with timers. Its Text keeps the file name and line numbers of the original.
type Result struct {
	Text    []byte
	Points  []Point
	Skipped []Skip
}

// Add lists a point and gives it its id. Sources are compiled one by one, so the id is a hash of
// the place and not a count. It has 53 bits, to be exact as a number in JSON.
func (r *Result) Add(kind Kind, name, file string, line int) Point {
	twins := 0
	for i := len(r.Points) - 1; i >= 0 && r.Points[i].Line == line; i-- {
		twins++
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, file, line, name, twins)
	point := Point{ID: max(hash.Sum64()&(1<<53-1), 1), Kind: kind, Name: name, File: file, Line: line}
	r.Points = append(r.Points, point)
	return point
}

// Skip lists what was left as it is.
func (r *Result) Skip(kind Kind, name, file string, line int, reason string) {
	r.Skipped = append(r.Skipped, Skip{kind, name, file, line, reason})
}

// LoopName names the loop that starts on a line of a procedure.
func LoopName(procedure string, line int) string {
	return fmt.Sprintf("%s loop at line %d", procedure, line)
}

// Reachable returns the given procedures and all that they call, directly or not.
func Reachable(callers []string, calls map[string][]string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(callers); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name] = true
			queue = append(queue, calls[name]...)
		}
	}
	return reached
}
