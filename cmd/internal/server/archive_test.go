package server

import (
	"archive/zip"
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

const archiveToken = "0123456789-secret"

type servedArchive struct {
	*Archive
	server         *httptest.Server
	folder, spools string
	client         *archiveclient.Client
	requests       atomic.Int64
}

func startArchive(t *testing.T, limit func(*uploadLimits)) *servedArchive {
	s := &servedArchive{folder: filepath.Join(t.TempDir(), "perf"), spools: t.TempDir()}
	t.Setenv("TMPDIR", s.spools)
	trials, err := archive.Create(s.folder)
	if err != nil {
		t.Fatal(err)
	}
	s.Archive = NewArchive("perf", trials, archiveToken, DefaultUploadBytes)
	s.Log = func(err error) { t.Errorf("the server logged %v", err) }
	if limit != nil {
		limit(&s.limits)
	}
	handler := New(Config{Site: testSite(), Archive: s.Archive})
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(s.server.Close)
	if s.client, err = archiveclient.New(s.server.URL, archiveToken); err != nil {
		t.Fatal(err)
	}
	return s
}

// foldedTrial is a profile from folded stacks, whose commit is its text's first line.
func foldedTrial(t *testing.T, text string) *model.Trial {
	opened := open(t, formats.Root{FS: fstest.MapFS{"run.folded": {Data: []byte(text)}}, Path: "run.folded"})
	trial := opened.Trials[0]
	first, _, _ := strings.Cut(text, "\n")
	trial.Meta = model.Metadata{model.MetaCommit: first}
	return trial
}

func open(t *testing.T, root formats.Root) *formats.Inputs {
	t.Helper()
	opened, err := formats.Open(t.Context(), []formats.Root{root}, formats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opened.Close() })
	return opened
}

func (s *servedArchive) add(t *testing.T, trial *model.Trial) (id string, isNew bool, err error) {
	added, err := s.client.Add(t.Context(), &model.Data{Trials: []*model.Trial{trial}}, formats.ArchiveOptions{})
	return added.ID, added.IsNew, err
}

