package sweep

import (
	"fmt"
	"strconv"

	"github.com/perfloom/perfloom/cmd/internal/words"
)

// SlurmScript returns a job that runs the sweep command in a folder, within one allocation that fits the largest run.
// Only numbers reach the #SBATCH lines, which have no quoting that can be trusted.
func (g Grid) SlurmScript(folder string, command []string) string {
	const script = `#!/bin/sh
#SBATCH --job-name=perfloom-sweep
#SBATCH --ntasks=%d
#SBATCH --cpus-per-task=%[2]d
#SBATCH --exclusive
#SBATCH --requeue

# Give sbatch your site's options, such as --time and --account.
# If time runs out, submit this again: finished runs are kept.
export SRUN_CPUS_PER_TASK=%[2]d
%[3]s || exit
exec %[4]s
`
	return fmt.Sprintf(script, g.largest(Ranks), g.largest(Threads), words.Shell("cd", folder), words.Shell(command...))
}

func (g Grid) largest(name string) int {
	most := 1
	for _, a := range g.Axes {
		for _, value := range a.Values {
			if n, err := strconv.Atoi(value); err == nil && a.Name == name {
				most = max(most, n)
			}
		}
	}
	return most
}
