package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/notify"
	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
)

const exitCheckFailed = 1

// A checkCommand differs from other analyses' commands: it takes all new runs at once, reads only the part of an
// archive that it needs, sends alerts, and has the verdict as its exit status.
type checkCommand struct {
	analysis.Analysis
	reading       readFlags
	output        outputFlags
	alerts        notify.Flags
	baselineWhere string
}

func newCheckCommand(a analysis.Analysis) *cobra.Command {
	c := &checkCommand{Analysis: a, output: outputFlags{exports: []string{"junit"}}}
	cmd := declaredCommand(a)
	cmd.Use, cmd.RunE = a.Name+" NEW... --baseline PATH", c.run
	cmd.Flags().StringVar(&c.baselineWhere, "baseline-where", "", "Take only the baseline's trials that meet these `conditions`, written as for --where.")
	c.output.register(cmd)
	c.alerts.Register(cmd)
	listUnder(cmd, "Alerts", "webhook", "mail-to", "mail-from", "smtp", "notify-on", "notify-link", "notify-timeout")
	c.reading.register(cmd)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, paths []string) error {
	layout, err := c.output.layout(cmd)
	if err != nil {
		return err
	}
	if err := c.alerts.Validate(); err != nil {
		return err
	}
	values := map[string]string{}
	for _, option := range c.Options {
		values[option.Name] = cmd.Flags().Lookup(option.Name).Value.String()
	}
	if values["baseline"] == "" {
		return errors.New("check needs earlier runs to compare with: name them with --baseline")
	}
	result, err := c.check(cmd.Context(), paths, values)
	if err != nil {
		return err
	}
	checks := result.Sections[0].Table("checks")
	fails := slices.ContainsFunc(checks.Rows, func(row []any) bool { return row[checks.Index("fails")] == "yes" })
	if layout.Format == "markdown" {
		result.Title = fmt.Sprintf("Performance: %s", checks.Rows[0][checks.Index("verdict")])
	}
	if err := writeResult(cmd, result, layout); err != nil {
		return err
	}
	err = c.alerts.Send(cmd.Context(), result)
	if !fails {
		return err
	}
	if err != nil {
		printMessage(cmd.ErrOrStderr(), "perfloom", err.Error())
	}
	return passOn(exitCheckFailed)
}

func (c *checkCommand) check(ctx context.Context, paths []string, typed map[string]string) (*report.Report, error) {
	values, files, err := readOptionFiles(c.Analysis, typed)
	if err != nil {
		return nil, err
	}
	ofNew, ofBaseline := c.reading, c.reading
	ofNew.Lazy, ofBaseline.Lazy = true, true
	ofNew.Apart, ofBaseline.Apart = true, true // as "archive add" reads them
	opened, usedWhere, err := openNewRuns(ctx, ofNew, paths)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if usedWhere {
		ofBaseline.Where = ""
	}
	ofBaseline.Where = cmp.Or(c.baselineWhere, ofBaseline.Where)
	further := furtherInputs{}
	defer further.close()
	if err := further.open(ctx, ofBaseline, c.Analysis, values); err != nil {
		return nil, err
	}
	in, left := newRuns(&opened.Data)
	describeAsAdded(ctx, opened.Trials, further["baseline"].Trials)
	in.Further, in.Jobs = further.data(), runtime.GOMAXPROCS(0)
	section, err := analysis.Run(ctx, c.Analysis, in, values)
	if err != nil {
		return nil, namingFiles(err, files)
	}
	maps.Copy(section.Options, files)
	section.AddOptions(formats.Options(c.reading).Flags())
	if c.baselineWhere != "" {
		section.Options["baseline-where"] = c.baselineWhere
	}
	return &report.Report{Version: version(), Sections: []*report.Section{section}, Warnings: slices.Concat(opened.AllWarnings(), left, further.warnings())}, nil
}

// openNewRuns applies --where only if the new runs are in an archive. Otherwise it is meant for the baseline.
func openNewRuns(ctx context.Context, reading readFlags, paths []string) (opened *formats.Inputs, usedWhere bool, err error) {
	unfiltered := reading
	unfiltered.Where = ""
	opened, err = unfiltered.open(ctx, paths)
	isArchived := func(t *model.Trial) bool { return t.Deferred != nil }
	if err != nil || strings.TrimSpace(reading.Where) == "" || !slices.ContainsFunc(opened.Trials, isArchived) {
		return opened, false, err
	}
	opened.Close()
	opened, err = reading.open(ctx, paths)
	return opened, true, err
}

// describeAsAdded gives new runs the date and machine type that "archive add" would. A type that the baseline does not
// know is left out: the archive may have been given names of its own, or the run made elsewhere.
func describeAsAdded(ctx context.Context, fresh, baseline []*model.Trial) {
	defaults := model.Metadata{model.MetaDate: time.Now().UTC().Format(time.RFC3339)}
	if slices.ContainsFunc(baseline, func(t *model.Trial) bool { return t.Meta[model.MetaMachineType] != "" }) {
		here := archive.Surroundings(ctx)[model.MetaMachineType]
		if slices.ContainsFunc(baseline, func(t *model.Trial) bool { return t.Meta[model.MetaMachineType] == here }) {
			defaults[model.MetaMachineType] = here
		}
	}
	for _, trial := range fresh {
		meta := maps.Clone(defaults)
		maps.Copy(meta, trial.Meta)
		trial.Meta = meta
	}
}

// newRuns takes the trials together, or else the tables.
func newRuns(data *model.Data) (in analysis.Input, left []model.Warning) {
	switch {
	case len(data.Trials) == 1:
		in.Trial = data.Trials[0]
	case len(data.Trials) > 1:
		in.Trials = data.Trials
	case len(data.Tables) == 1:
		return analysis.Input{Table: data.Tables[0]}, nil
	default:
		return analysis.Input{Tables: data.Tables}, nil
	}
	for _, table := range data.Tables {
		left = append(left, model.Warning{File: table.Name, Text: "not checked: the other new runs are trials"})
	}
	return in, left
}
