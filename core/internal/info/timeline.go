package info

import (
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

func describePlaces(ranks, threads int) string {
	if threads > ranks {
		return measure.Plural(threads, "thread") + " of " + measure.Plural(ranks, "rank")
	}
	return measure.Plural(ranks, "rank")
}

func describeTimeline(section *report.Section, t *model.Timeline) {
	var ranks, spans, messages, flows int
	var kinds [model.AsideTrack + 1]int
	for i := range t.Tracks {
		track := &t.Tracks[i]
		if i == 0 || track.Rank != t.Tracks[i-1].Rank {
			ranks++
		}
		kinds[track.Kind]++
		spans += len(track.Start)
	}
	for i := range t.Messages {
		if t.Messages[i].Communicator == model.Flow {
			flows++
		} else {
			messages++
		}
	}
	seconds, summary := float64(t.End-t.Begin)/1e9, section.Table("summary")
	addIfAny := func(key string, count int) {
		if count > 0 {
			summary.Add(key, count)
		}
	}
	summary.Add("ranks", ranks)
	summary.Add("threads", kinds[model.ThreadTrack])
	addIfAny("device_tracks", kinds[model.DeviceTrack])
	addIfAny("other_tracks", kinds[model.AsideTrack])
	summary.Add("duration_seconds", seconds)
	summary.Add("spans", spans)
	summary.Add("regions", len(t.Regions))
	summary.Add("messages", messages)
	addIfAny("flows", flows)
	summary.Add("collectives", len(t.Collectives))

	text := "A timeline of " + measure.Seconds(seconds) + " on " + describePlaces(ranks, kinds[model.ThreadTrack]) + ", with " + measure.Plural(spans, "span")
	if messages > 0 {
		text += " and " + measure.Plural(messages, "message")
	}
	if streams := kinds[model.DeviceTrack]; streams > 0 {
		text += ". With its " + measure.Plural(streams, "device stream") + ", profiles and clusters count " + measure.Plural(kinds[model.ThreadTrack]+streams, "thread")
	}
	addHeadline(section, text+".")
}
