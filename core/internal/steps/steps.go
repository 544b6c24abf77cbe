package steps

import (
	"context"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// A study is the steps of a run.
type study struct {
	*alphabet
	causes   *alphabet // of the regions or entities that slow steps are charged to
	timeline *model.Timeline
	loops    []*loop
	ranks    int // those selected, with or without a loop
	steps    []step
	outliers []*step // by falling excess
	noise    float64
	total    float64
}

// Add appends the time steps of a timeline to a section, or nothing if there are none.
// Steps are found in t, and causes are named by the regions of named, which has the same spans.
// offsets, which may be nil, correct each track's clock.
func Add(ctx context.Context, section *report.Section, t, named *model.Timeline, offsets []int64, selection costs.Selection) error {
	from, to, err := selection.Window(t)
	if err != nil {
		return err
	}
	tracks := mainTracks(t, selection)
	s := &study{alphabet: newAlphabet(t.Regions), timeline: t, ranks: len(tracks)}
	f := &finder{alphabet: s.alphabet, timeline: t, left: budget}
	if s.loops, err = f.find(ctx, tracks); err != nil {
		return err
	}
	if f.left <= 0 && len(s.loops) < len(tracks) && (len(s.loops) > 0 || !f.finishedOne) {
		section.Warnings = append(section.Warnings, model.Warning{
			Text: "The search for time steps reached its limit before it had seen every rank. Select fewer with --ranks.",
		})
	}
	if len(s.loops) == 0 {
		return nil
	}
	// Steps are judged in the whole run, so that a selection changes neither their numbers nor their verdicts.
	s.steps = join(s.loops, offsets)
	s.noise = markOutliers(s.steps)
	if err := s.blame(ctx, s.alphabet, t); err != nil {
		return err
	}
	// Regions settle whether work is the cause, since a mapping may split its rise among several entities.
	for i := range s.steps {
		s.steps[i].isOfWork = s.steps[i].workExplains()
	}
	if named != t {
		if err := s.blame(ctx, newAlphabet(named.Regions), named); err != nil {
			return err
		}
	}
	s.steps = slices.DeleteFunc(s.steps, func(x step) bool {
		return selection.From != nil && x.end <= from || selection.To != nil && x.start >= to
	})
	if len(s.steps) > 0 {
		s.summarise()
		s.addTables(section)
		section.Findings = append(section.Findings, s.findings()...)
	}
	return nil
}

// blame finds the causes afresh, among the regions of t.
func (s *study) blame(ctx context.Context, a *alphabet, t *model.Timeline) error {
	s.causes = a
	for i := range s.steps {
		s.steps[i].work, s.steps[i].wait = cause{}, cause{}
	}
	blamer := newBlamer(a, t)
	for _, l := range s.loops {
		if blamer.blame(l, s.steps); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
