package hardware

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

const watts, joules = "watts", "joules"

// An entry is a line of an agent's log, with only some fields set. Logs last no longer than the spool.
type entry struct {
	Host    string `json:",omitempty"` // on the first line
	Joined  bool   `json:",omitempty"` // a measured process ran here
	Warning string `json:",omitempty"`
	Refusal string `json:",omitempty"` // why the frequency cannot be set

	Name  string  `json:"n,omitempty"`
	Unit  string  `json:"u,omitempty"`
	Time  int64   `json:"t,omitempty"`
	Value float64 `json:"v,omitempty"` // joules count from the agent's start
}

// A node is what its agents logged. It has several in turn if programs run one after another.
type node struct {
	host, refusal string
	joined        bool
	warnings      []string
	series        []model.Series
}

// readLogs reads each log as far as it goes, since a batch system may kill an agent in mid-line.
func readLogs(folder string) (nodes []*node) {
	files, _ := os.ReadDir(folder) // sorted, so each node's are in order of time
	for _, f := range files {
		if !strings.HasSuffix(f.Name(), logEnding) {
			continue
		}
		file, err := os.Open(filepath.Join(folder, f.Name()))
		if err != nil {
			continue
		}
		lines := json.NewDecoder(file)
		if first := (entry{}); lines.Decode(&first) == nil {
			at := slices.IndexFunc(nodes, func(n *node) bool { return n.host == first.Host })
			if at < 0 {
				at, nodes = len(nodes), append(nodes, &node{host: first.Host})
			}
			nodes[at].read(lines)
		}
		file.Close()
	}
	return nodes
}

func (n *node) read(lines *json.Decoder) {
	earlier := map[string]float64{}
	for _, s := range n.series {
		if s.Cumulative {
			earlier[s.Name] = s.Value[len(s.Value)-1]
		}
	}
	for e := (entry{}); lines.Decode(&e) == nil; e = (entry{}) {
		switch {
		case e.Joined:
			n.joined = true
		case e.Warning != "":
			n.warnings = append(n.warnings, e.Warning)
		case e.Refusal != "":
			n.refusal = e.Refusal
		case e.Name != "":
			at := slices.IndexFunc(n.series, func(s model.Series) bool { return s.Name == e.Name })
			if at < 0 {
				at = len(n.series)
				n.series = append(n.series, model.Series{Name: e.Name, Unit: e.Unit, Cumulative: e.Unit == joules, Host: n.host, Rank: model.None, Thread: model.None})
			}
			if s := &n.series[at]; len(s.Time) == 0 || e.Time > s.Time[len(s.Time)-1] {
				s.Time, s.Value = append(s.Time, e.Time), append(s.Value, earlier[e.Name]+e.Value)
			}
		}
	}
}

// clockOffsets returns what to add to each host's times. Drift is left out, being far less than the time between readings.
func clockOffsets(folder string) map[string]int64 {
	offsets := map[string]int64{}
	files, _ := os.ReadDir(folder)
	for _, f := range files {
		if mark, isOffset := strings.CutPrefix(f.Name(), offsetMark); isOffset {
			offset, host, _ := strings.Cut(mark, " ")
			offsets[host], _ = strconv.ParseInt(offset, 10, 64)
		}
	}
	return offsets
}

func (s *Session) addNodes(trial *model.Trial) {
	nodes := readLogs(s.folder)
	if slices.ContainsFunc(nodes, func(n *node) bool { return n.joined }) { // then the others only launched the run
		nodes = slices.DeleteFunc(nodes, func(n *node) bool { return !n.joined })
	}
	if len(nodes) == 0 && s.hasAgents {
		s.warn(`No node's power was read or frequency set. On other nodes that needs --mpi, or a program built with "perfloom cc --timers".`)
	}
	var notes grouping
	offsets := clockOffsets(s.folder)
	for _, n := range nodes {
		if n.refusal != "" {
			notes.add("the frequency was not set: "+n.refusal+".", n.host)
			if stays := "The frequency was not set on every node."; !strings.Contains(trial.Meta[model.MetaPartial], stays) {
				trial.Meta[model.MetaPartial] = strings.TrimSpace(trial.Meta[model.MetaPartial] + " " + stays)
			}
		}
		for _, text := range n.warnings {
			notes.add(text, n.host)
		}
		var idle []string
		for _, series := range n.series {
			for i := range series.Time {
				series.Time[i] += offsets[n.host]
			}
			if slices.Max(series.Value) > 0 {
				trial.Series = append(trial.Series, series)
			} else {
				idle = append(idle, series.Name)
			}
		}
		if idle != nil {
			notes.add("these meters showed nothing and are left out: "+words.Names(idle...)+". The run may be shorter than their step, or a virtual machine hides them.", n.host)
		}
	}
	for _, text := range notes.texts {
		s.warn("On %s, %s", words.Names(notes.names[text]...), text)
	}
}
