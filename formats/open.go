package formats

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/tabular"
	"github.com/perfloom/perfloom/formats/internal/where"
)

// An opener does the work of [Open]: it detects every file's format, joins the files that belong
// together, reads them, and accounts for the rest.
type opener struct {
	guesses  guesses
	forced   *reader.Format
	options  reader.Options
	settings []setting
	session  *input.Session

	powerClock powerClock

	where    where.Filter
	lazy     bool
	apart    bool
	archived []archivedTrial
	leftOut  []model.Metadata // of the trials that where refused

	seen     int
	verdicts map[likeness]verdict
	units    []*unit
	groups   map[groupKey]*unit
	skipped  []skipped
	data     model.Data
}

type root struct {
	Root
	container string // "folder" or "archive"; empty for a plain file
	repeat    int    // how often the same path came before, as in a comparison of a run with itself
	used      bool
}

func (r *root) name() string { return cmp.Or(r.Label, r.Path) }

// A unit is the files that are read together.
type unit struct {
	roots  []*root // of each file
	files  []*input.File
	like   likeness // of the first file
	format *reader.Format
	sheet  *tabular.Sheet
	data   model.Data

	isCompanion bool // it describes a trace, and is no data of its own
}

type groupKey struct {
	format *reader.Format
	key    string
	repeat int
}

func newOpener(opts Options) (*opener, error) {
	forced, options, err := opts.parse()
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(opts.Parameters)
	if err != nil {
		return nil, err
	}
	clock, err := parsePowerClock(opts.PowerClock)
	if err != nil {
		return nil, err
	}
	filter, err := where.Parse(opts.Where)
	if err != nil {
		return nil, err
	}
	options.DayFirst = clock.dayFirst
	return &opener{
		forced: forced, options: options, settings: settings, powerClock: clock, where: filter, lazy: opts.Lazy, apart: opts.Apart,
		session: input.NewSession(), groups: map[groupKey]*unit{}, verdicts: map[likeness]verdict{},
	}, nil
}

func (o *opener) open(ctx context.Context, from []Root) error {
	if len(from) == 0 {
		return &model.InputError{Problem: model.ProblemEmpty, Cause: "there is no file or folder to open"}
	}
	roots := make([]*root, len(from))
	repeats := map[string]int{}
	for i := range from {
		roots[i] = &root{Root: from[i]}
		roots[i].repeat = repeats[roots[i].name()]
		repeats[roots[i].name()]++
		if err := o.walkRoot(ctx, roots[i], len(from) == 1); err != nil {
			return err
		}
	}
	if err := o.eachUnit(ctx, o.openSheet); err != nil {
		return err
	}
	if err := o.joinShards(); err != nil {
		return err
	}
	if err := o.eachUnit(ctx, o.read); err != nil {
		return err
	}
	o.joinSameRuns()
	o.joinPowerLogs()
	lists := o.allocationLists()
	o.collect()
	if err := o.nameData(ctx, lists); err != nil {
		return err
	}
	if err := o.readArchived(ctx, roots); err != nil {
		return err
	}
	for _, r := range roots {
		if !r.used && (r.container != "" || len(o.data.Trials)+len(o.data.Tables) == 0) {
			return o.nothingUsable(r)
		}
	}
	o.warnOfSkipped()
	if err := o.setParameters(); err != nil {
		return err
	}
	return o.applyWhere()
}

func (o *opener) queue(r *root, format *reader.Format, f *input.File, like likeness) {
	u := &unit{format: format, like: like}
	if format.Group != nil {
		key := groupKey{format, format.Group(f), r.repeat}
		u = cmp.Or(o.groups[key], u)
		o.groups[key] = u
	}
	if u.files == nil {
		o.units = append(o.units, u)
	}
	u.roots, u.files = append(u.roots, r), append(u.files, f)
}

// eachUnit runs a step on every unit, and drops those that fail and may be skipped.
func (o *opener) eachUnit(ctx context.Context, step func(context.Context, *unit) error) error {
	var kept []*unit
	for _, u := range o.units {
		if ctx.Err() != nil {
			break
		}
		f := u.files[0]
		err := func() (err error) {
			defer input.Recover(f.Name, &err)
			return input.Fail(f.Name, step(ctx, u))
		}()
		if err == nil {
			kept = append(kept, u)
		} else if err := o.reject(u.roots[0], f.Name, slices.ContainsFunc(u.files, func(f *input.File) bool { return f.Named }), err); err != nil {
			return err
		}
	}
	o.units = kept
	return ctx.Err()
}

func (o *opener) openSheet(ctx context.Context, u *unit) (err error) {
	if u.format.Sheet == nil {
		return nil
	}
	if err := o.verdicts[u.like].failure(u.files[0]); err != nil {
		return err
	}
	if u.sheet, err = u.format.Sheet(ctx, u.files[0], o.options); err == nil {
		u.sheet.Format = cmp.Or(u.sheet.Format, u.format.Name)
	} else if why, ok := errors.AsType[*model.InputError](err); ok && why.Problem == model.ProblemUnknown && u.like.isWhole {
		// Any text is tried as a table. That goes by more than the head, so longer files are no twins here.
		o.verdicts[u.like] = verdict{err: err}
	}
	return err
}

func (o *opener) read(ctx context.Context, u *unit) (err error) {
	if u.sheet != nil {
		u.data, err = tabular.Interpret(ctx, u.sheet)
	} else {
		u.data, err = u.format.Read(ctx, u.files, o.options)
	}
	return err
}

// collect gathers the units' data.
func (o *opener) collect() {
	for _, u := range o.units {
		for _, r := range u.roots {
			r.used = true
		}
		if u.isCompanion {
			continue
		}
		for _, f := range u.files {
			o.session.Use(f)
		}
		for _, t := range u.data.Trials {
			t.Origin = u.originOf(t)
		}
		o.data.Trials = append(o.data.Trials, u.data.Trials...)
		o.data.Tables = append(o.data.Tables, u.data.Tables...)
		o.data.Warnings = append(o.data.Warnings, u.data.Warnings...)
	}
}

// originOf returns the root that held a trial. A trial that lies in several, as when a shell's *
// names its files, is its own origin.
func (u *unit) originOf(t *model.Trial) string {
	if slices.ContainsFunc(u.roots, func(r *root) bool { return r != u.roots[0] }) {
		return t.Name
	}
	return u.roots[0].name()
}
