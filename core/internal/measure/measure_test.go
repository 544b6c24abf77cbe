package measure

import "testing"

func TestWriting(t *testing.T) {
	for _, c := range [][2]string{
		{Count(-1234567), "-1,234,567"},
		{Count(uint64(1) << 63), "9,223,372,036,854,775,808"},
		{Count(999), "999"},
		{Plural(1, "page"), "1 page"},
		{Plural(2000, "access"), "2,000 accesses"},
		{Percent(0.167117), "17%"},
		{Percent(-0.29), "-29%"},
		{Percent(0.004), "0.4%"},
		{Percent(0.00001), "under 0.1%"},
		{Percent(0.996), "99.6%"},
		{Percent(0.99999), "over 99.9%"},
		{Percent(1), "100%"},
		{Seconds(0.00125), "1.25 ms"},
		{Number(522926.14), "522,926"},
		{Size(512 << 10).String(), "512 KiB"},
		{Size(1536).String(), "1.5 KiB"},
		{List([]string{"a"}, 1), "a"},
		{List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{List([]string{"a", "b"}, 7), "a, b and 5 more"},
		{IDs([]int{0, 4, 5, 6, 7}, 2), "0,4-7"},
		{IDs([]int{0, 1, 3, 5, 6}, 1), "0-1 and 3 more"},
		{Name("a`b"), "`a'b`"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestReadingSizes(t *testing.T) {
	for text, want := range map[string]Size{"4096": 4096, "4k": 4096, " 4 KB ": 4096, "2MiB": 2 << 20, "1.5m": 3 << 19, "64B": 64, "off": 0} {
		var got Size
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "big", "-4k", "1.5", "4kk", "NaN", "1e30"} {
		if err := new(Size).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
