package energy

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const apportioned = "Apportioned by time, not measured: at each moment a node's power is split equally among its threads that are inside a region. " +
	"Regions shorter than the time between readings get the power of their surroundings."

func addApportioned(ctx context.Context, section *report.Section, t *model.Trial, meters []*meter, mapping costs.Mapping) error {
	portions, err := apportion(ctx, t, meters, costs.Mapping{})
	if err != nil {
		return err
	}
	tables := []*report.Table{portionTable("regions", "Region", "Energy by region, apportioned by time", apportioned, portions)}
	if mapping.IsSet() {
		if portions, err = apportion(ctx, t, meters, mapping); err != nil {
			return err
		}
		tables = slices.Insert(tables, 0, portionTable("entities", "Entity", "Energy by entity, apportioned by time", apportioned, portions))
	}
	section.Tables = append(section.Tables, tables...)
	addLargest(section, tables[0], portions, "Apportioned by time, ", report.Estimated)
	return nil
}

// addCounted gives the energy that a counting tool read at the start and end of each region.
func addCounted(section *report.Section, p *model.Profile, meters []*meter) {
	if p == nil || len(p.Regions) < 2 || slices.ContainsFunc(meters, (*meter).hasCurve) {
		return
	}
	portions := make([]portion, len(p.Regions))
	for i, region := range p.Regions {
		portions[i].name = region.Key()
		for _, m := range meters {
			portions[i].joules += costs.SumKnown(p.Timers[i].Exclusive[m.metric])
		}
		if p.Metrics[0].Unit == model.Seconds {
			portions[i].seconds = costs.SumKnown(p.Timers[i].Exclusive[0])
		}
	}
	portions = merged(portions)
	table := portionTable("regions", "Region", "Energy by region", "Counted while each region ran, for whole sockets.", portions)
	section.Tables = append(section.Tables, table)
	addLargest(section, table, portions, "", report.Counted)
}

func sumOfPortions(portions []portion) (total float64) {
	for _, p := range portions {
		total += p.joules
	}
	return total
}

func portionTable(name, heading, title, note string, portions []portion) *report.Table {
	table := &report.Table{Name: name, Title: title, Note: note, Columns: []report.Column{
		{Name: "name", Title: heading, Unit: report.UnitName}, joulesColumn, shareColumn,
		{Name: "seconds", Title: "Time", Unit: report.UnitSeconds, Help: "Exclusive, added up over the threads of measured nodes."},
	}}
	total := sumOfPortions(portions)
	for _, p := range portions {
		table.Add(p.name, p.joules, measure.Share(p.joules, total), p.seconds)
	}
	return table
}

func addLargest(section *report.Section, of *report.Table, portions []portion, lead string, basis report.Basis) {
	const bars = 12
	at := slices.IndexFunc(portions, func(p portion) bool { return p.name != outside && p.name != otherNodes })
	if at < 0 || portions[at].joules == 0 {
		return
	}
	table := &report.Table{Name: "largest", Title: of.Title, Detail: true, Columns: of.Columns, Rows: of.Head(bars).Rows}
	section.Tables = append(section.Tables, table)
	section.Charts = append(section.Charts, report.Chart{Name: "largest-chart", Kind: report.Bar, Title: of.Title, Note: of.Note, Table: table.Name, X: "name", Y: []string{"joules"}})
	share := portions[at].joules / sumOfPortions(portions)
	section.Findings = append(section.Findings, report.Finding{
		Kind: report.Insight, Effect: share, Measure: "of the energy", Basis: basis, Evidence: "largest-chart",
		Text: fmt.Sprintf("%s%s takes the most energy: %s, or %s.", lead, measure.Name(portions[at].name), Joules(portions[at].joules), measure.Percent(share)),
		Next: "Shorten it first. If it mostly waits for memory or messages, try a lower frequency or fewer threads there.",
	})
}
