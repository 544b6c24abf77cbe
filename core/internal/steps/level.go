package steps

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/model"
)

var (
	numbered  = regexp.MustCompile(`^(.*\pL.*?)[ #_\[(=:-]+\d+[\])]?$`)
	ioWords   = regexp.MustCompile(`(?i)check_?point|ckpt|restart|snapshot|output|write|dump|save|flush|print|plot|mpi_file|^h5|^f?(open|close|sync)|(^|[^a-z])(io|log)($|[^a-z])`)
	waitWords = regexp.MustCompile(`(?i)^mpi |^(cuda|hip)\w*synchronize$`)
	pollWords = regexp.MustCompile(`(?i)^mpi_(test|im?probe|wtime)|poll|(event|stream)query`)
)

// A symbol is a region, or a family of numbered ones such as "step 1", "step 2".
type symbol struct {
	name                             string
	isIO, isPoll, isMessage, isSetup bool
}

// An alphabet starts with a symbol for each region.
type alphabet struct {
	symbols  []symbol
	familyOf []int32 // by region; the region itself if its name has no number
}

func newAlphabet(regions []model.Region) *alphabet {
	a := &alphabet{symbols: make([]symbol, len(regions)), familyOf: make([]int32, len(regions))}
	families := map[string]int32{}
	for i, region := range regions {
		s := symbol{name: region.Key()}
		short, _, _ := strings.Cut(s.name, "(")
		s.isIO, s.isPoll = ioWords.MatchString(short), pollWords.MatchString(short)
		s.isMessage, s.isSetup = (costs.IsMPI(region) || waitWords.MatchString(short)) && !s.isIO, costs.NamesMPISetup(short)
		a.symbols[i], a.familyOf[i] = s, int32(i)
		if match := numbered.FindStringSubmatch(s.name); match != nil {
			if s.name = strings.TrimRight(match[1], " #"); families[s.name] == 0 {
				families[s.name], a.symbols = int32(len(a.symbols)), append(a.symbols, s)
			}
			a.familyOf[i] = families[s.name]
		}
	}
	return a
}

// A level is the calls made directly from one call path of a track.
type level struct {
	track   *model.Track
	path    []int32 // symbols, outermost first
	spans   []int32
	symbols []int32 // by call
	runs    []int32 // the first call of each run of one symbol
	text    []int32 // the symbol of each run
	breaks  []int32 // the first call under each parent span
	parents []int32 // none at the top
}

// newLevel takes no parents for the top of the call tree.
func (a *alphabet) newLevel(track *model.Track, path, parents []int32) *level {
	l := &level{track: track, path: path, parents: parents}
	collect := func(from int, depth int32) {
		l.breaks = append(l.breaks, int32(len(l.spans)))
		for span := from; span < len(track.Depth) && track.Depth[span] >= depth; span++ {
			if track.Depth[span] == depth {
				l.spans = append(l.spans, int32(span))
			}
		}
	}
	if len(path) == 0 {
		collect(0, 0)
	}
	for _, parent := range parents {
		collect(int(parent)+1, int32(len(path)))
	}
	// "step 7" is called once, while "layer 7" is called in every step and keeps its number.
	calls := map[int32]int{}
	for _, span := range l.spans {
		if region := track.Region[span]; a.familyOf[region] != region {
			calls[region]++
		}
	}
	l.symbols, l.runs, l.text = make([]int32, len(l.spans)), make([]int32, 0, len(l.spans)), make([]int32, 0, len(l.spans))
	for i, span := range l.spans {
		s := track.Region[span]
		if a.familyOf[s] != s && calls[s] == 1 {
			s = a.familyOf[s]
		}
		if l.symbols[i] = s; i == 0 || s != l.symbols[i-1] {
			l.runs, l.text = append(l.runs, int32(i)), append(l.text, s)
		}
	}
	return l
}

func (a *alphabet) below(l *level, s int32) *level {
	var parents []int32
	for i, span := range l.spans {
		if l.symbols[i] == s {
			parents = append(parents, span)
		}
	}
	return a.newLevel(l.track, append(slices.Clip(l.path), s), parents)
}

func (l *level) length(call int32) int64 {
	return l.track.End[l.spans[call]] - l.track.Start[l.spans[call]]
}

// extent is the time from the start of the first call to the end of the last.
func (l *level) extent() int64 {
	if len(l.spans) == 0 {
		return 0
	}
	return l.track.End[l.spans[len(l.spans)-1]] - l.track.Start[l.spans[0]]
}

// setupTime is what starting and ending MPI took on a track. In a short run that is most of it.
func (a *alphabet) setupTime(track *model.Track) (time int64) {
	end := int64(model.NoTime)
	for span, region := range track.Region {
		if a.symbols[region].isSetup && track.Start[span] >= end {
			time, end = time+track.End[span]-track.Start[span], track.End[span]
		}
	}
	return time
}

type weight struct {
	symbol, calls, runs int32
	time                int64
}

// heaviest returns the level's symbols by falling inclusive time.
func (l *level) heaviest() (weights []weight) {
	places := map[int32]int{}
	for call, s := range l.symbols {
		at, seen := places[s]
		if !seen {
			at, places[s], weights = len(weights), len(weights), append(weights, weight{symbol: s})
		}
		if weights[at].calls++; call == 0 || s != l.symbols[call-1] {
			weights[at].runs++
		}
		weights[at].time += l.length(int32(call))
	}
	slices.SortStableFunc(weights, func(x, y weight) int { return cmp.Compare(y.time, x.time) })
	return weights
}
