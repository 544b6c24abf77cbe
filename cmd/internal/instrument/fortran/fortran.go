// Package fortran inserts timers into Fortran of either source form.
//
// It does not parse expressions. scan.go joins lines into statements without blanks, which makes both
// forms look alike. outline.go finds the procedures, loops and jumps among them. plan.go decides what
// can be timed and attaches calls to statements, and write.go copies the source with those calls.
//
// Fortran has no scope guards, so each way out of a timed part gets a call of its own. The calls have
// one literal argument and need no variable or module: a variable would have to be made safe from SAVE,
// recursion and OpenMP's data sharing. They stand on lines of their own, followed by a line marker,
// which gfortran reads even when it does not preprocess.
package fortran

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/instrument/points"
)

// A Form is the layout of a source's lines.
type Form struct {
	Fixed   bool
	Columns int // in fixed form, the last column that counts
}

// FormOf returns the form in which gfortran reads a file, given what its name implies and the flags.
func FormOf(namedFixed bool, flags []string) Form {
	form := Form{Fixed: namedFixed, Columns: 72}
	for _, flag := range flags {
		if length, found := strings.CutPrefix(flag, "-ffixed-line-length-"); found {
			if form.Columns, _ = strconv.Atoi(length); form.Columns <= labelColumns {
				form.Columns = math.MaxInt32 // "none" or 0
			}
		} else if flag == "-ffixed-form" || flag == "-ffree-form" {
			form.Fixed = flag == "-ffixed-form"
		}
	}
	return form
}

// Instrument returns a source with timers. The text may be as written, or the preprocessor's output.
func Instrument(file string, text []byte, form Form, options points.Options) (*points.Result, error) {
	if before, _, found := bytes.Cut(text, []byte{0}); found {
		return nil, fmt.Errorf("%s:%d: this is not Fortran, as it has a null byte; if it is UTF-16, save it as UTF-8",
			file, 1+bytes.Count(before, []byte("\n")))
	}
	source := scan(file, strings.TrimPrefix(string(text), "\ufeff"), form)
	result := &points.Result{}
	plan(source, outlineOf(source.items), options, result)
	result.Text = source.write()
	return result, nil
}
