package archive

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/formats/internal/input"
)

// maxPath bounds a member's name, and with it the depth of the tree.
const maxPath = 4096

var errLongPath = fmt.Errorf("its path in the archive is %w of %s bytes", input.ErrPastLimit, input.Number(maxPath))

// A tree is an fs.FS of an archive's members, by path.
type tree map[string]*node

// A node is a member or a folder. It is its own fs.FileInfo.
type node struct {
	name     string
	size     int64
	open     func() (io.Reader, error) // nil for a folder
	children []*node
}

func newTree() tree { return tree{".": {name: "."}} }

// clean makes any member's name a valid path below the root.
func clean(name string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ToValidUTF8(name, "\uFFFD")), "/")
}

// add puts a member in the tree. As when unpacking, a later member replaces an earlier one of its name.
func (t tree) add(name string, size int64, open func() (io.Reader, error)) {
	if name = clean(name); name == "" {
		return
	}
	if len(name) > maxPath { // it stands at the top under a short name, and is reported like any member that cannot be read
		name = strings.ToValidUTF8(strings.TrimLeft(strings.ReplaceAll(name[:40], "/", "-"), "._~"), "") + "…" + strconv.Itoa(len(t))
		open = func() (io.Reader, error) { return nil, errLongPath }
	}
	if member := t.node(name); len(member.children) == 0 {
		member.size, member.open = size, open
	}
}

func (t tree) node(name string) *node {
	if t[name] == nil {
		parent := t.node(path.Dir(name))
		t[name] = &node{name: path.Base(name)}
		parent.open, parent.children = nil, append(parent.children, t[name])
	}
	return t[name]
}

func (t tree) Stat(name string) (fs.FileInfo, error) {
	if t[name] == nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return t[name], nil
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if t[name] == nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	var entries []fs.DirEntry
	for _, child := range t[name].children {
		entries = append(entries, fs.FileInfoToDirEntry(child))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (t tree) Open(name string) (fs.File, error) {
	n := t[name]
	if n == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if n.IsDir() {
		return handle{strings.NewReader(""), n}, nil
	}
	r, err := n.open()
	if err != nil {
		return nil, err
	}
	if at, ok := r.(io.ReaderAt); ok {
		return randomHandle{handle{r, n}, at}, nil
	}
	return handle{r, n}, nil
}

type handle struct {
	io.Reader
	node *node
}

type randomHandle struct {
	handle
	io.ReaderAt
}

func (h handle) Stat() (fs.FileInfo, error) { return h.node, nil }
func (handle) Close() error                 { return nil }

func (n *node) Name() string     { return n.name }
func (n *node) Size() int64      { return n.size }
func (n *node) IsDir() bool      { return n.open == nil }
func (*node) ModTime() time.Time { return time.Time{} }
func (*node) Sys() any           { return nil }

func (n *node) Mode() fs.FileMode {
	if n.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
