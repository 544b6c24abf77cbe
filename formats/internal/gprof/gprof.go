// Package gprof reads the flat profile and the call graph that GNU gprof prints.
package gprof

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/profilefile"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const name = "gprof"

// Format reads gprof's reports.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

const (
	decimal = `(\d{1,30}[.,]\d+)\s+`
	count   = `(\d{1,30})`
	// A name is followed by its cycle and its index, which is in round brackets if it has no entry.
	indexed = `(\S.*?)(?: <cycle (\d+)>)? [\[(]\d+[\])]$`
)

var (
	flatHeading  = regexp.MustCompile(`^\s*time\s+seconds\s+seconds\s+calls\s+\S+/call\s`)
	graphHeading = regexp.MustCompile(`^\s*index\s+% time\s+self\s+children\s+called\s+name`)

	flatRow = regexp.MustCompile(`^\s*` + decimal + decimal + decimal + `(?:` + count + `\s+` + decimal + decimal + `)?([^\s\d].*)$`)
	// gprof cuts the index to six characters, which can lose its bracket.
	primaryRow = regexp.MustCompile(`^\s*\[\d+\]?\s+` + decimal + decimal + decimal + `(?:` + count + `(?:\+` + count + `)?\s+)?` + indexed)
	arcRow     = regexp.MustCompile(`^\s*(?:` + decimal + decimal + `)?` + count + `(?:[/+]\d+)?\s+` + indexed)
)

func detect(f *input.File) bool {
	return slices.ContainsFunc(scan.Sample(f.Head), func(line []byte) bool {
		return bytes.Contains(line, []byte("call")) && (flatHeading.Match(line) || graphHeading.Match(line))
	})
}

// number returns NaN for a blank column.
func number(text string) float64 {
	value, _ := counters.Number(text)
	return value
}

type section uint8

const (
	prose section = iota
	flat
	graph
)

type parser struct {
	report
	section section
	inEntry bool      // of the graph, whose closing dashes are still to come
	caller  *function // of the rows that follow; nil above an entry's own row, and for a whole cycle
}

func (p *parser) parse(line []byte) bool {
	text := strings.TrimSpace(counters.NarrowDigits(scan.UTF8(line)))
	switch {
	case text == "":
	case flatHeading.MatchString(text):
		p.section = flat
	case graphHeading.MatchString(text):
		p.section = graph
	case strings.HasPrefix(text, "%") || strings.HasPrefix(text, "Call graph") || strings.HasPrefix(text, "This table") || strings.HasPrefix(text, "Index by"):
		p.section = prose
	case p.section == flat:
		return p.parseFlat(text)
	case p.section == graph:
		return p.parseGraph(text)
	}
	return true
}

func (p *parser) parseFlat(text string) bool {
	row := flatRow.FindStringSubmatch(text)
	if row != nil {
		p.function(row[7]).flat.add(number(row[3]), number(row[4]))
	}
	return row != nil
}

func (p *parser) parseGraph(text string) bool {
	if p.inEntry = !strings.HasPrefix(text, "---"); !p.inEntry {
		p.caller = nil
		return true
	}
	if row := primaryRow.FindStringSubmatch(text); row != nil {
		if p.caller = nil; strings.HasPrefix(row[6], "<cycle ") {
			return true
		}
		f := p.function(row[6])
		f.graph.add(number(row[2]), number(row[4]))
		if row[5] != "" {
			f.graph.add(0, number(row[5]))
		}
		f.children, f.cycle, p.caller = f.children+number(row[3]), row[7], f
		return true
	}
	row := arcRow.FindStringSubmatch(text)
	if row != nil && p.caller != nil { // each arc is listed twice, and the callee's side is left out
		callee := p.function(row[4])
		callee.cycle = row[5]
		p.arcs = append(p.arcs, arc{p.caller, callee, number(row[1]), number(row[2]), number(row[3])})
	}
	return row != nil || text == "<spontaneous>"
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	f := files[0]
	r, p := profilefile.Start(f), &parser{report: report{byName: map[string]*function{}}}
	if err := r.Lines(ctx, f, p.parse); err != nil {
		return model.Data{}, err
	}
	if p.inEntry {
		r.Warn("the call graph is cut off, so some calls and inclusive times are missing")
	}
	if seconds := p.build(r.ProfileBuilder); seconds == 0 {
		r.Warn("gprof took no samples, so there are only counts of calls: profile a longer run")
	}
	return r.Data(f.Name, name)
}
