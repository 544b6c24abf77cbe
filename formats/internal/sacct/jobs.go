package sacct

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

const remedy = "Run sacct -P --format=JobID,JobName,NNodes,Elapsed,ConsumedEnergyRaw,State."

// A job is the fields of its row, by their names in lower case.
type job map[string]string

type jobs struct {
	file  string
	names []string
	rows  []job
	notes input.Notes
}

var (
	misfit     = input.Anomaly{Noun: "line", Text: "skipped {} without a job and the header's fields"}
	unmeasured = input.Anomaly{Noun: "job", Text: "Slurm has no energy for {}, which is left missing"}
	unfinished = input.Anomaly{Noun: "job", Text: "kept {} that did not complete; --rows state=COMPLETED leaves such jobs out"}
	unreadable = input.Anomaly{Noun: "value", Text: "took {} as missing, for not being a number or a time"}
	jobID      = regexp.MustCompile(`^\d`)
)

// add leaves out steps, whose energy is part of their job's.
func (l *jobs) add(fields []string, line int64) {
	j := job{}
	for i, field := range fields[:min(len(fields), len(l.names))] {
		j[l.names[i]] = field
	}
	id := j.first("jobid", "jobidraw")
	// A narrow column cuts 12345678_10.batch down to 12345678_10+.
	isCutStep := len(l.rows) > 0 && strings.HasSuffix(id, "+") && strings.HasPrefix(l.rows[len(l.rows)-1].first("jobid", "jobidraw"), id[:len(id)-1]) &&
		(slices.Contains([]string{"batch", "extern"}, j["jobname"]) || slices.Contains(l.names, "partition") && j["partition"] == "" || l.rows[len(l.rows)-1]["jobid"] != id)
	switch {
	case len(fields) != len(l.names) || !jobID.MatchString(id):
		l.notes.Add(misfit, l.file, "line", line, []byte(strings.Join(fields, " ")))
	case !strings.Contains(id, ".") && !isCutStep:
		if field := j.unreadable(); field != "" {
			l.notes.Add(unreadable, l.file, "line", line, []byte(field))
		}
		if l.rows = append(l.rows, j); j.isUnmeasured() {
			l.notes.Add(unmeasured, l.file, "line", line, nil)
		} else if j["state"] != "" && j["state"] != "COMPLETED" {
			l.notes.Add(unfinished, l.file, "line", line, nil)
		}
	}
}

// isUnmeasured tells the energy that Slurm lacks from one that is given but cannot be read.
func (j job) isUnmeasured() bool {
	return j.energy() == "" || math.IsNaN(j.joules()) && !math.IsNaN(scaled(j.energy(), 1000))
}

// unreadable returns a number or a time that is given but cannot be read, or "".
func (j job) unreadable() string {
	for _, number := range []string{j.first("nnodes", "allocnodes"), j.first("ncpus", "alloccpus"), j.energy()} {
		if number != "" && math.IsNaN(scaled(number, 1)) {
			return number
		}
	}
	if math.IsNaN(j.seconds()) {
		return j.first("elapsed", "elapsedraw")
	}
	return ""
}

func (j job) first(names ...string) string {
	for _, name := range names {
		if j[name] != "" {
			return j[name]
		}
	}
	return ""
}

// sacct prints whole numbers, or two decimals and a suffix. Groups of three digits are thus a spreadsheet's thousands.
var grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?:[\pZ'’]\d{3})+)$`)

// scaled reads a number with a suffix. Slurm counts energy in thousands, and nodes and CPUs in 1024s.
func scaled(text string, base float64) float64 {
	if grouped.MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	digits := strings.TrimRight(text, "KMGTP")
	value, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	if err != nil || len(text) > len(digits)+1 || math.IsInf(value, 0) {
		return math.NaN()
	}
	if len(text) > len(digits) {
		value *= math.Pow(base, float64(1+strings.Index("KMGTP", text[len(digits):])))
	}
	return value
}

func (j job) energy() string { return j.first("consumedenergyraw", "consumedenergy") }

// joules is NaN for 0, which a cluster without energy accounting reports, and for Slurm's own mark of no value.
func (j job) joules() float64 {
	const noValue = 1e19
	if value := scaled(j.energy(), 1000); value > 0 && value < noValue {
		return value
	}
	return math.NaN()
}

var duration = regexp.MustCompile(`^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)$`)

func (j job) seconds() (sum float64) {
	match := duration.FindStringSubmatch(j["elapsed"])
	if match == nil {
		return scaled(j["elapsedraw"], 1000)
	}
	for i, unit := range []float64{86400, 3600, 60, 1} {
		value, _ := strconv.ParseFloat(match[i+1], 64) // an absent part is 0
		sum += value * unit
	}
	return sum
}

func (l *jobs) table() (model.Data, error) {
	if len(l.rows) == 0 {
		return model.Data{}, &model.InputError{Problem: model.ProblemEmpty, File: l.file, Cause: "it lists no jobs", Remedy: remedy}
	}
	t := &model.Table{Name: l.file, Format: name, Rows: len(l.rows)}
	l.addTexts(t, "job", "jobid", "jobidraw")
	l.addTexts(t, "name", "jobname")
	for _, field := range []string{"state", "partition", "nodelist", "start"} {
		l.addTexts(t, field, field)
	}
	l.addNumbers(t, "nodes", func(j job) float64 { return scaled(j.first("nnodes", "allocnodes"), 1024) })
	l.addNumbers(t, "cores", func(j job) float64 { return scaled(j.first("ncpus", "alloccpus"), 1024) })
	l.addNumbers(t, "seconds", job.seconds)
	l.addNumbers(t, "energy_system_j", job.joules)
	l.addNumbers(t, "power_system_w", func(j job) float64 { return j.joules() / j.seconds() })
	return model.Data{Tables: []*model.Table{t}, Warnings: l.notes.Warnings()}, nil
}

func (l *jobs) addTexts(t *model.Table, name string, fields ...string) {
	c := &model.Column{Name: name, Kind: model.KindText}
	for _, j := range l.rows {
		c.Texts, c.Missing = append(c.Texts, j.first(fields...)), append(c.Missing, j.first(fields...) == "")
	}
	addColumn(t, c)
}

func (l *jobs) addNumbers(t *model.Table, name string, of func(job) float64) {
	c := &model.Column{Name: name, Kind: model.KindFloat, Floats: make([]float64, t.Rows), Missing: make([]bool, t.Rows)}
	for row, j := range l.rows {
		value := of(j)
		if c.Missing[row] = math.IsNaN(value - value); !c.Missing[row] {
			c.Floats[row] = value
		}
	}
	addColumn(t, c)
}

// addColumn leaves out a column that has no values.
func addColumn(t *model.Table, c *model.Column) {
	if !slices.Contains(c.Missing, false) {
		return
	}
	if !slices.Contains(c.Missing, true) {
		c.Missing = nil
	}
	t.Columns = append(t.Columns, c)
}
