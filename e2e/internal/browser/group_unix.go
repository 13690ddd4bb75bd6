//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup gives the browser a process group, so that killGroup reaches its processes and no others.
// If the test dies first, the browser exits because its debugging pipe closes.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
