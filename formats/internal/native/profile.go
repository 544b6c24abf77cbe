package native

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfloom/perfloom/core/model"
)

// profileColumns are the same for every profile, so that many files make one dataset.
// There is a row per timer, metric and thread, in that order.
var profileColumns = []Column{
	{Name: "timer", Type: Int32, Shape: Few},
	{Name: "parent", Type: Int32, Optional: true},
	{Name: "kind", Type: String},
	{Name: "region", Type: String},
	{Name: "context", Type: String},
	{Name: "attributes", Type: String},
	{Name: "metric", Type: String},
	{Name: "unit", Type: String},
	{Name: "rank", Type: Int32, Shape: Few},
	{Name: "thread", Type: Int32, Shape: Few},
	{Name: "calls", Type: Float64, Optional: true},
	{Name: "subcalls", Type: Float64, Optional: true},
	{Name: "exclusive", Type: Float64, Optional: true},
	{Name: "inclusive", Type: Float64, Optional: true},
}

// Where each run of columns starts.
const timerColumn, parentColumn, textColumns, rankColumn, threadColumn, valueColumns = 0, 1, 2, 8, 9, 10

var kindNames = []string{model.Flat: "flat", model.Path: "path", model.Arc: "arc", model.Phase: "phase", model.Parameter: "parameter", model.Sample: "sample"}

// OfProfile lays out a trial's profile.
func OfProfile(t *model.Trial) (*Content, error) {
	p := t.Profile
	if err := CheckProfile(p); err != nil {
		return nil, &model.InputError{Problem: model.ProblemDamaged, File: t.Name, Cause: "the profile cannot be stored: " + err.Error()}
	}
	outline, err := outlineOf(t.Name, p)
	if err != nil {
		return nil, err
	}
	c := &Content{Header: headerOf(t, KindProfile), Columns: profileColumns}
	c.Header.Profile, c.memory = outline, outline.memory+int64(len(p.Timers)*len(p.Metrics))*BytesPerColumn
	for i := range p.Timers {
		c.Rows += int64(len(p.Timers[i].Threads) * len(p.Metrics))
	}
	c.groups = func(_ context.Context, limit int, fresh func() []Values, emit func([]Values) error) error {
		rows := profileRows{profile: p, limit: limit, fresh: fresh, emit: emit}
		for i := range p.Timers {
			if err := rows.addTimer(i); err != nil {
				return err
			}
		}
		return rows.flush()
	}
	return c, c.setAnnex(t)
}

// profileRows fills groups of rows.
type profileRows struct {
	profile *model.Profile
	limit   int
	fresh   func() []Values
	emit    func([]Values) error

	group    []Values
	indexes  map[columnText]uint64
	textSize int
}

type columnText struct {
	column int
	text   string
}

func (r *profileRows) addTimer(id int) error {
	p, t := r.profile, &r.profile.Timers[id]
	var attributes []string
	for _, a := range t.Attributes {
		attributes = append(attributes, a.Key+"="+a.Value)
	}
	texts := []string{kindNames[t.Kind], p.Regions[t.Region].Name, contextText(p, t), strings.Join(attributes, "; "), "", ""}
	for m, metric := range p.Metrics {
		texts[4], texts[5] = metric.Name, string(metric.Unit)
		for from, to := 0, 0; from < len(t.Threads); from = to {
			if r.group == nil {
				r.group, r.indexes, r.textSize = r.fresh(), map[columnText]uint64{}, 0
			}
			g := r.group
			to = min(len(t.Threads), from+r.limit-len(g[0].Bits))
			for i, text := range texts {
				g[textColumns+i].repeat(r.index(textColumns+i, text), to-from)
			}
			g[timerColumn].repeat(uint64(id), to-from)
			for _, thread := range t.Threads[from:to] {
				g[parentColumn].add(uint64(t.Parent), t.Parent == model.NoParent)
				g[rankColumn].Bits = append(g[rankColumn].Bits, uint64(p.Threads[thread].Rank))
				g[threadColumn].Bits = append(g[threadColumn].Bits, uint64(p.Threads[thread].Thread))
			}
			for i, column := range [][]float64{t.Calls, t.Subcalls, t.Exclusive[m], t.Inclusive[m]} {
				g[valueColumns+i].addFloats(column, from, to)
			}
			if len(g[0].Bits) == r.limit || r.textSize > MaxBlock/8 {
				if err := r.flush(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *profileRows) index(column int, text string) uint64 {
	i, known := r.indexes[columnText{column, text}]
	if !known {
		v := &r.group[column]
		i, v.Strings = uint64(len(v.Strings)), append(v.Strings, RowText(text))
		r.indexes[columnText{column, text}], r.textSize = i, r.textSize+len(text)
	}
	return i
}

func (r *profileRows) flush() error {
	group := r.group
	if r.group = nil; group == nil {
		return nil
	}
	return r.emit(group)
}

// RowText returns a name as the rows spell it, since other tools refuse a file that is not UTF-8.
func RowText(name string) string {
	if utf8.ValidString(name) { // much the quicker
		return name
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}

// contextText names the regions around a timer, outermost first. It gives only the innermost of
// a long path, or the texts of a deep tree would grow with the square of its depth.
func contextText(p *model.Profile, t *model.Timer) string {
	const enough, separator = 1000, " => "
	var names []string
	for around, size := t.Context, 0; len(around) > 0 || t.Parent != model.NoParent; {
		if size > enough {
			names = append(names, "…")
			break
		}
		var region int32
		if last := len(around) - 1; last >= 0 {
			region, around = around[last], around[:last]
		} else {
			t = &p.Timers[t.Parent]
			region = t.Region
		}
		names, size = append(names, p.Regions[region].Name), size+len(p.Regions[region].Name)+len(separator)
	}
	slices.Reverse(names)
	return strings.Join(names, separator)
}

func (v *Values) repeat(bits uint64, n int) {
	at := len(v.Bits)
	v.Bits = slices.Grow(v.Bits, n)[:at+n]
	for i := range v.Bits[at:] {
		v.Bits[at+i] = bits
	}
}

func (v *Values) add(bits uint64, missing bool) {
	if missing {
		bits = 0
	}
	v.Bits, v.Missing = append(v.Bits, bits), append(v.Missing, missing)
}

// addFloats stores what is unknown as missing, which SQL's sums skip, where NaN would spoil them.
func (v *Values) addFloats(column []float64, from, to int) {
	for row := from; row < to; row++ {
		if column == nil {
			v.add(0, true)
		} else {
			v.add(math.Float64bits(column[row]), math.IsNaN(column[row]))
		}
	}
}
