package formats

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/core/model"
)

// listWithEvents adds a line per event and thread to listTimers. Timers of a phase or
// sample are written "name{in context}".
func listWithEvents(p *model.Profile) string {
	labelled := *p
	labelled.Timers = slices.Clone(p.Timers)
	for i, timer := range p.Timers {
		if key, ok := map[model.TimerKind]string{model.Phase: "during", model.Sample: "sampled in"}[timer.Kind]; ok {
			labelled.Timers[i].Attributes = []model.Attribute{{Key: key, Value: p.Regions[timer.Context[0]].Name}}
		}
	}
	var out strings.Builder
	out.WriteString(listTimers(&labelled))
	for _, e := range p.Events {
		for row, thread := range e.Threads {
			fmt.Fprintf(&out, "%s%v %d x%v %v..%v mean %v squares %v\n", e.Name, e.Context, thread, e.Count[row], e.Min[row], e.Max[row], e.Mean[row], e.SumSquares[row])
		}
	}
	return out.String()
}

// The tree is deep enough to tell CUBE's order of inclusive rows from depth first and breadth first.
const cubeTimers = `{time seconds  }
{bytes_sent bytes  }
main 0.0 x1 1/63 0/800
main 1.0 x1 9/9 0/0
a 0.0 x2 2/14 0/0
b 0.0 x3 4/12 0/0
c 0.0 x4 8/8 0/0
d 0.0 x5 16/48 0/800
e 0.0 x6 32/32 800/800
/main 0.0 x1 1/63 0/800
/main 1.0 x1 9/9 0/0
/main/a 0.0 x2 2/14 0/0
/main/a/b 0.0 x3 4/12 0/0
/main/a/b/c 0.0 x4 8/8 0/0
/main/d 0.0 x5 16/48 0/800
/main/d/e 0.0 x6 32/32 800/800
`

var timerFixtures = map[string]string{
	"tau/tree": `{TIME seconds  }
main [{a.c} {3,1}-{9,1}] 0.0 x1 1/7
main [{a.c} {3,1}-{9,1}] 1.0 x1 3/3
größe "Δt" 0.0 x1 4/4
MPI_Send() 0.0 x2 2/2
/main [{a.c} {3,1}-{9,1}] 0.0 x1 1/7
/main [{a.c} {3,1}-{9,1}] 1.0 x1 3/3
/main [{a.c} {3,1}-{9,1}]/größe "Δt" 0.0 x1 4/4
/main [{a.c} {3,1}-{9,1}]/MPI_Send() 0.0 x2 2/2
MPI_Send(){message size 8} 0.0 x1 0.5/0.5
Message size sent to node 1[] 0 x2 8..24 mean 16 squares 640
Message size sent to node 1[0 2] 0 x2 8..24 mean 16 squares 640
`,
	"tau/arcs-of-two-metrics": `{TIME seconds  }
{PAPI_FP_OPS count  }
main 0.0 x1 1/6 10/60
walk 0.0 x3 5/5 50/50
main>walk 0.0 x1 2/5 20/50
walk>walk 0.0 x2 3/4 30/40
Cells[] 0 x1 5..5 mean 5 squares 25
`,
	"tau/phases": `{TIME seconds  }
solve 0.0 x1 1/3
f 0.0 x2 2/2
f{during solve} 0.0 x2 2/2
[SAMPLE] loop{sampled in f} 0.0 x3 1.5/1.5
`,
	"tau-xml/merged": `{TIME seconds  }
{PAPI_FP_OPS count  }
main 0.0 x1 1/3 10/40
main 1.0 x1 5/5 7/7
f<int> 0.0 x2 2/2 30/30
Cells[] 0 x2 8..24 mean 16 squares 640
`,
	"tau-ppk/two-ranks": `{Time seconds  }
main 0.0 x1 1/3
main 1.0 x1 5/5
f 𝑥 0.0 x2 2/2
Cells[] 0 x2 8..24 mean 16 squares 640
`,
	"ipm/full": `{time seconds  }
MPI_Send 0.0 x4 1.5/1.5
MPI_Irecv 1.0 x4 0.5/0.5
ipm_noregion 0.0 x1 3/4
ipm_noregion 1.0 x1 5.5/6
output 0.0 x3 1.5/2
MPI_Send{message size 896}{partner 1} 0.0 x3 1.25/1.25
MPI_Send{message size 8}{partner 1} 0.0 x1 0.25/0.25
MPI_Irecv{message size 896} 1.0 x4 0.5/0.5
MPI_Send{during ipm_noregion} 0.0 x2 1/1
MPI_Send{during output} 0.0 x2 0.5/0.5
MPI_Irecv{during ipm_noregion} 1.0 x4 0.5/0.5
`,
	"ipm/nested": `{time seconds  }
{PAPI_FP_OPS count  }
step 0.0 x1 1/8 30/100
MPI_Barrier 0.0 x3 3/3 0/0
solve 0.0 x2 4/5 70/70
MPI_Barrier{during step} 0.0 x1 2/2 0/0
MPI_Barrier{during solve} 0.0 x2 1/1 0/0
`,
	"cube/plain":                           cubeTimers,
	"cube/big-endian-packed-bad-checksums": cubeTimers,
}

