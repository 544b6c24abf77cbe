package archiveclient

import (
	"encoding/binary"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(server.URL+"/#served=SECRET", "")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func bundleOf(packed, index string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(Marker, "1")
		if r.URL.Path == Prefix+"files/k" {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("large"))
			return
		}
		_, _ = w.Write(binary.BigEndian.AppendUint32([]byte(packed+index), uint32(len(index))))
	}
}

func TestABundleIsAFileSystem(t *testing.T) {
	index := `{"files": [{"path": "b/c/d", "size": 2, "offset": 3}, {"path": "a", "size": 3}, {"path": "b/e", "size": 5, "key": "k"}]}`
	files, err := clientOf(t, bundleOf("onetw", index)).FS(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := fstest.TestFS(files, "a", "b/c/d", "b/e"); err != nil {
		t.Error(err)
	}
}

func TestWrongAnswersAreExplained(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	for _, c := range []struct {
		want    string
		handler http.HandlerFunc
	}{
		{"the token is not sent on", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP},
		{"started with --archive", http.NotFound},
		{"started with --archive", func(http.ResponseWriter, *http.Request) {}},
		{"damaged list", bundleOf("", `{"files": [{"path": "a", "size": 3}]}`)},
		{"damaged list", bundleOf("", `{"files": [{"path": "../a"}]}`)},
		{"nothing moved", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"bad Bearer …", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(Marker, "1")
			http.Error(w, "bad "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		}},
	} {
		client := clientOf(t, c.handler)
		if c.want == "nothing moved" {
			client.patience = 20 * time.Millisecond
		}
		if _, err := client.FS(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestWhereTheTokenComesFrom(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("\ufefffiled\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ fragment, given, variable, file, want string }{
		{"#served=printed", "given", "set", file, "given"},
		{"#served=printed&tab=x", "", "set", file, "printed"},
		{"#served=read-printed", "", "set\n", file, "set"},
		{"#served=read-printed", "", "", "", "read-printed"},
		{"", "", "", file, "filed"},
		{"", "", "two words", "", ""},
		{"", "", "", "", ""},
	} {
		t.Setenv(TokenVariable, c.variable)
		t.Setenv(TokenFileVariable, c.file)
		client, err := New("http://me:password@localhost:8080/perf/"+c.fragment, c.given)
		if (err != nil) != (c.want == "") || err == nil && (client.token != c.want || client.base != "http://localhost:8080/perf") {
			t.Errorf("%+v: %+v, %v", c, client, err)
		}
	}
}
