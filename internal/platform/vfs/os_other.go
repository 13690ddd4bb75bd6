//go:build !windows

package vfs

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

const removeLocks = true

// Full reports whether err means that the disk or a quota is full.
func Full(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

func markBusy(err error) error { return err }

func rename(from, to string) error { return os.Rename(from, to) }

func removeDir(path string) error { return syscall.Rmdir(path) }

func syncDir(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	err = f.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // Some network and read-only file systems cannot sync a folder.
	}
	return cmp.Or(err, f.Close())
}
