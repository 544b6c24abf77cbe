package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
	"github.com/perfloom/perfloom/formats/reportfile"
)

const (
	// describedAtOnce is how many inputs come with their analyses. The page asks for those of the others.
	describedAtOnce = 32
	// mostChoices is how many other inputs an option offers: the last ones, which in an archive are the newest.
	mostChoices = 200
)

type openParams struct {
	Format     string `json:"format"`
	Delimiter  string `json:"delimiter"`
	Decimal    string `json:"decimal"`
	Parameters string `json:"parameters"`
	PowerClock string `json:"powerClock"`
	Where      string `json:"where"`
	Lazy       bool   `json:"list"`
	Apart      bool   `json:"apart"`
	Memory     int64  `json:"-"`
}

func (p openParams) options() formats.Options {
	p.Memory = Memory
	return formats.Options(p)
}

type openRequest struct {
	openParams
	Together bool `json:"together"` // group runs even if they look unrelated
}

// open lists the inputs in the files and the analyses that take each, or the trials of an archive,
// or shows a saved report.
func (s *Session) open(ctx context.Context, r Request, request openRequest) (any, []byte, error) {
	params := request.openParams
	if len(r.Files) == 1 && isReport(r.Files[0]) {
		return openReport(r.Files[0])
	}
	opened, err := formats.Open(ctx, newDrop(r.Files).roots(), params.options())
	if err != nil {
		return nil, nil, err
	}
	s.opened, s.reading = opened, params.options()
	if params.Lazy && isArchive(&opened.Data) {
		return object{"entries": entries(&opened.Data), "warnings": warnings(opened.Warnings)}, nil, nil
	}
	for _, trial := range opened.Trials {
		if err := trial.Load(ctx); err != nil {
			return nil, nil, err
		}
	}
	inputs := []object{}
	if request.Together {
		s.inputs = analysis.Inputs(&opened.Data)
	} else {
		s.inputs = analysis.Workspace(&opened.Data, opened.GuessWithin)
	}
	described := 0
	for i, in := range s.inputs {
		inputs = append(inputs, object{"name": in.Name(), "leading": analysis.Leading(in)})
		if analysis.Leading(in) && described < describedAtOnce {
			inputs[i]["analyses"] = describeAnalyses(ctx, in, s.inputs)
			described++
		}
	}
	return object{"inputs": inputs, "trials": len(opened.Trials) + len(opened.Tables)}, nil, nil
}

var errNothingOpen = errors.New("no file is open")

// offers returns the analyses that take one input.
func (s *Session) offers(ctx context.Context, _ Request, params struct{ Input int }) (any, []byte, error) {
	if s.opened == nil {
		return nil, nil, errNothingOpen
	}
	return describeAnalyses(ctx, s.inputs[params.Input], s.inputs), nil, nil
}

func describeAnalyses(ctx context.Context, in analysis.Input, all []analysis.Input) []object {
	described := []object{}
	offered := offer{Input: in, runColumns: analysis.RunColumns(ctx, in), all: all}
	for _, a := range analysis.All() {
		if a.Accepts(in) {
			described = append(described, describeAnalysis(a, offered))
		}
	}
	return described
}

func isReport(file File) bool {
	head := make([]byte, len(reportfile.Signature))
	n, _ := file.Content.ReadAt(head, 0) // formats.Open reports any failure
	return reportfile.Is(head[:n])
}

func openReport(file File) (any, []byte, error) {
	content, err := io.ReadAll(io.NewSectionReader(file.Content, 0, min(file.Size, reportfile.MaxSize+1)))
	if err != nil {
		return nil, nil, err
	}
	return showSaved(file.Path, content)
}

func showSaved(name string, content []byte) (any, []byte, error) {
	saved, err := reportfile.Decode(name, content)
	if err != nil {
		return nil, nil, err
	}
	view, err := saved.View(false)
	return object{"report": json.RawMessage(view)}, content, err
}

// An offer is an input, with what the options of its analyses choose among.
type offer struct {
	analysis.Input
	runColumns []string
	all        []analysis.Input
}

