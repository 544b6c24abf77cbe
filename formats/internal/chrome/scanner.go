package chrome

import (
	"errors"
	"io"

	"github.com/perfloom/perfloom/formats/internal/input"
)

// maxValue bounds one event, or one value beside the events.
const maxValue = 256 << 20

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
	afford   func(bytes int64) error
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
		if err := s.afford(4 * int64(len(rest))); err != nil { // the value is copied again when it is decoded
			return err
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
