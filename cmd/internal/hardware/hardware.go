// Package hardware measures counters and power around a run, and sets its frequency and thread count.
//
// Counters by region are read by the timer runtime (counters.c and papi.c), from codes that are resolved here.
// Whatever belongs to a whole node is the job of one agent on it: this same executable, started under another
// name. It samples power, sets the frequency, and restores that when the last of its clients has gone. As a
// process of its own it outlives a crash of the program or of perfloom. [Start] starts this node's agent, and on
// other nodes the first measured process does (node.c).
package hardware

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

// Options say what to measure and set. The zero value does nothing.
type Options struct {
	Counters string // names with commas between them
	Power    bool
	Threads  int // for OpenMP; 0 leaves it to the plan
	MHz      int // for the whole run; 0 leaves it to the plan

	Plan         *Plan // may be nil
	SetFrequency bool  // follow the plan's frequencies, and not only its thread counts
}

// Check refuses options that no machine could follow.
func (o Options) Check() error {
	if o.MHz != 0 && (o.MHz < leastMHz || o.MHz > mostMHz) {
		return fmt.Errorf("a frequency must be from %d to %d MHz, not %d", leastMHz, mostMHz, o.MHz)
	}
	if o.Threads < 0 || o.Threads > mostThreads {
		return fmt.Errorf("a thread count must be from 1 to %d, not %d", mostThreads, o.Threads)
	}
	_, err := parseEvents(o.Counters)
	return err
}

// settled returns what holds outside the plan's regions, and in them.
func (o Options) settled() (whole Setting, regions []Setting) {
	if o.Plan != nil {
		whole, regions = o.Plan.Program, slices.Clone(o.Plan.Regions)
	}
	if !o.SetFrequency {
		whole.MHz = 0
		for i := range regions {
			regions[i].MHz = 0
		}
	}
	whole.Threads, whole.MHz = cmp.Or(o.Threads, whole.Threads), cmp.Or(o.MHz, whole.MHz)
	return whole, slices.DeleteFunc(regions, func(s Setting) bool { return s.Threads == 0 && s.MHz == 0 })
}

// What is kept in the spool's folder "hardware". The C files know some of these names too.
const (
	subfolder       = "hardware"
	ordersFile      = "orders.json"
	logEnding       = ".log"
	countingMark    = "counting"    // some process counts by region
	multiplexedMark = "multiplexed" // and its counters took turns
	offsetMark      = "offset "     // with the nanoseconds by which rank 0's clock is ahead, a space and the host
	regionMark      = "region-"     // with the position in the plan of a region that was met
)

// orders tell every agent what to do.
type orders struct {
	Sysfs string
	Power bool
	MHz   int   // outside regions; 0 for the machine's own setting
	Steps []int // every frequency that will be asked for
}

// A Session is the hardware's part in one run. Call Environment, Run and AddTo in that order, and always Close.
type Session struct {
	folder      string
	events      []event
	regions     []Setting
	environment []string
	warnings    []string
	hasAgents   bool
	stopAgent   func()

	elapsed time.Duration
	totals  []total // of the whole run, unless the program counted by region
}

// nodeLaunchers run their command on other nodes than this one, which may be a login node.
var nodeLaunchers = []string{"srun", "aprun", "jsrun"}

