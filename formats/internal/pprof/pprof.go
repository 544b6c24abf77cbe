// Package pprof reads the protobuf profiles of Go, gperftools and others.
package pprof

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/profilefile"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const (
	name     = "pprof"
	maxTypes = 1000
	// frameCost is what a frame counts against the file's budget. Inlining multiplies frames, and each takes time.
	frameCost = 32
)

// Format reads pprof profiles.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

func text(s string) string { return scan.UTF8([]byte(s)) }

func parse(ctx context.Context, f *input.File) (*profile.Profile, error) {
	content, err := profilefile.Whole(ctx, f)
	if err != nil {
		return nil, err
	}
	if err := f.Reserve(memoryFor(content)); err != nil {
		return nil, err
	}
	p, err := profile.ParseUncompressed(content)
	if err == nil {
		err = p.CheckValid()
	}
	if err == nil {
		err = p.RemoveUninteresting() // the frames that the file itself asks to drop
	}
	if err != nil {
		return nil, input.Damaged(f.Name, "", "it is not a whole pprof profile: "+input.Quote(err.Error()))
	}
	if len(p.SampleType) > maxTypes {
		return nil, input.TooLarge(f.Name, "", "it has over "+input.Count(maxTypes, "sample type"), "")
	}
	if slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return s.DiffBaseSample() }) {
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, File: f.Name,
			Cause: "it is the difference of two profiles", Remedy: "Open the two profiles together to compare them.",
		}
	}
	return p, nil
}

// memoryFor estimates what the library takes to parse a profile, which cannot be stopped.
func memoryFor(content []byte) int64 {
	const bytesPerByte, bytesPerField = 14, 192
	bytes := bytesPerByte * int64(len(content))
	for rest := content; len(rest) > 0; bytes += bytesPerField {
		key, n := binary.Uvarint(rest)
		if n <= 0 {
			break
		}
		value, m := binary.Uvarint(rest[n:])
		if m <= 0 {
			break
		}
		if rest = rest[n+m:]; key&7 == wireBytes {
			length := min(value, uint64(len(rest)))
			if rest = rest[length:]; key>>3 == fieldStrings { // text is only copied
				bytes -= (bytesPerByte - 2) * int64(length)
			}
		}
	}
	return bytes
}

// A column is where a sample type's values go.
type column struct {
	metric  int
	divisor float64
}

// addMetrics puts pprof's default first: the type that the file names, or else the last.
func addMetrics(r *profilefile.Reading, p *profile.Profile) []column {
	columns := make([]column, len(p.SampleType))
	taken := map[string]bool{}
	add := func(i int) {
		m := model.Metric{Name: cmp.Or(text(p.SampleType[i].Type), "value"), Fidelity: model.Sampled}
		for taken[m.Name] {
			m.Name += fmt.Sprintf(" %d", i+1)
		}
		taken[m.Name] = true
		m.Unit, columns[i].divisor = profilefile.Unit(p.SampleType[i].Unit)
		columns[i].metric = r.Metric(m)
	}
	lead := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == p.DefaultSampleType })
	if lead < 0 {
		lead = len(columns) - 1
	}
	if lead >= 0 {
		add(lead)
	}
	for i := range columns {
		if i != lead {
			add(i)
		}
	}
	return columns
}

// A namer turns locations into regions.
type namer struct {
	reading    *profilefile.Reading
	locations  map[*profile.Location][]int32
	functions  map[[2]string]int32 // by name and module: some writers give a function the file of each line
	hasSymbols bool
}

// regions returns a location's inlined functions, innermost first.
func (n *namer) regions(l *profile.Location) []int32 {
	regions, known := n.locations[l]
	if known {
		return regions
	}
	module := ""
	if l.Mapping != nil {
		module = profilefile.Module(text(l.Mapping.File))
	}
	for _, line := range l.Line {
		f := line.Function
		if f == nil || f.Name == "" && f.SystemName == "" {
			continue
		}
		key := [2]string{text(cmp.Or(f.Name, f.SystemName)), module}
		if _, known := n.functions[key]; !known {
			n.functions[key] = n.reading.Region(model.Region{Name: key[0], Module: module, File: text(f.Filename), Line: max(0, int(int32(f.StartLine)))})
		}
		regions, n.hasSymbols = append(regions, n.functions[key]), true
	}
	if regions == nil {
		regions = []int32{n.reading.Region(model.Region{Name: fmt.Sprintf("%#x", l.Address), Module: module})}
	}
	n.locations[l] = regions
	return regions
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	f := files[0]
	p, err := parse(ctx, f)
	if err != nil {
		return model.Data{}, err
	}
	r := profilefile.Start(f)
	columns, thread := addMetrics(r, p), r.Thread(model.Thread{})
	labels, dropped := sortLabels(p.Sample)
	names := namer{reading: r, locations: map[*profile.Location][]int32{}, functions: map[[2]string]int32{}}
	var stack []int32
	var negative int64
	for _, s := range p.Sample {
		stack = stack[:0]
		for _, location := range s.Location {
			regions := names.regions(location)
			if err := r.Spend(frameCost * int64(len(regions))); err != nil {
				return model.Data{}, err
			}
			stack = append(stack, regions...)
		}
		if len(stack) == 0 {
			stack = append(stack, r.Region(model.Region{Name: profilefile.Unknown}))
		}
		slices.Reverse(stack)
		node := r.PathWith(model.NoParent, stack[0], attributes(s, labels)...)
		for _, region := range stack[1:] {
			node = r.Path(node, region)
		}
		for i, value := range s.Value {
			if value < 0 {
				negative++
			}
			r.AddCost(node, thread, columns[i].metric, float64(max(0, value))/columns[i].divisor, 0)
		}
		if err := cmp.Or(r.Check(f.Name), ctx.Err()); err != nil {
			return model.Data{}, err
		}
	}
	if negative > 0 {
		r.Warn("took " + input.Count(negative, "negative value") + " as 0: if this is the difference of two profiles, open the two instead")
	}
	if len(dropped) > 0 {
		r.Warn(fmt.Sprintf("left out the labels with over %d values: %s", maxLabelValues, input.QuoteAll(dropped)))
	}
	if !names.hasSymbols {
		r.Warn("the profile has addresses but no function names: add them with pprof -proto PROGRAM PROFILE")
	}
	if len(p.Mapping) > 0 && p.Mapping[0].File != "" {
		r.Meta[model.MetaApplication] = profilefile.Module(text(p.Mapping[0].File))
	}
	r.CompleteTree()
	return r.Data(f.Name, name)
}
