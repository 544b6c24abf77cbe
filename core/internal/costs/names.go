package costs

import "regexp"

var (
	mpiCall    = regexp.MustCompile(`^(P?MPI_[A-Z]|pmpi_|MPI Collective Sync)`) // not a program's own mpi_solve
	threadWait = regexp.MustCompile(`^(!\$omp (implicit )?(i?barrier|taskwait)|OpenMP_\w*(?i:sync_region|barrier|idle|wait)|barrier enter/exit|` +
		`GOMP_(barrier|taskwait)|gomp_\w*barrier_wait|__kmpc?_\w*(barrier|wait)|_*pthread_(join|barrier_wait|cond_(timed)?wait|mutex_lock))`)
)

// NamesMPICall reports whether a region's name alone shows it to be a call of MPI.
func NamesMPICall(name string) bool { return mpiCall.MatchString(name) }

// NamesThreadWait reports whether a region of this name waits for other threads, as OpenMP and pthreads do.
func NamesThreadWait(name string) bool { return threadWait.MatchString(name) }
