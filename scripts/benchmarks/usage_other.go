//go:build !unix

package main

import (
	"math"
	"os"
)

// These are not measured here. Their ratios show as NaN, which meets no target.

func ownCPU() float64 { return math.NaN() }

func peakMegabytes(*os.ProcessState) float64 { return 0 } // which process turns into NaN
