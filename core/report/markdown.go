package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
)

func writeMarkdown(w *bufio.Writer, r *Report, top int) {
	if r.Title != "" {
		fmt.Fprintf(w, "# %s\n\n", markdownText(r.Title))
	}
	for line := range strings.SplitSeq(r.Notes, "\n") {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintf(w, "%s\n\n", markdownText(line))
		}
	}
	writeMarkdownWarnings(w, r.Warnings)
	if r.joinsAnalyses() {
		writeMarkdownRanking(w, r, top)
	}
	for _, s := range r.Sections {
		writeMarkdownSection(w, s, top)
	}
	if len(r.Inputs) > 0 {
		inputs := &Table{Columns: []Column{{Name: "File"}, {Name: "Size", Unit: UnitBytes}, {Name: "SHA-256"}}}
		for _, in := range r.Inputs {
			inputs.Add(in.Name, in.Size, in.SHA256)
		}
		w.WriteString("## Inputs\n\n")
		writeMarkdownTable(w, inputs, 0)
		fmt.Fprintf(w, "\nMade with perfloom %s.\n", markdownText(r.Version))
	}
}

func writeMarkdownSection(w *bufio.Writer, s *Section, top int) {
	fmt.Fprintf(w, "## %s\n\n", markdownText(s.heading()))
	for i, f := range s.Findings {
		fmt.Fprintf(w, "- %s\n", markdownSentence(f.labelledText()))
		if f.Next != "" {
			fmt.Fprintf(w, "  **Next:** %s\n", markdownSentence(f.Next))
		}
		if i == len(s.Findings)-1 {
			w.WriteByte('\n')
		}
	}
	writeMarkdownWarnings(w, s.Warnings)
	for _, t := range s.Tables {
		if t.Detail {
			continue
		}
		fmt.Fprintf(w, "### %s\n\n", markdownSentence(t.Title))
		writeMarkdownTable(w, t, top)
		w.WriteByte('\n')
		if t.Note != "" {
			fmt.Fprintf(w, "%s\n\n", markdownSentence(t.Note))
		}
	}
	fmt.Fprintf(w, "To reproduce:\n\n    %s\n\n", Printable(s.Command()))
}

func writeMarkdownWarnings(w *bufio.Writer, warnings []model.Warning) {
	for _, warning := range warnings {
		label := "Warning"
		if warning.Severity == model.SeverityNote {
			label = "Note"
		}
		fmt.Fprintf(w, "> **%s:** %s\n\n", label, markdownSentence(warning.String()))
	}
}

func writeMarkdownTable(w *bufio.Writer, t *Table, top int) {
	writeRow := func(cells []string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
	writeRow(each(t.Columns, func(c Column) string { return markdownSentence(c.heading()) }))
	writeRow(each(t.Columns, func(c Column) string {
		if c.Unit.isText() {
			return "---"
		}
		return "---:"
	}))
	shown := t.Head(top)
	for _, row := range shown.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			unit := t.Columns[i].Unit
			switch _, isText := cell.(string); {
			case !isText:
				cells[i] = readableCell(cell, unit)
			case unit == UnitName:
				cells[i] = markdownText(readableCell(cell, unit))
			default:
				cells[i] = markdownSentence(readableCell(cell, unit))
			}
		}
		writeRow(cells)
	}
	if left := len(t.Rows) - len(shown.Rows); left > 0 {
		fmt.Fprintf(w, "\n… and %s.\n", measure.Plural(left, "more row"))
	}
}

// markdownSentence keeps names between backticks as code. A name with markup or a table's bar in it
// is escaped instead, since renderers disagree about those inside code.
func markdownSentence(text string) string {
	parts := strings.Split(text, "`")
	for i, part := range parts {
		if isName := i%2 == 1 && i < len(parts)-1; isName && part != "" && !strings.ContainsAny(part, `|<\`) && (i == 1 || parts[i-1] != "") {
			parts[i] = "`" + Printable(part) + "`"
		} else {
			parts[i] = markdownText(part)
		}
	}
	return strings.Join(parts, "")
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "#", `\#`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "://", `\://`, "@", "&#64;",
)

func markdownText(text string) string { return markdownEscapes.Replace(Printable(text)) }
