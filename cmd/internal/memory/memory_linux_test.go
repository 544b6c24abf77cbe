package memory

import (
	"testing"
	"testing/fstest"
)

func TestTheLowestLimitOfTheControlGroupsCounts(t *testing.T) {
	const v1, v2 = "sys/fs/cgroup/memory/", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"a Slurm job": {map[string]string{"proc/self/cgroup": "0::/slurm/job_7/step_0\n",
			v2 + "slurm/job_7/step_0/memory.max": "max\n", v2 + "slurm/job_7/memory.max": "1000\n", v2 + "slurm/memory.max": "9000\n"}, 1000},
		"version 1": {map[string]string{"proc/self/cgroup": "5:cpu:/other\n4:memory:/job\n0::/\n",
			v1 + "job/memory.limit_in_bytes": "2000\n", v1 + "memory.limit_in_bytes": "9223372036854771712\n", v2 + "other/memory.max": "1\n"}, 2000},
		"a container": {map[string]string{"proc/self/cgroup": "4:memory:/docker/abc\n", v1 + "memory.limit_in_bytes": "3000\n"}, 3000},
		"no limit":    {map[string]string{"proc/self/cgroup": "0::/\n", v2 + "memory.max": "max\n"}, 0},
		"no groups":   {nil, 0},
	} {
		root := fstest.MapFS{}
		for file, content := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := ofControlGroups(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
