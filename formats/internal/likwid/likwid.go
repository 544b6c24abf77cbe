// Package likwid reads the tables that likwid-perfctr prints, as text or CSV.
package likwid

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

const name = "likwid"

// Format gives a trial for each run in a file.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

var (
	eventHeader = regexp.MustCompile(`^[|"]?\s*Event[\s"]*[|,;\t][\s"]*Counter[\s"]*[|,;\t][\s"]*(?:(?i:Core|HWThread) \d|[^\s,|]+:\d+:\d)`)
	textHeading = regexp.MustCompile(`^(?:Region (.+), )?Group:? (\d+)(?:: \S+)?$`)
	csvHeading  = regexp.MustCompile(`^TABLE[,;\t] ?(?:Region (.+?)[,;\t] ?)?Group (\d+) (Raw|Metric|Derived)( STAT)?`)
	cpuName     = regexp.MustCompile(`^CPU name:[\s,;]*(.*?)[\s,;]*$`)

	unreadable = input.Anomaly{Noun: "row", Text: "skipped {} that lacked a number for each thread"}
)

func detect(f *input.File) bool {
	return slices.ContainsFunc(counters.HeadLines(f), eventHeader.MatchString)
}

// A section is what one group of events measured in one region. Its values are by column.
type section struct {
	region, group  string
	columns        []string
	seconds, calls map[string]float64
	events         []event
}

type event struct {
	name   string
	values map[string]float64
}

type parser struct {
	sections []*section
	cpu      string
	notes    input.Notes

	region    string   // from a line of its own, as likwid-mpirun prints it
	separator string   // of the open table
	header    []string // nil outside the tables that are read
}

func (p *parser) start(region, group string) {
	p.header = nil
	p.sections = append(p.sections, &section{region: cmp.Or(region, p.region, counters.WholeRun), group: group})
}

func (p *parser) take(line counters.Line) error {
	text := line.Text
	if !strings.HasPrefix(text, "|") {
		text = strings.ReplaceAll(text, `"`, "")
	}
	if m := textHeading.FindStringSubmatch(text); m != nil {
		p.start(m[1], m[2])
	} else if m := csvHeading.FindStringSubmatch(text); m != nil {
		if p.header = nil; m[3] == "Raw" && m[4] == "" {
			p.start(m[1], m[2])
		}
	} else if region, ok := strings.CutPrefix(text, "Region: "); ok {
		p.region = region
		p.start(region, p.sections[len(p.sections)-1].group)
	} else if m := cpuName.FindStringSubmatch(text); m != nil {
		p.cpu, p.header = m[1], nil
	} else if at := strings.IndexAny(text, "|,;\t"); at >= 0 {
		p.takeRow(line, text, text[at:at+1])
	}
	return nil
}

func cellsOf(text, separator string) []string {
	cells := strings.Split(strings.Trim(text, separator), separator)
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func (p *parser) takeRow(line counters.Line, text, separator string) {
	cells := cellsOf(text, separator)
	switch label := cells[0]; {
	case label == "Event" || label == "Metric" || label == "Region Info":
		if p.header, p.separator = cells, separator; slices.Contains(cells, "Sum") || len(cells) < 2 {
			p.header = nil
		}
	case label == "STRUCT":
		p.header = nil
	case p.header == nil || separator != p.separator || label == "":
	case strings.HasPrefix(label, "Runtime (RDTSC)") || strings.HasPrefix(label, "RDTSC Runtime"):
		if s := p.sections[len(p.sections)-1]; s.seconds == nil {
			s.seconds = p.values(line, cells)
		}
	case label == "call count" || label == "Region calls":
		p.sections[len(p.sections)-1].calls = p.values(line, cells)
	case p.header[0] == "Event":
		if s, values := p.sections[len(p.sections)-1], p.values(line, cells); values != nil {
			s.columns, s.events = p.header[2:], append(s.events, event{label, values})
		}
	}
}

// values returns nil for a row that is damaged, or is the program's own output.
func (p *parser) values(line counters.Line, cells []string) map[string]float64 {
	first := 1
	if p.header[0] == "Event" {
		first = 2
	}
	if len(cells) != len(p.header) || line.IsLast && p.separator == "|" && !strings.HasSuffix(line.Text, "|") {
		line.Note(&p.notes, unreadable)
		return nil
	}
	values := map[string]float64{}
	for i := first; i < len(cells); i++ {
		value, ok := counters.Number(cells[i])
		if !ok && !slices.Contains([]string{"", "-", "nan", "-nan", "inf", "nil"}, strings.ToLower(cells[i])) {
			line.Note(&p.notes, unreadable)
			return nil
		}
		values[p.header[i]] = value
	}
	return values
}

func valueAt(values map[string]float64, column string) float64 {
	if value, ok := values[column]; ok {
		return value
	}
	return math.NaN()
}

// runs starts another wherever a region and group come again.
func (p *parser) runs() (runs [][]*section) {
	var seen map[[2]string]bool
	for _, s := range p.sections {
		if len(s.events) == 0 {
			continue
		}
		key := [2]string{s.region, s.group}
		if seen == nil || seen[key] {
			runs, seen = append(runs, nil), map[[2]string]bool{}
		}
		runs[len(runs)-1], seen[key] = append(runs[len(runs)-1], s), true
	}
	return runs
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	var p parser
	p.start("", "")
	file, budget := files[0].Name, input.NewBudget(files[0])
	if err := counters.EachLine(ctx, files[0], p.take); err != nil {
		return model.Data{}, err
	}
	data := model.Data{Warnings: p.notes.Warnings()}
	for _, sections := range p.runs() {
		profile, err := profileOf(file, budget, sections)
		if err != nil {
			return model.Data{}, err
		}
		trial := &model.Trial{Name: file, Format: name, Profile: profile, Meta: model.Metadata{}}
		if p.cpu != "" {
			trial.Meta["machine.cpu"] = p.cpu
		}
		data.Trials = append(data.Trials, trial)
	}
	if data.Trials == nil {
		return model.Data{}, &model.InputError{Problem: model.ProblemEmpty, File: file, Cause: "it has none of likwid-perfctr's tables of events"}
	}
	counters.NameRuns(data.Trials)
	return data, nil
}
