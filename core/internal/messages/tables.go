package messages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

const binNote = "A bin runs from its size to just under twice that."

var (
	callColumn     = report.Column{Name: "call", Title: "Call", Unit: report.UnitName}
	kindColumn     = report.Column{Name: "kind", Title: "Kind"}
	binColumn      = report.Column{Name: "bin", Title: "Size from", Unit: report.UnitBytes, Help: binNote}
	callsColumn    = report.Column{Name: "calls", Title: "Calls", Unit: report.UnitCount}
	secondsColumn  = report.Column{Name: "seconds", Title: "Time", Unit: report.UnitSeconds, Help: "Exclusive, summed over threads."}
	volumeColumn   = report.Column{Name: "volume", Title: "Volume", Unit: report.UnitBytes, Help: "Of these calls. A message appears at both of its ends."}
	messagesColumn = report.Column{Name: "messages", Title: "Messages", Unit: report.UnitCount, Help: "Each counted at only one of its ends."}
	movedColumn    = report.Column{Name: "moved", Title: "Bytes moved", Unit: report.UnitBytes, Help: "Each message counted at only one of its ends."}
	knownColumn    = report.Column{Name: "known", Title: "Size known", Unit: report.UnitFraction, Help: "The share of the time that has a size."}
	verdictColumn  = report.Column{Name: "verdict", Title: "Verdict", Help: "An estimate."}
)

func (s *study) addTables(section *report.Section) {
	section.Tables = []*report.Table{s.sizesTable(), s.histogramTable()}
	if len(s.entities) > 0 {
		section.Tables = append(section.Tables, s.entitiesTable())
	}
	s.addBins(section, "bins", "Messages", func(k kind) bool { return k != kindIO })
	s.addBins(section, "io-bins", "I/O", func(k kind) bool { return k == kindIO })
	if len(s.trials) > 1 {
		s.addApplications(section)
		section.Tables = append(section.Tables, s.trialsTable())
	}
	section.Tables = append(section.Tables, s.fitTable(), s.coverageTable(), s.eventsTable(), s.matrixTable())
	if len(s.trials) == 1 {
		s.trials[0].addHeatMap(section)
	}
	for _, table := range section.Tables {
		table.Detail = table.Detail || len(table.Rows) == 0
	}
}

// keep returns how many of a table's rows to work out, and notes any cut.
func (s *study) keep(table *report.Table, rows int, which string) int {
	if s.MaxRows == 0 || rows <= s.MaxRows {
		return rows
	}
	table.Note += fmt.Sprintf(" These are the %s %s of %s rows; --max-rows 0 gives all.", which, measure.Count(s.MaxRows), measure.Count(rows))
	return s.MaxRows
}

func (s *study) cut(table *report.Table) *report.Table {
	return table.Head(s.keep(table, len(table.Rows), "first"))
}

func (s *study) withTrialColumn(columns ...report.Column) []report.Column {
	if len(s.trials) == 1 {
		return columns
	}
	return append([]report.Column{{Name: "trial", Title: "Trial", Unit: report.UnitName}}, columns...)
}

func (s *study) withTrial(w *workload, cells ...any) []any {
	if len(s.trials) == 1 {
		return cells
	}
	return append([]any{w.label}, cells...)
}

func (s *study) sizesTable() *report.Table {
	table := &report.Table{
		Name: "sizes", Title: "By call and size", Note: "Sums over all threads. A message appears both where it is sent and where it is received.",
		Columns: []report.Column{
			callColumn, {Name: "bytes", Title: "Bytes", Unit: report.UnitCount, Help: "Of one call."}, callsColumn, secondsColumn,
			{Name: "mean", Title: "Per call", Unit: report.UnitSeconds}, volumeColumn, kindColumn,
			{Name: "size_is", Title: "Size is"}, {Name: "source", Title: "From"},
		},
	}
	for _, e := range s.entries[:s.keep(table, len(s.entries), "costliest")] {
		table.Add(e.name, e.size, e.calls, e.seconds, measure.Share(e.seconds, e.calls), e.volume, e.kind, e.sizeIs, e.source)
	}
	return table
}

// A bar is the entries in one bin that share a label.
type bar struct {
	label string
	bin   int64
	tally
}

// histogram returns bars by size, then label. It leaves out entries whose label is empty.
func histogram(entries []*entry, label func(*entry) string) (bars []bar) {
	sums := map[bar]*tally{}
	for _, e := range entries {
		if name := label(e); name != "" {
			tallyAt(sums, bar{label: name, bin: e.bin()}).add(e.tally)
		}
	}
	for key, sum := range sums {
		bars = append(bars, bar{key.label, key.bin, *sum})
	}
	slices.SortFunc(bars, byBin)
	return bars
}

