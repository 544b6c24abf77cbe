package formats

import (
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

func protoField(number byte, content string) string {
	return string(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(content)))) + content
}

// Each stack is longer than the head that detection sees.
func TestAStack100000FramesDeepLoads(t *testing.T) {
	const depth = 100_000
	var chrome strings.Builder
	for i := range depth {
		fmt.Fprintf(&chrome, `{"name":"f","ph":"X","ts":%d,"dur":%d,"pid":1,"tid":1},`, i, 2*(depth-i))
	}
	stack := strings.Repeat("f;", depth-1) + "f 5\n"
	for name, content := range map[string]string{
		"folded":              stack,
		"folded, second line": "f 1\n" + stack,
		"chrome":              "[" + strings.TrimSuffix(chrome.String(), ",") + "]",
		"perf-script":         "app 100/100 [000] 1.000000: 1000 cycles:u: \n" + strings.Repeat("\t            1000 f+0x1 (/bin/app)\n", depth) + "\n",
		"pprof": protoField(1, "\x08\x01\x10\x02") + protoField(2, protoField(1, strings.Repeat("\x01", depth))+protoField(2, "\x05")) +
			protoField(4, "\x08\x01"+protoField(4, "\x08\x01")) + protoField(5, "\x08\x01\x10\x03") +
			protoField(6, "") + protoField(6, "cpu") + protoField(6, "nanoseconds") + protoField(6, "f"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial, deepest := openText(t, content).Trials[0], 0
			if trial.Timeline != nil {
				deepest = int(slices.Max(trial.Timeline.Tracks[0].Depth)) + 1
			} else {
				for at := int32(len(trial.Profile.Timers) - 1); at != model.NoParent; at = trial.Profile.Timers[at].Parent {
					deepest++
				}
			}
			if !strings.HasPrefix(name, trial.Format) || deepest != depth {
				t.Errorf("got %s, %d deep", trial.Format, deepest)
			}
		})
	}
}

func TestJunkChangesNoKindOfInput(t *testing.T) {
	cases := slices.Concat(profileCases(), timelineCases())
	for _, c := range conformers(t) {
		if !slices.Contains([]string{"dinero", "champsim", "champsim-cloudsuite"}, c.format) { // these may need their name or a flag
			cases = append(cases, folderCase{name: c.format + "/" + c.name, files: files{"case/data": c.content}})
		}
	}
	for _, c := range cases {
		littered := c.files.with(nil)
		for name, content := range junk {
			littered[strings.Replace(name, "run/", "case/", 1)] = content
		}
		for name := range c.files {
			littered["case/__MACOSX/"+name], littered[path.Dir(name)+"/._"+path.Base(name)] = junk["run/__MACOSX/._x.csv"], junk["run/__MACOSX/._x.csv"]
			littered[path.Dir(name)+"/.DS_Store"] = junk["run/.DS_Store"]
		}
		t.Run(c.name, func(t *testing.T) {
			clean, got := mustOpen(t, c.files.fs(), "case"), mustOpen(t, littered.fs(), "case")
			wantNames(t, got, namesOf(clean)...)
			folderCase{want: dumpTrials(clean), warnings: len(clean.Warnings) + 1}.wantSame(t, got)
		})
	}
}
