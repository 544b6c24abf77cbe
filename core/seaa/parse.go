package seaa

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/perfloom/perfloom/core/internal/rulefile"
)

// rulesVersion is the newest version of the rule file, and that of a file which names none.
const rulesVersion = 1

// MaxRules bounds one rule file. A longer list of names belongs in a lookup table.
const MaxRules = 10_000

// A SyntaxError is a fault in a rule file or lookup table.
type SyntaxError struct {
	Line  int // from 1
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

func fault(at *yaml.Node, format string, args ...any) error {
	return &SyntaxError{at.Line, fmt.Sprintf(format, args...)}
}

// ParseRules reads a rule file; docs/mapping.md describes it. Its errors are [*SyntaxError].
func ParseRules(text string) (*Rules, error) {
	roots, invalid := rulefile.Roots(text)
	if invalid != nil {
		return nil, (*SyntaxError)(invalid)
	}
	rules := &Rules{}
	for _, root := range roots {
		if err := rules.addDocument(root); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// eachPair visits a mapping in written order. An empty node counts as an empty mapping.
func eachPair(n *yaml.Node, what string, visit func(key string, value *yaml.Node) error) error {
	if n = rulefile.Resolved(n); n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return fault(n, "%s must be pairs of key: value", what)
	}
	seen := map[string]bool{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := strings.TrimSpace(n.Content[i].Value)
		if key == "" || seen[key] {
			return fault(n.Content[i], "in %s, the key %q is empty or repeated", what, key)
		}
		seen[key] = true
		if err := visit(key, rulefile.Resolved(n.Content[i+1])); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rules) addDocument(root *yaml.Node) error {
	if root.Kind == yaml.SequenceNode {
		return r.addList(root)
	}
	if other := rulefile.OtherVersion(root, rulesVersion); other != nil {
		return fault(other, "the rules have version %q, and this perfloom reads version %d. Update perfloom", other.Value, rulesVersion)
	}
	return eachPair(root, "the file", func(key string, value *yaml.Node) error {
		switch strings.ToLower(key) {
		case "version":
			return nil
		case "rules":
			return r.addList(value)
		}
		return fault(value, "%q is unknown: the file has version and rules", key)
	})
}

func (r *Rules) addList(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		return fault(list, "rules must be a list, each starting with a dash")
	}
	if len(r.rules)+len(list.Content) > MaxRules {
		return fault(list, "there are over %d rules. Put long lists of names in a lookup table", MaxRules)
	}
	for _, item := range list.Content {
		rule, err := parseRule(item)
		if err != nil {
			return err
		}
		r.rules = append(r.rules, rule)
	}
	return nil
}

func parseRule(item *yaml.Node) (*rule, error) {
	r := &rule{line: item.Line}
	var set *yaml.Node
	err := eachPair(item, "a rule", func(key string, value *yaml.Node) error {
		switch strings.ToLower(key) {
		case "match":
			return eachPair(value, "match", r.addCondition)
		case "set":
			set = value
			return nil
		}
		return fault(value, "%q is unknown: a rule has match and set", key)
	})
	if err == nil && set != nil {
		err = eachPair(set, "set", r.addSetting)
	}
	if err == nil && len(r.settings) == 0 {
		err = fault(item, "the rule sets nothing. Add, for example, set: {component: solver}")
	}
	return r, err
}

// addCondition takes a list as a choice of patterns.
func (r *rule) addCondition(key string, value *yaml.Node) error {
	choices, between := []*yaml.Node{value}, "|"
	if value.Kind == yaml.SequenceNode && len(value.Content) > 0 {
		choices = value.Content
	}
	var texts []string
	for _, choice := range choices {
		if choice = rulefile.Resolved(choice); choice.Kind != yaml.ScalarNode || choice.Value == "" {
			return fault(choice, "the pattern for %q must be text, such as '^MPI'", key)
		}
		if strings.Contains(choice.Value, "\b") {
			return fault(choice, `in double quotes, \b is a backspace. Put the pattern for %q in single quotes`, key)
		}
		texts = append(texts, rulefile.Text(choice))
	}
	if key = embeddedSpelling(key); (key == KeyRank || key == KeyThread) && rangeList.MatchString(strings.Join(texts, ",")) {
		between = ","
	}
	c, err := newCondition(key, strings.Join(texts, between))
	if err != nil {
		return fault(value, "%v", err)
	}
	r.conditions = append(r.conditions, c)
	return nil
}

func (r *rule) addSetting(key string, value *yaml.Node) error {
	if value.Kind != yaml.ScalarNode || value.Value == "" {
		return fault(value, "the value for %q must be text", key)
	}
	pieces, err := r.parseValue(rulefile.Text(value))
	if err != nil {
		return fault(value, "%v", err)
	}
	r.settings = append(r.settings, setting{key, pieces})
	return nil
}

var builtInKeys = []string{KeyName, KeyGroup, KeyFile, KeyBinary, KeyRank, KeyThread, KeyPhase, KeyCaller, keyAncestor, keyWithin}

// embeddedSpelling lets the built-in keys be written in any letter case.
func embeddedSpelling(key string) string {
	if lower := strings.ToLower(key); slices.Contains(builtInKeys, lower) {
		return lower
	}
	return key
}

//go:embed presets/*.yaml
var presetFiles embed.FS

// Presets returns the names of the built-in rule sets.
func Presets() []string { return []string{"mpi", "openmp", "io", "cxx", "fortran"} }

// Preset returns a built-in rule set.
func Preset(name string) (*Rules, error) {
	text, err := presetFiles.ReadFile("presets/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q; there are %s", name, strings.Join(Presets(), ", "))
	}
	rules, err := ParseRules(string(text))
	if err != nil {
		return nil, err
	}
	for _, rule := range rules.rules {
		rule.line = 0
	}
	return rules, nil
}
