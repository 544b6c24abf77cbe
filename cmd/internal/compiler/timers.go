package compiler

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/cache"
	"github.com/perfloom/perfloom/cmd/internal/instrument"
	"github.com/perfloom/perfloom/cmd/internal/timers"
)

// A TimedBuild is a compiler's command line in two forms. Both find the runtime's header, and link the runtime.
type TimedBuild struct {
	Plain    []string // compiles the user's sources
	Timed    []string // compiles copies with timers; nil if there are none
	Sources  []string // those that have copies
	Warnings []string

	scratch      string
	header       string
	renamed      [][2]string // the start of a path as the compiler sees it, and as the user would
	dependencies []string    // files that the compiler may write for make
}

// ForTimers prepares a build with timers. The caller must close it.
func ForTimers(ctx context.Context, command []string, options instrument.Options) (*TimedBuild, error) {
	if runtime.GOOS != "linux" {
		return nil, errNeedsLinux
	}
	name, args := splitCommand(command)
	args = withoutStrayLevel(args)
	job, expanded := classify(args), expandResponseFiles(args, 0)
	if job.step == stepOther && len(findSources(name, expanded)) == 0 {
		return &TimedBuild{Plain: command}, nil
	}
	for _, flag := range expanded {
		if job.step == stepExecutable && (flag == "-nostdlib" || flag == "-nodefaultlibs") || flag == "-m32" || flag == "-mx32" {
			return nil, fmt.Errorf("a program built with %s cannot be timed; leave that flag out", flag)
		}
	}
	d, err := identify(ctx, name)
	if err != nil {
		return nil, err
	}
	folder, err := d.buildObjects(ctx, "timers", timers.Runtime(), slices.Concat(job.target, pastWrappers(job.step, expanded)))
	if err != nil {
		return nil, err
	}
	header, flags, err := d.timerFlags(ctx, folder, job.step, findSources(name, expanded))
	if err != nil {
		return nil, err
	}
	// Ours come first, since the user's last flag may lack its value.
	b := &TimedBuild{Plain: slices.Concat(name, flags, args, timerLibraries(job.step)), header: header}
	if job.step == stepOther {
		return b, nil
	}
	sources := findSources(name, args)
	if len(findSources(name, expanded)) > len(sources) {
		b.Warnings = append(b.Warnings, "Sources that are named in a response file get no timers.")
	}
	if job.readsInput { // which cannot be done twice
		if len(sources) > 0 {
			b.Warnings = append(b.Warnings, "A command that reads a source from standard input gets no timers.")
		}
		return b, nil
	}
	timed, extra, err := b.copySources(d, args, sources, options)
	if err != nil {
		b.Close()
		return nil, err
	}
	if len(b.Sources) > 0 {
		b.Timed = slices.Concat(name, flags, extra, timed, timerLibraries(job.step))
		b.dependencies = dependencyFiles(expanded, b.Sources)
	}
	return b, nil
}

// withoutStrayLevel drops an -l that names no library. libtool takes our level for one, and moves it among the others.
func withoutStrayLevel(args []string) (kept []string) {
	for i, arg := range args {
		isStray := arg == "-l" && (i == 0 || !slices.Contains(withValue, args[i-1])) &&
			(i+1 == len(args) || strings.HasPrefix(args[i+1], "-") || strings.Contains(args[i+1], "/"))
		if !isStray {
			kept = append(kept, arg)
		}
	}
	return kept
}

var wrapFlag = regexp.MustCompile(`[ ,]--?wrap(?:[=,]| -Xlinker | -Wl,)([A-Za-z_]\w*)`)

// pastWrappers returns flags that keep the runtime's own calls from what a link wraps, as tests do to mock the system.
func pastWrappers(step step, args []string) (flags []string) {
	if !step.links() {
		return nil
	}
	for _, match := range wrapFlag.FindAllStringSubmatch(strings.Join(args, " "), -1) {
		flags = append(flags, "-D"+match[1]+"=__real_"+match[1])
	}
	return flags
}

// Close removes the copies.
func (b *TimedBuild) Close() {
	if b.scratch != "" {
		_ = os.RemoveAll(b.scratch) // what stays is in the temporary folder
	}
}

func (d *driver) timerFlags(ctx context.Context, folder string, step step, sources []source) (header string, flags []string, err error) {
	if slices.ContainsFunc(sources, func(s source) bool { return !s.Language.IsFortran() }) {
		// A folder of its own keeps the runtime's private headers from the user's sources.
		public, err := fs.ReadFile(timers.Runtime(), "perfloom.h")
		if err != nil {
			return "", nil, err
		}
		include, err := cache.Compiled("include", string(public), nil, func(draft string) error {
			return os.WriteFile(filepath.Join(draft, "perfloom.h"), public, 0o644)
		})
		if err != nil {
			return "", nil, err
		}
		header, flags = filepath.Join(include, "perfloom.h"), []string{"-idirafter", include}
	}
	if slices.ContainsFunc(sources, func(s source) bool { return s.Language.IsFortran() }) {
		module, err := d.buildFortranModule(ctx, filepath.Join(folder, "perfloom.f90"))
		if err != nil {
			return "", nil, err
		}
		flags = append(flags, "-I"+module)
	}
	if len(sources) > 0 && !d.clang {
		flags = append(flags, "-frecord-gcc-switches") // where record finds the flags
	}
	if !step.links() {
		return header, flags, nil
	}
	units, err := fs.Glob(timers.Runtime(), "*.c")
	for _, unit := range units {
		flags = append(flags, "-Xlinker", filepath.Join(folder, strings.TrimSuffix(unit, ".c")+".o"))
	}
	if step == stepExecutable {
		flags = append(flags, "-Xlinker", "--dynamic-list="+filepath.Join(folder, "timers.exports"))
	}
	return header, flags, err
}

// buildFortranModule returns a folder with perfloom.mod. The module only declares, so there is no object.
func (d *driver) buildFortranModule(ctx context.Context, source string) (string, error) {
	return cache.Compiled("module", d.version+source, nil, func(draft string) error {
		args := slices.Concat(d.command[1:], []string{"-fsyntax-only", "-J" + draft, source})
		if output, err := exec.CommandContext(ctx, d.command[0], args...).CombinedOutput(); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("%s cannot build the Fortran module: %w\n%s", strings.Join(d.command, " "), err, output)
		}
		return nil
	})
}

func timerLibraries(step step) []string {
	if !step.links() {
		return nil
	}
	return []string{"-lpthread", "-ldl"}
}
