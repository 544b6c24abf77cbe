package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/formats"
)

// A selection is the trials that a command's ids and --where choose.
type selection struct {
	archive archiveHandle
	root    formats.Root
	entries []formats.ArchiveEntry
}

const whereHelp = "Keep the trials that meet these `conditions`, as in 'application=lulesh,ranks>=8,tag.nightly'."

// conditions is the value of --where. Repeating the flag adds to them.
type conditions string

func (c *conditions) String() string { return string(*c) }
func (c *conditions) Type() string   { return "conditions" }

func (c *conditions) Set(text string) error {
	if strings.Trim(text, ", \t") == "" { // as from an unset variable, which must not choose everything
		return errors.New("it has no condition")
	}
	*c = conditions(strings.TrimPrefix(string(*c)+","+text, ","))
	return nil
}

func addWhereFlag(cmd *cobra.Command) { cmd.Flags().Var(new(conditions), "where", whereHelp) }

// selectTrials takes the archive and then ids as args. With neither ids nor --where it chooses all.
func selectTrials(cmd *cobra.Command, args []string) (s selection, err error) {
	if s.archive, err = openArchive(cmd, args[0], archive.Open); err != nil {
		return s, err
	}
	if s.root, err = s.archive.Root(cmd.Context()); err != nil {
		return s, err
	}
	listed, warnings, err := formats.ListArchive(cmd.Context(), s.root, cmd.Flag("where").Value.String())
	printWarnings(cmd, warnings)
	if s.entries = listed; err != nil || len(args) == 1 {
		return s, err
	}
	chosen := map[string]bool{}
	for _, start := range args[1:] {
		var ids []string
		for _, e := range listed {
			if len(start) >= 4 && strings.HasPrefix(e.ID, strings.ToLower(start)) {
				ids = append(ids, e.ID)
			}
		}
		if len(ids) == 0 {
			return s, fmt.Errorf("%s has no trial %q; give an id that \"archive list\" shows, or at least 4 of its first digits", s.root.Label, start)
		} else if len(ids) > 1 {
			return s, fmt.Errorf("%d trials have an id that starts with %s; give more digits", len(ids), start)
		}
		chosen[ids[0]] = true
	}
	s.entries = slices.DeleteFunc(listed, func(e formats.ArchiveEntry) bool { return !chosen[e.ID] })
	return s, nil
}

// selectSome is selectTrials for commands that must be told which, and must find some.
func selectSome(cmd *cobra.Command, args []string) (selection, error) {
	if len(args) == 1 && !cmd.Flags().Changed("where") {
		return selection{}, fmt.Errorf("archive %s needs the ids of trials, or --where", cmd.Name())
	}
	s, err := selectTrials(cmd, args)
	if err == nil && len(s.entries) == 0 {
		err = fmt.Errorf("no trial in %s meets --where", s.root.Label)
	}
	return s, err
}
