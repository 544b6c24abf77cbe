// Package history turns a table, or trials, into named series of values over runs.
//
// Only like runs share a series. Trials give a series per metric for the whole run and for each region or entity.
package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Options say which series are wanted. The zero value gives the time of the whole run.
type Options struct {
	runs.Options

	Values     []string // the columns or metrics; by default the time, or else the likeliest measurement
	AllMetrics bool     // every measured column, in place of that default

	By    []string // of a table: the columns that tell series apart; by default, labels and settings that recur
	Order string   // of a table: the column to sort the runs by; by default they stay in order

	Regions bool          // of trials: add a series per region, of its exclusive cost
	Mapping costs.Mapping // of trials: add a series per entity instead
	Match   []string      // of trials: what like runs agree in; see [LikeKey]
	Split   []string      // of trials: further keys that they must agree in, such as compiler
}

// A History is every series of one input.
type History struct {
	Keys   []string  // what the Labels of a group are values of
	Series []*Series // by group, then metric; the total comes before the regions
	Table  *runs.Table

	Warnings []model.Warning // beyond those of Table
}

// A Group is runs that are alike, oldest first.
type Group struct {
	Name   string   // its Labels joined; empty if there are no keys
	Labels []string // by key
	Runs   []Run
}

// A Run is one point in time. Any of its texts may be empty.
type Run struct {
	Label  string // the trial's short name
	Commit string
	Date   string
	Trial  *model.Trial // nil for a row of a table
}

// Name returns what the run is best known by. It may be empty.
func (r Run) Name() string { return cmp.Or(ShortCommit(r.Commit), r.Label, r.Date) }

// ShortCommit cuts a full hash, and leaves a tag or a version whole.
func ShortCommit(commit string) string {
	if len(commit) >= 40 && strings.Trim(commit, "0123456789abcdef") == "" {
		return commit[:12]
	}
	return commit
}

// A Series is one metric of the whole run or of one region, over the runs of a group.
type Series struct {
	*Group
	Region string // empty for the total, which benchmarks do not have
	Metric string
	Unit   report.Unit

	HigherIsBetter bool
	Values         []float64 // by run, in base units; NaN if missing
}

// Amount writes one of the series' values for a sentence.
func (s *Series) Amount(value float64) string {
	if s.Unit == report.UnitSeconds {
		return measure.Seconds(value)
	}
	return measure.Number(value)
}

// IsWorse reports whether a difference in the series' values is for the worse.
func (s *Series) IsWorse(difference float64) bool {
	return difference != 0 && difference > 0 != s.HigherIsBetter
}

// Open reads a table, tables with the same columns, or one or more trials.
func Open(ctx context.Context, in spec.Input, o Options) (*History, error) {
	if in.Table != nil || in.Tables != nil {
		return o.fromTable(ctx, in)
	}
	return o.fromTrials(ctx, in)
}

// Measurements are the roles of the columns that a series can follow.
var Measurements = []runs.Role{runs.Seconds, runs.Throughput, runs.Energy, runs.Power, runs.Cycles, runs.Counter, runs.Utilisation, runs.Derived}

// metrics returns the columns that the options ask for.
func (o Options) metrics(t *runs.Table) (columns []*runs.Column, err error) {
	names := o.Values
	switch all := t.All(Measurements...); {
	case len(names) > 0:
	case o.AllMetrics && len(all) > 0:
		return all, nil
	case t.Column("value") != nil && t.Column("value").Values != nil:
		names = []string{"value"}
	default:
		names = []string{""}
	}
	for _, name := range names {
		c, err := t.Pick("value", name, Measurements...)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

func newSeries(group *Group, region string, c *runs.Column) *Series {
	s := &Series{
		Group: group, Region: region, Metric: c.Name, Unit: report.UnitNumber,
		HigherIsBetter: c.Role == runs.Throughput || c.Role != runs.Seconds && runs.HigherIsBetter(c.Name),
		Values:         slices.Repeat([]float64{math.NaN()}, len(group.Runs)),
	}
	if c.Role == runs.Seconds {
		s.Unit = report.UnitSeconds
	}
	return s
}
