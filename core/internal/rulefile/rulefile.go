// Package rulefile reads YAML as people write and paste it.
package rulefile

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	codeFence   = regexp.MustCompile("(?m)^```\\w*[ \t]*\r?$")
	curlyQuoted = regexp.MustCompile(`^[‘’“”](.+)[‘’“”]$`)
	faultStart  = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// A Fault says where text stops being YAML, and what may help.
type Fault struct {
	Line  int // from 1
	Cause string
}

// Unpasted undoes what copying from a web page or a chat does to text. Lines keep their numbers.
func Unpasted(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\u00A0", " ")
	return codeFence.ReplaceAllString(text, "")
}

// Roots returns the root of each document that is not empty.
func Roots(text string) (roots []*yaml.Node, _ *Fault) {
	if text == "" { // as for each of thousands of trials that have no rules
		return nil, nil
	}
	for decoder := yaml.NewDecoder(strings.NewReader(Unpasted(text))); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, explain(err)
		case document.Content[0].Tag != "!!null":
			roots = append(roots, document.Content[0])
		}
	}
}

func explain(err error) *Fault {
	f := &Fault{Line: 1, Cause: "it is not valid YAML: " + faultStart.ReplaceAllString(err.Error(), "")}
	if at := faultStart.FindStringSubmatch(err.Error()); at != nil && at[1] != "" {
		f.Line, _ = strconv.Atoi(at[1]) // digits
	}
	if strings.Contains(f.Cause, "cannot start any token") || strings.Contains(f.Cause, "tab character") {
		f.Cause += ". Indent with spaces, not tabs"
	} else {
		f.Cause += ". Patterns are safest in single quotes"
	}
	return f
}

// OtherVersion returns the version that a document names, unless it is the given one. Ask before reading
// any other key, since a later version may have keys that this one would call mistakes.
func OtherVersion(root *yaml.Node, version int) *yaml.Node {
	for i := 0; root.Kind == yaml.MappingNode && i+1 < len(root.Content); i += 2 {
		if value := root.Content[i+1]; strings.EqualFold(strings.TrimSpace(root.Content[i].Value), "version") {
			if named, err := strconv.ParseFloat(strings.TrimSpace(value.Value), 64); err != nil || named != float64(version) {
				return value
			}
		}
	}
	return nil
}

// Text takes a word processor's quotes as quotes, where YAML would keep them as text.
func Text(n *yaml.Node) string {
	if n.Style == 0 {
		return curlyQuoted.ReplaceAllString(n.Value, "$1")
	}
	return n.Value
}

// Resolved follows an alias.
func Resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
