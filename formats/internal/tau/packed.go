package tau

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Packed is ParaProf's .ppk, which Java's DataOutputStream writes.
var Packed = reader.Format{
	Name:   "tau-ppk",
	Detect: func(f *input.File) bool { return bytes.HasPrefix(f.Head, []byte(packedSignature)) },
	Read:   readPacked,
}

const (
	packedSignature = "\x00P\x00P\x00K"
	packedVersion   = 2
	maxListed       = 4_000_000
)

func readPacked(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	r := newRun(files[0].Name, files)
	err := r.readEach(files, func(f *input.File) error {
		content, err := f.Open(ctx)
		if err != nil {
			return err
		}
		defer content.Close()
		p := packedFile{run: r, from: bufio.NewReader(content)}
		p.readHeader()
		p.readNames()
		p.each(p.readThread)
		return p.err
	})
	if err != nil {
		return model.Data{}, err
	}
	return r.finish("tau-ppk")
}

// A packedFile gives zeros after its first error.
type packedFile struct {
	*run
	from   *bufio.Reader
	offset int64
	buffer []byte
	err    error

	metricAt []int32
	timerAt  []*timer
	eventAt  []*event
}

func (p *packedFile) fail(cause string) {
	if p.err == nil {
		p.err = input.Damaged(p.name, input.Place("byte", p.offset), cause)
	}
}

func (p *packedFile) take(n int) []byte {
	p.buffer = slices.Grow(p.buffer[:0], n)[:n]
	if p.err == nil {
		read, err := io.ReadFull(p.from, p.buffer)
		if p.offset, p.err = p.offset+int64(read), err; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			p.err = input.Truncated(p.name, input.Place("byte", p.offset), "it ends in the middle of its data")
		}
	}
	if p.err != nil {
		clear(p.buffer)
	}
	return p.buffer
}

func (p *packedFile) integer() int32 { return int32(binary.BigEndian.Uint32(p.take(4))) }

func (p *packedFile) double() float64 {
	value := math.Float64frombits(binary.BigEndian.Uint64(p.take(8)))
	if math.IsInf(value, 0) { // a derived metric that divided by zero
		return math.NaN()
	}
	return value
}

// text decodes Java's modified UTF-8, in which a rune above U+FFFF is two surrogates of three bytes each.
func (p *packedFile) text() string {
	raw := p.take(int(binary.BigEndian.Uint16(p.take(2))))
	half := func(b []byte) rune { return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f) }
	var out []byte
	for len(raw) > 0 {
		if len(raw) >= 6 && raw[0] == 0xed && raw[1] >= 0xa0 && raw[3] == 0xed {
			out, raw = append(out, string(utf16.DecodeRune(half(raw), half(raw[3:])))...), raw[6:]
		} else {
			out, raw = append(out, raw[0]), raw[1:]
		}
	}
	return scan.UTF8(bytes.ReplaceAll(out, []byte("\xc0\x80"), nil))
}

// each reads a count, and then that many items.
func (p *packedFile) each(read func()) {
	n := p.integer()
	if n < 0 || n > maxListed {
		p.fail("a list claims " + input.Count(int64(n), "item"))
	}
	for ; n > 0 && p.err == nil; n-- {
		read()
	}
}

// pick reads a position in a list.
func pick[T any](p *packedFile, list []T, what string) (item T) {
	i := p.integer()
	if i < 0 || int(i) >= len(list) {
		p.fail("it refers to " + what + " that it does not list")
		return item
	}
	return list[i]
}

func (p *packedFile) readHeader() {
	if string(p.take(len(packedSignature))) != packedSignature && p.err == nil {
		p.err = &model.InputError{Problem: model.ProblemUnknown, File: p.name, Cause: "it does not start as a packed TAU profile does"}
	}
	version := p.integer()
	if oldest := p.integer(); oldest > packedVersion {
		p.err = &model.InputError{
			Problem: model.ProblemUnsupported, File: p.name, Remedy: "Unpack it with paraprof --dump.",
			Cause: "it needs version " + strconv.Itoa(int(oldest)) + " of the packed format, and only 1 and 2 are read",
		}
	}
	if version >= 2 {
		p.integer()
	}
	p.each(func() { p.take(1) })
	if version < 2 {
		return
	}
	describe := func() { p.describe(p.text(), p.text()) }
	p.each(describe)
	p.each(func() {
		if p.take(12); p.wantsMetadata() {
			p.each(describe)
		} else {
			p.each(func() { p.text(); p.text() })
		}
	})
}

func (p *packedFile) readNames() {
	const mostMetrics = 10_000
	var groupAt []string
	p.each(func() {
		if p.metricAt = append(p.metricAt, p.metric(p.text())); len(p.metricAt) > mostMetrics {
			p.fail("it lists over " + input.Count(mostMetrics, "metric"))
		}
	})
	if len(p.metricAt) == 0 {
		p.fail("it lists no metric")
	}
	p.each(func() { groupAt = append(groupAt, collapse(p.text())) })
	p.each(func() {
		name := p.text()
		var groups []string
		p.each(func() { groups = append(groups, pick(p, groupAt, "a group")) })
		p.timerAt = append(p.timerAt, p.timer(name, groups))
	})
	p.each(func() { p.eventAt = append(p.eventAt, p.event(p.text())) })
}

func (p *packedFile) readThread() {
	id := [3]int32{p.integer(), p.integer(), p.integer()}
	if p.err != nil {
		return
	}
	thread := p.thread(id[0], id[1], id[2], p.metricAt[0])
	p.each(func() {
		t, calls, subcalls := pick(p, p.timerAt, "a timer"), p.double(), p.double()
		if !(calls >= 0 && subcalls >= 0) {
			p.fail("a count of calls is negative or not a number")
		}
		for _, metric := range p.metricAt {
			if values := (row{thread, metric, calls, subcalls, p.double(), p.double()}); p.err == nil {
				p.addRow(t, values)
			}
		}
	})
	p.each(func() {
		e := pick(p, p.eventAt, "an event")
		values := eventRow{thread: thread, count: float64(p.integer()), low: p.double(), high: p.double(), mean: p.double(), sumSquares: p.double()}
		if p.err == nil {
			p.addEvent(e, values)
		}
	})
	if p.err == nil {
		p.err = p.check()
	}
}
