package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/cmd/internal/hardware"
	"github.com/perfloom/perfloom/cmd/internal/recorder"
	"github.com/perfloom/perfloom/cmd/internal/sweep"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

// recordFlags are what record and sweep have in common.
type recordFlags struct {
	options              recorder.Options
	compression, maxSize string
	archive, upload      string
	meters               []string
	plan, powerClock     string
	described            metadataFlags
}

func (r *recordFlags) register(cmd *cobra.Command) {
	f, o := cmd.Flags(), &r.options
	o.MemoryOptions = recorder.MemoryOptions{Sample: 1, Burst: 100_000}
	f.BoolVar(&o.MPI, "mpi", false, "Time MPI and file I/O calls by size and partner. The program is not rebuilt.")
	f.StringVar(&o.MPICC, "mpicc", "", "The `compiler` wrapper of the program's MPI (default found from the launcher).")
	f.BoolVar(&o.IO, "io", false, "Time file I/O calls by size, in a program without MPI.")
	f.BoolVar(&o.Timeline, "timeline", false, "Keep every call with its time, as well as the profile.")
	f.BoolVar(&o.NoThrottle, "no-throttle", false, "Go on timing tiny functions, so that their counts are exact.")
	f.StringVar(&o.Hardware.Counters, "counters", "", "Count a `list` of events, such as PAPI_TOT_CYC,PAPI_TOT_INS,page-faults.")
	f.BoolVar(&o.Hardware.Power, "power", false, "Read each node's energy counters and power sensors.")
	f.StringArrayVar(&r.meters, "meter", nil, "Join the readings that an outside meter writes to this `log`, by time. It may be repeated.")
	f.StringVar(&r.powerClock, "power-clock", "", "Place the meter's log in time by a `list` of: a zone such as UTC+2, a shift such as -1.5s, start, day-first.")
	f.StringVar(&r.plan, "plan", "", "Set threads and frequency for each region from a `file` that \"advise --format plan\" wrote.")
	f.BoolVar(&o.Hardware.SetFrequency, "set-frequency", false, "Follow the plan's frequencies too, and not only its thread counts.")
	f.StringVar(&r.archive, "archive", "", "Also add each run that succeeds to the archive in this `folder`.")
	f.StringVar(&r.upload, "upload", "", "Also send it to the \"perfloom serve --archive\" at this `URL`, with the token in "+archiveclient.TokenVariable+".")
	r.described.register(cmd)
	for _, flag := range namedMetadata {
		help, _, _ := strings.Cut(flag.help, " (default the data's") // there is no data yet
		f.Lookup(flag.name).Usage = strings.TrimSuffix(help, ".") + "."
		listUnder(cmd, "Describing the run", flag.name)
	}
	f.Lookup("date").Hidden = true // a run's own is better, and places power logs
	f.BoolVar(&o.Anonymous, "anonymous", false, "Leave out the user, hosts, commit, flags, command line and the folders of source files.")
	f.StringVar(&o.Spool, "spool", "", "The `folder` for temporary data (default beside the output with a launcher, which all nodes must see; else TMPDIR).")
	f.StringVar(&r.maxSize, "max-size", "2GiB", "Stop a memory trace, or one process's timeline, at this `size` of temporary data; the program runs on.")
	f.StringVar(&r.compression, "compression", "snappy", "The `codec`: snappy, zstd (smaller, slower) or none.")
	listUnder(cmd, "Counters, power and frequency", "counters", "power", "meter", "power-clock", "plan", "set-frequency")
	listUnder(cmd, "Describing the run", "tag", "set", "anonymous")
	listUnder(cmd, "Storage", "archive", "upload", "spool", "max-size", "compression")
	f.SortFlags = false
	f.SetInterspersed(false)
	offerChoices(cmd, "compression", codecs)
}

func (r *recordFlags) registerMemory(cmd *cobra.Command) {
	f, o := cmd.Flags(), &r.options
	f.Int64Var(&o.Sample, "sample", o.Sample, "Keep one burst of memory accesses in `N`.")
	f.Int64Var(&o.Burst, "burst", o.Burst, "With --sample, a burst is `N` consecutive accesses of a thread.")
	f.BoolVar(&o.Stack, "stack", false, "Record accesses to the stack too, for programs whose arrays are local variables.")
	listUnder(cmd, "Memory traces", "sample", "burst", "stack")
}

// prepare checks the flags and completes the options, so that a mistake shows before a long run.
func (r *recordFlags) prepare(cmd *cobra.Command) (err error) {
	const smallestSize, largestCount = 1 << 20, 1_000_000_000
	r.options.MaxSize = bytesIn(r.maxSize)
	switch o := r.options; {
	case o.MaxSize < smallestSize:
		return fmt.Errorf("--max-size must be a size of at least 1MiB, such as 500MiB or 8GiB, not %q", r.maxSize)
	case min(o.Sample, o.Burst) < 1 || max(o.Sample, o.Burst) > largestCount:
		return fmt.Errorf("--sample and --burst must be from 1 to %s", words.Number(largestCount))
	case o.Hardware.SetFrequency && r.plan == "" && !cmd.Flags().Changed("freq"):
		return errors.New("--set-frequency is for the frequencies in a --plan; --freq sets one for the whole run")
	case !slices.Contains(codecs, r.compression):
		return fmt.Errorf("--compression must be snappy, zstd or none, not %q", r.compression)
	case r.upload != "" && !archiveclient.IsURL(r.upload):
		return fmt.Errorf("--upload needs a server's address, such as http://host:8080, not %q; --archive takes a folder", r.upload)
	case r.powerClock != "" && len(r.meters) == 0:
		return errors.New("--power-clock is for the log that --meter names")
	}
	if r.plan != "" {
		if r.options.Hardware.Plan, err = hardware.ReadPlan(r.plan); err != nil {
			return err
		}
	}
	if r.options.Meta, err = r.described.given(cmd); err != nil {
		return err
	}
	return r.options.Hardware.Check()
}

func setParameters(meta model.Metadata, list string) error {
	axes, err := sweep.ParseParameters(list)
	for _, axis := range axes {
		if len(axis.Values) > 1 {
			return fmt.Errorf("--parameters gives %s several values, and record makes one run; sweep runs them all", axis.Name)
		}
		meta[model.ParameterPrefix+axis.Name] = axis.Values[0]
	}
	return err
}

var sizeSpelling = regexp.MustCompile(`^\s*([\d.]+)\s*(?:([kmgt])i?)?b?\s*$`)

// bytesIn reads a size as the analyses' options do, with binary prefixes. It returns 0 for anything else.
func bytesIn(size string) int64 {
	parts := sizeSpelling.FindStringSubmatch(strings.ToLower(size))
	if parts == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(parts[1], 64)
	unit := map[string]float64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}[parts[2]]
	return int64(min(number*unit, 1<<60))
}