func byBin(a, b bar) int { return cmp.Or(cmp.Compare(a.bin, b.bin), cmp.Compare(a.label, b.label)) }

// barsOf returns the histogram of one kind.
func barsOf(entries []*entry, k kind) []bar {
	return histogram(entries, func(e *entry) string {
		if e.kind != k {
			return ""
		}
		return string(k)
	})
}

func sumOf(bars []bar) tally {
	sum := newTally()
	for _, b := range bars {
		sum.add(b.tally)
	}
	return *sum
}

func (s *study) histogramTable() *report.Table {
	table := &report.Table{
		Name: "histogram", Title: "By size", Note: binNote + " Time is of both ends of a message; messages and bytes count it once." + s.meansNote(),
		Columns: []report.Column{kindColumn, binColumn, messagesColumn, movedColumn, secondsColumn, {Name: "share", Title: "Share of time", Unit: report.UnitFraction}},
	}
	for _, k := range kinds {
		bars := barsOf(s.entries, k)
		all := sumOf(bars)
		for _, b := range bars {
			table.Add(k, b.bin, b.messages, b.moved, b.seconds, measure.Share(b.seconds, all.seconds))
		}
	}
	return table
}

func (s *study) meansNote() string {
	if slices.ContainsFunc(s.entries, func(e *entry) bool { return e.sizeIs == meanSize }) {
		return " Where only a mean size is known, all its calls are in the mean's bin."
	}
	return ""
}

func (s *study) addBins(section *report.Section, name, subject string, includes func(kind) bool) {
	table := &report.Table{
		Name: name, Title: subject + " by call and size", Note: binNote + s.meansNote(), Detail: true,
		Columns: []report.Column{callColumn, binColumn, callsColumn, secondsColumn, volumeColumn},
	}
	bars := histogram(s.entries, func(e *entry) string {
		if !includes(e.kind) {
			return ""
		}
		return e.name
	})
	for _, b := range bars {
		table.Add(b.label, b.bin, b.calls, b.seconds, b.volume)
	}
	addStacked(section, s.cut(table), bars, "call", "calls")
}

// addStacked draws time, or the column counts where there is none.
func addStacked(section *report.Section, table *report.Table, bars []bar, series, counts string) {
	section.Tables = append(section.Tables, table)
	if len(bars) == 0 {
		return
	}
	chart := report.Chart{
		Name: table.Name + "-chart", Kind: report.StackedBar, Title: table.Title, Note: table.Note,
		Table: table.Name, X: "bin", Y: []string{counts}, Series: series,
	}
	if sumOf(bars).seconds > 0 {
		chart.Y = []string{"seconds"}
	}
	section.Charts = append(section.Charts, chart)
}

func (w *workload) applicationName() string { return cmp.Or(w.application, w.label) }

func (s *study) addApplications(section *report.Section) {
	table := &report.Table{
		Name: "applications", Title: "MPI by application and size", Note: binNote + s.meansNote(),
		Columns: []report.Column{{Name: "application", Title: "Application", Unit: report.UnitName}, binColumn, messagesColumn, movedColumn, secondsColumn},
	}
	var entries []*entry
	owners := map[*entry]string{}
	for _, w := range s.trials {
		for _, e := range w.entries {
			if e.kind == kindMPI {
				entries, owners[e] = append(entries, e), w.applicationName()
			}
		}
	}
	bars := histogram(entries, func(e *entry) string { return owners[e] })
	for _, b := range bars {
		table.Add(b.label, b.bin, b.messages, b.moved, b.seconds)
	}
	addStacked(section, s.cut(table), bars, "application", "messages")
}

// timeIn returns the time of the calls that match, whether or not they have sizes.
func timeIn(trials []*workload, matches func(call) bool) (seconds float64) {
	for _, w := range trials {
		for _, c := range slices.SortedFunc(maps.Keys(w.calls), byName) { // so that rounding is the same in every run
			if matches(c) {
				seconds += stats.OrZero(w.calls[c].seconds)
			}
		}
	}
	return seconds
}

func byName(a, b call) int { return cmp.Compare(a.name, b.name) }

func isMPI(c call) bool { return c.kind == kindMPI }

