package advise

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/model"
)

// minSettings leaves two settings to fit when one is held out.
const minSettings = 3

var (
	regionNames = []string{runs.RegionColumn, "function", "routine", "phase", "kernel", "loop", "callpath"}
	callsNames  = []string{"calls", "ncalls", "visits", "invocations"}
)

// A sheet is the measurements, as advice needs them.
type sheet struct {
	by           []string
	groups       []*group
	areRegions   bool
	isThroughput bool
	powerNote    string
	warnings     []model.Warning
}

func (s *sheet) warn(text string) {
	if warning := (model.Warning{Text: text}); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// sources are the columns in use. Either of threads and clock may be nil, and so may calls.
type sources struct {
	table                              *runs.Table
	time, power, threads, clock, calls *runs.Column
	duration                           *runs.Column // what joules are divided by; nil if power holds watts
}

func unusable(t *runs.Table, cause, remedy string) error {
	return &model.InputError{Problem: model.ProblemUnsupported, File: t.Name, Cause: cause, Remedy: remedy}
}

// varying returns the best column of a role, unless that is constant and another is not.
func varying(t *runs.Table, role runs.Role) *runs.Column {
	best, all := t.First(role), t.All(role)
	if i := slices.IndexFunc(all, (*runs.Column).Varies); i >= 0 && !best.Varies() {
		return all[i]
	}
	return best
}

func findSources(t *runs.Table, o options) (from sources, err error) {
	from = sources{table: t, threads: varying(t, runs.Threads), clock: varying(t, runs.Frequency)}
	if from.time, err = t.Pick("time", o.Time, runs.Seconds, runs.Throughput); err != nil {
		return from, err
	}
	if from.power, err = t.Pick("power", o.Power, runs.Power, runs.Energy); err != nil {
		return from, err
	}
	if from.time == from.power {
		return from, fmt.Errorf("--time and --power are both %s", measure.Name(from.time.Name))
	}
	if from.threads == nil && from.clock == nil {
		return from, unusable(t, "no column looks like a thread count or a frequency", "Name one with --roles COLUMN=threads or --roles COLUMN=frequency.")
	}
	if from.power.Role == runs.Energy {
		if from.duration = from.time; from.time.Role == runs.Throughput {
			from.duration = t.First(runs.Seconds)
		}
		if from.duration == nil {
			return from, unusable(t, "joules and a throughput do not give a power", "Add a column of seconds or of watts.")
		}
	}
	if o.Calls != "" {
		from.calls, err = t.Pick("calls", o.Calls)
		return from, err
	}
	for _, name := range callsNames {
		if c := t.Column(name); c != nil && c.Values != nil && c.Role != runs.Ignored && from.calls == nil {
			from.calls = c
		}
	}
	return from, nil
}

// usable also keeps products and cubes of the values finite.
func usable(v float64) bool { return v > 1e-30 && v < 1e30 }

func (from sources) setting(row int) (at setting, ok bool) {
	if from.threads != nil {
		p := from.threads.Values[row]
		if !(p >= 1 && p <= 1e6) || p != math.Round(p) {
			return at, false
		}
		at.threads = int(p)
	}
	if from.clock != nil {
		if at.mhz = toKHzPrecision(from.clock.Values[row] / 1e6); !usable(at.mhz) {
			return at, false
		}
	}
	return at, true
}

func (from sources) point(row int) (p point, ok bool) {
	p.setting, ok = from.setting(row)
	if p.seconds, p.watts = from.time.Values[row], from.power.Values[row]; from.time.Role == runs.Throughput {
		p.seconds = 1 / p.seconds
	}
	if from.duration != nil {
		p.watts /= from.duration.Values[row]
	}
	return p, ok && usable(p.seconds) && usable(p.watts)
}

// gather averages the repeats of each setting, weighing power by time so that energy is a mean too.
func (from sources) gather(rows []int) *group {
	type totals struct{ runs, seconds, joules float64 }
	sums := map[setting]totals{}
	g := &group{}
	counted := 0.0
	for _, row := range rows {
		p, ok := from.point(row)
		if !ok {
			continue
		}
		sum := sums[p.setting]
		sums[p.setting] = totals{sum.runs + 1, sum.seconds + p.seconds, sum.joules + p.seconds*p.watts}
		g.runs++
		if from.calls != nil && usable(from.calls.Values[row]) {
			counted++
			g.calls += (from.calls.Values[row] - g.calls) / counted
		}
	}
	for _, row := range rows {
		if p, ok := from.point(row); ok && sums[p.setting].runs > 1 {
			sum := sums[p.setting]
			unbiased := math.Sqrt(sum.runs / (sum.runs - 1))
			g.scatter = append(g.scatter, miss{unbiased * math.Log(p.seconds*sum.runs/sum.seconds), unbiased * math.Log(p.watts*sum.seconds/sum.joules)})
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(sums), compareSettings) {
		sum := sums[at]
		g.points = append(g.points, point{at, sum.seconds / sum.runs, sum.joules / sum.seconds})
	}
	return g
}

// dividers returns the columns that tell different work apart within the groups of by. A label that
// only names each run, or the host it landed on, has too few settings to a value to be one.
func (from sources) dividers(by []*runs.Column) (found []*runs.Column) {
	for _, c := range from.table.All(runs.Label, runs.Ranks, runs.Nodes, runs.MemoryFrequency, runs.Parameter) {
		if c == from.calls || c == from.time || c == from.power || !c.Varies() {
			continue
		}
		before, after := from.table.Groups(slices.Concat(by, found)...), from.table.Groups(slices.Concat(by, found, []*runs.Column{c})...)
		if len(after) == len(before) {
			continue
		}
		modelled := 0
		for _, part := range after {
			if len(from.gather(part.Rows).points) >= minSettings {
				modelled += len(part.Rows)
			}
		}
		if c.Role != runs.Label || isRegion(c.Name) || 2*modelled > from.table.Rows {
			found = append(found, c)
		}
	}
	return found
}

func isRegion(column string) bool {
	return slices.Contains(regionNames, strings.ToLower(strings.TrimSpace(column)))
}

func (s *sheet) groupingColumns(from sources, names []string) (by []*runs.Column, err error) {
	for _, name := range names {
		c, err := from.table.Named("by", name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(by, c) {
			by = append(by, c)
		}
	}
	for _, c := range from.dividers(by) {
		if len(names) == 0 {
			by = append(by, c)
			from.table.Picked("by", c)
		} else {
			s.warn("Runs that differ in " + measure.Name(c.Name) + " are taken as the same work. If they are not, add it to --by or pick one with --rows.")
		}
	}
	return by, nil
}

func readSheet(t *runs.Table, o options) (s sheet, err error) {
	from, err := findSources(t, o)
	if err != nil {
		return s, err
	}
	by, err := s.groupingColumns(from, o.By)
	if err != nil {
		return s, err
	}
	s.areRegions = len(by) == 1 && (o.Regions || o.Calls != "" || isRegion(by[0].Name))
	if o.Regions && !s.areRegions {
		return s, fmt.Errorf("--regions needs one --by column that names them, not %d; pick one program with --rows", len(by))
	}
	if !slices.ContainsFunc(by, func(c *runs.Column) bool { return s.areRegions || isRegion(c.Name) }) {
		from.calls = nil
	}
	for _, c := range by {
		s.by = append(s.by, c.Name)
	}
	s.isThroughput, s.powerNote = from.time.Role == runs.Throughput, powerNote(from.power)
	if err := s.addGroups(from, by); err != nil {
		return s, err
	}
	if s.isThroughput && s.areRegions {
		return s, unusable(t, "throughputs of regions do not add up to a program", "Give --time a column of seconds.")
	}
	return s, nil
}

func (s *sheet) addGroups(from sources, by []*runs.Column) error {
	t := from.table
	var small []string
	used, most := 0, 0
	for _, part := range t.Groups(by...) {
		g := from.gather(part.Rows)
		for _, c := range by {
			g.key = append(g.key, c.Text(part.Rows[0]))
		}
		if used, most = used+g.runs, max(most, len(g.points)); len(g.points) < minSettings {
			small = append(small, nameOf(g.key))
		} else {
			s.groups = append(s.groups, g)
		}
	}
	if len(s.groups) == 0 {
		const otherName = " If a setting has an unusual name, give it with --roles COLUMN=threads or COLUMN=frequency."
		cause := fmt.Sprintf("advice needs runs at %d or more settings of threads and frequency, with a positive time and power; ", minSettings)
		if len(by) == 0 {
			return unusable(t, cause+"there are "+measure.Count(most), "Measure the lowest, a middle and the highest setting."+otherName)
		}
		return unusable(t, cause+"no group by "+nameOf(s.by)+" has more than "+measure.Count(most), "Measure more settings, or group otherwise with --by."+otherName)
	}
	if used < t.Rows {
		s.warn("Left out " + measure.Plural(t.Rows-used, "row") + " without a positive time, power and frequency and a whole number of threads.")
	}
	if len(small) > 0 {
		s.warn(fmt.Sprintf("Left out of all figures: %s with fewer than %d settings, such as %s.", measure.Plural(len(small), "group"), minSettings, small[0]))
	}
	return nil
}

func powerNote(power *runs.Column) string {
	const partial = " alone, which favours low clocks: the rest of the machine draws power for as long as the run lasts."
	return "Power comes from " + measure.Name(power.Name) + cmp.Or(map[string]string{
		energy.System: ", which covers the whole system.",
		energy.CPU:    ", which covers the CPU" + partial,
		energy.GPU:    ", which covers the GPU" + partial,
		energy.Memory: ", which covers the memory" + partial,
	}[power.Component], ", whose name does not say what it covers. CPU power alone favours low clocks more than system power does.")
}
