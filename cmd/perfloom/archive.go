package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/core/model"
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

// An archiveHandle is a folder or a server.
type archiveHandle interface {
	Root(context.Context) (formats.Root, error)
	Add(context.Context, *model.Data, formats.ArchiveOptions) (archive.Added, error)
	Tag(ctx context.Context, id string, tags map[string]string) error
	Remove(ctx context.Context, id string) error
}

type archiveFolder struct{ *archive.Archive }

func (a archiveFolder) Root(context.Context) (formats.Root, error) { return a.Archive.Root(), nil }

// openArchive takes a server's token from the environment, unless the command has --token.
func openArchive(cmd *cobra.Command, name string, openFolder func(string) (*archive.Archive, error)) (archiveHandle, error) {
	if !archiveclient.IsURL(name) {
		folder, err := openFolder(name)
		return archiveFolder{folder}, err
	}
	token, _ := cmd.Flags().GetString("token")
	return archiveclient.New(name, token)
}
