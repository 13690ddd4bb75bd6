//go:build cloud

package cloud

import "syscall"

// endWithParent stops a server even when the test binary is killed or times out.
func endWithParent(attr *syscall.SysProcAttr, s syscall.Signal) { attr.Pdeathsig = s }
