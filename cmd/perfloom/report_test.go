package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/perfloom/perfloom/cmd/internal/server"
	"github.com/perfloom/perfloom/web/store"
)

func policies(t *testing.T, args ...string) string {
	t.Helper()
	return perfloom(t, append([]string{"report", "--format", "csv", "--table", "policies"}, args...)...).stdout
}

func TestASavedReportRecordsHowToReproduceIt(t *testing.T) {
	trace := writeFile(t, "t.csv", smallTrace)
	saved := filepath.Join(t.TempDir(), "r.msgpack")
	made := perfloom(t, "report", trace, "-o", saved, "--title", "Before", "--notes", "On 2 nodes", "--sections", "placement", "--option", "placement.cache=32KiB")
	mustContain(t, made.stderr, "Page placement of t.csv", "are left out", "wrote "+saved)

	markdown := perfloom(t, "report", saved, "--format", "markdown").stdout
	mustContain(t, markdown, "# Before", "On 2 nodes", "perfloom placement t.csv --cache 32KiB", fmt.Sprintf("%x", sha256.Sum256([]byte(smallTrace))))
	if strings.Contains(string(readFile(t, saved)), filepath.Dir(trace)) || strings.Contains(markdown, "Access patterns") {
		t.Errorf("the report holds a folder, or a section that was not chosen:\n%s", markdown)
	}
	if got, want := policies(t, saved), perfloom(t, "placement", trace, "--cache", "32KiB", "--format", "csv").stdout; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	refused(t, []string{"placement", saved}, "saved perfloom report")
}

func TestAReportSparesTheInputsThatOptionsName(t *testing.T) {
	runs, rules := writeFile(t, "runs.csv", "threads,seconds\n1,8\n2,4\n4,2\n"), writeFile(t, "rules.md", "rules: []\n")
	further := filepath.Join(t.TempDir(), "further.msgpack")
	perfloom(t, "convert", runs, "-o", further)
	for option, path := range map[string]string{"check.baseline=" + runs + ",": further, "model.predict=": further, "map.rules=": rules} {
		refused(t, []string{"report", runs, "--option", option + path, "-o", path}, "never overwritten")
	}
}

func TestMaskingHidesEveryNameOfATable(t *testing.T) {
	rows := "secretsize,secretkind,secretjunk,secrethome\n" + strings.Repeat("1,secretred,5,secretnear\n9,secretblue,5,secretfar\n,secretblue,5,secretfar\n", 10)
	saved := filepath.Join(t.TempDir(), "r.msgpack")
	args := []string{"report", writeFile(t, "secret.csv", rows), "-o", saved, "--option", "tree.target=secrethome", "--option", "tree.ignore=secretjunk"}
	perfloom(t, args...)
	mustContain(t, string(readFile(t, saved)), "secretnear")
	perfloom(t, append(args, "--mask-names")...)
	if leak := regexp.MustCompile(`(?s).{0,40}secret.{0,20}`).Find(readFile(t, saved)); leak != nil {
		t.Errorf("the masked report holds %q", leak)
	}
}

func TestAnInlineLink(t *testing.T) {
	trace := writeFile(t, "t.csv", smallTrace)
	local := perfloom(t, "report", trace, "--link")
	mustContain(t, local.stderr, "no use to others")
	public := perfloom(t, "report", trace, "--link", "--base-url", "https://example.org/perfloom/")
	if !strings.HasPrefix(public.stdout, "https://example.org/perfloom/#report=1.") || strings.Contains(public.stderr, "no use") {
		t.Errorf("got %.60s and %s", public.stdout, public.stderr)
	}
	if got, want := policies(t, public.stdout), policies(t, trace); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	refused(t, []string{"report", public.stdout[:200]}, "cut off")
	refused(t, []string{"report", trace, "--link", "--base-url", "example.org"}, "--base-url")
}

func TestAStoredLink(t *testing.T) {
	blobs, _ := server.StoreFolder(t.TempDir())
	settings := store.DefaultSettings()
	settings.WriteToken = "let me in"
	handler, err := store.New(blobs, settings)
	if err != nil {
		t.Fatal(err)
	}
	var requests atomic.Int32
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler.ServeHTTP(w, r)
	}))
	defer host.Close()
	trace := writeFile(t, "t.csv", smallTrace)

	perfloom(t, "report", trace, "--link", "--base-url", host.URL)
	if requests.Load() > 0 {
		t.Error("--link alone contacted the store")
	}
	refused(t, []string{"report", trace, "--upload", "--base-url", host.URL}, "write token")
	t.Setenv(storeTokenVariable, settings.WriteToken)
	made := perfloom(t, "report", trace, "--upload", "--base-url", host.URL)
	link := strings.TrimSpace(made.stdout)
	if got, want := policies(t, link), policies(t, trace); got != want || len(link) > 200 {
		t.Errorf("%s gives\n%s\nwant\n%s", link, got, want)
	}

	refused(t, []string{"unshare", link, "--token", "guess"}, "delete token")
	perfloom(t, "unshare", link, "--token", regexp.MustCompile(`--token (\w+)`).FindStringSubmatch(made.stderr)[1])
	refused(t, []string{"report", link}, "expired or was deleted")
}

func TestAReportIsBriefUnlessAskedForMore(t *testing.T) {
	trace := samplePath("late-rank-before")
	brief := perfloom(t, "report", trace).stdout
	mustContain(t, brief, "on 4 ranks", " 1. At stake: ", "perfloom timeline "+trace, "--full")
	if lines := strings.Count(brief, "\n"); lines > 70 {
		t.Errorf("it has %d lines:\n%s", lines, brief)
	}
	mustContain(t, perfloom(t, "report", trace, "--top", "1").stdout, "more findings; --top 0")
	mustContain(t, perfloom(t, "report", trace, "--full").stdout, " 1. At stake: ", "(flat)", "(longest_waits)")
	mustContain(t, perfloom(t, "report", trace, "--sections", "profile").stdout, "(flat)")
}

func TestANoteStaysANoteInALink(t *testing.T) {
	made := perfloom(t, "report", writeFile(t, "runs.csv", "ranks,seconds\n1,8\n2,4\n4,2\n8,1\n"), "--sections", "scaling", "--link", "--mask-names")
	mustContain(t, made.stderr, "note: Picked `ranks` for --x")
	mustContain(t, perfloom(t, "report", made.stdout).stderr, "note: Picked `name-")
	mustContain(t, perfloom(t, "report", made.stdout, "--format", "markdown").stdout, "**Note:** Picked")
}
