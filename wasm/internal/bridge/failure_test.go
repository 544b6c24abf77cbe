package bridge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

func TestThePageLearnsWhetherATerminalWouldDo(t *testing.T) {
	for _, isPages := range []bool{true, false} {
		got := string(failure(fmt.Errorf("--baseline: %w", &model.InputError{Problem: model.ProblemTooLarge, PageLimit: isPages})).JSON)
		if !strings.Contains(got, fmt.Sprintf(`"pageLimit":%v`, isPages)) {
			t.Errorf("got %s", got)
		}
	}
}
