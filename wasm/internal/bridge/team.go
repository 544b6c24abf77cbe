package bridge

import (
	"context"
	"errors"
	"slices"

	"github.com/perfloom/perfloom/core/analysis"
)

// A Turn is the page's answer to a worker that asks for work: a task, another worker's share, or neither.
// web/src/bridge/pool.ts deals them.
type Turn struct {
	Task  int // -1 for none
	Share []byte
}

// A member is one worker's part in an [analysis.Team]. The others only join a run's first pass.
type member struct {
	session *Session
	size    int
	assists bool
	share   []byte
}

var (
	errAssisted = errors.New("the worker's share is done")
	errWarned   = errors.New("the worker's share has warnings, which only the leader can report")
)

// teamAccesses is the length from which a pass takes longer than starting a worker.
const teamAccesses = 4_000_000

func (m *member) Size(accesses int64) int {
	if accesses < teamAccesses {
		return 1
	}
	return m.size
}

func (m *member) Divide(job analysis.Job) error {
	m.size = 1
	warned := m.session.opened.AllWarnings()
	for turn := m.session.Ask(job.Tasks); turn.Task >= 0 || turn.Share != nil; turn = m.session.Ask(job.Tasks) {
		var err error
		if turn.Task >= 0 {
			err = job.Do(turn.Task)
		} else {
			err = job.Merge(turn.Share)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case !m.assists:
		return nil
	case !slices.Equal(warned, m.session.opened.AllWarnings()):
		return errWarned
	}
	m.share = job.Save()
	return errAssisted
}

// assist runs an analysis as far as its first pass, and returns this worker's share of that.
func (s *Session) assist(ctx context.Context, r Request, params runParams) (any, []byte, error) {
	team := &member{session: s, size: r.Team, assists: true}
	if _, err := s.analyse(ctx, params, team); !errors.Is(err, errAssisted) {
		return nil, nil, errors.Join(errors.New("the worker could not do its share"), err)
	}
	return nil, team.share, nil
}
