package hardware

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/cmd/internal/words"
)

// A sensor is a file that starts with a number.
type sensor struct {
	name, unit, path string
	scale            float64 // to the unit
	wrap             uint64  // where a counter starts again; 0 if unknown

	last, total uint64
	hasRead     bool
}

// advance takes a reading, and returns the watts, or the joules since the first one.
func (s *sensor) advance(now uint64) float64 {
	switch {
	case s.unit == watts:
		s.total = now
	case !s.hasRead:
	case now >= s.last:
		s.total += now - s.last
	case s.wrap >= s.last:
		s.total += s.wrap - s.last + now
	} // otherwise it was reset, and this step is lost
	s.last, s.hasRead = now, true
	return float64(s.total) * s.scale
}

func textOf(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(text))
}

// numberOf reads a file's first word. Cray's go on with a unit and a time.
func numberOf(path ...string) (uint64, error) {
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(append(strings.Fields(string(text)), "")[0], 10, 64)
}

func namesIn(folder string, pattern *regexp.Regexp) (matches [][]string) {
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		if parts := pattern.FindStringSubmatch(e.Name()); parts != nil {
			matches = append(matches, parts)
		}
	}
	return matches
}

// findSensors returns those that can be read, and a warning for each kind that cannot.
func findSensors(sysfs string) (sensors []*sensor, warnings []string) {
	for _, source := range []struct {
		name, files string
		sensors     []*sensor
	}{
		{"RAPL", "class/powercap/*/energy_uj", raplSensors(filepath.Join(sysfs, "class/powercap"))},
		{"hwmon", "class/hwmon/*/{energy,power}[0-9]*", hwmonSensors(filepath.Join(sysfs, "class/hwmon"))},
		{"pm_counters", "cray/pm_counters/*", craySensors(filepath.Join(sysfs, "cray/pm_counters"))},
	} {
		for _, s := range source.sensors {
			switch _, err := numberOf(s.path); {
			case err == nil:
				sensors = append(sensors, s)
			case errors.Is(err, fs.ErrPermission):
				warnings = append(warnings, fmt.Sprintf("%s is missing, since only root may read it. As root: chmod a+r /sys/%s", source.name, source.files))
			default:
				warnings = append(warnings, fmt.Sprintf("the meter %s is missing, since its driver gives no reading.", words.Names(s.name)))
			}
		}
	}
	return sensors, slices.Compact(warnings)
}

// raplZone leaves out intel-rapl-mmio, which is the package again. AMD's zones have Intel's name too.
var raplZone = regexp.MustCompile(`^intel-rapl(:[0-9a-f]+)+$`)

func raplSensors(folder string) (sensors []*sensor) {
	for _, match := range namesIn(folder, raplZone) {
		zone, component := match[0], "part"
		kind := textOf(folder, zone, "name")
		switch {
		case strings.HasPrefix(kind, "package"):
			component = "cpu"
		case kind == "dram":
			component = "memory"
		case kind == "psys":
			component = "platform"
		}
		wrap, _ := numberOf(folder, zone, "max_energy_range_uj")
		sensors = append(sensors, &sensor{name: component + ":" + kind + " " + zone, unit: joules, path: filepath.Join(folder, zone, "energy_uj"), scale: 1e-6, wrap: wrap})
	}
	return sensors
}

var (
	hwmonChip = regexp.MustCompile(`^hwmon\d+$`)
	hwmonFile = regexp.MustCompile(`^((energy|power)\d+)_(input|average)$`)
)

// hwmonComponents place a meter by "chip label". The first match wins, and any other meter is a part, which is never added.
var hwmonComponents = []struct {
	component string
	pattern   *regexp.Regexp
}{
	{"cpu", regexp.MustCompile(`(?i)^(amd_energy Esocket|amd_hsmp|fam15h_power)|\bCPU power`)},
	{"gpu", regexp.MustCompile(`^(amdgpu (PPT|slowPPT|power1)|i915 |nouveau |xe card)`)},
	{"system", regexp.MustCompile(`(?i)^power_meter |^(occ|ibmpowernv) System`)},
}

func hwmonSensors(root string) (sensors []*sensor) {
	for _, chip := range namesIn(root, hwmonChip) {
		driver := cmp.Or(textOf(root, chip[0], "name"), textOf(root, chip[0], "device/name"))
		if driver == "cray_power" { // pm_counters has the same
			continue
		}
		seen := map[string]bool{}
		for _, folder := range []string{filepath.Join(root, chip[0]), filepath.Join(root, chip[0], "device")} { // older drivers use the second
			for _, file := range namesIn(folder, hwmonFile) {
				what := driver + " " + cmp.Or(textOf(folder, file[1]+"_label"), file[1])
				if seen[what] || strings.HasPrefix(what, "amd_energy Ecore") { // hundreds, within the sockets
					continue
				}
				seen[what] = true
				unit := map[string]string{"energy": joules, "power": watts}[file[2]]
				sensors = append(sensors, &sensor{name: hwmonComponent(what) + ":" + what + " " + chip[0], unit: unit, path: filepath.Join(folder, file[0]), scale: 1e-6})
			}
		}
	}
	return sensors
}

func hwmonComponent(what string) string {
	for _, known := range hwmonComponents {
		if known.pattern.MatchString(what) {
			return known.component
		}
	}
	return "part"
}

var crayFile = regexp.MustCompile(`^(?:(cpu|memory|accel)\d*_)?energy$`)

func craySensors(folder string) (sensors []*sensor) {
	components := map[string]string{"": "system", "cpu": "cpu", "memory": "memory", "accel": "gpu"}
	for _, file := range namesIn(folder, crayFile) {
		sensors = append(sensors, &sensor{name: components[file[1]] + ":pm_counters " + file[0], unit: joules, path: filepath.Join(folder, file[0]), scale: 1})
	}
	return sensors
}
