package native

import (
	"encoding/binary"
	"errors"
)

const (
	// MaxPackedRows bounds a trace's objects, and its instructions with a source line.
	MaxPackedRows = 1 << 23
	// maxPackedBytes leaves room for both tables, in base64, in a Parquet footer.
	maxPackedBytes = 40 << 20
)

var errPacked = errors.New("its values are cut short or out of range")

// A Packed is a table inside a header. A msgpack value per cell would make a million heap blocks
// slow to open and too long for a footer.
//
// Block unpacks to the strings, each after its length, and then column after column. A value is
// stored as the signed varint of its difference from the one above, modulo 2^64.
type Packed struct {
	Rows     int    `msgpack:"rows"`
	Strings  int    `msgpack:"strings"`
	Unpacked int    `msgpack:"unpacked"`
	Block    []byte `msgpack:"block"` // zstd
}

// memory estimates what unpacking takes. The table may be nil, and counts that are impossible are left for unpack to refuse.
func (p *Packed) memory() int64 {
	const bytesPerRow = 96
	if p == nil || p.Rows < 0 || p.Rows > MaxPackedRows || p.Unpacked < p.Rows || p.Unpacked > MaxBlock {
		return 0
	}
	return int64(p.Rows)*bytesPerRow + 2*int64(p.Unpacked)
}

type packer struct {
	rows          int
	index         map[string]uint64
	texts, values []byte
}

func newPacker(rows int) *packer { return &packer{rows: rows, index: map[string]uint64{}} }

func (p *packer) numbers(value func(row int) uint64) {
	var last uint64
	for row := range p.rows {
		next := value(row)
		p.values, last = binary.AppendVarint(p.values, int64(next-last)), next
	}
}

func (p *packer) strings(value func(row int) string) {
	p.numbers(func(row int) uint64 {
		text := value(row)
		i, ok := p.index[text]
		if !ok {
			i = uint64(len(p.index))
			p.index[text] = i
			p.texts = append(binary.AppendUvarint(p.texts, uint64(len(text))), text...)
		}
		return i
	})
}

func (p *packer) finish() *Packed {
	return &Packed{Rows: p.rows, Strings: len(p.index), Unpacked: len(p.texts) + len(p.values), Block: Zstd.Pack(append(p.texts, p.values...))}
}

// An unpacker reads columns in the order in which they were packed. Its first failure sticks.
type unpacker struct {
	rows  int
	texts []string
	rest  []byte
	err   error
}

func (p *Packed) unpack(columns int) (*unpacker, error) {
	if p.Rows < 0 || p.Rows > MaxPackedRows || p.Strings < 0 || p.Strings > 2*p.Rows || p.Unpacked < p.Rows*columns+p.Strings {
		return nil, errors.New("its counts are impossible")
	}
	rest, err := Zstd.Unpack(nil, p.Block, p.Unpacked)
	if err != nil {
		return nil, err
	}
	texts := make([]string, p.Strings)
	for i := range texts {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > uint64(len(rest)-n) {
			return nil, errPacked
		}
		texts[i], rest = string(rest[n:n+int(length)]), rest[n+int(length):]
	}
	return &unpacker{rows: p.Rows, texts: texts, rest: rest}, nil
}

// numbers passes each row's value to set, which reports whether it is valid.
func (u *unpacker) numbers(set func(row int, value uint64) bool) {
	var value uint64
	for row := 0; row < u.rows && u.err == nil; row++ {
		step, n := binary.Varint(u.rest)
		if value += uint64(step); n <= 0 || !set(row, value) {
			u.err = errPacked
			return
		}
		u.rest = u.rest[n:]
	}
}

func (u *unpacker) strings(field func(row int) *string) {
	u.numbers(func(row int, i uint64) bool {
		if i >= uint64(len(u.texts)) {
			return false
		}
		*field(row) = u.texts[i]
		return true
	})
}
