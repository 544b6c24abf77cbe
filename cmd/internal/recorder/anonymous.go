package recorder

import (
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/perfloom/perfloom/core/model"
)

// anonymise keeps only metadata that is known to be harmless, numbers the hosts, and drops folders.
func (r *Recording) anonymise(t *model.Trial) {
	maps.DeleteFunc(t.Meta, func(key, _ string) bool {
		isTiming := key == model.MetaDate || key == "run.starting_timestamp" || key == "run.elapsed_seconds" || key == "run.exit_status"
		return !isTiming && !model.IsPublicMetadata(key)
	})
	number := func(host *string) { *host = r.NumberHost(*host) }
	dropFolders := func(regions []model.Region) {
		for i := range regions {
			_, regions[i].File = path.Split(regions[i].File)
			_, regions[i].Module = path.Split(regions[i].Module)
		}
	}
	if t.Profile != nil {
		dropFolders(t.Profile.Regions)
	}
	if t.Timeline != nil {
		dropFolders(t.Timeline.Regions)
		for i := range t.Timeline.Tracks {
			number(&t.Timeline.Tracks[i].Host)
		}
	}
	for i := range t.Series {
		number(&t.Series[i].Host)
	}
	if t.Accesses != nil {
		for pc, line := range t.Accesses.Code {
			_, line.File = path.Split(line.File)
			t.Accesses.Code[pc] = line
		}
	}
}

// NumberHost returns what an anonymous trial calls a host.
func (r *Recording) NumberHost(host string) string {
	if host == "" {
		return ""
	}
	if !slices.Contains(r.hosts, host) {
		r.hosts = append(r.hosts, host)
	}
	return "node" + strconv.Itoa(slices.Index(r.hosts, host))
}
