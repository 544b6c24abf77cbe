package analysis

import (
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

// privateWords returns the hosts of an input and the users of its tables. Analyses name series and
// groups after them, so sharing has to know them wherever they stand.
func privateWords(in Input, values map[string]string) []string {
	words := map[string]bool{}
	addHost := func(host string) {
		words[host] = true
		if short, _, _ := strings.Cut(host, "."); strings.Trim(short, "0123456789") != "" {
			words[short] = true
		}
	}
	trials, tables := append([]*model.Trial{in.Trial}, in.Trials...), append([]*model.Table{in.Table}, in.Tables...)
	for _, data := range in.Further {
		trials, tables = append(trials, data.Trials...), append(tables, data.Tables...)
	}
	asked := strings.Join(slices.Collect(maps.Values(values)), " ")
	for _, t := range trials {
		if t == nil {
			continue
		}
		eachHost(t, addHost)
		// These reach a result only if an option asks, and a user called root must not rename a region.
		for _, key := range []string{"user", "command"} {
			if strings.Contains(asked, key) {
				words[t.Meta["run."+key]] = true
			}
		}
	}
	for _, t := range tables {
		if t == nil {
			continue
		}
		for _, c := range t.Columns {
			if slices.Contains([]string{"host", "hostname", "nodelist", "user", "username"}, strings.ToLower(c.Name)) {
				for _, text := range c.Texts {
					words[text] = true
				}
			}
		}
	}
	delete(words, "")
	return slices.Sorted(maps.Keys(words))
}

func eachHost(t *model.Trial, visit func(string)) {
	visit(t.Meta[model.MetaHost])
	for _, s := range t.Series {
		visit(s.Host)
	}
	if t.Timeline != nil {
		for i := range t.Timeline.Tracks {
			visit(t.Timeline.Tracks[i].Host)
		}
	}
}
