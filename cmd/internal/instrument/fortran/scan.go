package fortran

import (
	"regexp"
	"strconv"
	"strings"
)

// labelColumns is the width of the label and the continuation mark in fixed form.
const labelColumns = 6

type category int

const (
	statement    category = iota
	directive             // its text starts with "omp", "acc", or "dir" for a compiler's own
	preprocessor          // its text follows the #, with blanks
)

// An item is a statement, a directive or a preprocessor line.
type item struct {
	category    category
	first, last int    // indices of lines
	text        string // in lower case, without label, blanks or comments; a character constant is one quote
	label       int
	optional    bool // it stands behind the sentinel !$
	interrupted bool // there are preprocessor lines among its lines
	orphan      bool // it starts with a continuation line, which would join whatever is put before it
	branch      int  // the arm of #if in which it starts; 0 for none
	pieces      []piece
	origins     []origin // of each byte of text
	edits
}

// A piece is the part of a statement that is on one line.
type piece struct {
	line, column int
	text         string
	joined       bool // an ampersand comes before it
	optional     bool
}

type origin struct{ piece, offset int32 }

// A place is a line as the compiler reports it.
type place struct {
	file string
	line int
}

type source struct {
	form   Form
	lines  []string
	places []place
	items  []*item
}

type scanner struct {
	*source
	open      *item // the statement that a continuation line would join
	text      []byte
	quote     byte // that opened the constant being read
	hollerith int  // characters left in the constant being read
	continued bool // in free form, the last line ended with an ampersand
	branches  []int
	arms      int
}

var (
	lineMarker     = regexp.MustCompile(`^#\s*(?:line\s+)?(\d+)(?:\s+("(?:[^"\\]|\\.)*"))?`)
	fixedDirective = regexp.MustCompile(`^(?i)[c*!](?:\$(omp|acc)|(?:dir|dec|gcc)\$)`)
	freeDirective  = regexp.MustCompile(`^(?i)!(?:\$(omp|acc)|(?:dir|dec|gcc)\$)`)
	fixedSentinel  = regexp.MustCompile(`^[cC*!]\$(?:[ 0-9]{3}|[ 0-9]*\t)`)
)