// knownShare cannot pass 1, though a tool's rounded parts may exceed their whole.
func knownShare(sized, all float64) float64 { return min(1, measure.Share(stats.OrZero(sized), all)) }

func (s *study) trialsTable() *report.Table {
	table := &report.Table{
		Name: "trials", Title: "MPI by trial", Note: "The verdict and savings are estimates, from each trial's own fit. Times are summed over threads.",
		Columns: s.withTrialColumn(
			report.Column{Name: "application", Title: "Application", Unit: report.UnitName}, report.Column{Name: "ranks", Title: "Ranks", Unit: report.UnitCount},
			secondsColumn, knownColumn, movedColumn, verdictColumn,
			report.Column{Name: "half_latency", Title: "Half the latency saves", Unit: report.UnitSeconds},
			report.Column{Name: "twice_bandwidth", Title: "Twice the bandwidth saves", Unit: report.UnitSeconds},
		),
	}
	for _, w := range s.trials {
		bars := barsOf(w.entries, kindMPI)
		sized, all := sumOf(bars), timeIn([]*workload{w}, isMPI)
		var seconds, moved any
		if w.time >= 0 {
			seconds = all
		}
		if bars != nil {
			moved = sized.moved
		}
		byLatency, byBandwidth := w.split.savings()
		table.Add(w.label, w.applicationName(), costs.Ranks(w.profile), seconds, knownShare(sized.seconds, all), moved, w.split.verdict(), byLatency, byBandwidth)
	}
	return s.cut(table)
}

func (s *study) fitTable() *report.Table {
	table := &report.Table{
		Name: "fit", Title: "Latency and bandwidth, estimated", Detail: len(s.trials) > 1,
		Note: "An estimate: time = latency + size / bandwidth, fitted under the quickest ranks. Time above that counts as waiting.",
		Columns: s.withTrialColumn(
			callColumn, report.Column{Name: "sizes", Title: "Sizes", Unit: report.UnitCount},
			report.Column{Name: "latency", Title: "Latency", Unit: report.UnitSeconds},
			report.Column{Name: "bandwidth", Title: "Bandwidth per s", Unit: report.UnitBytes}, secondsColumn,
			report.Column{Name: "waiting", Title: "Waiting", Unit: report.UnitFraction}, verdictColumn, report.Column{Name: "doubt", Title: "Doubt"},
		),
	}
	for _, w := range s.trials {
		for _, f := range w.fits {
			total := f.split.total()
			table.Add(s.withTrial(w, f.name, f.sizes, f.latency, f.bandwidth, total, f.split.waiting/total, f.split.verdict(), f.doubt)...)
		}
	}
	return s.cut(table)
}

func (s *study) coverageTable() *report.Table {
	table := &report.Table{
		Name: "coverage", Title: "All MPI and I/O calls", Note: "Sums over all threads.", Detail: slices.ContainsFunc(s.entries, func(e *entry) bool { return e.seconds > 0 }),
		Columns: []report.Column{callColumn, kindColumn, callsColumn, secondsColumn, knownColumn},
	}
	all, sized := map[call]*tally{}, map[call]float64{}
	for _, w := range s.trials {
		for c, cost := range w.calls {
			tallyAt(all, c).add(*cost)
		}
	}
	for _, e := range s.entries {
		sized[e.call] += stats.OrZero(e.seconds)
	}
	rows := slices.SortedFunc(maps.Keys(all), func(a, b call) int { return cmp.Or(cmp.Compare(all[b].seconds, all[a].seconds), byName(a, b)) })
	for _, c := range rows[:s.keep(table, len(rows), "costliest")] {
		table.Add(c.name, c.kind, all[c].calls, all[c].seconds, knownShare(sized[c], all[c].seconds))
	}
	return table
}

func (s *study) eventsTable() *report.Table {
	table := &report.Table{
		Name: "events", Title: "Sizes in user events", Note: "TAU records these without times. The other tables use them only where no timer has a size.", Detail: len(s.trials) > 1,
		Columns: s.withTrialColumn(
			callColumn, callsColumn, report.Column{Name: "min", Title: "Smallest", Unit: report.UnitBytes},
			report.Column{Name: "mean", Title: "Mean", Unit: report.UnitBytes}, report.Column{Name: "max", Title: "Largest", Unit: report.UnitBytes}, volumeColumn,
		),
	}
	for _, w := range s.trials {
		for _, e := range w.events {
			table.Add(s.withTrial(w, e.name, e.count, e.low, e.volume/e.count, e.high, e.volume)...)
		}
	}
	return s.cut(table)
}
