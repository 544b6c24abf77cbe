package chrome

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/perfloom/perfloom/formats/internal/input"
)

// maxValue bounds one event, or one value beside the events.
const maxValue = 256 << 20

// A field is a key of an event that is read.
type field uint8

const (
	fieldOther field = iota
	fieldPhase
	fieldName
	fieldCategory
	fieldPID
	fieldTID
	fieldTime
	fieldDuration
	fieldThreadDuration
	fieldArguments
	fieldID
	fieldID2
	fieldScope
	fieldBinding
	fieldBindID
	fieldFlowIn
	fieldFlowOut
	fieldOwn // what an export adds to an event
	fieldCount
)

func fieldOf(key []byte) field {
	switch string(key) {
	case "ph":
		return fieldPhase
	case "name":
		return fieldName
	case "cat":
		return fieldCategory
	case "pid":
		return fieldPID
	case "tid":
		return fieldTID
	case "ts":
		return fieldTime
	case "dur":
		return fieldDuration
	case "tdur":
		return fieldThreadDuration
	case "args":
		return fieldArguments
	case "id":
		return fieldID
	case "id2":
		return fieldID2
	case "scope":
		return fieldScope
	case "bp":
		return fieldBinding
	case "bind_id":
		return fieldBindID
	case "flow_in":
		return fieldFlowIn
	case "flow_out":
		return fieldFlowOut
	case ownKey:
		return fieldOwn
	}
	return fieldOther
}

// shortKeys finds the common keys by a hash of their first two letters. Each word includes the closing quote.
var shortKeys = func() (keys [256]struct {
	word, mask uint64
	length     int
	field      field
},
) {
	for _, key := range []string{"ph", "name", "cat", "pid", "tid", "ts", "dur", "args"} {
		word := binary.LittleEndian.Uint64(append([]byte(key+`"`), make([]byte, 8)...))
		k := &keys[byte(word+word>>8<<3)]
		k.word, k.mask, k.length, k.field = word, 1<<(8*len(key)+8)-1, len(key), fieldOf([]byte(key))
	}
	return keys
}()

// shortKey returns fieldOther unless a common key starts at i.
func shortKey(b []byte, i int) (f field, end int) {
	if i+8 <= len(b) {
		word := binary.LittleEndian.Uint64(b[i:])
		if k := &shortKeys[byte(word+word>>8<<3)]; word&k.mask == k.word {
			return k.field, i + k.length
		}
	}
	return fieldOther, i
}

// An event says where its values lie in the scanner's buffer, and is valid until the next.
// Strings are without their quotes, so that "12" and 12 are the same.
type event struct {
	buffer []byte
	values [fieldCount]struct{ start, end int32 }
}

func (e *event) get(f field) []byte { return e.buffer[e.values[f].start:e.values[f].end] }

// parse reads the object that starts at i. If it fails, it returns the place, which is len(b) if the text ran out.
func (e *event) parse(b []byte, i int) (next int, ok bool) {
	clear(e.values[:])
	for i++; ; {
		if i = skipSeparators(b, i); i >= len(b) {
			return len(b), false
		}
		if b[i] != '"' {
			if b[i] == '}' {
				return i + 1, true
			}
			return i, false
		}
		f, keyEnd := shortKey(b, i+1)
		if f == fieldOther {
			keyEnd = closingQuote(b, i+1)
			f = fieldOf(b[i+1 : keyEnd])
		}
		colon := skipSpace(b, keyEnd+1)
		start := skipSpace(b, colon+1)
		if start >= len(b) {
			return len(b), false
		}
		if b[colon] != ':' {
			return colon, false
		}
		var end int
		switch c := b[start]; {
		case c == '"':
			start++
			end = closingQuote(b, start)
			i = end + 1
		case c|0x20 == '{':
			end = nestedEnd(b, start)
			i = end
		default:
			if i = wordEnd(b, start); i == start {
				return i, false
			}
			if end = i; c == 'n' { // null or nan
				end = start
			}
		}
		e.values[f].start, e.values[f].end = int32(start), int32(end)
	}
}

var errCutOff = errors.New("the text ends within a value")

// A scanner walks a trace's JSON. When a value runs past its buffer, it reads on and parses that value again.
type scanner struct {
	file    string
	from    io.Reader
	buffer  []byte
	at      int
	passed  int64 // bytes before the buffer
	isAtEnd bool

	event    event
	onEvent  func(*event)
	onMember func(key string, value []byte) error // for what stands beside the events
	onRefill func() error
	afford   func(bytes int64) error // may be nil
}