func describeAnalysis(a analysis.Analysis, in offer) object {
	options := []object{}
	hasTimeline := slices.ContainsFunc(append([]*model.Trial{in.Trial}, in.Trials...), func(t *model.Trial) bool { return t != nil && t.Timeline != nil })
	for _, o := range a.Options {
		if o.Shared && (o.Name == "from" || o.Name == "to") && !hasTimeline {
			continue // totals have no range of time
		}
		options = append(options, object{
			"name": o.Name, "label": o.Label, "help": o.Help, "type": o.Type, "group": o.Group,
			"default": o.Default, "start": a.Overview[o.Name], "choices": choicesFor(a, o, in),
			"shared": o.Shared, "file": o.File, "data": o.Data,
		})
	}
	exports := []object{}
	for _, e := range a.Exports {
		exports = append(exports, object{"format": e.Format, "label": e.Label, "file": e.File, "table": e.Table})
	}
	return object{
		"name": a.Name, "title": a.Title, "summary": a.Summary, "unasked": analysis.Applies(a, in.Input), "options": options, "exports": exports,
	}
}

func choicesFor(a analysis.Analysis, o analysis.Option, in offer) []string {
	choices := append([]string{}, o.Choices...)
	if o.Data {
		for _, other := range in.all[max(0, len(in.all)-mostChoices):] {
			if other.Trial != nil && other.Trial != in.Trial || other.Table != nil && other.Table != in.Table {
				choices = append(choices, other.Name())
			}
		}
		return choices
	}
	if o.Type == "column" && in.runColumns != nil && slices.ContainsFunc(a.Options, func(o analysis.Option) bool { return o.Name == "roles" }) {
		return append(choices, in.runColumns...)
	}
	if o.Type == "column" && in.Table != nil {
		for _, c := range in.Table.Columns {
			choices = append(choices, c.Name)
		}
	}
	trial := in.Trial
	if len(in.Trials) > 0 {
		trial = in.Trials[0]
	}
	switch {
	case o.Type != "metric" || trial == nil:
	case trial.Profile != nil:
		for _, m := range trial.Profile.Metrics {
			choices = append(choices, m.Name)
		}
	case trial.Timeline != nil:
		choices = append(choices, "time") // the one metric of a profile that is derived from spans
	}
	return choices
}

type runParams struct {
	Input    int               `json:"input"`
	Analysis string            `json:"analysis"`
	Options  map[string]string `json:"options"`
}

// run returns a report of one section.
func (s *Session) run(ctx context.Context, r Request, params runParams) (any, []byte, error) {
	section, err := s.analyse(ctx, params, &member{session: s, size: r.Team})
	if err != nil {
		return nil, nil, err
	}
	section.AddOptions(s.reading.Flags())
	return shown(&report.Report{Sections: []*report.Section{section}, Warnings: s.opened.AllWarnings()})
}

func (s *Session) analyse(ctx context.Context, params runParams, team analysis.Team) (*report.Section, error) {
	if s.opened == nil {
		return nil, errNothingOpen
	}
	a, err := analysis.Lookup(params.Analysis)
	if err != nil {
		return nil, err
	}
	in := s.inputs[params.Input]
	in.Progress, in.Team = s.Progress, team
	if in.Further, err = analysis.Further(a, params.Options, s.inputs); err != nil {
		return nil, err
	}
	return analysis.Run(ctx, a, in, params.Options)
}

type tracksParams struct {
	Input   int               `json:"input"`
	Options map[string]string `json:"options"`
	Query   json.RawMessage   `json:"query"`
}

// tracks answers one question of the timeline view, such as what a viewport holds.
func (s *Session) tracks(ctx context.Context, _ Request, params tracksParams) (any, []byte, error) {
	if s.opened == nil {
		return nil, nil, errNothingOpen
	}
	return analysis.AskTimeline(ctx, s.inputs[params.Input], params.Options, params.Query)
}

// shown returns a report's view and its file.
func shown(r *report.Report) (any, []byte, error) {
	view, err := r.View(false)
	if err != nil {
		return nil, nil, err
	}
	file, err := reportfile.Encode(r)
	return json.RawMessage(view), file, err
}
