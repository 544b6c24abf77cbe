// Package tracks is the timeline view's side of the core: a summary for reports, and an index for the page.
//
// The spans of one depth of a track never overlap, so they form a sorted lane. Drawing a lane walks the
// cells of the picture, not the spans: a search finds where a cell ends, running sums say how full it is,
// and a pyramid names its longest span, which lends its colour. A picture therefore costs its cells times
// a logarithm, at any zoom. Pictures made ahead for each zoom were turned down: they take more memory,
// and a new mapping would have to make them all again.
//
// The view's time is nanoseconds since Timeline.Begin, on the corrected clock.
package tracks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/entities"
	"github.com/perfloom/perfloom/core/internal/waits"
	"github.com/perfloom/perfloom/core/model"
)

// An index has a row for each track, and then one for each series.
type index struct {
	trial    *model.Trial
	timeline *model.Timeline
	rows     []row
	curves   []*curve // by series, made on first use
	waits    *waits.Result
	from, to int64

	mapping string
	labels  *entities.Labels // nil if regions are the entities
	search  *search
	marks   []mark // reused, so that panning makes little garbage
}

type row struct {
	*model.Track
	shift       int64
	depths      []lane
	mpi         lane // the outermost MPI calls
	waits, path lane
	firstWait   int
	sends       []int32 // matched messages, by the time of this end
	receives    []int32
}

// last is kept because the page asks for one picture after another. Lock it while using the index.
var last struct {
	sync.Mutex
	index *index
}

func indexOf(ctx context.Context, trial *model.Trial, mapping costs.Mapping) (*index, error) {
	if last.index == nil || last.index.trial != trial {
		found, err := waits.Analyse(ctx, trial.Timeline)
		if err != nil {
			return nil, err
		}
		last.index = newIndex(trial, found)
	}
	x := last.index
	if key := fmt.Sprintf("%q", mapping); key != x.mapping {
		var labels *entities.Labels
		if mapping.IsSet() {
			var err error
			if labels, err = entities.Of(ctx, trial, mapping); err != nil {
				return nil, err
			}
		}
		x.mapping, x.labels, x.search = key, labels, nil
	}
	return x, nil
}

func newIndex(trial *model.Trial, found *waits.Result) *index {
	t := trial.Timeline
	x := &index{trial: trial, timeline: t, rows: make([]row, len(t.Tracks)), curves: make([]*curve, len(trial.Series)), waits: found}
	isMPI := make([]bool, len(t.Regions))
	for i, region := range t.Regions {
		isMPI[i] = costs.IsMPI(region)
	}
	for i := range x.rows {
		r := &x.rows[i]
		r.Track, r.shift = &t.Tracks[i], found.Offsets[i]-t.Begin
		r.addLanes(isMPI)
		r.waits.shift, r.path.shift = -t.Begin, -t.Begin
		from, to := r.extent()
		x.from, x.to = min(x.from, from), max(x.to, to)
	}
	x.to = max(x.to, x.from+1)
	for i, wait := range found.Waits {
		r := &x.rows[wait.Track]
		if r.waits.members == nil {
			r.firstWait = i
		}
		r.waits.add(wait.Start, wait.End)
	}
	for _, segment := range found.Path {
		x.rows[segment.Track].path.add(segment.Start, segment.End)
	}
	x.addMessages()
	return x
}

func (r *row) addLanes(isMPI []bool) {
	var counts []int
	for _, depth := range r.Depth {
		for int(depth) >= len(counts) {
			counts = append(counts, 0)
		}
		counts[depth]++
	}
	r.mpi = lane{starts: r.Start, ends: r.End, shift: r.shift}
	r.depths = slices.Repeat([]lane{r.mpi}, len(counts))
	for depth, count := range counts {
		r.depths[depth].members = make([]int32, 0, count)
	}
	mpiEnd := int64(model.NoTime)
	for span, depth := range r.Depth {
		r.depths[depth].members = append(r.depths[depth].members, int32(span))
		if isMPI[r.Region[span]] && r.Start[span] >= mpiEnd {
			r.mpi.members, mpiEnd = append(r.mpi.members, int32(span)), r.End[span]
		}
	}
}

func (r *row) extent() (from, to int64) {
	if len(r.depths) == 0 {
		return 0, 0
	}
	top := &r.depths[0]
	return top.start(0), top.end(len(top.members) - 1)
}

// addWork adds to each cell the time within spans and outside MPI.
func (r *row) addWork(cells, edges []int64) {
	if len(r.depths) > 0 {
		r.depths[0].addCover(cells, edges, 1)
		r.mpi.addCover(cells, edges, -1)
	}
}

func (x *index) addMessages() {
	messages := x.timeline.Messages
	for i := range messages {
		if m := &messages[i]; m.IsMatched() {
			from, to := &x.rows[m.Send.Track], &x.rows[m.Receive.Track]
			from.sends, to.receives = append(from.sends, int32(i)), append(to.receives, int32(i))
		}
	}
	for i := range x.rows {
		slices.SortFunc(x.rows[i].receives, func(a, b int32) int { return cmp.Compare(messages[a].Receive.Time, messages[b].Receive.Time) })
	}
}

func (x *index) timeOf(end model.Endpoint) int64 { return end.Time + x.rows[end.Track].shift }

func (x *index) regionName(track int, span int32) string {
	return x.timeline.Regions[x.rows[track].Region[span]].Name
}

// entitiesOf gives each span's position among the entities.
func (x *index) entitiesOf(track int) []int32 {
	if x.labels == nil {
		return x.rows[track].Region
	}
	return x.labels.OfTrack(track)
}

func (x *index) entityCount() int {
	if x.labels == nil {
		return len(x.timeline.Regions)
	}
	return len(x.labels.Names)
}

func (x *index) entityName(entity int32) string {
	if x.labels == nil {
		return x.timeline.Regions[entity].Name
	}
	return x.labels.Names[entity]
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }
