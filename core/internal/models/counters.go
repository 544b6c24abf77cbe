package models

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/report"
)

// explainedCounters is how many counters' notes are also findings.
const explainedCounters = 3

// explainer returns the best model that reads counters, or nil.
func (o *outcome) explainer() *score {
	if o.pooled() {
		return o.best
	}
	return o.scoreOf("eamom")
}

func (s *source) addRanking(section *report.Section, outcomes []*outcome) {
	shares := &report.Table{
		Name: "shares", Title: "Each counter's share of each model", Detail: true,
		Columns: []report.Column{
			targetColumn, counterColumn, {Name: "method", Title: "Method"}, {Name: "share", Title: "Share", Unit: report.UnitFraction},
			{Name: "folds", Title: "Folds", Unit: report.UnitFraction, Help: "The part of the folds' models that used the counter."},
		},
	}
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.explainer() == nil })
	merged := map[string]float64{}
	var ranked []string
	for _, o := range outcomes {
		e, byCounter := o.explainer(), map[string]float64{}
		for _, part := range o.parts(o.runs) {
			model := e.of(part[0])
			for i, share := range model.shares(part) {
				byCounter[model.terms[i].counter] += share * measure.Share(len(part), len(o.runs))
			}
		}
		for _, counter := range s.counters {
			if share := byCounter[counter.name]; share > 0 {
				if merged[counter.name] == 0 {
					ranked = append(ranked, counter.name)
				}
				merged[counter.name] += share / float64(len(outcomes))
				shares.Add(o.target.name, counter.name, e.name, share, measure.Share(e.chosen[counter.name], e.fits))
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(merged[b], merged[a]) })
	ranking := &report.Table{
		Name: "counters", Title: "Counters that matter most",
		Note:    "The mean share of the models that each counter's terms make. This is correlation, not cause.",
		Columns: []report.Column{counterColumn, {Name: "share", Title: "Share", Unit: report.UnitFraction}, {Name: "note", Title: "Note"}},
	}
	for _, name := range ranked {
		ranking.Add(name, merged[name], s.table.Column(name).Note)
	}
	section.Tables = append(section.Tables, ranking, shares)
	if len(ranked) == 0 {
		return
	}
	section.Charts = append(section.Charts, report.Chart{
		Name: "shares-chart", Kind: report.Bar, Title: shares.Title, Table: "shares", X: "counter", Y: []string{"share"}, Series: "target",
	})
	section.Findings = append(section.Findings, report.Finding{
		Kind: report.Insight, Basis: report.Estimated, Evidence: "counters", Next: s.table.Column(ranked[0]).Note,
		Text: fmt.Sprintf("Of the counters, %s weighs most, with %s of the models on average.", measure.Name(ranked[0]), measure.Percent(merged[ranked[0]])),
	})
	for _, name := range ranked[1:min(explainedCounters, len(ranked))] {
		if note := s.table.Column(name).Note; note != "" {
			section.Findings = append(section.Findings, report.Finding{
				Kind: report.Note, Basis: report.Estimated, Evidence: "counters", Next: note,
				Text: fmt.Sprintf("The counter %s makes %s of the models on average.", measure.Name(name), measure.Percent(merged[name])),
			})
		}
	}
}
