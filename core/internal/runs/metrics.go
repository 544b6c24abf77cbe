package runs

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/rulefile"
)

// metricsVersion is the newest version of a metrics file.
const metricsVersion = 1

// A metric is a quantity that tools count under several names, or that a formula derives.
type metric struct {
	Name    string   `yaml:"name"`
	Events  []string `yaml:"events"`
	Formula string   `yaml:"formula"`
	Role    string   `yaml:"role"`
	Note    string   `yaml:"note"`

	role  Role
	given bool // by the user's file
}

// metrics is the table of common metrics.
type metrics struct {
	all     []*metric
	byEvent map[string]string // an event's key to its metric's name
}

//go:embed metrics.yaml
var builtInText string

var builtIn = sync.OnceValue(func() *metrics {
	known := &metrics{byEvent: map[string]string{}}
	if err := known.extend(builtInText, false); err != nil {
		panic(err)
	}
	return known
})

func loadMetrics(text string) (*metrics, error) {
	if text == "" {
		return builtIn(), nil
	}
	known := &metrics{slices.Clone(builtIn().all), maps.Clone(builtIn().byEvent)}
	if err := known.extend(text, true); err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	return known, nil
}

var goTypes = regexp.MustCompile(`yaml: (unmarshal errors:\s*)?| in type .*| into (\[\])?(runs\.|struct|string).*`)

// extend adds the entries of a metrics file. One with a known name changes only what it gives.
func (known *metrics) extend(text string, given bool) error {
	var file struct {
		Version int      `yaml:"version"`
		Metrics []metric `yaml:"metrics"`
	}
	decoder := yaml.NewDecoder(strings.NewReader(rulefile.Unpasted(text)))
	decoder.KnownFields(true)
	err := decoder.Decode(&file)
	switch {
	case file.Version > metricsVersion:
		return fmt.Errorf("version %d needs a newer perfloom", file.Version)
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("%s. Write a list under metrics, whose entries have a name and any of events (a list), formula, role and note", goTypes.ReplaceAllString(err.Error(), ""))
	}
	for i, entry := range file.Metrics {
		if entry.Name = strings.TrimSpace(entry.Name); entry.Name == "" {
			return fmt.Errorf("entry %d has no name", i+1)
		}
		if given && entry.Note != "" {
			entry.Note = measure.Name(entry.Note) // so that a shared report can mask it
		}
		entry.given = given && entry.Formula != ""
		if err := known.merge(entry); err != nil {
			return fmt.Errorf("%s: %w", measure.Name(entry.Name), err)
		}
	}
	return nil
}

func (known *metrics) merge(entry metric) (err error) {
	place := slices.IndexFunc(known.all, func(m *metric) bool { return strings.EqualFold(m.Name, entry.Name) })
	if place < 0 {
		place, known.all = len(known.all), append(known.all, &metric{Name: entry.Name, role: Counter})
	}
	m := *known.all[place]
	m.Events = slices.Concat(entry.Events, m.Events)
	if entry.Formula != "" {
		m.Formula, m.given = entry.Formula, entry.given
	}
	if entry.Note != "" {
		m.Note = entry.Note
	}
	if entry.Role != "" {
		m.Role = entry.Role
		if m.role, err = parseRole(entry.Role); err != nil {
			return err
		}
	} else if m.Role == "" && len(m.Events) == 0 && m.Formula != "" {
		m.role = Utilisation // for a column that the input already has under this name
	}
	known.all[place] = &m
	for _, event := range append(entry.Events, m.Name) {
		known.byEvent[parseEvent(event).key] = m.Name
	}
	return nil
}

// find returns the metric that an event counts, or nil.
func (known *metrics) find(name string) *metric {
	common, found := known.byEvent[parseEvent(name).key]
	if !found {
		return nil
	}
	return known.all[slices.IndexFunc(known.all, func(m *metric) bool { return m.Name == common })]
}

// An event is a native name taken apart: cpu_core/cache-misses/u has the key cache_misses.
type event struct {
	key    string
	unit   string // the kind of core, on a hybrid processor
	levels string // those of the modifiers u, k and h that it has; empty counts all
}

var (
	unitPrefix  = regexp.MustCompile(`^(cpu(?:_[a-z]+)?|armv\d\w*|apple_\w+)/([^/]+)/([a-z]*)$`)
	papiPrefix  = regexp.MustCompile(`^(?:papi_native[_:])?(?:\w+::+)?(?:perf_count_(?:hw|sw)_)?`)
	modifiers   = regexp.MustCompile(`:([ukhpgisdweb]{1,6}|[ukh]=[01]|(?:pmc|fixc|pwr)\d+)$`)
	punctuation = regexp.MustCompile(`[-.: ]+`)
)

func parseEvent(name string) (e event) {
	name = strings.ToLower(strings.TrimSpace(name))
	var flags string
	if match := unitPrefix.FindStringSubmatch(name); match != nil {
		e.unit, name, flags = match[1], match[2], match[3]
	}
	for match := modifiers.FindStringSubmatch(name); match != nil; match = modifiers.FindStringSubmatch(name) {
		if name = strings.TrimSuffix(name, match[0]); !strings.HasSuffix(match[1], "=0") {
			flags += match[1]
		}
	}
	for _, level := range []string{"u", "k", "h"} {
		if strings.Contains(flags, level) {
			e.levels += level
		}
	}
	e.key = punctuation.ReplaceAllString(papiPrefix.ReplaceAllString(name, ""), "_")
	return e
}
