package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/perfloom/perfloom/formats/internal/scan"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// A layout is found by trial. For each delimiter, each of the first lines is tried as the header:
// most lines below must have as many cells, and it must have words where they have numbers. The
// header with the most names wins, and then the delimiter that yields the most numbers.

const maxTitleLines = 50

type cellKind uint8

const (
	blank cellKind = iota // or a spelling of "missing"
	word
	number
)

// A sampleRecord is one of the file's first records, split with one delimiter.
type sampleRecord struct {
	cells       []string
	kinds       []cellKind
	used        int
	first, last int64 // lines
	isComment   bool
}

// A layout says where the table is.
type layout struct {
	delimiter byte
	header    sampleRecord
	above     []sampleRecord // titles and the like
	units     *sampleRecord  // a row of units under the header

	numeric      []bool // by column
	fitting, all int    // records below the header
	numbers      int    // cells in them that are numbers in numeric columns
	roles, names int    // in the header
}

func splitSample(lines []line, delimiter byte) []sampleRecord {
	var sample []sampleRecord
	r := records{ahead: lines, delimiter: delimiter}
	for r.next() {
		if isFiller(r.text) {
			continue
		}
		comment, isComment := cutComment(r.text)
		if isComment {
			r.lastLine = r.number
			if r.cut(comment, true) != closed {
				continue
			}
		} else {
			r.split()
		}
		record := sampleRecord{used: used(r.cells), first: r.number, last: r.lastLine, isComment: isComment}
		for _, cell := range r.cells {
			text, kind := scan.Clean(cell), word
			if tabular.IsMissing(text) {
				kind = blank
			} else if tabular.IsNumber(bytes.TrimSuffix(cell, []byte(" W"))) { // a log of power may have no bare number
				kind = number
			}
			record.cells, record.kinds = append(record.cells, text), append(record.kinds, kind)
		}
		// Only the last few comments before a record can be its header, as numpy.savetxt writes it.
		if n := len(sample); isComment && n >= 5 && !slices.ContainsFunc(sample[n-5:], func(s sampleRecord) bool { return !s.isComment }) {
			sample = slices.Delete(sample, n-4, n-3)
		}
		sample = append(sample, record)
	}
	return sample
}

// fits reports whether a row belongs under this header, give or take empty cells at the end of either.
func (s *sampleRecord) fits(cells, usedCells int) bool {
	return cells >= s.used && usedCells <= len(s.cells)
}

func (s *sampleRecord) kind(column int) cellKind {
	if column >= len(s.kinds) {
		return blank
	}
	return s.kinds[column]
}

// countIn returns how many of the numeric columns have a cell of that kind.
func (s *sampleRecord) countIn(numeric []bool, kind cellKind) (n int) {
	for column, is := range numeric {
		if is && s.kind(column) == kind {
			n++
		}
	}
	return n
}

// measure describes the table that would start at a record.
func measure(sample []sampleRecord, at int, delimiter byte) *layout {
	l := &layout{delimiter: delimiter, header: sample[at], numeric: make([]bool, len(sample[at].cells))}
	counts := make([][3]int, len(l.numeric))
	for i := range sample {
		switch record := &sample[i]; {
		case record.isComment || i == at:
		case i < at:
			l.above = append(l.above, *record)
		default:
			if l.all++; !l.header.fits(len(record.cells), record.used) {
				continue
			}
			if l.fitting++; l.all == 1 {
				l.units = record
			}
			for column := range counts {
				counts[column][record.kind(column)]++
			}
		}
	}
	for column, count := range counts {
		if l.numeric[column] = count[number] > 0 && count[number] >= count[word]; l.numeric[column] {
			l.numbers += count[number]
		}
	}
	if u := l.units; u != nil && !looksLikeUnits(u, l.numeric) {
		l.units = nil
	}
	seen := map[string]bool{}
	for column, name := range l.header.cells {
		if l.header.kinds[column] == word && !seen[name] && strings.ContainsFunc(name, unicode.IsLetter) {
			seen[name] = true
			l.names++
			if tabular.IsRoleName(name) {
				l.roles++
			}
		}
	}
	return l
}

