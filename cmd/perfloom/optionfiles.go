package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/perfloom/perfloom/core/analysis"
)

const maxOptionFile = 16 << 20

// readOptionFiles replaces the paths in options that name a file by those files' text. It also returns the paths.
func readOptionFiles(a analysis.Analysis, typed map[string]string) (values, paths map[string]string, err error) {
	values, paths = maps.Clone(typed), map[string]string{}
	for _, option := range a.Options {
		path := typed[option.Name]
		if option.File == "" || path == "" {
			continue
		}
		if values[option.Name], err = readText(path); err != nil {
			return nil, nil, fmt.Errorf("--%s: %w", option.Name, err)
		}
		if strings.TrimSpace(values[option.Name]) == "" {
			return nil, nil, fmt.Errorf("--%s: %s is empty", option.Name, path)
		}
		paths[option.Name] = path
	}
	return values, paths, nil
}

// readText takes UTF-8, UTF-16 with a byte-order mark, and Windows-1252.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxOptionFile+1))
	switch {
	case err != nil:
		return "", err
	case len(content) > maxOptionFile:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxOptionFile>>20)
	}
	otherwise := unicode.UTF8.NewDecoder()
	if text := string(content); strings.ToValidUTF8(text, "") != text {
		otherwise = charmap.Windows1252.NewDecoder()
	}
	text, _, err := transform.String(unicode.BOMOverride(otherwise), string(content))
	return text, err
}

// namingFiles puts the file's path into a message that starts with its flag, as "--rules, line 3: …" does.
func namingFiles(err error, paths map[string]string) error {
	for option, path := range paths {
		if rest, found := strings.CutPrefix(err.Error(), "--"+option); found {
			return errors.New(path + rest)
		}
	}
	return err
}
