package sweep

import (
	"slices"
	"testing"
)

func FuzzLists(f *testing.F) {
	f.Add("size=100,200;variant=base")
	f.Add("1,1200:2400:200,1:64:x2")
	f.Fuzz(func(t *testing.T, list string) {
		if counts, err := ParseCounts(list); err == nil && (len(counts) == 0 || len(counts) > mostRuns) {
			t.Errorf("got %d counts", len(counts))
		}
		axes, _ := ParseParameters(list)
		for _, axis := range axes {
			if len(axis.Values) == 0 || slices.Contains(axis.Values, "") {
				t.Errorf("got %+v", axis)
			}
		}
	})
}
