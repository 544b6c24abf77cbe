package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func checkRows(t *testing.T, text string) []row {
	t.Helper()
	rows := csvRows(t, text)
	if len(rows) == 0 {
		t.Fatalf("there are no rows in %q", text)
	}
	return rows
}

// checked returns the alerts and the exit status.
func checked(t *testing.T, args ...string) ([]row, int) {
	t.Helper()
	got := attempt(t, slices.Concat([]string{"check"}, args, []string{"--format", "csv"})...)
	if got.status > exitCheckFailed {
		t.Fatalf("%v: exit %d\n%s", args, got.status, got.stderr)
	}
	return checkRows(t, got.stdout), got.status
}

func saveForCheck(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// The method is that of corpus/history/gate-peers.csv: each value against the 20 before it.
func TestCheckOnRealHistories(t *testing.T) {
	t.Parallel()
	values, better := map[string][]float64{}, map[string]string{}
	for _, r := range checkRows(t, string(readFile(t, corpus(t, "history", "histories.csv")))) {
		values[r["series"]], better[r["series"]] = append(values[r["series"]], r.number(t, "value")), r["better"]
	}
	starts := map[string]int{}
	for _, r := range checkRows(t, string(readFile(t, corpus(t, "history", "injected.csv")))) {
		starts[r["series"]] = int(r.number(t, "start"))
	}
	dir, trials, alarms := t.TempDir(), 0.0, map[float64]float64{}
	for name, start := range starts {
		cells := func(factor float64, slice ...float64) string {
			text := "seconds\n"
			for _, value := range slice {
				if better[name] == "higher" {
					value = 1 / value
				}
				text += strconv.FormatFloat(value*factor, 'e', -1, 64) + "\n"
			}
			return text
		}
		for i := start + 20; i < start+99; i++ {
			trials++
			past := saveForCheck(t, filepath.Join(dir, "past.csv"), cells(1, values[name][i-20:i]...))
			for _, factor := range []float64{1, 1.1} {
				_, status := checked(t, saveForCheck(t, filepath.Join(dir, "new.csv"), cells(factor, values[name][i])), "--baseline", past, "--fail-on", "suspect")
				alarms[factor] += float64(status)
				if status != 0 && factor == 1 {
					t.Logf("false alarm at run %d of %s", i, name)
				}
			}
		}
	}
	t.Logf("alarms in %v trials, by factor: %v", trials, alarms)
	if trials != 632 || alarms[1]/trials > 0.01 || alarms[1.1]/trials < 0.8 {
		t.Error("want at most 1% false alarms, and at least 80% of 10% slowdowns")
	}
}

func TestCheckOfManyNoisyRegions(t *testing.T) {
	t.Parallel()
	const regions, window = 300, 20
	random, dir, checks := rand.New(rand.NewPCG(1, 2)), t.TempDir(), 20
	profile := func(name string, slower float64) string {
		var text strings.Builder
		for r := range regions {
			cost := 1e7 / float64(r+1) * math.Exp(random.NormFloat64()*(0.02+0.03*float64(r%7)))
			if r == 21 {
				cost *= slower
			}
			fmt.Fprintf(&text, "main;f%d %.0f\n", r, cost)
		}
		return saveForCheck(t, name, text.String())
	}
	past := t.TempDir()
	for i := range window {
		profile(filepath.Join(past, fmt.Sprintf("run%d.folded", i)), 1)
	}
	var failed, alarmed int
	for i := range checks {
		profile(filepath.Join(past, fmt.Sprintf("run%d.folded", i%window)), 1)
		alerts, status := checked(t, profile(filepath.Join(dir, "new.folded"), 1), "--baseline", past)
		if failed += status; alerts[0]["verdict"] != "fine" {
			alarmed++
		}
	}
	t.Logf("of %d checks, %d failed and %d raised any alert", checks, failed, alarmed)
	if alarmed*20 > checks {
		t.Error("want at most 5%")
	}
	if alerts, status := checked(t, profile(filepath.Join(dir, "new.folded"), 1.5), "--baseline", past); status != 1 || alerts[0]["region"] != "f21" {
		t.Errorf("a real slowdown: exit %d, %v", status, alerts[0])
	}
}

func TestCheckOnNoisyTAURuns(t *testing.T) {
	dir := corpus(t, "profiles", "tau", "regression-3x2")
	var baseline, slower []string
	for _, repeat := range []string{"r1", "r2", "r3"} {
		baseline, slower = append(baseline, "--baseline", filepath.Join(dir, "baseline."+repeat)), append(slower, filepath.Join(dir, "slower."+repeat))
	}
	rules := writeFile(t, "rules.yaml", "relative: 20%\nmin_share: 5%\n")
	for _, runs := range [][]string{slower, slower[:1], slower[1:2], slower[2:]} {
		alerts, status := checked(t, slices.Concat(runs, baseline, []string{"--rules", rules})...)
		if status != 1 || alerts[0]["region"] != "smooth" || math.Abs(alerts[0].number(t, "baseline")-0.64005) > 1e-9 {
			t.Errorf("%v with rules: exit %d, %v", runs, status, alerts[0])
		}
		alerts, status = checked(t, slices.Concat(runs, baseline)...)
		if alerts[0]["region"] != "smooth" || alerts[0]["verdict"] == "fine" || len(runs) > 1 && status != 1 {
			t.Errorf("%v: exit %d, %v", runs, status, alerts[0])
		}
	}
	for i := 1; i < len(baseline); i += 2 {
		if alerts, status := checked(t, append([]string{baseline[i]}, baseline...)...); status != 0 {
			t.Errorf("%s against the other two: %v", baseline[i], alerts[0])
		}
	}
}

const steadyTimes = "commit,seconds\naaa1,10.0\naaa2,10.1\naaa3,9.9\naaa4,10.05\naaa5,9.95\naaa6,10.0\n"

func TestCheckVerdictsAndExitStatus(t *testing.T) {
	for _, c := range []struct {
		past, fresh, rules, failOn, verdict string
		status                              int
	}{
		{"", "bbb1,10.2", "", "", "fine", 0},
		{"", "bbb1,7", "", "suspect", "fine", 0},
		{"", "bbb1,11", "", "", "suspect", 0},
		{"", "bbb1,11", "", "suspect", "suspect", 1},
		{"", "bbb1,11", "fail_on: suspect", "", "suspect", 1},
		{"", "bbb1,11\nbbb1,11.1", "", "", "regressed", 1},
		{"aaa7,10\naaa8,10\naaa9,10\naab1,11\n", "bbb1,11.2", "", "", "regressed", 1},
		{"", "bbb1,13", "", "", "regressed", 1},
		{"aaa7,10\naaa8,100\naaa9,10\naab1,10\n", "bbb1,13", "", "", "regressed", 1},
		{"", "bbb1,13", "relative: 40%", "", "fine", 0},
		{"", "bbb1,10.2", "absolute: 150ms", "", "regressed", 1},
		{"", "bbb1,10.2", "absolute: 150ms\nnoise: 3", "", "fine", 0},
		{"", "bbb1,10.3", "noise: 3\nverdict: suspect", "", "suspect", 0},
		{"", "bbb1,7", "worse: either", "", "regressed", 1},
		{"", "bbb1,13", "worse: lower", "", "fine", 0},
		{"", "bbb1,13", "mute: [{metrics: time}]", "", "fine", 0},
		{"", "bbb1,13", "accepted: [{commit: bbb1}]", "", "fine", 0},
		{"bbb0,5\n", "bbb1,10", "accepted: [{commit: bbb0}]", "", "regressed", 1},
		{"", "bbb1,10.2", "relative: 2.5%\nbaseline: {pinned: aaa3}", "", "regressed", 1},
		{"aaa7,13\n", "bbb1,13", "relative: 5%\nbaseline: {window: 1}", "", "fine", 0},
	} {
		args := []string{writeFile(t, "new.csv", "commit,seconds\n"+c.fresh+"\n"), "--baseline", writeFile(t, "past.csv", steadyTimes+c.past), "--fail-on", c.failOn}
		if c.rules != "" {
			args = append(args, "--rules", writeFile(t, "rules.yaml", c.rules))
		}
		if alerts, status := checked(t, args...); status != c.status || alerts[0]["verdict"] != c.verdict {
			t.Errorf("%+v: exit %d, %v", c, status, alerts[0])
		}
	}
}

func TestCheckOfATableOfSeveralSeries(t *testing.T) {
	past := "benchmark,ranks,value,better\n" + strings.Repeat("read,2,100,higher\nwrite,2,5,lower\nread,4,200,higher\n", 3)
	args := []string{writeFile(t, "new.csv", "benchmark,ranks,value,better\nwrite,2,2,lower\nread,2,40,higher\n"), "--baseline", writeFile(t, "past.csv", past)}
	alerts, status := checked(t, args...)
	if status != 1 || alerts[0]["region"] != "read" || alerts[0]["change"] != "-0.6" || alerts[1]["status"] != "better" {
		t.Errorf("exit %d, %v", status, alerts)
	}
	args[0] = writeFile(t, "new.csv", "benchmark,ranks,value,better\nread,8,40,higher\n")
	refused(t, append([]string{"check"}, args...), "no baseline", "ranks is `2`, not `8`", "--match")
	refused(t, []string{"check", args[2], "--baseline", args[2]}, "never its own baseline")
	refused(t, []string{"check", args[0]}, "--baseline")
}

func TestCheckAgainstAnArchive(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "archive")
	add := func(solve int, flags ...string) string {
		path := writeFile(t, "app.folded", fmt.Sprintf("main;solve %d\nmain;read 500\n", solve))
		perfloom(t, append([]string{"archive", "add", dir, path, "--no-detect", "--branch", "main"}, flags...)...)
		return path
	}
	for i := range 5 {
		add(1000+i, "--commit", fmt.Sprint("aaa", i), "--date", fmt.Sprint("2026-01-0", i+1))
	}
	add(2001, "--pull-request", "7", "--date", "2026-01-06")
	slow := add(2000, "--commit", "bbb1", "--date", "2026-01-07")
	for _, fresh := range [][]string{{slow}, {dir}, {dir, "--where", "commit=bbb1"}} {
		alerts, status := checked(t, append(fresh, "--baseline", dir)...)
		if status != 1 || alerts[0]["region"] != "solve" || alerts[0]["baseline"] != "1002" {
			t.Errorf("%v: exit %d, %v", fresh, status, alerts[0])
		}
	}
	if alerts, _ := checked(t, slow, "--baseline", dir, "--where", "commit=aaa0"); alerts[0]["baseline"] != "1000" {
		t.Errorf("with --where: %v", alerts[0])
	}
}

