package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/core/model"
)

// metadataFlags describe a run, for "archive add", "record" and "sweep".
type metadataFlags struct{ tags, settings []string }

var namedMetadata = []struct{ name, key, help string }{
	{"application", model.MetaApplication, "The program's `name` (default the data's, or unnamed)."},
	{"experiment", model.MetaExperiment, "The `name` of the series of runs (default \"default\")."},
	{"commit", model.MetaCommit, "The `revision` that ran (default from CI variables or git)."},
	{"branch", model.MetaBranch, "Its `branch` (default from CI variables or git)."},
	{"pull-request", model.MetaPullRequest, "The `number` of its pull request (default from CI variables)."},
	{"date", model.MetaDate, "The run's `date`, such as 2026-03-07T14:30:00Z (default the data's, or now)."},
	{"host", model.MetaHost, "The `name` of the host that it ran on (default the data's, or this one)."},
	{"machine-type", model.MetaMachineType, "A `name` that hosts which perform alike share (default the processor's)."},
	{"compiler", model.MetaCompiler, "The `compiler` and its version (default the data's)."},
}

func (f *metadataFlags) register(cmd *cobra.Command) {
	for _, flag := range namedMetadata {
		cmd.Flags().String(flag.name, "", flag.help)
	}
	cmd.Flags().StringArrayVar(&f.tags, "tag", nil, "Tag the run with `NAME` or NAME=VALUE. It may be repeated.")
	cmd.Flags().StringArrayVar(&f.settings, "set", nil, "Set other metadata, as `area.name=value`, such as executable.flags=-O3. It may be repeated.")
}

func (f *metadataFlags) given(cmd *cobra.Command) (model.Metadata, error) {
	meta := model.Metadata{}
	for _, setting := range f.settings {
		key, value, hasValue := strings.Cut(setting, "=")
		area, name, _ := strings.Cut(key, ".")
		if !hasValue || name == "" || !slices.Contains([]string{"application", "executable", "run", "machine", "parameter"}, area) {
			return nil, fmt.Errorf("--set: %q is not area.name=value; the areas are application, executable, run, machine and parameter", setting)
		}
		meta[key] = value
	}
	for _, flag := range namedMetadata {
		if given := cmd.Flag(flag.name); given.Changed {
			meta[flag.key] = strings.TrimSpace(given.Value.String())
		}
	}
	tags, err := parseTags(f.tags)
	for name, value := range tags {
		meta[model.TagPrefix+name] = value
	}
	return meta, err
}

// parseTags reads NAME and NAME=VALUE.
func parseTags(texts []string) (map[string]string, error) {
	tags := map[string]string{}
	for _, text := range texts {
		name, value, hasValue := strings.Cut(text, "=")
		if !hasValue {
			value = "true"
		} else if value = strings.TrimSpace(value); value == "" {
			return nil, fmt.Errorf("the tag %q has no value after its =", text)
		}
		tags[strings.TrimSpace(name)] = value
	}
	return tags, nil
}
