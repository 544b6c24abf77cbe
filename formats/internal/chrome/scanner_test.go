package chrome

import (
	"slices"
	"strings"
	"testing"
)

func TestNanoseconds(t *testing.T) {
	for number, want := range map[string]int64{
		"0": 0, "12": 12000, "1.5": 1500, "0.0004": 0, "0.9995": 1000, "1.": 1000, ".5": 500, "-2.25": -2250, " 3 ": 3000,
		"1e3": 1_000_000, "15E-4": 2, "1e-9": 0, "1700000000123456.789": 1700000000123456789, "1.700000000123456789e+15": 1700000000123456789,
	} {
		if got, ok := nanoseconds([]byte(number)); !ok || got != want {
			t.Errorf("%q: got %d, %v, want %d", number, got, ok, want)
		}
	}
	for _, number := range []string{"", "-", "x", "1x", "1.2.3", "1e", "NaN", "1e300", "9999999999999999", "18446744073709551616"} {
		if got, ok := nanoseconds([]byte(number)); ok {
			t.Errorf("%q: got %d", number, got)
		}
	}
}

func TestAnyBufferSizeGivesTheSameEvents(t *testing.T) {
	const trace = `{"a" : 12345, "traceEvents": [ {"name" : "x\\\"}", "ts":100 , "args":{"k":["]\\"]}},{},null,{"ts":7} ], "b":"z"}`
	want := []string{"a=12345", `x\\\"}|100|{"k":["]\\"]}`, "||", "||", "|7|", "b=z"}
	for size := 1; size <= len(trace)+1; size++ {
		var got []string
		s := scanner{
			from: strings.NewReader(trace), buffer: make([]byte, 0, size),
			onRefill: func() error { return nil }, afford: func(int64) error { return nil },
			onEvent: func(e *event) {
				got = append(got, string(e.get(fieldName))+"|"+string(e.get(fieldTime))+"|"+string(e.get(fieldArguments)))
			},
			onMember: func(key string, value []byte) error { got = append(got, key+"="+string(value)); return nil },
		}
		if isUnclosed, err := s.run(false); isUnclosed || err != nil || !slices.Equal(got, want) {
			t.Fatalf("buffer of %d: got %q, %v, %v", size, got, isUnclosed, err)
		}
	}
}
