package stream

import (
	"context"
	"errors"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

// A Portable accumulator can be merged with one in another process, so that a team can share its work.
type Portable interface {
	Save() []byte
	MergeSaved([]byte) error
}

// ErrSaved means that MergeSaved was given something that Save did not make.
var ErrSaved = errors.New("a worker's share of the counts is malformed")

// TeamSize returns among how many processes a pass over the trace is worth dividing.
func TeamSize(ctx context.Context, in spec.Input) int {
	if in.Team == nil {
		return 1
	}
	extent, err := in.Trial.Accesses.Source.Extent(ctx)
	if err != nil {
		return 1 // the pass reports the error
	}
	return in.Team.Size(extent.Count)
}

// Divide has the input's team do the tasks, and leaves everyone's counts in total.
func Divide(in spec.Input, tasks int, total Portable, do func(task int) error) error {
	return in.Team.Divide(spec.Job{Tasks: tasks, Do: do, Save: total.Save, Merge: total.MergeSaved})
}

func scanAsTeam(ctx context.Context, m *meter, want model.Fields, total Portable, add func(*model.Batch) error) error {
	source := m.in.Trial.Accesses.Source
	return Divide(m.in, source.Parts(), total, func(part int) error {
		return source.Scan(ctx, part, want, m.around(ctx, add))
	})
}
