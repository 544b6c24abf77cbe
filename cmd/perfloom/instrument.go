package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/atomicfile"
	"github.com/perfloom/perfloom/cmd/internal/instrument"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/report"
)

func newInstrumentCommand() *cobra.Command {
	var choice pointFlags
	var output outputFlags
	var folder string
	var includeFolders []string
	cmd := &cobra.Command{
		Use:   "instrument [-a|-p|-l|-n] SOURCE... -o DIR",
		Short: "Insert timers into copies of C, C++ and Fortran sources",
		Long: wrap("Writes a copy of each source with timers around its procedures and loops, and lists them with what " +
			"was skipped and why. \"perfloom cc --timers\" builds the copies, or does both steps at once."),
		Example: indent(`perfloom instrument -l src/*.c -o timed
			perfloom cc --timers gcc -O2 -Isrc timed/src/*.c -o solver`),
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || folder == "" {
				return errors.New("instrument needs sources and a folder for their copies, as in: perfloom instrument main.c -o timed")
			}
			layout, err := output.layout(cmd)
			if err != nil {
				return err
			}
			options, err := choice.options()
			if err != nil {
				return err
			}
			sources, copies, err := placeCopies(args, folder)
			if err != nil {
				return err
			}
			results := make([]*instrument.Result, len(sources))
			for i, path := range sources {
				source := instrument.Source{Path: path, Language: instrument.LanguageOf(path), IncludeFolders: includeFolders}
				if results[i], err = instrument.File(source, options); err != nil {
					return err
				}
			}
			for i, path := range copies {
				if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
					return fmt.Errorf("-o: %w", err)
				}
				if err := atomicfile.WriteBytes(path, results[i].Text); err != nil {
					return err
				}
			}
			return writeResult(cmd, &report.Report{Version: version(), Sections: []*report.Section{pointsSection(folder, results)}}, layout)
		},
	}
	cmd.Flags().StringVarP(&folder, "output", "o", "", "The `folder` for the copies.")
	cmd.Flags().StringArrayVarP(&includeFolders, "headers", "I", nil, "A `folder` of headers whose macros the sources use.")
	choice.register(cmd)
	output.register(cmd)
	return cmd
}

// placeCopies keeps the folders of sources below the working one. Others go by their names alone.
func placeCopies(args []string, folder string) (sources, copies []string, err error) {
	for _, source := range args {
		path := filepath.Join(folder, filepath.Base(source))
		if filepath.IsLocal(source) {
			path = filepath.Join(folder, source)
		}
		if at := slices.Index(copies, path); at >= 0 && filepath.Clean(sources[at]) == filepath.Clean(source) {
			continue
		} else if at >= 0 {
			return nil, nil, fmt.Errorf("%s and %s would both become %s; run this from a folder above both", sources[at], source, path)
		}
		if err := refuseOverwritingInput(path, args); err != nil {
			return nil, nil, err
		}
		sources, copies = append(sources, source), append(copies, path)
	}
	return sources, copies, nil
}

func pointsSection(folder string, results []*instrument.Result) *report.Section {
	place := []report.Column{{Name: "kind"}, {Name: "name", Unit: report.UnitName}, {Name: "file", Unit: report.UnitName}, {Name: "line", Unit: report.UnitID}}
	timed := &report.Table{Name: "points", Columns: slices.Concat([]report.Column{{Name: "id", Unit: report.UnitID}}, place)}
	skipped := &report.Table{Name: "skipped", Columns: slices.Concat(place, []report.Column{{Name: "reason"}})}
	for _, result := range results {
		for _, p := range result.Points {
			timed.Add(int64(p.ID), string(p.Kind), p.Name, p.File, int64(p.Line))
		}
		for _, s := range result.Skipped {
			skipped.Add(string(s.Kind), s.Name, s.File, int64(s.Line), s.Reason)
		}
	}
	timed.Title = words.Count(len(timed.Rows), "timer") + " in " + words.Count(len(results), "source")
	skipped.Title = words.Count(len(skipped.Rows), "place") + " skipped"
	return &report.Section{Analysis: "instrument", Title: "Timers", Subject: folder, Tables: []*report.Table{timed, skipped}}
}
