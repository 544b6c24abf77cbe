package main

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/atomicfile"
	"github.com/perfloom/perfloom/cmd/internal/memory"
	"github.com/perfloom/perfloom/formats"
)

func newArchiveExportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "export DIR [ID...] -o OUT.zip|OUT.parquet|OUT.msgpack",
		Short: "Write trials as a zipped archive, or as native files",
		Long: wrap("A zip is itself an archive, which every command and the page open, and \"archive add\" merges into another. " +
			"A Parquet or msgpack file holds one trial; for several, put {} in the output's name, which stands for each id."),
		Example: indent("perfloom archive export runs --where experiment=strong -o strong.zip\nperfloom archive export runs 3fa9 -o trial.parquet"),
		Args:    needArchive(1, anArchive),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := nativeFormat(output)
			if err != nil && !strings.EqualFold(filepath.Ext(output), ".zip") {
				return fmt.Errorf("-o must name a file that ends in .zip, .parquet or .msgpack, not %q; \"archive add\" copies trials to another folder", output)
			}
			if err := refuseOverwritingInput(output, args[:1]); err != nil {
				return err
			}
			s, err := selectTrials(cmd, args)
			switch {
			case err != nil:
				return err
			case len(s.entries) == 0:
				return fmt.Errorf("%s has no such trials to export", s.root.Label)
			case format == "":
				return atomicfile.Write(output, func(w io.Writer) error { return s.writeZip(cmd.Context(), w) })
			}
			return s.writeNative(cmd, args[0], output, format)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "The `file` to write; its ending picks the format.")
	addWhereFlag(cmd)
	return cmd
}

func (s selection) writeNative(cmd *cobra.Command, archive, output, format string) error {
	var roots []formats.Root
	for _, e := range s.entries {
		roots = append(roots, formats.Root{FS: s.root.FS, Path: e.Folder, Label: s.root.Label + "/trial=" + e.ID})
	}
	opened, err := formats.Open(cmd.Context(), roots, formats.Options{Memory: memory.Limit()})
	if err != nil {
		return err
	}
	defer opened.Close()
	return convertAll(cmd, []string{archive}, output, &opened.Data, formats.WriteOptions{Format: format})
}

func (s selection) writeZip(ctx context.Context, w io.Writer) error {
	marker, _ := formats.ArchiveMarker()
	names := []string{marker}
	for _, e := range s.entries {
		files, err := fs.ReadDir(s.root.FS, e.Folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			names = append(names, e.Folder+"/"+file.Name())
		}
	}
	out := zip.NewWriter(w)
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := storeInZip(out, s.root.FS, name); err != nil {
			return err
		}
	}
	return out.Close()
}

// storeInZip does not compress, so that a reader can seek in the file.
func storeInZip(out *zip.Writer, from fs.FS, name string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	header := &zip.FileHeader{Name: name, Method: zip.Store}
	if info, err := file.Stat(); err == nil {
		header.Modified = info.ModTime()
	}
	member, err := out.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(member, file)
	}
	return err
}
