// Package reader declares what a format must provide. A new format is a package that exports a
// [Format], and a line in the registry of package formats.
package reader

import (
	"context"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// Options are the user's answers to what detection cannot settle. Zero means detect.
type Options struct {
	Delimiter byte // ' ' stands for runs of spaces
	Decimal   byte // '.' or ','
	DayFirst  bool // in dates such as 03/07/2026
}

// A Format reads one kind of input. It sets either Sheet or Read.
//
// Both fail with a *model.InputError. One whose Problem is ProblemUnknown means "not mine after
// all", and inside a folder the file is then skipped as junk.
type Format struct {
	Name string
	// Detect looks at the file's Head, which is not empty, and at no more of its name than the extension.
	// The first format in the registry that accepts a file reads it.
	Detect func(*input.File) bool

	// Sheet opens a format that holds rows of named columns. Their names decide what the rows become.
	Sheet func(context.Context, *input.File, Options) (*tabular.Sheet, error)

	// Read opens any other format. It gets one file, unless Group is set.
	Read func(context.Context, []*input.File, Options) (model.Data, error)
	// Group is for formats with a file per rank or thread: files with one key are read in one call.
	Group func(*input.File) string
}