func (s *servedArchive) read(t *testing.T) []*model.Trial {
	t.Helper()
	root, err := s.client.Root(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return open(t, root).Trials
}

func parquetOf(t *testing.T, data *model.Data) []byte {
	var out bytes.Buffer
	if _, err := formats.Write(t.Context(), &out, data, formats.WriteOptions{Format: "parquet"}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func zipOf(method uint16, name string, content []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, _ := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
	_, _ = member.Write(content)
	w.Close()
	return out.Bytes()
}

func filesUnder(folder string) (paths []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func TestEveryAcceptedUploadIsKept(t *testing.T) {
	s := startArchive(t, nil)
	const clients, distinct = 200, 150
	var added atomic.Int64
	var ids sync.Map
	var group sync.WaitGroup
	for i := range clients {
		trial := foldedTrial(t, fmt.Sprintf("main;solve %d\nmain;io 7\n", 1+i%distinct))
		group.Go(func() {
			id, isNew, err := s.add(t, trial)
			if err != nil {
				t.Error(err)
			}
			if ids.Store(id, trial.Meta[model.MetaCommit]); isNew {
				added.Add(1)
			}
		})
	}
	group.Wait()
	s.requests.Store(0)
	trials := s.read(t)
	if len(trials) != distinct || added.Load() != distinct || s.requests.Load() != 1 {
		t.Errorf("%d trials, %d said to be new, read in %d requests", len(trials), added.Load(), s.requests.Load())
	}
	for _, trial := range trials {
		if commit, _ := ids.Load(trial.Meta[model.MetaTrial]); commit != trial.Meta[model.MetaCommit] || trial.Profile == nil {
			t.Errorf("acknowledged as %v, stored as %v", commit, trial.Meta)
		}
	}
	if left := filesUnder(s.spools); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAnUploadIsWhatALocalAddWouldStore(t *testing.T) {
	s := startArchive(t, nil)
	local, err := archive.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	options := formats.ArchiveOptions{Meta: model.Metadata{"tag.nightly": "yes"}, Defaults: model.Metadata{model.MetaHost: "ci7"}, Now: time.Unix(1e9, 0)}
	for name, text := range map[string]string{"run.folded": "main;solve 5\n", "runs.csv": "threads,seconds\n1,2.5\n", "trace.csv": "thread,address\n0,0x10\n"} {
		data := &open(t, formats.Root{FS: fstest.MapFS{name: {Data: []byte(text)}}, Path: name}).Data
		_, localErr := local.Add(t.Context(), data, options)
		_, err := s.client.Add(t.Context(), data, options)
		if localErr != nil || err != nil {
			t.Fatal(name, localErr, err)
		}
	}
	describe := func(a *archive.Archive) map[string]string {
		entries, _, _ := formats.ListArchive(t.Context(), a.Root(), "")
		byID := map[string]string{}
		for _, e := range entries {
			byID[e.ID] = fmt.Sprint(e.Folder, e.Source, e.Format, e.Meta, e.Files)
		}
		return byID
	}
	if got, want := describe(s.trials), describe(local); len(want) != 3 || !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestListingTakesOneRequestWhenNoDataFits(t *testing.T) {
	s := startArchive(t, nil)
	s.packedBudget = 0
	for i := range 3 {
		trial := foldedTrial(t, fmt.Sprintf("main %d\n", 1+i))
		trial.Meta["tag.n"] = fmt.Sprint(i)
		if _, _, err := s.add(t, trial); err != nil {
			t.Fatal(err)
		}
	}
	s.requests.Store(0)
	root, err := s.client.Root(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if entries, _, err := formats.ListArchive(t.Context(), root, "tag.n>0"); len(entries) != 2 || s.requests.Load() != 1 {
		t.Errorf("%d entries in %d requests, %v", len(entries), s.requests.Load(), err)
	}
	if trials := open(t, root).Trials; len(trials) != 3 || trials[2].Profile == nil {
		t.Errorf("read %v", trials)
	}
}

func TestLargeFilesAreReadByRanges(t *testing.T) {
	s := startArchive(t, nil)
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	text.WriteString("thread,address\n")
	for range 200_000 {
		fmt.Fprintf(&text, "0,%#x\n", random.Uint64()>>8)
	}
	trace := open(t, formats.Root{FS: fstest.MapFS{"t.csv": {Data: []byte(text.String())}}, Path: "t.csv"}).Trials[0]
	if _, _, err := s.add(t, trace); err != nil {
		t.Fatal(err)
	}
	served, err := s.client.FS(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	largest := 0
	err = fs.WalkDir(s.trials.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, _ := os.ReadFile(filepath.Join(s.folder, path))
		got, err := fs.ReadFile(served, path)
		if largest = max(largest, len(want)); !bytes.Equal(got, want) {
			t.Errorf("%s: %d bytes differ from the %d on disk", path, len(got), len(want))
		}
		return err
	})
	if err != nil || largest <= 1<<20 || s.requests.Load() != 4 {
		t.Errorf("%v; the largest file has %d bytes; %d requests, not an upload, a bundle and two ranges", err, largest, s.requests.Load())
	}
}

func TestBadUploadsStoreNothing(t *testing.T) {
	s := startArchive(t, func(l *uploadLimits) { l.bytes, l.spoolBytes, l.pause = 1<<20, 1<<19, 100*time.Millisecond })
	before := len(filesUnder(s.folder))
	good := parquetOf(t, &model.Data{Trials: []*model.Trial{foldedTrial(t, "main;solve 5\n")}})
	marker, version := formats.ArchiveMarker()
	noTrial, squeezed := zipOf(zip.Store, marker, version), zipOf(zip.Deflate, marker, version)
	damaged := bytes.Clone(good)
	copy(damaged[4:], make([]byte, 60))
	length := func(n int) string { return fmt.Sprintf("Content-Length: %d", n) }
	for name, c := range map[string]struct {
		headers string
		body    []byte
		then    string
		want    int
	}{
		"oversized":    {length(1<<20 + 1), nil, "", 413},
		"no room":      {length(1<<19 + 1), nil, "", 503},
		"no length":    {"Transfer-Encoding: chunked", []byte("0\r\n\r\n"), "", 411},
		"stalled":      {length(len(good)), good[:100], "", 408},
		"trickling":    {length(len(good)), nil, "trickle", 408},
		"cut off":      {length(len(good)), good[:len(good)-1], "hang up", 400},
		"wrong digest": {length(len(good)) + "\r\nContent-Digest: sha-256=:AAAA:", good, "", 400},
		"empty":        {length(0), nil, "", 422},
		"text":         {length(5), []byte("hello"), "", 422},
		"half a file":  {length(200), good[:200], "", 422},
		"damaged rows": {length(len(damaged)), damaged, "", 422},
		"no trial":     {length(len(noTrial)), noTrial, "", 422},
		"compressed":   {length(len(squeezed)), squeezed, "", 422},
	} {
		connection, err := net.Dial("tcp", s.server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprintf(connection, "POST /archive/v1/trials HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n%s", archiveToken, c.headers, c.body)
		switch c.then {
		case "hang up":
			_ = connection.(*net.TCPConn).CloseWrite()
		case "trickle":
			go func() {
				for err := error(nil); err == nil; time.Sleep(20 * time.Millisecond) {
					_, err = connection.Write([]byte{0})
				}
			}()
		}
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if text, _ := io.ReadAll(response.Body); response.StatusCode != c.want || strings.Contains(string(text), s.spools) {
			t.Errorf("%s: %s, %s", name, response.Status, text)
		}
		response.Body.Close()
	}
	s.server.Close()
	if stored, left := filesUnder(s.folder), filesUnder(s.spools); len(stored) != before || len(left) > 0 || s.spooled.Load() != 0 {
		t.Errorf("stored %v, left %v, %d bytes still promised", stored, left, s.spooled.Load())
	}
}

func TestEveryRouteIsGuarded(t *testing.T) {
	s := startArchive(t, nil)
	handler, bearer := s.server.Config.Handler, "Bearer "+archiveToken
	for _, route := range []string{"GET bundle", "GET files/00", "POST trials", "POST trials/0123456789abcdef/tags", "DELETE trials/0123456789abcdef"} {
		method, path, _ := strings.Cut(route, " ")
		path = archiveclient.Prefix + path
		got := []int{
			ask(handler, method, path).Code,
			ask(handler, method, path, "Authorization", bearer+"x").Code,
			ask(handler, method, path, "Authorization", bearer, "Origin", "https://other.example").Code,
			ask(handler, method, "http://other.example"+path, "Authorization", bearer).Code,
		}
		if fmt.Sprint(got) != "[401 401 403 403]" {
			t.Errorf("%s: %v", route, got)
		}
		if code := ask(handler, method, path, "Authorization", "Bearer "+s.PageToken).Code; code == 401 || (code == 403) == (method == "GET") {
			t.Errorf("%s with the printed token: %d", route, code)
		}
	}
}

func TestNamesChooseNoPath(t *testing.T) {
	s := startArchive(t, nil)
	trial := foldedTrial(t, "main;solve 5\n")
	trial.Name = "../../name"
	trial.Meta[model.MetaApplication], trial.Meta[model.MetaExperiment], trial.Meta[model.MetaTrial] = "../../app", "/..", "../../id"
	id, _, err := s.add(t, trial)
	if err != nil || len(id) != 16 {
		t.Fatal(id, err)
	}
	stored := filesUnder(s.folder)
	if all := filesUnder(filepath.Dir(filepath.Dir(s.folder))); len(all) != len(stored) || s.read(t)[0].Meta[model.MetaApplication] != "../../app" {
		t.Errorf("files: %v", all)
	}
	inside, _ := filepath.Rel(s.folder, stored[0])
	for _, route := range []string{"GET files/" + inside, "GET files/" + filepath.Base(inside), "GET files/..%2fperf", "DELETE trials/..%2f" + id, "DELETE trials/*"} {
		method, path, _ := strings.Cut(route, " ")
		if got := ask(s.server.Config.Handler, method, archiveclient.Prefix+path, "Authorization", "Bearer "+archiveToken); got.Code != 400 && got.Code != 404 {
			t.Errorf("%s: %d", route, got.Code)
		}
	}
}

func TestTagAndRemove(t *testing.T) {
	s := startArchive(t, nil)
	kept, _, _ := s.add(t, foldedTrial(t, "main;solve 5\n"))
	dropped, _, _ := s.add(t, foldedTrial(t, "main;solve 6\n"))
	for _, err := range []error{
		s.client.Tag(t.Context(), kept, map[string]string{"release": "v1", "draft": "yes"}),
		s.client.Tag(t.Context(), kept, map[string]string{"draft": ""}),
		s.client.Remove(t.Context(), dropped),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if trials := s.read(t); len(trials) != 1 || trials[0].Meta["tag.release"] != "v1" || trials[0].Meta["tag.draft"] != "" {
		t.Errorf("%d trials, the first with %v", len(trials), trials[0].Meta)
	}
	if err := s.client.Remove(t.Context(), dropped); err == nil || !strings.Contains(err.Error(), "no such trial") {
		t.Errorf("removing twice: %v", err)
	}
	if err := s.client.Tag(t.Context(), kept, map[string]string{"": "x"}); err == nil || !strings.Contains(err.Error(), "Nothing was stored") {
		t.Errorf("a tag with no name: %v", err)
	}
}
