package report

import (
	"cmp"
	"slices"
	"strings"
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
// A finding that a group of runs repeats from one of its members is listed once, by the member.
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
	places, repeats := r.withoutRepeats(places)
	ranking := r.foldLosses(places)
	for i, entry := range ranking {
		ranking[i].Also = append(ranking[i].Also, repeats[entry.Place]...)
	}
	return ranking
}

// withoutRepeats takes out a group's findings that are a member's own with a name in front, and returns them by that original.
func (r *Report) withoutRepeats(places []Place) (kept []Place, repeats map[Place][]Place) {
	type saying struct{ analysis, group, text string }
	originals, repeats := map[saying]Place{}, map[Place][]Place{}
	for _, p := range places {
		if section := r.Sections[p.Section]; section.Group != "" && r.at(p).Cost.Loss == "" {
			originals[saying{section.Analysis, section.Group, r.at(p).Text}] = p
		}
	}
	for _, p := range places {
		section := r.Sections[p.Section]
		_, text, isNamed := strings.Cut(r.at(p).Text, "`: ")
		if original, isSaid := originals[saying{section.Analysis, section.Subject, text}]; isNamed && isSaid {
			repeats[original] = append(repeats[original], p)
		} else {
			kept = append(kept, p)
		}
	}
	return kept, repeats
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
