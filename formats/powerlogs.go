package formats

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/powerlog"
)

// A powerClock is [Options.PowerClock], read.
type powerClock struct {
	zone, shift time.Duration
	atStart     bool
	dayFirst    bool
}

func parsePowerClock(text string) (c powerClock, err error) {
	const mostShift = 50 * 365 * 24 * time.Hour
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		item = strings.TrimSpace(item)
		zone, isZone := powerlog.ParseZone(strings.TrimPrefix(item, "utc"))
		shift, err := time.ParseDuration(item)
		switch {
		case item == "" || item == "utc":
		case item == "start":
			c.atStart = true
		case item == "day-first":
			c.dayFirst = true
		case isZone && (strings.HasPrefix(item, "utc") || strings.Contains(item, ":")):
			c.zone = zone
		case err == nil && shift.Abs() < mostShift:
			c.shift = max(-mostShift, min(c.shift+shift, mostShift))
		default:
			return c, &model.InputError{
				Problem: model.ProblemUnsupported, Cause: "--power-clock cannot be " + input.Quote(item),
				Remedy: "Use a time zone such as UTC+2 or -05:00, a shift such as 1.5s or -2m, start, or day-first, with commas between several.",
			}
		}
	}
	return c, nil
}

// A period is a stretch of time in nanoseconds. Its start is [model.NoTime] if only its length is known.
type period struct{ start, length int64 }

func (p period) end() int64 { return p.start + p.length }

// A placedTrial is a run or a power log, with where and when it was found.
type placedTrial struct {
	*model.Trial
	period
	unit *unit
}

// joinPowerLogs gives each run the readings that monitors took while it ran. One log may serve
// several runs, and one that serves none stays a trial of its own.
func (o *opener) joinPowerLogs() {
	var runs, logs []placedTrial
	for _, u := range o.units {
		for _, t := range u.data.Trials {
			if t.HasCosts() {
				runs = append(runs, placedTrial{t, periodOfRun(t, o.powerClock.zone), u})
			} else if t.Meta[powerlog.MetaClock] != "" && len(t.Series) > 0 {
				logs = append(logs, placedTrial{t, periodOfSeries(t.Series), u})
			}
		}
	}
	for _, log := range logs {
		if near := nearest(runs, log); len(near) > 0 && o.joinLog(log, near) {
			log.unit.data.Trials = slices.DeleteFunc(log.unit.data.Trials, func(t *model.Trial) bool { return t == log.Trial })
		}
	}
}

// nearest prefers the runs under the log's own folder, since runs on two machines can share a time.
func nearest(runs []placedTrial, log placedTrial) []placedTrial {
	folder := input.Dir(log.Name) + "/"
	near := slices.DeleteFunc(slices.Clone(runs), func(r placedTrial) bool {
		return !strings.HasPrefix(input.Dir(r.unit.files[0].Name)+"/", folder) || r.unit.roots[0].repeat != log.unit.roots[0].repeat
	})
	if len(near) > 0 {
		return near
	}
	return runs
}

func (o *opener) joinLog(log placedTrial, runs []placedTrial) (joined bool) {
	warn := func(text string) {
		log.unit.data.Warnings = append(log.unit.data.Warnings, model.Warning{File: log.Name, Text: text})
	}
	clock, shift := powerlog.Clock(log.Meta[powerlog.MetaClock]), int64(o.powerClock.shift)
	if clock == powerlog.Unzoned {
		shift -= int64(o.powerClock.zone)
	}
	overlaps := func(r placedTrial) bool {
		return r.start != model.NoTime && log.start+shift < r.end() && r.start < log.end()+shift
	}
	isAssumed := !o.powerClock.atStart && clock == powerlog.Relative && !slices.ContainsFunc(runs, overlaps)
	if len(runs) == 1 && (o.powerClock.atStart || isAssumed) {
		if runs[0].start == model.NoTime {
			runs = []placedTrial{{runs[0].Trial, period{log.start, runs[0].length}, runs[0].unit}}
		}
		if shift = runs[0].start - log.start + int64(o.powerClock.shift); isAssumed {
			warn("its times have no date, so it is taken to start with the run. --power-clock shifts it, as in --power-clock=-2s")
		}
	}
	for _, r := range runs {
		if !overlaps(r) {
			continue
		}
		joined = true
		if covered := min(r.end(), log.end()+shift) - max(r.start, log.start+shift); float64(covered) < 0.98*float64(r.length) {
			warn("it covers only " + strconv.Itoa(int(100*float64(covered)/float64(r.length))) + "% of a run's time, so that run's energy is too low")
		}
		attach(r, log.Trial, shift)
	}
	if !joined {
		warn("it was not joined to a run, because " + whyApart(period{log.start + shift, log.length}, clock, runs, o.powerClock.zone))
	}
	return joined
}

