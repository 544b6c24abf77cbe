package benchmarks

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsondoc"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// IsObjectWith reports whether a file starts as a JSON object, and has all of the keys near its start.
func IsObjectWith(f *input.File, keys ...string) bool {
	head := bytes.TrimSpace(scan.Head(f.Head))
	for _, key := range keys {
		if !bytes.Contains(head, []byte(`"`+key+`"`)) {
			return false
		}
	}
	return bytes.HasPrefix(head, []byte("{"))
}

// stringOrNonNumber matches strings too, so that what is within them is passed over.
var stringOrNonNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\b(?:NaN|nan|Infinity|inf)\b`)

// ReadJSON decodes a whole file. A bare NaN or Infinity, which Google Benchmark writes, reads as null.
func ReadJSON(ctx context.Context, f *input.File, into any) error {
	text, err := jsondoc.Read(ctx, f)
	if err != nil {
		return err
	}
	if !json.Valid([]byte(text)) {
		text = stringOrNonNumber.ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == '"' {
				return match
			}
			return "null"
		})
	}
	return jsondoc.Decode(f.Name, 1, text, into)
}