func TestCheckRefusesBadRulesets(t *testing.T) {
	past, fresh := writeFile(t, "past.csv", steadyTimes), writeFile(t, "new.csv", "commit,seconds\nbbb1,10\n")
	for rules, words := range map[string][]string{
		"version: 2\nfuture: x":           {"rules.yaml, line 1", "Update perfloom"},
		"rules:\n  - relativ: 5%":         {"rules.yaml, line 2", "relativ", "relative"},
		"relative: 20":                    {"line 1", "20%"},
		"noise: .nan":                     {"standard deviations"},
		"\nregions: '('":                  {"line 2", "regular expression"},
		"rules:\n\t- noise: 3":            {"line 2", "tabs"},
		"mute: [{until: 1/2/26}]":         {"2026-03-31"},
		"accepted: [{reason: x}]":         {"commit"},
		"mapping: {preset: nope}":         {"mpi"},
		"mapping: {rules: [{macth: {}}]}": {"macth"},
		"baseline: {pinned: ffff}":        {"no baseline", "ffff"},
		"metrics: joules":                 {"nothing was checked", "seconds"},
		"experiments: nightly":            {"only for certain experiments, and it names none", "--as experiment="},
	} {
		refused(t, []string{"check", fresh, "--baseline", past, "--rules", writeFile(t, "rules.yaml", rules)}, words...)
	}
}

