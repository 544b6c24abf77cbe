package tau

import (
	"path"
	"regexp"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/markup"
)

var (
	knownKeys = map[string]string{
		"username": "run.user", "hostname": model.MetaHost, "command_line": "run.command", "utc_time": model.MetaDate,
		"cwd": "run.directory", "executable": "executable.path",
	}
	machineKey = regexp.MustCompile(`^(cpus?|os|memory|memories|cache|node|mpi_processor)_`)
	notInKey   = regexp.MustCompile(`[^\pL\pN]+`)
)

// describe records one attribute. The first thread to give it decides.
func (r *run) describe(name, value string) {
	name = strings.Trim(notInKey.ReplaceAllString(strings.ToLower(name), "_"), "_")
	key, isKnown := knownKeys[name]
	switch {
	case isKnown:
	case machineKey.MatchString(name):
		key = "machine." + name
	default:
		key = "run." + name
	}
	if key == model.MetaSynthetic || key == model.MetaPartial {
		key = "run.tau_" + name // the program's own attribute must not pass for ours
	}
	if value = strings.TrimSpace(value); name == "" || name == "metric_name" || value == "" || r.meta[key] != "" {
		return
	}
	if r.meta[key] = value; name == "executable" {
		r.meta[model.MetaApplication] = path.Base(strings.ReplaceAll(value, `\`, "/"))
	}
}

// wantsMetadata reports whether to parse one more thread's metadata, which is long and mostly the same.
// Some threads carry only a few keys, so the first is not always enough.
func (r *run) wantsMetadata() bool {
	const mostParsed = 8
	r.metadataSeen++
	return r.metadataSeen <= mostParsed && r.meta[model.MetaHost] == ""
}

// readMetadata reads attributes up to the end of a metadata element.
func (r *run) readMetadata(tags *markup.Scanner) {
	for name := ""; tags.Next() && string(tags.Name()) != "/metadata"; {
		switch string(tags.Name()) {
		case "name":
			name = tags.Text()
		case "value":
			if value, whole := tags.Content(); whole {
				r.describe(name, markup.Unescape(value))
			}
		}
	}
}
