// Package instrument inserts timers into sources, with a subpackage for each family of languages.
package instrument

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfloom/perfloom/cmd/internal/instrument/clike"
	"github.com/perfloom/perfloom/cmd/internal/instrument/fortran"
	"github.com/perfloom/perfloom/cmd/internal/instrument/points"
)

type (
	// Options choose what is timed.
	Options = points.Options
	// A Result is a source with timers, and the list of them.
	Result = points.Result
)

// A Language is one that can be instrumented, or Unknown.
type Language int

// The languages.
const (
	Unknown Language = iota
	C
	CPP
	FixedFortran
	FreeFortran
)

var extensions = map[Language][]string{
	C:            {".c"},
	CPP:          {".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"},
	FixedFortran: {".f", ".for", ".ftn", ".fpp", ".F", ".FOR", ".FTN", ".FPP"},
	FreeFortran:  {".f90", ".f95", ".f03", ".f08", ".F90", ".F95", ".F03", ".F08"},
}

// LanguageOf goes by the file's name, as compilers do.
func LanguageOf(path string) Language {
	for language, endings := range extensions {
		if slices.Contains(endings, filepath.Ext(path)) {
			return language
		}
	}
	return Unknown
}

// IsFortran is true for either form.
func (l Language) IsFortran() bool { return l == FixedFortran || l == FreeFortran }

// A Source is a file, and what its compiler is told about it.
type Source struct {
	Path           string
	Language       Language
	IncludeFolders []string
	Flags          []string // the compiler's arguments, if they are known
}

const largestSource = 64 << 20

// File reads a source and returns it with timers.
func File(source Source, options Options) (*Result, error) {
	text, err := readText(source.Path)
	if err != nil {
		return nil, err
	}
	switch source.Language {
	case C, CPP:
		return clike.Instrument(clike.Source{File: source.Path, Text: text, CPP: source.Language == CPP, Headers: headers(source, text)}, options), nil
	case FixedFortran, FreeFortran:
		return fortran.Instrument(source.Path, text, fortran.FormOf(source.Language == FixedFortran, source.Flags), options)
	}
	return nil, fmt.Errorf("%s is not named like a C, C++ or Fortran source, such as .c, .cpp, .f or .f90", source.Path)
}

func readText(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, fmt.Errorf("cannot read the source: %w", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; name the sources themselves", path)
	case info.Size() > largestSource:
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for a source", path, largestSource>>20)
	}
	text, err := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s has zero bytes, so it is binary or UTF-16; compilers need it as UTF-8", path)
	}
	return text, err
}

// headers reads what a source includes from its own folder and the include folders, directly or not.
func headers(source Source, text []byte) (texts [][]byte) {
	const most = 2000
	seen := map[string]bool{}
	var follow func(folder string, text []byte)
	follow = func(folder string, text []byte) {
		for _, include := range clike.Includes(text) {
			folders := source.IncludeFolders
			if include.Quoted {
				folders = append([]string{folder}, folders...)
			}
			for _, candidate := range folders {
				path := filepath.Join(candidate, include.Name)
				if seen[path] || len(texts) == most {
					break
				}
				if header, err := readText(path); err == nil {
					seen[path], texts = true, append(texts, header)
					follow(filepath.Dir(path), header)
					break
				}
			}
		}
	}
	follow(filepath.Dir(source.Path), text)
	return texts
}
