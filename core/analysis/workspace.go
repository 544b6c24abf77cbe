package analysis

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/model"
)

// mostLeadingMembers is the size of the largest group whose members are each analysed without being asked for.
const mostLeadingMembers = 7

// Workspace is [Inputs] for a mix of files that nobody has said belong together, as on the page and in a report.
// It groups only runs of one program and tables of like columns. It tells onGrouped, which may be nil, the
// groups of trials, so that their parameters can be guessed within each.
func Workspace(data *model.Data, onGrouped func([][]*model.Trial)) []Input {
	var groups []Input
	for _, in := range Inputs(data) {
		switch {
		case in.HasProfiles():
			for _, trials := range families(in.Trials, programOf, program.isLike) {
				groups = append(groups, Input{Trials: trials})
			}
		case in.Tables != nil:
			for _, tables := range families(in.Tables, columnsOf, func(a, b nameSet) bool { return a.overlap(b) >= likeOverlap }) {
				groups = append(groups, Input{Tables: tables})
			}
		case in.Trials != nil:
			groups = append(groups, in)
		}
	}
	var sets [][]*model.Trial
	for i, group := range groups {
		if group.Trials != nil {
			sets = append(sets, group.Trials)
		}
		if group.Trials != nil && len(group.Trials) < len(data.Trials) {
			groups[i].Paths = pathsOfOnly(group, data.Trials)
		}
		if origins := groups[i].Origins(); len(group.Trials)+len(group.Tables) < len(data.Trials)+len(data.Tables) {
			label := path.Base(origins[0])
			if len(origins) > 1 {
				label += fmt.Sprintf(" and %d more", len(origins)-1)
			}
			groups[i].Label = label + " (" + group.Name() + ")"
		}
	}
	if onGrouped != nil {
		onGrouped(sets)
	}
	return withMembers(groups, data)
}

// Leading reports whether an input is analysed without being asked for. The members of a large group are not.
func Leading(in Input) bool {
	return in.Group == nil || len(in.Group.Trials)+len(in.Group.Tables) <= mostLeadingMembers
}

// families sorts items into sets of two or more. An item joins the first set whose first or latest member it is like.
func families[T, K any](items []T, traitsOf func(T) K, isLike func(a, b K) bool) (sets [][]T) {
	var ends [][2]K
	for _, item := range items {
		traits := traitsOf(item)
		i := slices.IndexFunc(ends, func(end [2]K) bool { return isLike(end[0], traits) || isLike(end[1], traits) })
		if i < 0 {
			sets, ends = append(sets, []T{item}), append(ends, [2]K{traits, traits})
		} else {
			sets[i], ends[i][1] = append(sets[i], item), traits
		}
	}
	return slices.DeleteFunc(sets, func(set []T) bool { return len(set) < 2 })
}

// How much of the smaller set of names two inputs must share: usually, and if their programs' names differ.
const (
	likeOverlap    = 0.5
	renamedOverlap = 0.8
)

type nameSet map[string]bool

func (a nameSet) overlap(b nameSet) float64 {
	shared := 0
	for name := range a {
		if b[name] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, min(len(a), len(b))))
}

func columnsOf(t *model.Table) nameSet {
	names := nameSet{}
	for _, c := range t.Columns {
		names[strings.ToLower(c.Name)] = true
	}
	return names
}

// A program is what a trial says of the code that ran.
type program struct {
	*model.Trial
	regions nameSet // without those that any program has
}

func programOf(t *model.Trial) program {
	var regions []model.Region
	if t.Profile != nil {
		regions = t.Profile.Regions
	} else if t.Timeline != nil {
		regions = t.Timeline.Regions
	}
	p := program{t, nameSet{}}
	for _, region := range regions {
		if !costs.IsMPI(region) && region.Name != "main" && region.Name != ".TAU application" {
			p.regions[region.Name] = true
		}
	}
	return p
}

func (a program) isLike(b program) bool {
	nameA, nameB := a.Meta[model.MetaApplication], b.Meta[model.MetaApplication]
	isRenamed := nameA != "" && nameB != "" && nameA != nameB
	switch {
	case a.Meta[model.MetaTrial] != "" && b.Meta[model.MetaTrial] != "" && a.Origin == b.Origin:
		return true // picked from one archive
	case (a.Timeline == nil) != (b.Timeline == nil):
		return false // tracing costs time, so a trace is no repeat of a profile
	case a.Origin != b.Origin && nameA != nameB && a.Meta[model.MetaCommit]+b.Meta[model.MetaCommit] != "" && a.Format != b.Format:
		return false // a stray file does not join a history
	case len(a.regions) == 0 || len(b.regions) == 0:
		return !isRenamed && a.Format == b.Format
	case isRenamed:
		return a.regions.overlap(b.regions) >= renamedOverlap
	}
	return a.regions.overlap(b.regions) >= likeOverlap
}

// pathsOfOnly returns the outermost folders and files that hold the group's trials and none of the others.
func pathsOfOnly(group Input, all []*model.Trial) (paths []string) {
	isMember, isTaken := map[*model.Trial]bool{}, map[string]bool{}
	for _, t := range group.Trials {
		isMember[t] = true
	}
	for _, t := range all {
		if !isMember[t] && t.HasCosts() == group.HasProfiles() {
			isTaken[t.Origin] = true
			for end := len(t.Name); end > 0; end = strings.LastIndex(t.Name[:end], "/") {
				isTaken[t.Name[:end]] = true
			}
		}
	}
	seen := map[string]bool{}
	for _, t := range group.Trials {
		own := t.Origin
		if isTaken[own] {
			own = t.Name
			for end := len(t.Name); end > 0 && !isTaken[t.Name[:end]]; end = strings.LastIndex(t.Name[:end], "/") {
				own = t.Name[:end]
			}
		}
		if !seen[own] {
			paths, seen[own] = append(paths, own), true
		}
	}
	return paths
}
