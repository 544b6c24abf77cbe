package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
)

func newArchiveAddCommand() *cobra.Command {
	reading := readFlags{Apart: true}
	var described metadataFlags
	var asIs bool
	cmd := &cobra.Command{
		Use:   "add DIR PATH...",
		Short: "Add runs in any supported format",
		Long: wrap("Adds each trial and table in the inputs, and prints its id once it is on disk. DIR is made if need be. " +
			"Adding the same data with the same metadata again changes nothing but its tags. An empty value, as in --commit '', leaves that fact out."),
		Example: indent("perfloom archive add runs profiles/ --application lulesh --experiment nightly --parameters size=30\n" +
			"perfloom archive add runs old.cubex --commit 4f1c2ab --date 2026-03-07 --tag release=2.1"),
		Args: needArchive(2, anArchive+", and then what to add"),
		RunE: func(cmd *cobra.Command, args []string) error {
			meta, err := described.given(cmd)
			if err != nil {
				return err
			}
			options := formats.ArchiveOptions{Meta: meta, Jobs: runtime.GOMAXPROCS(0)}
			if !asIs {
				options.Defaults = archive.Surroundings(cmd.Context())
			}
			return addToArchive(cmd, args[0], args[1:], reading, options)
		},
	}
	cmd.Flags().SortFlags = false
	described.register(cmd)
	cmd.Flags().BoolVar(&asIs, "no-detect", false, "Take nothing from git, CI variables or this machine, as for old runs or those made elsewhere.")
	reading.register(cmd)
	return cmd
}

func addToArchive(cmd *cobra.Command, name string, paths []string, reading readFlags, options formats.ArchiveOptions) error {
	reading.Lazy = true
	opened, err := reading.open(cmd.Context(), paths)
	if err != nil {
		return err
	}
	defer opened.Close()
	h, err := openArchive(cmd, name, archive.Create)
	if err != nil {
		return err
	}
	printWarnings(cmd, opened.Warnings)
	add := func(source string, data *model.Data) error {
		options.Now = time.Now()
		added, err := h.Add(cmd.Context(), data, options)
		if err != nil {
			return err
		}
		outcome := "added"
		if !added.IsNew {
			outcome = "already there"
		}
		printWarnings(cmd, append(data.AllWarnings(), added.Warnings...))
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s  %s  %s\n", added.ID, outcome, report.Printable(source))
		return err
	}
	for _, t := range opened.Trials {
		held := *t // so that the trials of another archive are in memory one at a time
		if err := held.Load(cmd.Context()); err != nil {
			return err
		}
		if err := add(t.Name, &model.Data{Trials: []*model.Trial{&held}}); err != nil {
			return err
		}
	}
	for _, t := range opened.Tables {
		if err := add(t.Name, &model.Data{Tables: []*model.Table{t}}); err != nil {
			return err
		}
	}
	return nil
}