func TestValuesOfTimerFixtures(t *testing.T) {
	for name, want := range timerFixtures {
		t.Run(name, func(t *testing.T) {
			in := mustOpen(t, os.DirFS("testdata/profiles"), name)
			p := in.Trials[0].Profile
			if got := listWithEvents(p); got != want || len(in.Trials) != 1 || p.RoundedSizes != (name == "ipm/full") {
				t.Errorf("got %d trials, the first with rounded sizes %v and\n%s\nwant\n%s", len(in.Trials), p.RoundedSizes, got, want)
			}
			wantWarnings(t, in.Warnings)
		})
	}
}

func TestTimerProfilesDescribeTheRun(t *testing.T) {
	for name, want := range map[string]model.Metadata{
		"tau/tree":          {"machine.host": "n1", "run.command": "halo <in", model.MetaApplication: "halo"},
		"tau-xml/merged":    {"machine.host": "n1"},
		"tau-ppk/two-ranks": {"machine.host": "n1"},
		"ipm/full":          {"machine.host": "n1", "run.command": "./halo a&b <in", "run.date": "2001-09-09T01:46:40Z", model.MetaApplication: "halo"},
		"cube/plain":        {"machine.host": "n1"},
	} {
		meta := mustOpen(t, os.DirFS("testdata/profiles"), name).Trials[0].Meta
		for key, value := range want {
			if meta[key] != value {
				t.Errorf("%s: %s is %q, want %q", name, key, meta[key], value)
			}
		}
	}
}

// A specimen is the content of a fixture, to be damaged.
type specimen string

func timerSpecimens(t *testing.T) (text, xml, ppk, ipm, cube specimen) {
	read := func(name string) specimen { return specimen(fixture(t, "profiles/"+name)) }
	return read("tau/tree/profile.0.0.0"), read("tau-xml/merged/tauprofile.xml"), read("tau-ppk/two-ranks/run.ppk"),
		read("ipm/full/halo.ipm.xml"), read("cube/plain/profile.cubex")
}

func (s specimen) before(end string) string { return string(s[:strings.Index(string(s), end)]) }

func (s specimen) with(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(string(s))
}

func TestFlawsInTimerProfilesAreWarnedOf(t *testing.T) {
	text, xml, ppk, ipm, cube := timerSpecimens(t)
	for _, c := range []struct {
		content string
		total   float64 // of the seconds that are kept
		want    []string
	}{
		{text.before(`"MPI_Send()`), 5, []string{"ends before the last of its timers"}},
		{text.before(`00 2000000 0`), 5, []string{"ends in the middle of a row"}},
		{text.before(`"unused"`), 7, []string{"ends before the last of its events"}},
		{text.with("1 0 500000", "1 0 five"), 7, []string{"line 8: skipped 1 row"}},
		{text.with("6 templated", "7 templated"), 7, []string{"1 timer fewer"}},
		{text.with(`"Δt"`, "[THROTTLED]"), 7, []string{"stopped timing 1 short region"}},
		{xml.before("0 2000000 30"), 6, []string{"ends before `</profile_xml>`"}},
		{xml.with("\n1 2 0", "\n9 2 0"), 6, []string{"skipped 1 row"}},
		{xml.with(`profile thread="0.`, `profile thread="7.`), 5, []string{"not declared", "only 1 of the ranks"}},
		{string(ppk[:len(ppk)-10]), 3, []string{"ends in the middle of its data"}},
		{ipm.before(`<hent call="MPI_Irecv"`), 6, []string{"kept the ranks that came before", "only 1 of the job's 2 ranks"}},
		{ipm.with(`mpi_rank="1"`, `mpi_rank="0"`), 6, []string{"skipped 1 element", "only 1 of"}},
		{ipm.with("MPI_Irecv", "@OMP_IDLE"), 12, []string{"overlap the time of others: `@OMP_IDLE`"}},
		{cube.before("2.data") + "2.d", 72, []string{"truncated or damaged", "left out metric `bytes_sent`"}},
		{cube.with(cubeDouble(63), cubeDouble(60)), 71, []string{"`time` went backwards: took 1 negative value"}},
		{cube.with("UINT64</dtype><uom>bytes", "COMPLEX</dtype><uom>byte"), 72, []string{"not single numbers: `bytes_sent`"}},
	} {
		t.Run(c.want[0], func(t *testing.T) {
			in := openText(t, c.content)
			wantWarnings(t, in.Warnings, c.want...)
			check := timerCheck{T: t, Profile: in.Trials[0].Profile}
			check.within("seconds", check.total(0).Exclusive, c.total, 0)
		})
	}
}

func cubeDouble(value float64) string {
	return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)))
}