func scan(file, text string, form Form) *source {
	s := &scanner{source: &source{form: form, lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}, branches: []int{0}}
	next := place{file, 1}
	spliced, inComment := false, false
	for n, line := range s.lines {
		line = strings.TrimRight(line, "\r")
		s.places = append(s.places, next)
		next.line++
		switch {
		case spliced:
			spliced = strings.HasSuffix(line, `\`)
			last := s.items[len(s.items)-1]
			last.text, last.last = last.text+strings.ToLower(line), n
		case inComment || s.opensCComment(line):
			inComment = !strings.Contains(line, "*/")
		case strings.HasPrefix(line, "#"):
			if marker := lineMarker.FindStringSubmatch(line); marker != nil {
				next.line, _ = strconv.Atoi(marker[1])
				if name, err := strconv.Unquote(marker[2]); err == nil {
					next.file = name
				}
				continue
			}
			spliced = strings.HasSuffix(line, `\`)
			s.preprocessorLine(n, line)
		case form.Fixed:
			s.fixedLine(n, line)
		default:
			s.freeLine(n, line)
		}
	}
	s.finish()
	return s.source
}

func (s *scanner) opensCComment(line string) bool {
	rest := strings.TrimLeft(line, " \t")
	return strings.HasPrefix(rest, "/*") && !s.continued && (!s.form.Fixed || len(line)-len(rest) != labelColumns-1)
}

func (s *scanner) add(category category, n int) *item {
	added := &item{category: category, first: n, last: n, branch: s.branches[len(s.branches)-1]}
	s.items = append(s.items, added)
	return added
}

func (s *scanner) preprocessorLine(n int, line string) {
	text := strings.ToLower(strings.TrimSpace(line[1:]))
	s.add(preprocessor, n).text = text
	if (strings.HasPrefix(text, "el") || strings.HasPrefix(text, "endif")) && len(s.branches) > 1 {
		s.branches = s.branches[:len(s.branches)-1]
	}
	if strings.HasPrefix(text, "if") || strings.HasPrefix(text, "el") {
		s.arms++
		s.branches = append(s.branches, s.arms)
	}
}

// directiveLine takes the groups of a pattern for directives, and what follows the sentinel.
func (s *scanner) directiveLine(n int, sentinel []string, body string, continues bool) {
	family := strings.ToLower(sentinel[1])
	if family == "" {
		family = "dir"
	}
	body, _, _ = strings.Cut(body, "!")
	body = strings.ToLower(strings.Join(strings.Fields(body), ""))
	for i := len(s.items) - 1; i >= 0 && s.items[i].category != statement; i-- {
		if last := s.items[i]; last.category == directive {
			if !continues && !strings.HasSuffix(last.text, "&") {
				break
			}
			last.text, last.last = strings.TrimSuffix(last.text, "&")+strings.TrimPrefix(body, "&"), n
			return
		}
	}
	s.add(directive, n).text = family + body
}

func (s *scanner) fixedLine(n int, line string) {
	if sentinel := fixedDirective.FindStringSubmatch(line); sentinel != nil {
		body := line[len(sentinel[0]):min(len(line), s.form.Columns)]
		continues := body != "" && sentinel[1] != "" && strings.IndexByte(" \t0", body[0]) < 0
		if sentinel[1] != "" && body != "" {
			body = body[1:]
		}
		s.directiveLine(n, sentinel, body, continues)
		return
	}
	optional := fixedSentinel.MatchString(line)
	if optional {
		line = "  " + line[2:]
	}
	line = expandLabelTab(line)
	line = line[:min(len(line), s.form.Columns)]
	rest := strings.TrimLeft(line, " \t\f")
	if rest == "" || strings.IndexByte("cCdD*", line[0]) >= 0 || rest[0] == '!' && len(line)-len(rest) != labelColumns-1 {
		return
	}
	line += strings.Repeat(" ", max(labelColumns-len(line), 0))
	if mark := line[labelColumns-1]; mark == ' ' || mark == '0' || s.open == nil {
		s.begin(n, optional)
		s.open.orphan = mark != ' ' && mark != '0'
		s.open.label, _ = strconv.Atoi(strings.ReplaceAll(line[:labelColumns-1], " ", ""))
	}
	s.read(piece{line: n, column: labelColumns, optional: optional}, line)
	s.hollerith = max(s.hollerith-(s.form.Columns-len(line)), 0) // short lines count as padded
}

// expandLabelTab gives columns to a line whose label ends with a tab. A digit after the tab marks a continuation.
func expandLabelTab(line string) string {
	tab := strings.IndexByte(line[:min(len(line), labelColumns)], '\t')
	if tab < 0 {
		return line
	}
	width, rest := labelColumns, line[tab+1:]
	if rest != "" && rest[0] >= '1' && rest[0] <= '9' {
		width--
	}
	return line[:tab] + strings.Repeat(" ", width-tab) + rest
}

func (s *scanner) freeLine(n int, line string) {
	rest := strings.TrimLeft(line, " \t\f")
	if sentinel := freeDirective.FindStringSubmatch(rest); sentinel != nil && !s.continued {
		s.directiveLine(n, sentinel, rest[len(sentinel[0]):], false)
		return
	}
	optional := strings.HasPrefix(rest, "!$ ") || strings.HasPrefix(rest, "!$\t") || s.continued && strings.HasPrefix(rest, "!$&")
	if optional {
		rest = strings.TrimLeft(rest[2:], " \t")
	}
	if rest == "" || rest[0] == '!' {
		return
	}
	p := piece{line: n, column: len(line) - len(rest), optional: optional}
	if !s.continued {
		s.begin(n, optional)
	} else if rest[0] == '&' {
		p.column, p.joined = p.column+1, true
	}
	s.continued = false
	s.read(p, line)
}

func (s *scanner) begin(n int, optional bool) {
	s.finish()
	s.open = s.add(statement, n)
	s.open.optional = optional
}

func (s *scanner) finish() {
	if s.open != nil {
		s.open.text = string(s.text)
	}
	s.open, s.text, s.quote, s.hollerith = nil, s.text[:0], 0, 0
}

// read adds a line, from the piece's column on, to the open statement and to any that follow semicolons.
func (s *scanner) read(p piece, line string) {
	s.open.last = p.line
	s.open.interrupted = s.open.interrupted || s.items[len(s.items)-1] != s.open
	endPiece := func(end int) {
		p.text = line[p.column:end]
		s.open.pieces = append(s.open.pieces, p)
	}
	for i := p.column; i < len(line); i++ {
		switch c := line[i]; {
		case c == '&' && !s.form.Fixed && s.endsLine(line[i+1:]):
			s.continued = true
			endPiece(i)
			return
		case s.hollerith > 0:
			s.hollerith--
		case s.quote != 0:
			if c == s.quote {
				s.quote = 0
			}
		case c == '!':
			endPiece(i)
			return
		case c == ';':
			endPiece(i)
			s.begin(p.line, p.optional)
			p.column, p.joined = i+1, false
		case isDigit(c) && len(s.text) == 0:
			s.open.label = s.open.label*10 + int(c-'0')
		case c != ' ' && c != '\t':
			s.keep(c, i-p.column)
		}
	}
	endPiece(len(line))
}

func (s *scanner) endsLine(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return rest == "" || rest[0] == '!' && s.quote == 0 && s.hollerith == 0
}

func (s *scanner) keep(c byte, offset int) {
	if c >= 'A' && c <= 'Z' {
		c += 'a' - 'A'
	}
	switch c {
	case '\'', '"':
		s.quote, c = c, '\''
	case 'h':
		if s.hollerith = hollerithCount(s.text); s.hollerith > 0 {
			c = '\''
		}
	}
	s.text = append(s.text, c)
	s.open.origins = append(s.open.origins, origin{int32(len(s.open.pieces)), int32(offset)})
}

// hollerithCount returns the length of the constant that an H after this text opens, or 0 as in REAL*8 H.
func hollerithCount(text []byte) int {
	start := len(text)
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	if start == 0 || start == len(text) {
		return 0
	}
	head, before := string(text[:min(len(text), len("format("))]), text[start-1]
	if head != "format(" && strings.IndexByte("(,/=.", before) < 0 && (before != '*' || !strings.HasPrefix(head, "data")) {
		return 0
	}
	count, _ := strconv.Atoi(string(text[start:]))
	return count
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