func whyApart(log period, clock powerlog.Clock, runs []placedTrial, zone time.Duration) string {
	const alignStarts = "--power-clock start makes the log start with the run"
	dated := slices.DeleteFunc(slices.Clone(runs), func(r placedTrial) bool { return !powerlog.IsSince1970(r.start) })
	switch {
	case len(runs) > 1 && (clock == powerlog.Relative || len(dated) == 0):
		return "there are several runs and no dates to match them by. Put each log in the folder of its run; " + alignStarts
	case len(dated) == 0:
		return "the run does not say when it started. " + alignStarts
	case clock == powerlog.Relative:
		return "the shift moves it past the run"
	}
	gapTo := func(r placedTrial) time.Duration {
		return time.Duration(log.start + log.length/2 - r.start - r.length/2)
	}
	r := slices.MinFunc(dated, func(a, b placedTrial) int { return cmp.Compare(gapTo(a).Abs(), gapTo(b).Abs()) })
	stamp := func(at int64) string { return time.Unix(0, at).UTC().Format(time.DateTime) }
	text := "their clocks do not overlap: the log runs from " + stamp(log.start) + " to " + stamp(log.end()) +
		" UTC, and the run from " + stamp(r.start) + " to " + stamp(r.end()) + ". "
	if likely := (gapTo(r) + zone).Round(30 * time.Minute); clock == powerlog.Unzoned && likely != zone && likely.Abs() <= 14*time.Hour {
		return text + "The log names no time zone; if it is local time, try --power-clock UTC" + time.Unix(0, 0).In(time.FixedZone("", int(likely.Seconds()))).Format("-07:00")
	}
	return text + "--power-clock takes a shift such as -90s, and " + alignStarts
}

func periodOfSeries(all []model.Series) period {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, s := range all {
		if len(s.Time) > 0 {
			first, last = min(first, s.Time[0]), max(last, s.Time[len(s.Time)-1])
		}
	}
	return period{first, last - first}
}

func periodOfRun(t *model.Trial, zone time.Duration) period {
	if t.Timeline != nil {
		return period{t.Timeline.Begin, t.Timeline.End - t.Timeline.Begin}
	}
	p := period{start: model.NoTime}
	if micros, err := strconv.ParseInt(t.Meta["run.starting_timestamp"], 10, 64); err == nil { // TAU's, which is finer than its date
		p.start = micros * 1e3
	} else if date, err := time.Parse(time.RFC3339, t.Meta[model.MetaDate]); err == nil {
		p.start = date.UnixNano()
	} else if date, err := time.Parse("2006-01-02T15:04:05", t.Meta[model.MetaDate]); err == nil {
		p.start = date.Add(-zone).UnixNano()
	}
	for _, seconds := range secondsByRank(t.Profile) {
		p.length = max(p.length, int64(seconds*1e9))
	}
	return p
}

// attach copies the readings within the run's time. Without a timeline, a run's series count from its start.
func attach(r placedTrial, log *model.Trial, shift int64) {
	// The same zone in a second log is another node's, and the log's name is all that tells the two apart.
	host := ""
	if slices.ContainsFunc(r.Series, func(s model.Series) bool { return s.Name == log.Series[0].Name && s.Host == log.Series[0].Host }) {
		host = strings.TrimSuffix(input.Base(log.Name), path.Ext(log.Name))
	}
	origin := int64(0)
	if r.Timeline == nil {
		origin = r.start
	}
	for _, s := range log.Series {
		if s = cut(s, r.start-shift, r.end()-shift); len(s.Time) > 0 {
			for i := range s.Time {
				s.Time[i] += shift - origin
			}
			s.Host = cmp.Or(s.Host, host)
			r.Series = append(r.Series, s)
		}
	}
}

// cut returns a copy of the part of a series between two times, with a sample at each end that it passes.
func cut(s model.Series, from, to int64) model.Series {
	part := s
	part.Time, part.Value = nil, nil
	add := func(at int64, value float64) {
		part.Time, part.Value = append(part.Time, at), append(part.Value, value)
	}
	first, _ := slices.BinarySearch(s.Time, from)
	for i := first; i < len(s.Time); i++ {
		for _, edge := range []int64{from, to} {
			if i > 0 && s.Time[i-1] < edge && edge < s.Time[i] {
				value := s.Value[i-1]
				if s.Cumulative {
					value += (s.Value[i] - value) * float64(edge-s.Time[i-1]) / float64(s.Time[i]-s.Time[i-1])
				}
				add(edge, value)
			}
		}
		if s.Time[i] > to {
			break
		}
		add(s.Time[i], s.Value[i])
	}
	if n := len(part.Value); n > 1 && !s.Cumulative && part.Time[n-1] == to {
		part.Value[n-1] = part.Value[n-2] // a reading at the very end is about the time after the run
	}
	return part
}
