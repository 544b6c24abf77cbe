package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
)

// BriefFindings is how many findings suit a [Layout] that is brief.
const BriefFindings = 8

// summaryAnalysis names the sections that only say what an input holds.
const summaryAnalysis = "info"

// writeBrief gives what the inputs are, the ranking, and the commands that show the evidence.
func writeBrief(w *bufio.Writer, r *Report, top int) {
	writeSummaries(w, r, top)
	items, left := r.rankedItems(top)
	if len(items) == 0 {
		w.WriteString("No analysis found anything to point out.\n\n")
	}
	writeTextRanking(w, items, moreFindings(left, "; --top 0 shows all."))

	writeHeading(w, "To look further")
	w.WriteByte('\n')
	leads, others := r.leadSections()
	width := 0
	for _, s := range leads {
		width = max(width, len([]rune(Printable(s.Title))))
	}
	for _, s := range leads {
		fmt.Fprintf(w, "%-*s  %s", width, Printable(s.Title), Printable(s.Command()))
		if n := others[s.Analysis]; n > 0 {
			fmt.Fprintf(w, "  # and %s", measure.Plural(n, "other input"))
		}
		w.WriteByte('\n')
	}
	w.WriteString("\nAdd --full for every section with its tables, --sections NAME for one, or -o FILE.html for charts.\n")
}

func writeSummaries(w *bufio.Writer, r *Report, top int) {
	summaries := slices.DeleteFunc(slices.Clone(r.Sections), func(s *Section) bool {
		return s.Analysis != summaryAnalysis || s.Group != "" || len(s.Findings) == 0
	})
	for i, s := range summaries {
		if i == top && top > 0 {
			fmt.Fprintf(w, "… and %s.\n", measure.Plural(len(summaries)-top, "more input"))
			break
		}
		writeWrapped(w, "", s.Subject+": "+strings.Join(each(s.Findings, Finding.labelledText), " "))
	}
	if len(summaries) > 0 {
		w.WriteByte('\n')
	}
}

// leadSections returns for each analysis the section with its best-ranked finding, in that order, and how many
// other sections it has. Analyses with no ranked finding come last.
func (r *Report) leadSections() (leads []*Section, others map[string]int) {
	others = map[string]int{}
	ranked := each(r.Ranking(), func(entry Ranked) *Section { return r.Sections[entry.Section] })
	seen := map[*Section]bool{}
	for _, s := range slices.Concat(ranked, r.Sections) {
		if _, hasLead := others[s.Analysis]; !hasLead {
			leads, others[s.Analysis] = append(leads, s), 0
		} else if !seen[s] {
			others[s.Analysis]++
		}
		seen[s] = true
	}
	return leads, others
}
