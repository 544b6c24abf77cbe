package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// refuseOverwritingInput fails if output is one of the inputs or a file in one, under any name.
func refuseOverwritingInput(output string, inputs []string) error {
	target, err := os.Stat(output)
	if err != nil {
		return nil // nothing is there to lose
	}
	for _, input := range inputs {
		if resolved, err := filepath.EvalSymlinks(input); err == nil {
			input = resolved
		}
		err := filepath.WalkDir(input, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
				return fmt.Errorf("%s is one of the inputs, and an input is never overwritten; choose another name for -o", output)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// namedFiles returns the words of a command that name a file.
func namedFiles(command []string) []string {
	return slices.DeleteFunc(slices.Clone(command), func(word string) bool {
		info, err := os.Stat(word)
		return err != nil || info.IsDir()
	})
}