// Start prepares a run of command whose spool is the given absolute folder. If this node cannot be set to a
// frequency that was asked for, that is an error, since the run would pass for what it is not.
func Start(o Options, spool string, command []string) (*Session, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	s := &Session{folder: filepath.Join(spool, subfolder)}
	s.events, _ = parseEvents(o.Counters)
	whole, regions := o.settled()
	s.regions = regions
	if whole.Threads > 0 {
		s.setenv("OMP_NUM_THREADS", strconv.Itoa(whole.Threads))
	}
	if o.Plan != nil && !o.SetFrequency && len(stepsOf(o.Plan.Program, o.Plan.Regions)) > 0 {
		s.warn("The plan's frequencies were not set. Add --set-frequency to allow that.")
	}
	wanted := orders{Sysfs: cmp.Or(os.Getenv("PERFLOOM_SYSFS"), "/sys"), Power: o.Power, MHz: whole.MHz, Steps: stepsOf(whole, regions)}
	needsAgents := wanted.Power || len(wanted.Steps) > 0
	if !needsAgents && len(s.events) == 0 && len(regions) == 0 {
		return s, nil
	}
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return nil, err
	}
	s.setenv("PERFLOOM_COUNTERS", encodeEvents(s.events))
	s.setenv("PERFLOOM_PAPI", os.Getenv("PERFLOOM_PAPI")) // a launcher passes on only what is listed here
	s.setenv("PERFLOOM_PLAN", encodeRegions(regions))
	if !needsAgents {
		return s, nil
	}
	isElsewhere := len(command) > 0 && slices.Contains(nodeLaunchers, filepath.Base(command[0]))
	if err := s.startAgents(wanted, isElsewhere); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Session) startAgents(wanted orders, isElsewhere bool) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	if wanted.Sysfs, err = filepath.Abs(wanted.Sysfs); err != nil {
		return err
	}
	text, _ := json.Marshal(wanted) // plain fields cannot fail
	if err := os.WriteFile(filepath.Join(s.folder, ordersFile), text, 0o600); err != nil {
		return err
	}
	s.hasAgents = true
	socket := "perfloom-" + rand.Text()
	s.setenv("PERFLOOM_AGENT", executable)
	s.setenv("PERFLOOM_AGENT_SOCKET", socket)
	if isElsewhere {
		return nil
	}
	if s.stopAgent, err = startAgent(executable, socket, s.folder); err != nil {
		return fmt.Errorf("cannot start the process that reads power and sets the frequency: %w", err)
	}
	for _, node := range readLogs(s.folder) {
		if node.refusal != "" {
			s.Close()
			return errors.New("cannot set the frequency: " + node.refusal)
		}
	}
	return nil
}

func stepsOf(whole Setting, regions []Setting) []int {
	steps := []int{whole.MHz}
	for _, region := range regions {
		steps = append(steps, region.MHz)
	}
	slices.Sort(steps)
	return slices.DeleteFunc(slices.Compact(steps), func(mhz int) bool { return mhz == 0 })
}

func (s *Session) setenv(name, value string) {
	if value != "" {
		s.environment = append(s.environment, name+"="+value)
	}
}

func (s *Session) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func (s *Session) isMarked(mark string) bool {
	_, err := os.Stat(filepath.Join(s.folder, mark))
	return err == nil
}

// Environment returns the variables, as NAME=value, that every process of the run needs.
func (s *Session) Environment() []string { return s.environment }

// Run calls run, which must start the program from the calling goroutine and wait for its end. Then it closes the session.
func (s *Session) Run(run func()) {
	defer s.Close()
	started := time.Now()
	s.totals = countAround(s.events, run, func() bool { return s.isMarked(countingMark) })
	s.elapsed = time.Since(started)
}

// Close ends the sampling of this node and restores its frequency. It may be called again.
func (s *Session) Close() {
	if s.stopAgent != nil {
		s.stopAgent()
		s.stopAgent = nil
	}
}

// AddTo gives the trial each node's power and, if the program counted nothing by region, the counts of the whole
// run. A trial without a profile gets one. The warnings say what is missing, and how to get it.
func (s *Session) AddTo(trial *model.Trial) []model.Warning {
	s.addTotals(trial)
	s.addNodes(trial)
	var unmet []string
	for i, region := range s.regions {
		if !s.isMarked(regionMark + strconv.Itoa(i)) {
			unmet = append(unmet, region.Region)
		}
	}
	if unmet != nil {
		s.warn("The run never entered the plan's %s. Regions need a program built with \"perfloom cc --timers\", and the names that its profile shows.", words.Names(unmet...))
	}
	var warnings []model.Warning
	for _, text := range s.warnings {
		warnings = append(warnings, model.Warning{Text: text})
	}
	return warnings
}

// A grouping gathers names by what there is to say of them, so that it is said once.
type grouping struct {
	texts []string
	names map[string][]string
}

func (g *grouping) add(text, name string) {
	if g.names == nil {
		g.names = map[string][]string{}
	}
	if g.names[text] == nil {
		g.texts = append(g.texts, text)
	}
	if !slices.Contains(g.names[text], name) {
		g.names[text] = append(g.names[text], name)
	}
}
