package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/cmd/internal/recorder"
	"github.com/perfloom/perfloom/cmd/internal/sweep"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

// exitRunsFailed is the status of a sweep that went to its end without finishing every run.
const exitRunsFailed = 1

// A sweeper makes the runs of one sweep.
type sweeper struct {
	*sweepFlags
	cmd    *cobra.Command
	folder *sweep.Folder

	failures    []string
	unreachable map[string]error // by destination; a dead server is not waited for after every run
}

func (s *sweeper) say(format string, values ...any) {
	printMessage(s.cmd.ErrOrStderr(), "perfloom", fmt.Sprintf(format, values...))
}

func (s *sweeper) runAll(runs []sweep.Run) error {
	s.unreachable = map[string]error{}
	remaining := slices.DeleteFunc(slices.Clone(runs), s.folder.IsDone)
	done := len(runs) - len(remaining)
	if done > 0 {
		s.say("%s of %s are done already", words.Number(done), words.Count(len(runs), "run"))
	}
	for _, r := range runs {
		if s.folder.IsDone(r) {
			s.send(r)
		}
	}
	started := time.Now()
	for i, r := range remaining {
		left := ""
		if i > 0 {
			left = fmt.Sprintf(" (about %v left)", (time.Since(started) / time.Duration(i) * time.Duration(len(remaining)-i)).Round(time.Second))
		}
		s.say("run %s of %s: %s%s", words.Number(len(runs)-len(remaining)+i+1), words.Number(len(runs)), r.Label, left)
		err := s.runOne(r)
		if err == nil {
			done++
			s.send(r)
		}
		if interrupted := s.cmd.Context().Err(); interrupted != nil {
			s.say("%s of %s are done; the same command resumes", words.Number(done), words.Count(len(runs), "run"))
			return interrupted
		}
		if err != nil {
			s.say("failed: %v", err)
			s.failures = append(s.failures, fmt.Sprintf("%s: %v", r.Label, err))
		}
	}
	return s.conclude(done, len(runs))
}

func (s *sweeper) runOne(r sweep.Run) error {
	log, err := os.Create(s.folder.Log(r))
	if err != nil {
		return err
	}
	defer log.Close()
	child := exec.Command(r.Command[0], r.Command[1:]...)
	child.Stdout, child.Stderr = log, log
	recording, err := s.start(s.cmd, child, s.optionsOf(r), s.folder.Draft(r))
	if err != nil {
		return err
	}
	defer recording.Close()
	if err := s.cmd.Context().Err(); err != nil { // a program that stops cleanly on a signal has not done its work either
		return err
	}
	_, err = s.write(s.cmd, recording, s.folder.Draft(r))
	if recording.Exit.Status != 0 {
		return fmt.Errorf("the program %s; its output is in %s", recording.Exit, log.Name())
	} else if err != nil {
		return err
	}
	return s.folder.Finish(r)
}

func (f *sweepFlags) optionsOf(r sweep.Run) recorder.Options {
	options := f.options
	options.Meta = maps.Clone(options.Meta)
	for name, value := range r.Values {
		options.Meta[model.ParameterPrefix+name] = value
	}
	options.Hardware.Threads, _ = strconv.Atoi(r.Values[sweep.Threads]) // 0 if there is no such axis
	options.Hardware.MHz, _ = strconv.Atoi(r.Values[sweep.Frequency])
	return options
}

func (s *sweeper) send(r sweep.Run) {
	for _, destination := range s.destinations() {
		if s.unreachable[destination] != nil {
			continue
		}
		label := archiveclient.Label(destination)
		if err := s.folder.SendOnce(r, label, func() error { return addFile(s.cmd, destination, s.folder.Trial(r)) }); err != nil {
			s.unreachable[destination] = fmt.Errorf("not every run was added to %s: %w", label, err)
			s.say("%v", s.unreachable[destination])
		}
	}
}

func (s *sweeper) conclude(done, all int) error {
	s.say("%s of %s are in %s", words.Number(done), words.Count(all, "run"), s.output)
	if len(s.failures) > 0 {
		s.say("%s failed, which the same command tries again:\n%s", words.Count(len(s.failures), "run"), strings.Join(s.failures, "\n"))
	}
	for _, destination := range s.destinations() {
		if err := s.unreachable[destination]; err != nil {
			return fmt.Errorf("%w\nThe runs are safe, and the same command sends the rest", err)
		}
	}
	if len(s.failures) > 0 {
		return passOn(exitRunsFailed)
	}
	s.say("next: %s", words.Shell("perfloom", "report", s.output))
	return nil
}