// looksLikeUnits tells a row of units from a first row whose only number is spoilt.
func looksLikeUnits(record *sampleRecord, numeric []bool) bool {
	if record.countIn(numeric, number) > 0 {
		return false
	}
	if record.countIn(numeric, word) == 0 { // a dash stands for "no unit"
		return len(numeric) > 1 && !slices.ContainsFunc(record.cells, func(cell string) bool { return cell != "" && cell != "-" })
	}
	for column, is := range numeric {
		if is && record.kind(column) == word && (record.cells[column][0] == '#' || strings.ContainsAny(record.cells[column], "023456789")) {
			return false
		}
	}
	return true
}

func (l *layout) isAligned() bool {
	return l.delimiter == spaces || l.delimiter == wideSpaces || l.delimiter == none
}

// isRegular reports whether the records below the header have its shape.
func (l *layout) isRegular() bool {
	switch {
	case l.fitting == 0 || l.delimiter != none && l.header.used < 2:
		return false
	case l.isAligned() && l.roles < 2: // prose has spaces too
		return 4*l.fitting >= 3*l.all
	}
	return 2*l.fitting >= l.all
}

// hasHeader reports whether the first record names the columns.
func (l *layout) hasHeader() bool {
	h := &l.header
	words, numbers := h.countIn(l.numeric, word), h.countIn(l.numeric, number)
	switch {
	case 2*l.names < h.used-1 || l.names == 0 || numbers > 0 && words <= numbers || l.numbers > 0 && words == 0:
		return false
	case l.delimiter == none && strings.ContainsAny(h.cells[0], ",;\t|"):
		return false
	case l.isAligned() && (numbers > 0 || slices.ContainsFunc(h.cells, func(name string) bool { return strings.HasSuffix(name, ":") || strings.HasSuffix(name, ",") })):
		return false
	}
	// Rows of numbers above it show that it is a spoilt row in a table without a header.
	rowsAbove := 0
	for _, record := range l.above {
		if h.fits(len(record.cells), record.used) && record.countIn(l.numeric, number) > 0 && record.countIn(l.numeric, word) == 0 && 2*record.used > h.used {
			rowsAbove++
		}
	}
	return rowsAbove == 0 || l.roles > 0 || rowsAbove < len(l.above) || rowsAbove < 3 && l.isSetApart()
}

// beats reports whether l is a better header than an earlier one.
func (l *layout) beats(earlier *layout) bool {
	if earlier == nil {
		return true
	}
	// A line above can only be a title or a row of groups if no rows of numbers lie between.
	if earlier.numbers > l.numbers+len(l.numeric) && earlier.fitting > l.fitting+2 {
		return false
	}
	byRoles := cmp.Compare(max(l.roles, 1), max(earlier.roles, 1)) // one, such as "count", may be chance
	if order := cmp.Or(cmp.Compare(min(l.numbers, 1), min(earlier.numbers, 1)), byRoles, cmp.Compare(l.names, earlier.names)); order != 0 {
		return order > 0 && (l.numbers > 0 || byRoles > 0)
	}
	if l.header.isComment != earlier.header.isComment {
		return earlier.header.isComment && (l.numbers > 0 || len(l.above) == 0)
	}
	// Of two that are alike, the first is the header, unless a blank line sets it apart as a title.
	isRepeat := slices.Equal(l.header.cells, earlier.header.cells)
	return l.numbers >= earlier.numbers && l.numbers > 0 && !isRepeat && (l.header.isComment || l.header.first > earlier.header.last+1)
}

// findLayout returns the best table that a delimiter yields, or nil.
func findLayout(sample []sampleRecord, delimiter byte) (best *layout) {
	for at := range min(len(sample), maxTitleLines) {
		if !slices.Contains(sample[at].kinds, word) {
			continue
		}
		if l := measure(sample, at, delimiter); l.isRegular() && l.hasHeader() && l.beats(best) {
			best = l
		}
	}
	return best
}

// cutSepLine reads the line with which Excel is told the delimiter.
func cutSepLine(lines []line) (delimiter byte, rest []line) {
	if len(lines) > 0 {
		if text := bytes.Trim(lines[0].text, `" `); len(text) == 5 && bytes.EqualFold(text[:4], []byte("sep=")) {
			return text[4], lines[1:]
		}
	}
	return 0, lines
}
