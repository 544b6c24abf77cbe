package messages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/stats"
	"github.com/perfloom/perfloom/core/report"
)

// Shares of the whole run's time.
const (
	leastProblem = 0.10
	leastInsight = 0.01
)

const (
	ofRun      = "of all time"
	howToTime  = "Record with IPM and IPM_LOG=full, or with a TAU built with -PROFILEPARAM and TAU_TRACK_MESSAGE=1."
	howToCount = "For I/O, run under tau_exec -io."
)

func (s *study) findings() []report.Finding {
	if len(s.entries) == 0 {
		return []report.Finding{{
			Kind: report.Note, Text: "No size was recorded for any MPI or I/O call.", Next: howToTime + " " + howToCount, Evidence: "coverage",
		}}
	}
	findings := s.limit()
	for _, k := range kinds {
		findings = append(findings, s.dominantSizes(k)...)
	}
	return slices.Concat(findings, s.whatIf(), s.coverage())
}

func binRange(bin int64) string {
	if bin <= 1 {
		return measure.Size(bin).String()
	}
	return fmt.Sprintf("%s to under %s", measure.Size(bin), measure.Size(min(bin, 1<<61)*2))
}

// sizesIn names a bin by its size, if it holds only one.
func (s *study) sizesIn(k kind, bin int64) string {
	var only *entry
	for _, e := range s.entries {
		if e.kind == k && e.bin() == bin {
			if only != nil && only.size != e.size {
				return binRange(bin)
			}
			only = e
		}
	}
	if only.sizeIs != exactSize {
		return "about " + measure.Size(only.size).String()
	}
	return measure.Size(only.size).String()
}

func (s *study) dominantSizes(k kind) []report.Finding {
	bars := barsOf(s.entries, k)
	if bars == nil {
		return nil
	}
	all := sumOf(bars)
	top := func(by func(bar) float64) bar {
		return slices.MaxFunc(bars, func(a, b bar) int { return cmp.Compare(by(a), by(b)) })
	}
	finding := report.Finding{Kind: report.Note, Evidence: "bins-chart"}
	noun, subject := "message", "Messages"
	switch k {
	case kindIO:
		noun, subject, finding.Evidence = "I/O call", "Reads and writes", "io-bins-chart"
	case kindOther:
		noun, subject = "other call", "Other calls"
	}
	if !slices.ContainsFunc(s.entries, func(e *entry) bool { return e.kind == k && e.role != collective }) {
		noun = "collective call"
	}
	var sentences []string
	if all.seconds > 0 {
		b := top(func(b bar) float64 { return b.seconds })
		first := s.entries[slices.IndexFunc(s.entries, func(e *entry) bool { return e.kind == k && e.bin() == b.bin })]
		sentences = append(sentences, fmt.Sprintf("%s of %s take the most time: %s, or %s of the %s time whose size is known, led by %s.",
			subject, s.sizesIn(k, b.bin), measure.Seconds(b.seconds), measure.Percent(b.seconds/all.seconds), k, measure.Name(first.name)))
		if finding.Effect, finding.Measure = b.seconds/s.runTime, ofRun; all.seconds >= leastInsight*s.runTime {
			finding.Kind = report.Insight
		}
	}
	if all.moved > 0 {
		text := fmt.Sprintf("Sizes are recorded for %s, of %s in all", measure.Plural(whole(all.messages), noun), measure.Size(whole(all.moved)))
		// An event's mean says nothing of which sizes are common.
		if slices.ContainsFunc(s.entries, func(e *entry) bool { return e.kind == k && isEventMean(e) }) {
			text += fmt.Sprintf(" and %s on average.", measure.Size(whole(all.moved/all.messages)))
		} else {
			commonest, heaviest := top(func(b bar) float64 { return b.messages }), top(func(b bar) float64 { return b.moved })
			text += fmt.Sprintf(": %s of them are of %s, and %s of the bytes are in those of %s.",
				measure.Percent(commonest.messages/all.messages), s.sizesIn(k, commonest.bin), measure.Percent(heaviest.moved/all.moved), s.sizesIn(k, heaviest.bin))
		}
		sentences = append(sentences, text)
	}
	if finding.Text = strings.Join(sentences, " "); sentences == nil {
		return nil
	}
	return []report.Finding{finding}
}

