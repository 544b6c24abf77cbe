package info

import (
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

func TestHeadlineCountsDeviceStreams(t *testing.T) {
	section := &report.Section{Tables: []*report.Table{{Name: "summary", Columns: make([]report.Column, 2)}}}
	describeTimeline(section, &model.Timeline{Tracks: []model.Track{{}, {}, {Kind: model.DeviceTrack}, {Kind: model.AsideTrack}}})
	if got := section.Findings[0].Text; !strings.Contains(got, "on 2 threads") || !strings.Contains(got, "1 device stream, profiles and clusters count 3 threads") {
		t.Error(got)
	}
}
