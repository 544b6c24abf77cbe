package input

import (
	"path"
	"path/filepath"
	"strings"
)

// Dir returns the folder in a file's Name, with forward slashes.
func Dir(name string) string { return path.Dir(filepath.ToSlash(name)) }

// Base returns the last element of a file's Name.
func Base(name string) string { return path.Base(filepath.ToSlash(name)) }

// Extension returns the lower-case extension under any that marks compression: ".csv" for "A.CSV.gz".
// Formats are told by content; the extension only breaks ties.
func Extension(name string) string { return strings.ToLower(path.Ext(Unpacked(Base(name)))) }

// Unpacked returns the name without an ending that marks compression.
func Unpacked(name string) string {
	switch ext := path.Ext(name); strings.ToLower(ext) {
	case ".gz", ".zst", ".xz", ".bz2":
		return strings.TrimSuffix(name, ext)
	}
	return name
}
