package models

import (
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// addSteps shows how E-AMOM came to its model. Where each program has one, it shows the first.
func addSteps(section *report.Section, outcomes []*outcome) {
	step := func(name, title, note, x, y string, columns ...report.Column) *report.Table {
		table := &report.Table{Name: name, Title: title, Note: note, Detail: true, Columns: append([]report.Column{targetColumn, programColumn}, columns...)}
		section.Tables = append(section.Tables, table)
		section.Charts = append(section.Charts, report.Chart{
			Name: name + "-chart", Kind: report.Bar, Title: title, Note: note, Table: name, X: x, Y: []string{y}, Series: "target",
		})
		return table
	}
	number := func(name string) report.Column { return report.Column{Name: name, Unit: report.UnitNumber} }
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.scoreOf("eamom") == nil })
	if len(outcomes) == 0 {
		return
	}
	note := "Counts are divided by cycles, so that long and short runs compare."
	if i := slices.IndexFunc(outcomes, func(o *outcome) bool { return len(o.parts(o.runs)) > 1 }); i >= 0 {
		note += " The steps for " + measure.Name(outcomes[i].target.name) + " are those of " + measure.Name(outcomes[i].runs[0].program) + "; --rows picks another program."
	}
	rates := step("rates", "E-AMOM 1: rates", note, "counter", "mean", counterColumn, number("mean"), number("min"), number("max"))
	spearman := step("spearman", "E-AMOM 2: rank correlation", "The half that follows the target most closely is kept.",
		"counter", "rho", counterColumn, number("rho"), report.Column{Name: "kept", Title: "Kept"})
	pca := step("pca", "E-AMOM 3: principal components", "Each leading component gives the unused counter with the largest loading.",
		"component", "explained", report.Column{Name: "component", Title: "Component", Unit: report.UnitID}, number("eigenvalue"),
		report.Column{Name: "explained", Title: "Explained", Unit: report.UnitFraction}, counterColumn, number("loading"))
	selected := step("selected", "E-AMOM 4: selected counters", "How often the folds' models used each counter. One that comes and goes is not to be trusted.",
		"counter", "folds", counterColumn, report.Column{Name: "selected", Title: "Selected"}, report.Column{Name: "folds", Title: "Folds", Unit: report.UnitFraction})
	regression := step("regression", "E-AMOM 5: regression", "Only the constant may be negative. A share is a term's mean size, as a part of all terms'.",
		"term", "share", report.Column{Name: "term", Title: "Term"}, number("coefficient"), report.Column{Name: "share", Title: "Share", Unit: report.UnitFraction})

	for _, o := range outcomes {
		eamom, part := o.scoreOf("eamom"), o.parts(o.runs)[0]
		model, target, program := eamom.of(part[0]), o.target.name, eamom.key(part[0])
		s := model.selection
		for j, counter := range o.counters {
			values := each(part, rate(j))
			rates.Add(target, program, counter.name, stats.Mean(values), slices.Min(values), slices.Max(values))
			spearman.Add(target, program, counter.name, s.Correlations[j], yesNo(slices.Contains(s.Kept, j)))
			if is := slices.Contains(s.Selected, j); is || eamom.chosen[counter.name] > 0 {
				selected.Add(target, program, counter.name, yesNo(is), measure.Share(eamom.chosen[counter.name], eamom.fits))
			}
		}
		for i, component := range s.Components {
			counter, loading := "", math.NaN()
			if i < len(s.Selected) {
				counter, loading = o.counters[s.Selected[i]].name, component.Loadings[slices.Index(s.Kept, s.Selected[i])]
			}
			pca.Add(target, program, i+1, component.Variance, component.Variance/float64(len(s.Kept)), counter, loading)
		}
		for i, share := range model.shares(part) {
			regression.Add(target, program, model.terms[i].label(), model.coefficients[i], share)
		}
	}
}
