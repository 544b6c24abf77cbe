package chrome

import "encoding/binary"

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
