package fortran

import (
	"strconv"
	"strings"
)

// A loop is a DO construct. Its numbers, but for label and depth, are indices of items.
type loop struct {
	parent    *loop
	head, end int
	lead      int // the first of the directives that belong to it, or else head
	label     int // that ends it, or 0
	labelAt   int // where that label starts in the head's text
	depth     int
	obstacle  string // why it cannot be timed
	sealed    string // why the loops inside it cannot
	nest      int    // how many loops, from this one inwards, must stay perfectly nested
	device    bool

	stop string // the statement that stops its timer, if it has one
}

func (l *loop) holds(i int) bool { return l.head < i && i <= l.end }

// A jump is a statement that may leave loops.
type jump struct {
	from     int
	loop     *loop // the innermost one around it
	labels   []int
	always   bool // it is a plain GO TO, perhaps in a one-line IF
	assigned bool // it goes to the label in a variable
	beyond   int  // for EXIT and CYCLE: the head of the construct that they name
}

func (o *outline) executable(i int, it *item) {
	s, text := o.scope, it.text
	if name := constructName.FindStringSubmatch(text); name != nil {
		s.constructs[name[1]], text = i, text[len(name[1])+1:]
	}
	assignment := isAssignment(text)
	if !assignment && strings.HasPrefix(text, "entry") {
		s.entries = append(s.entries, i)
		name, _ := cutName(text[len("entry"):])
		o.calls[name] = append(o.calls[name], s.name)
		return
	}
	s.noteDeed(i)
	s.labels[it.label] = i
	s.hasBlock = s.hasBlock || text == "block"
	if o.usesLeapingMacro(text) || o.usesLeapingMacro(actionOf(text)) {
		s.refuse("it uses a macro with control statements" + mayHideJumps)
	}
	if strings.HasPrefix(text, "callperfloom_f_enter(") {
		s.refuse("it already has timers")
	}
	if it.orphan {
		s.refuse("it starts with a continuation line; is the file in free form?")
	}
	if it.optional && it.label != 0 {
		s.refuse("it has a label on a line that only OpenMP compiles")
	}
	start := doStart.FindStringSubmatch(text)
	if start != nil && !assignment && start[2] == "while(" {
		o.noteCalls(text, true)
	} else {
		o.noteCalls(text, o.loop != nil)
	}
	switch {
	case start != nil && !assignment:
		o.openLoop(i, len(it.text)-len(text), start)
	case assignment:
	case strings.HasPrefix(text, "enddo") && o.loop == nil:
		s.refuse("the start of one of its loops cannot be found")
	case strings.HasPrefix(text, "enddo") && o.loop.label == 0:
		o.closeLoop(i)
		return
	default:
		o.noteJump(i, actionOf(text))
	}
	for o.loop != nil && it.label != 0 && o.loop.label == it.label {
		o.closeLoop(i)
	}
}

func (o *outline) noteCalls(text string, inLoop bool) {
	names := calledNames(text)
	o.calls[o.scope.name] = append(o.calls[o.scope.name], names...)
	if inLoop {
		o.fromLoops = append(o.fromLoops, names...)
	}
	if o.scope.deviceRegions > 0 || o.loop != nil && o.loop.device {
		o.fromDevices = append(o.fromDevices, names...)
	}
}

func (o *outline) noteJump(i int, text string) {
	s := o.scope
	word, _ := cutName(text)
	switch {
	case isAssignment(text):
	case strings.HasPrefix(text, "return"):
		s.returns = append(s.returns, i)
	case strings.HasPrefix(text, "exit") || strings.HasPrefix(text, "cycle"):
		name := strings.TrimPrefix(word, "exit")
		if word[0] == 'c' {
			name = word[len("cycle"):]
		}
		if head, found := s.constructs[name]; found {
			s.jumps = append(s.jumps, jump{from: i, loop: o.loop, always: true, beyond: head})
		}
	case strings.HasPrefix(text, "assign"):
		label, _ := strconv.Atoi(number.FindString(text))
		s.assigned = append(s.assigned, label)
	case strings.HasPrefix(word, "goto") && len(word) > len("goto") && !isDigit(word[len("goto")]):
		s.jumps = append(s.jumps, jump{from: i, loop: o.loop, assigned: true})
	default:
		if labels, always := branchLabels(text); labels != nil {
			s.jumps = append(s.jumps, jump{from: i, loop: o.loop, labels: labels, always: always})
		}
	}
}

// openLoop takes where the word DO is in the statement's text, and the groups of doStart.
func (o *outline) openLoop(i, at int, start []string) {
	const onDevice = "it may run on an accelerator"
	l := &loop{parent: o.loop, head: i, lead: i, end: none, labelAt: at + len("do")}
	l.label, _ = strconv.Atoi(start[1])
	if outer := l.parent; outer != nil {
		l.depth, l.nest, l.device = outer.depth+1, outer.nest-1, outer.device
		l.obstacle, l.sealed = outer.sealed, outer.sealed
	}
	switch {
	case o.scope.deviceRegions > 0:
		l.obstacle = onDevice
	case o.scope.callFreeRegions > 0:
		l.obstacle = "it lies in an OpenMP teams or workshare construct"
	case l.nest > 0 && l.obstacle == "":
		l.obstacle = "a directive joins it with the loop around it"
	}
	if start[2] == "concurrent(" {
		l.sealed = "it lies in a do concurrent, which may call only pure procedures"
	}
	for k := i - 1; k >= 0 && (o.items[k].category == preprocessor || o.items[k].bindsLoop()); k-- {
		if it := o.items[k]; it.category == directive {
			l.lead, l.nest = k, max(l.nest, nestDepth(it.text))
			if deviceLoop.MatchString(it.text) {
				l.sealed, l.device = onDevice, true
			} else if vectorLoop.MatchString(it.text) {
				l.sealed = "it lies in a loop that a directive vectorises or reorders"
			}
		}
	}
	o.loop = l
}

func (o *outline) closeLoop(i int) {
	o.loop.end = i
	o.scope.loops = append(o.scope.loops, o.loop)
	o.loop = o.loop.parent
}
