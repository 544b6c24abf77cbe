package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/perfloom/perfloom/core/internal/rulefile"
	"github.com/perfloom/perfloom/core/seaa"
)

const (
	rulesVersion = 1 // the newest, and that of a file which names none
	maxEntries   = 1000
)

func fault(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("--rules, line %d: %s", at.Line, fmt.Sprintf(format, args...))
}

// parseRules reads a ruleset. Empty text gives the defaults.
func parseRules(text string) (*ruleset, error) {
	switch roots, invalid := rulefile.Roots(text); {
	case invalid != nil:
		return nil, fault(&yaml.Node{Line: invalid.Line}, "%s", invalid.Cause)
	case len(roots) > 1:
		return nil, fault(roots[1], "a second YAML document starts here; a ruleset is one")
	case len(roots) == 1:
		return readRuleset(roots[0])
	}
	return readRuleset(&yaml.Node{Tag: "!!null"})
}

func (s *selector) fields() fields {
	return fields{"experiments": expressions(&s.experiments), "regions": expressions(&s.regions), "metrics": words(&s.metrics)}
}

func (r *rule) fields() fields {
	const share = "a percentage such as 20%, or a fraction below 1"
	f := r.selector.fields()
	f["relative"] = number(&r.relative, share, fraction)
	f["min_share"] = number(&r.minShare, share, fraction)
	f["absolute"] = number(&r.absolute, "an amount such as 50ms, 4MiB or 1e6", amount)
	f["noise"] = number(&r.noise, "a number of standard deviations, such as 3", plain)
	f["verdict"] = verdictFrom(suspect, func(v verdict) { r.verdict = v })
	f["worse"] = scalar("one of higher, lower, either", func(text string) bool {
		r.worse = strings.ToLower(text)
		return slices.Contains([]string{"higher", "lower", "either"}, r.worse)
	})
	return f
}

func readRuleset(root *yaml.Node) (*ruleset, error) {
	if other := rulefile.OtherVersion(root, rulesVersion); other != nil {
		return nil, fault(other, "the ruleset has version %q, and this perfloom reads version %d. Update perfloom", other.Value, rulesVersion)
	}
	rs, common := &ruleset{window: defaultWindow}, rule{verdict: regressed}
	common.line = root.Line
	var listed []*yaml.Node // read last, since they start from the common keys
	f := common.fields()
	maps.Copy(f, fields{
		"version":  func(*yaml.Node) error { return nil },
		"match":    words(&rs.match),
		"fail_on":  verdictFrom(suspect, func(v verdict) { rs.failOn = v }),
		"new":      verdictFrom(fine, func(v verdict) { rs.ifNew = &v }),
		"vanished": verdictFrom(fine, func(v verdict) { rs.ifVanished = &v }),
		"baseline": rs.readBaseline,
		"mapping":  rs.readMapping,
		"mutes":    each(rs.readMute),
		"accepted": each(rs.readAccepted),
		"rules":    each(func(n *yaml.Node) error { listed = append(listed, n); return nil }),
	})
	if err := f.read(root, "a ruleset"); err != nil {
		return nil, err
	}
	for _, n := range listed {
		r := common
		r.line = n.Line
		if err := r.fields().read(n, "a rule"); err != nil {
			return nil, err
		}
		rs.rules = append(rs.rules, r)
	}
	if rs.rules == nil {
		rs.rules = []rule{common}
	}
	return rs, nil
}

func (rs *ruleset) readBaseline(n *yaml.Node) error {
	window := scalar("a number of runs from 1 to 1,000", func(text string) bool {
		rs.window, _ = strconv.Atoi(text) // zero is refused
		return rs.window >= 1 && rs.window <= maxEntries
	})
	return fields{"window": window, "branch": word(&rs.branch), "pinned": word(&rs.pinned)}.read(n, "baseline")
}

func (rs *ruleset) readMapping(n *yaml.Node) error {
	rules := func(list *yaml.Node) error {
		text, err := yaml.Marshal(map[string]*yaml.Node{"rules": list})
		if err == nil {
			rs.mapping.Rules = string(text)
			_, err = seaa.ParseRules(rs.mapping.Rules)
		}
		if syntax, ok := errors.AsType[*seaa.SyntaxError](err); ok {
			err = errors.New(syntax.Cause) // its line is that of the copy
		}
		if err != nil {
			return fault(list, "in the mapping rules that start here, %v", err)
		}
		return nil
	}
	preset := scalar("one of "+strings.Join(seaa.Presets(), ", "), func(text string) bool {
		rs.mapping.Preset = append(rs.mapping.Preset, text)
		_, err := seaa.Preset(text)
		return err == nil
	})
	return fields{"by": words(&rs.mapping.By), "presets": each(preset), "rules": rules}.read(n, "mapping")
}

func (rs *ruleset) readMute(n *yaml.Node) error {
	e := exception{selector: selector{line: n.Line}}
	f := e.fields()
	f["until"], f["reason"] = date(&e.date), word(&e.reason)
	var err error
	if n.Kind == yaml.ScalarNode {
		err = f["regions"](n)
	} else {
		err = f.read(n, "a mute")
	}
	if err == nil && len(e.regions)+len(e.metrics)+len(e.experiments) == 0 {
		err = fault(n, "a mute needs regions, metrics or experiments")
	}
	rs.mutes = append(rs.mutes, e)
	return err
}

func (rs *ruleset) readAccepted(n *yaml.Node) error {
	e := exception{selector: selector{line: n.Line}}
	f := e.fields()
	f["commit"], f["trial"], f["date"], f["reason"] = word(&e.run), word(&e.run), date(&e.date), word(&e.reason)
	err := f.read(n, "an accepted change")
	if err == nil && (e.run == "") == (e.date == "") {
		err = fault(n, "an accepted change needs one of commit, trial and date")
	}
	rs.accepted = append(rs.accepted, e)
	return err
}
