package tabular

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// These columns are read. The others repeat the annex for other tools.
var (
	spanColumns   = []Column{{"rank", Int}, {"thread", Int}, {"start", Int}, {"end", Int}, {"region_id", Int}, {"depth", Int}, {"arguments_id", Int}}
	sampleColumns = []Column{{"series", Int}, {"time", Int}, {"value", Float}}
)

// applyHeader gives a trial all that its native file holds, but for rows of a profile or of accesses.
func (s *Sheet) applyHeader(ctx context.Context, trial *model.Trial) error {
	s.Header.Apply(trial)
	if s.Header.Annex == 0 {
		return nil
	}
	frames, err := s.Annex(ctx)
	if err != nil {
		return err
	}
	a, err := native.DecodeAnnex(s.Name, frames, s.Header.Kind, s.Budget)
	if err != nil {
		return input.AsDamage(err, s.Name, "annex", "")
	}
	switch s.Header.Kind {
	case native.KindTimeline:
		err = s.scanRuns(ctx, spanColumns, a.Spans, func(track int, b *Block, from, to int) bool {
			return addSpans(&a.Timeline.Tracks[track], a.Spans[track], b, from, to)
		})
	case native.KindSeries:
		err = s.scanRuns(ctx, sampleColumns, a.Samples, func(id int, b *Block, from, to int) bool {
			series := &a.Series[id]
			for _, bits := range b.Vectors[2].Values[from:to] {
				series.Value = append(series.Value, math.Float64frombits(bits))
			}
			return appendInts(&series.Time, a.Samples[id].Rows, b.Vectors[1].Values[from:to]) && allAre(b.Vectors[0].Values[from:to], int32(id))
		})
	}
	if err != nil {
		return err
	}
	if err := a.Check(); err != nil {
		return input.Damaged(s.Name, "", err.Error())
	}
	if trial.Timeline, trial.Series = a.Timeline, a.Series; a.Profile != nil {
		trial.Profile = a.Profile
	}
	return nil
}

// scanRuns passes each track or series its rows. add reports whether they belong there.
func (s *Sheet) scanRuns(ctx context.Context, columns []Column, runs []native.RowRun, add func(run int, b *Block, from, to int) bool) error {
	var promised int64
	for _, run := range runs {
		if run.Rows < 0 || int64(run.Rows) > native.MaxItems-promised {
			return input.TooLargeHere(s.Name, "it has over "+input.Number(native.MaxItems)+" spans or samples", "")
		}
		promised += int64(run.Rows)
	}
	if err := cmp.Or(s.checkRows(promised), s.Budget.Spend(promised*bytesPerSpan)); err != nil {
		return err
	}
	requests, err := s.requestsFor(columns)
	if err != nil {
		return err
	}
	run, left := -1, 0
	fill := func(b *Block) error {
		isComplete := !slices.ContainsFunc(b.Vectors, func(v Vector) bool {
			return slices.ContainsFunc(v.States, func(state State) bool { return state != Present })
		})
		for from, n := 0, 0; from < b.Len; from += n {
			for left == 0 {
				run++
				left = runs[run].Rows
			}
			n = min(left, b.Len-from)
			if left -= n; !isComplete || !add(run, b, from, from+n) {
				return input.Damaged(s.Name, input.Place(b.Unit, b.position(from)), "the rows from here are not those that the header promises")
			}
		}
		return nil
	}
	for _, part := range s.Parts {
		if err := part.Scan(ctx, requests, nil, fill); err != nil {
			return err
		}
	}
	return nil
}

func addSpans(track *model.Track, run native.RowRun, b *Block, from, to int) bool {
	column := func(i int) []uint64 { return b.Vectors[i].Values[from:to] }
	return allAre(column(0), track.Rank) && allAre(column(1), track.Thread.Thread) &&
		appendInts(&track.Start, run.Rows, column(2)) && appendInts(&track.End, run.Rows, column(3)) &&
		appendInts(&track.Region, run.Rows, column(4)) && appendInts(&track.Depth, run.Rows, column(5)) &&
		(!run.HasArguments || appendInts(&track.Arguments, run.Rows, column(6)))
}

func allAre(values []uint64, want int32) bool {
	return !slices.ContainsFunc(values, func(value uint64) bool { return value != uint64(want) })
}

// appendInts adds to a column that will have some number of rows, and reports whether the values fit its type.
func appendInts[T int32 | int64](column *[]T, rows int, values []uint64) bool {
	const trusted = 1 << 22 // rows to make room for before any is seen
	at := len(*column)
	if *column == nil {
		*column = make([]T, 0, min(rows, trusted))
	} else if at+len(values) > cap(*column) {
		*column = withRoom(*column, rows)
	}
	*column = slices.Grow(*column, len(values))[:at+len(values)]
	var lost uint64
	for i, added := 0, (*column)[at:]; i < len(added); i++ {
		added[i] = T(values[i])
		lost |= uint64(added[i]) ^ values[i]
	}
	return lost == 0
}
