package formats

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/runname"
)

// setParameters tells the runs of an experiment apart. What the user says wins over what a file
// has stored, and that over what is guessed.
func (o *opener) setParameters() error {
	var trials []*model.Trial
	var runs []runname.Run
	// Beside profiles a log is about one of them. Without any, each log is a run.
	logsAreRuns := true
	for _, u := range o.units {
		logsAreRuns = logsAreRuns && !slices.ContainsFunc(u.data.Trials, (*model.Trial).HasCosts)
	}
	for _, u := range o.units {
		for _, t := range u.data.Trials {
			if t.HasCosts() || logsAreRuns && len(t.Series) > 0 {
				ranks, threads := shapeOf(threadsOf(t))
				isFile := slices.ContainsFunc(u.files, func(f *input.File) bool { return f.Name == t.Name })
				trials, runs = append(trials, t), append(runs, runname.Run{Name: t.Name, IsFile: isFile, Ranks: ranks, Threads: threads})
			}
		}
	}
	stored := map[*model.Trial]model.Metadata{}
	for _, t := range trials {
		stored[t] = maps.Clone(t.Meta)
	}
	o.guesses = guesses{trials, runs, stored, o.settings}
	o.guess(trials, runs)
	if len(o.settings) > 0 && (o.apart || len(o.archived) > 0) {
		trials, o.guesses = o.everyRun(), guesses{}
	}
	for _, s := range o.settings {
		if err := s.apply(trials); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) guess(trials []*model.Trial, runs []runname.Run) {
	if !o.apart {
		guessAmong(trials, runs)
		return
	}
	for i := range runs {
		guessAmong(trials[i:i+1], runs[i:i+1])
	}
}

// guessAmong makes parameters of what differs between the trials.
func guessAmong(trials []*model.Trial, runs []runname.Run) {
	for i, guessed := range runname.Parameters(runs) {
		for key, value := range guessed {
			if isUnknown := value == "0" && (key == "ranks" || key == "threads"); !isUnknown {
				suggest(trials[i], key, value)
			}
		}
	}
	suggestFromMetadata(trials)
}

// guesses holds what it takes to guess again.
type guesses struct {
	trials   []*model.Trial
	runs     []runname.Run
	stored   map[*model.Trial]model.Metadata // before any guess
	settings []setting
}

// GuessWithin guesses the trials' parameters again, as if each set, and each trial that is in none, had been
// opened alone. It does nothing if [Options.Where] has left trials out, since that went by the first guess.
func (in *Inputs) GuessWithin(sets [][]*model.Trial) {
	g := in.guesses
	alone := map[*model.Trial]runname.Run{}
	for i, t := range g.trials {
		if !slices.Contains(in.Trials, t) {
			return
		}
		alone[t] = g.runs[i]
	}
	for _, t := range g.trials {
		maps.DeleteFunc(t.Meta, func(key, _ string) bool {
			_, isStored := g.stored[t][key]
			return !isStored && strings.HasPrefix(key, model.ParameterPrefix)
		})
	}
	for _, set := range sets {
		var trials []*model.Trial
		var runs []runname.Run
		for _, t := range set {
			if run, isGuessed := alone[t]; isGuessed {
				trials, runs = append(trials, t), append(runs, run)
				delete(alone, t)
			}
		}
		guessAmong(trials, runs)
	}
	for t, run := range alone {
		guessAmong([]*model.Trial{t}, []runname.Run{run})
	}
	for _, s := range g.settings {
		_ = s.apply(g.trials) // Open has applied it to these trials
	}
}

// everyRun returns the trials, and for each table one that shares its metadata: in an archive, all are runs.
func (o *opener) everyRun() []*model.Trial {
	runs := slices.Clone(o.data.Trials)
	for _, t := range o.data.Tables {
		if t.Meta == nil {
			t.Meta = model.Metadata{}
		}
		runs = append(runs, &model.Trial{Meta: t.Meta})
	}
	return runs
}

// threadsOf leaves out a timeline's other tracks, such as those of accelerators.
func threadsOf(t *model.Trial) (threads []model.Thread) {
	if t.Profile != nil {
		return t.Profile.Threads
	}
	if t.Timeline == nil {
		return nil
	}
	for i := range t.Timeline.Tracks {
		if track := &t.Timeline.Tracks[i]; track.Kind == model.ThreadTrack {
			threads = append(threads, track.Thread)
		}
	}
	return threads
}

// shapeOf counts the ranks, and the threads of the rank that has the most.
func shapeOf(all []model.Thread) (ranks, threads int) {
	ofRank := 0
	for i, t := range all {
		if i == 0 || t.Rank != all[i-1].Rank {
			ranks, ofRank = ranks+1, 0
		}
		ofRank++
		threads = max(threads, ofRank)
	}
	return ranks, threads
}

func suggest(t *model.Trial, key, value string) {
	if t.Meta == nil {
		t.Meta = model.Metadata{}
	}
	if _, isSet := t.Meta[model.ParameterPrefix+key]; !isSet {
		t.Meta[model.ParameterPrefix+key] = value
	}
}

// parameterLike is strict, since most numbers that differ between runs are times, process ids and results.
var parameterLike = regexp.MustCompile(`(?i)^(?:run|application)\.((?:problem|grid|mesh|block|tile|batch|input)[ _.-]?size|size|n[xyz]?|(?:n|num[ _]?)?(?:iterations|steps|timesteps|particles|cells|elements|regions)|resolution)$`)

func suggestFromMetadata(trials []*model.Trial) {
	if len(trials) < 2 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(trials[0].Meta)) { // two keys may give one name
		first, name := trials[0].Meta[key], parameterLike.FindStringSubmatch(key)
		isNotNumber := func(t *model.Trial) bool { _, err := strconv.ParseFloat(t.Meta[key], 64); return err != nil }
		if name == nil || slices.ContainsFunc(trials, isNotNumber) || !slices.ContainsFunc(trials, func(t *model.Trial) bool { return t.Meta[key] != first }) {
			continue
		}
		for _, t := range trials {
			suggest(t, strings.ToLower(strings.ReplaceAll(name[1], " ", "_")), t.Meta[key])
		}
	}
}

