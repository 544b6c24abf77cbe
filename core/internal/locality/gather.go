package locality

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/numbering"
	"github.com/perfloom/perfloom/core/model"
)

// A pattern of scalars counts if it adds this share of the accesses to scalars.
const scalarShare = 0.02

// gatherings packs scalars that are used together into as few lines as they need.
func (s *study) gatherings(ctx context.Context) []*change {
	isScalar := func(site int) bool {
		g, counts := &s.groups[s.sites[site].group], &s.outcome.byGroup[s.sites[site].group]
		unknown := g.object == nil && !s.has(model.FieldPC)
		return counts.capacity+counts.conflict > 0 && (s.walks[site].fixed || unknown || g.blocks == 1 && g.bytes <= s.lineSize)
	}
	var stake int64
	for site, counts := range s.outcome.bySite {
		if isScalar(site) {
			stake += counts.capacity + counts.conflict
		}
	}
	if !s.matters(stake) {
		return nil
	}
	blocks := map[uint64]int32{}
	sets := usedTogether(ctx, s.windows(isScalar), scalarShare, func(t *touch) datum {
		blocks[t.address] = t.block
		return datum{t.address, t.size()}
	})

	c := &change{kind: gather, stake: stake}
	var scalars numbering.Table // by byte
	var targets []uint64
	var names []string
	lines, next := map[uint64]bool{}, uint64(0)
	for _, d := range slices.Concat(sets...) {
		if _, isPlaced := scalars.Lookup(d.at, 0); isPlaced {
			continue
		}
		align := d.size & -d.size
		next = (next + align - 1) &^ (align - 1)
		for i := range d.size {
			if _, isNew := scalars.Number(d.at+i, 0); isNew {
				targets = append(targets, next+i)
			}
		}
		next, lines[d.at/s.lineSize] = next+d.size, true
		b := s.blocks[blocks[d.at]]
		names = append(names, s.scalarName(b, d))
		if !slices.Contains(c.groups, b.group) {
			c.groups = append(c.groups, b.group)
		}
	}
	needed := int((next + s.lineSize - 1) / s.lineSize)
	if needed >= len(lines) {
		return nil
	}
	c.source = s.heaviestSource(func(site uint32) int64 {
		if !isScalar(int(site)) || !slices.Contains(c.groups, s.sites[site].group) {
			return 0
		}
		return s.outcome.bySite[site].misses()
	})
	c.fault, c.remedy = list(names, 4)+" are used together"+at(c.source), "gather them"
	c.cause = fmt.Sprintf("they are scattered over %d cache lines", len(lines))
	c.action = fmt.Sprintf("Put %s side by side in one aligned struct, where they take %s.", list(names, 16), measure.Plural(needed, "line"))
	c.moves = func(site int) bool { return slices.Contains(c.groups, s.sites[site].group) }
	c.place = func(t *touch, address uint64) (moved, length uint64) {
		if number, isPlaced := scalars.Lookup(address, 0); isPlaced {
			return elsewhere(targets[number], 0), t.size()
		}
		return address, t.size()
	}
	return []*change{c}
}

func (s *study) scalarName(b block, d datum) string {
	switch g := &s.groups[b.group]; {
	case g.object == nil:
		return measure.Address(d.at)
	case b.size == d.size:
		return g.phrase()
	default:
		return fmt.Sprintf("byte %d of %s", d.at-b.address, g.phrase())
	}
}
