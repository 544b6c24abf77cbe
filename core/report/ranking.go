package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
)

// A Place locates a finding, by positions in [Report.Sections] and in that section's findings.
type Place struct {
	Section int `json:"section"`
	Finding int `json:"finding"`
}

// A Ranked is one entry of a ranking.
type Ranked struct {
	Place
	Also []Place `json:"also"` // other analyses' findings of the same loss
}

func (r *Report) at(p Place) *Finding { return &r.Sections[p.Section].Findings[p.Finding] }

// Ranking lists the findings of all sections, except notes. Problems come first, the costliest on top, and
// then those of unknown cost. Insights measure different things, so they follow in the order that each
// analysis gave them. A loss that several analyses see is listed once, by the one that accounts for most of it.
func (r *Report) Ranking() []Ranked {
	var places []Place
	for s, section := range r.Sections {
		for f, finding := range section.Findings {
			if finding.Kind != Note {
				places = append(places, Place{s, f})
			}
		}
	}
	weight := func(p Place) (class int, size float64) {
		switch f := r.at(p); {
		case f.Kind != Problem:
			return 2, -float64(p.Finding)
		case f.Cost.isKnown():
			return 0, f.Cost.Share
		default:
			return 1, f.Effect
		}
	}
	slices.SortStableFunc(places, func(a, b Place) int {
		classA, sizeA := weight(a)
		classB, sizeB := weight(b)
		return cmp.Or(cmp.Compare(classA, classB), cmp.Compare(sizeB, sizeA))
	})
	return r.foldLosses(places)
}

type loss struct{ subject, name string }

func (r *Report) lossAt(p Place) (loss, bool) {
	f := r.at(p)
	return loss{r.Sections[p.Section].Subject, f.Cost.Loss}, f.Kind == Problem && f.Cost.isKnown() && f.Cost.Loss != ""
}

// tellers returns the section that tells of each loss. What a group of runs loses, its members lose,
// so that is left to the member with the costliest finding of it. places is in order of cost.
func (r *Report) tellers(places []Place) map[loss]int {
	type account struct {
		loss
		section int
	}
	tellers, sums := map[loss]int{}, map[account]float64{}
	for _, p := range places {
		if l, ok := r.lossAt(p); ok {
			sums[account{l, p.Section}] += r.at(p).Cost.Share
			if teller, isTold := tellers[l]; !isTold || sums[account{l, p.Section}] > sums[account{l, teller}] {
				tellers[l] = p.Section
			}
		}
	}
	for _, p := range slices.Backward(places) {
		if l, ok := r.lossAt(p); ok && r.Sections[p.Section].Group != "" {
			tellers[loss{r.Sections[p.Section].Group, l.name}] = tellers[l]
		}
	}
	return tellers
}

func (r *Report) foldLosses(places []Place) []Ranked {
	type told struct {
		section int
		name    string
	}
	tellers, echoes := r.tellers(places), map[told][]Place{}
	ranking := []Ranked{}
	for _, p := range places {
		if l, ok := r.lossAt(p); ok && tellers[l] != p.Section {
			key := told{tellers[l], l.name}
			echoes[key] = append(echoes[key], p)
		} else {
			ranking = append(ranking, Ranked{p, []Place{}})
		}
	}
	for i, entry := range ranking {
		key := told{entry.Section, r.at(entry.Place).Cost.Loss}
		ranking[i].Also = append(ranking[i].Also, echoes[key]...)
		delete(echoes, key)
	}
	return ranking
}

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
