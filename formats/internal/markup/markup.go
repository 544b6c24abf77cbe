// Package markup reads the tags of text that only resembles XML. TAU writes several roots with NUL bytes
// between them and IPM escapes nothing, and encoding/xml refuses both.
package markup

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const maxElement = 64 << 20

// A Scanner steps from tag to tag, and does not check that they nest.
type Scanner struct {
	file       string
	from       *bufio.Reader
	tag, text  []byte
	name       []byte
	attributes []byte
	newlines   int64
	err        error
}

// NewScanner reads text in any encoding that [scan.Decode] knows. The file's name is for errors.
func NewScanner(file string, from io.Reader) *Scanner {
	return &Scanner{file: file, from: bufio.NewReaderSize(scan.Decode(from), 32<<10)}
}

// Line returns the number of the line that has been reached.
func (s *Scanner) Line() int64 { return s.newlines + 1 }

// Err returns what stopped the scanner, or nil if it was the end of the text.
func (s *Scanner) Err() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// through appends the text up to and including the next delimiter.
func (s *Scanner) through(to *[]byte, delimiter byte) bool {
	for s.err == nil {
		part, err := s.from.ReadSlice(delimiter)
		*to = append(*to, part...)
		s.newlines += int64(bytes.Count(part, []byte{'\n'}))
		switch {
		case len(*to) > maxElement:
			s.err = input.TooLarge(s.file, input.Place("line", s.Line()), "an element is longer than "+input.Size(maxElement), "")
		case err == nil:
			return true
		case !errors.Is(err, bufio.ErrBufferFull):
			s.err = err
		}
	}
	return false
}

// Next moves to the next tag, or returns false at the end or on an error.
func (s *Scanner) Next() bool {
	s.text, s.tag = s.text[:0], s.tag[:0]
	if !s.through(&s.text, '<') {
		return false
	}
	for quotes, counted := 0, 0; ; counted = len(s.tag) {
		if !s.through(&s.tag, '>') {
			return false
		}
		quotes += bytes.Count(s.tag[counted:], []byte{'"'})
		if bytes.HasPrefix(s.tag, []byte("!--")) {
			if bytes.HasSuffix(s.tag, []byte("-->")) {
				break
			}
		} else if quotes%2 == 0 || s.atLineEnd() { // a stray quote must not swallow the file
			break
		}
	}
	s.name, s.attributes = s.tag[:len(s.tag)-1], nil
	if i := bytes.IndexAny(s.name, " \t\r\n"); i >= 0 {
		s.name, s.attributes = s.name[:i], s.name[i:]
	}
	s.name = bytes.TrimSuffix(s.name, []byte{'/'})
	return true
}

func (s *Scanner) atLineEnd() bool {
	next, err := s.from.Peek(1)
	s.err = err
	return err != nil || next[0] == '\n' || next[0] == '\r'
}

// Name returns the tag's name, which starts with a slash if it closes an element. It is valid until Next.
func (s *Scanner) Name() []byte { return s.name }

// IsEmpty reports whether the tag closes itself.
func (s *Scanner) IsEmpty() bool { return bytes.HasSuffix(s.tag, []byte("/>")) }

// Attribute returns a value as it is written, or nil. It is valid until Next.
func (s *Scanner) Attribute(name string) []byte {
	for rest := s.attributes; ; {
		key, after, _ := bytes.Cut(rest, []byte{'='})
		if after = scan.Trim(after); len(after) == 0 {
			return nil
		}
		var value []byte
		value, rest, _ = bytes.Cut(after[1:], after[:1])
		if string(bytes.TrimSpace(key)) == name {
			return value
		}
	}
}

// Content returns all that lies before the tag's closing tag, valid until Next, and whether that was found.
func (s *Scanner) Content() ([]byte, bool) {
	s.text = s.text[:0]
	if s.IsEmpty() {
		return nil, true
	}
	for s.through(&s.text, '>') {
		if body, ok := bytes.CutSuffix(s.text[:len(s.text)-1], s.name); ok && bytes.HasSuffix(body, []byte("</")) {
			return body[:len(body)-2], true
		}
	}
	return s.text, false
}

// Text returns the content as a trimmed string.
func (s *Scanner) Text() string {
	content, _ := s.Content()
	return Unescape(content)
}

// Unescape undoes entities and CDATA sections, and trims. An ampersand that starts no XML entity stays.
func Unescape(raw []byte) string {
	var out strings.Builder
	for rest := scan.UTF8(raw); rest != ""; {
		var plain, literal string
		plain, rest, _ = strings.Cut(rest, "<![CDATA[")
		literal, rest, _ = strings.Cut(rest, "]]>")
		if strings.Contains(plain, "&") {
			plain = entity.ReplaceAllStringFunc(plain, html.UnescapeString)
		}
		out.WriteString(plain + literal)
	}
	return strings.TrimSpace(out.String())
}

var entity = regexp.MustCompile(`&(lt|gt|amp|quot|apos|#\d+|#x[0-9a-fA-F]+);`)
