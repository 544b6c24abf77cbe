package input

import (
	"runtime"
	"runtime/metrics"
	"strconv"

	"github.com/perfloom/perfloom/core/model"
)

// Go cannot recover from running out of memory, so reading stops before that. It goes by the heap as it
// is, since estimates err both ways, and adds only the next large step, which a reader states. Checks
// come with each piece of content that is read, and wherever a budget is spent.

// Afford fails if the process lacks the memory to take so many more bytes for the file.
func (f *File) Afford(more int64) error {
	return f.afford(func(held int64) int64 { return held + more })
}

// Reserve is for memory that a step takes at once: it must be within the limit of [Decoding], and be there.
func (f *File) Reserve(bytes int64) error {
	if err := f.Grow(Decoding, bytes); err != nil {
		return err
	}
	return f.Afford(bytes)
}

// Hold is Reserve for one more of the pages that a scan has open, which take all bytes with it. While they are
// of a usual size it leaves the heap alone, since that is then full of an analysis and not of the file.
func (f *File) Hold(all, more int64) error {
	const usual = 32 << 20
	if err := f.Grow(Decoding, all); err != nil || all <= usual {
		return err
	}
	return f.Afford(2 * more) // packed and unpacked
}

func (f *File) afford(need func(held int64) int64) error {
	limit := f.session.Memory
	if limit <= 0 {
		return nil
	}
	// The rest is for garbage, for gaps in the heap, and for what is done with the data.
	allowed, crowded := limit/5*3, limit/5*4
	if live, withGarbage := heap(); need(live) <= allowed && need(live)+withGarbage-live <= crowded {
		return nil
	}
	runtime.GC()
	if live, _ := heap(); need(live) <= allowed {
		return nil
	}
	remedy := "Open fewer or smaller files, or run perfloom with more memory."
	if inBrowser {
		remedy = ""
	}
	err := TooLargeHere(f.Name, "it needs more than the "+roughSize(limit)+" of memory that perfloom may use here", remedy)
	if f.session.OnShortage != nil {
		f.session.OnShortage(err)
	}
	return err
}

// heap returns the bytes that the last collection kept, and those of all objects now.
func heap() (live, withGarbage int64) {
	samples := [...]metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples[:])
	return int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
}

func roughSize(bytes int64) string {
	if bytes < 1<<30 || bytes%(1<<30) == 0 {
		return Size(bytes)
	}
	return strconv.FormatFloat(float64(bytes)/(1<<30), 'f', 1, 64) + " GiB"
}

// ExpectCopy leaves room for a copy of all that is kept of the content from now on.
func (c *Content) ExpectCopy() {
	_, before := heap()
	c.need = func(held int64) int64 { return held + max(0, held-before) }
}

// NewTimeline returns a builder that stops when the memory runs short.
func (f *File) NewTimeline() *model.TimelineBuilder {
	builder := model.NewTimelineBuilder()
	builder.Afford = f.Afford
	return builder
}
