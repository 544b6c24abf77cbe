package chrome

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

type counter struct {
	model.Series
	process *process // nil if an export described it
	samples []sample
}

type sample struct {
	time  int64
	value float64
}

// addCounter adds to a series for each of the event's arguments.
func (f *traceFile) addCounter(p *process, e *event, time int64) {
	eachMember(e.get(fieldArguments), func(key, number []byte) {
		value, err := strconv.ParseFloat(string(unquoted(number)), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			f.note(noNumber, number)
			return
		}
		f.key = append(append(f.key[:0], p.id...), key...)
		for _, part := range [...]field{fieldName, fieldID, fieldOwn} {
			f.key = append(append(f.key, e.get(part)...), '"')
		}
		c := f.counters[string(f.key)]
		if c == nil {
			c = f.newCounter(p, e, unquoted(key))
			f.counters[string(f.key)], f.inOrder = c, append(f.inOrder, c)
		}
		c.samples = push(f, c.samples, sample{time, value})
	})
}

func (f *traceFile) newCounter(p *process, e *event, key []byte) *counter {
	if i := integer(e.get(fieldOwn), model.None); f.export != nil && i >= 0 && i < int64(len(f.export.Series)) {
		s := f.export.Series[i]
		return &counter{Series: model.Series{
			Name: s.Name, Unit: s.Unit, Cumulative: s.Cumulative, Rank: max(s.Rank, model.None), Thread: max(s.Thread, model.None), Host: s.Host,
		}}
	}
	words := [][]byte{e.get(fieldName), e.get(fieldID)}
	if string(key) != "value" && string(key) != string(words[0]) {
		words = append(words, key)
	}
	var name strings.Builder
	for _, word := range words {
		name.WriteString(string(word) + " ")
	}
	cleaned, _ := clean([]byte(name.String()))
	return &counter{Series: model.Series{Name: cmp.Or(cleaned, "(unnamed)"), Thread: model.None}, process: p}
}

func (f *traceFile) buildSeries() {
	for _, c := range f.inOrder {
		slices.SortStableFunc(c.samples, func(x, y sample) int { return cmp.Compare(x.time, y.time) })
		c.Time, c.Value = make([]int64, len(c.samples)), make([]float64, len(c.samples))
		for i, s := range c.samples {
			c.Time[i], c.Value[i] = f.base+s.time, s.value
		}
		if c.process != nil {
			c.Rank = c.process.rank
		}
		f.series = append(f.series, c.Series)
	}
}
