package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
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
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err != nil && !fromSystem:
		return none, ErrEscapes // Package os does not export its own error for this.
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

func (system) ReadDir(path string) ([]fs.DirEntry, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.ReadDir(-1)
}

func (system) RemoveDir(path string) error  { return removeDir(path) }
func (system) Mkdir(path string) error      { return os.Mkdir(path, 0o777) }
func (system) SyncDir(path string) error    { return syncDir(path) }
func (system) Rename(from, to string) error { return markBusy(rename(from, to)) }
func (system) Remove(path string) error     { return markBusy(os.Remove(path)) }

func (system) SetModTime(path string, t time.Time) error {
	return markBusy(os.Chtimes(path, time.Time{}, t))
}
