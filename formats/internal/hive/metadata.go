package hive

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

const maxMetadata = 4 << 20

// complete returns the metadata that a trial is archived with.
func complete(own model.Metadata, opts Options) (model.Metadata, error) {
	meta := model.Metadata{}
	maps.Copy(meta, own)
	filledIn := strings.Fields(meta[metaFilledIn])
	if date, ok := parseDate(meta[model.MetaDate]); ok {
		meta[model.MetaDate] = date
	} else if meta[model.MetaDate] != "" {
		meta["run.date_as_written"], meta[model.MetaDate] = meta[model.MetaDate], ""
	}
	suggest := func(key, value string) {
		if meta[key] == "" && value != "" {
			if meta[key] = value; key == model.MetaDate || key == model.MetaHost {
				filledIn = append(filledIn, key)
			}
		}
	}
	if own[model.MetaTrial] == "" { // what has been archived before is not about the present surroundings
		for key, value := range defaultsFor(meta, opts) {
			suggest(key, value)
		}
	}
	for key, value := range opts.Meta {
		meta[key], filledIn = value, slices.DeleteFunc(filledIn, func(k string) bool { return k == key })
	}
	suggest(model.MetaDate, opts.Now.UTC().Format(time.RFC3339))
	suggest(model.MetaApplication, "unnamed")
	suggest(model.MetaExperiment, "default")
	date, ok := parseDate(meta[model.MetaDate])
	if !ok {
		return nil, &model.InputError{
			Problem: model.ProblemUnsupported, Cause: "the date cannot be " + input.Quote(meta[model.MetaDate]),
			Remedy: "Write it as 2026-03-07, as 2026-03-07T14:30:00+01:00 or as seconds since 1970.",
		}
	}
	slices.Sort(filledIn)
	meta[model.MetaDate], meta[metaFilledIn] = date, strings.Join(filledIn, " ")
	maps.DeleteFunc(meta, func(key, value string) bool { return value == "" || strings.HasPrefix(key, recordPrefix) })
	size := 0
	for key, value := range meta {
		if size += len(key) + len(value); size > maxMetadata {
			return nil, input.TooLarge("", "", "the trial's metadata takes over "+input.Size(maxMetadata), "")
		}
	}
	return meta, nil
}

// defaultsFor lets what the data says of its machine win over the machine that adds it.
func defaultsFor(meta model.Metadata, opts Options) model.Metadata {
	defaults := model.Metadata{}
	maps.Copy(defaults, opts.Defaults)
	short := func(host string) string { name, _, _ := strings.Cut(host, "."); return strings.ToLower(name) }
	if host := cmp.Or(opts.Meta[model.MetaHost], meta[model.MetaHost]); host != "" {
		if short(host) != short(defaults[model.MetaHost]) && opts.Meta[model.MetaHost] == "" {
			delete(defaults, model.MetaMachineType)
		}
		meta[model.MetaHost] = host
	}
	defaults[model.MetaMachineType] = cmp.Or(meta["machine.cpu"], meta["machine.cpu_type"], defaults[model.MetaMachineType])
	if branch := cmp.Or(opts.Meta[model.MetaBranch], meta[model.MetaBranch]); branch != "" && branch != defaults[model.MetaBranch] {
		delete(defaults, model.MetaPullRequest) // which is that of the checkout's branch
	}
	return defaults
}

// parseDate returns a date in RFC 3339 and UTC, which sorts as text. One without a zone is taken to be in UTC.
func parseDate(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && seconds >= 1e8 && seconds < 1e11 {
		return time.Unix(seconds, 0).UTC().Format(time.RFC3339), true
	}
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05-0700", "2006-01-02T15:04", time.DateOnly, "20060102", time.DateTime, "2006-01-02 15:04",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700", time.RFC1123Z, "Mon Jan 2 15:04:05 2006 -0700", "Mon Jan _2 15:04:05 UTC 2006",
	} {
		if date, err := time.Parse(layout, text); err == nil && date.UTC().Year() >= 1 && date.UTC().Year() <= 9999 {
			return date.UTC().Format(time.RFC3339), true
		}
	}
	return "", false
}

var tagName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:+-]{0,99}$`)

func checkTags(tags map[string]string) error {
	const longest = 1000
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if !tagName.MatchString(name) || len(tags[name]) > longest {
			return &model.InputError{
				Problem: model.ProblemUnsupported, Cause: "the tag " + input.Quote(name) + " cannot be stored",
				Remedy: "A tag's name has up to 100 letters, digits and marks of _./:+-, and its value up to 1,000 bytes.",
			}
		}
	}
	return nil
}
