package compiler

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
)

//go:embed runtime
var embedded embed.FS

// -fno-builtin keeps the runtime from calling memcpy, which would be traced.
// -fexceptions lets std::bad_alloc pass through the wrapper of new.
var runtimeFlags = strings.Fields("-x c -std=gnu11 -O2 -fPIC -fvisibility=hidden -fno-builtin -fexceptions -c")

// buildRuntime returns a folder with the memory tracer's files and an object for each C file.
func (d *driver) buildRuntime(ctx context.Context, target []string) (string, error) {
	sources, err := fs.Sub(embedded, "runtime")
	if err != nil {
		return "", err
	}
	return d.buildObjects(ctx, "runtime", sources, target)
}

func (d *driver) buildObjects(ctx context.Context, name string, sources fs.FS, target []string) (string, error) {
	flags := slices.Concat(target, runtimeFlags)
	return cache.Compiled(name, fmt.Sprintln(d.version, flags), []fs.FS{sources}, func(draft string) error {
		units, err := fs.Glob(sources, "*.c")
		if err != nil {
			return err
		}
		return d.compileIn(ctx, draft, flags, units)
	})
}

// compileIn stays in the user's folder, from which the compiler's path may start.
func (d *driver) compileIn(ctx context.Context, folder string, flags, units []string) error {
	for _, unit := range units {
		source := filepath.Join(folder, unit)
		args := slices.Concat(d.command[1:], flags, []string{source, "-o", strings.TrimSuffix(source, ".c") + ".o"})
		if output, err := exec.CommandContext(ctx, d.command[0], args...).CombinedOutput(); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("%s cannot build the runtime, which is C: %w\n%s", strings.Join(d.command, " "), err, output)
		}
	}
	return nil
}
