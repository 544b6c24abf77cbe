// Package perfscript reads the samples that perf script prints as a profile. Those with data
// addresses and no call stacks are a memory trace, which package perf reads.
package perfscript

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/perf"
	"github.com/perfloom/perfloom/formats/internal/profilefile"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const name = "perf-script"

// Format reads perf script's output.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

// perfsDepth is where the kernel cuts a stack, unless told otherwise.
const perfsDepth = 127

var (
	cutStack = input.Anomaly{Noun: "stack", Text: "found {} of 127 frames, where perf cuts them: their outer callers may be missing"}
	noPlace  = input.Anomaly{Noun: "sample", Text: "put {} without a stack or an instruction under " + profilefile.Unknown}
)

// isRemark reports whether a line is a comment, or the source position that -F +srcline adds.
func isRemark(line []byte) bool {
	return line[0] == '#' || len(line) > 2 && line[0] == ' ' && line[1] == ' ' && line[2] != ' '
}

func detect(f *input.File) bool {
	var headings, located, frames, others int
	afterHeading := false
	for _, line := range scan.Sample(f.Head) {
		h, isHeading := parseHeading(line)
		isHeading = isHeading && line[0] != '\t' && line[0] != '#'
		_, isFrame := parseFrame(line)
		switch {
		case isHeading:
			headings++
			if own, ok := h.ownFrame(); ok && (h.task.tid != 0 || h.hasPeriod) && (len(own.object) > 0 || len(own.symbol) > 0 && isPadded(h.rest)) {
				located++
			}
		case isFrame && headings > 0 && isPadded(line):
			frames++
			if afterHeading {
				located++
			}
		case !isRemark(line):
			others++
		}
		afterHeading = isHeading
	}
	return 4*located > headings && headings+frames > 2*others && !perf.Format.Detect(f)
}

// isPadded reports whether the first word is right-aligned as perf prints an address.
func isPadded(text []byte) bool {
	_, rest := scan.Word(text)
	return len(text)-len(rest) > 16
}

// A parser gathers the lines of one sample at a time.
type parser struct {
	*profilefile.Reading
	tally tally

	isOpen  bool
	sample  sample
	own     int32 // the region on the heading, or none
	stack   []int32
	inlined []inlinedFrame   // at the end of the stack, waiting for the object of the function around them
	regions map[string]int32 // by symbol and object
	key     []byte
}

const none = -1

type inlinedFrame struct {
	address uint64
	symbol  []byte
}

func (p *parser) region(symbol, object []byte) int32 {
	p.key = append(append(append(p.key[:0], symbol...), '\n'), object...)
	region, known := p.regions[string(p.key)]
	if !known {
		r := model.Region{Name: cmp.Or(scan.UTF8(symbol), profilefile.Unknown), Module: profilefile.Module(scan.UTF8(object))}
		if r.Module == profilefile.Unknown {
			r.Module = ""
		}
		if r.Name == profilefile.Unknown && r.Module != "" {
			r.Name = "[" + strings.Trim(r.Module, "[]") + "]"
		}
		region = p.Region(r)
		p.regions[string(p.key)] = region
	}
	return region
}

func (p *parser) addFrame(f frame) {
	if string(f.object) == "inlined" {
		p.inlined = append(p.inlined, inlinedFrame{f.address, bytes.Clone(f.symbol)})
		return
	}
	p.placeInlined(f)
	p.stack = append(p.stack, p.region(f.symbol, f.object))
}

func (p *parser) placeInlined(around frame) {
	for _, f := range p.inlined {
		var object []byte
		if f.address == around.address {
			object = around.object
		}
		p.stack = append(p.stack, p.region(f.symbol, object))
	}
	p.inlined = p.inlined[:0]
}

func (p *parser) closeSample() {
	if !p.isOpen {
		return
	}
	p.isOpen = false
	p.placeInlined(frame{})
	if len(p.stack) == perfsDepth {
		p.Note(cutStack, nil)
	}
	p.sample.node, p.sample.region = model.NoParent, none
	for _, region := range slices.Backward(p.stack) {
		p.sample.node = p.Path(p.sample.node, region)
	}
	if len(p.stack) == 0 {
		if p.sample.region = p.own; p.own == none {
			p.Note(noPlace, nil)
			p.sample.region = p.region(nil, nil)
		}
	}
	p.tally.add(p.sample)
}

func (p *parser) openSample(h heading) {
	p.closeSample()
	if first, _ := scan.Word(h.rest); bytes.HasPrefix(h.event, []byte("PERF_RECORD_")) || bytes.HasPrefix(first, []byte("PERF_RECORD_")) {
		return // a fork or a mapping, from --show-task-events and the like
	}
	p.isOpen, p.sample, p.stack, p.own = true, p.tally.start(h), p.stack[:0], none
	if own, ok := h.ownFrame(); ok && len(own.symbol)+len(own.object) > 0 {
		p.own = p.region(own.symbol, own.object)
	}
}

var headerKeys = map[string]string{"hostname": model.MetaHost, "cpudesc": "machine.cpu", "os release": "machine.os", "cmdline": "run.command"}

func (p *parser) parse(line []byte) bool {
	if len(line) == 0 {
		return true
	}
	if line[0] == '#' {
		label, value, _ := strings.Cut(scan.UTF8(line[1:]), " : ")
		if key := headerKeys[strings.TrimSpace(label)]; key != "" {
			p.Meta[key] = strings.TrimSpace(value)
		}
		return true
	}
	if line[0] != '\t' {
		if h, ok := parseHeading(line); ok {
			p.openSample(h)
			return true
		}
	}
	if f, ok := parseFrame(line); ok && p.isOpen && (line[0] == '\t' || isPadded(line)) {
		p.addFrame(f)
		return true
	}
	if line[0] > ' ' { // a damaged heading, whose frames must not join the sample before
		p.closeSample()
	}
	return isRemark(line)
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	f := files[0]
	p := &parser{Reading: profilefile.Start(f), tally: newTally(), regions: map[string]int32{}}
	p.Growth = input.Copying // each sample repeats its whole stack
	if err := p.Lines(ctx, f, p.parse); err != nil {
		return model.Data{}, err
	}
	p.closeSample()
	if err := p.tally.build(p.ProfileBuilder, f.Name); err != nil {
		return model.Data{}, err
	}
	return p.Data(f.Name, name)
}
