package model

import (
	"errors"
	"fmt"
)

// Limits of one profile. The page has less memory than a terminal.
const (
	maxTimers       = 4_000_000
	maxDepth        = 1_000_000
	maxValues       = 1_000_000_000
	maxValuesInPage = 120_000_000
	maxGroups       = 64 // of one region
)

// About what the parts of a profile take in memory, at the peak of building it.
const (
	bytesPerTimer     = 400
	bytesPerAttribute = 48
	bytesPerColumn    = 128
	bytesPerValue     = 16
)

var (
	errTimers = fmt.Errorf("the profile has over %d million regions and call paths", maxTimers/1_000_000)
	errDepth  = fmt.Errorf("a stack is over %d million frames deep", maxDepth/1_000_000)
)

// spend keeps the first reason why the profile may not grow, since one row can ask for any number of paths.
func (b *ProfileBuilder) spend(bytes int) {
	switch {
	case b.refusal != nil:
	case len(b.timers) > maxTimers:
		b.refusal = errTimers
	case b.Spend != nil:
		b.refusal = b.Spend(int64(bytes))
	}
}

// Check returns an error once the profile is past its limits. A reader calls it every so often, as Finish does.
func (b *ProfileBuilder) Check(file string) error {
	switch limit := byPlatform(maxValues, maxValuesInPage); {
	case errors.Is(b.refusal, errTimers), errors.Is(b.refusal, errDepth):
		return &InputError{Problem: ProblemTooLarge, File: file, Cause: b.refusal.Error()}
	case b.refusal != nil:
		return b.refusal
	case b.values > limit || len(b.timers)*len(b.metrics) > limit/8: // even an empty column takes room
		return tooLargeHere(file, fmt.Sprintf("the profile has over %d million values", limit/1_000_000))
	}
	return nil
}
