package recorder

import (
	"cmp"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
)

const (
	metaExecutable = "executable.path"
	metaFlags      = "executable.flags"
)

// describe completes the trial's metadata.
func (r *Recording) describe(trial *model.Trial) {
	meta, o := trial.Meta, r.options
	fill := func(key, value string) { meta[key] = cmp.Or(meta[key], value) }
	fill(metaExecutable, programOf(r.command))
	if absolute, err := filepath.Abs(meta[metaExecutable]); err == nil {
		meta[metaExecutable] = absolute
	}
	fill(model.MetaApplication, filepath.Base(meta[metaExecutable]))
	compiler, flags := buildOf(meta[metaExecutable])
	fill(model.MetaCompiler, compiler)
	fill(metaFlags, flags)
	meta[model.MetaDate] = r.Started.UTC().Format(time.RFC3339)
	meta["run.starting_timestamp"] = strconv.FormatInt(r.Started.UnixMicro(), 10) // places a power log
	meta["run.elapsed_seconds"] = strconv.FormatFloat(r.Elapsed.Seconds(), 'f', 6, 64)
	meta["run.exit_status"] = strconv.Itoa(r.Exit.Status)
	meta["run.command"] = words.Shell(r.command...)
	meta["run.user"] = userName()
	fill("run.job", os.Getenv("SLURM_JOB_ID"))
	for key, value := range o.Defaults {
		fill(key, value)
	}
	for name, value := range map[string]int{"threads": o.Hardware.Threads, "freq_mhz": o.Hardware.MHz} {
		if value > 0 {
			meta[model.ParameterPrefix+name] = strconv.Itoa(value)
		}
	}
	if r.IsPlain {
		fill(model.ParameterPrefix+"ranks", ranksAskedFor(r.command))
		if threads, err := strconv.Atoi(os.Getenv("OMP_NUM_THREADS")); err == nil && threads > 0 && o.Hardware.Plan == nil {
			fill(model.ParameterPrefix+"threads", strconv.Itoa(threads))
		}
	}
	if o.Anonymous {
		r.anonymise(trial)
	}
	maps.Copy(meta, o.Meta)
	for key, value := range meta {
		if meta[key] = strings.ToValidUTF8(value, "\uFFFD"); value == "" {
			delete(meta, key)
		}
	}
	trial.Name = meta[model.MetaApplication]
}

func userName() string {
	if name := os.Getenv("USER"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}
