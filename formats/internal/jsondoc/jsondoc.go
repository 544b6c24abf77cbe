// Package jsondoc reads JSON documents that are decoded in one piece.
package jsondoc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const maxDocument = 256 << 20

// Read returns a file's text, as UTF-8.
func Read(ctx context.Context, f *input.File) (string, error) {
	content, fits, err := f.Whole(ctx, maxDocument)
	if err != nil {
		return "", err
	}
	if !fits {
		return "", input.TooLarge(f.Name, "", "the JSON document is larger than "+input.Size(maxDocument), "")
	}
	if err := Afford(f, content); err != nil {
		return "", err
	}
	text, err := io.ReadAll(scan.Decode(bytes.NewReader(content)))
	return scan.UTF8(text), input.Fail(f.Name, err)
}

// Afford fails if a file is too small for what its JSON would take in memory, since decoding cannot be stopped.
func Afford(f *input.File, text []byte) error {
	const bytesPerValue, bytesPerObject = 32, 256
	values, objects := bytes.Count(text, []byte(",")), bytes.Count(text, []byte("{"))
	return f.Reserve(4*int64(len(text)) + int64(values)*bytesPerValue + int64(objects)*bytesPerObject)
}

// Decode decodes text that starts at a line of a file.
func Decode(file string, line int64, text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	place := func(offset int64) string {
		return input.Place("line", line+int64(strings.Count(text[:min(int(offset), len(text))], "\n")))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return input.Damaged(file, place(wrong.Offset), "a value of the wrong kind stands at "+input.Quote(wrong.Field))
	}
	broken, isBroken := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil:
		return nil
	case !isBroken:
		return input.Damaged(file, place(0), "the JSON is not valid")
	case strings.Contains(broken.Error(), "unexpected end"):
		return input.Truncated(file, place(broken.Offset), "the JSON stops before its end")
	}
	return input.Damaged(file, place(broken.Offset), "the JSON is not valid: "+input.Quote(broken.Error()))
}
