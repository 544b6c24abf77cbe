package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/instrument"
	"github.com/perfloom/perfloom/cmd/internal/instrument/points"
)

// pointFlags choose what "instrument" and "cc --timers" time.
type pointFlags struct {
	levels           [4]bool // by points.Level
	include, exclude []string
}

func (f *pointFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&f.levels[points.OuterLoops], "outer-loops", "a", false, "Time procedures and outer loops (the default).")
	flags.BoolVarP(&f.levels[points.Procedures], "procedures", "p", false, "Time procedures only.")
	flags.BoolVarP(&f.levels[points.AllLoops], "all-loops", "l", false, "Time procedures and all loops.")
	flags.BoolVarP(&f.levels[points.NotCalledInLoop], "not-in-loops", "n", false, "Time the procedures that their file does not call inside a loop.")
	flags.StringArrayVar(&f.include, "include", nil, "Time only procedures or files that match these `patterns`, with * and ?, or those listed in @FILE.")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "Leave out procedures or files that match these `patterns`.")
}

func (f *pointFlags) given() bool {
	return slices.Contains(f.levels[:], true) || len(f.include)+len(f.exclude) > 0
}

func (f *pointFlags) options() (options instrument.Options, err error) {
	if first := slices.Index(f.levels[:], true); first >= 0 {
		if slices.Contains(f.levels[first+1:], true) {
			return options, errors.New("choose one of the levels -a, -p, -l and -n")
		}
		options.Level = points.Level(first)
	}
	if options.Include, err = readPatterns("--include", f.include); err != nil {
		return options, err
	}
	if len(f.include) > 0 && len(options.Include) == 0 {
		return options, errors.New("--include has no pattern")
	}
	options.Exclude, err = readPatterns("--exclude", f.exclude)
	return options, err
}

// readPatterns splits lists at commas, and files at line ends.
func readPatterns(flag string, values []string) (patterns []string, err error) {
	for _, value := range values {
		parts := strings.Split(value, ",")
		if path, isFile := strings.CutPrefix(value, "@"); isFile {
			content, err := readText(path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", flag, err)
			}
			if strings.Contains(content, "\x00") {
				return nil, fmt.Errorf("%s: %s is not text; save it as UTF-8", flag, path)
			}
			parts = strings.FieldsFunc(content, func(r rune) bool { return r == '\n' || r == '\r' })
		}
		for _, part := range parts {
			if part = strings.TrimSpace(part); part != "" && !strings.HasPrefix(part, "#") {
				patterns = append(patterns, part)
			}
		}
	}
	return patterns, nil
}
