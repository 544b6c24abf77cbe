package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/formats"
)

func newArchiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "archive add|list|show|tag|export|remove|verify DIR",
		Short: "Keep every run in a folder that analyses and SQL read",
		Long: wrap("A performance archive is a folder of Parquet files, with a trial for each run. Any number of jobs may add to it at once. " +
			"Every analysis takes it as an input, and --where chooses among its trials. The URL of a \"perfloom serve --archive\" can stand for DIR."),
		Example: indent("perfloom archive add runs profiles/ --application lulesh --tag nightly\n" +
			"perfloom archive list runs --where 'ranks>=8,tag.nightly'\nperfloom scaling runs --where application=lulesh"),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newArchiveAddCommand(), newArchiveListCommand(), newArchiveShowCommand(), newArchiveTagCommand(),
		newArchiveExportCommand(), newArchiveRemoveCommand(), newArchiveVerifyCommand())
	cmd.PersistentFlags().String("token", "", "The server's `token`, if DIR is a URL (default "+archiveclient.TokenVariable+", which other users cannot see).")
	return cmd
}

func needArchive(least int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("archive %s needs %s; see \"%s --help\"", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

const anArchive = "the archive's folder or URL"

// An archiveHandle is a folder or a server: one of its fields is set.
type archiveHandle struct {
	folder *archive.Archive
	server *archiveclient.Client
}

func openArchive(cmd *cobra.Command, name string, openFolder func(string) (*archive.Archive, error)) (h archiveHandle, err error) {
	if archiveclient.IsURL(name) {
		h.server, err = archiveclient.New(name, cmd.Flag("token").Value.String())
	} else {
		h.folder, err = openFolder(name)
	}
	return h, err
}

func (h archiveHandle) root(ctx context.Context) (formats.Root, error) {
	if h.server != nil {
		return h.server.Root(ctx)
	}
	return h.folder.Root(), nil
}

func (h archiveHandle) tag(ctx context.Context, id string, tags map[string]string) error {
	if h.server == nil {
		return h.folder.Tag(ctx, id, tags)
	}
	set, unset := map[string]string{}, []string{}
	for name, value := range tags {
		if value == "" {
			unset = append(unset, name)
		} else {
			set[name] = value
		}
	}
	return h.server.Tag(ctx, id, set, unset)
}

func (h archiveHandle) remove(ctx context.Context, id string) error {
	if h.server != nil {
		return h.server.Remove(ctx, id)
	}
	return h.folder.Remove(ctx, id)
}

// A selection is the trials that a command's ids and --where choose.
type selection struct {
	archiveHandle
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
	if s.archiveHandle, err = openArchive(cmd, args[0], archive.Open); err != nil {
		return s, err
	}
	if s.root, err = s.archiveHandle.root(cmd.Context()); err != nil {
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

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
