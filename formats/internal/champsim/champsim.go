// Package champsim reads the instruction traces of the ChampSim simulator.
//
// A file has no header, only records of one size: an instruction's address, two branch flags,
// registers, and slots for the addresses that it stores to and loads from.
package champsim

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/memtrace"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// The formats of the usual 64-byte records, and of CloudSuite's 96-byte ones.
var (
	Format     = layout{size: 64, stores: 16, loads: 32}.format("champsim")
	CloudSuite = layout{size: 96, stores: 24, loads: 56}.format("champsim-cloudsuite")
)

// A layout gives a record's size and where its slots start. Four slots for loads follow those for stores.
type layout struct{ size, stores, loads int }

const slot, loadSlots = 8, 4

var (
	oddRecord = input.Anomaly{Noun: "record", Text: "read {} with impossible branch flags: the file may be damaged, or have records of the other size"}
	cutOff    = input.Anomaly{Text: "skipped the last record, which is cut off"}
)

func (l layout) format(name string) reader.Format {
	return memtrace.Tool{
		Name: name, Detect: l.detect, Open: l.open,
		Remedy: "Use --input-format champsim for records of 64 bytes, and champsim-cloudsuite for those of 96.",
	}.Format()
}

func hasValidFlags(record []byte) bool { return record[8] <= 1 && record[9] <= 1 }

// detect looks for a running program: instructions that mostly follow one another. With the wrong
// size of record, empty slots land where instructions should be.
func (l layout) detect(head []byte) bool {
	const fewest, nearby = 3, 256
	var records, valid, near int
	var last uint64
	for ; len(head) >= l.size; head = head[l.size:] {
		pc := binary.LittleEndian.Uint64(head)
		if records++; pc >= nearby && hasValidFlags(head) {
			valid++
		}
		if pc != last && pc-last+nearby <= 2*nearby {
			near++
		}
		last = pc
	}
	return records >= fewest && 20*valid >= 19*records && 3*near >= records
}

func (l layout) open(f *input.File, _ []byte) (*model.Accesses, error) {
	return scan.Stream(f, model.FieldAddress|model.FieldOp|model.FieldPC, func(content *input.Content, out *scan.Builder, notes *input.Notes) error {
		records, record := bufio.NewReaderSize(content, 64<<10), make([]byte, l.size)
		for number := int64(1); out.Err() == nil; number++ {
			switch _, err := io.ReadFull(records, record); {
			case errors.Is(err, io.ErrUnexpectedEOF):
				notes.Add(cutOff, f.Name, "record", number, nil)
				return nil
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case !hasValidFlags(record):
				notes.Add(oddRecord, f.Name, "record", number, nil)
			}
			pc := binary.LittleEndian.Uint64(record)
			addSlots(out, record[l.loads:l.loads+loadSlots*slot], pc, model.OpRead)
			addSlots(out, record[l.stores:l.loads], pc, model.OpWrite)
		}
		return nil
	}), nil
}

func addSlots(out *scan.Builder, slots []byte, pc uint64, op model.Op) {
	for ; len(slots) >= slot; slots = slots[slot:] {
		if address := binary.LittleEndian.Uint64(slots); address != 0 {
			out.Add(scan.Access{Address: address, PC: pc, Op: op})
		}
	}
}
