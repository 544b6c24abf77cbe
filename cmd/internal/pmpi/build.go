package pmpi

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/cache"
	"github.com/perfloom/perfloom/cmd/internal/timers"
)

//go:embed wrapper
var embedded embed.FS

// wrapper/posix_io.c knows the library by the start of its name.
const libraryName = "libperfloom-calls.so"

// --as-needed drops the MPI library, which must not be loaded into launchers and shells.
var buildFlags = strings.Fields("-std=gnu11 -O2 -fPIC -fvisibility=hidden -fexceptions -shared -Wl,--as-needed")

// build returns the library's path in the user's cache, where it is built on first use.
func build(ctx context.Context, cc []string, o Options) (string, error) {
	wrapper, err := fs.Sub(embedded, "wrapper")
	if err != nil {
		return "", err
	}
	run := func(args ...string) ([]byte, error) {
		return exec.CommandContext(ctx, cc[0], slices.Concat(cc[1:], args)...).CombinedOutput()
	}
	// -show names the MPI's folders, which change when a module is swapped. Not every compiler knows it.
	version, _ := run("--version")
	paths, _ := run("-show")
	recipe := fmt.Sprintln(cc, string(version), string(paths), buildFlags, o.MPI)
	folder, err := cache.Compiled("calls", recipe, []fs.FS{timers.Runtime(), wrapper}, func(draft string) error {
		if o.Building != nil {
			o.Building(strings.Join(cc, " "))
		}
		args := slices.Concat(buildFlags, units(draft, o.MPI, timers.Runtime(), wrapper))
		output, err := run(append(args, "-o", filepath.Join(draft, libraryName), "-lpthread", "-ldl")...)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("%s cannot build the library that times calls: %w\n%s", strings.Join(cc, " "), err, firstLines(output))
		}
		return nil
	})
	return filepath.Join(folder, libraryName), err
}

func units(folder string, withMPI bool, sources ...fs.FS) (paths []string) {
	for _, files := range sources {
		names, _ := fs.Glob(files, "*.c") // fails only for a bad pattern
		for _, name := range names {
			if withMPI || !strings.HasPrefix(name, "mpi_") {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}

// firstLines shortens a compiler's complaints, which repeat for every wrapper.
func firstLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[:min(len(lines), 10)], "\n")
}
