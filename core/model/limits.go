package model

import "runtime"

// inPage is true where memory ends at 4 GB.
const inPage = runtime.GOARCH == "wasm"

func byPlatform(terminal, page int) int {
	if inPage {
		return page
	}
	return terminal
}

// tooLargeHere returns the error for input past a limit that is lower in the page.
func tooLargeHere(file, cause string) *InputError {
	return &InputError{Problem: ProblemTooLarge, File: file, Cause: cause, PageLimit: inPage}
}
