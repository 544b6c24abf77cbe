package runs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/internal/energy"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/model"
)

// A Role says what a column is to a model.
type Role string

// The roles of a column. All but Label, Repeat and Ignored have Values.
const (
	Label           Role = "label"  // names a workload, variant or region
	Repeat          Role = "repeat" // numbers the runs of one configuration
	Threads         Role = "threads"
	Ranks           Role = "ranks"
	Nodes           Role = "nodes"
	Frequency       Role = "frequency"
	MemoryFrequency Role = "memory frequency"
	Parameter       Role = "parameter" // any other setting, such as the problem size
	Seconds         Role = "seconds"
	Throughput      Role = "throughput"
	Cycles          Role = "cycles"
	Voltage         Role = "voltage"
	Power           Role = "power"
	Energy          Role = "energy"
	Counter         Role = "counter"
	Utilisation     Role = "utilisation" // a share or rate, which is not divided by cycles or time again
	Derived         Role = "derived"     // from a formula; used only where a flag names it
	Ignored         Role = "ignored"
)

// Settings are the roles of what the user chooses before a run.
var Settings = []Role{Threads, Ranks, Nodes, Frequency, MemoryFrequency, Parameter}

var allRoles = []Role{
	Label, Repeat, Threads, Ranks, Nodes, Frequency, MemoryFrequency, Parameter,
	Seconds, Throughput, Cycles, Voltage, Power, Energy, Counter, Utilisation, Derived, Ignored,
}

var otherSpellings = map[string]Role{
	"time": Seconds, "freq": Frequency, "mem freq": MemoryFrequency, "utilization": Utilisation, "ignore": Ignored, "watts": Power, "joules": Energy,
}

func (r Role) needsNumbers() bool { return r != Label && r != Repeat && r != Ignored }

func listRoles() string {
	names := make([]string, len(allRoles))
	for i, role := range allRoles {
		names[i] = strings.ReplaceAll(string(role), " ", "-")
	}
	return strings.Join(names, ", ")
}

func parseRole(text string) (Role, error) {
	role := Role(strings.Join(words(strings.ToLower(text)), " "))
	if other, found := otherSpellings[string(role)]; found {
		return other, nil
	}
	if !slices.Contains(allRoles, role) {
		return "", fmt.Errorf("%q is not a role; there are %s", strings.TrimSpace(text), listRoles())
	}
	return role, nil
}

// propose gives every column its role. One that already has a role keeps it unless its name says more.
func (t *Table) propose(known *metrics) {
	for _, c := range t.Columns {
		g := guess(c.Name, known)
		if g.metric != nil {
			c.Metric, c.Note = g.metric.Name, g.metric.Note
		}
		switch {
		case c.settled:
			g = proposal{role: c.Role, why: c.Why, preference: 1}
		case c.Role == Parameter && (g.role == Repeat || slices.Contains(Settings, g.role)), c.Role == "" && g.role != "":
		case c.Role == Counter && g.role.needsNumbers() && g.role != "" && !slices.Contains(Settings, g.role):
		case c.Role != "":
			g = proposal{role: c.Role, why: c.Why}
		default:
			g = proposal{role: Counter, why: "it holds numbers, and its name is not a known one"}
		}
		c.preference = g.preference
		t.readNumbers(c, g.role.needsNumbers() && g.role != Counter && g.role != Parameter || g.metric != nil)
		switch {
		case c.Values == nil && g.role == Seconds:
			g.role, g.why = Ignored, "it holds text, not durations"
		case c.Values == nil && g.role.needsNumbers():
			g.role, g.why = Label, "it holds text"
		case c.Values == nil:
		case !slices.ContainsFunc(c.Values, stats.IsKnown):
			g.role, g.why = Ignored, "it is empty"
		case g.role == Seconds && looksLikeClock(c):
			g.role, g.why = Ignored, "its values look like times of day, not durations"
		}
		c.setRole(g.role, g.why)
	}
	t.settleCores()
}

// readNumbers sets Values. With despiteText, a few cells such as "timeout" do not make the column text.
func (t *Table) readNumbers(c *Column, despiteText bool) {
	isText := c.source.Kind == model.KindText
	if c.Scale = 1; isText && !despiteText && slices.ContainsFunc(c.source.Texts, func(text string) bool { return text != "" }) {
		return
	}
	values := make([]float64, t.Rows)
	var numbers, others, firstOther int
	for row := range values {
		if values[row] = c.source.Float(row); isText {
			values[row] = parseCell(c.source.Text(row))
		}
		if math.IsInf(values[row], 0) {
			values[row] = math.NaN()
		}
		if stats.IsKnown(values[row]) {
			numbers++
		} else if c.Text(row) != "" {
			if others++; others == 1 {
				firstOther = row
			}
		}
	}
	if isText && others > numbers {
		return
	}
	if c.Values = values; others > 0 {
		t.warn("%s has no number in %s, taken as missing: the first is %s in data row %d.",
			measure.Name(c.Name), measure.Plural(others, "row"), measure.Name(c.Text(firstOther)), firstOther+1)
	}
}

