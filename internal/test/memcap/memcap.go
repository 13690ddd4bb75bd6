// Package memcap runs part of a test in a child process whose memory is capped.
//
//	bomb := memcap.Input(t, makeBomb)
//	memcap.Run(t, 50<<20, func() {
//		if _, err := read(bomb); !errors.Is(err, archive.ErrLimit) {
//			t.Errorf("got %v", err)
//		}
//	})
//
// The child is the same test binary, and runs the same test from its start. A test or subtest may
// call Run once.
package memcap

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
)

const (
	// childVariable holds the name of the test that a child was started for.
	childVariable = "CAIRN_MEMCAP_TEST"
	// inputVariable holds the path of the file that Input wrote.
	inputVariable = "CAIRN_MEMCAP_INPUT"
	// marker starts the line on which a child says how much memory it took.
	marker = "memcap: took "
)

// inputs has the path of each test's input, by the test's name.
var inputs sync.Map

func inChild(t *testing.T) bool { return os.Getenv(childVariable) == t.Name() }

// Input returns what build makes. Only the parent calls build, and the child reads the result from a
// file, so the memory that building takes is not counted. Call it at most once, in the test or subtest
// that calls Run.
func Input(t *testing.T, build func() []byte) []byte {
	t.Helper()
	skipInWasm(t)
	if inChild(t) {
		data, err := os.ReadFile(os.Getenv(inputVariable))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	data := build()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	inputs.Store(t.Name(), path)
	return data
}

// Run calls f in a child process, and fails the test if f does, or if the process needs more than limit
// bytes beyond what it had in use before. It returns the number of bytes that the process took.
//
// What counts is all that the Go runtime took from the system: garbage, stacks, and memory that was
// never touched. The heap grows 4 MiB at a time, so a limit should be at least 16 MiB. The race
// detector's own memory does not count. On Linux the kernel also ends a child that goes far past the
// limit, so that a test that fails cannot exhaust the machine.
func Run(t *testing.T, limit int64, f func()) int64 {
	t.Helper()
	skipInWasm(t)
	if inChild(t) {
		fmt.Printf("%s%d\n", marker, measure(t, limit, f))
		t.SkipNow() // The rest of the test is the parent's.
	}
	took, err := runChild(t, limit)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("took %.1f of %.1f MiB", mebibytes(took), mebibytes(limit))
	return took
}

func skipInWasm(t *testing.T) {
	t.Helper()
	if runtime.GOARCH == "wasm" {
		t.Skip("wasm cannot start a process")
	}
}

func mebibytes(n int64) float64 { return float64(n) / (1 << 20) }

// measure calls f under the kernel's cap, and returns how far the process grew.
func measure(t *testing.T, limit int64, f func()) int64 {
	t.Helper()
	debug.FreeOSMemory()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := capGrowth(limit); err != nil {
		t.Fatal(err)
	}
	f()
	runtime.ReadMemStats(&after)
	// Sys never falls, so it is the peak.
	return int64(after.Sys - (before.Sys - before.HeapReleased))
}

func runChild(t *testing.T, limit int64) (took int64, err error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(t.Context(), program, "-test.run="+exactly(t.Name()))
	cmd.Env = append(os.Environ(), childVariable+"="+t.Name(), "GOGC=100", "GOMEMLIMIT=off", "GORACE=atexit_sleep_ms=0")
	if path, ok := inputs.LoadAndDelete(t.Name()); ok {
		cmd.Env = append(cmd.Env, fmt.Sprint(inputVariable, "=", path))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("under a cap of %.1f MiB, the child failed: %w\n%.3000s", mebibytes(limit), err, out)
	}
	_, report, _ := strings.Cut(string(out), marker)
	if _, err := fmt.Sscan(report, &took); err != nil {
		return 0, fmt.Errorf("the child did not reach memcap.Run:\n%.3000s", out)
	}
	if took > limit {
		return took, fmt.Errorf("the child took %.1f MiB, and the most is %.1f", mebibytes(took), mebibytes(limit))
	}
	return took, nil
}

// exactly returns the pattern for -test.run that matches one test or subtest.
func exactly(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}
