package locality

import (
	"cmp"
	"slices"
	"sort"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/numbering"
	"github.com/perfloom/perfloom/core/internal/objects"
	"github.com/perfloom/perfloom/core/model"
)

// Unnamed data is split into ranges wherever this many bytes go untouched.
const rangeGap = 64 << 10

// A group is an object, or a range of data that no object holds.
type group struct {
	object      *objects.Group // nil for a range
	first, last uint64         // the addresses that its blocks span
	blocks      int
	bytes       uint64 // of its largest block
}

// label is the group's cell in the column "object".
func (g *group) label() any {
	if g.object == nil {
		return nil
	}
	return g.object.Label
}

func (g *group) phrase() string {
	if g.object == nil {
		return "the data at " + measure.Address(g.first) + "–" + measure.Address(g.last)
	}
	return g.object.Phrase()
}

// nameData gives every touch a block.
func (tr *trace) nameData() {
	for i := range tr.index.Groups {
		object := &tr.index.Groups[i]
		tr.groups = append(tr.groups, group{object: object, first: ^uint64(0), blocks: len(object.Blocks), bytes: object.Bytes})
	}
	for i, b := range tr.index.Blocks {
		id := tr.index.GroupOf(int32(i))
		g := &tr.groups[id]
		g.first, g.last = min(g.first, b.Address), max(g.last, b.Address+b.Size-1)
		tr.blocks = append(tr.blocks, block{b.Address, b.Size, id})
	}

	var unnamed []uint64
	for _, l := range tr.lines {
		if l.unnamed {
			unnamed = append(unnamed, l.address)
		}
	}
	slices.Sort(unnamed)
	for from, to := 0, 0; from < len(unnamed); from = to {
		for to++; to < len(unnamed) && unnamed[to]-unnamed[to-1] <= rangeGap; {
			to++
		}
		first, size := unnamed[from], unnamed[to-1]-unnamed[from]+tr.lineSize
		tr.blocks = append(tr.blocks, block{first, size, int32(len(tr.groups))})
		tr.groups = append(tr.groups, group{first: first, last: first + size - 1, blocks: 1, bytes: size})
	}

	ranges := tr.blocks[len(tr.index.Blocks):]
	for i := range tr.touches {
		if t := &tr.touches[i]; t.block == objects.None {
			after := sort.Search(len(ranges), func(j int) bool { return ranges[j].address > t.address })
			t.block = int32(len(tr.index.Blocks) + after - 1)
		}
	}
}

// numberSites replaces each touch's pc number with its site.
func (tr *trace) numberSites(pcs []numbering.Key) {
	var sites numbering.Table
	latest := make([]uint32, len(pcs)) // a site plus 1
	for i := range tr.touches {
		t := &tr.touches[i]
		group, known := tr.blocks[t.block].group, &latest[t.site]
		if *known == 0 || tr.sites[*known-1].group != group {
			number, isNew := sites.Number(uint64(t.site), uint64(group))
			if isNew {
				tr.sites = append(tr.sites, site{pcs[t.site].A, group})
			}
			*known = number + 1
		}
		t.site = *known - 1
	}
}

// sourceOf returns a site's source line, or else its pc in hex. It is empty if the trace has no pc.
func (s *study) sourceOf(site uint32) string {
	if !s.has(model.FieldPC) {
		return ""
	}
	pc := s.sites[site].pc
	return cmp.Or(s.in.Trial.Accesses.Code[pc].String(), measure.Address(pc))
}

// heaviestSource returns the source line whose sites weigh most, or "" if none has any weight.
func (s *study) heaviestSource(weight func(site uint32) int64) string {
	totals, best := map[string]int64{}, ""
	for i := range uint32(len(s.sites)) {
		if w := weight(i); w > 0 {
			source := s.sourceOf(i)
			if totals[source] += w; totals[source] > totals[best] {
				best = source
			}
		}
	}
	return best
}
