package vfs

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"github.com/cairn-ecs/cairn/store"
)

// TryLock locks an empty file. Where an open file can be removed, its holder removes it before letting
// go, so a lock counts only if its file still has the name.
func (system) TryLock(path string) (unlock func(), err error) {
	for range 100 {
		lock, err := lockFile(path)
		if err != nil {
			return nil, err
		}
		if !removeLocks {
			return func() { _ = lock.Close() }, nil
		}
		if stillNamed(lock, path) {
			return func() {
				_ = os.Remove(path)
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
	return nil, store.ErrLocked
}

// lockFile opens the file for writing, since NFS gives no exclusive lock otherwise. A file that another user
// made may be open only to reading, which is enough on a local disk.
func lockFile(path string) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if errors.Is(err, fs.ErrPermission) {
		lock = flock.New(path, flock.SetPermissions(0o666))
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, markBusy(err)
	}
	if !locked {
		return nil, store.ErrLocked
	}
	return lock, nil
}

func stillNamed(lock *flock.Flock, path string) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}
