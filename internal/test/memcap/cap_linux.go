package memcap

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
)

// capGrowth has the kernel refuse writable memory beyond what the process has now, plus limit and a
// margin for the stacks of threads.
func capGrowth(limit int64) error {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return err
	}
	_, line, _ := strings.Cut(string(status), "VmData:")
	var kibibytes int64
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		return fmt.Errorf("reading VmData in /proc/self/status: %w", err)
	}
	growth := limit + 256<<20
	if racing() {
		growth *= 4 // The race detector maps up to three bytes of its own for each of the heap's.
	}
	most := uint64(kibibytes<<10 + growth)
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most})
}

func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
