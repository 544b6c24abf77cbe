package archive

import (
	"io"
	"sync"

	"github.com/perfloom/perfloom/formats/internal/input"
)

const cacheBlock = 256 << 10

// A blockCache turns the many small reads of archive/zip and archive/tar into a few large ones,
// since in the browser each costs a millisecond.
type blockCache struct {
	from io.ReaderAt
	// listing is the archive while it is listed: archive/zip holds all members before they can be counted.
	listing *input.File

	mu     sync.Mutex
	blocks [8]struct {
		start int64
		data  []byte
	}
	oldest int
}

func (c *blockCache) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) >= cacheBlock {
		return c.from.ReadAt(p, offset)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	done := 0
	for done < len(p) {
		within := offset % cacheBlock
		block, err := c.block(offset - within)
		if err != nil {
			return done, err
		}
		if within >= int64(len(block)) {
			return done, io.EOF
		}
		n := copy(p[done:], block[within:])
		done, offset = done+n, offset+int64(n)
	}
	return done, nil
}

func (c *blockCache) block(start int64) ([]byte, error) {
	for _, b := range c.blocks {
		if b.start == start && len(b.data) > 0 {
			return b.data, nil
		}
	}
	if c.listing != nil {
		if err := c.listing.Afford(0); err != nil {
			return nil, err
		}
	}
	b := &c.blocks[c.oldest]
	c.oldest = (c.oldest + 1) % len(c.blocks)
	if b.data == nil {
		b.data = make([]byte, cacheBlock)
	}
	n, err := c.from.ReadAt(b.data[:cacheBlock], start)
	if err != nil && err != io.EOF {
		b.data = b.data[:0]
		return nil, err
	}
	b.start, b.data = start, b.data[:n]
	return b.data, nil
}
