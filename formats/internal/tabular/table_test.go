package tabular

import (
	"context"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/formats/internal/input"
)

// zeros is a sheet that does not state its length.
func zeros(blocks int) *loader {
	const blockRows = 1 << 20
	scan := func(_ context.Context, _ []Request, _ *input.Notes, visit func(*Block) error) (err error) {
		block := Block{Len: blockRows, Vectors: []Vector{{Values: make([]uint64, blockRows)}}}
		for i := 0; i < blocks && err == nil; i++ {
			err = visit(&block)
		}
		return err
	}
	return &loader{sheet: &Sheet{Budget: input.NewBudget(), Columns: []Column{{Name: "x", Type: Int}}, Parts: []Part{{Rows: -1, Scan: scan}}}, columns: make([]rawColumn, 1)}
}

func TestATablePastTheLimitIsRefusedBeforeItIsHeld(t *testing.T) {
	l := zeros(1000)
	if err := l.read(t.Context()); err == nil || !strings.Contains(err.Error(), "too large") || l.rows > 10<<20 {
		t.Errorf("got %v after holding %d rows", err, l.rows)
	}
	l = zeros(10)
	if err := l.read(t.Context()); err != nil || len(l.columns[0].values) != 10<<20 {
		t.Errorf("got %v and %d rows of a table within the limit", err, l.rows)
	}
}
