package tracks

import (
	"math"
	"sort"

	"github.com/perfloom/perfloom/core/internal/waits"
	"github.com/perfloom/perfloom/core/model"
)

// maxDepth is how many levels of a track are drawn.
const maxDepth = 64

// The kinds of mark, as web/src/timeline/marks.ts numbers them. markTable says what their fields hold.
const (
	spanMark = iota
	waitMark
	pathMark
	messageMark
	sampleMark
	heatMark
)

var markKinds = [...]string{"span", "wait", "path", "message", "sample", "heat"}

// A mark is one thing to draw.
type mark struct {
	kind, row, level int
	start, end       int64
	name, entity     string
	count            int
	value            float64
}

var waitNames = [waits.Kinds]string{
	waits.LateSender: "late sender", waits.LateReceiver: "late receiver",
	waits.AtBarrier: "wait at a barrier", waits.AtCollective: "wait at a collective", waits.ForDevice: "wait for a device",
}

// draw appends the marks of one row, down to a depth.
func (x *index) draw(marks []mark, at int, w window, depths int) []mark {
	if at >= len(x.rows) {
		x.curveOf(at-len(x.rows)).marks(at, w, func(m mark) { marks = append(marks, m) })
		return marks
	}
	r, entities := &x.rows[at], x.entitiesOf(at)
	add := func(kind, level int, b block, name, entity string) {
		m := mark{kind, at, level, b.start, b.end, name, entity, b.count, seconds(b.covered)}
		if n := len(marks); n == 0 || !marks[n-1].absorb(&m, w.cell) {
			marks = append(marks, m)
		}
	}
	for depth := range min(len(r.depths), depths) {
		r.depths[depth].blocks(w, func(b block) {
			add(spanMark, depth, b, x.regionName(at, b.member), x.entityName(entities[b.member]))
		})
	}
	r.waits.blocks(w, func(b block) {
		wait := x.waits.Waits[r.firstWait+int(b.member)]
		add(waitMark, int(wait.Cause), b, waitNames[wait.Kind], "")
	})
	r.path.blocks(w, func(b block) { add(pathMark, 0, b, "", "") })
	return marks
}

// absorb joins neighbouring blends that would look the same.
func (m *mark) absorb(next *mark, cell int64) bool {
	if m.count < 2 || next.count < 2 || m.kind != next.kind || m.row != next.row || m.level != next.level ||
		next.start-m.end >= cell/2 || m.name != next.name || m.entity != next.entity || math.Abs(m.fullness()-next.fullness()) > 0.15 {
		return false
	}
	m.end, m.count, m.value = next.end, m.count+next.count, m.value+next.value
	return true
}

func (m *mark) fullness() float64 { return m.value / seconds(max(1, m.end-m.start)) }

// arrows appends an even choice of about most of the messages that begin or end on some rows within a window.
func (x *index) arrows(marks []mark, rows []int, w window, most int) (_ []mark, isThinned bool) {
	messages, total := x.timeline.Messages, 0
	var lists [][]int32
	within := func(list []int32, end func(*model.Message) model.Endpoint) {
		first := func(time int64) int {
			return sort.Search(len(list), func(i int) bool { return x.timeOf(end(&messages[list[i]])) >= time })
		}
		// One more from before, which may still be under way.
		list = list[max(0, first(w.from)-1):first(w.to+1)]
		lists, total = append(lists, list), total+len(list)
	}
	for _, at := range rows {
		if at < len(x.rows) {
			within(x.rows[at].sends, func(m *model.Message) model.Endpoint { return m.Send })
			within(x.rows[at].receives, func(m *model.Message) model.Endpoint { return m.Receive })
		}
	}
	stride, seen := int32(total/(2*most)+1), map[int32]bool{}
	if stride > 1 {
		stride *= 2 // the two ends of a message no longer choose alike
	}
	skip := 0
	for _, list := range lists {
		for ; skip < len(list); skip += int(stride) {
			m := &messages[list[skip]]
			sent, received := x.timeOf(m.Send), x.timeOf(m.Receive)
			if !seen[list[skip]] && max(sent, received) >= w.from {
				seen[list[skip]] = true
				marks = append(marks, mark{kind: messageMark, row: int(m.Send.Track), level: int(m.Receive.Track), start: sent, end: received, count: 1, value: float64(m.Bytes)})
			}
		}
		skip -= len(list)
	}
	return marks, stride > 1
}

// heat appends the share of each cell that bands of tracks spend at work.
func (x *index) heat(marks []mark, tracks []int, from, to int64, bands, columns int) []mark {
	bands, columns = min(bands, len(tracks)), int(min(int64(columns), to-from))
	edges, cells := make([]int64, columns+1), make([]int64, columns)
	for i := range edges {
		edges[i] = from + int64(math.Round(float64(to-from)*float64(i)/float64(columns)))
	}
	for band := range bands {
		members := tracks[band*len(tracks)/bands : (band+1)*len(tracks)/bands]
		clear(cells)
		for _, track := range members {
			x.rows[track].addWork(cells, edges)
		}
		for i, work := range cells {
			// Rounded up, so that a little work differs from none.
			share := math.Ceil(100*float64(work)/float64(edges[i+1]-edges[i])/float64(len(members))) / 100
			if n := len(marks); i > 0 && marks[n-1].value == share {
				marks[n-1].end = edges[i+1]
			} else {
				marks = append(marks, mark{kind: heatMark, row: band, level: bands, start: edges[i], end: edges[i+1], count: len(members), value: share})
			}
		}
	}
	return marks
}
