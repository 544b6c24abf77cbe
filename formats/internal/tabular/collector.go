package tabular

// maxBlockText ends a block of long cells early, so that limits are checked in time.
const maxBlockText = 4 << 20

// A Collector turns the rows of a text format into blocks.
type Collector struct {
	requests []Request
	visit    func(*Block) error
	block    Block
	text     int // bytes of the block's cells
}

// NewCollector collects the requested columns of rows whose positions are line numbers.
func NewCollector(requests []Request, visit func(*Block) error) *Collector {
	c := &Collector{requests: requests, visit: visit, block: Block{Vectors: make([]Vector, len(requests)), Unit: "line"}}
	c.reset()
	return c
}

// capacity keeps a block of a very wide table small.
func (c *Collector) capacity() int { return BlockRows / (1 + len(c.requests)/64) }

func (c *Collector) reset() {
	c.text, c.block.Len, c.block.Positions = 0, 0, c.block.Positions[:0]
	for i := range c.block.Vectors {
		c.block.Vectors[i].Reset(c.capacity())
	}
}

// Add appends a row, by column. An empty cell is missing, as are those beyond the row's end.
func (c *Collector) Add(line int64, cells [][]byte) error {
	row := c.block.Len
	for i := range c.requests {
		request, v := &c.requests[i], &c.block.Vectors[i]
		state := Missing
		if request.Column < len(cells) && len(cells[request.Column]) > 0 {
			c.text += len(cells[request.Column])
			v.Values[row], state = request.Parse(cells[request.Column])
		}
		if state != Present {
			v.Mark(row, state)
		}
	}
	c.block.Positions = append(c.block.Positions, line)
	if c.block.Len++; c.block.Len < c.capacity() && c.text < maxBlockText {
		return nil
	}
	return c.Flush()
}

// Flush delivers the rows that have been added.
func (c *Collector) Flush() error {
	n := c.block.Len
	if n == 0 {
		return nil
	}
	for i := range c.block.Vectors {
		v := &c.block.Vectors[i]
		v.Values, v.States = v.Values[:n], v.States[:min(n, len(v.States))]
	}
	defer c.reset()
	return c.visit(&c.block)
}
