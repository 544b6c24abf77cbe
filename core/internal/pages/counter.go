// Package pages counts accesses by page and thread. The state grows with the pairs that occur,
// up to [MaxGroups], and not with the length of the trace.
package pages

import (
	"errors"
	"math"
	"runtime"

	"github.com/perfloom/perfloom/core/model"
)

// MaxGroups bounds the combinations of page, thread and tag in a [Counter].
const MaxGroups = 1 << 23

// Tests change these.
var (
	maxGroups = MaxGroups
	inOneLoop = runtime.GOARCH == "wasm"
)

// ErrTooMany means that a counter would pass [MaxGroups].
var ErrTooMany = errors.New("pages: too many groups")

// Never is the First of a cell whose time of first access is not known.
const Never = math.MaxInt64

// A Cell is the accesses of one thread to one page that have the same tag.
type Cell struct {
	Thread int32
	Tag    int32 // the caller's own distinction, such as hit or miss
	Count  int64
	Early  int64 // how many of them came before the counter's cut
	First  int64 // the lowest seq
}

type group struct {
	page uint64
	Cell
}

// A Counter is a hash table made for one loop. Its slots hold only indexes, so that they can be
// sparse enough for the first probe to hit nearly always. The groups lie densely, in the order the
// program first touched them, which tends to be the order in which it touches them again.
type Counter struct {
	pageShift uint
	cut       int64

	groups    []group // the first is a dummy that matches no row, so that 0 marks an empty slot
	slots     []uint32
	slotShift uint

	noTags  []int32
	ids     [chunkRows]uint32
	left    [chunkRows]uint16
	fetched uint64 // keeps the compiler from dropping loads that only warm the cache
}

const (
	chunkRows    = 512
	cachedGroups = 1 << 14 // about as many as stay in the processor's second-level cache
)

// NewCounter counts pages of 2^pageShift bytes. Accesses with a seq below cut are early.
func NewCounter(pageShift uint, cut int64) *Counter {
	const slotBits = 10
	return &Counter{
		pageShift: pageShift, cut: cut,
		groups: []group{{Cell: Cell{Thread: -1}}}, slots: make([]uint32, 1<<slotBits), slotShift: 64 - slotBits,
	}
}

func hash(page uint64, thread, tag int32) uint64 {
	return (page + uint64(uint32(thread))<<38 + uint64(uint32(tag))<<54) * 0x9e3779b97f4a7c15
}

// Add counts the batch's Address, Thread and Seq. tags has one value for each row, or is nil for all 0.
func (c *Counter) Add(b *model.Batch, tags []int32) error {
	if tags == nil {
		if len(c.noTags) < b.Len {
			c.noTags = make([]int32, b.Len)
		}
		tags = c.noTags
	}
	addChunk := c.addAtFirstProbe
	if inOneLoop {
		addChunk = c.addInOneLoop
	}
	for start := 0; start < b.Len; start += chunkRows {
		end := min(start+chunkRows, b.Len)
		for _, i := range addChunk(b.Address[start:end], b.Thread[start:], tags[start:], b.Seq[start:]) {
			row := start + int(i)
			id, err := c.find(b.Address[row]>>c.pageShift, b.Thread[row], tags[row])
			if err != nil {
				return err
			}
			c.groups[id].note(b.Seq[row], c.cut)
		}
	}
	return nil
}

// addAtFirstProbe counts the rows whose group is in their first slot, and returns the others.
//
// A large table is bound by memory latency. Loads that no branch waits on overlap, so the slots
// of all rows are fetched first, and then their groups, before anything is compared.
func (c *Counter) addAtFirstProbe(addresses []uint64, threads, tags []int32, seqs []int64) []uint16 {
	threads, tags, seqs = threads[:len(addresses)], tags[:len(addresses)], seqs[:len(addresses)]
	groups, slots, ids := c.groups, c.slots, c.ids[:len(addresses)]
	pageShift, slotShift, cut := c.pageShift&63, c.slotShift&63, c.cut
	for i, address := range addresses {
		ids[i] = slots[hash(address>>pageShift, threads[i], tags[i])>>slotShift]
	}
	if len(groups) > cachedGroups {
		var sum uint64
		for _, id := range ids {
			sum += groups[id].page + uint64(groups[id].First)
		}
		c.fetched = sum
	}
	left := 0
	for i, address := range addresses {
		if g := &groups[ids[i]]; g.page == address>>pageShift && g.Thread == threads[i] && g.Tag == tags[i] {
			g.note(seqs[i], cut)
		} else {
			c.left[left%chunkRows] = uint16(i)
			left++
		}
	}
	return c.left[:left]
}

