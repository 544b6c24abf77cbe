package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
)

// declaredCommand has what an analysis declares: its help and its options.
func declaredCommand(a analysis.Analysis) *cobra.Command {
	cmd := &cobra.Command{
		Use:     a.Name + " PATH...",
		Short:   a.Summary,
		Long:    wrap(a.Summary + ".\n\n" + a.Help + "\n\nIt needs " + strings.TrimSuffix(a.Needs, ".") + "."),
		Example: indent(a.Example),
		Args:    needPaths,
	}
	cmd.Flags().SortFlags = false
	for _, option := range a.Options {
		if option.Name != "top" { // the common flag also reaches an analysis that declares it
			addOptionFlag(cmd, option)
		}
	}
	return cmd
}

func newAnalysisCommand(a analysis.Analysis) *cobra.Command {
	var reading readFlags
	var output outputFlags
	cmd := declaredCommand(a)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		layout, err := output.layout(cmd)
		if err != nil {
			return err
		}
		values := map[string]string{}
		for _, option := range a.Options {
			if flag := cmd.Flags().Lookup(option.Name); flag.Changed {
				values[option.Name] = flag.Value.String()
			}
		}
		result, err := runAnalysis(cmd, a, paths, reading, values)
		if err != nil {
			return err
		}
		return writeResult(cmd, result, layout)
	}
	for _, export := range a.Exports {
		output.exports = append(output.exports, export.Format)
	}
	output.register(cmd)
	reading.register(cmd)
	return cmd
}

func runAnalysis(cmd *cobra.Command, a analysis.Analysis, paths []string, reading readFlags, values map[string]string) (*report.Report, error) {
	values, files, err := readOptionFiles(a, values)
	if err != nil {
		return nil, err
	}
	opened, err := reading.open(cmd.Context(), paths)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	further := furtherInputs{}
	defer further.close()
	if err := further.open(cmd.Context(), reading, a, values); err != nil {
		return nil, err
	}
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()

	inputs := analysis.InputsFor(a, analysisInputs(opened, progress))
	result := &report.Report{Version: version()}
	anyAccepted := slices.ContainsFunc(inputs, a.Accepts)
	for _, in := range inputs {
		if anyAccepted && !a.Accepts(in) {
			result.Warnings = append(result.Warnings, skipped(a, in))
			continue
		}
		in.Further = further.data()
		section, err := analysis.Run(cmd.Context(), a, in, values)
		if err != nil {
			return nil, namingFiles(err, files)
		}
		maps.Copy(section.Options, files)
		section.AddOptions(formats.Options(reading).Flags())
		result.Sections = append(result.Sections, section)
	}
	result.Warnings = slices.Concat(opened.AllWarnings(), further.warnings(), result.Warnings)
	return result, nil
}

// optionValue keeps a flag as typed; the analysis checks it, as it does for the page.
type optionValue struct {
	text   string
	option analysis.Option
}

func (v *optionValue) String() string { return v.text }

func (v *optionValue) Set(text string) error {
	if v.option.Data && v.text != "" {
		text = v.text + "," + text
	}
	v.text = text
	return nil
}

func (v *optionValue) Type() string {
	switch {
	case len(v.option.Choices) > 0:
		return "name"
	case v.option.File != "":
		return "file"
	case v.option.Data:
		return "path"
	case v.option.Type == "name": // any text that may hold the user's names
		return "text"
	}
	return v.option.Type
}

func addOptionFlag(cmd *cobra.Command, option analysis.Option) {
	help := option.Help
	if len(option.Choices) > 0 {
		help += " One of " + strings.Join(option.Choices, ", ") + "."
	}
	var value pflag.Value = &optionValue{option.Default, option}
	flag := cmd.Flags().VarPF(value, option.Name, option.Short, help)
	if option.Group != "" {
		listUnder(cmd, option.Group, option.Name)
	}
	if option.Type == "bool" {
		flag.NoOptDefVal = "true"
	}
	if len(option.Choices) > 0 {
		offerChoices(cmd, option.Name, option.Choices)
	}
}

func offerChoices(cmd *cobra.Command, flag string, choices []string) {
	// This fails only for a flag that does not exist or already has choices.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
