// Package compiler rewrites a compiler's command line so that the program it builds can be recorded.
//
// The runtime that such a program needs is C source embedded here. It is built with the user's own
// compiler on first use, and kept in the user's cache.
package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A driver is a compiler as the user invokes it.
type driver struct {
	command []string // with its launcher, as in "ccache gcc"
	version string
	clang   bool // otherwise it is gcc
}

var errNeedsLinux = errors.New("recording needs Linux; the traces can then be read on any system")

var launchers = []string{"ccache", "sccache", "distcc"}

func splitCommand(command []string) (compiler, args []string) {
	n := 1
	if len(command) > 1 && slices.Contains(launchers, filepath.Base(command[0])) {
		n = 2
	}
	return command[:n:n], command[n:]
}

// identify asks the compiler what it is, since names such as cc and mpicc do not tell.
func identify(ctx context.Context, command []string) (*driver, error) {
	name := command[len(command)-1]
	probe := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{"--version"})...)
	probe.Env = append(os.Environ(), "LC_ALL=C")
	output, err := probe.Output()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("cannot find the compiler %s", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s --version failed: %w", name, err)
	}
	d := &driver{command: command, version: string(output)}
	d.clang = strings.Contains(d.version, "clang") || strings.Contains(d.version, "oneAPI DPC++")
	// gcc may go by any name, and other GNU programs word their notice differently.
	if !d.clang && !strings.Contains(d.version, "see the source for copying conditions") {
		return nil, fmt.Errorf("%s is not gcc, g++, gfortran or clang, nor a wrapper of one", name)
	}
	return d, nil
}

// ForMemory returns the command that does what the given one does, with memory accesses traced.
func ForMemory(ctx context.Context, command []string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, errNeedsLinux
	}
	name, args := splitCommand(command)
	job := classify(args)
	if job.step == stepOther {
		return command, nil
	}
	if job.obstacle != "" {
		return nil, fmt.Errorf("a program built with %s cannot be recorded; leave that flag out", job.obstacle)
	}
	d, err := identify(ctx, name)
	if err != nil {
		return nil, err
	}
	folder, err := d.buildRuntime(ctx, job.target)
	if err != nil {
		return nil, err
	}
	// Ours come last, to override the user's.
	return slices.Concat(command, d.memoryCompileFlags(folder), memoryLinkFlags(folder, job.step)), nil
}
