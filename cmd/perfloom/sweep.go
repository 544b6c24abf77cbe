package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/cmd/internal/atomicfile"
	"github.com/perfloom/perfloom/cmd/internal/recorder"
	"github.com/perfloom/perfloom/cmd/internal/sweep"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/report"
)

type sweepFlags struct {
	recordFlags
	output, parameters, slurm string
	repeats                   int
	dryRun                    bool
}

var sweptCounts = []struct{ flag, axis, help string }{
	{"ranks", sweep.Ranks, "The `counts` of MPI ranks, such as 1,2,4 or 1:64:x2. They go to {ranks}, or else to the launcher as -n."},
	{"threads", sweep.Threads, "The `counts` of OpenMP threads, such as 1,2,4 or 1:8. {threads} has them too."},
	{"freq", sweep.Frequency, "The processor frequencies in `MHz`, such as 1200:2400:200."},
}

func newSweepCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep -o DIR [flags] -- COMMAND...",
		Short: "Record a program over a grid of threads, ranks, frequencies and parameters",
		Long: wrap("Records every combination, and then all of them again for each repeat. {name} in the command stands for a parameter's value. " +
			"The same command resumes an interrupted sweep and tries failed runs again. DIR is an input for scaling, model and advise."),
		Example: indent(`perfloom sweep -o strong --threads 1:16:x2 --repeats 5 -- ./solver
			perfloom sweep -o grid --mpi --ranks 2,4,8 --parameters 'size=100,200' -- mpirun -n {ranks} ./solver {size}
			perfloom sweep -o grid --ranks 32:512:x2 --slurm job.sh -- srun ./solver`),
		RunE: flags.run,
	}
	f := cmd.Flags()
	f.StringVarP(&flags.output, "output", "o", "", "The `folder` that gets a trial for each run.")
	for _, count := range sweptCounts {
		f.String(count.flag, "", count.help)
	}
	f.StringVar(&flags.parameters, "parameters", "", "Further axes, as a `list` such as 'size=100,200;variant=base,tiled'.")
	f.IntVar(&flags.repeats, "repeats", 3, "Run the grid `N` times.")
	f.BoolVar(&flags.dryRun, "dry-run", false, "Print the runs, and start none.")
	f.StringVar(&flags.slurm, "slurm", "", "Write the sweep as a Slurm job script to this `file`, and start nothing.")
	flags.register(cmd)
	return cmd
}

func (f *sweepFlags) run(cmd *cobra.Command, command []string) error {
	if len(command) == 0 || f.output == "" {
		return errors.New("sweep needs a folder and a program, as in: perfloom sweep -o runs --threads 1,2,4 -- ./a.out")
	}
	if err := f.prepare(cmd); err != nil {
		return err
	}
	grid, err := f.grid(cmd, command)
	if err != nil {
		return err
	}
	runs, err := grid.Runs()
	if err != nil {
		return err
	}
	for _, r := range runs[:len(runs)/grid.Repeats] {
		if err := f.optionsOf(r).Hardware.Check(); err != nil {
			return err
		}
	}
	switch {
	case f.dryRun:
		for _, r := range runs {
			fmt.Fprintln(cmd.OutOrStdout(), report.Printable(r.Label+": "+words.Shell(r.Command...)))
		}
		return nil
	case f.slurm != "":
		return f.writeJob(cmd, grid, command, len(runs))
	}
	shapesTrials := func(name string) bool {
		return slices.Contains([]string{"mpi", "io", "timeline", "no-throttle", "counters", "power", "plan", "set-frequency"}, name)
	}
	folder, err := sweep.Open(f.output, grid, givenFlags(cmd, shapesTrials))
	if err != nil {
		return err
	}
	return (&sweeper{sweepFlags: f, cmd: cmd, folder: folder}).runAll(runs)
}

func (f *sweepFlags) grid(cmd *cobra.Command, command []string) (sweep.Grid, error) {
	grid := sweep.Grid{Repeats: f.repeats, Command: command}
	free, err := sweep.ParseParameters(f.parameters)
	if err != nil {
		return grid, err
	}
	for _, count := range sweptCounts {
		if slices.ContainsFunc(free, func(a sweep.Axis) bool { return a.Name == count.axis }) {
			return grid, fmt.Errorf("give the values of %s with --%s, not --parameters", count.axis, count.flag)
		}
		if given := cmd.Flag(count.flag); given.Changed {
			values, err := sweep.ParseCounts(given.Value.String())
			if err != nil {
				return grid, fmt.Errorf("--%s: %w", count.flag, err)
			}
			grid.Axes = append(grid.Axes, sweep.Axis{Name: count.axis, Values: values})
		}
	}
	grid.Axes = append(grid.Axes, free...)
	if cmd.Flag("ranks").Changed && !grid.Uses(sweep.Ranks) {
		grid.Command, err = recorder.WithRanks(command, "{"+sweep.Ranks+"}")
	}
	return grid, err
}

// givenFlags returns the chosen flags as arguments, in order of name, with no token in any address.
func givenFlags(cmd *cobra.Command, chosen func(name string) bool) (args []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if repeated, ok := flag.Value.(pflag.SliceValue); ok {
			values = repeated.GetSlice()
		} else if flag.Name == "upload" || flag.Name == "archive" {
			values[0] = archiveclient.Label(values[0])
		}
		for _, value := range values {
			if chosen(flag.Name) {
				args = append(args, "--"+flag.Name+"="+value)
			}
		}
	})
	name := func(word string) string { name, _, _ := strings.Cut(word, "="); return name }
	slices.SortStableFunc(args, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	return args
}

func (f *sweepFlags) writeJob(cmd *cobra.Command, grid sweep.Grid, command []string, runs int) error {
	if err := refuseOverwritingInput(f.slurm, namedFiles(command)); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	flags := givenFlags(cmd, func(name string) bool { return name != "slurm" })
	script := grid.SlurmScript(folder, slices.Concat([]string{self, "sweep"}, flags, []string{"--"}, command))
	if err := atomicfile.WriteBytes(f.slurm, []byte(script)); err != nil {
		return err
	}
	printMessage(cmd.ErrOrStderr(), "perfloom", fmt.Sprintf("wrote a job of %s. Submit it with: %s", words.Count(runs, "run"), words.Shell("sbatch", f.slurm)))
	return nil
}
