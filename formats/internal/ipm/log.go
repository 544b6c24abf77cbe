package ipm

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/markup"
)

var badElement = input.Anomaly{Noun: "element", Text: "skipped {} that could not be read"}

// A log is one XML file as it is being read.
type log struct {
	file    string
	tags    *markup.Scanner
	builder *model.ProfileBuilder
	meta    model.Metadata
	notes   input.Notes

	modules     map[string]string // of each call, from the call table
	calls       map[string]*call  // by the name as it is written
	sized       map[sizedCall]int32
	overlapping map[string]bool
	ranks       map[int32]bool
	size        int32 // how many ranks the job had
	regions     []*region
}

// A task is one rank. It counts only once it is whole: a part would look like a rank with little to do.
type task struct {
	rank    int32
	isValid bool
	regions []*region
	open    []*region
	entries []entry
}

func newLog(f *input.File, from io.Reader) *log {
	return &log{
		file: f.Name, tags: markup.NewScanner(f.Name, from), builder: input.NewBudget(f).NewProfile(), meta: model.Metadata{},
		modules: map[string]string{}, calls: map[string]*call{}, sized: map[sizedCall]int32{},
		overlapping: map[string]bool{}, ranks: map[int32]bool{},
	}
}

func (l *log) read() (model.Data, error) {
	l.builder.Metric(model.Metric{Name: "time", Unit: model.Seconds})
	err := l.parse()
	warnings := l.notes.Warnings()
	if why, ok := errors.AsType[*model.InputError](err); ok && why.Problem == model.ProblemDamaged && len(l.ranks) > 0 {
		warnings = append(warnings, model.Warning{File: l.file, Place: why.Place, Text: why.Cause + "; kept the ranks that came before"})
	} else if err != nil {
		return model.Data{}, err
	}
	if len(l.ranks) < int(l.size) {
		warnings = append(warnings, model.Warning{File: l.file, Text: fmt.Sprintf("the log has only %d of the job's %d ranks", len(l.ranks), l.size)})
	}
	if len(l.overlapping) > 0 {
		text := "left out timers that overlap the time of others: " + input.QuoteAll(slices.Sorted(maps.Keys(l.overlapping)))
		warnings = append(warnings, model.Warning{File: l.file, Text: text})
	}
	l.storeRegions()
	profile, err := l.builder.Finish(l.file)
	if err != nil {
		return model.Data{}, err
	}
	return model.Data{Trials: []*model.Trial{{Name: l.file, Format: "ipm", Meta: l.meta, Profile: profile}}, Warnings: warnings}, nil
}

func (l *log) parse() error {
	current, module := &task{}, ""
	for tags := l.tags; tags.Next(); {
		isRead := true
		switch string(tags.Name()) {
		case "section":
			module = l.attribute("module")
		case "entry":
			l.modules[l.attribute("name")] = module
		case "task":
			current = &task{}
			current.rank, isRead = tags.Index("mpi_rank")
			current.isValid = isRead && !l.ranks[current.rank]
			isRead = current.isValid
			l.describe()
		case "job", "host", "cmdline":
			l.describe()
		case "region":
			isRead = l.openRegion(current)
		case "/region":
			current.open = current.open[:max(0, len(current.open)-1)]
		case "func":
			isRead = l.readCall(current)
		case "counter":
			isRead = l.readCounter(current)
		case "hent":
			isRead = l.readEntry(current)
		case "/task":
			if err := l.keep(current); err != nil {
				return err
			}
			current = &task{}
		case "/ipm_job_profile":
			for tags.Next() { // a compressed file's checksum comes last
			}
			return tags.Err()
		}
		if !isRead {
			l.notes.Add(badElement, l.file, "line", tags.Line(), tags.Name())
		}
	}
	if l.tags.Err() != nil {
		return l.tags.Err()
	}
	return input.Truncated(l.file, input.Place("line", l.tags.Line()), "it ends before `</ipm_job_profile>`")
}

func (l *log) attribute(name string) string { return markup.Unescape(l.tags.Attribute(name)) }

func (l *log) keep(t *task) error {
	if !t.isValid {
		return nil
	}
	l.ranks[t.rank] = true
	thread := l.builder.Thread(model.Thread{Rank: t.rank})
	for _, r := range t.regions {
		r.thread, l.regions = thread, append(l.regions, r)
	}
	for _, e := range t.entries {
		l.storeEntry(thread, e)
	}
	return l.builder.Check(l.file)
}

// describe takes metadata from the current tag. The first rank to give a key decides.
func (l *log) describe() {
	set := func(key, value string) {
		if value != "" && value != "unknown" && l.meta[key] == "" {
			l.meta[key] = value
		}
	}
	switch string(l.tags.Name()) {
	case "task":
		size, _ := l.tags.Index("mpi_size")
		l.size = max(l.size, size)
		set("run.user", l.attribute("username"))
		set("run.ipm_version", l.attribute("ipm_version"))
		set("run.allocation", l.attribute("allocationname"))
		if stamp, ok := l.tags.Number("stamp_init"); ok && stamp > 0 && stamp < 1e11 {
			set(model.MetaDate, time.Unix(int64(stamp), 0).UTC().Format(time.RFC3339))
		}
	case "job":
		set("run.hosts", l.attribute("nhosts"))
		set("run.job", l.tags.Text())
	case "host":
		set(model.MetaMachineType, l.attribute("mach_info"))
		set(model.MetaHost, l.tags.Text())
	case "cmdline":
		set("executable.path", l.attribute("realpath"))
		set("run.command", l.tags.Text())
		if words := strings.Fields(l.meta["run.command"]); len(words) > 0 {
			set(model.MetaApplication, path.Base(words[0]))
		}
	}
}
