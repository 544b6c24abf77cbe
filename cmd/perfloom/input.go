package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/cmd/internal/memory"
	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

func needPaths(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fmt.Errorf("%s needs a file or folder; see \"%s --help\"", cmd.Name(), cmd.CommandPath())
	}
	return nil
}

// readFlags settle what cannot be told from a file's content.
type readFlags formats.Options

func (f *readFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Format, "input-format", "", "Read the inputs as this `format`, such as csv, tau or otf2 (default detected). An unknown name lists them all.")
	flags.StringVar(&f.Delimiter, "delimiter", "", "The `character` between the cells of a text table (default detected).")
	flags.StringVar(&f.Decimal, "decimal", "", "The decimal `mark` of a text table, . or , (default detected).")
	flags.StringVar(&f.Parameters, "parameters", "", "Set the profiles' parameters from a `list` such as 'size=100,200;variant=base': one value per trial, or one for all (default from their names).")
	flags.StringVar(&f.PowerClock, "power-clock", "", "Place power logs in time by a `list` of: a zone such as UTC+2, a shift such as -1.5s, start (with the run), day-first.")
	flags.Var((*conditions)(&f.Where), "where", whereHelp)
	listUnder(cmd, "Input", "input-format", "delimiter", "decimal", "parameters", "power-clock", "where")
	offerChoices(cmd, "input-format", formats.Names())
}

func (f readFlags) open(ctx context.Context, paths []string) (*formats.Inputs, error) {
	paths, members := splitPacked(paths)
	roots := make([]formats.Root, len(paths))
	for i, path := range paths {
		var err error
		if roots[i], err = rootOf(ctx, path); err != nil {
			return nil, err
		}
	}
	f.Memory = memory.Limit()
	opened, err := formats.Open(ctx, roots, formats.Options(f))
	if err != nil {
		return nil, err
	}
	if err := members.keep(opened); err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

// rootOf takes a path, or the URL of a served archive.
func rootOf(ctx context.Context, path string) (formats.Root, error) {
	if archiveclient.IsURL(path) {
		server, err := archiveclient.New(path, "")
		if err != nil {
			return formats.Root{}, err
		}
		return server.Root(ctx)
	}
	absolute, err := filepath.Abs(path)
	return formats.Root{FS: os.DirFS(filepath.Dir(absolute)), Path: filepath.Base(absolute), Label: path}, err
}

// furtherInputs are what an analysis's data options name, by flag.
type furtherInputs map[string]*formats.Inputs

func (f furtherInputs) open(ctx context.Context, reading readFlags, a analysis.Analysis, values map[string]string) error {
	reading.Format, reading.Parameters = "", "" // these describe the main inputs
	for _, option := range a.Options {
		if !option.Data || values[option.Name] == "" {
			continue
		}
		if f[option.Name] != nil {
			return fmt.Errorf("--%s can be set for only one analysis of a report", option.Name)
		}
		names := splitPaths(values[option.Name])
		opened, err := reading.open(ctx, names)
		if err != nil {
			return fmt.Errorf("--%s: %w", option.Name, err)
		}
		for i, name := range names { // values go into the report, and a server's URL may hold its token
			names[i] = archiveclient.Label(name)
		}
		f[option.Name], values[option.Name] = opened, strings.Join(names, ",")
	}
	return nil
}

// splitPaths splits the value of a data option at the commas that are no part of a file's name.
func splitPaths(list string) []string {
	return analysis.SplitNames(list, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

func (f furtherInputs) data() map[string]*model.Data {
	data := map[string]*model.Data{}
	for flag, opened := range f {
		data[flag] = &opened.Data
	}
	return data
}

func (f furtherInputs) warnings() (all []model.Warning) {
	for _, flag := range slices.Sorted(maps.Keys(f)) {
		all = append(all, f[flag].AllWarnings()...)
	}
	return all
}

func (f furtherInputs) close() {
	for _, opened := range f {
		opened.Close()
	}
}

func analysisInputs(opened *formats.Inputs, progress *progress) []analysis.Input {
	return running(analysis.Inputs(&opened.Data), progress)
}

// running gives the inputs this machine's cores and the progress bar.
func running(inputs []analysis.Input, progress *progress) []analysis.Input {
	for i := range inputs {
		inputs[i].Jobs, inputs[i].Progress = runtime.GOMAXPROCS(0), progress.show
	}
	return inputs
}

func skipped(a analysis.Analysis, in analysis.Input) model.Warning {
	return model.Warning{File: in.Name(), Text: "skipped: " + a.Name + " needs " + a.Needs}
}
