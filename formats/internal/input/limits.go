package input

import (
	"runtime"

	"github.com/perfloom/perfloom/core/model"
)

// inBrowser is true where there are no temporary files, reads are slow and memory ends at 4 GB.
const inBrowser = runtime.GOOS == "js"

// ByPlatform picks a limit or a size.
func ByPlatform(native, browser int64) int64 {
	if inBrowser {
		return browser
	}
	return native
}

// TooLarge returns the error for a file past a limit. The remedy may be empty.
func TooLarge(file, place, cause, remedy string) *model.InputError {
	return &model.InputError{Problem: model.ProblemTooLarge, File: file, Place: place, Cause: cause, Remedy: remedy}
}

// TooLargeHere is TooLarge for a limit from [ByPlatform]: in the page, it also points to the terminal.
func TooLargeHere(file, cause, remedy string) *model.InputError {
	return &model.InputError{Problem: model.ProblemTooLarge, File: file, Cause: cause, Remedy: remedy, PageLimit: inBrowser}
}
