package vfs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A file that is being deleted cannot be opened, which the next to lock it would take for a failure.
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

func syncDir(string) error { return nil }
