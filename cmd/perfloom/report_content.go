package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
	"github.com/perfloom/perfloom/formats/reportfile"
)

// contentFlags say which sections a report has, and how they are made.
type contentFlags struct {
	sections, options []string
	reading           readFlags
}

func (f *contentFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.sections, "sections", nil, "Include only these `analyses`, separated by commas.")
	cmd.Flags().StringArrayVar(&f.options, "option", nil, "Set an option, as `analysis.name=value`. It may be repeated.")
	f.reading.register(cmd)
}

// gather analyses the paths, or opens the one saved report or link among them.
func (f *contentFlags) gather(cmd *cobra.Command, paths []string, withHashes bool) (*report.Report, error) {
	saved, err := openSaved(cmd, paths)
	switch {
	case err != nil:
		return nil, err
	case saved == nil:
		return f.analyse(cmd, paths, withHashes)
	case len(f.options) > 0:
		return nil, errors.New("--option needs the data, and a saved report holds only results")
	case len(f.sections) > 0:
		saved.Sections = slices.DeleteFunc(saved.Sections, func(s *report.Section) bool { return !slices.Contains(f.sections, s.Analysis) })
	}
	return saved, f.checkSections(saved)
}

func (f *contentFlags) checkSections(result *report.Report) error {
	for _, name := range f.sections {
		if !slices.ContainsFunc(result.Sections, func(s *report.Section) bool { return s.Analysis == name }) {
			return fmt.Errorf("--sections: %s does not apply to these inputs; run \"perfloom %[1]s\" on them to see why", name)
		}
	}
	return nil
}

// openSaved returns nil if the paths are not one report file or link.
func openSaved(cmd *cobra.Command, paths []string) (*report.Report, error) {
	if len(paths) != 1 {
		return nil, nil
	}
	info, err := os.Stat(paths[0])
	if err != nil {
		return openLink(cmd, paths[0])
	}
	if !info.Mode().IsRegular() {
		return nil, nil
	}
	file, err := os.Open(paths[0])
	if err != nil {
		return nil, nil // reading it as data gives the usual message
	}
	defer file.Close()
	head := make([]byte, len(reportfile.Signature))
	if n, _ := file.ReadAt(head, 0); !reportfile.Is(head[:n]) {
		return nil, nil
	}
	content, err := io.ReadAll(io.LimitReader(file, reportfile.MaxSize+1))
	if err != nil {
		return nil, err
	}
	return reportfile.Decode(paths[0], content)
}

func (f *contentFlags) analyse(cmd *cobra.Command, paths []string, withHashes bool) (*report.Report, error) {
	analyses, values, err := f.chosen()
	if err != nil {
		return nil, err
	}
	files := map[string]map[string]string{}
	for _, a := range analyses {
		if values[a.Name] == nil {
			continue
		}
		if values[a.Name], files[a.Name], err = readOptionFiles(a, values[a.Name]); err != nil {
			return nil, err
		}
	}
	opened, err := f.reading.open(cmd.Context(), paths)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	further := furtherInputs{}
	defer further.close()
	for _, a := range analyses {
		if err := further.open(cmd.Context(), f.reading, a, values[a.Name]); err != nil {
			return nil, err
		}
	}
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()

	result := &report.Report{Version: version()}
	for _, in := range running(analysis.Workspace(&opened.Data, opened.GuessWithin), progress) {
		in.Further = further.data()
		sections, warnings, err := analysis.Overview(cmd.Context(), analyses, in, values)
		if err != nil {
			return nil, err
		}
		result.Sections = append(result.Sections, sections...)
		result.Warnings = append(result.Warnings, warnings...)
	}
	for _, section := range result.Sections {
		maps.Copy(section.Options, files[section.Analysis])
		section.AddOptions(formats.Options(f.reading).Flags())
	}
	result.Warnings = slices.Concat(opened.AllWarnings(), further.warnings(), result.Warnings)
	if err := f.checkSections(result); err != nil || !withHashes {
		return result, err
	}
	result.Inputs, err = opened.Identify(cmd.Context(), func(done float64) { progress.show("Hashing", done) })
	return result, err
}

// optionPaths returns the further inputs that options name.
func (f *contentFlags) optionPaths() (paths []string) {
	analyses, values, _ := f.chosen() // gather reports any mistake
	for _, a := range analyses {
		for _, option := range a.Options {
			if value := values[a.Name][option.Name]; value != "" && option.Data {
				paths = append(paths, splitPaths(value)...)
			} else if value != "" && option.File != "" {
				paths = append(paths, value)
			}
		}
	}
	return paths
}

// chosen returns the analyses to run, and options for those that the user named.
func (f *contentFlags) chosen() ([]analysis.Analysis, map[string]map[string]string, error) {
	analyses, values := analysis.All(), map[string]map[string]string{}
	for _, name := range f.sections {
		if _, err := analysis.Lookup(name); err != nil {
			return nil, nil, fmt.Errorf("--sections: %w", err)
		}
		values[name] = map[string]string{}
	}
	if len(f.sections) > 0 {
		analyses = slices.DeleteFunc(analyses, func(a analysis.Analysis) bool { return values[a.Name] == nil })
	}
	for _, setting := range f.options {
		key, value, hasValue := strings.Cut(setting, "=")
		name, option, hasName := strings.Cut(key, ".")
		if !hasValue || !hasName || !slices.ContainsFunc(analyses, func(a analysis.Analysis) bool { return a.Name == name }) {
			return nil, nil, fmt.Errorf("--option: %q does not set an option of an included analysis, as placement.nodes=4 would", setting)
		}
		if values[name] == nil {
			values[name] = map[string]string{}
		}
		values[name][option] = value
	}
	return analyses, values, nil
}
