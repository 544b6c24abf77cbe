package tabular

import (
	"math"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// A role is what a column means in a trace or a table of page counts.
type role uint8

const (
	roleAddress role = iota
	rolePage
	roleOffset
	roleThread
	roleHome
	roleSeq
	roleCount
	roleOp
	roleSize
	rolePC
	numRoles
)

// monitorPageBits is the page size of the hardware monitor's records.
const monitorPageBits = 12

var roles = [numRoles]struct {
	max      uint64 // the largest valid value; a negative one lies above it
	optional bool   // a row without a value is kept, with zero
	hex      bool   // may be written in hex without 0x
}{
	roleAddress: {max: math.MaxUint64, hex: true},
	rolePage:    {max: math.MaxUint64 >> 1, hex: true},
	roleOffset:  {max: 1<<monitorPageBits - 1, hex: true},
	roleThread:  {max: math.MaxInt64, hex: true},
	roleHome:    {max: math.MaxInt32},
	roleSeq:     {max: math.MaxInt64},
	roleCount:   {max: 1 << 53},
	roleOp:      {max: math.MaxUint64, optional: true},
	roleSize:    {max: math.MaxInt32, optional: true},
	rolePC:      {max: math.MaxUint64, optional: true, hex: true},
}

// Each role goes by the first of its names that the sheet has.
var (
	addressNames = []string{"address", "addr"}
	threadNames  = []string{"thread", "tid", "thread_id"}
	pcNames      = []string{"pc", "ip"}

	traceNames = [numRoles][]string{
		roleAddress: addressNames, roleThread: threadNames, roleSeq: {"seq"},
		roleOp: {"op", "rw"}, roleSize: {"size"}, rolePC: pcNames,
	}
	monitorNames = [numRoles][]string{
		roleAddress: addressNames, rolePage: {"page"}, roleOffset: {"offset"}, roleThread: {"source"}, roleHome: {"destination"},
		roleSeq: {"seq"}, roleOp: {"type", "op"}, roleSize: {"size"}, rolePC: pcNames,
	}
	countNames = [numRoles][]string{rolePage: {"page"}, roleThread: threadNames, roleCount: {"count"}, roleSeq: {"first_seq"}}
)

// A binding gives each role's column, or -1.
type binding [numRoles]int

func (b binding) has(r role) bool { return b[r] >= 0 }

var underscores = strings.NewReplacer(" ", "_", "-", "_")

// key is a column's name as it is compared with those of the roles.
func key(name string) string {
	return underscores.Replace(strings.ToLower(strings.TrimSpace(name)))
}

// IsRoleName reports whether a column of that name has a meaning in some kind of table.
func IsRoleName(name string) bool {
	name = key(name)
	has := func(names []string) bool { return slices.Contains(names, name) }
	return slices.ContainsFunc(traceNames[:], has) || slices.ContainsFunc(monitorNames[:], has) || slices.ContainsFunc(countNames[:], has)
}

// isLocation reports whether the column holds addresses, which read best in hex.
func isLocation(name string) bool {
	return slices.Contains(addressNames, key(name)) || key(name) == "pc"
}

// mayBeHex reports whether a plain table's column may hold hex without 0x.
func mayBeHex(name string) bool {
	return isLocation(name) || key(name) == "page" || key(name) == "offset"
}

func (s *Sheet) find(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(s.Columns, func(c Column) bool { return key(c.Name) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

func (s *Sheet) bind(names *[numRoles][]string) (b binding) {
	for r := range b {
		b[r] = s.find(names[r]...)
	}
	return b
}

// IsAllocationList reports whether the rows are calls of malloc, which have addresses but are no accesses.
func (s *Sheet) IsAllocationList() bool {
	b := s.bind(&traceNames)
	isNamedSo := strings.HasPrefix(strings.ToLower(input.Base(s.Name)), "allocations.")
	return (isNamedSo || s.find("site") >= 0) && b.has(roleAddress) && s.find(sizeNames...) >= 0 && !b.has(roleOp) && !b.has(rolePC)
}

// binding returns the roles of the columns, or false for a plain table.
func (s *Sheet) binding() (binding, bool) {
	trace, monitor, counts := s.bind(&traceNames), s.bind(&monitorNames), s.bind(&countNames)
	switch {
	case s.IsAllocationList():
		return trace, false
	case monitor.has(roleThread) && monitor.has(roleHome) && !trace.has(roleThread) && (monitor.has(roleAddress) || monitor.has(rolePage)):
		if monitor.has(roleAddress) {
			monitor[rolePage], monitor[roleOffset] = -1, -1
		}
		return monitor, true
	case counts.has(rolePage) && counts.has(roleThread) && counts.has(roleCount):
		return counts, true
	}
	return trace, trace.has(roleAddress)
}

// checkDistinct refuses two columns with the name of one role.
func (s *Sheet) checkDistinct(b binding) error {
	for _, column := range b {
		if column < 0 {
			continue
		}
		name := s.Columns[column].Name
		if slices.ContainsFunc(s.Columns[column+1:], func(c Column) bool { return key(c.Name) == key(name) }) {
			return &model.InputError{
				Problem: model.ProblemAmbiguous, File: s.Name,
				Cause: "two columns are named " + input.Quote(name), Remedy: "Rename or remove one of them.",
			}
		}
	}
	return nil
}

// unbound returns the names of the columns that have no role.
func (s *Sheet) unbound(b binding) []string {
	names := slices.Clone(s.Nested)
	for i, c := range s.Columns {
		if c.Name != "" && !slices.Contains(b[:], i) {
			names = append(names, c.Name)
		}
	}
	return names
}

// SeqRange returns the lowest and highest seq of a trace, if its statistics give them.
func (s *Sheet) SeqRange() (first, last int64, ok bool) {
	b, isTrial := s.binding()
	if !isTrial || b.has(roleCount) || !b.has(roleSeq) || len(s.Parts) == 0 {
		return 0, 0, false
	}
	first = math.MaxInt64
	for _, part := range s.Parts {
		if part.Stats == nil || !part.Stats[b[roleSeq]].Bounded {
			return 0, 0, false
		}
		first, last = min(first, part.Stats[b[roleSeq]].Min), max(last, part.Stats[b[roleSeq]].Max)
	}
	return first, last, true
}
