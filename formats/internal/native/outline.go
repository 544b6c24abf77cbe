package native

import (
	"cmp"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// An Outline is all of a profile but its timers' values, which are the file's rows.
// Block unpacks to the lists that [coder.outline] names, in that order.
type Outline struct {
	RoundedSizes bool   `msgpack:"rounded_sizes,omitempty"`
	Unpacked     int    `msgpack:"unpacked"`
	Block        []byte `msgpack:"block"` // zstd

	memory int64 // that unpacking will take; known only to the writer
}

// An Extent says which values a timer has.
type Extent struct {
	Threads         int
	Calls, Subcalls bool
}

func outlineOf(file string, p *model.Profile) (*Outline, error) {
	extents := make([]Extent, len(p.Timers))
	for i, t := range p.Timers {
		extents[i] = Extent{len(t.Threads), t.Calls != nil, t.Subcalls != nil}
	}
	var c coder
	c.outline(p, &extents)
	o := &Outline{RoundedSizes: p.RoundedSizes, Unpacked: len(c.bytes), Block: Zstd.Pack(c.bytes), memory: c.memory + 2*int64(len(c.bytes))}
	if c.failed || o.Unpacked > MaxBlock || len(o.Block) > maxPackedBytes {
		return nil, input.TooLarge(file, "", "its names and events are too many for a native file's header", "")
	}
	return o, nil
}

// Unpack returns the profile without its timers' values, and what each timer is to get. It is yet to be checked.
func (o *Outline) Unpack(file string, budget *input.Budget) (*model.Profile, []Extent, error) {
	unpacked, err := Zstd.Unpack(nil, o.Block, o.Unpacked)
	if err != nil {
		return nil, nil, err
	}
	c := coder{reading: true, file: file, bytes: unpacked, budget: budget}
	c.spend(2 * int64(len(unpacked)))
	p := &model.Profile{RoundedSizes: o.RoundedSizes}
	var extents []Extent
	if c.outline(p, &extents); c.failed || len(c.bytes) > 0 || len(extents) != len(p.Timers) {
		return nil, nil, cmp.Or(c.refusal, errPacked)
	}
	return p, extents, nil
}

func (c *coder) outline(p *model.Profile, extents *[]Extent) {
	index := func(i *int32) { number(c, i) }
	list(c, &p.Metrics, func(m *model.Metric) {
		text(c, &m.Name)
		text(c, &m.Unit)
		text(c, &m.Fidelity)
		text(c, &m.InclusiveFidelity)
	})
	list(c, &p.Threads, c.thread)
	list(c, &p.Regions, c.region)
	list(c, &p.Timers, func(t *model.Timer) {
		number(c, &t.Kind)
		number(c, &t.Region)
		number(c, &t.Parent)
		list(c, &t.Context, index)
		c.attributes(&t.Attributes)
	})
	list(c, extents, func(e *Extent) {
		number(c, &e.Threads)
		c.flag(&e.Calls)
		c.flag(&e.Subcalls)
	})
	list(c, &p.Events, func(e *model.Event) {
		text(c, &e.Name)
		list(c, &e.Context, index)
		list(c, &e.Threads, index)
		for _, column := range []*[]float64{&e.Count, &e.Min, &e.Max, &e.Mean, &e.SumSquares} {
			list(c, column, c.float)
		}
	})
}

func (c *coder) thread(t *model.Thread) {
	number(c, &t.Rank)
	number(c, &t.Thread)
	text(c, &t.Name)
}

func (c *coder) region(r *model.Region) {
	text(c, &r.Name)
	text(c, &r.File)
	number(c, &r.Line)
	text(c, &r.Module)
	list(c, &r.Groups, func(group *string) { text(c, group) })
	c.flag(&r.Throttled)
}

func (c *coder) attributes(attributes *[]model.Attribute) {
	list(c, attributes, func(a *model.Attribute) {
		text(c, &a.Key)
		text(c, &a.Value)
	})
}
