package costs

import (
	"regexp"
	"strings"

	"github.com/perfloom/perfloom/core/internal/waits"
	"github.com/perfloom/perfloom/core/model"
)

var (
	mpiCall    = regexp.MustCompile(`^(P?MPI_[A-Z]|pmpi_|MPI Collective Sync)`) // not a program's own mpi_solve
	mpiSetup   = regexp.MustCompile(`(?i)^(int )?p?mpi_(init|init_thread|finalize)(_f08)?_*\b`)
	threadWait = regexp.MustCompile(`^(!\$omp (implicit )?(i?barrier|taskwait)|OpenMP_\w*(?i:sync_region|barrier|idle|wait)|barrier enter/exit|` +
		`GOMP_(barrier|taskwait)|gomp_\w*barrier_wait|__kmpc?_\w*(barrier|wait)|_*pthread_(join|barrier_wait|cond_(timed)?wait|mutex_lock))`)
)

// IsMPI reports whether a region is an MPI call, or a tool's own wait within one.
func IsMPI(r model.Region) bool { return waits.IsMPI(r) }

// NamesMPICall reports whether a region's name alone shows it to be a call of MPI.
func NamesMPICall(name string) bool { return mpiCall.MatchString(name) }

// NamesMPISetup reports whether a region of this name starts or ends MPI.
func NamesMPISetup(name string) bool { return mpiSetup.MatchString(name) }

// NamesThreadWait reports whether a region of this name waits for other threads, as OpenMP and pthreads do.
func NamesThreadWait(name string) bool { return threadWait.MatchString(name) }

// BareName drops the result type, parameters and language of a name such as "int MPI_Send(void *) C".
func BareName(r model.Region) string {
	name, _, isFunction := strings.Cut(r.Key(), "(")
	if name = strings.TrimSpace(name); isFunction {
		name = name[strings.LastIndexAny(name, " *&")+1:]
	}
	return name
}
