package vfs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// On Windows a file that is open cannot be removed, so a lock's file outlasts the lock.
const removeLocks = false

// Full reports whether err means that the disk or a quota is full.
func Full(err error) bool {
	return errors.Is(err, syscall.ENOSPC) ||
		fault.Is(err, windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// markBusy includes denied access, which is what replacing a file that is open gives.
func markBusy(err error) error {
	if fault.Is(err, windows.ERROR_ACCESS_DENIED, windows.ERROR_SHARING_VIOLATION, windows.ERROR_LOCK_VIOLATION) {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return err
}

// rename writes through, since a folder cannot be synced.
func rename(from, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(from)
	target, targetErr := windows.UTF16PtrFromString(to)
	err := cmp.Or(sourceErr, targetErr)
	if err == nil {
		err = windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

// removeDir first removes the files of locks, if the folder holds nothing else. Windows refuses to remove
// one that is open, so no lock that is held is lost.
func removeDir(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return syscall.ENOTDIR // Windows would remove a link to a folder.
	}
	for _, name := range onlyLocks(path) {
		_ = os.Remove(filepath.Join(path, name))
	}
	return syscall.Rmdir(path)
}

// onlyLocks returns the names in a folder, or nothing if one of them is not that of a lock.
func onlyLocks(path string) []string {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	var locks []string
	for {
		names, err := dir.Readdirnames(16)
		if err != nil {
			return locks
		}
		for _, name := range names {
			isLock := name == GuardName || strings.HasPrefix(name, ".") && strings.HasSuffix(name, LockSuffix)
			if !isLock {
				return nil
			}
		}
		locks = append(locks, names...)
	}
}

func syncDir(string) error { return nil }
