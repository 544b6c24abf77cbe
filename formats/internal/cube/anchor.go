package cube

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/markup"
)

const (
	anchorName  = "anchor.xml"
	maxElements = 4_000_000
)

// An anchor describes the three dimensions of the data: metrics, call tree and system.
type anchor struct {
	meta      model.Metadata
	metrics   []*metric
	regions   map[int32]*model.Region
	nodes     []*node // depth first, parents before children
	locations map[int32]*location
}

type metric struct {
	id, storedAs, name, valueType, unit string

	rows [][]float64 // exclusive values by node and location; nil for a node without any
}

type node struct {
	parent, region int32
	children       []int32
	attributes     []model.Attribute
}

type location struct {
	name    string
	rank    int32
	process *location
}

var (
	notInKey = regexp.MustCompile(`[^\pL\pN]+`)
	// groups spells paradigms as TAU and IPM do.
	groups = map[string]string{"mpi": "MPI", "openmp": "OpenMP"}
)

func readAnchor(f *input.File, member io.Reader) (*anchor, error) {
	file, buffered := f.Name, bufio.NewReader(member)
	var text io.Reader = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, input.Damaged(file, anchorName, err.Error())
		}
		text = unpacked
	}
	a := &anchor{meta: model.Metadata{}, regions: map[int32]*model.Region{}, locations: map[int32]*location{}}
	tags := markup.NewScanner(file, f.Metered(text))
	p := anchorParser{anchor: a, tags: tags, parent: model.NoParent, metric: &metric{}, region: &model.Region{}, place: &location{}, process: &location{}}
	for tags.Next() {
		if string(tags.Name()) == "/cube" {
			return a, a.validate(file)
		}
		if !p.readTag() {
			return nil, input.Damaged(file, input.Place(anchorName+", line", tags.Line()), input.Quote(string(tags.Name()))+" lacks a valid number")
		}
		if len(a.nodes)+len(a.regions)+len(a.locations)+len(a.metrics) > maxElements {
			return nil, input.TooLarge(file, "", "it describes over "+input.Count(maxElements, "call path")+", regions and threads", "")
		}
	}
	if why, ok := errors.AsType[*model.InputError](tags.Err()); ok {
		return nil, why
	}
	if tags.Err() != nil {
		return nil, input.Damaged(file, anchorName, "its description of the data cannot be unpacked")
	}
	return nil, input.Truncated(file, input.Place(anchorName+", line", tags.Line()), "it ends before `</cube>`")
}

func (a *anchor) validate(file string) error {
	for _, n := range a.nodes {
		if a.regions[n.region] == nil {
			return input.Damaged(file, anchorName, "a call path ends in region "+strconv.Itoa(int(n.region))+", which is not defined")
		}
	}
	for id := range int32(len(a.locations)) {
		if a.locations[id] == nil {
			return input.Damaged(file, anchorName, "location "+strconv.Itoa(int(id))+" is not defined")
		}
	}
	return nil
}

// An anchorParser gives each leaf element to the metric, region or place that was opened last.
type anchorParser struct {
	*anchor
	tags           *markup.Scanner
	section        string
	parent         int32
	metric         *metric
	region         *model.Region
	place, process *location
}

func (p *anchorParser) attribute(name string) string { return markup.Unescape(p.tags.Attribute(name)) }

func (p *anchorParser) readTag() bool {
	switch name := string(p.tags.Name()); {
	case name == "metrics" || name == "program" || name == "system" || name == "topologies":
		p.section = name
	case name == "descr" || strings.HasPrefix(name, "cubepl"): // free text, which may hold anything
		p.tags.Content()
	case name == "attr" && p.section == "":
		key := "run.cube_" + strings.TrimPrefix(notInKey.ReplaceAllString(strings.ToLower(p.attribute("key")), "_"), "cube_")
		if value := p.attribute("value"); value != "" && !strings.Contains(key, "definitioncounters") {
			p.meta[key] = value
		}
	case p.section == "metrics":
		p.readMetric(name)
	case p.section == "program":
		return p.readProgram(name)
	case p.section == "system":
		return p.readSystem(name)
	}
	return true
}

func (p *anchorParser) readMetric(tag string) {
	switch tag {
	case "metric":
		p.metric = &metric{id: p.attribute("id"), storedAs: p.attribute("type")}
		p.metrics = append(p.metrics, p.metric)
	case "uniq_name":
		p.metric.name = p.tags.Text()
	case "dtype":
		p.metric.valueType = p.tags.Text()
	case "uom":
		p.metric.unit = p.tags.Text()
	}
}

func (p *anchorParser) readProgram(tag string) bool {
	switch tag {
	case "region":
		id, ok := p.tags.Index("id")
		line, _ := p.tags.Index("begin")
		p.region = &model.Region{Line: int(line)}
		if file := p.attribute("mod"); line > 0 || strings.ContainsAny(file, "./") { // otherwise it is a word such as MPI
			p.region.File = file
		}
		p.regions[id] = p.region
		return ok
	case "name":
		p.region.Name = p.tags.Text()
	case "paradigm":
		if paradigm := p.tags.Text(); paradigm != "unknown" {
			p.region.Groups = []string{cmp.Or(groups[paradigm], paradigm)}
		}
	case "cnode":
		region, ok := p.tags.Index("calleeId")
		id := int32(len(p.nodes))
		if p.nodes = append(p.nodes, &node{parent: p.parent, region: region}); p.parent != model.NoParent {
			p.nodes[p.parent].children = append(p.nodes[p.parent].children, id)
		}
		if !p.tags.IsEmpty() {
			p.parent = id
		}
		return ok
	case "/cnode":
		if p.parent != model.NoParent {
			p.parent = p.nodes[p.parent].parent
		}
	case "parameter":
		if p.parent != model.NoParent {
			n := p.nodes[p.parent]
			n.attributes = append(n.attributes, model.Attribute{Key: p.attribute("parkey"), Value: p.attribute("parvalue")})
		}
	}
	return true
}

func (p *anchorParser) readSystem(tag string) bool {
	switch tag {
	case "systemtreenode", "machine", "node":
		p.place = &location{}
	case "locationgroup", "process":
		p.process = &location{}
		p.place = p.process
	case "location", "thread":
		id, ok := p.tags.Index("Id")
		if !ok {
			id, ok = p.tags.Index("id")
		}
		p.place = &location{process: p.process}
		p.locations[id] = p.place
		return ok
	case "name":
		p.place.name = p.tags.Text()
	case "class":
		if p.tags.Text() == "node" && p.meta[model.MetaHost] == "" {
			p.meta[model.MetaHost] = strings.TrimPrefix(p.place.name, "node ")
		}
	case "rank":
		rank, err := strconv.ParseInt(p.tags.Text(), 10, 31)
		p.place.rank = max(0, int32(rank))
		return err == nil
	}
	return true
}
