//go:build cloud && unix && !linux

package cloud

import "syscall"

func endWithParent(*syscall.SysProcAttr, syscall.Signal) {}
