package perfstat

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
)

func TestALongLogIsRefusedByItsStart(t *testing.T) {
	session := input.NewSession()
	session.Memory = 1 << 30
	f, err := session.File(t.Context(), fstest.MapFS{"in": {Data: []byte("x")}}, "in", "in")
	if err != nil {
		t.Fatal(err)
	}
	// The counts so far are of a half, or of a thousandth, of the file.
	for done, isRefused := range map[float64]bool{0.5: false, 0.001: true} {
		p := parser{file: f, kept: 1<<16 - 1}
		p.start()
		err := p.take(counters.Line{Text: "1.000000000,100,,cycles,5000,100.00,,", Done: done})
		if why, ok := errors.AsType[*model.InputError](err); (ok && why.Problem == model.ProblemTooLarge) != isRefused {
			t.Errorf("at %g of the file: got %v", done, err)
		}
	}
}
