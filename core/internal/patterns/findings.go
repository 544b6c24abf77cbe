package patterns

import (
	"fmt"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/report"
)

// notableShare is the least share of a trace that is worth a finding of its own.
const notableShare = 0.02

// addFindings takes the alphabets with the one that explains most first.
func addFindings(section *report.Section, mined []Mined, exact bool) {
	section.Findings = append(section.Findings, headline(mined[0], exact))
	for _, m := range mined {
		switch m.Alphabet {
		case Stride:
			addStrides(section, m.Text)
		case Address:
			section.Findings = append(section.Findings, addressInsights(m)...)
		}
	}
}

func headline(m Mined, exact bool) report.Finding {
	finding := report.Finding{Kind: report.Insight, Evidence: "alphabets"}
	if len(m.Patterns) == 0 {
		finding.Text = fmt.Sprintf("No pattern of %d or more literals occurs %s times or more.", m.L, measure.Count(m.K))
		finding.Next = "Try fewer literals (-L), a wider window (-W) or less support (-K)."
		if !m.Complete {
			finding.Text, finding.Next = "The search ran out of steps before it found a pattern.", "Limit the patterns' length with --max-span, or raise --steps."
		}
		return finding
	}
	noun, verb, caveat := string(m.Alphabet)+" pattern", "cover", ""
	if exact {
		noun = "maximal " + noun
	}
	if len(m.Patterns) == 1 {
		verb = "covers"
	}
	if !m.Complete {
		caveat = " (the list is incomplete)"
	}
	first := m.Patterns[0]
	finding.Effect, finding.Measure, finding.Evidence = m.share(m.Covered), m.whole(), "occurrences"
	finding.Text = fmt.Sprintf("%s %s %s %s%s. The first occurs %s times and covers %s: %s.",
		measure.Plural(len(m.Patterns), noun), verb, measure.Percent(finding.Effect), m.whole(), caveat,
		measure.Count(first.Support), measure.Percent(m.share(first.Covered)), m.Describe(first))
	return finding
}

// addressInsights names the leading pattern of a single address, and of a few that lie in different lines.
func addressInsights(m Mined) []report.Finding {
	const fewAddresses = lineBytes / 8 // as many words as fit in a line
	var findings []report.Finding
	var scalarSeen, groupSeen bool
	for _, p := range m.Patterns[:min(len(m.Patterns), defaultCount)] {
		share, symbols := m.share(p.Covered), m.Distinct(p)
		if share < notableShare {
			continue
		}
		finding := report.Finding{Kind: report.Insight, Effect: share, Measure: m.whole(), Evidence: "patterns"}
		scalar, isScalar := dominantLiteral(p)
		switch lines := countLines(symbols); {
		case isScalar && !scalarSeen:
			scalarSeen, finding.Effect = true, m.share(m.frequencies()[scalar])
			finding.Text = fmt.Sprintf("Address %s is used over and over in a loop: %s of accesses go to it.",
				m.Spell(scalar), measure.Percent(finding.Effect))
			finding.Next = "If a loop reloads a value that does not change, copy it to a local variable first."
		case !isScalar && lines > 1 && len(symbols) <= fewAddresses && !groupSeen:
			groupSeen = true
			var names []string
			for _, s := range symbols[:min(len(symbols), 3)] {
				names = append(names, measure.Address(s.Value))
			}
			finding.Text = fmt.Sprintf("Addresses %s are accessed together %s times but lie in %d cache lines: %s of accesses.",
				measure.List(names, len(symbols)), measure.Count(p.Support), lines, measure.Percent(share))
			finding.Next = "Storing them side by side would take fewer lines, unless other threads write to some of them."
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}
