package vfs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/cairn-ecs/cairn/store"
)

// OS returns the real file system. Below root, Open and Stat follow no link that leads out of it.
func OS(root string) FS { return system{root} }

type system struct{ root string }

// confined calls inside if path is below the root, and otherwise outside.
func confined[T any](root, path string, inside func(*os.Root, string) (T, error), outside func(string) (T, error)) (none T, err error) {
	rel, err := filepath.Rel(root, path)
	if err != nil || rel == "." || !filepath.IsLocal(rel) {
		return outside(path)
	}
	r, err := os.OpenRoot(root)
	if err != nil {
		return none, err
	}
	defer func() { _ = r.Close() }()
	found, err := inside(r, rel)
	switch errno, system := errors.AsType[syscall.Errno](err); {
	case err != nil && !system:
		return none, ErrEscapes // package os does not export its own
	case errno == syscall.ENOTDIR:
		return none, fs.ErrNotExist
	}
	return found, err
}

func (s system) Open(path string) (File, error) {
	f, err := confined(s.root, path, (*os.Root).Open, os.Open)
	if err != nil {
		return nil, markBusy(err)
	}
	return f, nil
}

func (s system) Stat(path string) (fs.FileInfo, error) {
	return confined(s.root, path, (*os.Root).Stat, os.Stat)
}

func (system) Create(path string) (File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func (system) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (system) Mkdir(path string) error                    { return os.Mkdir(path, 0o777) }
func (system) SyncDir(path string) error                  { return syncDir(path) }
func (system) Rename(from, to string) error               { return markBusy(rename(from, to)) }
func (system) Remove(path string) error                   { return markBusy(os.Remove(path)) }

func (system) SetModTime(path string, t time.Time) error {
	return markBusy(os.Chtimes(path, time.Time{}, t))
}

// TryLock locks an empty file. Where an open file can be removed, its holder removes it before letting
// go, so a lock counts only if its file still has the name.
func (system) TryLock(path string) (unlock func(), err error) {
	for range 100 {
		lock := flock.New(path, flock.SetPermissions(0o666))
		if ok, err := lock.TryLock(); !ok {
			return nil, cmp.Or(err, store.ErrLocked)
		}
		held, heldErr := lock.Stat()
		named, namedErr := os.Stat(path)
		if !removeLocks || heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return func() {
				if removeLocks {
					_ = os.Remove(path)
				}
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
	return nil, store.ErrLocked
}
