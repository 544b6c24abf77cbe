package model

// A seed is a timer while it has at most one cost: that of the first metric, on one thread. Most call paths of
// a sampled profile never have more. A seed is a tenth of a whole timer, so the limit on their number is met
// long before the memory is full.
type seed struct {
	grown                *growingTimer // once it is set, it holds the costs
	exclusive, inclusive float64
	thread               int32 // of that cost, or None
	region, parent       int32
	kind                 TimerKind
}

type growingTimer struct {
	Timer
	rows map[int32]int // by thread; nil while threads have come in ascending order
}

// timer returns the seed as a whole timer, which it does not keep.
func (s *seed) timer() *growingTimer {
	if s.grown != nil {
		return s.grown
	}
	t := &growingTimer{Timer: Timer{Kind: s.kind, Region: s.region, Parent: s.parent}}
	if s.thread != None {
		t.Threads, t.Exclusive, t.Inclusive = []int32{s.thread}, [][]float64{{s.exclusive}}, [][]float64{{s.inclusive}}
	}
	return t
}

func (b *ProfileBuilder) grow(s *seed) *growingTimer {
	if s.grown == nil {
		s.grown = s.timer()
		b.values += 2 * len(s.grown.Threads)
		b.spend(bytesPerTimer)
	}
	return s.grown
}

// eachCost visits the timer's costs. It may change the inclusive ones.
func (s *seed) eachCost(visit func(thread int32, metric int, exclusive float64, inclusive *float64)) {
	t := s.grown
	if t == nil {
		if s.thread != None {
			visit(s.thread, 0, s.exclusive, &s.inclusive)
		}
		return
	}
	for metric := range t.Exclusive {
		for row, exclusive := range t.Exclusive[metric] {
			visit(t.Threads[row], metric, exclusive, &t.Inclusive[metric][row])
		}
	}
}

// row returns the place of a thread among a timer's values, making one if need be.
func (t *growingTimer) row(thread int32) int {
	last := len(t.Threads) - 1
	if last >= 0 && t.Threads[last] == thread {
		return last
	}
	if t.rows == nil && last >= 0 && thread < t.Threads[last] {
		t.rows = make(map[int32]int, len(t.Threads))
		for i, known := range t.Threads {
			t.rows[known] = i
		}
	}
	if i, known := t.rows[thread]; known {
		return i
	}
	if t.Threads = append(t.Threads, thread); t.rows != nil {
		t.rows[thread] = last + 1
	}
	return last + 1
}
