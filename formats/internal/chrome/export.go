package chrome

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// An export keeps what the format has no place for under keys that other viewers pass over.
const (
	exportKey     = "perfloomTrace" // before the events
	exportVersion = 1
	// ownKey holds the position of a counter's series or of a span's region.
	// For a collective it is an object with the region in it.
	ownKey = "pl"
)

type export struct {
	Version int                      `json:"version"`
	Meta    model.Metadata           `json:"meta,omitempty"`
	Regions []exportedRegion         `json:"regions,omitempty"`
	Tracks  map[string]exportedTrack `json:"tracks,omitempty"` // by tid
	Series  []exportedSeries         `json:"series,omitempty"`

	names       []int32 // by region
	collectives []model.Collective
}

type exportedRegion struct {
	Name      string   `json:"name"`
	File      string   `json:"file,omitempty"`
	Line      int      `json:"line,omitempty"`
	Module    string   `json:"module,omitempty"`
	Groups    []string `json:"groups,omitempty"`
	Throttled bool     `json:"throttled,omitempty"`
}

type exportedTrack struct {
	Rank   int32           `json:"rank"`
	Thread int32           `json:"thread"`
	Name   string          `json:"name,omitempty"`
	Kind   model.TrackKind `json:"kind,omitempty"`
	Host   string          `json:"host,omitempty"`
}

type exportedSeries struct {
	Name       string `json:"name"`
	Unit       string `json:"unit,omitempty"`
	Cumulative bool   `json:"cumulative,omitempty"`
	Rank       int32  `json:"rank"`
	Thread     int32  `json:"thread"`
	Host       string `json:"host,omitempty"`
}

type exportedCollective struct {
	Region       int32  `json:"region"`
	Operation    string `json:"operation"`
	Communicator int32  `json:"communicator"`
	Root         int32  `json:"root"`
	Sent         int64  `json:"sent"`
	Received     int64  `json:"received"`
}

func (f *traceFile) readExport(value []byte) error {
	if integer(member(value, "version"), 0) > exportVersion {
		return &model.InputError{Problem: model.ProblemUnsupported, File: f.Name, Cause: "it was exported by a newer perfloom", Remedy: "Update perfloom."}
	}
	if f.export != nil {
		return input.Damaged(f.Name, "", "it holds two exports")
	}
	f.export, f.labels.isExport = &export{}, true
	if err := json.Unmarshal(value, f.export); err != nil {
		return input.Damaged(f.Name, "", "its `"+exportKey+"` cannot be read")
	}
	maps.DeleteFunc(f.export.Tracks, func(_ string, t exportedTrack) bool {
		return t.Rank < 0 || t.Thread < 0 || t.Thread >= maxRank || t.Kind > model.AsideTrack
	})
	maps.Copy(f.meta, f.export.Meta)
	for _, r := range f.export.Regions {
		f.export.names = append(f.export.names, int32(len(f.labels.names)))
		f.labels.names = append(f.labels.names, name{text: r.Name, region: f.builder.Region(model.Region(r))})
	}
	return nil
}

func (f *traceFile) exportedName(e *event) (int32, bool) {
	own := e.get(fieldOwn)
	if bytes.HasPrefix(own, []byte("{")) {
		own = member(own, "region")
	}
	if i := integer(own, model.None); i >= 0 && i < int64(len(f.export.names)) {
		return f.export.names[i], true
	}
	return 0, false
}

func (f *traceFile) addExportedCollective(t *thread, e *event, time int64) {
	var c exportedCollective
	if own := e.get(fieldOwn); bytes.HasPrefix(own, []byte("{")) && json.Unmarshal(own, &c) == nil {
		t.marks = push(f, t.marks, mark{time: time, name: int32(len(f.export.collectives)), phase: phaseCollective})
		f.export.collectives = append(f.export.collectives, model.Collective{
			Operation: c.Operation, Communicator: c.Communicator, Root: max(c.Root, model.None), Sent: c.Sent, Received: c.Received,
		})
	}
}

// reserveExportedTracks keeps threads that someone has added to an export off the numbers of those it describes.
func (f *traceFile) reserveExportedTracks() {
	for _, t := range f.export.Tracks {
		f.threads[t.Rank] = max(f.threads[t.Rank], t.Thread+1)
	}
}

// exportedTrack returns nil for a thread that no export describes.
func (f *traceFile) exportedTrack(t *thread) *model.TrackBuilder {
	if f.export == nil {
		return nil
	}
	described, ok := f.export.Tracks[t.id]
	if !ok {
		return nil
	}
	track := f.builder.Track(model.Thread{Rank: described.Rank, Thread: described.Thread, Name: described.Name})
	track.Kind, track.Host = described.Kind, described.Host
	return track
}