func (s *scanner) refill() error {
	if s.isAtEnd {
		return errCutOff
	}
	rest := s.buffer[s.at:]
	if len(rest) >= maxValue {
		return input.TooLarge(s.file, s.place(s.at), "a single value is over "+input.Size(maxValue), "")
	}
	if len(rest) == cap(s.buffer) {
		if s.afford != nil {
			if err := s.afford(4 * int64(len(rest))); err != nil { // the value is copied again when it is decoded
				return err
			}
		}
		s.buffer = make([]byte, 0, 2*len(rest))
	}
	s.buffer, s.passed, s.at = append(s.buffer[:0], rest...), s.passed+int64(s.at), 0
	for len(s.buffer) < cap(s.buffer) && !s.isAtEnd {
		n, err := s.from.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		if s.buffer, s.isAtEnd = s.buffer[:len(s.buffer)+n], errors.Is(err, io.EOF); err != nil && !s.isAtEnd {
			return err
		}
	}
	s.event.buffer = s.buffer
	return s.onRefill()
}

func (s *scanner) place(at int) string { return input.Place("byte", s.passed+int64(at)+1) }

func (s *scanner) unexpected(at int) error {
	return input.Damaged(s.file, s.place(at), "it is not JSON at "+input.Quote(string(s.buffer[at:min(len(s.buffer), at+20)])))
}

// peek moves to the start of the next thing. It returns 0 at the end of the text.
func (s *scanner) peek() (byte, error) {
	for {
		if s.at = skipSeparators(s.buffer, s.at); s.at < len(s.buffer) {
			return s.buffer[s.at], nil
		}
		if s.isAtEnd {
			return 0, nil
		}
		if err := s.refill(); err != nil {
			return 0, err
		}
	}
}

func (s *scanner) value() ([]byte, error) {
	if _, err := s.peek(); err != nil {
		return nil, err
	}
	for {
		start, end := s.at, valueEnd(s.buffer, s.at)
		if end < len(s.buffer) {
			if s.at = end; end == start {
				return nil, s.unexpected(start)
			}
			return s.buffer[start:end], nil
		}
		if err := s.refill(); err != nil {
			return nil, err
		}
	}
}

// run reads lists and objects until the text ends, so that traces joined with cat are one.
// isBare is for events that stand in no list. It reports whether the last bracket was missing.
func (s *scanner) run(isBare bool) (isUnclosed bool, err error) {
	if isBare {
		_, err = s.events()
		return false, err
	}
	for !isUnclosed && err == nil {
		var c byte
		switch c, err = s.peek(); c {
		case 0:
			return false, err
		case '[':
			s.at++
			isUnclosed, err = s.events()
		case '{':
			s.at++
			isUnclosed, err = s.members()
		default:
			err = s.unexpected(s.at)
		}
	}
	return isUnclosed, err
}

func (s *scanner) events() (isUnclosed bool, err error) {
	for {
		c, err := s.peek()
		switch c {
		case '{':
			if next, ok := s.event.parse(s.buffer, s.at); ok {
				s.at = next
				s.onEvent(&s.event)
			} else if next < len(s.buffer) {
				err = s.unexpected(next)
			} else {
				err = s.refill()
			}
		case 0:
			return true, err
		case ']':
			s.at++
			return false, nil
		case '[': // an unclosed list with another appended
			s.at++
		case 'n':
			_, err = s.value()
			s.onEvent(&event{})
		default:
			err = s.unexpected(s.at)
		}
		if err != nil {
			return false, err
		}
	}
}

func (s *scanner) members() (isUnclosed bool, err error) {
	for !isUnclosed && err == nil {
		var c byte
		switch c, err = s.peek(); c {
		case 0:
			return true, err
		case '}':
			s.at++
			return false, nil
		case '"':
			isUnclosed, err = s.member()
		default:
			err = s.unexpected(s.at)
		}
	}
	return isUnclosed, err
}

func (s *scanner) member() (isUnclosed bool, err error) {
	value, err := s.value()
	if err != nil {
		return false, err
	}
	key := string(unquoted(value))
	c, err := s.peek()
	if err != nil || c == 0 {
		return true, err
	}
	if c != ':' {
		return false, s.unexpected(s.at)
	}
	s.at++
	if c, err = s.peek(); err != nil {
		return false, err
	}
	if key == "traceEvents" && c == '[' {
		s.at++
		return s.events()
	}
	if value, err = s.value(); err != nil {
		return false, err
	}
	return false, s.onMember(key, unquoted(value))
}
