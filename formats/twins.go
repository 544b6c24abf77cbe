package formats

import (
	"errors"
	"hash/maphash"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

// A likeness is what detection knows of a file. Asking every format takes milliseconds, and an archive
// of links or copies holds thousands of twins for next to nothing, so each likeness is judged once.
type likeness struct {
	head      uint64 // a hash
	size      int64
	extension string
	named     bool
}

var headSeed = maphash.MakeSeed()

func likenessOf(f *input.File) likeness {
	return likeness{maphash.Bytes(headSeed, f.Head), f.Size, input.Extension(f.Name), f.Named}
}

// A verdict is a file's format, or why it has none. An archive has neither.
type verdict struct {
	format *reader.Format
	err    error
}

// failure returns the error as that of a twin.
func (v verdict) failure(twin *input.File) error {
	why, ok := errors.AsType[*model.InputError](v.err)
	if !ok {
		return v.err
	}
	own := *why
	own.File = twin.Name
	return &own
}
