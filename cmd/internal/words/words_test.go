package words

import (
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Number(999), "999"},
		{Number(100_000), "100,000"},
		{Number(-123_456), "-123,456"},
		{Number(uint64(1) << 63), "9,223,372,036,854,775,808"},
		{Count(0, "run"), "0 runs"},
		{Count(1, "access"), "1 access"},
		{Count(int64(1234567), "access"), "1,234,567 accesses"},
		{Names("a`b", "c"), "`a'b`, `c`"},
		{Names(strings.Split("abcdefghij", "")...), "`a`, `b`, `c`, `d`, `e`, `f`, `g`, `h` and 2 more"},
		{Shell("A=1", "b=2", "", "it's $x"), `'A=1' b=2 '' 'it'\''s $x'`},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
