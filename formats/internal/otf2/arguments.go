package otf2

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

// Types of value. The later ones are references to other definitions.
const (
	typeUint8 = 1 + iota
	typeUint16
	typeUint32
	typeUint64
	typeInt8
	typeInt16
	typeInt32
	typeInt64
	typeFloat
	typeDouble
	typeString
	_
	_
	typeRegion
)

// arguments returns the number of the current event's set.
func (s *stream) arguments() int32 {
	if len(s.pending) == 0 {
		return 0
	}
	return s.builder.Arguments(s.pending...)
}

// annotate gives the current event's arguments to the span around it.
func (s *stream) annotate() {
	if len(s.pending) > 0 {
		s.track.Annotate(s.arguments())
	}
}

func (s *stream) addArgument(key, value string) {
	const most = 1024 // the format's own limit for one event
	if at := slices.IndexFunc(s.pending, func(a model.Attribute) bool { return a.Key == key }); at >= 0 {
		s.pending[at].Value = value
	} else if len(s.pending) < most {
		s.pending = append(s.pending, model.Attribute{Key: key, Value: value})
	}
}

func (s *stream) nameIn(names map[uint64]uint64, id uint64, noun string) string {
	if name, isDefined := names[id]; isDefined && s.strings[name] != "" {
		return s.strings[name]
	}
	return fmt.Sprint(noun, " ", id)
}

func (s *stream) readAttributes(r *cursor) {
	for count := r.number(); count > 0 && !r.failed; count-- {
		key := s.nameIn(s.attributes, s.global(mapAttribute, r.number()), "attribute")
		s.addArgument(key, s.readValue(r.byte(), r))
	}
}

func (s *stream) readParameter(kind byte, r *cursor) {
	key := s.nameIn(s.parameters, s.global(mapParameter, r.number()), "parameter")
	s.addArgument(key, s.readValue([]byte{typeString, typeInt64, typeUint64}[kind-parameterString], r))
}

func (s *stream) readValue(kind byte, r *cursor) string {
	switch kind {
	case typeUint8, typeUint16:
		return strconv.FormatUint(r.fixed(int(kind)), 10)
	case typeInt8:
		return strconv.Itoa(int(int8(r.byte())))
	case typeInt16:
		return strconv.Itoa(int(int16(r.fixed(2))))
	case typeInt32:
		return strconv.Itoa(int(int32(r.number())))
	case typeInt64:
		return strconv.FormatInt(int64(r.number()), 10)
	case typeUint32:
		return strconv.FormatUint(r.number()&math.MaxUint32, 10)
	case typeFloat:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(r.fixed(4)))), 'g', -1, 32)
	case typeDouble:
		return strconv.FormatFloat(math.Float64frombits(r.fixed(8)), 'g', -1, 64)
	case typeString:
		return s.strings[s.global(mapString, r.number())]
	case typeRegion:
		if region, isDefined := s.regions[s.global(mapRegion, r.number())]; isDefined {
			return s.strings[region.name]
		}
		return ""
	}
	return strconv.FormatUint(r.number(), 10)
}

// readCommand describes the run by the first process that says how it was started.
func (s *stream) readCommand(r *cursor) {
	words := []string{s.strings[s.global(mapString, r.number())]}
	if words[0] == "" || s.meta[model.MetaApplication] != "" {
		return
	}
	for _, id := range r.numbers(r.number()) {
		if len(words) < 256 {
			words = append(words, s.strings[s.global(mapString, id)])
		}
	}
	s.meta[model.MetaApplication], s.meta["executable.path"], s.meta["run.command"] = path.Base(words[0]), words[0], strings.Join(words, " ")
	if host := cmp.Or(s.meta[model.MetaHost], s.place.host); host != "" {
		s.meta[model.MetaHost] = host
	}
}

// transfers adds up the I/O of the innermost span.
type transfers struct {
	requested map[uint64]uint64 // sizes of blocking operations under way, by their matching id
	span      int64             // how many times a span had begun or ended at the last operation
	bytes     uint64
}

// readTransfer gives a blocking operation the size that it achieved, and any other the size that it asked for where it began.
func (s *stream) readTransfer(kind byte, r *cursor) {
	const modeFlush, flagNonBlocking = 2, 1
	t, bytes := &s.transfers, uint64(undefined)
	if r.number(); kind == ioBegin {
		mode, flags, requested, id := r.byte(), r.number(), r.number(), r.number()
		switch {
		case mode == modeFlush:
		case flags&flagNonBlocking != 0:
			bytes = requested
		default:
			t.requested[id] = requested
		}
	} else {
		achieved, id := r.number(), r.number()
		if requested, isBlocking := t.requested[id]; isBlocking {
			if delete(t.requested, id); achieved == undefined {
				achieved = requested
			}
			bytes = achieved
		}
	}
	if bytes > math.MaxInt64 {
		return
	}
	if span := s.counts[enter] + s.counts[leave] + s.counts[contextEnter] + s.counts[contextLeave]; span != t.span {
		t.span, t.bytes = span, 0
	}
	t.bytes += bytes
	s.addArgument(model.AttrBytes, strconv.FormatUint(t.bytes, 10))
}
