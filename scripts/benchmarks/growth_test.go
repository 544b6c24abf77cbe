package main

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestEveryAnalysisHasAGrowthCase(t *testing.T) {
	if names := uncovered(dimensions); names != nil {
		t.Errorf("growth_cases.go has no case for %v", names)
	}
	if names := uncovered(dimensions[:1]); !slices.Contains(names, "timeline") {
		t.Errorf("traces alone leave out only %v", names)
	}
}

func TestGrowthIsHeldToItsBounds(t *testing.T) {
	usual := cost{CPU: 0.1, Peak: 10}
	for want, got := range map[string]string{
		"`a` 12.0 / 2.0": growthCase{analysis: "a"}.judge(usual, cost{CPU: 1.2, Peak: 20}),
		"`a` **14.0** (1.400 s) / **2.0** (20 MB) flat": growthCase{analysis: "a", isFlat: true}.judge(usual, cost{CPU: 1.4, Peak: 20}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPeakHeapSeesWhatWorkHolds(t *testing.T) {
	var held []byte
	c, _ := withPeakHeap(func() error {
		held = make([]byte, 20e6)
		return nil
	})
	if runtime.KeepAlive(held); c.Peak < 19 || c.Peak > 22 {
		t.Errorf("20 MB are seen as %v", c.Peak)
	}
}

// BenchmarkGrowth is for profiling one case: -bench 'Growth/Sweep.*counters/10/model' -cpuprofile FILE.
func BenchmarkGrowth(b *testing.B) {
	for _, d := range dimensions {
		for _, times := range []int{1, growthFactor} {
			b.Run(fmt.Sprint(d.input, "/", times), func(b *testing.B) {
				in, err := d.generate(times)
				if err != nil {
					b.Fatal(err)
				}
				for _, c := range d.cases {
					b.Run(c.analysis, func(b *testing.B) {
						for b.Loop() {
							measured, err := c.measure(b.Context(), in, 1)
							if err != nil {
								b.Fatal(err)
							}
							b.ReportMetric(measured.CPU, "CPU-s")
							b.ReportMetric(measured.Peak, "peak-MB")
						}
					})
				}
			})
		}
	}
}
