package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/formats"
)

func newArchiveTagCommand() *cobra.Command {
	var set, unset []string
	cmd := &cobra.Command{
		Use:     "tag DIR ID... --tag NAME[=VALUE]",
		Short:   "Set or remove tags",
		Example: indent("perfloom archive tag runs 3fa9 --tag baseline\nperfloom archive tag runs --where 'date<2026' --untag baseline"),
		Args:    needArchive(1, anArchive),
		RunE: func(cmd *cobra.Command, args []string) error {
			tags, err := parseTags(set)
			if err != nil {
				return err
			}
			for _, name := range unset {
				tags[strings.TrimSpace(name)] = ""
			}
			if len(tags) == 0 {
				return errors.New("archive tag needs --tag NAME or --untag NAME")
			}
			s, err := selectSome(cmd, args)
			for i := 0; i < len(s.entries) && err == nil; i++ {
				if err = s.archive.Tag(cmd.Context(), s.entries[i].ID, tags); err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "%s  tagged\n", s.entries[i].ID)
				}
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&set, "tag", nil, "Set the tag `NAME` or NAME=VALUE. It may be repeated.")
	cmd.Flags().StringArrayVar(&unset, "untag", nil, "Remove the tag with this `name`. It may be repeated.")
	addWhereFlag(cmd)
	return cmd
}

func newArchiveRemoveCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "remove DIR ID...",
		Short:   "Delete trials for good",
		Example: indent("perfloom archive remove runs --where 'pull_request,date<2026-03' --dry-run"),
		Args:    needArchive(1, anArchive),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, ids, err := trialsToRemove(cmd, args, dryRun)
			for i := 0; i < len(ids) && err == nil; i++ {
				if dryRun {
					fmt.Fprintf(cmd.OutOrStdout(), "%s  would be removed\n", ids[i])
				} else if err = cmd.Context().Err(); err != nil {
					break
				} else if err = h.Remove(cmd.Context(), ids[i]); err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "%s  removed\n", ids[i])
				}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "Only print which trials would be removed.")
	addWhereFlag(cmd)
	return cmd
}

func trialsToRemove(cmd *cobra.Command, args []string, dryRun bool) (h archiveHandle, ids []string, err error) {
	// One whole id needs no list, which would lack a damaged trial.
	if len(args) == 2 && len(args[1]) == 16 && !dryRun && !cmd.Flags().Changed("where") {
		h, err = openArchive(cmd, args[0], archive.Open)
		return h, []string{strings.ToLower(args[1])}, err
	}
	s, err := selectSome(cmd, args)
	for _, e := range s.entries {
		ids = append(ids, e.ID)
	}
	return s.archive, ids, err
}

func newArchiveVerifyCommand() *cobra.Command {
	var clean bool
	var idle time.Duration
	cmd := &cobra.Command{
		Use:     "verify DIR",
		Short:   "Check every trial against its hashes, and clear what killed writers left",
		Example: indent("perfloom archive verify runs"),
		Args:    cobra.MatchAll(needArchive(1, anArchive), cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := openArchive(cmd, args[0], archive.Open)
			if err != nil {
				return err
			}
			if folder, isFolder := h.(archiveFolder); isFolder {
				err = reportLeftovers(cmd, folder.Archive, clean, idle)
			} else if clean {
				err = errors.New("--clean needs the archive's folder; run it on the server")
			}
			if err != nil {
				return err
			}
			return verifyArchive(cmd, h)
		},
	}
	cmd.Flags().BoolVar(&clean, "clean", false, "Delete the unfinished files of killed writers.")
	cmd.Flags().DurationVar(&idle, "idle", time.Hour, "Take a writer for killed after this `time` without a write.")
	return cmd
}

func reportLeftovers(cmd *cobra.Command, a *archive.Archive, clean bool, idle time.Duration) error {
	if clean {
		n, err := a.Clean(idle)
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Cleared %s.\n", words.Count(n, "unfinished write"))
		}
		return err
	}
	leftovers, err := a.Leftovers(idle)
	if len(leftovers) > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Found %s, which no reader sees and --clean deletes.\n", words.Count(len(leftovers), "unfinished write"))
	}
	return err
}

func verifyArchive(cmd *cobra.Command, h archiveHandle) error {
	root, err := h.Root(cmd.Context())
	if err != nil {
		return err
	}
	sound, damage, err := formats.VerifyArchive(cmd.Context(), root)
	if err != nil {
		return err
	}
	if printWarnings(cmd, damage); len(damage) > 0 {
		return fmt.Errorf("found damage in %s of %s; restore each from a backup, or give its whole id to \"archive remove\" and add it again",
			words.Number(len(damage)), words.Count(sound+len(damage), "trial"))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Verified %s: no damage.\n", words.Count(sound, "trial"))
	return err
}
