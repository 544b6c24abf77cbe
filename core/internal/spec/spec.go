// Package spec is the type that declares an analysis. The subcommand, its flags and help, the
// page's form and the URL state are all derived from one declaration.
package spec

import (
	"context"
	"fmt"
	"io"
	"path"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// An Input is what one run of an analysis works on. Exactly one of Trial, Table, Trials and Tables is set.
type Input struct {
	Trial  *model.Trial
	Table  *model.Table
	Trials []*model.Trial // two or more to be taken together: all have profiles, or all have only series
	Tables []*model.Table // two or more to be taken together

	Group *Input   // the Trials or Tables that this one is among; may be nil
	Label string   // of Trials or Tables, if their number does not tell them from other inputs
	Paths []string // that open just these Trials, if their origins hold more

	// Further holds what the options with the tag "data" name, by flag. The caller opens it.
	Further map[string]*model.Data

	Jobs     int                              // the most goroutines to keep busy; below 1 means 1
	Team     Team                             // may be nil
	Progress func(stage string, done float64) // done runs from 0 to 1 in each stage; may be nil
}

// Name returns the input as the user knows it.
func (in Input) Name() string {
	switch {
	case in.Label != "":
		return in.Label
	case in.Trial != nil:
		return in.Trial.Name
	case in.Table != nil:
		return in.Table.Name
	case in.Tables != nil:
		return fmt.Sprintf("%d tables", len(in.Tables))
	}
	return fmt.Sprintf("%d trials", len(in.Trials))
}

// HasProfiles reports whether the input is several trials that have profiles or timelines.
func (in Input) HasProfiles() bool { return len(in.Trials) > 0 && in.Trials[0].HasCosts() }

// Origins returns the paths that the user gave for Trials, each once, or the names of Tables.
func (in Input) Origins() (origins []string) {
	if in.Paths != nil {
		return in.Paths
	}
	for _, table := range in.Tables {
		origins = append(origins, table.Name)
	}
	seen := map[string]bool{}
	for _, trial := range in.Trials {
		if !seen[trial.Origin] {
			origins, seen[trial.Origin] = append(origins, trial.Origin), true
		}
	}
	return origins
}

// Report tells the user how far a stage has come. It must not be called concurrently.
func (in Input) Report(stage string, done float64) {
	if in.Progress != nil {
		in.Progress(stage, done)
	}
}

// Info describes an analysis to users and to the registry.
type Info struct {
	Name    string // the subcommand
	Title   string // two or three words
	Summary string // one line
	Help    string // paragraphs for --help
	Example string // command lines for --help

	// Needs says what data it takes and how to get it, completing "<name> needs …".
	Needs string
	// Accepts reports whether the analysis can run on the input.
	Accepts func(Input) bool
	// Unasked reports whether it is worth running with no request, as the page and report do.
	// Nil means whenever it is accepted.
	Unasked func(Input) bool
	// Overview holds the options that the page and report start from, where they differ from the defaults.
	Overview map[string]string
	// Exports are forms of its tables beyond those that every table has.
	Exports []Export
}

// An Export writes one table as a file for another program. The table may come from a stranger's report.
type Export struct {
	Format string // the value of --format
	Label  string // of the page's button
	File   string // the name to save it under
	Table  string
	Write  func(io.Writer, *report.Table) error
}

// An Analysis is a declaration with its options type erased.
type Analysis struct {
	Info
	Options []Option
	// Run reads the options from values, which are keyed by flag name, and runs the analysis.
	Run func(ctx context.Context, in Input, values map[string]string) (*report.Section, error)
}

// Declare makes an analysis from a function whose options are the tagged struct O; see [Option].
// It fills in the section's Analysis, Title, Subject and Options.
func Declare[O any](info Info, run func(context.Context, Input, O) (*report.Section, error)) Analysis {
	options := describeOptions[O]()
	return Analysis{
		Info:    info,
		Options: options,
		Run: func(ctx context.Context, in Input, values map[string]string) (*report.Section, error) {
			parsed, changed, err := parseOptions[O](options, values)
			if err != nil {
				return nil, err
			}
			if !info.Accepts(in) {
				return nil, fmt.Errorf("%s: %s needs %s", in.Name(), info.Name, info.Needs)
			}
			for _, option := range options {
				if option.Data && changed[option.Name] != "" && in.Further[option.Name] == nil {
					return nil, fmt.Errorf("--%s: %s is not open; put it in the input's Further", option.Name, changed[option.Name])
				}
			}
			section, err := run(ctx, in, parsed)
			if err != nil {
				return nil, err
			}
			section.Analysis, section.Title = info.Name, info.Title
			section.Subject, section.Options = in.Name(), changed
			section.Paths = in.Origins()
			if in.Group != nil {
				section.Group = in.Group.Name()
			}
			if t := in.Trial; t != nil && t.Meta[model.MetaTrial] != "" && path.Base(t.Name) == t.Meta[model.MetaTrial] {
				// An archived trial's name is no path that a command could open.
				section.Paths, changed["where"] = []string{t.Origin}, "id="+t.Meta[model.MetaTrial]
			}
			for _, option := range options {
				if changed[option.Name] != "" && option.File != "" {
					changed[option.Name] = option.File
				}
				if changed[option.Name] != "" && option.holdsNames() {
					section.NameOptions = append(section.NameOptions, option.Name)
				}
			}
			return section, nil
		},
	}
}
