// Package timeline reports who waits for whom in a trace, what caused it, and what the run's length depends on.
package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/entities"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/internal/steps"
	"github.com/perfloom/perfloom/core/internal/waits"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

type options struct {
	costs.Mapping
	costs.Selection
	MaxRows int `flag:"max-rows" label:"Rows" group:"Budget" default:"1000" min:"1" max:"10000000" help:"The most rows to work out for each table of waits, causes and the critical path."`
}

// Analysis declares the timeline command.
var Analysis = spec.Declare(spec.Info{
	Name:    "timeline",
	Title:   "Waiting",
	Summary: "Find who waits for whom in a trace, and why",
	Help: "It checks the trace's health and aligns the ranks' clocks. It then finds waits for messages, barriers, collectives and " +
		"devices, and charges each to the rank and region that caused it. It also gives the critical path, load balance and " +
		"parallel efficiency, the time steps, and time by region or mapped entity over the run.",
	Example: "perfloom timeline trace/\nperfloom timeline trace/ --from 2 --to 2.5 --ranks 0-15\nperfloom timeline trace/ --table longest_waits --format csv",
	Needs:   "a timeline, such as an OTF2 archive, a TAU trace or a Chrome trace",
	Accepts: func(in spec.Input) bool { return in.Trial != nil && in.Trial.Timeline != nil },
}, run)

// A study is the selected part of a timeline, with its waits.
type study struct {
	options
	*waits.Result
	timeline *model.Timeline
	scope    waits.Scope
	account  *waits.Account

	waited     float64 // nanoseconds, on all selected threads
	pathLength float64
	states     []*state
	ranks      []*rank
	causes     []*regionTime
	path       []*regionTime
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	named, err := entities.Rename(ctx, in.Trial, o.Mapping, waits.IsWork)
	if err != nil {
		return nil, err
	}
	s, err := newStudy(ctx, named, o)
	if err != nil {
		return nil, err
	}
	section := &report.Section{Findings: s.findings(), Warnings: s.warnings()}
	s.addTables(section)
	if err := steps.Add(ctx, section, in.Trial.Timeline, named, s.Offsets, o.Selection); err != nil {
		return nil, err
	}
	if err := entities.AddOverTime(ctx, section, in.Trial, s.Offsets, o.Mapping, o.Selection); err != nil {
		return nil, err
	}
	return section, nil
}

func newStudy(ctx context.Context, t *model.Timeline, o options) (*study, error) {
	from, to, err := o.Window(t)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(t.Tracks, func(track model.Track) bool { return o.HasRank(track.Rank) }) {
		return nil, fmt.Errorf("--ranks selects none of the ranks, which run from %d to %d", t.Tracks[0].Rank, t.Tracks[len(t.Tracks)-1].Rank)
	}
	s := &study{options: o, timeline: t}
	if s.Result, err = waits.Analyse(ctx, t); err != nil {
		return nil, err
	}
	if o.To == nil || to > s.End {
		to = s.End
	}
	if from > to {
		return nil, errors.New("--from lies past the end of the timeline, which lasts " + duration(s.End-t.Begin) + " once its clocks are aligned")
	}
	s.scope = waits.Scope{From: from, To: to, HasRank: o.HasRank}
	if s.account, err = s.Account(ctx, s.scope); err != nil {
		return nil, err
	}
	s.addUp()
	return s, nil
}

func seconds[T int64 | float64](nanoseconds T) float64 { return float64(nanoseconds) / 1e9 }

func duration[T int64 | float64](nanoseconds T) string { return measure.Seconds(seconds(nanoseconds)) }

// moment turns a time of the corrected clock into seconds from the start.
func (s *study) moment(time int64) float64 { return seconds(time - s.timeline.Begin) }

// regionCell returns a region's name, or a missing cell for the time outside any.
func (s *study) regionCell(region int32) any {
	if region == model.None {
		return nil
	}
	return s.timeline.Regions[region].Name
}

func (s *study) regionWords(region int32) string {
	if region == model.None {
		return "code outside any recorded region"
	}
	const longest = 80
	name := []rune(s.timeline.Regions[region].Key())
	if len(name) > longest {
		name = append(name[:longest-1], '…')
	}
	return measure.Name(string(name))
}

// trackWords names a track by its rank, and by its thread if it has company.
func (s *study) trackWords(track int32) string {
	tracks := s.timeline.Tracks
	t := &tracks[track]
	switch {
	case t.Kind == model.DeviceTrack:
		return fmt.Sprintf("a device of rank %d", t.Rank)
	case track > 0 && tracks[track-1].Rank == t.Rank:
		return fmt.Sprintf("thread %d of rank %d", t.Thread.Thread, t.Rank)
	}
	return fmt.Sprintf("rank %d", t.Rank)
}