// A setting is one KEY=VALUE,VALUE or KEY@N=VALUE of [Options.Parameters].
type setting struct {
	key    string
	values []string
	only   int // the one trial that it is for, from 1; or 0
}

var settingSyntax = regexp.MustCompile(`^([^,=@]+?)\s*(?:=([^=]*)|@\s*([1-9]\d{0,8})\s*=(.*))$`)

func parseSettings(text string) ([]setting, error) {
	var settings []setting
	for item := range strings.SplitSeq(text, ";") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		match := settingSyntax.FindStringSubmatch(item)
		if match == nil {
			return nil, &model.InputError{
				Problem: model.ProblemUnsupported, Cause: "--parameters cannot hold " + input.Quote(item),
				Remedy: "Give one value, or one per trial, and put ; between parameters, as in 'size=100,200,400;variant=base'.",
			}
		}
		s := setting{key: match[1], values: strings.Split(match[2], ",")}
		if only, err := strconv.Atoi(match[3]); err == nil {
			s.only, s.values = only, match[4:]
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func (s setting) apply(trials []*model.Trial) error {
	if len(trials) < max(1, s.only) || len(s.values) != 1 && len(s.values) != len(trials) {
		given := input.Count(int64(len(s.values)), "value")
		if s.only > 0 {
			given = "a value for " + input.Place("profile", int64(s.only))
		}
		return &model.InputError{
			Problem: model.ProblemUnsupported,
			Cause:   "--parameters gives " + input.Quote(s.key) + " " + given + ", and the inputs hold " + input.Count(int64(len(trials)), "profile"),
			Remedy:  "Give one value for all, or one for each in the order that perfloom info lists them.",
		}
	}
	if s.only > 0 {
		trials = trials[s.only-1 : s.only]
	}
	for i, t := range trials {
		delete(t.Meta, model.ParameterPrefix+s.key)
		if value := strings.TrimSpace(s.values[i%len(s.values)]); value != "" {
			suggest(t, s.key, value)
		}
	}
	return nil
}
