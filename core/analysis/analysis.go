// Package analysis is the registry: every analysis, its options and the data it needs.
// The command line and the page both run analyses through it, so they give the same numbers.
package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/accessmap"
	"github.com/perfloom/perfloom/core/internal/advise"
	"github.com/perfloom/perfloom/core/internal/changes"
	"github.com/perfloom/perfloom/core/internal/check"
	"github.com/perfloom/perfloom/core/internal/cluster"
	"github.com/perfloom/perfloom/core/internal/compare"
	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/info"
	"github.com/perfloom/perfloom/core/internal/locality"
	"github.com/perfloom/perfloom/core/internal/mapping"
	"github.com/perfloom/perfloom/core/internal/messages"
	"github.com/perfloom/perfloom/core/internal/models"
	"github.com/perfloom/perfloom/core/internal/panorama"
	"github.com/perfloom/perfloom/core/internal/patterns"
	"github.com/perfloom/perfloom/core/internal/placement"
	"github.com/perfloom/perfloom/core/internal/profile"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/scaling"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/timeline"
	"github.com/perfloom/perfloom/core/internal/tracks"
	"github.com/perfloom/perfloom/core/internal/tree"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// registry is in the order that results are shown: quick analyses first.
var registry = []spec.Analysis{
	info.Analysis,
	runs.Analysis,
	tracks.Analysis,
	placement.Analysis,
	locality.Analysis,
	patterns.Analysis,
	accessmap.Analysis,
	tree.Analysis,
	profile.Analysis,
	timeline.Analysis,
	mapping.Analysis,
	messages.Analysis,
	energy.Analysis,
	unlessHistory(cluster.Analysis),
	unlessHistory(compare.Analysis),
	check.Analysis,
	panorama.Analysis,
	onRequest(changes.Analysis), // the panorama shows the same changes
	models.Analysis,
	advise.Analysis,
	scaling.Analysis,
}

func onRequest(a Analysis) Analysis {
	a.Unasked = func(Input) bool { return false }
	return a
}

// unlessHistory leaves a history of trials to the panorama, since groups and sides guessed from it say little.
func unlessHistory(a Analysis) Analysis {
	usual := a
	a.Unasked = func(in Input) bool {
		return Applies(usual, in) && (in.Trials == nil || !Applies(panorama.Analysis, in))
	}
	return a
}

type (
	// An Analysis has a name, help and options. Run it with [Run].
	Analysis = spec.Analysis
	// An Option is one setting of an analysis: a flag in the terminal and a field in the page.
	Option = spec.Option
	// An Input is a trial or a table, with the limits of a run on it.
	Input = spec.Input
	// A Team divides a pass over a memory trace among processes that share no memory.
	Team = spec.Team
	// A Job is the work that a [Team] divides.
	Job = spec.Job
)

// All returns every analysis.
func All() []Analysis { return slices.Clone(registry) }

// Lookup returns the analysis with that name.
func Lookup(name string) (Analysis, error) {
	for _, a := range registry {
		if a.Name == name {
			return a, nil
		}
	}
	return Analysis{}, fmt.Errorf("there is no analysis called %q", name)
}

// Applies reports whether the analysis is worth running on the input without being asked for.
func Applies(a Analysis, in Input) bool {
	return a.Accepts(in) && (a.Unasked == nil || a.Unasked(in))
}

// Run runs one analysis. values holds options by flag name, as a user would type them.
func Run(ctx context.Context, a Analysis, in Input, values map[string]string) (*report.Section, error) {
	section, err := a.Run(ctx, in, values)
	if err != nil {
		return nil, err
	}
	section.Private = privateWords(in, values)
	var meta model.Metadata
	if in.Trial != nil {
		meta = in.Trial.Meta
	} else if in.Table != nil {
		meta = in.Table.Meta
	}
	isSynthetic := func(t *model.Trial) bool { return t.Meta[model.MetaSynthetic] != "" }
	isSyntheticTable := func(t *model.Table) bool { return t.Meta[model.MetaSynthetic] != "" }
	if meta[model.MetaSynthetic] != "" || slices.ContainsFunc(in.Trials, isSynthetic) || slices.ContainsFunc(in.Tables, isSyntheticTable) {
		section.Warnings = slices.Insert(section.Warnings, 0, model.Warning{Text: "This data is synthetic: it was generated, not measured."})
	}
	if partial := meta[model.MetaPartial]; partial != "" {
		section.Warnings = slices.Insert(section.Warnings, 0, model.Warning{Text: partial})
	}
	return section, nil
}

// Overview runs the analyses that apply to the input, with the options that the page starts from,
// changed by those in values; an analysis that is a key of values counts as asked for. One that was
// not asked for and cannot make sense of this input becomes a warning, so that the others still report.
// An error names an option together with its analysis, as in "placement.nodes".
func Overview(ctx context.Context, analyses []Analysis, in Input, values map[string]map[string]string) ([]*report.Section, []model.Warning, error) {
	var sections []*report.Section
	var warnings []model.Warning
	for _, a := range analyses {
		_, asked := values[a.Name]
		if !a.Accepts(in) || (!asked && (!Leading(in) || !Applies(a, in))) {
			continue
		}
		options := map[string]string{}
		maps.Copy(options, a.Overview)
		maps.Copy(options, values[a.Name])
		section, err := Run(ctx, a, in, options)
		var unusable *model.InputError
		switch {
		case err == nil:
			sections = append(sections, section)
		case ctx.Err() != nil:
			return nil, nil, err
		case asked:
			return nil, nil, qualified(a, err)
		case !errors.As(err, &unusable):
			// A path must stand in File alone, where sharing can cut it.
			cause := strings.ReplaceAll(err.Error(), in.Name(), "the input")
			warnings = append(warnings, model.Warning{File: in.Name(), Text: a.Name + " was left out: " + cause})
		case unusable.Problem == model.ProblemDamaged || unusable.Problem == model.ProblemUnreadable:
			return nil, nil, err
		default:
			warnings = append(warnings, model.Warning{File: unusable.File, Text: a.Name + " was left out: " + unusable.Cause + ". " + unusable.Remedy})
		}
	}
	return sections, warnings, nil
}

var leadingFlag = regexp.MustCompile(`^(there is no option )?--`)

// qualified rewords an error about one option, since several analyses may have an option of that name.
func qualified(a Analysis, err error) error {
	if text := leadingFlag.ReplaceAllString(err.Error(), "${1}"+a.Name+"."); text != err.Error() {
		return &rewordedError{text, err}
	}
	return err
}

type rewordedError struct {
	text  string
	cause error
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.cause }

// Export writes a section in one of the further formats that its analysis declares.
func Export(w io.Writer, section *report.Section, format string) error {
	a, err := Lookup(section.Analysis)
	if err != nil {
		return err
	}
	for _, export := range a.Exports {
		if table := section.Table(export.Table); export.Format == format && table != nil {
			return export.Write(w, table)
		}
	}
	return fmt.Errorf("%s: this result of %s has nothing to write as %s", section.Subject, a.Name, format)
}
