// Package check says whether new runs are worse than earlier ones of their kind, and which region is to blame. It follows
// XPARE in de St. Germain, Morris, Parker, Malony and Shende, "Integrating Performance Analysis in the Uintah Software
// Development Cycle".
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis declares the check command.
var Analysis = spec.Declare(spec.Info{
	Name:    "check",
	Title:   "Regression check",
	Summary: "Check new runs against earlier ones, and name the region that got worse",
	Help: "Each new run is held against the last 20 like runs of the baseline: those with the same application, parameters, scale and " +
		"machine type. Several new runs of one kind are repeats. The verdict is fine, suspect (run it again) or regressed. " +
		"The exit status is 1 if the check fails, and 2 if there is no baseline. docs/check.md describes rulesets.",
	Example: "perfloom check run/ --baseline archive/\nperfloom check new.r1 new.r2 --baseline old/ --rules perf.yaml --format junit\n" +
		"perfloom check today.csv --baseline history.csv --fail-on suspect",
	Needs: "profiles, timelines, benchmark results, power logs or a table of measurements, and earlier ones as --baseline",
	Accepts: func(in spec.Input) bool {
		return in.Trial == nil || in.Trial.HasCosts() || len(in.Trial.Series) > 0 || in.Trial.Deferred != nil
	},
	Unasked: func(spec.Input) bool { return false },
	Exports: []spec.Export{{Format: "junit", Label: "JUnit XML", File: "check.xml", Table: alertsTable, Write: writeJUnit}},
}, runCheck)

type options struct {
	Baseline string   `flag:"baseline" label:"Baseline" data:"true" help:"Earlier runs: trials, an archive, its URL, or a table of past values. It may be repeated."`
	Rules    string   `flag:"rules" label:"Ruleset" file:"ruleset.yaml" help:"A YAML ruleset: what to watch, thresholds, mutes and accepted changes."`
	Match    []string `flag:"match" label:"Like runs" type:"name" help:"What like runs agree in: application, experiment, parameters, scale, machine, compiler, host, one parameter, a metadata key, or none (default application,parameters,machine)."`
	FailOn   string   `flag:"fail-on" label:"Fail on" choices:"suspect,regressed" help:"The least verdict that fails the check (default regressed)."`
	Metrics  []string `flag:"metric" label:"Metrics" type:"name" help:"The metrics to watch where the ruleset names none, or all (default time and energy)."`
	As       []string `flag:"as" label:"The new runs are" type:"name" help:"What the new runs' files do not say, such as application=lulesh,machine=skylake,commit=3f2a9c1."`
}

func newChecker(rules string, metrics []string) (*checker, error) {
	rs, err := parseRules(rules)
	if err != nil {
		return nil, err
	}
	for i := range rs.rules {
		if len(rs.rules[i].metrics) == 0 {
			rs.rules[i].metrics = metrics
		}
	}
	return &checker{rules: rs, quantiles: quantiles{}}, nil
}

func (c *checker) setMatch(match []string, fresh []*run) (err error) {
	if len(match) == 0 {
		match = c.rules.match
	}
	c.matcher, err = newMatcher(match, fresh, c.past)
	return err
}

func runCheck(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	c, err := newChecker(o.Rules, o.Metrics)
	if err != nil {
		return nil, err
	}
	baseline := in.Further["baseline"]
	if baseline == nil {
		return nil, errors.New("check needs earlier runs to compare with: name them with --baseline")
	}
	fresh, err := c.open(ctx, in, baseline, o.As)
	if err != nil {
		return nil, err
	}
	if err := c.setMatch(o.Match, fresh); err != nil {
		return nil, err
	}
	var studies []*study
	for _, repeats := range c.matcher.group(fresh) {
		s, err := c.check(ctx, newest(repeats), c.past)
		if err != nil {
			return nil, err
		}
		if len(s.alerts) > 0 {
			studies = append(studies, s)
		} else if len(fresh) > len(repeats) {
			c.warnings = append(c.warnings, model.Warning{File: repeats[0].name, Text: "not checked: no rule selects anything in it"})
		}
	}
	if len(studies) == 0 {
		return nil, c.nothingWatched(fresh)
	}
	c.warnOfIdleRules(studies)
	failOn := cmp.Or(verdict(max(0, slices.Index(verdictNames, o.FailOn))), c.rules.failOn, regressed)
	return describe(studies, failOn, c.warnings), nil
}

