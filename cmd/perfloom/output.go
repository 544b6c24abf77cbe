package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

type outputFlags struct {
	report.Layout
	exports []string // further formats
}

func (f *outputFlags) formats() []string { return slices.Concat(report.Formats(), f.exports) }

func (f *outputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Format, "format", "text", "The output `format`: "+strings.Join(f.formats(), ", ")+".")
	flags.StringVar(&f.Table, "table", "", "Print the table with this `name` alone.")
	flags.IntVar(&f.Top, "top", 0, fmt.Sprintf("Print at most `N` rows of a table; 0 means all (default %d in text and Markdown, else all).", report.ReadableRows))
	listUnder(cmd, "Output", "format", "table", "top")
	offerChoices(cmd, "format", f.formats())
}

func (f *outputFlags) layout(cmd *cobra.Command) (report.Layout, error) {
	layout := f.Layout
	layout.Format = strings.ToLower(layout.Format)
	switch {
	case !slices.Contains(f.formats(), layout.Format):
		return layout, fmt.Errorf("--format: %q is not one of %s", f.Format, strings.Join(f.formats(), ", "))
	case layout.Top < 0:
		return layout, errors.New("--top must not be negative")
	case !cmd.Flags().Changed("top") && (layout.Format == "text" || layout.Format == "markdown"):
		layout.Top = report.ReadableRows
	}
	return layout, nil
}

func writeResult(cmd *cobra.Command, result *report.Report, layout report.Layout) error {
	var err error
	switch {
	case slices.Contains(report.Formats(), layout.Format):
		err = result.Write(cmd.OutOrStdout(), layout)
	case len(result.Sections) != 1:
		err = fmt.Errorf("--format %s takes one input, and there are %d", layout.Format, len(result.Sections))
	default:
		err = analysis.Export(cmd.OutOrStdout(), result.Sections[0], layout.Format)
	}
	if err != nil {
		return err
	}
	printReportWarnings(cmd, result)
	return nil
}

func printReportWarnings(cmd *cobra.Command, result *report.Report) {
	warnings, isListed := slices.Clone(result.Warnings), map[model.Warning]bool{}
	for _, warning := range warnings {
		isListed[warning] = true
	}
	for _, section := range result.Sections {
		for _, warning := range section.Warnings {
			if len(result.Sections) > 1 && warning.File == "" {
				warning.File = section.Subject
			}
			if !isListed[warning] {
				warnings, isListed[warning] = append(warnings, warning), true
			}
		}
	}
	printWarnings(cmd, warnings)
}

func printWarnings(cmd *cobra.Command, warnings []model.Warning) {
	for _, warning := range warnings {
		printMessage(cmd.ErrOrStderr(), warning.Severity.Label(), report.Printable(warning.String()))
	}
}