// addInOneLoop is addAtFirstProbe for WebAssembly, where Go sends every taken branch through a jump table.
// Further loops and branches cost more there than waiting for memory does.
func (c *Counter) addInOneLoop(addresses []uint64, threads, tags []int32, seqs []int64) []uint16 {
	threads, tags, seqs = threads[:len(addresses)], tags[:len(addresses)], seqs[:len(addresses)]
	groups, slots := c.groups, c.slots
	pageShift, slotShift, cut := c.pageShift&63, c.slotShift&63, c.cut
	left := uint(0)
	for i, address := range addresses {
		page := address >> pageShift
		if g := &groups[slots[hash(page, threads[i], tags[i])>>slotShift]]; g.page == page && g.Thread == threads[i] && g.Tag == tags[i] {
			var early int64
			if seqs[i] < cut {
				early = 1
			}
			g.Count, g.Early, g.First = g.Count+1, g.Early+early, min(g.First, seqs[i])
		} else {
			c.left[left%chunkRows] = uint16(i)
			left++
		}
	}
	return c.left[:left]
}

func (c *Cell) note(seq, cut int64) {
	c.Count++
	if seq < cut {
		c.Early++
	}
	if seq < c.First {
		c.First = seq
	}
}

// AddCell adds accesses that have already been counted.
func (c *Counter) AddCell(page uint64, cell Cell) error {
	id, err := c.find(page, cell.Thread, cell.Tag)
	if err != nil {
		return err
	}
	g := &c.groups[id]
	g.Count += cell.Count
	g.Early += cell.Early
	g.First = min(g.First, cell.First)
	return nil
}

// Merge adds everything that another counter has counted.
func (c *Counter) Merge(other *Counter) error {
	for _, g := range other.groups[1:] {
		if err := c.AddCell(g.page, g.Cell); err != nil {
			return err
		}
	}
	return nil
}

// find returns a group's index, and adds the group if it is new.
func (c *Counter) find(page uint64, thread, tag int32) (uint32, error) {
	slot := c.slotOf(page, thread, tag)
	if *slot != 0 {
		return *slot, nil
	}
	if len(c.groups) > maxGroups {
		return 0, ErrTooMany
	}
	id := uint32(len(c.groups))
	*slot = id
	if len(c.groups) == cap(c.groups) { // append would grow it in many small steps
		c.groups = append(make([]group, 0, min(2*len(c.groups), maxGroups+1)), c.groups...)
	}
	c.groups = append(c.groups, group{page, Cell{Thread: thread, Tag: tag, First: Never}})
	if len(c.slots) < min(16*len(c.groups), max(1<<20, 3*len(c.groups))) { // sparser while that is cheap
		c.slots, c.slotShift = make([]uint32, 2*len(c.slots)), c.slotShift-1
		for i := 1; i < len(c.groups); i++ {
			g := &c.groups[i]
			*c.slotOf(g.page, g.Thread, g.Tag) = uint32(i)
		}
	}
	return id, nil
}

// slotOf returns the slot that holds a group, or the empty one where it belongs.
func (c *Counter) slotOf(page uint64, thread, tag int32) *uint32 {
	for at := hash(page, thread, tag) >> (c.slotShift & 63); ; at = (at + 1) & uint64(len(c.slots)-1) {
		slot := &c.slots[at]
		if g := &c.groups[*slot]; *slot == 0 || (g.page == page && g.Thread == thread && g.Tag == tag) {
			return slot
		}
	}
}
