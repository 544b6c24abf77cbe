// Package reportfile stores a report as versioned msgpack, and carries it in links.
//
// A report may come from a stranger. Decoding bounds the size and shape of the data before it
// allocates, and the result is only data: it holds no markup, code or chart options.
package reportfile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// MaxSize is the size of the largest report file that is read.
const MaxSize = 128 << 20

const (
	formatName = "perfloom-report"
	version    = 1
)

// Signature starts every version of the file: a map of three whose first entry is the format's name.
const Signature = "\x83\xa6format\xaf" + formatName

// Is reports whether a file that starts with head is a saved report.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(Signature)) }

type envelope struct {
	Format  string       `msgpack:"format"`
	Version int          `msgpack:"version"`
	Report  storedReport `msgpack:"report"`
}

// Encode returns the report as a file. Equal reports give equal bytes. [Check] it before keeping it.
func Encode(r *report.Report) ([]byte, error) {
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetSortMapKeys(true)
	encoder.UseCompactInts(true)
	err := encoder.Encode(envelope{formatName, version, storeReport(r)})
	return out.Bytes(), err
}

// Check fails if a file from [Encode] is past the limits of [Decode], and so would never open.
func Check(file []byte) error {
	if len(file) > MaxSize || checkShape(file) != nil {
		return fmt.Errorf("the report is too large to open again, with over %d MiB or %d million cells. Leave out rows or sections", MaxSize>>20, maxCells>>20)
	}
	return nil
}

// Decode reads a file of any released version. name is what messages call it.
func Decode(name string, data []byte) (*report.Report, error) {
	fail := func(problem model.Problem, cause, remedy string) (*report.Report, error) {
		return nil, &model.InputError{Problem: problem, File: name, Cause: cause, Remedy: remedy}
	}
	if !Is(data) {
		return fail(model.ProblemUnknown, "this is not a perfloom report", "")
	}
	if len(data) > MaxSize {
		return fail(model.ProblemTooLarge, fmt.Sprintf("the report is larger than %d MiB", MaxSize>>20), "Make it with fewer rows.")
	}
	if found := peekVersion(data); found > version {
		return fail(model.ProblemUnsupported, fmt.Sprintf("the report has format version %d, and this perfloom reads up to %d", found, version), "Update perfloom.")
	}
	r, err := decode(data)
	if err != nil {
		return fail(model.ProblemDamaged, "the report is damaged: "+err.Error(), "Ask for it again.")
	}
	return r, nil
}

func peekVersion(data []byte) int {
	decoder := msgpack.NewDecoder(bytes.NewReader(data[len(Signature):]))
	if key, err := decoder.DecodeString(); err != nil || key != "version" {
		return 0
	}
	found, _ := decoder.DecodeInt() // damage is reported by the full decoding
	return found
}

func decode(data []byte) (*report.Report, error) {
	if err := checkShape(data); err != nil {
		return nil, err
	}
	var file envelope
	decoder := msgpack.NewDecoder(bytes.NewReader(data))
	decoder.UseLooseInterfaceDecoding(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, err
	}
	if file.Version != version {
		return nil, errors.New("it has no valid version")
	}
	return file.Report.load()
}
