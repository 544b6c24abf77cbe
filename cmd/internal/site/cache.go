package site

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/perfloom/perfloom"
	"github.com/perfloom/perfloom/cmd/internal/cache"
)

// A part is one half of the build, cached on its own.
type part struct {
	name    string
	notice  string
	sources []string // files and folders of perfloom.Sources
	build   func(ctx context.Context, sources, out string) error
}

const (
	cacheName  = "site"             // the folder of the cache that holds the parts
	keepUnused = 7 * 24 * time.Hour // how long it keeps one that nothing has used
)

// cached returns the part's files, building them unless the cache has them for these sources.
func (b Builder) cached(ctx context.Context, p part) (fs.FS, error) {
	sources, key, err := p.read()
	if err != nil {
		return nil, err
	}
	folder, err := cache.Folder(filepath.Join(cacheName, p.name+"-"+key), func(draft string) error {
		fmt.Fprintln(b.Log, p.notice)
		removeUnused()
		from := filepath.Join(draft, "sources")
		if err := sources.Write(from); err != nil {
			return err
		}
		if err := p.build(ctx, from, draft); err != nil {
			return err
		}
		return os.RemoveAll(from)
	})
	if err != nil {
		return nil, err
	}
	_ = os.Chtimes(folder, time.Time{}, time.Now()) // only delays its removal
	return os.DirFS(folder), nil
}

// read returns the part's sources, without tests, and a key that changes with them.
func (p part) read() (Files, string, error) {
	sources, hash := Files{}, sha256.New()
	fmt.Fprintln(hash, runtime.Version())
	for _, root := range p.sources {
		err := fs.WalkDir(perfloom.Sources, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/testdata/") {
				return err
			}
			sources[path], err = perfloom.Sources.ReadFile(path)
			fmt.Fprintf(hash, "%s %d\n%s", path, len(sources[path]), sources[path])
			return err
		})
		if err != nil {
			return nil, "", err
		}
	}
	return sources, fmt.Sprintf("%x", hash.Sum(nil)[:10]), nil
}

func removeUnused() {
	builds, _ := cache.Path(cacheName) // tidying is optional
	entries, _ := os.ReadDir(builds)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepUnused {
			_ = os.RemoveAll(filepath.Join(builds, entry.Name()))
		}
	}
}
