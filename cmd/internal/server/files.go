package server

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/formats"
)

const (
	filesPrefix = "/files/"
	maxFiles    = 100_000
)

// Files serves the files that the user named, to those who have the token:
//
//	GET /files/   their paths and sizes, as JSON
//	GET /files/N  the Nth of them, by ranges
//
// The list is fixed at the start, and a request gives only a position in it, never a path.
type Files struct {
	Token string
	list  []servedFile
}

type servedFile struct {
	Path string `json:"path"` // as the page shows it
	Size int64  `json:"size"`

	onDisk  string
	changed time.Time
}

// NewFiles lists the files in paths, which may be folders.
func NewFiles(paths []string) (*Files, error) {
	f := &Files{Token: rand.Text()}
	taken := map[string]int{}
	for _, root := range paths {
		absolute, err := filepath.Abs(root)
		if err != nil {
			return nil, err
		}
		label := filepath.Base(absolute)
		if taken[label]++; taken[label] > 1 {
			label = fmt.Sprintf("%d-%s", taken[label], label)
		}
		before := len(f.list)
		if err := f.add(absolute, label); err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
		if len(f.list) == before {
			return nil, fmt.Errorf("%s: it holds no files", root)
		}
	}
	if len(paths) == 1 {
		f.addCompanions(paths[0])
	}
	return f, nil
}

// addCompanions adds what the commands would read along with a file, since the page cannot look beside it.
func (f *Files) addCompanions(file string) {
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return
	}
	for _, name := range formats.Companions() {
		if name != filepath.Base(file) {
			_ = f.add(filepath.Join(filepath.Dir(file), name), name) // most files have none
		}
	}
}

func (f *Files) add(root, label string) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(onDisk string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case onDisk != root && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case len(f.list) == maxFiles:
			return fmt.Errorf("it has more than %s files; name the ones to open", words.Number(maxFiles))
		}
		if info, err := os.Stat(onDisk); err == nil && info.Mode().IsRegular() {
			within := filepath.ToSlash(strings.TrimPrefix(onDisk, root))
			f.list = append(f.list, servedFile{path.Join(label, within), info.Size(), onDisk, info.ModTime()})
		}
		return nil
	})
}

func (f *Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if !hasToken(r, f.Token) {
		http.Error(w, "This needs the token in the address that perfloom serve printed. Each start makes a new one.", http.StatusUnauthorized)
		return
	}
	position := strings.TrimPrefix(r.URL.Path, filesPrefix)
	if position == "" {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(f.list) // the client has gone
		return
	}
	n, err := strconv.Atoi(position)
	if err != nil || n < 0 || n >= len(f.list) {
		http.NotFound(w, r)
		return
	}
	f.list[n].serve(w, r)
}

func (s servedFile) serve(w http.ResponseWriter, r *http.Request) {
	file, err := os.Open(s.onDisk)
	if err != nil {
		http.Error(w, "the server can no longer open it", http.StatusGone)
		return
	}
	defer file.Close()
	// Ranges of two different versions would make one wrong trace.
	if info, err := file.Stat(); err != nil || info.Size() != s.Size || !info.ModTime().Equal(s.changed) {
		http.Error(w, "it has changed since the server started. Start the server again", http.StatusConflict)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, file)
}
