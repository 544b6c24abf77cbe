// Package pmpi times a program's MPI and file I/O calls without rebuilding it, by preloading a library.
//
// The library's sources are in the folder wrapper, and wrapper/call.h explains how they work.
package pmpi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/cache"
)

// Options say what to measure.
type Options struct {
	MPI   bool   // MPI calls and the file I/O of MPI processes; otherwise the file I/O of every process
	MPICC string // the MPI compiler wrapper, if the user named one
	// Environment is the NAME=VALUE settings, beyond our own environment, that must reach every rank.
	Environment []string
	Building    func(compiler string) // told before a build, which takes seconds; may be nil
}

// Prepare returns the command to run instead of the given one, and the settings to add to its environment,
// which include o.Environment.
func Prepare(ctx context.Context, command []string, o Options) (prepared, environment []string, err error) {
	if runtime.GOOS != "linux" {
		return nil, nil, errors.New("MPI and I/O calls can be recorded only on Linux")
	}
	compiler, err := chooseCompiler(command, o)
	if err != nil {
		return nil, nil, err
	}
	library, err := build(ctx, compiler, o)
	if err != nil {
		return nil, nil, err
	}
	if strings.ContainsAny(library, " :,") {
		return nil, nil, fmt.Errorf("%s cannot be preloaded, because its path has a space, colon or comma. %s can name another folder", library, cache.Variable)
	}
	// The user's libraries stay first, as sanitizers demand.
	preload := strings.TrimLeft(os.Getenv("LD_PRELOAD")+":"+library, ":")
	environment = append(slices.Clone(o.Environment), "LD_PRELOAD="+preload)
	if limit := os.Getenv("PERFLOOM_SIZES"); limit != "" {
		environment = append(environment, "PERFLOOM_SIZES="+limit)
	}
	prepared, environment = Forward(command, environment)
	return prepared, environment, nil
}