// parseCell reads a number, or a duration such as 1:02:03.5. Anything else is NaN.
func parseCell(text string) (value float64) {
	parts := strings.Split(strings.TrimSpace(text), ":")
	for _, part := range parts {
		number, err := strconv.ParseFloat(part, 64)
		if err != nil || len(parts) > 3 {
			return math.NaN()
		}
		value = value*60 + number
	}
	return value
}

// looksLikeClock tells Unix times, which lie close together after the year 2001, from durations.
func looksLikeClock(c *Column) bool {
	low, high := math.Inf(1), 0.0
	for _, v := range c.Values {
		if stats.IsKnown(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	scale, _ := unitOf(c, Seconds)
	return low*scale > 1e9 && high < 1.2*low
}

// settleCores keeps a count of cores from standing for threads where it is the total over nodes or ranks.
func (t *Table) settleCores() {
	for _, cores := range t.All(Threads) {
		if cores.preference >= 0 {
			continue
		}
		for _, other := range t.All(Threads, Ranks, Nodes) {
			if other.preference >= 0 && other.Varies() && proportional(cores.Values, other.Values) {
				cores.setRole(Ignored, "it is a fixed multiple of "+measure.Name(other.Name))
			}
		}
		if best := t.First(Threads); cores.Role == Threads && best != cores {
			cores.setRole(Parameter, "it counts cores, and "+measure.Name(best.Name)+" gives the threads")
		}
	}
}

func proportional(a, b []float64) bool {
	for i := range a {
		if a[i]*b[0] != a[0]*b[i] {
			return false
		}
	}
	return true
}

// setRole also converts the values, since a unit in the name means something only with a role.
func (c *Column) setRole(role Role, why string) {
	if c.Scale != 1 {
		for row := range c.Values {
			if c.Values[row] = c.source.Float(row); c.source.Kind == model.KindText {
				c.Values[row] = parseCell(c.source.Text(row))
			} else if math.IsInf(c.Values[row], 0) {
				c.Values[row] = math.NaN()
			}
		}
	}
	scale, unit := unitOf(c, role)
	c.Role, c.Why, c.Scale, c.Component = role, why+unit, scale, ""
	for row := range c.Values {
		if scale < 1 {
			c.Values[row] /= math.Round(1 / scale) // exact where 1e-3 is not
		} else {
			c.Values[row] *= scale
		}
	}
	if role == Power || role == Energy {
		c.Component = componentOf(c.Name)
		c.preference = map[string]int{energy.System: 3, "": 2, energy.CPU: 1}[c.Component]
	}
}

// overrule applies --roles and --ignore. If lenient, it passes over columns that the table lacks.
func (o Options) overrule(t *Table, lenient bool) error {
	set := func(flag, name string, role Role) error {
		c, err := t.Named(flag, strings.TrimSpace(name))
		switch {
		case err != nil && lenient:
			return nil
		case err != nil:
			return err
		case c.Values == nil && role.needsNumbers():
			if t.readNumbers(c, true); c.Values == nil {
				return fmt.Errorf("--%s: %s holds text, and the role %s needs numbers", flag, measure.Name(c.Name), role)
			}
		}
		c.setRole(role, "set by --"+flag)
		c.preference, c.dropped = math.MaxInt, flag == "ignore"
		return nil
	}
	for rest := o.Roles; strings.Trim(rest, ", ") != ""; {
		name, after, found := strings.Cut(strings.TrimLeft(rest, ", "), "=") // a name may hold commas, and a role cannot
		if !found {
			return fmt.Errorf("--roles: %q is not COLUMN=ROLE, as in p=ranks,t=seconds", name)
		}
		var text string
		text, rest, _ = strings.Cut(after, ",")
		if i := strings.LastIndex(text, "="); i >= 0 {
			name, text = name+"="+text[:i], text[i+1:]
		}
		role, err := parseRole(text)
		if err != nil {
			return fmt.Errorf("--roles: %w", err)
		}
		if err := set("roles", name, role); err != nil {
			return err
		}
	}
	for _, name := range o.Ignore {
		if err := set("ignore", name, Ignored); err != nil {
			return err
		}
	}
	return nil
}
