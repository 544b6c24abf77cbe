// Package tau reads the profiles of the TAU Performance System: text, XML and packed.
//
// All three hold one table, in which only its name and groups say what a row is. Whether "a => b" is a node
// of the call tree, an arc or a phase shows only once every row is known. So the parsers collect rows
// in a run, which then builds the profile.
package tau

import (
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

var (
	maxRows = input.ByPlatform(200_000_000, 20_000_000)

	badRow = input.Anomaly{Noun: "row", Text: "skipped {} that could not be read"}
)

// A run is the rows of one trial, as TAU wrote them.
type run struct {
	name         string
	builder      *model.ProfileBuilder
	meta         model.Metadata
	metadataSeen int
	notes        input.Notes
	warnings     []model.Warning

	metrics []model.Metric
	// callsFrom is, by thread, the metric whose rows count calls. Every metric repeats them.
	callsFrom []int32
	ranks     map[int32]bool
	timers    []*timer
	byName    map[string]*timer
	events    []*event
	byEvent   map[string]*event
	rows      int64
}

type timer struct {
	name   string
	groups []string
	rows   []row

	frames     []int32 // regions, outermost first; set by classify
	attributes []model.Attribute
}

func (t *timer) region() int32    { return t.frames[len(t.frames)-1] }
func (t *timer) context() []int32 { return t.frames[:len(t.frames)-1] }

type row struct {
	thread, metric                        int32
	calls, subcalls, exclusive, inclusive float64
}

type event struct {
	name string
	rows []eventRow
}

type eventRow struct {
	thread                             int32
	count, high, low, mean, sumSquares float64
}

func newRun(name string, files []*input.File) *run {
	return &run{
		name: name, builder: input.NewBudget(files...).NewProfile(), meta: model.Metadata{},
		ranks: map[int32]bool{}, byName: map[string]*timer{}, byEvent: map[string]*event{},
	}
}

func (r *run) warn(file, place, text string) {
	r.warnings = append(r.warnings, model.Warning{File: file, Place: place, Text: text})
}

func (r *run) metric(name string) int32 {
	m := metricOf(name)
	id := r.builder.Metric(m)
	if id == len(r.metrics) {
		r.metrics = append(r.metrics, m)
	}
	return int32(id)
}

// thread returns the number of a thread. metric is the first that is read for it.
func (r *run) thread(node, context, thread, metric int32) int32 {
	t := model.Thread{Rank: max(0, node), Thread: max(0, thread)}
	if context > 0 {
		const perContext = 100_000
		t.Thread, t.Name = min(context, 20_000)*perContext+t.Thread%perContext, fmt.Sprintf("context %d, thread %d", context, thread)
	}
	id := r.builder.Thread(t)
	if int(id) == len(r.callsFrom) {
		r.callsFrom, r.ranks[t.Rank] = append(r.callsFrom, metric), true
	}
	return id
}

func (r *run) timer(name string, groups []string) *timer {
	name = collapse(name)
	t := r.byName[name]
	if t == nil {
		t = &timer{name: name, groups: groups}
		r.byName[name], r.timers = t, append(r.timers, t)
	}
	return t
}

func (r *run) event(name string) *event {
	name = collapse(name)
	if r.byEvent[name] == nil {
		r.byEvent[name] = &event{name: name}
		r.events = append(r.events, r.byEvent[name])
	}
	return r.byEvent[name]
}

func (r *run) addRow(t *timer, values row) {
	t.rows = append(t.rows, values)
	r.rows++
}

func (r *run) addEvent(e *event, values eventRow) {
	if values.count > 0 { // otherwise the extremes are placeholders
		e.rows = append(e.rows, values)
		r.rows++
	}
}

func (r *run) check() error {
	if r.rows > maxRows {
		return input.TooLargeHere(r.name, "the profile has over "+input.Count(maxRows, "row"), "")
	}
	return r.builder.Check(r.name)
}

func (r *run) finish(format string) (model.Data, error) {
	if err := r.build(); err != nil {
		return model.Data{}, err
	}
	profile, err := r.builder.Finish(r.name)
	if err != nil {
		return model.Data{}, err
	}
	r.warnOfThrottling(profile)
	if last := profile.Threads[len(profile.Threads)-1].Rank; int(last) >= len(r.ranks) {
		r.warn(r.name, "", fmt.Sprintf("the profile has only %s of the ranks from 0 to %d", input.Number(int64(len(r.ranks))), last))
	}
	return model.Data{
		Trials:   []*model.Trial{{Name: r.name, Format: format, Meta: r.meta, Profile: profile}},
		Warnings: fewWarnings(slices.Concat(r.notes.Warnings(), r.warnings)),
	}, nil
}

// fewWarnings keeps a killed job from giving a warning for each of its thousands of files.
func fewWarnings(all []model.Warning) []model.Warning {
	const most = 10
	if len(all) <= 2*most {
		return all
	}
	between := model.Warning{File: all[most].File, Text: "left out " + input.Count(int64(len(all)-2*most), "more warning") + " about this and other files of the profile"}
	return slices.Concat(all[:most], []model.Warning{between}, all[len(all)-most:])
}

func (r *run) warnOfThrottling(profile *model.Profile) {
	var names []string
	for _, region := range profile.Regions {
		if region.Throttled {
			names = append(names, region.Name)
		}
	}
	if names != nil {
		r.warn(r.name, "", "TAU stopped timing "+input.Count(int64(len(names)), "short region")+
			" part of the way through, so later calls are missing and their cost lies with the callers: "+input.QuoteAll(names))
	}
}
