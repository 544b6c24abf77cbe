package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"unicode"

	"github.com/perfloom/perfloom/core/model"
)

// ErrCorrupt marks a failure to unpack bytes that were themselves read without trouble.
var ErrCorrupt = errors.New("the compressed data is damaged")

// ErrPastLimit marks a file that its archive refuses to give, for being too large in some way.
var ErrPastLimit = errors.New("past the limit")

// remedyCopy is what to do about a damaged or truncated file.
const remedyCopy = "Copy or write the file again."

// CausePanic starts the cause of an error that stands for a panic. Tests treat it as a failure.
const CausePanic = "the file is damaged in a way that its reader did not expect"

// Damaged returns the error for a file that breaks the rules of its format.
func Damaged(file, place, cause string) *model.InputError {
	return &model.InputError{Problem: model.ProblemDamaged, File: file, Place: place, Cause: "the file is damaged: " + cause, Remedy: remedyCopy}
}

// AsDamage returns an InputError as it is, and any other as damage, with a lead before its text.
func AsDamage(err error, file, place, lead string) error {
	if _, ok := errors.AsType[*model.InputError](err); ok {
		return err
	}
	return Damaged(file, place, lead+err.Error())
}

// Truncated returns the error for a file that ends too early.
func Truncated(file, place, cause string) *model.InputError {
	return &model.InputError{
		Problem: model.ProblemDamaged, File: file, Place: place, Cause: "the file is truncated: " + cause,
		Remedy: "Was its writer or the copy interrupted? " + remedyCopy,
	}
}

// Fail turns any error from reading a file into an InputError. Cancellation passes unchanged.
func Fail(file string, err error) error {
	if _, ok := errors.AsType[*model.InputError](err); ok || err == nil || cancelled(err) {
		return err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return Truncated(file, "", "it ends in the middle of its data")
	case errors.Is(err, ErrCorrupt):
		return &model.InputError{Problem: model.ProblemDamaged, File: file, Cause: err.Error(), Remedy: remedyCopy}
	case errors.Is(err, ErrPastLimit):
		return TooLarge(file, "", err.Error(), "Unpack the archive first.")
	case errors.Is(err, fs.ErrNotExist):
		return &model.InputError{Problem: model.ProblemUnreadable, File: file, Cause: "there is no such file or folder"}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the path belongs in File alone
	}
	return &model.InputError{Problem: model.ProblemUnreadable, File: file, Cause: "it cannot be read: " + err.Error()}
}

// cancelled reports whether err is the end of a context, and so no fault of the input.
func cancelled(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Recover turns a panic into an error about the file. It must be deferred.
func Recover(file string, err *error) {
	if p := recover(); p != nil {
		*err = &model.InputError{Problem: model.ProblemDamaged, File: file, Cause: fmt.Sprintf("%s (%v)", CausePanic, p), Remedy: remedyCopy}
	}
}

// Quote prepares text from the user's data for a message: clipped, printable and between backticks.
func Quote(text string) string {
	const most = 40
	var out []rune
	for _, r := range text {
		if len(out) == most {
			out = append(out, '…')
			break
		}
		switch {
		case r == '`':
			r = '\''
		case unicode.IsSpace(r):
			r = ' '
		case !unicode.IsPrint(r):
			r = unicode.ReplacementChar
		}
		out = append(out, r)
	}
	return "`" + string(out) + "`"
}

// QuoteAll quotes the first few texts as a list.
func QuoteAll(texts []string) string {
	const most = 6
	var quoted []string
	for _, text := range texts[:min(most, len(texts))] {
		quoted = append(quoted, Quote(text))
	}
	if len(texts) > most {
		return strings.Join(quoted, ", ") + " and " + Number(int64(len(texts)-most)) + " more"
	}
	return strings.Join(quoted, ", ")
}

// Number writes a count with thousands separators.
func Number(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count writes "1 row" or "2 rows".
func Count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Place writes a position such as "line 18".
func Place(unit string, n int64) string { return unit + " " + strconv.FormatInt(n, 10) }

// Size writes a limit that is a whole number of MiB.
func Size(bytes int64) string {
	if bytes%(1<<30) == 0 {
		return Number(bytes>>30) + " GiB"
	}
	return Number(bytes>>20) + " MiB"
}
