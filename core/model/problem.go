package model

import "strings"

// A Warning reports something that was skipped, repaired or assumed, or a caveat on a result.
//
// In Text, whatever comes from the user's data stands between backticks, so that a shared report
// can mask it. File names go in File and nowhere else.
type Warning struct {
	File  string // empty if it is about no single file
	Place string // such as "line 18"; may be empty
	Text  string

	Severity Severity
}

// Severity says whether a warning bears on the result.
type Severity string

// The severities of a warning. One that is not known counts as SeverityWarning.
const (
	SeverityWarning Severity = ""     // something was lost or repaired, or the result needs care
	SeverityNote    Severity = "note" // a routine choice was made for the user, and nothing went wrong
)

// Label returns "note" or "warning".
func (s Severity) Label() string {
	if s == SeverityNote {
		return string(s)
	}
	return "warning"
}

// String returns the warning as "file, place: text".
func (w Warning) String() string { return locate(w.File, w.Place, w.Text) }

// Problem is the reason why an input cannot be used. Each has a different remedy.
type Problem string

// The problems that an input can have.
const (
	ProblemUnreadable  Problem = "unreadable"
	ProblemEmpty       Problem = "empty"
	ProblemUnknown     Problem = "unknown format"
	ProblemUnsupported Problem = "unsupported"
	ProblemDamaged     Problem = "damaged"
	ProblemAmbiguous   Problem = "ambiguous"
	ProblemTooLarge    Problem = "too large"
)

// An InputError says which input cannot be used, where, why, and what to do about it.
type InputError struct {
	Problem Problem
	File    string
	Place   string // such as "line 18"; may be empty
	Cause   string // starts in lower case and has no full stop
	Remedy  string // whole sentences; may be empty

	// PageLimit is set if the input passed a limit that is higher outside the page. Error then says so.
	PageLimit bool
}

func (e *InputError) Error() string {
	text, remedy := e.Cause, e.Remedy
	if e.PageLimit {
		remedy = strings.TrimSpace("The perfloom command can take larger files, in a terminal. " + remedy)
	}
	if remedy != "" {
		text += ". " + remedy
	}
	return locate(e.File, e.Place, text)
}

func locate(file, place, text string) string {
	switch {
	case file != "" && place != "":
		return file + ", " + place + ": " + text
	case file != "" || place != "":
		return file + place + ": " + text
	}
	return text
}
