package costs

import "testing"

func TestNamesMPISetup(t *testing.T) {
	for name, want := range map[string]bool{
		"MPI_Init": true, "MPI_Init_thread()": true, "int MPI_Finalize(void) C": true, "PMPI_Init": true, "mpi_init_": true, "mpi_finalize_f08": true,
		"MPI_Initialized": false, "MPI_Send_init": false, "mpi_init_grid": false,
	} {
		if NamesMPISetup(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
