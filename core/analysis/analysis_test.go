package analysis

import (
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/internal/tracetest"
	"github.com/perfloom/perfloom/core/model"
)

func TestAnOverviewNamesAFaultyOptionWithItsAnalysis(t *testing.T) {
	in := tracetest.Input(model.Batch{Address: []uint64{0, 64}, Thread: []int32{0, 1}})
	for _, c := range []struct{ option, value, want string }{
		{"nodes", "x", `placement.nodes: "x" is not a number`},
		{"nodes", "9", "placement.nodes: test trace has only 2 threads"},
		{"nodse", "2", "there is no option placement.nodse"},
	} {
		_, _, err := Overview(t.Context(), All(), in, map[string]map[string]string{"placement": {c.option: c.value}})
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
