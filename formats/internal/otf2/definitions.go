package otf2

import (
	"context"
	"fmt"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// Types of global definitions.
const (
	defClock          = 5
	defString         = 10
	defAttribute      = 11
	defTreeNode       = 12
	defLocationGroup  = 13
	defLocation       = 14
	defRegion         = 15
	defGroup          = 18
	defMetricMember   = 19
	defMetricClass    = 20
	defMetricInstance = 21
	defComm           = 22
	defParameter      = 23
	defCallingContext = 34
	defInterComm      = 43
)

// Types of group, and the paradigm that gives ranks.
const (
	groupOfLocations = 4
	groupOfRanks     = 5
	groupOfSelf      = 6
	paradigmMPI      = 4
)

// definitions are by global id. Ids can be sparse and huge, and names are ids of strings.
type definitions struct {
	clock           clock
	strings         map[uint64]string
	attributes      map[uint64]uint64
	parameters      map[uint64]uint64
	callingContexts map[uint64]uint64 // their regions
	treeNodes       map[uint64]treeNode
	processes       map[uint64]*process
	locations       map[uint64]*location
	regions         map[uint64]region
	groups          map[uint64]*group // of ranks, or of self
	worlds          map[byte][]uint64 // for each paradigm, the location of each rank
	communicators   map[uint64][]uint64
	members         map[uint64]member
	metrics         map[uint64]metric
}

type treeNode struct{ name, class, parent uint64 }

type region struct {
	name, file, line uint64
	paradigm         byte
}

type group struct {
	members        []uint64
	kind, paradigm byte
	isGlobal       bool // events give ranks in the whole run
}

func (a *archive) readDefinitions(ctx context.Context) error {
	f, err := a.part(ctx, ".def")
	if err != nil {
		return err
	}
	if f == nil {
		return a.lacks("the file " + input.Quote(stem(a.file)+".def"))
	}
	a.definitions = definitions{
		strings: map[uint64]string{}, attributes: map[uint64]uint64{}, parameters: map[uint64]uint64{}, callingContexts: map[uint64]uint64{},
		treeNodes: map[uint64]treeNode{}, processes: map[uint64]*process{}, locations: map[uint64]*location{}, regions: map[uint64]region{},
		groups: map[uint64]*group{}, worlds: map[byte][]uint64{}, communicators: map[uint64][]uint64{},
		members: map[uint64]member{}, metrics: map[uint64]metric{},
	}
	err = a.eachRecord(ctx, f, a.definitionChunkSize, func(kind byte, c *cursor, _ int64) bool {
		r := c.record()
		if !r.failed {
			a.define(kind, &r)
		}
		return !r.failed
	})
	switch {
	case a.clock.ticksPerSecond != 0:
		return a.survive(err)
	case err != nil:
		return err
	}
	return input.Damaged(f.Name, "", "it does not define the clock")
}

// define reads one definition. Older versions lack the trailing fields.
func (d *definitions) define(kind byte, r *cursor) {
	switch kind {
	case defClock:
		ticksPerSecond, offset, _, date := r.number(), r.number(), r.number(), uint64(undefined)
		if r.more() {
			date = r.number()
		}
		d.clock = newClock(ticksPerSecond, offset, date)
	case defString:
		id := r.number()
		d.strings[id] = r.text()
	case defAttribute:
		id := r.number()
		d.attributes[id] = r.number()
	case defParameter:
		id := r.number()
		d.parameters[id] = r.number()
	case defCallingContext:
		id := r.number()
		d.callingContexts[id] = r.number()
	case defTreeNode:
		id := r.number()
		d.treeNodes[id] = treeNode{r.number(), r.number(), r.number()}
	case defLocationGroup:
		id, _, _ := r.number(), r.number(), r.byte()
		p := &process{node: r.number(), creator: undefined, rank: model.None}
		if d.processes[id] = p; r.more() {
			p.creator = r.number()
		}
	case defLocation:
		l := &location{id: r.number(), name: r.number(), kind: r.byte(), events: r.number(), process: r.number()}
		d.locations[l.id] = l
	case defRegion:
		id, name, _, _ := r.number(), r.number(), r.number(), r.byte()
		defined := region{name: name, file: r.number(), line: r.number()}
		if r.number(); r.more() {
			_, _, defined.paradigm = r.number(), r.byte(), r.byte()
		}
		d.regions[id] = defined
	case defGroup:
		d.defineGroup(r)
	case defComm:
		id, _ := r.number(), r.number()
		d.communicators[id] = r.numbers(1)
	case defInterComm:
		id, _ := r.number(), r.number()
		d.communicators[id] = r.numbers(2)
	case defMetricMember, defMetricClass, defMetricInstance:
		d.defineMetric(kind, r)
	}
}

// defineGroup keeps the two types apart, since EZTrace gives one id to a group of each.
func (d *definitions) defineGroup(r *cursor) {
	id, _, oldKind := r.number(), r.number(), r.byte()
	g := &group{members: r.numbers(r.number()), paradigm: paradigmMPI}
	if r.more() {
		g.kind, g.paradigm, g.isGlobal = r.byte(), r.byte(), r.number()&1 != 0
	} else {
		g.kind = map[byte]byte{4: groupOfRanks, 5: groupOfSelf, 6: groupOfLocations}[oldKind]
	}
	switch g.kind {
	case groupOfLocations:
		d.worlds[g.paradigm] = g.members
	case groupOfRanks, groupOfSelf:
		d.groups[id] = g
	}
}

var paradigmNames = map[byte]string{
	3: "OpenMP", 4: "MPI", 5: "CUDA", 6: "Measurement", 7: "Pthread", 13: "SHMEM", 18: "OpenACC", 19: "OpenCL", 23: "HIP", 24: "Kokkos",
}

// regionNumber returns the timeline's number for a region. Those with one name and file are one.
func (a *archive) regionNumber(id uint64) int32 {
	number, known := a.regionNumbers[id]
	if !known {
		described := model.Region{Name: fmt.Sprint("region ", id)}
		if r, isDefined := a.regions[id]; isDefined && a.strings[r.name] != "" {
			described = model.Region{Name: a.strings[r.name], File: a.strings[r.file], Groups: []string{paradigmNames[r.paradigm]}}
			if r.line < 1<<31 {
				described.Line = int(r.line)
			}
		} else {
			a.notes.Add(unnamedRegion, a.file.Name, "region", int64(id), nil)
		}
		number = a.builder.Region(described)
		a.regionNumbers[id] = number
	}
	return number
}

var unnamedRegion = input.Anomaly{Noun: "region", Text: "numbered {} without a name"}
