package input

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/perfloom/perfloom/core/model"
)

// ReadSize is how much to read at once: what the cache holds natively, and more where each read costs 1 ms.
var ReadSize = ByPlatform(256<<10, 4<<20)

// A Session owns what a set of inputs holds open, and knows which files were used.
type Session struct {
	// SpoolLimit bounds the bytes that are unpacked for random access, over all files.
	// The first SpoolMemory of them stay in memory, and the rest go to temporary files.
	SpoolLimit, SpoolMemory int64
	// Memory is the bytes that the process may use, or 0 if that is not known.
	Memory int64
	// OnShortage, if set, is told when a file is refused for want of memory.
	OnShortage func(error)

	mu        sync.Mutex
	spooled   int64
	closers   []io.Closer
	used      []*File
	usedNames map[string]bool
}

// NewSession returns a session with the platform's limits.
func NewSession() *Session {
	return &Session{SpoolLimit: ByPlatform(16<<30, 1<<30), SpoolMemory: ByPlatform(64<<20, 1<<30), usedNames: map[string]bool{}}
}

// File returns the file at path, which messages call name.
func (s *Session) File(ctx context.Context, fsys fs.FS, path, name string) (*File, error) {
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return nil, Fail(name, err)
	}
	f := &File{Name: name, FS: fsys, Path: path, Size: info.Size(), session: s}
	if info.Mode().IsRegular() {
		return f, nil
	}
	if info.Mode()&fs.ModeNamedPipe == 0 {
		return nil, &model.InputError{Problem: model.ProblemUnreadable, File: name, Cause: "it is not a regular file"}
	}
	pipe, err := fsys.Open(path)
	if err != nil {
		return nil, Fail(name, err)
	}
	defer pipe.Close()
	if f.piped, err = s.spool(name, &stream{ctx: ctx, name: name, from: pipe}); err != nil {
		return nil, err
	}
	f.Size = f.piped.size
	return f, nil
}

// Use records that a file, and so any archive around it, went into the result.
func (s *Session) Use(f *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; f != nil && !s.usedNames[f.Name]; f = f.Archive {
		s.usedNames[f.Name] = true
		if f.Archive == nil {
			s.used = append(s.used, f)
		}
	}
}

// IsUsed reports whether Use was called for a file of that name.
func (s *Session) IsUsed(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usedNames[name]
}

// Used returns the user's own files that were used: archives, not their members.
func (s *Session) Used() []*File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used
}

// Keep closes c when the session ends.
func (s *Session) Keep(c io.Closer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, c)
}

// Close releases archives and spooled copies.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, c := range s.closers {
		errs = append(errs, c.Close())
	}
	s.closers = nil
	return errors.Join(errs...)
}

// reserve counts n more spooled bytes and returns the new total.
func (s *Session) reserve(n int64) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spooled += n
	return s.spooled
}
