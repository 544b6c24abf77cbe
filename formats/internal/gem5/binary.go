package gem5

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const (
	magic      = "gem5"
	maxMessage = 1 << 20
)

// The numbers of a packet's fields, and the commands that keep their number in every version.
const (
	fieldTick, fieldCommand, fieldAddress, fieldSize, fieldPC = 1, 2, 3, 4, 7

	readRequest, writeRequest = 1, 4
)

var (
	errMessage = errors.New("not a protobuf message")
	cutOff     = input.Anomaly{Text: "skipped the last packet, which is cut off"}
)

// A message holds the low-numbered varint fields of a protobuf message, which are all that a packet has.
type message struct {
	values  [8]uint64
	present uint8
}

func (m *message) has(field int) bool { return m.present>>field&1 != 0 }

func (m *message) decode(data []byte) error {
	const varint, fixed64, delimited, fixed32 = 0, 1, 2, 5
	*m = message{}
	for len(data) > 0 {
		tag, n := binary.Uvarint(data)
		if n <= 0 {
			return errMessage
		}
		data = data[n:]
		var value, skip uint64
		switch n = 0; tag & 7 {
		case varint, delimited:
			if value, n = binary.Uvarint(data); n <= 0 {
				return errMessage
			}
			if field := tag >> 3; tag&7 == delimited {
				skip = value
			} else if field < uint64(len(m.values)) {
				m.values[field], m.present = value, m.present|1<<field
			}
		case fixed64:
			skip = 8
		case fixed32:
			skip = 4
		default:
			return errMessage
		}
		if skip > uint64(len(data)-n) {
			return errMessage
		}
		data = data[n+int(skip):]
	}
	return nil
}

// messages reads the values after the magic, each of which follows its length.
type messages struct {
	from   *bufio.Reader
	buffer []byte
	message
}

func newMessages(content io.Reader) (*messages, error) {
	m := &messages{from: bufio.NewReaderSize(content, 64<<10)}
	if _, err := m.from.Discard(len(magic)); err != nil {
		return nil, err
	}
	return m, m.next()
}

// next fails with io.EOF only between two messages.
func (m *messages) next() error {
	start, err := m.from.Peek(binary.MaxVarintLen64)
	if err != nil && (len(start) == 0 || !errors.Is(err, io.EOF)) {
		return err
	}
	length, n := binary.Uvarint(start)
	switch {
	case n == 0 && err != nil:
		return io.ErrUnexpectedEOF
	case n <= 0 || length > maxMessage:
		return errMessage
	}
	m.buffer = slices.Grow(m.buffer[:0], n+int(length))[:n+int(length)]
	if _, err := io.ReadFull(m.from, m.buffer); err != nil {
		return err
	}
	return m.decode(m.buffer[n:])
}

// isBinary looks past the magic, with which a log may start too, for the header's first field.
func isBinary(head []byte) bool {
	const objectTag = 1<<3 | 2
	rest, ok := bytes.CutPrefix(head, []byte(magic))
	_, n := binary.Uvarint(rest)
	if !ok || n <= 0 || n == len(rest) || rest[n] != objectTag {
		return false
	}
	_, err := newMessages(bytes.NewReader(head))
	return !errors.Is(err, errMessage)
}

func openBinary(f *input.File, head []byte) (*model.Accesses, error) {
	fields := packetFields
	sample, err := newMessages(bytes.NewReader(head))
	// The headers of gem5's other traces have a number where that of packets has its requesters' names.
	if err == nil && sample.has(4) {
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, File: f.Name,
			Cause: "it is a gem5 trace of instructions, not of packets", Remedy: "Record it with a MemTraceProbe.",
		}
	}
	for err == nil && sample.next() == nil {
		if sample.has(fieldPC) {
			fields |= model.FieldPC
		}
	}
	return scan.Stream(f, fields, func(content *input.Content, out *scan.Builder, notes *input.Notes) error {
		packets, err := newMessages(content)
		if errors.Is(err, errMessage) {
			return input.Damaged(f.Name, "header", "it cannot be decoded")
		} else if err != nil {
			return input.Fail(f.Name, err)
		}
		for number := int64(1); out.Err() == nil; number++ {
			switch err := packets.next(); {
			case err == nil && packets.isPacket():
				add(out, packets.access(), fields)
			case err == nil || errors.Is(err, errMessage):
				return input.Damaged(f.Name, input.Place("packet", number), "it cannot be decoded")
			case errors.Is(err, io.ErrUnexpectedEOF):
				notes.Add(cutOff, f.Name, "packet", number, nil)
				return nil
			case errors.Is(err, io.EOF):
				return nil
			default:
				return err
			}
		}
		return nil
	}), nil
}

func (m *message) isPacket() bool {
	return m.has(fieldTick) && m.has(fieldCommand) && m.has(fieldAddress) && m.has(fieldSize) && m.values[fieldSize] <= math.MaxInt32
}

func (m *message) access() scan.Access {
	a := scan.Access{Address: m.values[fieldAddress], Size: int32(m.values[fieldSize]), PC: m.values[fieldPC]}
	switch m.values[fieldCommand] {
	case readRequest:
		a.Op = model.OpRead
	case writeRequest:
		a.Op = model.OpWrite
	}
	return a
}
