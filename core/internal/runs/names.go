package runs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/perfloom/perfloom/core/internal/energy"
)

// A proposal is what a column's name suggests. Its role is empty if the name says nothing.
type proposal struct {
	role       Role
	why        string
	preference int
	metric     *metric
}

// words cuts a name at punctuation and where a capital starts a word: "AvgPower (mW)" is avg, power, mw.
func words(name string) []string {
	var spaced strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		if i > 1 && unicode.IsUpper(r) && unicode.IsLower(letters[i-1]) && unicode.IsLetter(letters[i-2]) {
			spaced.WriteByte(' ')
		}
		switch {
		case r == '%':
			spaced.WriteString(" pct ")
		case r == '/' && i+1 < len(letters) && strings.ContainsRune("sSdD", letters[i+1]): // a second, step or day
			spaced.WriteString(" per ")
		case r == 'µ' || r == 'μ':
			spaced.WriteByte('u')
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(unicode.ToLower(r))
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// A nameRule matches the words of a name, joined by spaces.
type nameRule struct {
	pattern    *regexp.Regexp
	role       Role
	why        string
	preference int
}

func whole(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + alternatives + `)$`)
}

func word(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^| )(?:` + alternatives + `)(?: |$)`)
}

func counted(nouns string) *regexp.Regexp {
	return whole(`(?:(?:omp|openmp|mpi|n|num|nr|no|nb|number|of|total|alloc|active) ?)*(?:` + nouns + `)(?: count| num)?`)
}

const (
	byName    = "from its name"
	timeUnits = `s|secs?|seconds?|[mun]s|[mun]secs?|(?:milli|micro|nano)seconds|minutes|hours`
	clockWord = `freq|frequency|clocks?|clk|[kmg]?hz`
)

// nameRules are tried in order.
var nameRules = []nameRule{
	{whole(`|unnamed(?: \d+)?|column ?1|index|idx|id|row|no|seq|(?:job|row|step) ?id(?: raw)?|pid|exit code`), Ignored, "it numbers the rows", 0},
	{word(`time ?stamp|date|datetime|unix time`), Ignored, "it says when the run was made", 0},
	{whole(`ts|(?:start|end|begin|submit|finish)(?:ed)?(?: time| at)?(?: (?:` + timeUnits + `))?`), Ignored, "it says when the run was made", 0},
	{whole(`(?:run|rep|repeat|repetition|replicate|trial|sample|iteration|attempt)(?: ?(?:id|no|nr|num|number|index))?|seed`), Repeat, byName, 0},
	{counted(`repeats|repetitions|reps|runs|samples`), Ignored, "it counts the repeats", 0},
	{word(`std|stddev|stdev|sd|stderr|variance|ci|speed ?up|efficiency|edp|ed2p|per (?:watt|joule|w|j)`), Ignored, "it is worked out from the measurements", 0},
	{word(`util|utili[sz]ation|utili[sz]ed|usage pct|busy pct|occupancy|(?:cpu|gpu) (?:usage|load|pct)`), Utilisation, byName, 0},
	{word(`(?:time|runtime|power|energy)(?: \w+)* (?:pct|percent|ratio)`), Ignored, "it is a percentage or ratio of another quantity", 0},
	{word(`pct|percent|ratio|fraction|(?:miss|hit) rate|ipc|cpi|mpki|per (?:cycle|instruction)`), Utilisation, "its name says that it is a share or rate", 0},
	{counted(`threads?|thr|nt|workers|threads per (?:rank|task|process)`), Threads, byName, 0},
	{counted(`cores|cpus|cpus per task`), Threads, "it counts cores", -1},
	{counted(`ranks|procs?|process(?:es|ors)|tasks|np|pes`), Ranks, byName, 0},
	{whole(`p`), Ranks, "p is the usual name for processes", 0},
	{counted(`nodes|hosts`), Nodes, byName, 0},
	{whole(`(?:node|host) count`), Nodes, byName, 0},
	{word(`(?:power|time) ?(?:cap|limit)|cap|tdp|time ?steps?|dt|per node|ppn`), Parameter, byName, 0},
	{word(`(?:cpu|user|sys|system) (?:time|` + timeUnits + `)|(?:[us]|cpu)time|total cpu`), Counter, "it is processor time, not elapsed time", 0},
	{word(`(?:mem|memory|dram|uncore)(?: \w+)* ?(?:` + clockWord + `)|(?:` + clockWord + `)(?: \w+)* (?:mem|memory|dram|uncore)`), MemoryFrequency, byName, 0},
	{whole(`tsc mhz`), Ignored, "it is the clock of the timer, not of the cores", 0},
	{whole(`avg mhz`), Frequency, "turbostat's mean, which counts idle time as zero", -1},
	{word(`freq|frequency|cpufreq|[kmg]?hz|(?:cpu|core|gpu|sm) (?:clock|clk)`), Frequency, byName, 0},
	{word(`\w+ (?:[mukg]?j|k?wh)$|joules?`), Energy, byName, 0},
	{word(`\w+ [muk]?w$|watts?`), Power, byName, 0},
	{word(`energy`), Energy, byName, 0},
	{word(`power|pwr`), Power, byName, 0},
	{word(`voltage|volts?|vdd|vcore|\w+ m?v$`), Voltage, byName, 0},
	{word(`throughput|[kmgt]flops|bandwidth|fps|qps|fom|per (?:s|sec|second|day)|(?:[kmgt]i?b|bytes|[kmgt]?flop|ops|items) (?:s|sec)$|[kmg]bps`), Throughput, byName, 0},
	{whole(`(?:(?:total|wall|clock|elapsed|real|run|exec|execution|mean|avg|median|raw|time|duration|` + timeUnits + `) ?)+`), Seconds, byName, 1},
	{word(`time|runtime|walltime|elapsed|duration|latency|\w+ (?:` + timeUnits + `)$`), Seconds, byName, 0},
	{word(`te?mp|temperature`), Ignored, "it is a temperature, which follows power", 0},
	{whole(`[nmkx]|n[xyz]|(?:\w+ )?size|(?:n ?|num )?(?:iterations|steps|particles|cells|elements|atoms|gpus|sockets)|resolution|batch|scale`), Parameter, byName, 0},
	{whole(`workload|benchmark|app|application|kernel|program|variant|version|region|callpath|name|label|config|machine|host|node|rank`), Label, byName, 0},
}

func guess(name string, known *metrics) proposal {
	if m := known.find(name); m != nil && !strings.EqualFold(name, "cpu clock") { // a frequency, unlike perf's cpu-clock
		return proposal{role: m.role, why: "a known event", metric: m}
	}
	spaced := joinedWords(name)
	for _, rule := range nameRules {
		if rule.pattern.MatchString(spaced) {
			return proposal{role: rule.role, why: rule.why, preference: rule.preference}
		}
	}
	return proposal{}
}

type unit struct {
	symbol    string
	scale     float64
	spellings string // other than the symbol in lower case
}

var (
	hertz = []unit{{"GHz", 1e9, ""}, {"MHz", 1e6, ""}, {"kHz", 1e3, ""}, {"Hz", 1, ""}}
	units = map[Role][]unit{
		Seconds: {
			{"s", 1, "sec secs seconds"}, {"ms", 1e-3, "msec msecs millis milliseconds"}, {"µs", 1e-6, "us usec usecs microseconds"},
			{"ns", 1e-9, "nsec nsecs nanoseconds"}, {"minutes", 60, "mins"}, {"hours", 3600, "h hr hrs"},
		},
		Frequency: hertz, MemoryFrequency: hertz,
		Voltage:     {{"V", 1, ""}, {"mV", 1e-3, ""}},
		Power:       {{"W", 1, "watt watts"}, {"mW", 1e-3, "milliwatts"}, {"µW", 1e-6, "uw"}, {"kW", 1e3, "kilowatts"}},
		Energy:      {{"J", 1, "joule joules"}, {"kJ", 1e3, ""}, {"mJ", 1e-3, ""}, {"µJ", 1e-6, "uj"}, {"nJ", 1e-9, ""}, {"GJ", 1e9, ""}, {"Wh", 3600, ""}, {"kWh", 3.6e6, ""}},
		Utilisation: {{"percent", 1e-2, "pct"}},
	}
)

// unitOf returns what a column's values are multiplied by in a role, and words that say so.
func unitOf(c *Column, role Role) (scale float64, why string) {
	switch {
	case c.Values == nil || c.settled:
		return 1, ""
	case role == Energy && strings.Contains(c.Name, "MJ"):
		return 1e6, ", in MJ"
	case role == Power && strings.Contains(c.Name, "MW") && strings.ToUpper(c.Name) != c.Name:
		return 1e6, ", in MW"
	case role == Seconds && (strings.Contains(c.Name, "(min)") || strings.Contains(c.Name, "[min]")): // time_min is a minimum
		return 60, ", in minutes"
	}
	for _, w := range slices.Backward(words(c.Name)) {
		for _, u := range units[role] {
			if w == strings.ToLower(u.symbol) || slices.Contains(strings.Fields(u.spellings), w) {
				return u.scale, ", in " + u.symbol
			}
		}
	}
	highest := 0.0
	for _, v := range c.Values {
		if v > highest {
			highest = v
		}
	}
	if role == Frequency || role == MemoryFrequency {
		const fastestClock = 20e9
		for _, u := range hertz {
			if highest*u.scale < fastestClock {
				return u.scale, ", in " + u.symbol + " to judge by its values"
			}
		}
	}
	return 1, ""
}

var components = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{energy.GPU, word(`gpus?\d*`)},
	{energy.Memory, word(`mem|memory|d?ram\d*`)},
	{energy.CPU, word(`cpus?\d*|pkg\d*|package\d*|socket\d*|processor`)},
	{energy.System, word(`system|sys|nodes?|total|wall|machine|consumed`)},
}

func componentOf(name string) string {
	spaced := joinedWords(name)
	for _, c := range components {
		if c.pattern.MatchString(spaced) {
			return c.name
		}
	}
	return ""
}

func joinedWords(name string) string { return strings.Join(words(name), " ") }
