package input

import (
	"bufio"
	"context"
	"errors"
	"io"
)

// Content is a file's content, open for reading from its start. Reads fail with an InputError, or with the context's error.
type Content struct {
	file     *File
	growth   Growth
	stored   io.Closer
	raw      *stream
	buffered *bufio.Reader // between raw and unpacked
	unpacked *stream
	decoder  io.Closer // nil if the file is not compressed

	passed   int64
	need     func(held int64) int64 // the memory that the reader will want
	affordAt int64                  // how much is read when that is next checked
}

// Open streams the content, for a reader that keeps what it reads.
func (f *File) Open(ctx context.Context) (*Content, error) { return f.OpenFor(ctx, Unpacking) }

// OpenFor is Open within another limit.
func (f *File) OpenFor(ctx context.Context, g Growth) (*Content, error) {
	if g != Streaming {
		if err := f.Grow(g, f.Size); err != nil { // an archive's member is refused unread
			return nil, err
		}
	}
	return f.open(ctx, g, ReadSize)
}

func (f *File) open(ctx context.Context, g Growth, buffer int64) (_ *Content, err error) {
	stored, err := f.Stored()
	if err != nil {
		return nil, err
	}
	c := &Content{file: f, growth: g, stored: stored, raw: &stream{ctx: ctx, name: f.Name, from: stored}}
	c.need = func(held int64) int64 { return held }
	c.buffered = bufio.NewReaderSize(c.raw, int(min(buffer, f.Size)))
	c.unpacked = &stream{ctx: ctx, name: f.Name, from: c.buffered}
	if f.codec == nil {
		return c, nil
	}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	defer Recover(f.Name, &err)
	decoder, err := f.codec.open(c.buffered)
	if err != nil {
		return nil, f.codec.fail(f.Name, err)
	}
	c.unpacked.from, c.unpacked.codec, c.decoder = decoder, f.codec, decoder
	return c, nil
}

func (c *Content) Read(p []byte) (int, error) {
	n, err := c.unpacked.Read(p)
	if c.growth == Streaming {
		return n, err
	}
	if err := c.grow(c.growth, c.unpacked.read); err != nil {
		return 0, err
	}
	if n > 0 && c.unpacked.read >= c.affordAt {
		if err := c.file.afford(c.need); err != nil {
			return 0, err
		}
		c.affordAt = c.unpacked.read + HeadSize
	}
	return n, err
}

// grow also goes by the share that has been read, so that a large bomb is refused as soon as a small one.
func (c *Content) grow(g Growth, bytes int64) error {
	if stored := min(c.file.Size, c.file.outermost().Size); !g.allows(bytes, 1+int64(c.Done()*float64(stored))) {
		return g.refuse(c.file.Name)
	}
	return c.file.Grow(g, bytes)
}

// PassOver counts a line that gives a trace nothing, and fails once such lines are past the limit of [Unpacking].
func (c *Content) PassOver(line []byte) error {
	const step = 64 << 10
	before := c.passed
	if c.passed += int64(len(line)) + 1; c.passed/step == before/step {
		return nil
	}
	return c.grow(Unpacking, c.passed)
}

// Done returns the share of the stored bytes that has been read.
func (c *Content) Done() float64 {
	return min(1, float64(c.raw.read-int64(c.buffered.Buffered()))/float64(max(1, c.file.Size)))
}

// Close releases the handle.
func (c *Content) Close() error {
	if c.decoder == nil {
		return c.stored.Close()
	}
	return errors.Join(c.decoder.Close(), c.stored.Close())
}

// A stream counts bytes, stops with its context, and words its errors.
type stream struct {
	ctx   context.Context
	name  string
	from  io.Reader
	codec *codec
	read  int64
}

func (s *stream) Read(p []byte) (n int, err error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	defer Recover(s.name, &err)
	n, err = s.from.Read(p)
	s.read += int64(n)
	switch {
	case err == nil || err == io.EOF:
		return n, err
	case s.codec != nil:
		return n, s.codec.fail(s.name, err)
	}
	return n, Fail(s.name, err)
}

// Whole returns the content of a file whose format cannot be streamed, or false if it is longer than the limit.
func (f *File) Whole(ctx context.Context, limit int64) (_ []byte, fits bool, err error) {
	if f.Size > limit && f.codec == nil {
		return nil, false, nil
	}
	content, err := f.Open(ctx)
	if err != nil {
		return nil, false, err
	}
	defer content.Close()
	content.ExpectCopy()
	all, err := io.ReadAll(io.LimitReader(content, limit+1))
	return all, int64(len(all)) <= limit, err
}
