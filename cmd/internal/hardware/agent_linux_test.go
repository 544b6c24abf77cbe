package hardware

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/perfloom/perfloom/core/model"
)

func writeTree(t *testing.T, root string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path+"~", []byte(content+"\n"), 0o755) != nil || os.Rename(path+"~", path) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return root
}

func machine(t *testing.T, files map[string]string) string {
	t.Helper()
	root := writeTree(t, t.TempDir(), files)
	t.Setenv("PERFLOOM_SYSFS", root)
	t.Setenv("PATH", root+":"+os.Getenv("PATH"))
	return root
}

func started(t *testing.T, o Options) *Session {
	t.Helper()
	s, err := Start(o, t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func eventually(t *testing.T, what string, isTrue func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !isTrue(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw", what)
		}
	}
}

func TestEveryKindOfMeter(t *testing.T) {
	const rapl, hwmon, cray = "class/powercap/intel-rapl", "class/hwmon/hwmon", "cray/pm_counters/"
	root := machine(t, map[string]string{
		rapl + ":0/name": "package-0", rapl + ":0/energy_uj": "99000000", rapl + ":0/max_energy_range_uj": "100000000",
		rapl + ":0:0/name": "dram", rapl + ":0:0/energy_uj": "0",
		rapl + ":0:1/name": "uncore", rapl + ":0:1/energy_uj": "7",
		rapl + "-mmio:0/name": "package-0", rapl + "-mmio:0/energy_uj": "0",
		hwmon + "0/name": "power_meter", hwmon + "0/device/power1_average": "250000000",
		hwmon + "1/name": "amd_energy", hwmon + "1/energy9_label": "Esocket0", hwmon + "1/energy9_input": "1000000",
		hwmon + "2/name": "ina226", hwmon + "2/power1_input": "2000000", hwmon + "2/power1_cap": "9",
		cray + "energy": "5000 J 1700000000000000 us", cray + "accel0_energy": "10 J 1700000000000000 us", cray + "freshness": "4",
		"nvidia-smi": "#!/bin/sh\nprintf '0, [N/A]\\n1, 71.5\\n'; exec sleep 60",
	})
	s := started(t, Options{Power: true})
	s.Run(func() {
		writeTree(t, root, map[string]string{
			rapl + ":0/energy_uj": "4000000", rapl + ":0:0/energy_uj": "1500000", rapl + "-mmio:0/energy_uj": "5000000", hwmon + "1/energy9_input": "4000000",
			cray + "energy": "5040 J 1700000000100000 us", cray + "accel0_energy": "19 J 1700000000100000 us",
		})
	})
	var trial model.Trial
	warnings, got := fmt.Sprint(s.AddTo(&trial)), map[string]string{}
	for _, series := range trial.Series {
		got[series.Name] = fmt.Sprintf("%.6g %s", series.Value[len(series.Value)-1], series.Unit)
		if len(series.Time) < 2 || math.Abs(time.Since(time.Unix(0, series.Time[0])).Minutes()) > 10 {
			t.Errorf("%s was read at %v", series.Name, series.Time)
		}
	}
	want := map[string]string{
		"cpu:package-0 intel-rapl:0": "5 joules", "memory:dram intel-rapl:0:0": "1.5 joules",
		"system:power_meter power1 hwmon0": "250 watts", "cpu:amd_energy Esocket0 hwmon1": "3 joules", "part:ina226 power1 hwmon2": "2 watts",
		"system:pm_counters energy": "40 joules", "gpu:pm_counters accel0_energy": "9 joules", "gpu:power.draw 1": "71.5 watts",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if !strings.Contains(warnings, "left out: `part:uncore intel-rapl:0:1`") || !strings.Contains(warnings, "GPU 0 did not report") {
		t.Errorf("what is missing is not named: %s", warnings)
	}
}

func TestOtherNodesAreToldWherePAPIIs(t *testing.T) {
	t.Setenv("PERFLOOM_PAPI", "/opt/papi/libpapi.so")
	if got := started(t, Options{Counters: "papi:PAPI_FP_OPS"}).Environment(); !slices.Contains(got, "PERFLOOM_PAPI=/opt/papi/libpapi.so") {
		t.Errorf("the ranks get %q", got)
	}
}

func TestAFailingDriverIsNamed(t *testing.T) {
	machine(t, map[string]string{"nvidia-smi": "#!/bin/sh\necho 'NVIDIA-SMI has failed, no driver'; exit 9"})
	s := started(t, Options{Power: true})
	s.Close()
	var trial model.Trial
	if warnings := fmt.Sprint(s.AddTo(&trial)); trial.Series != nil || !strings.Contains(warnings, "nvidia-smi gave none") {
		t.Errorf("got %v and %s", trial.Series, warnings)
	}
}

func TestLogsOfSeveralNodes(t *testing.T) {
	log := func(host string, joined bool, at int) string {
		return fmt.Sprintf(`{"Host":%q}{"Joined":%v}{"n":"cpu:x","u":"joules","t":%d}{"n":"cpu:x","u":"joules","t":%d,"v":5}{"n":"cp`, host, joined, at, at+1)
	}
	s := &Session{folder: writeTree(t, t.TempDir(), map[string]string{
		"login-1.log": log("login", false, 10), "a-1.log": log("a", true, 10), "a-2.log": log("a", true, 20), "b-1.log": log("b", true, 110), "offset -100 b": "",
	})}
	var trial model.Trial
	s.AddTo(&trial)
	got := ""
	for _, series := range trial.Series {
		got += fmt.Sprint(series.Host, series.Time, series.Value)
	}
	if want := "a[10 11 20 21] [0 5 5 10]b[10 11] [0 5]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

const policies = "devices/system/cpu/cpufreq/policy"

// clockedMachine has our CPUs in policy0, and another job's in policy1.
func clockedMachine(t *testing.T) (root string, limitsOf func(policy string) string) {
	t.Helper()
	ours, files := cpusOfJob(), map[string]string{policies + "1/affected_cpus": "1023"}
	for cpu := range 1023 {
		if ours.IsSet(cpu) {
			files[policies+"0/affected_cpus"] += fmt.Sprint(cpu, " ")
		}
	}
	for _, p := range []string{policies + "0/", policies + "1/"} {
		files[p+"cpuinfo_min_freq"], files[p+"cpuinfo_max_freq"], files[p+"scaling_available_frequencies"] = "1000000", "3000000", "3000000 2000000 1000000"
		files[p+"scaling_min_freq"], files[p+"scaling_max_freq"] = "1000000", "3000000"
	}
	root = machine(t, files)
	return root, func(policy string) string {
		return textOf(root, policies+policy, "scaling_min_freq") + "-" + textOf(root, policies+policy, "scaling_max_freq")
	}
}

// joined acts as a measured process.
func joined(t *testing.T, s *Session) (link net.Conn, ask func(int32)) {
	t.Helper()
	_, name, _ := strings.Cut(s.environment[slices.IndexFunc(s.environment, func(e string) bool { return strings.HasPrefix(e, "PERFLOOM_AGENT_SOCKET=") })], "=")
	link, err := net.Dial("unix", "@"+name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { link.Close() })
	ask = func(request int32) {
		if binary.Write(link, binary.NativeEndian, request) != nil || binary.Read(link, binary.NativeEndian, new(byte)) != nil {
			t.Fatal("no answer to", request)
		}
	}
	ask(joinRequest)
	return link, ask
}

func TestProcessesThatShareAClock(t *testing.T) {
	_, limitsOf := clockedMachine(t)
	s := started(t, Options{MHz: 2100})
	_, first := joined(t, s)
	crashing, second := joined(t, s)
	expect := func(when, want string) {
		t.Helper()
		if limitsOf("0") != want || limitsOf("1") != "1000000-3000000" {
			t.Errorf("%s: ours is %s, want %s; the other job's is %s", when, limitsOf("0"), want, limitsOf("1"))
		}
	}
	first(1000)
	expect("one slows down", "2000000-2000000")
	second(1000)
	expect("both do", "1000000-1000000")
	second(3000)
	expect("one speeds up", "3000000-3000000")
	if _, err := Start(Options{MHz: 1000}, t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "another recording") {
		t.Errorf("a second run got %v", err)
	}
	crashing.Close()
	eventually(t, "the crashed process's wish end", func() bool { return limitsOf("0") == "1000000-1000000" })
	s.Close()
	expect("afterwards", "1000000-3000000")
	if warnings := fmt.Sprint(s.AddTo(&model.Trial{})); !strings.Contains(warnings, "no step at 2100 MHz, so 2000") {
		t.Error("the nearest step is not named:", warnings)
	}
}

func TestFrequencyIsRestoredOnASignal(t *testing.T) {
	if spool := os.Getenv("RECORDER_TO_KILL"); spool != "" {
		_, err := Start(Options{MHz: 2000}, spool, nil)
		fmt.Println(err)
		time.Sleep(time.Minute)
		return
	}
	_, limitsOf := clockedMachine(t)
	recorder := exec.Command(os.Args[0], "-test.run", t.Name())
	recorder.Env = append(os.Environ(), "RECORDER_TO_KILL="+t.TempDir())
	if err := recorder.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the frequency set", func() bool { return limitsOf("0") == "2000000-2000000" })
	_ = recorder.Process.Kill()
	_ = recorder.Wait()
	eventually(t, "it restored after perfloom was killed", func() bool { return limitsOf("0") == "1000000-3000000" })

	_, limitsOf = clockedMachine(t)
	started(t, Options{MHz: 2000})
	children, _ := filepath.Glob("/proc/self/task/*/children")
	if children == nil {
		t.Skip("the kernel does not list children")
	}
	for _, list := range children {
		for _, pid := range numbersOf(list) {
			_ = syscall.Kill(int(pid), syscall.SIGTERM) // our agents
		}
	}
	eventually(t, "it restored after the agent got a signal", func() bool { return limitsOf("0") == "1000000-3000000" })
}

func TestForbiddenFilesGetARemedy(t *testing.T) {
	root, _ := clockedMachine(t)
	const energy = "class/powercap/intel-rapl:0/energy_uj"
	writeTree(t, root, map[string]string{energy: "1"})
	for path, mode := range map[string]os.FileMode{"..": 0o755, ".": 0o755, energy: 0, policies + "0/scaling_max_freq": 0o444} {
		if err := os.Chmod(filepath.Join(root, path), mode); err != nil {
			t.Fatal(err)
		}
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Setfsuid(65534) // so that root, too, is held to the modes
	defer func() { _ = unix.Setfsuid(os.Geteuid()) }()
	if sensors, warnings := findSensors(root); sensors != nil || !strings.Contains(fmt.Sprint(warnings), "chmod a+r /sys/class/powercap") {
		t.Errorf("got %v and %v", sensors, warnings)
	}
	cpus := cpusOfJob()
	if _, _, err := claimPolicies(root, &cpus, []int{2000}); err == nil || !strings.Contains(err.Error(), "not permitted") {
		t.Errorf("got %v", err)
	}
}

func TestScalingInTheRuntime(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil && os.Getenv("CI") == "" {
		t.Skip("gcc is missing")
	}
	program := filepath.Join(t.TempDir(), "scale")
	if output, err := exec.Command("gcc", "-I../timers/runtime", "-o", program, "testdata/scale.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if got, err := exec.Command(program).Output(); err != nil || string(got) != "100 200 300 310 " {
		t.Errorf("got %q, %v", got, err)
	}
}