func TestCubeReadingAboveItsParentInflatesNoCaller(t *testing.T) {
	cube := specimen(fixture(t, "profiles/cube/plain/profile.cubex"))
	got := listTimers(openText(t, cube.with(cubeDouble(8), cubeDouble(100))).Trials[0].Profile)
	for _, want := range []string{"\nmain 0.0 x1 1/63 ", "/main/a/b 0.0 x3 0/12 ", "/main/a/b/c 0.0 x4 100/100 "} {
		if !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant %q", got, want)
		}
	}
}

func TestMissingFilesOfTAURunsAreWarnedOf(t *testing.T) {
	const one = "1 templated_functions_MULTI_TIME\n\"main\" 1 0 5 5 0\n0 aggregates\n"
	other := strings.Replace(one, "TIME", "CPU_TIME", 1)
	for want, run := range map[string]files{
		"only 2 of the ranks from 0 to 10": {"run/profile.0.0.0": one, "run/profile.10.0.0": one},
		"never got a rank":                 {"run/profile.0.0.0": one, "run/profile.-1.0.0": one},
		"lack 1 file":                      {"run/MULTI__TIME/profile.0.0.0": one, "run/MULTI__TIME/profile.1.0.0": one, "run/MULTI__CPU_TIME/profile.0.0.0": other},
	} {
		wantWarnings(t, mustOpen(t, run.fs(), "run").Warnings, want)
	}
}

func TestTAUProfileIsRefusedByItsCountOfTimers(t *testing.T) {
	const start = "999999999 templated_functions_MULTI_TIME\n\"main\" 1 0 5 5 0\n0 aggregates\n"
	opts := Options{Memory: 1 << 30}
	if _, err := openPaths(t, files{"in": start}.fs(), opts, "in"); err != nil {
		t.Errorf("a small file with a damaged count: %v", err)
	}
	_, err := openPaths(t, files{"in": start + strings.Repeat("\n", 32<<20)}.fs(), opts, "in")
	wantError(t, err, model.ProblemTooLarge, "needs more than the 1 GiB")
}

func TestBrokenTimerProfilesAreRefused(t *testing.T) {
	text, xml, ppk, ipm, cube := timerSpecimens(t)
	for _, c := range []struct {
		content string
		problem model.Problem
		want    string
	}{
		{text.before("_TIME"), model.ProblemDamaged, "ends in its first line"},
		{text.before(`"main`), model.ProblemDamaged, "ends before the last of its timers"},
		{xml.before("<event"), model.ProblemDamaged, "ends before `</profile_xml>`"},
		{ppk.before("Cells"), model.ProblemDamaged, "ends in the middle of its data"},
		{string(ppk[:13] + "\x03" + ppk[14:]), model.ProblemUnsupported, "needs version 3"},
		{string(ppk[:18] + "\x7f" + ppk[19:]), model.ProblemDamaged, "a list claims"},
		{ppk.with("main\x00\x00\x00\x01\x00", "main\x00\x00\x00\x01\x01"), model.ProblemDamaged, "a group that it does not list"},
		{ipm.before("</task>"), model.ProblemDamaged, "ends before `</ipm_job_profile>`"},
		{"##IPMv2.0.6####\n#\n# command : ./halo\n", model.ProblemUnsupported, "text banner"},
		{cube.before("</system>"), model.ProblemDamaged, "ends before `</cube>`"},
		{cube.with(`calleeId="5"`, `calleeId="9"`), model.ProblemDamaged, "region 9, which is not defined"},
		{cube.with(`location Id="0"`, `location Id="2"`), model.ProblemDamaged, "location 0 is not defined"},
		{cube.with("CUBEX.INDEX", "CUBEX.OTHER"), model.ProblemDamaged, "its index has no header"},
		{specimen(fixture(t, "profiles/cube/big-endian-packed-bad-checksums/profile.cubex")).before("anchor.xml"), model.ProblemDamaged, "lacks anchor.xml"},
	} {
		_, err := openPaths(t, files{"in": c.content}.fs(), Options{}, "in")
		wantError(t, err, c.problem, c.want)
	}
}

func TestOtherSpellingsOfTimerProfiles(t *testing.T) {
	text, xml, _, ipm, _ := timerSpecimens(t)
	for _, s := range []specimen{text, xml, ipm} {
		want := dumpProfiles(openText(t, string(s)))
		for name, content := range map[string]string{
			"CRLF": s.with("\n", "\r\n"), "CR": s.with("\n", "\r"), "byte-order mark": "\ufeff" + string(s), "blank lines": "\n" + s.with("\n", " \n\n"),
			"no last line end": strings.TrimSpace(string(s)), "NUL between documents": s.with("</profile_xml>\n", "</profile_xml>\n\x00"),
		} {
			if in := openText(t, content); dumpProfiles(in) != want || len(in.Warnings) > 0 {
				t.Errorf("%.20q with %s: got warnings %q and\n%s", s, name, in.Warnings, listWithEvents(in.Trials[0].Profile))
			}
		}
	}
}