func TestCheckWritesJUnitAndSendsAlerts(t *testing.T) {
	received := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- string(body)
	}))
	defer server.Close()
	args := []string{
		"check", writeFile(t, "new.csv", "name,seconds\nf<a&b>,3\ng,1\n"),
		"--baseline", writeFile(t, "past.csv", "name,seconds\n"+strings.Repeat("f<a&b>,1\ng,1\n", 6)),
	}
	got := attempt(t, append(args, "--format", "junit", "--webhook", server.URL)...)
	var parsed struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(got.stdout), &parsed); err != nil || got.status != 1 || parsed.Failures != 1 || len(parsed.Cases) != 2 ||
		parsed.Cases[0].Name != "f<a&b>" || parsed.Cases[0].Failure == nil || parsed.Cases[1].Failure != nil {
		t.Fatalf("%v in %+v", err, got)
	}
	if len(received) == 0 {
		t.Fatal("the webhook got nothing")
	}
	mustContain(t, <-received, "regressed")
	mustContain(t, attempt(t, append(args, "--format", "markdown")...).stdout, "# Performance: regressed", "| f&lt;a&amp;b&gt; |")
}

func TestBlameStaysWhileSlowRunsEnterTheBaseline(t *testing.T) {
	history := filepath.Join("..", "..", "samples", "histories", "synthetic-history.tar.gz") // only remesh was made slower
	flagged := keyed(table(t, "flagged", "panorama", history, "--ruleset", writeFile(t, "rules.yaml", "version: 1\n"), "--top", "0"), "region")
	if delete(flagged, "(total)"); len(flagged) != 1 || flagged["remesh"] == nil {
		t.Errorf("got %v", flagged)
	}
}
