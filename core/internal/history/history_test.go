package history

import (
	"slices"
	"strconv"
	"testing"

	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
)

func TestDates(t *testing.T) {
	// The seconds are those that GNU date gives.
	for text, want := range map[string]int64{"2001-09-09T01:46:40Z": 1e9, "2024-02-29T23:59:59Z": 1709251199, "2027-01-01T00:00:00Z": 1798761600} {
		if got, isDate := parseDate(text); !isDate || got != float64(want) || readableDate(strconv.FormatInt(want, 10)) != text {
			t.Errorf("%s: got %v and %s", text, got, readableDate(strconv.FormatInt(want, 10)))
		}
	}
	for _, text := range []string{"2027/1/1", "2027-01-01 02:00:00 +0200", "2026-12-31T18:30-05:30"} {
		if got, _ := parseDate(text); got != 1798761600 {
			t.Errorf("%s: got %v", text, got)
		}
	}
	for text, want := range map[string]bool{
		"2026-02-31": false, "2026-02-29": false, "2100-02-29": false, "2026-04-31": false, "2026-13-01": false, "2026-01-01 25:00": false,
		"2026-01-01 10:60": false, "2026-01-01 10:00:61": false, "2000-02-29": true, "2026-12-31T24:00": true, "2016-12-31T23:59:60Z": true,
	} {
		if _, isDate := parseDate(text); isDate != want {
			t.Errorf("%s: taken for a date: %v", text, isDate)
		}
	}
}

func TestLikeRunsShareASeriesInOrderOfDate(t *testing.T) {
	var trials []*model.Trial
	for i, run := range [][2]string{{"03", "arm"}, {"01", "arm"}, {"02", "x86"}, {"02", "arm"}} {
		b := model.NewProfileBuilder()
		b.AddCost(b.Flat(b.Region(model.Region{Name: "solve"})), b.Thread(model.Thread{}), b.Metric(model.Metric{Name: "time", Unit: model.Seconds}), float64(i+1), 0)
		p, err := b.Finish("run")
		if err != nil {
			t.Fatal(err)
		}
		meta := model.Metadata{model.MetaDate: "2026-03-" + run[0], model.MetaMachineType: run[1], model.MetaHost: "ci" + strconv.Itoa(i%2)}
		trials = append(trials, &model.Trial{Name: strconv.Itoa(i), Meta: meta, Profile: p})
	}
	h, err := Open(t.Context(), spec.Input{Trials: trials}, Options{Regions: true})
	if err != nil || len(h.Series) != 4 {
		t.Fatalf("got %+v, %v", h, err)
	}
	if s := h.Series[1]; s.Name != "arm" || s.Region != "solve" || !slices.Equal(s.Values, []float64{2, 4, 1}) {
		t.Errorf("got %+v", s)
	}
}

func TestSortableDatesAreInUTC(t *testing.T) {
	for text, want := range map[string]string{
		"2026/3/1": "2026-03-01", "2026-03-01T01:30:05.25+02:00": "2026-02-28 23:30:05.250000", "2026-13-01": "", "soon": "",
	} {
		if got, isDate := SortableDate(text); got != want || isDate != (want != "") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
