package tracks

import "sort"

// fanOut trades the index's size, about a byte a span beyond the lanes themselves, against the scans at a range's ends.
const fanOut = 16

// A pyramid finds the position with the greatest key in any range. Each level holds the best of every fanOut below.
type pyramid struct {
	key    func(position int) float64
	levels [][]int32
}

func newPyramid(size int, key func(int) float64) pyramid {
	p := pyramid{key: key}
	for ; size >= fanOut; size /= fanOut {
		level := make([]int32, size/fanOut)
		for i := range level {
			level[i] = int32(p.scan(len(p.levels), i*fanOut, (i+1)*fanOut, -1))
		}
		p.levels = append(p.levels, level)
	}
	return p
}

// scan improves on best, which is -1 for none. Level 0 is the positions themselves.
func (p *pyramid) scan(level, low, high, best int) int {
	var most float64
	if best >= 0 {
		most = p.key(best)
	}
	for i := low; i < high; i++ {
		at := i
		if level > 0 {
			at = int(p.levels[level-1][i])
		}
		if key := p.key(at); best < 0 || key > most {
			best, most = at, key
		}
	}
	return best
}

// best takes a range that is not empty, and excludes high.
func (p *pyramid) best(low, high int) int {
	best := -1
	for level := 0; ; level++ {
		up, down := (low+fanOut-1)/fanOut, high/fanOut
		if up >= down {
			return p.scan(level, low, high, best)
		}
		best = p.scan(level, down*fanOut, high, p.scan(level, low, up*fanOut, best))
		low, high = up, down
	}
}

// A lane is stretches of time that do not overlap, in order: the spans of one depth of a track, or its waits.
// Its methods take and give the view's time.
type lane struct {
	starts, ends []int64
	members      []int32 // positions in starts and ends
	shift        int64   // from their clock to the view's

	sums    []int64 // the length of all members before every fanOut-th
	longest pyramid
}

func (l *lane) start(i int) int64 { return l.starts[l.members[i]] + l.shift }
func (l *lane) end(i int) int64   { return l.ends[l.members[i]] + l.shift }

func (l *lane) length(i int) int64 {
	member := l.members[i]
	return l.ends[member] - l.starts[member]
}

// add cuts off what overlaps the member before.
func (l *lane) add(start, end int64) {
	if n := len(l.ends); n > 0 {
		start = max(start, l.ends[n-1])
	}
	l.members, l.starts, l.ends = append(l.members, int32(len(l.starts))), append(l.starts, start), append(l.ends, max(start, end))
}

// lengthBefore adds up the first members.
func (l *lane) lengthBefore(count int) int64 {
	if l.sums == nil {
		l.sums = make([]int64, len(l.members)/fanOut+1)
		for i := 1; i < len(l.sums); i++ {
			l.sums[i] = l.sums[i-1] + l.lengthOfFew((i-1)*fanOut, i*fanOut)
		}
	}
	return l.sums[count/fanOut] + l.lengthOfFew(count/fanOut*fanOut, count)
}

func (l *lane) lengthOfFew(low, high int) (sum int64) {
	for _, member := range l.members[low:high] {
		sum += l.ends[member] - l.starts[member]
	}
	return sum
}

func (l *lane) lengthOf(low, high int) int64 {
	if high-low <= fanOut {
		return l.lengthOfFew(low, high)
	}
	return l.lengthBefore(high) - l.lengthBefore(low)
}

// blend adds up a range of members, and finds the longest. A plain scan is quicker for a few.
func (l *lane) blend(low, high int) (covered int64, longest int32) {
	if high-low > 4*fanOut {
		if l.longest.key == nil {
			l.longest = newPyramid(len(l.members), func(i int) float64 { return float64(l.length(i)) })
		}
		return l.lengthOf(low, high), l.members[l.longest.best(low, high)]
	}
	most, starts, ends := int64(-1), l.starts, l.ends
	for _, member := range l.members[low:high] {
		length := ends[member] - starts[member]
		if covered += length; length > most {
			most, longest = length, member
		}
	}
	return covered, longest
}

func (l *lane) firstEnding(time int64) int {
	return sort.Search(len(l.members), func(i int) bool { return l.end(i) >= time })
}

// firstStarting gallops from low, since the answer is usually near.
func (l *lane) firstStarting(time int64, low int) int {
	high := low
	for step := 1; high < len(l.members) && l.start(high) < time; step *= 2 {
		low, high = high+1, high+step
	}
	for high = min(high, len(l.members)); low < high; {
		if middle := (low + high) / 2; l.start(middle) < time {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// addCover adds to each cell, times sign, how much of the time between its edges the lane covers.
func (l *lane) addCover(cells, edges []int64, sign int64) {
	var at int
	var whole, before int64
	for i, edge := range edges {
		next := l.firstStarting(edge, at)
		whole, at = whole+l.lengthOf(at, next), next
		covered := whole
		if at > 0 {
			covered -= max(0, l.end(at-1)-edge)
		}
		if i > 0 {
			cells[i-1] += sign * (covered - before)
		}
		before = covered
	}
}

// A block is one member, or several that are each shorter than a cell.
type block struct {
	start, end int64
	covered    int64
	count      int
	member     int32 // the longest
}

// blocks yields every member that touches the window, in at most two blocks a cell.
// Cells lie on a fixed grid, so that the picture does not shimmer while it is panned.
func (l *lane) blocks(w window, yield func(block)) {
	for i := l.firstEnding(w.from); i < len(l.members) && l.start(i) <= w.to; {
		next := i + 1
		if l.length(i) < w.cell {
			next = l.firstStarting(min(w.cellEnd(l.start(i)), w.to+1), next)
			if l.length(next-1) >= w.cell {
				next--
			}
		}
		covered, longest := l.blend(i, next)
		yield(block{l.start(i), l.end(next - 1), covered, next - i, longest})
		i = next
	}
}

// A window is a range of time that includes both ends, and the time that one cell of the picture stands for.
type window struct{ from, to, cell int64 }

func newWindow(from, to int64, cells int) window {
	return window{from, to, (to-from)/int64(max(1, cells)) + 1}
}

func (w window) cellEnd(time int64) int64 { return time + w.cell - (time%w.cell+w.cell)%w.cell }
