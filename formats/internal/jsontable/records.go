package jsontable

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// A document is a file of records: an array of them, or one after another.
type document struct {
	*input.File
	isArray bool
	isLines bool // a record per line, so that a bad one can be skipped
}

const remedy = "A JSON table is an array of flat objects, or one such object per line."

func notTable(file, why string) error {
	return &model.InputError{
		Problem: model.ProblemUnknown, File: file, Cause: "it is JSON, but not a table: " + why,
		Remedy: remedy,
	}
}

// tooLarge is for JSON that is more likely something else than a large table, and so is junk in a folder.
func (d *document) tooLarge(cause string) error {
	if !d.Named {
		return notTable(d.Name, cause)
	}
	return input.TooLarge(d.Name, "", cause, remedy)
}

// inspect tells the kind of document from its first bytes.
func (d *document) inspect(ctx context.Context) error {
	head, err := d.Sniff(ctx)
	if err != nil {
		return err
	}
	text := skipSpace(scan.Head(head))
	d.isArray = bytes.HasPrefix(text, []byte("["))
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		_, d.isLines = splitObject(nil, text[:end])
	}
	return nil
}

// each passes on the members of every record, with its first line.
func (d *document) each(ctx context.Context, notes *input.Notes, visit func(line int64, members []member) error) error {
	content, err := d.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	if !d.isLines {
		return d.eachValue(bufio.NewReaderSize(scan.Decode(content), 64<<10), visit)
	}
	var members []member
	lines := scan.NewLines(d.Name, content)
	for {
		text, ok := lines.Next()
		if !ok {
			return lines.Err()
		}
		switch members, ok = splitObject(members[:0], text); {
		case ok:
			if err := visit(lines.Number, members); err != nil {
				return err
			}
		case len(skipSpace(text)) == 0:
		case lines.Unterminated:
			notes.Add(scan.CutOff, d.Name, "line", lines.Number, text)
		default:
			notes.Add(input.Anomaly{Noun: "line", Text: "skipped {} without a valid JSON object"}, d.Name, "line", lines.Number, text)
		}
	}
}

func (d *document) eachValue(r *bufio.Reader, visit func(int64, []member) error) error {
	var text []byte
	var members []member
	opened, closed := false, false
	for line, records := int64(1), 0; ; {
		b, err := r.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && opened && !closed:
			return input.Truncated(d.Name, input.Place("line", line), "the JSON array is never closed")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case b == '\n':
			line++
		case b <= ' ' || b == ',':
		case b == '[' && d.isArray && !opened:
			opened = true
		case b == ']' && opened && !closed:
			closed = true
		case b == '{' && !closed:
			if text, err = d.readObject(r, append(text[:0], b), line); err != nil {
				return err
			}
			var ok bool
			if members, ok = splitObject(members[:0], text); !ok {
				return input.Damaged(d.Name, input.Place("line", line), "the object that starts here is not valid JSON")
			}
			if err := visit(line, members); err != nil {
				return err
			}
			line, records = line+int64(bytes.Count(text, []byte("\n"))), records+1
		case records == 0:
			return notTable(d.Name, "its values are not objects")
		default:
			return input.Damaged(d.Name, input.Place("line", line), input.Quote(string(b))+" stands where a JSON object should start or the file should end")
		}
	}
}

// readObject appends the rest of an object to its opening brace.
func (d *document) readObject(r *bufio.Reader, text []byte, line int64) ([]byte, error) {
	n := nesting{depth: 1}
	for len(text) <= scan.MaxLine {
		if _, err := r.Peek(1); errors.Is(err, io.EOF) {
			return nil, input.Truncated(d.Name, input.Place("line", line), "the JSON object that starts here is never closed")
		} else if err != nil {
			return nil, err
		}
		piece, _ := r.Peek(r.Buffered()) // neither this nor Discard can fail on buffered bytes
		end := n.end(piece)
		if end >= 0 {
			piece = piece[:end]
		}
		text = append(text, piece...)
		if _, _ = r.Discard(len(piece)); end >= 0 {
			return text, nil
		}
	}
	return nil, d.tooLarge("it has an object of over " + input.Size(scan.MaxLine))
}
