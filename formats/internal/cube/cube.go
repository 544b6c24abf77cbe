// Package cube reads CUBE4 profiles (.cubex), which Score-P and Scalasca write: a tar archive of an
// XML description and, for each metric, an index and a matrix of call paths by threads.
package cube

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
)

// Format reads one .cubex file.
var Format = reader.Format{Name: "cube", Detect: detect, Read: read}

var (
	maxValues  = input.ByPlatform(400_000_000, 40_000_000)
	dataMember = regexp.MustCompile(`^\d+\.(data|index)$`)
	units      = map[string]model.MetricUnit{"sec": model.Seconds, "s": model.Seconds, "bytes": model.Bytes, "occ": model.Counts, "#": model.Counts}
)

// detect cannot rely on the anchor, which often comes last.
func detect(f *input.File) bool {
	if len(f.Head) < block || !bytes.HasPrefix(f.Head[257:], []byte("ustar")) {
		return false
	}
	members, _ := listMembers(bytes.NewReader(f.Head), int64(len(f.Head)))
	for name, member := range members {
		start, _ := io.ReadAll(io.LimitReader(member, int64(len(indexSignature))))
		if name == anchorName || name == "remapping.spec" || dataMember.MatchString(name) && bytes.Contains(start, []byte("CUBEX.")) {
			return true
		}
	}
	return false
}

type cube struct {
	*anchor
	file     string
	budget   *input.Budget
	members  map[string]*io.SectionReader
	warnings []model.Warning
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	archive, err := files[0].OpenAt(ctx)
	if err != nil {
		return model.Data{}, err
	}
	defer archive.Close()
	members, isWhole := listMembers(archive, archive.Size())
	c := cube{file: files[0].Name, budget: input.NewBudget(files[0]), members: members}
	if members[anchorName] == nil {
		return model.Data{}, input.Truncated(c.file, "", "it lacks "+anchorName+", which describes the data")
	}
	if c.anchor, err = readAnchor(files[0], members[anchorName]); err != nil {
		return model.Data{}, err
	}
	if !isWhole {
		c.warn("", "the file is truncated or damaged, so metrics may be missing")
	}
	if err := c.readMetrics(ctx); err != nil {
		return model.Data{}, err
	}
	profile, err := c.build(ctx)
	if err != nil {
		return model.Data{}, err
	}
	return model.Data{Trials: []*model.Trial{{Name: c.file, Format: "cube", Meta: c.meta, Profile: profile}}, Warnings: c.warnings}, nil
}

func (c *cube) warn(place, text string) {
	c.warnings = append(c.warnings, model.Warning{File: c.file, Place: place, Text: text})
}

// readMetrics keeps the metrics that have data and can be added up.
func (c *cube) readMetrics(ctx context.Context) error {
	const bytesPerRow = 32 // even if it is empty
	var held int64
	spend := func(values int) error {
		if held += int64(values); held > maxValues {
			return input.TooLargeHere(c.file, "the profile has over "+input.Count(maxValues, "value"), "")
		}
		return cmp.Or(ctx.Err(), c.budget.Spend(8*int64(values)))
	}
	var unsupported []string
	var damage error
	for _, m := range c.metrics {
		index, data := c.members[m.id+".index"], c.members[m.id+".data"]
		_, isNumber := valueTypes[m.valueType]
		switch {
		case m.valueType == "MINDOUBLE" || m.valueType == "MAXDOUBLE": // every Score-P profile has these
			continue
		case strings.Contains(m.storedAs, "DERIVED") || !isNumber && data != nil:
			unsupported = append(unsupported, m.name)
			continue
		case index == nil && data == nil:
			continue
		}
		if err := c.budget.Spend(bytesPerRow * int64(len(c.nodes))); err != nil {
			return err
		}
		err := errors.New("its index or data is missing")
		if index != nil && data != nil {
			err = c.readRows(m, index, data, spend)
		}
		if _, isLimit := errors.AsType[*model.InputError](err); isLimit || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			damage = cmp.Or[error](damage, input.Damaged(c.file, m.id+".data", "metric "+input.Quote(m.name)+": "+err.Error()))
			c.warn(m.id+".data", "left out metric "+input.Quote(m.name)+": "+err.Error())
		} else if m.rows != nil {
			if clamped := c.makeExclusive(m); clamped > 0 {
				c.warn(m.id+".data", "metric "+input.Quote(m.name)+" went backwards: took "+input.Count(clamped, "negative value")+" as 0")
			}
		}
	}
	if unsupported != nil {
		c.warn("", "left out metrics that are formulas or not single numbers: "+input.QuoteAll(unsupported))
	}
	if c.metrics = slices.DeleteFunc(c.metrics, func(m *metric) bool { return m.rows == nil }); len(c.metrics) == 0 {
		return damage
	}
	return nil
}

// threads returns the thread of each location. An accelerator may repeat the numbers of its host.
func (c *cube) threads() []model.Thread {
	threads := make([]model.Thread, len(c.locations))
	taken, next := map[[2]int32]bool{}, map[int32]int32{}
	for id := range threads {
		l := c.locations[int32(id)]
		t := model.Thread{Rank: l.process.rank, Thread: l.rank, Name: l.name}
		if taken[[2]int32{t.Rank, t.Thread}] {
			t.Thread = next[t.Rank]
		}
		threads[id], taken[[2]int32{t.Rank, t.Thread}], next[t.Rank] = t, true, max(next[t.Rank], t.Thread+1)
	}
	return threads
}

func (c *cube) build(ctx context.Context) (*model.Profile, error) {
	b := c.budget.NewProfile()
	visits := make([][]float64, len(c.nodes))
	if i := slices.IndexFunc(c.metrics, func(m *metric) bool { return m.name == "visits" }); i >= 0 {
		if visits = slices.Clone(c.metrics[i].rows); len(c.metrics) > 1 { // a profile needs a metric
			c.metrics = slices.Delete(c.metrics, i, i+1)
		}
	}
	var metrics []int
	for _, m := range c.metrics {
		metrics = append(metrics, b.Metric(model.Metric{Name: m.name, Unit: units[m.unit]}))
	}
	for _, t := range c.threads() { // they are distinct, so each gets the number of its location
		b.Thread(t)
	}
	timers := make([]int32, len(c.nodes))
	for id, n := range c.nodes {
		parent := int32(model.NoParent)
		if n.parent != model.NoParent {
			parent = timers[n.parent]
		}
		timers[id] = b.PathWith(parent, b.Region(*c.regions[n.region]), n.attributes...)
		for thread := range int32(len(c.locations)) {
			if visits[id] != nil && visits[id][thread] > 0 {
				b.AddCalls(timers[id], thread, visits[id][thread], math.NaN())
			}
			for i, m := range c.metrics {
				if row := m.rows[id]; row != nil && row[thread] != 0 {
					b.AddCost(timers[id], thread, metrics[i], max(0, row[thread]), min(0, row[thread])) // see makeExclusive
				}
			}
		}
		for _, m := range c.metrics {
			m.rows[id] = nil
		}
		if err := cmp.Or(ctx.Err(), b.Check(c.file)); err != nil {
			return nil, err
		}
	}
	b.CompleteTree()
	return b.Finish(c.file)
}
