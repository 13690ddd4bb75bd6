package file

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/cairn-ecs/cairn/store"
)

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	err = s.do(ctx, "put", name, func(path string) error {
		dir := filepath.Dir(path)
		if err := makeDir(dir); err != nil {
			return err
		}
		temp, err := os.CreateTemp(dir, ".tmp-*")
		if err != nil {
			return err
		}
		defer func() { _ = os.Remove(temp.Name()) }()
		_, err = temp.Write(data)
		// The clock of a file system is too coarse to tell versions apart.
		if err = cmp.Or(err, os.Chtimes(temp.Name(), time.Time{}, time.Now()), temp.Sync(), temp.Close()); err != nil {
			return err
		}
		if v, err = publish(ctx, name, temp.Name(), path, cond); err != nil {
			return err
		}
		return syncDir(dir)
	})
	return v, err
}

// publish renames temp to path if cond holds, with all other writers of the folder held off.
func publish(ctx context.Context, name, temp, path string, cond store.Condition) (store.Version, error) {
	guard := flock.New(filepath.Join(filepath.Dir(path), ".lock"))
	if _, err := guard.TryLockContext(ctx, time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = guard.Close() }()
	old, err := stat(name, path)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	if !cond.Holds(old.Version) {
		return "", store.ErrConflict
	}
	info, err := stat(name, temp)
	if err != nil {
		return "", err
	}
	return info.Version, os.Rename(temp, path)
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return s.do(ctx, "delete", name, func(path string) error {
		if err := os.Remove(path); err != nil {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		return syncDir(filepath.Dir(path))
	})
}

// Lock implements [store.Locker], with a lock of the operating system on an empty file.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	err = s.do(ctx, "lock", name, func(path string) error {
		dir, base := filepath.Split(path)
		if err := makeDir(filepath.Clean(dir)); err != nil {
			return err
		}
		lock := flock.New(filepath.Join(dir, "."+base+".lock"))
		if ok, err := lock.TryLock(); !ok {
			return cmp.Or(err, store.ErrLocked)
		}
		unlock = sync.OnceFunc(func() { _ = lock.Close() })
		return nil
	})
	return unlock, err
}

// makeDir creates dir and its parents, durably.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(parent)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return cmp.Or(f.Sync(), f.Close())
}
