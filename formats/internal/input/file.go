// Package input gives readers their bytes and their words: files that are unpacked on the way,
// as a stream or for random access, and the errors and warnings that describe them.
package input

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/perfloom/perfloom/core/model"
)

// HeadSize is how much of a file's content detection sees.
const HeadSize = 64 << 10

// A File is one input. Its content is what remains after gzip, zstd, xz or bzip2 is taken off.
// It holds no handle between uses, so a folder of thousands costs none.
type File struct {
	Name  string // for messages
	FS    fs.FS
	Path  string
	Size  int64 // as stored
	Named bool  // the user named it, as opposed to a folder or archive that holds it
	// Archive is the archive that holds the file, or nil.
	Archive *File
	// Head is the start of the content. It is set only while the format is being detected.
	Head []byte

	session *Session
	codec   *codec
	piped   *spool // the stored bytes of a pipe, which can be read only once

	// Both are guarded by the session. allGrown is for the user's own file, and includes its members.
	grown, allGrown [Streaming]int64

	mu      sync.Mutex
	spooled *spool
}

// Sniff recognises the file's compression and returns up to HeadSize bytes of content.
// It must be called before Open and OpenAt.
func (f *File) Sniff(ctx context.Context) ([]byte, error) {
	f.codec = nil
	head, err := f.readHead(ctx)
	if err != nil {
		return nil, err
	}
	if f.codec = codecOf(head); f.codec == nil {
		return head, nil
	}
	return f.readHead(ctx)
}

func (f *File) readHead(ctx context.Context) ([]byte, error) {
	size, buffer := int64(HeadSize), int64(HeadSize)
	if f.codec == nil {
		size, buffer = min(size, f.Size), 0 // it is read straight into the head
	}
	r, err := f.open(ctx, Unpacking, buffer)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	head := make([]byte, size)
	n, err := io.ReadFull(r, head)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // a short file: real failures arrive as InputErrors
	}
	return head[:n], err
}

// Stored opens the file's bytes as they are, without unpacking them.
func (f *File) Stored() (io.ReadCloser, error) {
	return f.stored(f.Archive == nil) // a member is read as a stream, which verifies its checksum
}

func (f *File) stored(preferRandom bool) (io.ReadCloser, error) {
	if f.piped != nil {
		return io.NopCloser(io.NewSectionReader(f.piped, 0, f.Size)), nil
	}
	file, err := f.FS.Open(f.Path)
	if err != nil {
		return nil, Fail(f.Name, err)
	}
	if at, ok := file.(io.ReaderAt); ok && preferRandom {
		return &Random{SectionReader: io.NewSectionReader(at, 0, f.Size), name: f.Name, closer: file}, nil
	}
	return file, nil
}

// Random is a file's content, open for reading at any offset.
type Random struct {
	*io.SectionReader
	name   string
	closer io.Closer
}

// Fill reads exactly len(p) bytes, or fails with an InputError.
func (r *Random) Fill(p []byte, offset int64) error {
	if n, err := r.ReadAt(p, offset); n < len(p) {
		return Fail(r.name, err)
	}
	return nil
}

// Close releases the handle. A spooled copy stays until the session ends.
func (r *Random) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// OpenAt opens the content for random access. Compressed content is unpacked once, within the session's limit.
func (f *File) OpenAt(ctx context.Context) (*Random, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.spooled == nil && f.codec == nil {
		stored, err := f.stored(true)
		if err != nil {
			return nil, err
		}
		if random, ok := stored.(*Random); ok {
			return random, nil
		}
		stored.Close()
		f.spooled = f.piped
	}
	if f.spooled == nil {
		content, err := f.OpenFor(ctx, Copying)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		if f.spooled, err = f.session.spool(f.Name, content); err != nil {
			return nil, err
		}
	}
	return &Random{SectionReader: io.NewSectionReader(f.spooled, 0, f.spooled.size), name: f.Name}, nil
}

// Sibling returns the file at a slash-separated path relative to this file's folder, ready to
// open, and counts it as used: it is then listed among the inputs and not reported as skipped.
func (f *File) Sibling(ctx context.Context, relative string) (*File, error) {
	name := path.Join(Dir(f.Name), relative)
	if !fs.ValidPath(relative) {
		return nil, &model.InputError{Problem: model.ProblemUnreadable, File: name, Cause: "it lies outside the folder of the file that names it"}
	}
	sibling, err := f.session.File(ctx, f.FS, path.Join(path.Dir(f.Path), relative), name)
	if err != nil {
		return nil, err
	}
	sibling.Archive = f.Archive
	if _, err := sibling.Sniff(ctx); err != nil {
		return nil, err
	}
	f.session.Use(sibling)
	return sibling, nil
}
