package patterns

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/report"
)

const (
	listedStrides  = 100
	strideFindings = 2
)

// A walk is an instruction with one of its strides.
type walk struct {
	Symbol
	accesses int
}

// walks returns the symbols of a stride text that repeat, the most frequent first.
func walks(t *Text) []walk {
	all := make([]walk, len(t.symbols))
	for i, accesses := range t.frequencies() {
		all[i] = walk{t.symbol(uint32(i)), accesses}
	}
	all = slices.DeleteFunc(all, func(w walk) bool { return w.accesses < 2 || w.Step() == noStep })
	slices.SortFunc(all, func(a, b walk) int {
		return cmp.Or(cmp.Compare(b.accesses, a.accesses), cmp.Compare(a.PC, b.PC), cmp.Compare(a.Step(), b.Step()))
	})
	return all
}

func addStrides(section *report.Section, t *Text) {
	table := &report.Table{
		Name: "strides", Title: "The most frequent strides", Detail: true,
		Note: "A stride is the step from the address that the same instruction last used in the same thread.",
		Columns: []report.Column{
			{Name: "instruction", Title: "Instruction", Unit: report.UnitAddress},
			{Name: "stride", Title: "Stride (bytes)", Unit: report.UnitNumber},
			{Name: "accesses", Title: "Accesses", Unit: report.UnitCount},
			{Name: "share", Title: "Share", Unit: report.UnitFraction},
		},
	}
	all := walks(t)
	for _, w := range all[:min(len(all), listedStrides)] {
		table.Add(w.PC, w.Step(), w.accesses, t.share(w.accesses))
	}
	section.Tables = append(section.Tables, table)
	section.Findings = append(section.Findings, strideInsights(t, all)...)
}

// A gait is the instructions that share a stride, as those of one loop do.
type gait struct {
	step         int64
	accesses     int
	instructions []uint64 // the busiest first
}

// strideInsights names the commonest stride, and the commonest that skips cache lines.
func strideInsights(t *Text, all []walk) []report.Finding {
	var gaits []*gait
	byStep := map[int64]*gait{}
	for _, w := range all {
		g := byStep[w.Step()]
		if g == nil {
			g = &gait{step: w.Step()}
			byStep[g.step], gaits = g, append(gaits, g)
		}
		g.accesses, g.instructions = g.accesses+w.accesses, append(g.instructions, w.PC)
	}
	slices.SortStableFunc(gaits, func(a, b *gait) int { return cmp.Compare(b.accesses, a.accesses) })

	var findings []report.Finding
	for _, g := range gaits {
		share := t.share(g.accesses)
		if share < notableShare || len(findings) == strideFindings {
			break
		}
		skips := g.step > lineBytes || g.step < -lineBytes
		if g.step == 0 || !skips && len(findings) > 0 {
			continue
		}
		finding := report.Finding{
			Kind: report.Insight, Effect: share, Measure: t.whole(), Evidence: "strides",
			Text: fmt.Sprintf("%s with stride %d B: %s of accesses.", g.subject(t), g.step, measure.Percent(share)),
		}
		if skips {
			finding.Next = "Each step lands in another cache line. If this walks down a column of an array, try interchanging or blocking the loops."
		}
		findings = append(findings, finding)
	}
	return findings
}

func (g *gait) subject(t *Text) string {
	if len(g.instructions) == 1 {
		return "Instruction " + t.instruction(g.instructions[0]) + " walks"
	}
	names := []string{t.instruction(g.instructions[0]), t.instruction(g.instructions[1])}
	return "Instructions " + measure.List(names, len(g.instructions)) + " walk"
}
