package report

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func problem(text string, share float64, loss string) Finding {
	return Finding{Kind: Problem, Text: text, Effect: 1 - share, Cost: Cost{Share: share, Of: OfTime, Loss: loss}}
}

func TestRanking(t *testing.T) {
	r := &Report{Sections: []*Section{
		{Subject: "a", Findings: []Finding{{Kind: Insight, Text: "insight", Effect: 1}, problem("uneven", 0.3, "waiting"), {Kind: Note}}},
		{Subject: "a", Findings: []Finding{problem("late", 0.25, "waiting"), problem("later", 0.1, "waiting")}},
		{Subject: "b", Group: "runs", Findings: []Finding{problem("elsewhere", 0.2, "waiting"), {Kind: Problem, Text: "old", Effect: 0.9}}},
		{Subject: "runs", Findings: []Finding{problem("in all", 0.22, "waiting"), problem("slower", 0.5, "regression"), problem("nonsense", math.NaN(), "")}},
		{Subject: "runs", Findings: []Finding{problem("`b`: poor", 0.05, ""), problem("`c`: worse", 0.06, "")}},
		{Subject: "b", Group: "runs", Findings: []Finding{problem("poor", 0.05, "")}},
	}}
	var got []string
	for _, entry := range r.Ranking() {
		text := r.at(entry.Place).Text
		for _, p := range entry.Also {
			text += "+" + r.at(p).Text
		}
		got = append(got, text)
	}
	if want := []string{"slower", "late+uneven", "elsewhere+in all", "later", "`c`: worse", "poor+`b`: poor", "old", "nonsense", "insight"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := r.View(false); err != nil {
		t.Error(err)
	}
}

func TestTextStartsWithTheRanking(t *testing.T) {
	energy := Finding{Kind: Problem, Text: "Too fast.", Cost: Cost{Share: 0.4, Of: OfEnergy, Joules: 80, Seconds: 1, Basis: Estimated}}
	r := &Report{Sections: []*Section{
		{Analysis: "profile", Title: "Profile", Subject: "a", Findings: []Finding{problem("Uneven.", 0.1, "")}},
		{Analysis: "advise", Title: "Advice", Subject: "b", Findings: []Finding{energy}},
	}}
	var out strings.Builder
	if err := r.Write(&out, Layout{Format: "text"}); err != nil {
		t.Fatal(err)
	}
	want := " 1. At stake: 40% of the run's energy, 80 J (estimate). Too fast.\n    From: Advice: b\n\n 2. At stake: 10% of the run's time. Uneven.\n"
	if !strings.HasPrefix(out.String(), rankingTitle) || !strings.Contains(out.String(), want) {
		t.Errorf("got\n%s", &out)
	}
}
