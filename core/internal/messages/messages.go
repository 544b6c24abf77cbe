// Package messages characterises a program's communication and I/O by the size of each call, after Shende, Malony
// and Morris, "Workload Characterization using the TAU Performance System". Over many trials it describes a whole system.
package messages

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const needs = "a profile or a timeline with MPI or I/O calls, such as TAU, IPM or Score-P write"

type options struct {
	costs.Options
	MaxRows int `flag:"max-rows" label:"Rows" group:"Budget" default:"0" min:"0" max:"1000000000" help:"The most rows to work out for each table; 0 means all."`
}

// Analysis declares the messages command.
var Analysis = spec.Declare(spec.Info{
	Name:    "messages",
	Title:   "Messages",
	Summary: "Break MPI and I/O time down by message size",
	Help: "It gives time, calls and bytes by call and size, exact and in power-of-two bins, and who sends how much to whom. " +
		"A fit of time to size estimates whether latency, bandwidth or waiting is the limit. Several trials are added up into one " +
		"workload, with an estimate of what half the latency or twice the bandwidth would save.",
	Example:  "perfloom messages run/\nperfloom messages run/ --table matrix --format csv\nperfloom messages jobs/",
	Needs:    needs,
	Accepts:  func(in spec.Input) bool { return costs.IsProfile(in) || in.HasProfiles() },
	Unasked:  func(in spec.Input) bool { return slices.ContainsFunc(trialsOf(in), isWorthStudying) },
	Overview: map[string]string{"max-rows": "1000"},
}, run)

func trialsOf(in spec.Input) []*model.Trial {
	if in.Trials != nil {
		return in.Trials
	}
	return []*model.Trial{in.Trial}
}

// sizedPart prefers a timeline with messages to the profile beside it, which sizes only some calls.
// A profile that knows partners, as our own recordings do, sizes them all and is never cut short.
func sizedPart(trial *model.Trial) *model.Trial {
	if t := trial.Timeline; t == nil || len(t.Messages)+len(t.Collectives) == 0 || trial.Profile != nil && costs.HasAttribute(trial.Profile, model.AttrPartner) {
		return trial
	}
	return &model.Trial{Name: trial.Name, Timeline: trial.Timeline}
}

// isWorthStudying asks more of I/O than of MPI, since nearly every program writes something.
func isWorthStudying(trial *model.Trial) bool {
	view, err := costs.Options{}.Open(context.Background(), trial)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(view.Original.Regions, costs.IsMPI) || len(gather(view).entries) > 0
}

// A study is the workloads of one or more trials.
type study struct {
	options
	trials   []*workload
	entries  []*entry // of all trials, the costliest first
	entities map[entityBin]*tally
	split    split
	runTime  float64 // of the trials that measure time, on all threads
	lasting  float64 // the same for the mean thread of each
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	s, section := &study{options: o, entities: map[entityBin]*tally{}}, &report.Section{}
	trials := trialsOf(in)
	for i, label := range costs.Labels(trials) {
		warnings, err := s.add(ctx, trials[i], label)
		if err != nil {
			if len(trials) > 1 {
				err = fmt.Errorf("%s: %w", trials[i].Name, err)
			}
			return nil, err
		}
		for _, warning := range warnings {
			if !slices.Contains(section.Warnings, warning) {
				section.Warnings = append(section.Warnings, warning)
			}
		}
	}
	if !slices.ContainsFunc(s.trials, func(w *workload) bool { return len(w.calls)+len(w.entries) > 0 }) {
		return nil, fmt.Errorf("%s: messages needs %s", in.Name(), needs)
	}
	s.entries = merge(s.entries)
	section.Findings = s.findings()
	s.addTables(section)
	return section, nil
}

func (s *study) add(ctx context.Context, trial *model.Trial, label string) ([]model.Warning, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	view, err := s.Open(ctx, sizedPart(trial))
	if err != nil {
		return nil, err
	}
	w := gather(view)
	w.label, w.application = label, trial.Meta[model.MetaApplication]
	if err := w.gatherLinks(ctx, trial.Timeline, s.Selection); err != nil {
		return nil, err
	}
	w.fitCalls()
	s.trials, s.entries, s.runTime = append(s.trials, w), append(s.entries, w.entries...), s.runTime+stats.OrZero(w.runTime)
	s.lasting += stats.OrZero(w.runTime) / float64(len(view.Threads))
	s.split.add(w.split)

	unplaced, err := s.addEntities(ctx, view, w)
	texts := w.caveats()
	if s.Metric != "" && view.Metric.Unit != model.Seconds {
		texts = append(texts, measure.Name(view.Metric.Name)+" is not a time, so --metric has no effect here.")
	}
	if unplaced && !view.Mapped.Unplaced {
		texts = append(texts, "This profile measures sizes and call paths separately, so a call made from several places is unmapped by caller, phase or ancestor.")
	}
	if view.Mapped != nil && !w.has(timedSizes) && len(w.entries) > 0 {
		texts = append(texts, "The mapping is not applied where sizes come from user events or byte counts.")
	}
	warnings := view.Warnings
	for _, text := range texts {
		warnings = append(warnings, model.Warning{Text: text})
	}
	return warnings, err
}

func (w *workload) caveats() (texts []string) {
	if w.profile.RoundedSizes && w.has(timedSizes) {
		texts = append(texts, "The tool rounded message sizes down, by up to 20%, so volumes and bandwidths are lower bounds.")
	}
	if slices.ContainsFunc(w.entries, isEventMean) {
		texts = append(texts, "Sizes from user events have no times, and a mean may hide both small and large messages.")
	}
	if w.has(byteCounts) {
		texts = append(texts, "Sizes from byte counts are the mean per call on each call path. A wait may cover several messages, "+
			"and Score-P counts a collective call's bytes once for each partner.")
	}
	if w.unsized > 0 {
		texts = append(texts, "The trace gives no size for "+measure.Plural(w.unsized, "message")+", which the matrix counts as empty.")
	}
	if w.time < 0 {
		texts = append(texts, "Seconds are missing where a profile has no time metric.")
	}
	return texts
}
