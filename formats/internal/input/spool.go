package input

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/perfloom/perfloom/core/model"
)

const spoolChunk = 1 << 20

// A spool is a copy of a stream that can be read at any offset. It starts in memory, in chunks so
// that growing never doubles it, and goes on in a temporary file.
type spool struct {
	chunks [][]byte
	rest   *os.File
	size   int64
}

func (s *Session) spool(name string, from io.Reader) (_ *spool, err error) {
	copied := &spool{}
	defer func() {
		if err != nil {
			s.reserve(-copied.size)
			copied.Close()
		}
	}()
	var buffer bytes.Buffer
	for {
		buffer.Reset()
		n, err := buffer.ReadFrom(io.LimitReader(from, spoolChunk))
		if err != nil {
			return nil, err
		}
		copied.size += n
		total := s.reserve(n)
		if total > s.SpoolLimit {
			return nil, TooLargeHere(name, "it must be unpacked before it can be read, and the inputs unpack to over "+Size(s.SpoolLimit), "Unpack it first.")
		}
		if total <= s.SpoolMemory && copied.rest == nil {
			copied.chunks = append(copied.chunks, bytes.Clone(buffer.Bytes()))
		} else if err := copied.spill(buffer.Bytes()); err != nil {
			return nil, &model.InputError{
				Problem: model.ProblemUnreadable, File: name,
				Cause:  "it cannot be unpacked into a temporary file: " + cmp.Or(errors.Unwrap(err), err).Error(),
				Remedy: "Unpack it first, or set TMPDIR to a folder with room.",
			}
		}
		if n < spoolChunk {
			s.Keep(copied)
			return copied, nil
		}
	}
}

func (s *spool) spill(p []byte) (err error) {
	if s.rest == nil {
		if s.rest, err = os.CreateTemp("", "perfloom-*"); err != nil {
			return err
		}
		os.Remove(s.rest.Name()) // so that a crash leaves nothing; where this fails, Close does it
	}
	_, err = s.rest.Write(p)
	return err
}

// ReadAt is only called through a SectionReader, which keeps it within the size.
func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	inMemory := min(s.size, int64(len(s.chunks))*spoolChunk)
	done := 0
	for done < len(p) && offset < inMemory {
		n := copy(p[done:], s.chunks[offset/spoolChunk][offset%spoolChunk:])
		done, offset = done+n, offset+int64(n)
	}
	if done == len(p) {
		return done, nil
	}
	n, err := s.rest.ReadAt(p[done:], offset-inMemory)
	return done + n, err
}

func (s *spool) Close() error {
	s.chunks = nil
	if s.rest == nil {
		return nil
	}
	err := s.rest.Close()
	if removed := os.Remove(s.rest.Name()); !errors.Is(removed, os.ErrNotExist) {
		return errors.Join(err, removed)
	}
	return err
}
