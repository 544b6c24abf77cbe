package counters

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// A Line is a line of a file, without padding and colour codes.
type Line struct {
	File, Text string
	Number     int64
	IsLast     bool    // it has no ending, and so may have been cut off
	Done       float64 // the share of the file that has been read
}

// Damaged returns an error that points at the line. People type these files, so copying one again is no remedy.
func (l Line) Damaged(cause string) *model.InputError {
	return &model.InputError{Problem: model.ProblemDamaged, File: l.File, Place: input.Place("line", l.Number), Cause: cause}
}

// Note counts the line as an anomaly.
func (l Line) Note(notes *input.Notes, a input.Anomaly) {
	notes.Add(a, l.File, "line", l.Number, []byte(l.Text))
}

var maxLines = input.ByPlatform(50_000_000, 5_000_000)

// bytesPerLine is about what a line of a report takes in memory, at the peak.
const bytesPerLine = 600

// Open is for a report that is held in memory whole. It counts the lines first, so that one
// past the limit is refused before it fills the memory.
func Open(ctx context.Context, f *input.File) (*input.Content, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	buffer := make([]byte, 32<<10)
	for n, lines := 0, int64(0); err == nil; { // the reader will meet any damage again, and knows what can be saved
		n, err = content.Read(buffer)
		if lines += int64(bytes.Count(buffer[:n], []byte{'\n'})); lines > maxLines {
			return nil, input.TooLargeHere(f.Name, "it has over "+input.Count(maxLines, "line"), "Split it, or keep fewer lines.")
		}
		if err := f.Grow(input.Decoding, lines*bytesPerLine); err != nil {
			return nil, err
		}
	}
	if why, ok := errors.AsType[*model.InputError](err); ok && why.Problem == model.ProblemTooLarge {
		return nil, err
	}
	again, err := f.Open(ctx)
	if err == nil {
		again.ExpectCopy()
	}
	return again, err
}

// EachLine visits the lines that are not blank, until the first error.
func EachLine(ctx context.Context, f *input.File, visit func(Line) error) error {
	content, err := Open(ctx, f)
	if err != nil {
		return err
	}
	defer content.Close()
	lines := scan.NewLines(f.Name, content)
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		if text := tidy(line); text != "" {
			if err := visit(Line{f.Name, text, lines.Number, lines.Unterminated, content.Done()}); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

// HeadLines returns the first lines as [EachLine] gives them.
func HeadLines(f *input.File) []string {
	var texts []string
	for _, line := range scan.Sample(f.Head) {
		if text := tidy(line); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// tidy also drops the byte-order marks that joining files leaves behind.
func tidy(line []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(NarrowDigits(scan.Pasted(line)), "\ufeff"))
}

// NarrowDigits turns the full-width digits and signs of East Asian keyboards into ASCII.
func NarrowDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '＋' && r <= '：' {
			return r - '０' + '0'
		}
		return r
	}, text)
}

// Number parses a number without groups, whose decimal mark is a point or a comma. It gives NaN for other text,
// and for numbers so large that their sums could overflow.
func Number(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !(math.Abs(value) < 1e100) {
		return math.NaN(), false
	}
	return value, true
}
