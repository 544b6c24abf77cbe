package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
)

const rankingTitle = "Findings, the costliest first"

// A rankedItem is an entry of the ranking in words. Its source holds file names, and so is not a sentence.
type rankedItem struct{ text, next, source string }

const inSections = " in the sections below."

// moreFindings ends a ranking that was cut short, and is empty otherwise.
func moreFindings(left int, where string) string {
	if left == 0 {
		return ""
	}
	return "… and " + measure.Plural(left, "more finding") + where + "\n\n"
}

// rankedItems returns the first entries, and how many are left.
func (r *Report) rankedItems(top int) (items []rankedItem, left int) {
	ranking := r.Ranking()
	if top > 0 && len(ranking) > top {
		ranking, left = ranking[:top], len(ranking)-top
	}
	return each(ranking, func(entry Ranked) rankedItem {
		f, section := r.at(entry.Place), r.Sections[entry.Section]
		item := rankedItem{f.labelledText(), f.Next, section.heading()}
		if f.Kind == Problem && f.Cost.isKnown() {
			item.text = "At stake: " + f.Cost.words() + ". " + f.Text
		}
		var others []string
		for _, p := range entry.Also {
			if title := r.Sections[p.Section].Title; !slices.Contains(others, title) {
				others = append(others, title)
			}
		}
		if others != nil {
			item.source += "; also seen in " + strings.Join(others, ", ")
		}
		return item
	}), left
}

func writeTextRanking(w *bufio.Writer, items []rankedItem, ending string) {
	if len(items) == 0 {
		return
	}
	writeHeading(w, rankingTitle)
	w.WriteByte('\n')
	for i, item := range items {
		writeWrapped(w, fmt.Sprintf("%2d. ", i+1), item.text)
		if item.next != "" {
			writeWrapped(w, "    Next: ", item.next)
		}
		writeWrapped(w, "    From: ", item.source)
		w.WriteByte('\n')
	}
	w.WriteString(ending)
}

func writeMarkdownRanking(w *bufio.Writer, r *Report, top int) {
	items, left := r.rankedItems(top)
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(w, "## %s\n\n", rankingTitle)
	for i, item := range items {
		fmt.Fprintf(w, "%d. %s", i+1, markdownSentence(item.text))
		if item.next != "" {
			fmt.Fprintf(w, " **Next:** %s", markdownSentence(item.next))
		}
		fmt.Fprintf(w, " **From:** %s\n", markdownText(item.source))
	}
	w.WriteByte('\n')
	w.WriteString(moreFindings(left, inSections))
}

// joinsAnalyses reports whether the report needs a ranking before its sections.
func (r *Report) joinsAnalyses() bool {
	return slices.ContainsFunc(r.Sections, func(s *Section) bool { return s.Analysis != r.Sections[0].Analysis })
}
