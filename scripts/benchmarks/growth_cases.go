package main

import (
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
)

// dimensions grow one thing at a time. The data grows with it: ten times the threads make ten times the accesses.
var dimensions = []dimension{
	{"Trace of 300k accesses", "accesses", func(n int) (analysis.Input, error) { return traceInput(300_000, n, 8, 64) },
		slices.Concat(flat("info placement accessmap"), plain("locality patterns"))},
	{"Trace with a table of 4,096 pages in 256 objects", "pages, objects", func(n int) (analysis.Input, error) { return traceInput(100_000*n, 1, 8, 4096*n) }, ofTraces},
	{"Trace of 16 threads", "threads", func(n int) (analysis.Input, error) { return traceInput(100_000*n, 1, 16*n, 64) }, ofTraces},

	{"Timeline of 32 ranks on 8 nodes", "ranks, nodes", func(n int) (analysis.Input, error) { return ring{32 * n, 100, 18, 1}.input() }, ofTimelines},
	{"Timeline of 128k spans in 400 steps", "spans, steps", func(n int) (analysis.Input, error) { return ring{8, 400 * n, 18, 1}.input() }, ofTimelines},
	{"Timeline of 200 regions", "regions", func(n int) (analysis.Input, error) { return ring{8, 30, 200 * n, 1}.input() }, ofTimelines},
	{"Timeline of 64k messages in 200 sizes", "messages, sizes", func(n int) (analysis.Input, error) { return ring{8, 40, 4, 200 * n}.input() },
		plain("info tracks timeline profile messages")},

	{"Two profiles of 400 ranks", "ranks", func(n int) (analysis.Input, error) { return history(2, 400*n, 100) }, ofProfiles},
	{"Two profiles of 1,000 regions", "regions", func(n int) (analysis.Input, error) { return history(2, 16, 1000*n) }, ofProfiles},
	{"History of 100 profiles", "runs", func(n int) (analysis.Input, error) { return history(100*n, 4, 50) }, ofHistories},
	{"History of profiles of 100 regions", "regions", func(n int) (analysis.Input, error) { return history(40, 4, 100*n) }, ofHistories},

	{"Table of series of 1,000 values", "series length", func(n int) (analysis.Input, error) { return seriesInput(10, 1000*n), nil }, ofSeries},
	{"Table of 100 series", "series", func(n int) (analysis.Input, error) { return seriesInput(100*n, 100), nil }, ofSeries},
	{"Sweep of 8 programs", "programs", func(n int) (analysis.Input, error) { return sweep{8 * n, 5, 1, 8}.input(), nil }, ofSweeps},
	{"Sweep of 20 settings", "settings", func(n int) (analysis.Input, error) { return sweep{4, 5 * n, 1, 8}.input(), nil }, ofSweeps},
	{"Sweep of 2 repeats", "repeats", func(n int) (analysis.Input, error) { return sweep{4, 5, 2 * n, 8}.input(), nil }, ofSweeps},
	{"Sweep of 8 counters", "counters", func(n int) (analysis.Input, error) { return sweep{8, 5, 1, 8 * n}.input(), nil }, ofSweeps},
	{"Scaling runs of 200 series", "series", func(n int) (analysis.Input, error) { return analysis.Input{Table: scalingRuns(200 * n)}, nil },
		[]growthCase{{analysis: "scaling", options: map[string]string{"x": "ranks", "y": "seconds", "by": "series"}}}},
	{"Power log of 20k readings a node", "readings", func(n int) (analysis.Input, error) { return powerLog(8, 20_000*n), nil }, plain("info energy")},
	{"Power log of 100 nodes", "nodes", func(n int) (analysis.Input, error) { return powerLog(100*n, 1000), nil }, plain("info energy")},
}

var (
	ofTraces    = plain("info placement accessmap locality patterns")
	ofTimelines = plain("info tracks timeline profile map messages cluster energy")
	ofProfiles  = slices.Concat(adapted("info profile map messages cluster", firstTrial), plain("compare"), checkOfLast)
	ofHistories = slices.Concat(plain("info runs cluster messages panorama changes"), compareOfHalves, checkOfLast)
	ofSeries    = slices.Concat(plain("info runs panorama changes"), checkOfLast)
	ofSweeps    = plain("runs tree model advise scaling")

	compareOfHalves = []growthCase{{analysis: "compare", options: map[string]string{"before": "early", "after": "late"}}}
	checkOfLast     = []growthCase{{analysis: "check", options: map[string]string{"baseline": "earlier"}, adapt: againstEarlier}}
)

func adapted(analyses string, adapt func(analysis.Input) analysis.Input) (cases []growthCase) {
	for name := range strings.FieldsSeq(analyses) {
		cases = append(cases, growthCase{analysis: name, adapt: adapt})
	}
	return cases
}

func plain(analyses string) []growthCase { return adapted(analyses, nil) }

func flat(analyses string) []growthCase {
	cases := plain(analyses)
	for i := range cases {
		cases[i].isFlat = true
	}
	return cases
}

func firstTrial(in analysis.Input) analysis.Input { return analysis.Input{Trial: in.Trials[0]} }

// againstEarlier makes the last trial the new run, and the others its baseline. A table is checked against a copy.
func againstEarlier(in analysis.Input) analysis.Input {
	if in.Table != nil {
		earlier := *in.Table
		earlier.Name = "earlier"
		return analysis.Input{Table: in.Table, Further: map[string]*model.Data{"baseline": {Tables: []*model.Table{&earlier}}}}
	}
	last := len(in.Trials) - 1
	return analysis.Input{Trial: in.Trials[last], Further: map[string]*model.Data{"baseline": {Trials: in.Trials[:last]}}}
}
