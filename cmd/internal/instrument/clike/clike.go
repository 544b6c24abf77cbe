// Package clike inserts timers into C and C++.
//
// It reads the source as written, not preprocessed, so that the copy serves any configuration and
// needs no system header. A full parser would need both. Brackets are matched, the text before a
// brace tells a function from a class or an initialiser, and statements are followed far enough to
// find where each loop ends. Macros are summed up by what they may hide. What stays in doubt is
// skipped and listed.
//
// A timer is a variable with a clean-up, declared first in a function's body or in a new block
// around a loop. The compiler then stops it on every way out, and no return or goto is rewritten.
// Only jumps into such a block are a danger. Nothing that is inserted holds a line break.
package clike

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/instrument/points"
)

// A Source is a file to instrument.
type Source struct {
	File    string
	Text    []byte
	CPP     bool
	Headers [][]byte // those it includes, for their macros
}

// An oddity is code that is listed as skipped without being parsed.
type oddity struct {
	name   string
	line   int
	reason string
}

type parser struct {
	tokens    []token
	cpp       bool
	macros    *macros
	addressed map[string]bool // words after a unary &&, and the names of ifunc resolvers
	onDevice  bool
	depth     int
	tooDeep   bool
	functions []*function
	oddities  []oddity
}

const (
	deepest = 1000
	byMacro = "a macro writes its head"
)

func (p *parser) descend() bool {
	if p.depth == deepest {
		p.tooDeep = true
		return false
	}
	p.depth++
	return true
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) text(i int) string {
	if i < 0 || i >= len(p.tokens) {
		return ""
	}
	return p.tokens[i].text
}

func (p *parser) isWord(i int) bool { return i >= 0 && i < len(p.tokens) && p.tokens[i].kind == word }

// Instrument returns the source with timers. One without any keeps its text.
func Instrument(source Source, options points.Options) *points.Result {
	text := string(bytes.TrimPrefix(source.Text, []byte("\uFEFF")))
	e := &editor{file: source.File, options: options, result: &points.Result{Text: source.Text}}
	if strings.HasPrefix(text, prologue) {
		return e.result
	}
	var obstacle string
	if e.parser, obstacle = parse(text, source); obstacle != "" {
		if options.Selects(source.File) || len(options.Include) > 0 {
			e.result.Skip(points.Procedure, "the whole file", source.File, 1, obstacle)
		}
		return e.result
	}
	e.choose()
	if len(e.insertions) > 0 {
		e.result.Text = e.apply(text)
	}
	slices.SortStableFunc(e.result.Skipped, func(a, b points.Skip) int { return a.Line - b.Line })
	return e.result
}

// After one of these, && takes the address of a label.
var beforeOperand = wordSet("= { , ( ? :")

func parse(text string, source Source) (p *parser, obstacle string) {
	tokens := tokenize(text)
	all := [][]token{tokens}
	for _, header := range source.Headers {
		all = append(all, tokenize(string(header)))
	}
	p = &parser{cpp: source.CPP, macros: readMacros(all...), addressed: map[string]bool{}}
	p.tokens = attachPragmas(resolveConditionals(revealBraces(tokens, p.macros)))
	if !matchBrackets(p.tokens) {
		return nil, "its brackets do not match without the preprocessor"
	}
	for i, t := range p.tokens {
		if t.text == "&&" && beforeOperand[p.text(i-1)] {
			p.addressed[p.text(i+1)] = true
		} else if t.text == "ifunc" || t.text == "__ifunc__" {
			p.addressed[p.text(i+2)] = true
		}
	}
	if p.declarations(0, len(p.tokens), ""); p.tooDeep {
		return nil, fmt.Sprintf("it nests more than %d deep", deepest)
	}
	return p, ""
}

// A program's own version of one of these would call the runtime from within the runtime.
var neededByRuntime = wordSet("malloc calloc realloc free mmap clock_gettime memcpy memset strlen strcmp getenv")

// obstacle tells why neither the function nor its loops can be timed.
func (p *parser) obstacle(f *function) string {
	head, body := p.macros.traits(p.tokens[f.head:f.open]), p.macros.traits(p.tokens[f.open:f.end])
	declared := func(pragma pragma) bool {
		return pragma.is("acc", "routine") || pragma.is("omp", "declare") && pragma.is("omp", "simd")
	}
	switch open, end := p.tokens[f.open], p.tokens[f.end]; {
	case f.macroHead:
		return byMacro
	case open.unsure || open.branch != end.branch:
		return "a macro or #if holds one of its braces"
	case head&isConstexpr != 0:
		return "it is constexpr or consteval"
	case body&suspends != 0:
		return "it is a coroutine"
	case body&tailCalls != 0:
		return "it has a tail call that must stay one"
	case head&isUntouchable != 0:
		return "its attributes rule timers out"
	case f.onDevice || slices.ContainsFunc(p.tokens[f.head].pragmas, declared):
		return "it is compiled for a device or for SIMD"
	case !p.cpp && head&isInline != 0 && head&isStatic == 0:
		return "it is inline but not static, so C allows it no static data"
	case neededByRuntime[f.name] || p.addressed[`"`+f.name+`"`]:
		return "it may run before or inside the timers' runtime"
	}
	return ""
}

// calledInLoops goes by simple names, so overloads and methods of the same name count as one.
func (p *parser) calledInLoops() map[string]bool {
	callees := func(from, to int) (names []string) {
		for i := from; i < to; i++ {
			if p.isWord(i) && (p.text(i+1) == "(" || p.text(i+1) == "<" && p.text(p.skipAngles(i+1, to)+1) == "(") {
				names = append(names, p.text(i))
			}
		}
		return names
	}
	var fromLoops []string
	calls := map[string][]string{}
	for _, f := range p.functions {
		calls[f.simpleName] = append(calls[f.simpleName], callees(f.open, f.end)...)
		for _, l := range f.loops {
			fromLoops = append(fromLoops, callees(l.first, l.last)...)
		}
	}
	return points.Reachable(fromLoops, calls)
}

func (e *editor) choose() {
	var inLoops map[string]bool
	if e.options.Level == points.NotCalledInLoop {
		inLoops = e.calledInLoops()
	}
	for _, f := range e.functions {
		options := e.options
		if f.name == "main" {
			options.Include = nil
		} else if inLoops[f.simpleName] {
			continue
		}
		if !options.Selects(e.file, f.name, f.simpleName) {
			continue
		}
		obstacle := e.obstacle(f)
		if obstacle != "" {
			e.result.Skip(points.Procedure, f.name, e.file, f.line, obstacle)
		} else {
			e.timeFunction(f)
		}
		for _, l := range f.loops {
			line := e.tokens[l.first].line
			switch reason := cmp.Or(l.obstacle, obstacle); {
			case !e.options.WantsLoop(l.depth) || !e.options.Selects(e.file, f.name, f.simpleName):
			case reason == "":
				e.timeLoop(l, points.LoopName(f.name, line))
			case obstacle != "":
				e.result.Skip(points.Loop, points.LoopName(f.name, line), e.file, line, "its procedure is skipped")
			default:
				e.result.Skip(points.Loop, points.LoopName(f.name, line), e.file, line, reason)
			}
		}
	}
	for _, o := range e.oddities {
		if e.options.Selects(e.file, o.name) {
			e.result.Skip(points.Procedure, o.name, e.file, o.line, o.reason)
		}
	}
}
