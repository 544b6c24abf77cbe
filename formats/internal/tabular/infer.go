package tabular

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// A census counts the kinds of cell in a column of untyped text.
type census struct {
	numbers, words      int
	firstWord           int // a row
	firstDoubt          int
	prefixed, bareHex   bool
	fractions, negative bool
	beyondInt, overflow bool
	marks               marks
}

// isNumeric tolerates a few words among numbers, such as a spreadsheet's #DIV/0!.
func (c *census) isNumeric() bool {
	return c.numbers > c.words && (c.words <= 1 || c.words*10 <= c.numbers+c.words)
}

func (l *loader) infer(ctx context.Context, decimal byte) ([]*model.Column, error) {
	counts := make([]census, len(l.columns))
	l.cellUnits = make([]string, len(l.columns))
	var all marks
	for i := range l.columns {
		if raw := &l.columns[i]; raw.Type == Untyped || raw.Type == Wide || raw.Type == Text && isLocation(raw.Name) && l.sheet.Header == nil {
			l.cellUnits[i] = l.dropUnit(raw)
			counts[i] = l.count(raw, decimal)
			if c := &counts[i]; c.isNumeric() {
				all.point, all.comma = all.point || c.marks.point, all.comma || c.marks.comma
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	columns := make([]*model.Column, len(l.columns))
	for i := range l.columns {
		if err := l.sheet.Budget.Afford(int64(len(l.columns[i].text) + 16*len(l.columns[i].ends))); err != nil {
			return nil, err
		}
		switch raw, c := &l.columns[i], &counts[i]; {
		case c.isNumeric():
			mark, err := l.markOf(raw, c, &all)
			if err != nil {
				return nil, err
			}
			if mark != 0 {
				*c = l.count(raw, mark)
			}
			columns[i] = l.numeric(raw, c, cmp.Or(decimal, mark))
		case raw.Type == Text || raw.Type == Untyped || raw.Type == Wide:
			if c.numbers > c.words {
				l.note(input.Anomaly{Text: "read column " + input.Quote(raw.Name) + " as text, because " + input.Number(int64(c.words)) +
					" of its values are not numbers"}, c.firstWord, raw.cell(c.firstWord))
			}
			columns[i] = l.textual(raw)
		default:
			columns[i] = l.typed(raw)
		}
		l.columns[i] = rawColumn{}
	}
	return columns, ctx.Err()
}

// markOf settles the decimal mark of a column with doubtful values: by its other values, by the
// other columns, or by what is likely for the format. It returns 0 if no value is doubtful.
func (l *loader) markOf(raw *rawColumn, c *census, all *marks) (byte, error) {
	switch {
	case c.marks.doubt == 0:
		return 0, nil
	case c.marks.shown() != 0:
		return c.marks.shown(), nil
	case all.shown() != 0:
		return all.shown(), nil
	case c.marks.doubt == l.sheet.LikelyDecimal && !c.marks.comma:
		return c.marks.doubt, nil
	}
	file, unit, position := l.locate(c.firstDoubt)
	return 0, c.marks.ambiguity(file, input.Place(unit, position), raw.Name)
}

func isInfinity(text string) bool {
	switch strings.ToLower(strings.TrimLeft(text, "+-")) {
	case "inf", "infinity", "∞":
		return true
	}
	return false
}

func (l *loader) count(raw *rawColumn, mark byte) (c census) {
	allowsHex := mayBeHex(raw.Name)
	for row := range l.rows {
		if raw.isMissing(row) {
			continue
		}
		cell := raw.cell(row)
		if value, ok := parseDecimal(cell); ok {
			c.numbers++
			c.beyondInt = c.beyondInt || value > math.MaxInt64
			continue
		}
		if c.fractions && (mark == '.' || c.marks.point && !c.marks.comma) && isPlainFraction(cell) { // it can show nothing new
			c.numbers++
			continue
		}
		text := scan.Clean(cell)
		if IsMissing(text) {
			continue
		}
		c.numbers++
		if _, ok := scan.Hex([]byte(text)); ok && allowsHex && !allDigits(text) {
			c.bareHex = true
		} else if _, ok := prefixedHex(text); ok {
			c.prefixed = true
		} else if n, ok := parseNumeral(text, mark); ok {
			if n.doubt != 0 && c.marks.doubt == 0 {
				c.firstDoubt = row
			}
			c.add(n, text)
		} else if isInfinity(text) {
			c.fractions = true
		} else {
			if c.words == 0 {
				c.firstWord = row
			}
			c.numbers, c.words = c.numbers-1, c.words+1
		}
	}
	return c
}

func prefixedHex(text string) (uint64, bool) {
	if !hasHexPrefix(text) {
		return 0, false
	}
	return scan.Hex([]byte(text[2:]))
}

func (c *census) add(n numeral, text string) {
	c.marks.add(n, text)
	c.negative = c.negative || n.negative
	if !n.looksWhole() {
		c.fractions = true
		return
	}
	value, ok := n.magnitude(false)
	c.overflow = c.overflow || !ok
	c.beyondInt = c.beyondInt || value > math.MaxInt64 && (!n.negative || value > 1<<63)
}

func (c *census) kind(name string) model.Kind {
	switch unsigned := c.prefixed || c.bareHex || c.beyondInt; {
	case c.fractions || c.overflow || unsigned && c.negative:
		return model.KindFloat
	case unsigned || isLocation(name) && !c.negative:
		return model.KindUint
	}
	return model.KindInt
}

func (l *loader) numeric(raw *rawColumn, counts *census, mark byte) *model.Column {
	c := &model.Column{Kind: counts.kind(raw.Name)}
	switch c.Kind {
	case model.KindInt:
		c.Ints = make([]int64, l.rows)
	case model.KindUint:
		c.Uints = make([]uint64, l.rows)
	default:
		c.Floats = make([]float64, l.rows)
	}
	notNumber := input.Anomaly{Noun: "value", Text: "took {} in column " + input.Quote(raw.Name) + " as missing, for not being a number"}
	for row := range l.rows {
		if raw.isMissing(row) {
			l.setMissing(c, row)
			continue
		}
		whole, float, state := readNumber(raw.cell(row), mark, counts.bareHex)
		switch {
		case state == Unreadable:
			l.note(notNumber, row, raw.cell(row))
			l.setMissing(c, row)
		case state == Missing:
			l.setMissing(c, row)
		case c.Kind == model.KindInt:
			c.Ints[row] = int64(whole)
		case c.Kind == model.KindUint:
			c.Uints[row] = whole
		default:
			l.setFloat(c, raw.Name, row, float)
		}
	}
	return c
}

// readNumber returns a cell's value both as an integer's bits and as a float.
func readNumber(cell []byte, mark byte, bareHex bool) (uint64, float64, State) {
	if value, ok := parseDecimal(cell); ok && !bareHex {
		return value, float64(value), Present
	}
	if mark != ',' && isPlainFraction(cell) {
		if value, _ := strconv.ParseFloat(string(cell), 64); value != math.Trunc(value) {
			return 0, value, Present
		}
	}
	text := scan.Clean(cell)
	value, ok := prefixedHex(text)
	if !ok && bareHex {
		value, ok = scan.Hex([]byte(text))
	}
	switch {
	case ok:
		return value, float64(value), Present
	case IsMissing(text):
		return 0, 0, Missing
	case isInfinity(text):
		return 0, math.Inf(1), Present
	}
	n, ok := parseNumeral(text, mark)
	if !ok {
		return 0, 0, Unreadable
	}
	if n.looksWhole() {
		value, _ = n.magnitude(false) // a column in which this overflows takes the float
	}
	if n.negative {
		value = -value
	}
	return value, n.float(), Present
}

func (l *loader) textual(raw *rawColumn) *model.Column {
	c := &model.Column{Kind: model.KindText, Texts: make([]string, l.rows)}
	shared := map[string]string{}
	var labels []string
	for row := range l.rows {
		if raw.isMissing(row) {
			l.setMissing(c, row)
			continue
		}
		text, ok := shared[string(raw.cell(row))]
		if !ok {
			if raw.Type == Text {
				text = scan.UTF8(raw.cell(row))
			} else {
				text = scan.Clean(raw.cell(row))
			}
			if len(shared) < 1<<16 {
				shared[string(raw.cell(row))] = text
				labels = append(labels, text)
			}
		}
		if raw.Type != Text && isMissingText(text) {
			l.setMissing(c, row)
			continue
		}
		c.Texts[row] = text
	}
	if raw.Type != Text {
		l.warnOfTwins(raw.Name, slices.DeleteFunc(labels, isMissingText))
	}
	return c
}
