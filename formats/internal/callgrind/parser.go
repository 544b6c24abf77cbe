package callgrind

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/profilefile"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

var wrongTotal = input.Anomaly{Noun: "total", Text: "found {} that the costs above do not add up to, so lines may be missing"}

// names holds the short forms of objects, files or functions: "(7) name" defines one and "(7)" uses it.
type names map[uint64]string

func (n names) resolve(text []byte) (name string, ok bool) {
	text = scan.Trim(text)
	digits, rest, isClosed := bytes.Cut(bytes.TrimPrefix(text, []byte("(")), []byte(")"))
	id, isNumber := scan.Decimal(digits)
	if !isClosed || !isNumber || text[0] != '(' {
		return scan.UTF8(text), true
	}
	if rest = scan.Trim(rest); len(rest) > 0 {
		n[id] = scan.UTF8(rest)
	}
	if name, ok = n[id]; !ok {
		name = profilefile.Unknown
	}
	return name, ok
}

// A parser reads one file, which may hold several parts.
type parser struct {
	*run
	objects, files, functions names

	metrics    []int // by column
	positions  int
	lineColumn int
	thread     int32

	current    functionKey
	function   int    // the number of current, or none
	sourceFile string // differs from the function's in inlined code
	callee     functionKey
	calls      float64
	inCall     bool // the next cost line is the call's

	costs, sums []float64 // by metric: of this line, and of this part
	// Valgrind always closes a part with its total. Other writers need not.
	isValgrind, hasTotal bool
}

const none = -1

func newParser(r *run) *parser {
	return &parser{run: r, objects: names{}, files: names{}, functions: names{}, positions: 1, function: none}
}

func (p *parser) parse(line []byte) bool {
	line = scan.Trim(line)
	if len(line) == 0 || line[0] == '#' || line[0] == '=' {
		return true
	}
	if c := line[0]; c >= '0' && c <= '9' || c == '+' || c == '-' || c == '*' {
		return p.parseCost(line)
	}
	at := bytes.IndexAny(line, "=:")
	switch {
	case at < 0:
		return false
	case line[at] == ':':
		return p.parseHeader(string(line[:at]), scan.Trim(line[at+1:]))
	}
	return p.parseContext(string(line[:at]), line[at+1:])
}

func (p *parser) parseHeader(key string, value []byte) bool {
	switch key {
	case "events":
		p.metrics, p.hasTotal = p.metrics[:0], false
		for event := range strings.FieldsSeq(scan.UTF8(value)) {
			p.metrics = append(p.metrics, p.event(event))
		}
		p.costs, p.sums = make([]float64, len(p.divisors)), make([]float64, len(p.divisors))
	case "positions":
		columns := strings.Fields(string(value))
		p.positions, p.lineColumn = max(1, len(columns)), slices.Index(columns, "line")
	case "thread":
		number, ok := scan.Small(value)
		p.thread = max(0, number-1)
		return ok
	case "cmd":
		p.SetCommand(scan.UTF8(value))
	case "creator":
		p.isValgrind = bytes.HasPrefix(value, []byte("callgrind-"))
	case "desc":
		p.isValgrind = p.isValgrind || bytes.HasPrefix(value, []byte("I1 cache"))
	case "summary": // Callgrind's comes first, and includes costs that it gives to no function
		p.hasTotal = p.function != none
	case "totals":
		if p.hasTotal = true; !p.readCosts(value) || !slices.Equal(p.costs, p.sums) {
			p.Note(wrongTotal, nil)
		}
		clear(p.sums)
		p.function = none
	case "version", "pid", "part", "event":
	default:
		return false
	}
	return true
}

func (p *parser) parseContext(key string, value []byte) (ok bool) {
	switch key {
	case "ob":
		p.current.object, ok = p.objects.resolve(value)
	case "fl":
		p.current.file, ok = p.files.resolve(value)
		p.sourceFile = p.current.file
		if p.function != none { // Cachegrind need not repeat a function that goes on in another file
			p.function = p.functionID(p.current)
		}
	case "fi", "fe":
		p.sourceFile, ok = p.files.resolve(value)
	case "fn":
		p.current.name, ok = p.functions.resolve(value)
		p.function, p.sourceFile, p.inCall = p.functionID(p.current), p.current.file, false
	case "cob":
		p.callee.object, ok = p.objects.resolve(value)
	case "cfi", "cfl":
		p.callee.file, ok = p.files.resolve(value)
	case "cfn":
		p.callee.name, ok = p.functions.resolve(value)
	case "jfi":
		_, ok = p.files.resolve(value)
	case "jfn", "frfn":
		_, ok = p.functions.resolve(value)
	case "calls":
		count, _ := scan.Word(value)
		p.calls, ok = parseNumber(count)
		p.inCall = true
	case "jump", "jcnd", "rec":
		return true
	}
	return ok
}

// parseNumber takes a negative cost, which only a difference of two files has, for no number.
func parseNumber(word []byte) (float64, bool) {
	value, ok := scan.Decimal(word)
	if digits, isHex := bytes.CutPrefix(word, []byte("0x")); isHex {
		value, ok = scan.Hex(digits)
	}
	return float64(value), ok || string(word) == "."
}

func (p *parser) readCosts(text []byte) bool {
	clear(p.costs)
	column := 0
	for word, rest := scan.Word(text); len(word) > 0; word, rest = scan.Word(rest) {
		value, ok := parseNumber(word)
		if !ok || column == len(p.metrics) {
			return false
		}
		p.costs[p.metrics[column]] += value
		column++
	}
	return true
}

func (p *parser) parseCost(line []byte) bool {
	isCall, callee := p.inCall, p.callee
	if isCall { // the callee's object and file hold for one call, and its name until the next
		p.inCall, p.callee = false, functionKey{name: callee.name}
	}
	var position, sourceLine []byte
	for column := range p.positions {
		if position, line = scan.Word(line); column == p.lineColumn {
			sourceLine = position
		}
	}
	if p.function == none || len(p.divisors) > maxEvents || !p.readCosts(line) {
		return false
	}
	if f := &p.run.functions[p.function]; !f.hasCosts && p.sourceFile == f.file {
		// Later lines are relative, and say nothing of where the function starts.
		if number, err := strconv.ParseUint(string(sourceLine), 10, 31); err == nil {
			f.line = int(number)
		}
		f.hasCosts = true
	}
	g := p.graph(p.thread)
	if !isCall {
		p.addTo(&g.node(p.function).self)
		for metric, cost := range p.costs {
			p.sums[metric] += cost
		}
		return true
	}
	if callee.object == "" {
		callee.object = p.current.object
	}
	if callee.file == "" {
		callee.file = p.sourceFile
	}
	a := g.arc(p.function, p.functionID(callee))
	a.calls += p.calls
	p.addTo(&a.cost)
	return true
}

// addTo adds the line's costs. They cover every event, however few the line spells out.
func (p *parser) addTo(sum *costs) {
	const bytesPerCost = 48 // here, in its cycle, and as garbage
	p.Reserve(bytesPerCost * int64(max(0, len(p.costs)-len(*sum))))
	sum.add(p.costs)
}

func (p *parser) checkEnd() {
	if p.isValgrind && !p.hasTotal {
		p.Warn("the file ends before its totals, so it is cut off and costs are missing")
	}
}
