package locality

import (
	"cmp"
	"context"
	"slices"
)

const (
	// Advice must remove this share of all misses, and so many that it is not chance.
	leastReduction = 0.01
	leastSaved     = 16
	// Each kind of change is tried on the groups with most at stake.
	groupsPerKind = 4
)

// A changeKind is a value of the advice table's column "kind".
type changeKind string

const (
	padThreads   changeKind = "pad"
	regroup      changeKind = "regroup"
	gather       changeKind = "gather"
	interchange  changeKind = "interchange"
	blocking     changeKind = "block"
	padRows      changeKind = "pad-rows"
	shiftObjects changeKind = "shift"
)

// A change is a new layout for some data, and what it does to the misses.
type change struct {
	kind   changeKind
	groups []int32 // the one to blame first
	source string  // the line to blame; may be empty
	fault  string  // what is wrong, as a clause
	remedy string  // what to do, in a few words
	cause  string  // why it misses, as a clause
	action string  // what to do, as a sentence
	stake  int64   // the misses that it aims at

	moves func(site int) bool
	// place returns the new address of the touch's bytes from address on, and for how many that holds.
	place func(t *touch, address uint64) (moved, length uint64)

	saved int64
}

// elsewhere moves an address into the nth of several thousand spaces that programs do not use.
// In a cache whose sets are a power of two, it keeps its set.
func elsewhere(address, n uint64) uint64 { return address + (n%(1<<14)+1)<<48 }

func (s *study) reduction(c *change) float64 { return s.share(c.saved) }

// matters reports whether removing so many misses would be worth advice.
func (s *study) matters(misses int64) bool {
	return misses >= leastSaved && s.share(misses) >= leastReduction
}

// suspects returns the shown groups with most at stake.
func (s *study) suspects(stake func(group int32) int64) []int32 {
	var groups []int32
	for g := range int32(len(s.groups)) {
		if s.shown(g) && s.matters(stake(g)) {
			groups = append(groups, g)
		}
	}
	slices.SortStableFunc(groups, func(a, b int32) int { return cmp.Compare(stake(b), stake(a)) })
	return groups[:min(len(groups), groupsPerKind)]
}

// busiestSource returns the source line at which some groups miss most.
func (s *study) busiestSource(groups ...int32) string {
	return s.heaviestSource(func(site uint32) int64 {
		if !slices.Contains(groups, s.sites[site].group) {
			return 0
		}
		return s.outcome.bySite[site].misses()
	})
}

func (s *study) advise(ctx context.Context) error {
	if s.Tries == 0 {
		return nil
	}
	changes := slices.Concat(s.paddings(), s.regroupings(ctx), s.gatherings(ctx), s.loopOrders(), s.rowPaddings(), s.shifts())
	changes = slices.DeleteFunc(changes, func(c *change) bool { return !s.matters(c.stake) || !slices.ContainsFunc(c.groups, s.shown) })
	slices.SortStableFunc(changes, func(a, b *change) int { return cmp.Compare(b.stake, a.stake) })
	if len(changes) > s.Tries {
		s.warn("Tried the %d most promising of %d changes. Raise --tries for the rest.", s.Tries, len(changes))
		changes = changes[:s.Tries]
	}
	for i, c := range changes {
		s.in.Report("Trying advice", float64(i)/float64(len(changes)))
		misses, err := s.replay(ctx, c)
		if err != nil {
			return err
		}
		if c.saved = s.outcome.all.misses() - misses; s.matters(c.saved) {
			s.advice = append(s.advice, c)
		}
	}
	slices.SortStableFunc(s.advice, func(a, b *change) int { return cmp.Compare(b.saved, a.saved) })
	return ctx.Err()
}

// replay counts the misses of the whole trace under a change.
func (s *study) replay(ctx context.Context, c *change) (misses int64, err error) {
	caches, err := s.newCaches()
	if err != nil {
		return 0, err
	}
	moves := make([]bool, len(s.sites))
	for site := range moves {
		moves[site] = c.moves(site)
	}
	for step, position := range s.order {
		if step%checkEvery == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		t := &s.touches[position]
		for address, left := t.address, t.size(); left > 0; {
			moved, length := address, left
			if moves[t.site] {
				moved, length = c.place(t, address)
				length = min(length, left, s.lineSize-moved&(s.lineSize-1))
			}
			if missed, _ := caches[t.thread].Access(moved, t.op.Writes()); missed {
				misses++
			}
			address, left = address+length, left-length
		}
	}
	return misses, nil
}
