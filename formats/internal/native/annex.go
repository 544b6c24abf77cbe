package native

import (
	"context"
	"errors"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// An Annex holds the parts of a trial that are not the file's rows. Millions of messages would not
// fit a Parquet footer, so it lies just before that, where other readers do not look.
type Annex struct {
	Timeline *model.Timeline // without its spans, when read
	Spans    []RowRun        // by track
	Series   []model.Series
	Samples  []RowRun       // by series, if their samples are the rows
	Profile  *model.Profile // only beside a timeline
}

// A RowRun says how many rows a track or series has.
type RowRun struct {
	Rows         int
	HasArguments bool
}

// setAnnex stores what the content's kind leaves over of a trial.
func (c *Content) setAnnex(t *model.Trial) error {
	if t.Timeline == nil && len(t.Series) == 0 {
		return nil
	}
	a := Annex{Timeline: t.Timeline, Series: t.Series}
	if t.Timeline != nil {
		a.Profile = t.Profile
		for i := range t.Timeline.Tracks {
			track := &t.Timeline.Tracks[i]
			a.Spans = append(a.Spans, RowRun{len(track.Start), track.Arguments != nil})
		}
	}
	for i := range t.Series {
		a.Samples = append(a.Samples, RowRun{Rows: len(t.Series[i].Time)})
	}
	if err := a.Check(); err != nil {
		return &model.InputError{Problem: model.ProblemDamaged, File: t.Name, Cause: "the trial cannot be stored: " + err.Error()}
	}
	coder := coder{isFramed: true}
	coder.annex(&a, c.Header.Kind)
	if coder.writeFrame(); coder.failed {
		return input.TooLarge(t.Name, "", "its names, messages and samples are too many for a native file", "")
	}
	c.Annex, c.Header.Annex = coder.frames, int64(len(coder.frames))
	c.memory += coder.memory
	return nil
}

// DecodeAnnex reads the annex of a file of some kind. It is yet to get the file's rows, and to be checked.
func DecodeAnnex(file string, frames []byte, kind Kind, budget *input.Budget) (*Annex, error) {
	c, a := coder{reading: true, file: file, frames: frames, budget: budget}, &Annex{}
	if kind == KindTimeline {
		a.Timeline = &model.Timeline{}
	}
	if c.annex(a, kind); c.refusal != nil {
		return nil, c.refusal
	}
	if c.failed || len(c.bytes)+len(c.frames) > 0 || a.Timeline != nil && len(a.Spans) != len(a.Timeline.Tracks) ||
		kind == KindSeries && len(a.Samples) != len(a.Series) {
		return nil, errors.New("its values fail their checksum, are cut short or are out of range")
	}
	return a, nil
}

// Check returns the first of the model's rules that a part breaks.
func (a *Annex) Check() error {
	return CheckTrial(&model.Trial{Timeline: a.Timeline, Series: a.Series, Profile: a.Profile})
}

func (c *coder) annex(a *Annex, kind Kind) {
	list(c, &a.Series, func(s *model.Series) {
		text(c, &s.Name)
		text(c, &s.Unit)
		c.flag(&s.Cumulative)
		number(c, &s.Rank)
		number(c, &s.Thread)
		text(c, &s.Host)
		if kind != KindSeries {
			chunks(c, &s.Time, func(times []int64) { column(c, times, func(time *int64) *int64 { return time }) })
			c.floats(&s.Value)
		}
	})
	if kind == KindSeries {
		list(c, &a.Samples, func(run *RowRun) { number(c, &run.Rows) })
	}
	if kind != KindTimeline {
		return
	}
	c.timeline(a.Timeline)
	list(c, &a.Spans, func(run *RowRun) {
		number(c, &run.Rows)
		c.flag(&run.HasArguments)
	})
	hasProfile := a.Profile != nil
	if c.flag(&hasProfile); hasProfile {
		if c.reading {
			a.Profile = &model.Profile{}
		}
		c.wholeProfile(a.Profile)
	}
}

func (c *coder) timeline(t *model.Timeline) {
	number(c, &t.Begin)
	number(c, &t.End)
	list(c, &t.Regions, c.region)
	list(c, &t.Tracks, func(track *model.Track) {
		c.thread(&track.Thread)
		number(c, &track.Kind)
		text(c, &track.Host)
	})
	list(c, &t.Arguments, c.attributes)
	chunks(c, &t.Messages, c.messages)
	chunks(c, &t.Collectives, c.collectives)
}

func (c *coder) messages(rows []model.Message) {
	for _, end := range []func(*model.Message) *model.Endpoint{
		func(m *model.Message) *model.Endpoint { return &m.Send },
		func(m *model.Message) *model.Endpoint { return &m.Receive },
	} {
		column(c, rows, func(m *model.Message) *int64 { return &end(m).Time })
		column(c, rows, func(m *model.Message) *int32 { return &end(m).Track })
		column(c, rows, func(m *model.Message) *int32 { return &end(m).Span })
		column(c, rows, func(m *model.Message) *int32 { return &end(m).Rank })
	}
	column(c, rows, func(m *model.Message) *int64 { return &m.Posted })
	column(c, rows, func(m *model.Message) *int64 { return &m.Bytes })
	column(c, rows, func(m *model.Message) *int32 { return &m.Tag })
	column(c, rows, func(m *model.Message) *int32 { return &m.Communicator })
}

func (c *coder) collectives(rows []model.Collective) {
	column(c, rows, func(x *model.Collective) *int32 { return &x.Track })
	column(c, rows, func(x *model.Collective) *int32 { return &x.Span })
	column(c, rows, func(x *model.Collective) *int32 { return &x.Communicator })
	column(c, rows, func(x *model.Collective) *int32 { return &x.Root })
	column(c, rows, func(x *model.Collective) *int64 { return &x.Sent })
	column(c, rows, func(x *model.Collective) *int64 { return &x.Received })
	for i := range rows {
		text(c, &rows[i].Operation)
	}
}

func (c *coder) wholeProfile(p *model.Profile) {
	c.flag(&p.RoundedSizes)
	c.outline(p, new([]Extent))
	for i := 0; i < len(p.Timers) && !c.failed; i++ {
		t := &p.Timers[i]
		list(c, &t.Threads, func(thread *int32) { number(c, thread) })
		c.floats(&t.Calls)
		c.floats(&t.Subcalls)
		list(c, &t.Exclusive, c.floats)
		list(c, &t.Inclusive, c.floats)
	}
}

// ReadAnnex returns the frames of a file's annex, which ends at an offset.
func (h *Header) ReadAnnex(ctx context.Context, f *input.File, end int64) ([]byte, error) {
	missing := input.Damaged(f.Name, "annex", "this part is missing, as when another tool has rewritten the file")
	if h.Annex > end {
		return nil, missing
	}
	content, err := f.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	frames := make([]byte, h.Annex)
	if err := content.Fill(frames, end-h.Annex); err != nil {
		return nil, err
	}
	if FrameLength(frames) == 0 {
		return nil, missing
	}
	return frames, nil
}
