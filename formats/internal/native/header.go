// Package native holds what perfloom's own Parquet and msgpack files share: the versioned header,
// the columns that a trial or table becomes, and compression.
package native

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// Version is the newest version that is read, and the one that is written. Readers ignore header
// keys that they do not know, so it rises only when an older reader would get a file wrong.
const Version = 1

// Kind says what a file's rows are.
type Kind string

// The kinds of file.
const (
	KindAccesses   Kind = "accesses"
	KindPageCounts Kind = "page-counts"
	KindTable      Kind = "table"
	KindProfile    Kind = "profile"
	KindTimeline   Kind = "timeline"
	KindSeries     Kind = "series"
)

// A Header is everything in a file but its rows and its [Annex]. To store another small part of a trial, add a field
// here, and a line each to headerOf and Apply.
type Header struct {
	Version     int               `msgpack:"version"`
	Kind        Kind              `msgpack:"kind"`
	Meta        map[string]string `msgpack:"metadata,omitempty"`
	ThreadNodes [][2]int32        `msgpack:"thread_nodes,omitempty"` // thread and node, by thread
	Objects     *Packed           `msgpack:"objects,omitempty"`
	Code        *Packed           `msgpack:"code,omitempty"`
	Profile     *Outline          `msgpack:"profile,omitempty"`
	Annex       int64             `msgpack:"annex,omitempty"`  // its length in bytes
	Absent      []string          `msgpack:"absent,omitempty"` // columns that have no values and are not read

	// What DecodeHeader made of Objects and Code.
	objects []model.Object
	code    map[uint64]model.SourceLine
}

// DecodeHeader reads a header and refuses one that is too new.
func DecodeHeader(f *input.File, encoded []byte) (*Header, error) {
	file := f.Name
	// The version is read alone, since a later one may give the other keys new types.
	var stamp struct {
		Version int `msgpack:"version"`
	}
	if err := Unmarshal(encoded, &stamp); err != nil || stamp.Version < 1 {
		return nil, input.Damaged(file, "header", "it has no valid version")
	}
	if stamp.Version > Version {
		return nil, tooNew(file, fmt.Sprintf("it has format version %d, and this one reads up to version %d", stamp.Version, Version))
	}
	var h Header
	if err := Unmarshal(encoded, &h); err != nil {
		return nil, input.Damaged(file, "header", "it cannot be decoded")
	}
	if !slices.Contains([]Kind{KindAccesses, KindPageCounts, KindTable, KindProfile, KindTimeline, KindSeries}, h.Kind) {
		return nil, tooNew(file, "it holds data of the kind "+input.Quote(string(h.Kind))+", which this one does not know")
	}
	if h.Kind == KindProfile && h.Profile == nil {
		return nil, input.Damaged(file, "header", "it does not describe its profile")
	}
	if h.Annex < 0 || h.Annex == 0 && (h.Kind == KindTimeline || h.Kind == KindSeries) {
		return nil, input.Damaged(file, "header", "it does not describe its annex")
	}
	for _, pair := range h.ThreadNodes {
		if pair[0] < 0 || pair[1] < 0 {
			return nil, input.Damaged(file, "header", "a thread or node number is negative")
		}
	}
	err := f.Reserve(h.Objects.memory() + h.Code.memory())
	if err != nil {
		return nil, err
	}
	if h.objects, err = unpackObjects(h.Objects); err != nil {
		return nil, input.Damaged(file, "header", "in the table of objects, "+err.Error())
	}
	if h.code, err = unpackCode(h.Code); err != nil {
		return nil, input.Damaged(file, "header", "in the table of source lines, "+err.Error())
	}
	h.Objects, h.Code = nil, nil
	return &h, nil
}

func tooNew(file, detail string) error {
	return &model.InputError{
		Problem: model.ProblemUnsupported, File: file,
		Cause: "the file was written by a newer perfloom: " + detail, Remedy: "Update perfloom to open it.",
	}
}

// Apply gives a trial what the header holds.
func (h *Header) Apply(t *model.Trial) {
	t.Meta = h.Meta
	if t.Accesses == nil {
		return
	}
	t.Accesses.Objects, t.Accesses.Code = h.objects, h.code
	if len(h.ThreadNodes) > 0 {
		t.Accesses.ThreadNodes = map[int32]int32{}
		for _, pair := range h.ThreadNodes {
			t.Accesses.ThreadNodes[pair[0]] = pair[1]
		}
	}
}

// Marshal encodes a value as msgpack, always to the same bytes.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetSortMapKeys(true)
	encoder.UseCompactInts(true)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// Unmarshal decodes msgpack from a stranger. The library trusts lengths and recurses without
// limit, so the structure is walked first.
func Unmarshal(encoded []byte, value any) error {
	budget := 1 << 22
	if err := walk(msgpack.NewDecoder(bytes.NewReader(encoded)), 0, &budget); err != nil {
		return err
	}
	return msgpack.Unmarshal(encoded, value)
}

func walk(d *msgpack.Decoder, depth int, budget *int) error {
	const maxDepth = 32
	code, err := d.PeekCode()
	if err != nil {
		return err
	}
	var items int
	switch {
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		items, err = d.DecodeArrayLen()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		items, err = d.DecodeMapLen()
		items *= 2
	default:
		return d.Skip()
	}
	if *budget -= items; depth > maxDepth || *budget < 0 {
		return errors.New("msgpack value is too deep or too long")
	}
	for ; items > 0 && err == nil; items-- {
		err = walk(d, depth+1, budget)
	}
	return err
}
