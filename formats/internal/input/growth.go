package input

import (
	"cmp"
	"io"
	"sync/atomic"

	"github.com/perfloom/perfloom/core/model"
)

// A Growth bounds how much a file may give for each byte that it is stored in. The limits on spans or
// cells cannot stop a few kilobytes from filling the memory, since honest files reach them too.
//
// The members of an archive draw on one allowance, that of the user's own file, so that nesting and
// repeating them gains nothing.
type Growth uint8

// The ways in which a file grows.
const (
	// Unpacking gives text that a reader keeps, or that a trace passes over.
	Unpacking Growth = iota
	// Copying gives bytes that cost little: those that are spooled, or summed up as they pass.
	Copying
	// Decoding gives the memory that a file's rows, pages and counts call for.
	Decoding
	// Streaming gives a trace's accesses, which take no memory. It has no limit.
	Streaming
)

// Below its floor any ratio is harmless. Of the real profiles and timelines that were measured, none packs beyond 70.
var growths = [Streaming]struct{ ratio, floor int64 }{
	Unpacking: {200, 8 << 20},
	Copying:   {1000, 64 << 20},
	Decoding:  {1000, 512 << 20},
}

func (g Growth) allows(grown, stored int64) bool {
	return grown <= growths[g].floor || grown/growths[g].ratio <= stored
}

// LeastSize returns how large a file must be for [Decoding] to allow it so much memory.
func LeastSize(memory int64) int64 {
	if Decoding.allows(memory, 0) {
		return 0
	}
	return memory/growths[Decoding].ratio + 1
}

func (g Growth) refuse(file string) error {
	over := "over " + Size(growths[g].floor) + " and over " + Number(growths[g].ratio) + " times its size"
	if g == Decoding {
		return TooLarge(file, "", "in memory it would take "+over, "If it is compressed as a whole, unpack it first. Otherwise split it.")
	}
	return TooLarge(file, "", "it unpacks to "+over, "If it is what you expect, unpack it first.")
}

func (f *File) outermost() *File {
	for f.Archive != nil {
		f = f.Archive
	}
	return f
}

// Grow fails if the file may not reach that many bytes. Only the most that it ever reaches counts,
// so reading it again is free.
func (f *File) Grow(g Growth, bytes int64) error {
	f.session.mu.Lock()
	defer f.session.mu.Unlock()
	outer, more := f.outermost(), bytes-f.grown[g]
	if more <= 0 {
		return nil
	}
	if !g.allows(bytes, outer.Size) || !g.allows(outer.allGrown[g]+more, outer.Size) {
		return g.refuse(f.Name)
	}
	f.grown[g], outer.allGrown[g] = bytes, outer.allGrown[g]+more
	return nil
}

// A Budget is the memory that some files may fill between them: the limit of [Decoding]. It is safe for concurrent use.
type Budget struct {
	files          []*File
	spent, allowed atomic.Int64
}

// NewBudget returns a budget of which nothing is spent.
func NewBudget(files ...*File) *Budget { return &Budget{files: files} }

// Join adds the files of another budget.
func (b *Budget) Join(other *Budget) { b.files = append(b.files, other.files...) }

// Spend counts memory that is about to be taken, and fails if it may not be.
func (b *Budget) Spend(bytes int64) error {
	const step = 1 << 20
	spent := b.spent.Add(bytes)
	if err := b.Allow(spent); err != nil || spent/step == (spent-bytes)/step {
		return err
	}
	return b.Afford(bytes)
}

// Afford is [File.Afford].
func (b *Budget) Afford(more int64) error {
	if len(b.files) == 0 {
		return nil
	}
	return b.files[0].Afford(more)
}

// Allow fails if the files may not fill that much, each in proportion to its size.
func (b *Budget) Allow(bytes int64) error {
	if allowed := b.allowed.Load(); bytes <= allowed+allowed/32 { // so that thousands of files are not asked at each step
		return nil
	}
	var stored int64
	for _, f := range b.files {
		stored += f.Size
	}
	for _, f := range b.files {
		if err := f.Grow(Decoding, int64(float64(bytes)*float64(f.Size)/float64(max(1, stored)))); err != nil {
			return err
		}
	}
	b.allowed.Store(bytes)
	return nil
}

// NewProfile returns a builder that spends the budget.
func (b *Budget) NewProfile() *model.ProfileBuilder {
	const bytesPerTrial = 4 << 10
	builder := model.NewProfileBuilder()
	builder.Spend = b.Spend
	b.spent.Add(bytesPerTrial)
	return builder
}

// Metered holds a part that the file's reader unpacks by itself to the limit of [Unpacking].
func (f *File) Metered(part io.Reader) io.Reader { return &metered{file: f, from: part} }

type metered struct {
	file *File
	from io.Reader
	read int64
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.read += int64(n)
	return n, cmp.Or(m.file.Grow(Unpacking, m.read), m.file.Afford(0), err)
}
