package pages

import (
	"encoding/binary"

	"github.com/perfloom/perfloom/core/internal/stream"
)

const savedGroupBytes = 40

// Save returns the counts for [Counter.MergeSaved].
func (c *Counter) Save() []byte {
	saved := make([]byte, 0, savedGroupBytes*len(c.groups))
	for _, g := range c.groups[1:] {
		for _, word := range [...]uint64{g.page, uint64(uint32(g.Thread))<<32 | uint64(uint32(g.Tag)), uint64(g.Count), uint64(g.Early), uint64(g.First)} {
			saved = binary.LittleEndian.AppendUint64(saved, word)
		}
	}
	return saved
}

// MergeSaved adds everything that a counter in another process has counted.
func (c *Counter) MergeSaved(saved []byte) error {
	if len(saved)%savedGroupBytes != 0 {
		return stream.ErrSaved
	}
	for ; len(saved) > 0; saved = saved[savedGroupBytes:] {
		word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(saved[8*i:])) }
		cell := Cell{Thread: int32(word(1) >> 32), Tag: int32(word(1)), Count: word(2), Early: word(3), First: word(4)}
		if err := c.AddCell(uint64(word(0)), cell); err != nil {
			return err
		}
	}
	return nil
}
