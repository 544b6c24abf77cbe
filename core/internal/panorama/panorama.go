// Package panorama shows a whole history at once: the total and each region over time, with what changed and what a
// ruleset would have flagged. It follows the panorama of XPARE.
package panorama

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/changes"
	"github.com/perfloom/perfloom/core/internal/check"
	"github.com/perfloom/perfloom/core/internal/history"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the panorama command.
var Analysis = spec.Declare(spec.Info{
	Name:    "panorama",
	Title:   "History",
	Summary: "See the history of the total and of each region, and try a ruleset on it",
	Help: "Give trials, an archive, or a table with a row per run. Change points are found as by the changes command, and numbered. " +
		"--change compares the trials on either side of one. --ruleset lists the past runs that check would have flagged.",
	Example: "perfloom panorama archive/ --experiment nightly --split compiler\nperfloom panorama archive/ --change 1\n" +
		"perfloom panorama archive/ --ruleset check.yaml --table flagged",
	Needs:   changes.Analysis.Needs,
	Accepts: runs.Accepts,
	Unasked: changes.Analysis.Unasked,
}, run)

type options struct {
	Experiment string   `flag:"experiment" label:"Experiment" type:"name" help:"Keep only this experiment's runs."`
	Value      string   `flag:"value" label:"Metric" type:"column" help:"The metric or column to follow. By default, the time."`
	Split      []string `flag:"split" label:"Split by" type:"name" help:"A line for each compiler, or each value of any metadata key or column. Types of machine always have their own."`
	Ruleset    string   `flag:"ruleset" label:"Ruleset" file:"check.yaml" help:"YAML as check --rules takes it. The runs that it would have flagged are marked."`
	Change     int      `flag:"change" label:"Compare at change" min:"0" max:"1000000000" group:"Changes" help:"The number of a change, to compare the trials on either side of it."`
	MinChange  float64  `flag:"min-change" label:"Least change" default:"0.01" min:"0" max:"1000" group:"Changes" help:"Leave out changes below this fraction of the earlier level."`
	Only       string   `flag:"only" label:"Only names with" type:"name" group:"Series" help:"Keep the total, and the regions or series whose names hold this text."`
	By         []string `flag:"by" label:"Series" type:"columns" group:"Series" help:"Columns of a table that tell series apart; by default, labels and settings that recur."`
	Order      string   `flag:"order" label:"Order by" type:"column" group:"Series" help:"A column of numbers or dates to sort a table's rows by."`
	Match      []string `flag:"match" label:"Like runs agree in" type:"name" group:"Series" help:"What the trials of one series agree in. By default application, parameters and machine (its type)."`
	MaxValues  int      `flag:"max-values" label:"Values searched" default:"100000" min:"1" max:"1000000000" group:"Series" help:"Take regions, largest first, until they have this many values."`
	runs.Options
}

// A study is a history laid out in panels.
type study struct {
	*history.History
	panels  []*panel
	changes []*change // in the order of their numbers
	flags   map[*model.Trial][]check.Flag
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	offered := &choices{}
	in, err := offered.narrow(in, &o)
	if err != nil {
		return nil, err
	}
	h, err := o.open(ctx, in)
	if err != nil {
		return nil, err
	}
	offered.addColumns(h, in)
	s := &study{History: h}
	section := &report.Section{Warnings: h.Warnings}
	if left := s.layOut(o); left > 0 {
		section.Warnings = append(section.Warnings, model.Warning{
			Text: fmt.Sprintf("The %s smallest series were left out. --only finds one by name, and --max-values takes more.", measure.Count(left)),
		})
	}
	if len(s.panels) == 0 {
		return nil, fmt.Errorf("%s: no series has a value to follow; change --value or --only", in.Name())
	}
	if err := s.findChanges(ctx, in, o.MinChange); err != nil {
		return nil, err
	}
	section.Findings, section.Tables = s.findings(), []*report.Table{s.changesTable()}
	if err := s.replay(ctx, in, o, section); err != nil {
		return nil, err
	}
	s.addChart(section)
	if err := s.compareAt(ctx, in, o.Change, section); err != nil {
		return nil, err
	}
	section.Tables = append(section.Tables, offered.table())
	h.Table.AddRoles(section)
	section.Table("roles").Detail = true
	if in.Trials != nil { // their default metric is no guess
		section.Warnings = slices.DeleteFunc(section.Warnings, func(w model.Warning) bool { return strings.HasSuffix(w.Text, " for --value.") })
	}
	return section, nil
}

func (o options) open(ctx context.Context, in spec.Input) (*history.History, error) {
	asked := history.Options{Options: o.Options, By: o.By, Order: o.Order, Match: o.Match, Split: o.Split, Regions: true}
	if o.Value != "" {
		asked.Values = []string{o.Value}
	}
	in.Trials = history.WithoutPullRequests(in.Trials)
	h, err := history.Open(ctx, in, asked)
	if err != nil || in.Table == nil && in.Tables == nil || len(o.Split) == 0 {
		return h, err
	}
	for _, name := range o.Split {
		if _, err := h.Table.Named("split", name); err != nil {
			return nil, err
		}
	}
	asked.By = slices.Concat(h.Keys, o.Split) // the keys were guessed, so they are known only now
	return history.Open(ctx, in, asked)
}
