package panorama

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/internal/check"
	"github.com/perfloom/perfloom/core/internal/compare/align"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	mostFindings = 3
	// sameStep is how many runs apart a total and a region may place one change.
	sameStep = 2
	// leastPart is how much of a total's step a region must have moved to be named for it.
	leastPart = 0.1
)

func (c *change) direction() string {
	if c.isWorse() {
		return "worse"
	}
	return "better"
}

// stands reports whether the newest level still has most of the step.
func (c *change) stands() bool {
	return (c.line.changes[len(c.line.changes)-1].After-c.Before)/(c.After-c.Before) > 0.5
}

func (c *change) movement() string {
	text := "from " + c.line.Amount(c.Before) + " to " + c.line.Amount(c.After)
	if fraction := c.Change(); !math.IsInf(fraction, 0) {
		text += " (" + measure.Percent(math.Abs(fraction)) + " " + c.direction() + ")"
	}
	return text
}

func (c *change) sentence() string {
	text := measure.Name(align.Brief(c.line.panel.name))
	if c.line.panel.name == totalName {
		text = "The total"
	}
	if c.line.name != "" {
		text += " on " + measure.Name(c.line.name)
	}
	place := "run " + measure.Count(c.Index)
	if name := c.line.Runs[c.Index].Name(); name != "" {
		place = measure.Name(name)
	}
	return text + " went " + c.movement() + " at " + place + "."
}

// culprit returns the region whose own work moved most with a total. One that waits is named only if no other moved.
func (s *study) culprit(total *change) (found *change) {
	var most float64
	for _, c := range s.changes {
		part := (c.After - c.Before) / (total.After - total.Before)
		if c.line.Group != total.line.Group || c.line.Region == "" || max(c.Index-total.Index, total.Index-c.Index) > sameStep || part < leastPart {
			continue
		}
		if check.IsWaiting(model.Region{Name: c.line.Region}) {
			part = leastPart * part / (1 + part) // below any working region
		}
		if part > most {
			found, most = c, part
		}
	}
	return found
}

// findings tell of the totals' changes, or else of the series': regressions that still stand, then the largest.
func (s *study) findings() (findings []report.Finding) {
	ranked := slices.DeleteFunc(slices.Clone(s.changes), func(c *change) bool { return !c.line.panel.isTotal })
	if len(ranked) == 0 {
		ranked = slices.Clone(s.changes)
	}
	kind := func(c *change) report.FindingKind {
		if c.isWorse() && c.stands() {
			return report.Problem
		}
		return report.Insight
	}
	slices.SortStableFunc(ranked, func(a, b *change) int { // "problem" sorts after "insight"
		return cmp.Or(cmp.Compare(kind(b), kind(a)), cmp.Compare(math.Abs(b.Change()), math.Abs(a.Change())))
	})
	for _, c := range ranked[:min(len(ranked), mostFindings)] {
		f := report.Finding{Kind: kind(c), Text: c.sentence(), Effect: min(1, math.Abs(c.Change())), Evidence: chartName}
		if region := s.culprit(c); region != nil && c.line.panel.isTotal {
			f.Text += fmt.Sprintf(" %s went %s.", measure.Name(align.Brief(region.line.Region)), region.movement())
		}
		if f.Kind == report.Problem {
			f.Cost = c.line.Stake(c.Before, c.After, s.Series)
			f.Next = fmt.Sprintf("Compare the runs on either side: click its mark, or give --change %d.", c.number)
		} else if c.isWorse() {
			f.Text += " It recovered later."
		}
		findings = append(findings, f)
	}
	if len(findings) == 0 {
		longest := 0
		for group := range s.groups() {
			longest = max(longest, len(group.Runs))
		}
		return []report.Finding{{Kind: report.Insight, Evidence: chartName, Text: "No change of level was found. The longest series has " + measure.Plural(longest, "run") + "."}}
	}
	return findings
}

func (s *study) changesTable() *report.Table {
	unit := s.panels[0].lines[0].Unit
	table := &report.Table{Name: "changes", Title: "Changes", Note: "Before and after are the medians of the two levels.", Columns: []report.Column{
		{Name: "number", Title: "No.", Unit: report.UnitID, Help: "What --change takes."},
		{Name: "series", Title: "Series", Unit: report.UnitName},
		{Name: "split", Title: "Split", Unit: report.UnitName},
		{Name: "index", Title: "Run", Unit: report.UnitID, Help: "The first run of the new level, counted from 0 within its line."},
		{Name: "before", Title: "Before", Unit: unit},
		{Name: "after", Title: "After", Unit: unit},
		{Name: "change", Title: "Change", Unit: report.UnitFraction, Help: "Of the earlier level; missing if that is zero."},
		{Name: "verdict", Title: "Verdict"},
		{Name: "from_commit", Title: "From", Unit: report.UnitName, Help: "The commit of the last run of the old level."},
		{Name: "to_commit", Title: "To", Unit: report.UnitName, Help: "The commit of the first run of the new level."},
	}}
	for _, c := range s.changes {
		table.Add(c.number, c.line.panel.name, measure.OrMissing(c.line.name), c.Index, c.Before, c.After, c.Change(), c.direction(),
			measure.OrMissing(c.line.Runs[c.Previous].Commit), measure.OrMissing(c.line.Runs[c.Index].Commit))
	}
	return table
}
