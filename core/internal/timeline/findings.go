package timeline

import (
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/waits"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

const (
	worthFixing    = 0.02 // of the time of all threads
	worthNaming    = 0.05 // of the waiting
	goodEfficiency = 0.8  // POP's threshold
	ofThreadTime   = "of all threads' time"
)

func (s *study) findings() []report.Finding {
	findings := s.doubt()
	shown, hasCall := 0, false // the advice for all slow MPI calls is the same, so one of them is enough
	for i, cause := range s.causes {
		if shown == 3 || i > 0 && (s.waited < worthFixing*s.threadTime() || cause.time < worthNaming*s.waited) {
			break
		}
		if isCall := s.isMPI(cause.region); !isCall || !hasCall {
			findings, shown, hasCall = append(findings, s.causeFinding(cause)), shown+1, hasCall || isCall
		}
	}
	return slices.Concat(findings, s.stateFinding(), s.efficiencyFinding(), s.pathFinding())
}

func (s *study) isMPI(region int32) bool {
	return region != model.None && costs.IsMPI(s.timeline.Regions[region])
}

func (s *study) causeFinding(cause *regionTime) report.Finding {
	top, region := cause.charges[0], s.regionWords(cause.region)
	late := s.trackWords(top.Track)
	f := report.Finding{Kind: report.Problem, Effect: cause.time / s.threadTime(), Measure: ofThreadTime, Evidence: "causes"}
	if f.Effect < worthFixing/20 {
		f.Kind = report.Note
	} else if f.Effect < worthFixing {
		f.Kind = report.Insight
	}
	isOneRank := top.Time >= 0.8*cause.time
	if isOneRank {
		f.Effect = top.Time / s.threadTime()
		f.Text = fmt.Sprintf("Time in %s on %s makes others wait for %s, %s of all waiting.", region, late, duration(top.Time), measure.Percent(top.Time/s.waited))
	} else {
		f.Text = fmt.Sprintf("Uneven time in %s causes %s of waiting, %s of the total. Of the %s that are late there at times, %s causes the most: %s.",
			region, duration(cause.time), measure.Percent(cause.time/s.waited), measure.Plural(len(cause.charges), "thread"), late, duration(top.Time))
	}
	f.Cost = s.stake(f.Effect, costs.Waiting)
	if isOneRank && top.Indirect >= 0.1*top.Time {
		f.Text += fmt.Sprintf(" Of that, %s is passed on through ranks that it held up.", duration(top.Indirect))
	}
	switch {
	case s.timeline.Tracks[top.Track].Kind == model.DeviceTrack:
		f.Cost = s.stake(cause.time/s.threadTime(), "")
		f.Text = fmt.Sprintf("The host waits %s for %s on a device, %s of all waiting.", duration(cause.time), region, measure.Percent(cause.time/s.waited))
		f.Next = "Speed up that work on the device, or give the host something to do before it synchronises."
	case cause.region == model.None && s.lateStart(top.Track)*float64(len(s.account.Threads)) > top.Time/2:
		f.Text += " Its trace starts " + duration(s.lateStart(top.Track)) + " after the first."
		f.Next = "If that is only start-up, leave it out with --from."
	case cause.region == model.None:
		f.Next = "Instrument more of the program, to see what " + late + " does between the recorded calls."
	case s.isMPI(cause.region) && s.Health.LoneSends+s.Health.LoneReceives > 0:
		f.Next = "This may itself be waiting, for messages that the trace does not match. Record with a tool that completes non-blocking calls, such as Score-P or TAU."
	case s.isMPI(cause.region):
		f.Next = "The call is slow even after its partner has arrived. Check that each rank has a core of its own, and the sizes with the messages command."
	case isOneRank:
		f.Next = fmt.Sprintf("Move some of the work in %s from %s to the others. If they have the same work, check its node and core.", region, late)
	default:
		f.Next = "Share the work in " + region + " more evenly. If the late rank changes from step to step, synchronise less often or look for system noise."
	}
	return f
}

// stake returns the cost of a share of all threads' time.
func (s *study) stake(share float64, loss string) report.Cost {
	return costs.TimeStake(share, seconds(s.scope.To-s.scope.From), loss)
}

// lateStart returns how much of the selection passes before a track's first span.
func (s *study) lateStart(track int32) float64 {
	if starts := s.timeline.Tracks[track].Start; len(starts) > 0 {
		return float64(starts[0] + s.Offsets[track] - s.scope.From)
	}
	return 0
}

var stateAdvice = [waits.Kinds]struct{ what, next string }{
	waits.LateSender:   {"for messages that have not been sent yet", "Send earlier, or post the receive with MPI_Irecv and compute before waiting for it."},
	waits.LateReceiver: {"for receives that have not been posted yet", "Post the receives earlier with MPI_Irecv, or send with MPI_Isend."},
	waits.AtBarrier:    {"for the last to reach a barrier", "Remove barriers that the result does not need, and even out the work before the others."},
	waits.AtCollective: {"for the last to reach a collective", "Even out the work before it, or overlap it with work by using the non-blocking form."},
	waits.ForDevice:    {"for a device", "Synchronise less often, so that host and device work at the same time."},
}

func (s *study) stateFinding() []report.Finding {
	if s.waited == 0 {
		return []report.Finding{{Kind: report.Note, Text: "No waits for messages, collectives, OpenMP barriers or devices were found.", Evidence: "health"}}
	}
	top, share := s.states[0], s.waited/s.threadTime()
	f := report.Finding{
		Kind: report.Insight, Effect: share, Measure: ofThreadTime, Evidence: "waits",
		Text: fmt.Sprintf("Waiting takes %s, %s of all threads' time. The largest part, %s, is in %s, %s.",
			duration(s.waited), measure.Percent(share), duration(top.time), s.regionWords(top.region), stateAdvice[top.kind].what),
	}
	if share >= worthFixing {
		f.Next = stateAdvice[top.kind].next
	}
	return []report.Finding{f}
}

func (s *study) efficiencyFinding() []report.Finding {
	e, known := s.efficiency()
	if !known {
		return nil
	}
	f := report.Finding{Kind: report.Insight, Evidence: "efficiency", Text: fmt.Sprintf(
		"Parallel efficiency is %s: load balance is %s, and communication efficiency %s.",
		measure.Percent(e.parallel), measure.Percent(e.balance), measure.Percent(e.communication))}
	switch {
	case e.parallel >= goodEfficiency:
	case e.balance < e.communication:
		f.Next = "Balance the load first: some threads have more work than others over the whole run."
	default:
		f.Next = "Look at communication first: even the busiest thread spends " + measure.Percent(1-e.communication) + " of the time communicating or waiting."
	}
	return []report.Finding{f}
}

func (s *study) pathFinding() []report.Finding {
	if len(s.path) == 0 {
		return nil
	}
	// Starting and stopping MPI can fill a short trace, and the user cannot change them.
	top := s.path[max(0, slices.IndexFunc(s.path, func(r *regionTime) bool {
		return r.region == model.None || !costs.NamesMPISetup(s.timeline.Regions[r.region].Name)
	}))]
	f := report.Finding{
		Kind: report.Insight, Effect: top.time / s.pathLength, Measure: "of the critical path", Evidence: "critical_path",
		Text: fmt.Sprintf("The critical path spends %s of its %s in %s", duration(top.time), duration(s.pathLength), s.regionWords(top.region)),
		Next: "Only work on the critical path shortens the run, so start with its largest regions.",
	}
	if len(s.ranks) > 1 && top.charges[0].Time > top.time/2 {
		f.Text += ", mostly on " + s.trackWords(top.charges[0].Track)
	}
	f.Text += "."
	if work := s.account.Work[top.region]; len(s.account.Threads) > 1 && !s.isMPI(top.region) && work > 0 && top.time-work >= worthFixing*s.pathLength {
		f.Text += " Spread evenly, it would take " + duration(top.time-work) + " less, which is about the most that balancing it can save."
	}
	return []report.Finding{f}
}
