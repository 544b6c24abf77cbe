package model

import (
	"errors"
	"fmt"
)

// Limits of one profile. The page has less memory than a terminal.
const (
	maxTimers       = 4_000_000
	maxRegions      = 1_000_000
	maxDepth        = 1_000_000
	maxValues       = 1_000_000_000
	maxValuesInPage = 120_000_000
	maxGroups       = 64 // of one region
)

// About what the parts of a profile take in memory, at the peak of building it.
const (
	bytesPerSeed      = 128
	bytesPerTimer     = 224
	bytesPerAttribute = 48
	bytesPerColumn    = 128
	bytesPerValue     = 16
)

var (
	errTimers  = fmt.Errorf("the profile has over %d million regions and call paths", maxTimers/1_000_000)
	errRegions = fmt.Errorf("it has over %d million different regions", maxRegions/1_000_000)
	errDepth   = fmt.Errorf("a stack is over %d million frames deep", maxDepth/1_000_000)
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

// bytesToFinish is what Finish adds: each timer gets a column for every metric, with a value for each of its threads.
func (b *ProfileBuilder) bytesToFinish() (bytes int) {
	const emptyColumns, values = 2 * 24, 2 * 8 // exclusive and inclusive
	for _, s := range b.timers {
		metrics, threads := len(b.metrics), 1
		if s.grown != nil {
			metrics, threads = metrics-len(s.grown.Exclusive), len(s.grown.Threads)
		}
		bytes += bytesPerTimer + metrics*(emptyColumns+values*threads)
	}
	return bytes
}

// Check returns an error once the profile is past its limits. A reader calls it every so often, as Finish does.
func (b *ProfileBuilder) Check(file string) error {
	switch limit := byPlatform(maxValues, maxValuesInPage); {
	case errors.Is(b.refusal, errTimers), errors.Is(b.refusal, errRegions), errors.Is(b.refusal, errDepth):
		return &InputError{Problem: ProblemTooLarge, File: file, Cause: b.refusal.Error()}
	case b.refusal != nil:
		return b.refusal
	case b.values > limit || len(b.timers)*len(b.metrics) > limit/8: // even an empty column takes room
		return tooLargeHere(file, fmt.Sprintf("the profile has over %d million values", limit/1_000_000))
	}
	return nil
}
