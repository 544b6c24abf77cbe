package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFolderIsBuiltOnceAndAppearsWhole(t *testing.T) {
	root := t.TempDir()
	t.Setenv(Variable, root)
	writing := func(text string, result error) func(string) error {
		return func(draft string) error {
			return errors.Join(os.WriteFile(filepath.Join(draft, "file"), []byte(text), 0o644), result)
		}
	}
	failure := errors.New("failed")
	if _, err := Folder("part", writing("half", failure)); !errors.Is(err, failure) {
		t.Errorf("a failed build gives %v", err)
	}
	// Another process finishes while this one builds.
	folder, err := Folder("part", func(draft string) error {
		_, err := Folder("part", writing("first", nil))
		return writing("second", err)(draft)
	})
	if err != nil || folder != filepath.Join(root, "part") {
		t.Fatalf("got %s and %v", folder, err)
	}
	if _, err := Folder("part", writing("again", failure)); err != nil {
		t.Errorf("it was built again: %v", err)
	}
	content, _ := os.ReadFile(filepath.Join(folder, "file"))
	if entries, _ := os.ReadDir(root); string(content) != "first" || len(entries) != 1 {
		t.Errorf("the folder holds %q, and the cache %v", content, entries)
	}
}