// open sets the past runs and returns the new ones.
func (c *checker) open(ctx context.Context, in spec.Input, baseline *model.Data, stated []string) ([]*run, error) {
	trials, tables := in.Trials, in.Tables
	if in.Trial != nil {
		trials = []*model.Trial{in.Trial}
	} else if in.Table != nil {
		tables = []*model.Table{in.Table}
	}
	pastTables := baseline.Tables
	if len(trials) > 0 && len(baseline.Trials) > 0 {
		for _, table := range pastTables {
			c.warnings = append(c.warnings, model.Warning{File: table.Name, Text: "left out: the rest of the baseline is trials"})
		}
		pastTables = nil
	}
	pastTables = slices.DeleteFunc(slices.Clone(pastTables), func(past *model.Table) bool {
		return len(pastTables) > 1 && slices.ContainsFunc(tables, func(t *model.Table) bool { return t.Name == past.Name })
	})
	rows, err := c.tableRuns(ctx, tables, pastTables)
	if err != nil {
		return nil, err
	}
	c.past = slices.Concat(rows[1], runsOf(baseline.Trials))
	fresh := slices.Concat(rows[0], runsOf(trials))
	for _, r := range fresh {
		meta := model.Metadata{}
		maps.Copy(meta, r.meta)
		for _, pair := range stated {
			key, value, isPair := strings.Cut(pair, "=")
			if !isPair {
				return nil, fmt.Errorf("--as: %s is not a pair such as machine=skylake", measure.Name(pair))
			}
			meta[fullKey(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
		r.meta = meta
	}
	return fresh, nil
}

// newest takes only the last commit's runs from an archive, whose older ones are no repeats.
func newest(group []*run) []*run {
	latest := group[len(group)-1]
	return keep(group, func(r *run) bool {
		commit := r.meta[model.MetaCommit]
		return r == latest || r.meta[model.MetaTrial] == "" || commit != "" && commit == latest.meta[model.MetaCommit]
	})
}

func (c *checker) nothingWatched(fresh []*run) error {
	r := fresh[len(fresh)-1]
	if !c.rules.watches(r.experiment()) {
		has := "it names none"
		if r.experiment() != "" {
			has = "its own is " + measure.Name(r.experiment())
		}
		return fmt.Errorf("%s: nothing was checked: the rules are only for certain experiments, and %s. Give --as experiment=NAME, or change the ruleset's experiments", r.name, has)
	}
	return fmt.Errorf("%s: nothing was checked: the rules select nothing that both it and its baseline measure. It has %s", r.name, measured(fresh))
}

// warnOfIdleRules catches a misspelt region or metric, which would otherwise pass for ever.
func (c *checker) warnOfIdleRules(studies []*study) {
	for i := range c.rules.rules {
		r, applies, isUsed := &c.rules.rules[i], false, false
		for _, s := range studies {
			applies = applies || r.experiments.take(s.repeats[0].experiment())
			isUsed = isUsed || slices.ContainsFunc(s.alerts, func(a *alert) bool { return a.gate.rule == r })
		}
		if applies && !isUsed {
			c.warn("The rule of line %d judges nothing: it matches no region and metric, or an earlier rule takes them.", r.line)
		}
		for _, metric := range r.metrics {
			has := func(s *study) bool {
				return slices.ContainsFunc(s.repeats[0].readings, func(read reading) bool { return read.isMetric(metric) })
			}
			if isUsed && !slices.ContainsFunc(studies, has) {
				c.warn("%s is not checked, since the new run does not measure it.", measure.Name(metric))
			}
		}
	}
}
