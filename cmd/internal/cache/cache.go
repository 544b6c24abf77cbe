// Package cache keeps what is built on first use: the workbench, and the C runtimes of recorded programs.
package cache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Variable names a folder to use in place of "perfloom" in the user's cache.
const Variable = "PERFLOOM_CACHE"

// Path returns the absolute path of a name in the cache, which need not exist.
func Path(name string) (string, error) {
	root := os.Getenv(Variable)
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", unusable(err)
		}
		root = filepath.Join(user, "perfloom")
	}
	return filepath.Abs(filepath.Join(root, name))
}

func unusable(err error) error {
	return fmt.Errorf("cannot use the cache folder: %w. Set %s to a folder that you can write", err, Variable)
}

// Folder returns the path of a folder in the cache. If there is none yet, build fills an empty draft,
// which is then renamed. Under "make -j" several processes do so at once, and the first to finish wins.
func Folder(name string, build func(draft string) error) (string, error) {
	folder, err := Path(name)
	if err != nil || exists(folder) {
		return folder, err
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", unusable(err)
	}
	work, err := os.MkdirTemp(filepath.Dir(folder), "building-")
	if err != nil {
		return "", unusable(err)
	}
	defer os.RemoveAll(work)
	draft := filepath.Join(work, "draft") // unlike work, it is as readable as the umask allows
	if err := os.Mkdir(draft, 0o755); err != nil {
		return "", unusable(err)
	}
	if err := build(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, folder); err != nil && !exists(folder) {
		return "", unusable(err)
	}
	return folder, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Compiled is [Folder] for a draft that starts with the files of the sources. recipe must hold all
// else that the result depends on, such as the compiler's version and flags.
func Compiled(name, recipe string, sources []fs.FS, build func(draft string) error) (string, error) {
	key := sha256.New()
	fmt.Fprintln(key, recipe, runtime.GOARCH)
	for _, files := range sources {
		err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(files, path)
			fmt.Fprintf(key, "%s %d %s", path, len(content), content)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return Folder(fmt.Sprintf("%s-%x", name, key.Sum(nil)[:8]), func(draft string) error {
		for _, files := range sources {
			if err := os.CopyFS(draft, files); err != nil {
				return unusable(err)
			}
		}
		return build(draft)
	})
}
