package memory

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func physical() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return int64(info.Totalram) * int64(info.Unit)
}

func imposed() []int64 {
	root := os.DirFS("/")
	addresses := resourceLimit(unix.RLIMIT_AS)
	if addresses > 0 { // Go starts by reserving addresses that it never fills
		addresses = max(1, addresses-firstNumber(root, "proc/self/statm")*int64(os.Getpagesize()))
	}
	return []int64{ofControlGroups(root), resourceLimit(unix.RLIMIT_DATA), addresses}
}

// resourceLimit is negative for no limit.
func resourceLimit(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return 0
	}
	return int64(limit.Cur)
}

// ofControlGroups looks at the process's group and at those above it, where Slurm and systemd put the limit.
// In a container only the topmost may exist.
func ofControlGroups(root fs.FS) (limit int64) {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // without it there is no limit
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		mount, file := "sys/fs/cgroup", "memory.max"
		if slices.Contains(strings.Split(fields[1], ","), "memory") {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if fields[1] != "" {
			continue
		}
		for group, below := path.Clean("/"+fields[2]), ""; group != below; group, below = path.Dir(group), group {
			limit = least(limit, firstNumber(root, path.Join(mount, group, file)))
		}
	}
	return limit
}

// firstNumber is 0 for a file that is missing or says "max".
func firstNumber(root fs.FS, name string) int64 {
	content, _ := fs.ReadFile(root, name)
	word, _, _ := strings.Cut(strings.TrimSpace(string(content)), " ")
	number, _ := strconv.ParseInt(word, 10, 64)
	return number
}
