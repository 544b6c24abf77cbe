package report

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfloom/perfloom/core/internal/measure"
)

const (
	textWidth     = 100
	textCellWidth = 72
)

func writeText(w *bufio.Writer, r *Report, layout Layout) {
	if r.Title != "" {
		fmt.Fprintf(w, "%s\n\n", Printable(r.Title))
	}
	if r.Notes != "" {
		for line := range strings.SplitSeq(r.Notes, "\n") {
			writeWrapped(w, "", line)
		}
		w.WriteByte('\n')
	}
	if layout.Brief {
		writeBrief(w, r, layout.Top)
		return
	}
	if r.joinsAnalyses() {
		items, left := r.rankedItems(layout.Top)
		writeTextRanking(w, items, moreFindings(left, inSections))
	}
	for i, s := range r.Sections {
		if i > 0 {
			w.WriteByte('\n')
		}
		writeTextSection(w, s, layout.Top)
	}
}

func writeHeading(w *bufio.Writer, heading string) {
	heading = Printable(heading)
	fmt.Fprintf(w, "%s\n%s\n", heading, strings.Repeat("=", min(textWidth, utf8.RuneCountInString(heading))))
}

func writeTextSection(w *bufio.Writer, s *Section, top int) {
	writeHeading(w, s.heading())
	for _, f := range s.Findings {
		w.WriteByte('\n')
		writeWrapped(w, "* ", f.labelledText())
		if f.Next != "" {
			writeWrapped(w, "  Next: ", f.Next)
		}
	}
	var more []string
	isBare := len(s.Charts) > 0
	for _, t := range s.Tables {
		if len(t.Rows) == 0 {
			continue
		}
		if t.Detail {
			more = append(more, t.Name)
			continue
		}
		isBare = false
		fmt.Fprintf(w, "\n%s (%s)\n", Printable(t.Title), Printable(t.Name))
		writeTextTable(w, withoutBlankColumns(t), top)
		if t.Note != "" {
			writeWrapped(w, "", t.Note)
		}
	}
	if isBare {
		w.WriteString("\nThe charts are in \"perfloom serve\" and \"perfloom report -o FILE.html\".\n")
	}
	if len(more) > 0 {
		w.WriteByte('\n')
		writeWrapped(w, "", "More with --table: "+strings.Join(more, ", "))
	}
}

// withoutBlankColumns leaves out the columns after the first that have no value in any row.
func withoutBlankColumns(t *Table) *Table {
	kept := &Table{Rows: make([][]any, len(t.Rows))}
	for c, column := range t.Columns {
		if c > 0 && !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[c] != nil && row[c] != "" }) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for i, row := range t.Rows {
			kept.Rows[i] = append(kept.Rows[i], row[c])
		}
	}
	return kept
}

func (s *Section) heading() string {
	if s.Subject == "" {
		return s.Title
	}
	return s.Title + ": " + s.Subject
}

func (f Finding) labelledText() string {
	if f.Basis == Counted {
		return f.Text
	}
	return f.Text + " (" + string(f.Basis) + ")"
}

func writeWrapped(w *bufio.Writer, prefix, text string) {
	w.WriteString(prefix)
	column := len(prefix)
	for i, word := range unbreakable(Printable(text)) {
		size := utf8.RuneCountInString(word)
		if i > 0 && column+1+size > textWidth {
			w.WriteString("\n" + strings.Repeat(" ", len(prefix)))
			column = len(prefix)
		} else if i > 0 {
			w.WriteByte(' ')
			column++
		}
		w.WriteString(word)
		column += size
	}
	w.WriteByte('\n')
}

var unitWord = regexp.MustCompile(`^([nµm]?s|[KMGT]i?B|B|[kM]?[JW]|[MG]Hz)(/s)?[.,;:)]*$`)

// unbreakable splits text into words, and keeps a unit with its number.
func unbreakable(text string) (words []string) {
	for word := range strings.SplitSeq(text, " ") {
		if last := len(words) - 1; last >= 0 && unitWord.MatchString(word) && strings.TrimRight(words[last], "0123456789") != words[last] {
			words[last] += " " + word
		} else {
			words = append(words, word)
		}
	}
	return words
}

func writeTextTable(w *bufio.Writer, t *Table, top int) {
	shown := t.Head(top)
	lines := make([][]string, 2+len(shown.Rows))
	for c, column := range t.Columns {
		cells := []string{Printable(strings.ReplaceAll(column.heading(), "`", "")), ""}
		width := utf8.RuneCountInString(cells[0])
		for _, row := range shown.Rows {
			cell := Printable(readableCell(row[c], column.Unit))
			if column.Unit == UnitText {
				cell = shortenSentence(cell, textCellWidth)
			}
			cell = shorten(cell, textCellWidth)
			cells, width = append(cells, cell), max(width, utf8.RuneCountInString(cell))
		}
		cells[1] = strings.Repeat("-", width)
		if column.Unit.isText() {
			width = -width
		}
		for i, cell := range cells {
			lines[i] = append(lines[i], fmt.Sprintf("%*s", width, cell))
		}
	}
	for _, line := range lines {
		fmt.Fprintln(w, strings.TrimRight(strings.Join(line, "  "), " "))
	}
	if left := len(t.Rows) - len(shown.Rows); left > 0 {
		fmt.Fprintf(w, "… and %s; --top 0 shows all\n", measure.Plural(left, "more row"))
	}
}

// shorten cuts from the middle, where names differ least.
func shorten(text string, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	runes := []rune(text)
	return string(runes[:width/2]) + "…" + string(runes[len(runes)-(width-1)/2:])
}

// shortenSentence cuts after a whole word. It leaves text that has no space to cut at.
func shortenSentence(text string, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	start := string([]rune(text)[:width-1])
	if end := strings.LastIndexByte(start, ' '); end > len(start)/2 {
		return start[:end] + " …"
	}
	return text
}