func (s *study) limit() []report.Finding {
	total := s.split.total()
	if total == 0 {
		return nil
	}
	finding := report.Finding{Kind: report.Note, Basis: report.Estimated, Evidence: "fit"}
	var stake float64
	var cause string
	switch s.split.verdict() {
	case latencyBound:
		stake, cause = s.split.latency, "the fixed cost of each call"
		finding.Next = "Send fewer, larger messages: pack those that go to one rank, and combine small collective calls."
	case bandwidthBound:
		stake, cause = s.split.transfer, "moving the bytes"
		finding.Next = "Send fewer bytes, overlap the transfers with computation, or put ranks that exchange the most on one node."
	case mostlyWaiting:
		stake, cause = s.split.waiting, "beyond what such calls need"
		finding.Next = "Look for uneven work before these calls, and for ranks that share a core or have slower links."
	default:
		finding.Text = fmt.Sprintf("The data cannot say whether latency or bandwidth limits communication. A fit needs a call with at least %d sizes "+
			"that span a factor of %d and whose times follow a line.", leastSizes, leastSpan)
		if s.split.waiting >= leastInsight*total {
			finding.Text += fmt.Sprintf(" At least %s of the MPI time whose size was timed looks like waiting.", measure.Percent(s.split.waiting/total))
		}
		return []report.Finding{finding}
	}
	finding.Effect, finding.Measure = stake/s.runTime, ofRun
	finding.Cost = costs.TimeStake(finding.Effect, s.lasting, costs.Communication)
	if finding.Cost.Basis = finding.Basis; s.split.verdict() == mostlyWaiting {
		finding.Cost.Loss = costs.Waiting
	}
	finding.Text = fmt.Sprintf("Communication is %s: %s of the MPI time whose size was timed is %s. That is %s, or %s %s.",
		s.split.verdict(), measure.Percent(stake/total), cause, measure.Seconds(stake), measure.Percent(finding.Effect), ofRun)
	switch {
	case finding.Effect >= leastProblem:
		finding.Kind = report.Problem
	case finding.Effect >= leastInsight:
		finding.Kind = report.Insight
	default:
		finding.Next = ""
	}
	return []report.Finding{finding}
}

func (s *study) whatIf() []report.Finding {
	fitted := s.split.latency + s.split.transfer
	if fitted == 0 && len(s.trials) > 1 && s.split.total() > 0 {
		return []report.Finding{{Kind: report.Note, Evidence: "fit", Text: "No call could be fitted in any trial, so there is no estimate of what a faster network would save."}}
	}
	if fitted == 0 {
		return nil
	}
	byLatency, byBandwidth := s.split.savings()
	finding := report.Finding{
		Kind: report.Note, Basis: report.Estimated, Evidence: "fit", Effect: max(byLatency, byBandwidth) / s.runTime, Measure: ofRun,
		Text: fmt.Sprintf("Half the latency would save %s (%s %s), and twice the bandwidth %s (%s). This counts only the calls that could be fitted, and no change in waiting.",
			measure.Seconds(byLatency), measure.Percent(byLatency/s.runTime), ofRun, measure.Seconds(byBandwidth), measure.Percent(byBandwidth/s.runTime)),
	}
	if len(s.trials) > 1 {
		finding.Kind, finding.Evidence = report.Insight, "trials"
	}
	return []report.Finding{finding}
}

func (s *study) coverage() (findings []report.Finding) {
	if all := timeIn(s.trials, isMPI); all > 0 {
		sized := stats.OrZero(sumOf(barsOf(s.entries, kindMPI)).seconds)
		empty := timeIn(s.trials, func(c call) bool { return isMPI(c) && c.role == noData })
		finding := report.Finding{Kind: report.Note, Evidence: "coverage", Effect: knownShare(sized, all), Measure: "of MPI time"}
		finding.Text = fmt.Sprintf("The size is known for %s of the %s in MPI.", measure.Percent(finding.Effect), measure.Seconds(all))
		if empty > 0 {
			finding.Text += fmt.Sprintf(" Calls that carry no data, such as start-up and barriers, take %s.", measure.Percent(empty/all))
		}
		if sized == 0 {
			finding.Text = fmt.Sprintf("None of the %s in MPI was timed by size, so latency and bandwidth cannot be estimated.", measure.Seconds(all))
			finding.Next, finding.Measure = howToTime, ""
		}
		findings = append(findings, finding)
	}
	var unsized int
	for _, w := range s.trials {
		if len(w.entries) == 0 {
			unsized++
		}
	}
	if unsized > 0 {
		findings = append(findings, report.Finding{
			Kind: report.Note, Evidence: "trials", Text: fmt.Sprintf("The histogram leaves out %d of the %d trials, for lack of sizes.", unsized, len(s.trials)),
		})
	}
	return findings
}
