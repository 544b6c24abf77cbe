package bridge

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/perfloom/perfloom/core/model"
)

func file(path, content string) File {
	return File{Path: path, Size: int64(len(content)), Content: strings.NewReader(content)}
}

func TestADropIsAFileSystem(t *testing.T) {
	dropped := newDrop([]File{file("run/a.csv", "1"), file("run/sub/b", "22"), file("t.csv", "first"), file("t.csv", "second"), file("../up", "")})
	if err := fstest.TestFS(dropped, "run/a.csv", "run/sub/b", "t.csv", "2-t.csv", "up"); err != nil {
		t.Error(err)
	}
	if content, _ := fs.ReadFile(dropped, "2-t.csv"); string(content) != "second" {
		t.Errorf("a file with a repeated name holds %q", content)
	}
}

func handle(t *testing.T, s *Session, r Request, want string) Response {
	t.Helper()
	response := s.Handle(t.Context(), r)
	if !strings.Contains(string(response.JSON), want) {
		t.Fatalf("%s: %s is missing from %s", r.Method, want, response.JSON)
	}
	return response
}

func TestOpenRunAndExport(t *testing.T) {
	s := &Session{}
	handle(t, s, Request{Method: "open", Params: []byte("{}"), Files: []File{file("t.csv", "thread,address\n0,0x1000\n1,0x2000\n1,0x2008\n")}}, `"name":"placement"`)
	result := handle(t, s, Request{Method: "run", Params: []byte(`{"analysis":"info"}`)}, "3 accesses by 2 threads to 2 pages")

	// Another worker can export and show the result.
	csv := handle(t, &Session{}, Request{Method: "table", Params: []byte(`{"table":"summary","format":"csv"}`), Blobs: [][]byte{result.Blob}}, "result")
	if !strings.Contains(string(csv.Blob), "\naccesses,3\n") {
		t.Errorf("got %s", csv.Blob)
	}
	handle(t, &Session{}, Request{Method: "open", Params: []byte("{}"), Files: []File{file("saved", string(result.Blob))}}, `{"report":{`)
}

func TestFailuresAreAnswers(t *testing.T) {
	s := &Session{}
	handle(t, s, Request{Method: "open", Params: []byte("{}"), Files: []File{file("nothing.csv", "")}}, `"problem":"empty"`)
	handle(t, s, Request{Method: "run", Params: []byte(`{"analysis":"info"}`)}, "no file is open")
	handle(t, s, Request{Method: "table", Params: []byte("{}")}, "internal error")
}

func TestOnlyATagLosesItsValueTrue(t *testing.T) {
	meta := model.Metadata{"parameter.tiled": "true", "tag.nightly": "true"}
	got := entries(&model.Data{Trials: []*model.Trial{{Meta: meta}}})[0]
	if !slices.Equal(got.Parameters, []string{"tiled=true"}) || !slices.Equal(got.Tags, []string{"nightly"}) {
		t.Errorf("got the parameters %q and the tags %q", got.Parameters, got.Tags)
	}
}
