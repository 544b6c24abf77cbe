package analysis

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/perfloom/perfloom/core/internal/tracetest"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

var errHandedIn = errors.New("handed in")

// A relay is a team of three whose members run one after another, the leader last.
type relay struct {
	member int
	shares [][]byte
}

func (*relay) Size(int64) int { return 3 }

func (r *relay) Divide(job Job) error {
	for task := r.member; task < job.Tasks; task += 3 {
		if err := job.Do(task); err != nil {
			return err
		}
	}
	if r.member > 0 {
		r.shares = append(r.shares, job.Save())
		return errHandedIn
	}
	return errors.Join(job.Merge(r.shares[0]), job.Merge(r.shares[1]))
}

func TestATeamGivesWhatOneProcessGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var rows model.Batch
	for i := range 3000 {
		rows.Address = append(rows.Address, 1<<63+random.Uint64N(1<<16))
		rows.Thread, rows.Op = append(rows.Thread, random.Int32N(4)*1000), append(rows.Op, model.Op(1+random.IntN(3)))
		rows.Seq = append(rows.Seq, int64(i^1)) // out of order, so that the cache model starts again
	}
	for _, c := range []struct{ analysis, option, value string }{
		{"info", "", ""}, {"placement", "learn", "0.3"}, {"placement", "op", "write"}, {"placement", "cache", "8KiB"},
	} {
		a, _ := Lookup(c.analysis)
		run := func(team Team) (string, error) {
			in, values := tracetest.Input(rows), map[string]string{c.option: c.value}
			delete(values, "")
			in.Team = team
			section, err := Run(t.Context(), a, in, values)
			if err != nil {
				return "", err
			}
			view, err := (&report.Report{Sections: []*report.Section{section}}).View(false)
			return string(view), err
		}
		want, err := run(nil)
		if err != nil {
			t.Fatal(err)
		}
		team := &relay{}
		for team.member = 2; team.member > 0; team.member-- {
			if _, err := run(team); !errors.Is(err, errHandedIn) {
				t.Fatalf("%v: member %d ended with %v", c, team.member, err)
			}
		}
		if got, err := run(team); err != nil || got != want {
			t.Errorf("%v: the team gives %.400s, %v", c, got, err)
		}
	}
}
