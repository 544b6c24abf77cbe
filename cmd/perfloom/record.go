package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/atomicfile"
	"github.com/perfloom/perfloom/cmd/internal/recorder"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

func newRecordCommand() *cobra.Command {
	var flags recordFlags
	var output, parameters string
	cmd := &cobra.Command{
		Use:   "record -o OUT.parquet|OUT.msgpack [flags] -- COMMAND...",
		Short: "Run a program and record its time, messages, counters, power or memory accesses",
		Long: wrap("Runs a program and writes one trial: a profile if it was built with \"perfloom cc --timers\", a memory trace with " +
			"\"perfloom cc --memory\", and otherwise its elapsed time. --mpi, --io, --counters and --power need no rebuild. " +
			"The program's output and exit status pass through, and the trial is written even if it crashes or you press Ctrl-C."),
		Example: indent(`perfloom record -o run.parquet -- ./solver input.txt
			perfloom record -o run.parquet --mpi --timeline -- mpirun -n 8 ./solver
			perfloom record -o run.parquet --counters PAPI_TOT_CYC,PAPI_TOT_INS --power --archive runs -- ./solver`),
		RunE: func(cmd *cobra.Command, command []string) error {
			if len(command) == 0 {
				return errors.New("record needs a program to run, as in: perfloom record -o trace.parquet -- ./a.out")
			}
			if err := checkRecordOutput(output, slices.Concat(command, flags.meters, []string{flags.plan})); err != nil {
				return err
			}
			if err := flags.prepare(cmd); err != nil {
				return err
			}
			if err := setParameters(flags.options.Meta, parameters); err != nil {
				return err
			}
			return flags.recordOnce(cmd, command, output)
		},
	}
	f := cmd.Flags()
	f.StringVarP(&output, "output", "o", "", "The `file` to write; its ending picks the format.")
	f.IntVar(&flags.options.Hardware.Threads, "threads", 0, "Run with `N` OpenMP threads in each process.")
	f.IntVar(&flags.options.Hardware.MHz, "freq", 0, "Set the processors to this frequency in `MHz`, and restore it afterwards.")
	f.StringVar(&parameters, "parameters", "", "Describe the run by a `list` such as 'size=100;variant=base'.")
	flags.register(cmd)
	flags.registerMemory(cmd)
	return cmd
}

// checkRecordOutput refuses, before a long run, whatever would keep its trial from being written.
func checkRecordOutput(output string, inputs []string) error {
	if _, err := nativeFormat(output); err != nil {
		return err
	}
	if err := refuseOverwritingInput(output, namedFiles(inputs)); err != nil {
		return err
	}
	writable := errors.New("writable")
	if err := atomicfile.Write(output, func(io.Writer) error { return writable }); !errors.Is(err, writable) {
		return err
	}
	return nil
}

func (f *recordFlags) recordOnce(cmd *cobra.Command, command []string, output string) error {
	recording, err := f.start(cmd, childCommand(cmd, command), f.options, output)
	if err != nil {
		return err
	}
	defer recording.Close()

	// A signal so far was meant for the program. Only a further one gives up the trial.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(cmd.Context()), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd.SetContext(ctx)
	trial, err := f.write(cmd, recording, output)
	if err != nil {
		return failAfter(cmd, recording.Exit, err)
	}
	summary, err := f.summary(ctx, recording, trial)
	if err != nil {
		return err
	}
	printMessage(cmd.ErrOrStderr(), "perfloom", "recorded "+summary+" in "+output)
	if recording.IsPlain && !f.options.MPI {
		printMessage(cmd.ErrOrStderr(), "perfloom", `to see inside the program, build it with "perfloom cc --timers" or "perfloom cc --memory", or add --mpi`)
	}
	for _, destination := range f.destinations() {
		if recording.Exit.Status != 0 {
			printMessage(cmd.ErrOrStderr(), "warning", fmt.Sprintf("the program %s, so the run was not archived. %s", recording.Exit, addLater(destination, output)))
		} else {
			err = errors.Join(err, deliver(cmd, destination, output))
		}
	}
	if err != nil {
		return err
	}
	return passOn(recording.Exit.Status)
}

// failAfter reports our own failure, and lets a failed program's status stand.
func failAfter(cmd *cobra.Command, exit recorder.Exit, err error) error {
	if exit.Status == 0 || errors.Is(err, context.Canceled) {
		return err
	}
	printMessage(cmd.ErrOrStderr(), "perfloom", err.Error())
	return passOn(exit.Status)
}

func (f *recordFlags) start(cmd *cobra.Command, child *exec.Cmd, options recorder.Options, output string) (*recorder.Recording, error) {
	options.Shared = filepath.Dir(output)
	options.Defaults = archive.Surroundings(cmd.Context())
	options.Notify = func(text string) { printMessage(cmd.ErrOrStderr(), "perfloom", text) }
	return recorder.Record(cmd.Context(), child, options)
}

func (f *recordFlags) write(cmd *cobra.Command, recording *recorder.Recording, output string) (*model.Trial, error) {
	data, err := recording.Data(cmd.Context())
	if err != nil {
		return nil, err
	}
	format, err := nativeFormat(output)
	if err != nil {
		return nil, err
	}
	trial, options := data.Trials[0], formats.WriteOptions{Format: format, Compression: f.compression}
	if err := writeNative(cmd, output, data, options); err != nil || !f.joinMeters(cmd, recording, trial, output) {
		return trial, err
	}
	return trial, writeNative(cmd, output, &model.Data{Trials: data.Trials}, options)
}

func (f *recordFlags) summary(ctx context.Context, recording *recorder.Recording, trial *model.Trial) (string, error) {
	elapsed := fmt.Sprintf("%.3f s", recording.Elapsed.Seconds())
	switch {
	case recording.IsPlain:
		return "the whole run, " + elapsed + ",", nil
	case trial.Profile != nil:
		return fmt.Sprintf("%s on %s, over %s,", words.Count(len(trial.Profile.Regions), "region"), words.Count(len(trial.Profile.Threads), "thread"), elapsed), nil
	}
	extent, err := trial.Accesses.Source.Extent(ctx)
	if f.options.Stack {
		return words.Count(extent.Count, "access"), err
	}
	return words.Count(extent.Count, "access") + ", not counting the stack,", err
}
