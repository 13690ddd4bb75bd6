package file

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// Lock implements [store.Locker], with a lock of the operating system on an empty file. It clears up after
// the last holder, which may have been killed between a rename and its sync.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	err = s.do(ctx, "lock", name, func(path string) error {
		dir := filepath.Dir(path)
		if _, err := s.fs.Stat(dir); err != nil {
			s.folders.forget(dir)
		}
		return s.inFolder(dir, func() error {
			unlock, err = s.lock(ctx, dir, filepath.Base(path))
			return err
		})
	})
	return unlock, err
}

func (s *Store) lock(ctx context.Context, dir, base string) (unlock func(), err error) {
	release, err := s.tryLock(ctx, filepath.Join(dir, "."+base+vfs.LockSuffix))
	if err != nil {
		return nil, err
	}
	s.removeTempFiles(dir, tempPrefix(base))
	if err := s.fs.SyncDir(dir); err != nil {
		release()
		return nil, err
	}
	return sync.OnceFunc(func() {
		release()
		s.removeEmptyFolders(dir)
	}), nil
}

func (s *Store) tryLock(ctx context.Context, path string) (unlock func(), err error) {
	err = retryWhileBusy(ctx, func() error {
		unlock, err = s.fs.TryLock(path)
		return err
	})
	return unlock, err
}

// guarded runs f with all other writers of the folder held off.
func (s *Store) guarded(ctx context.Context, dir string, f func() error) error {
	for wait := 50 * time.Microsecond; ; wait = min(2*wait, 2*time.Millisecond) {
		unlock, err := s.tryLock(ctx, filepath.Join(dir, vfs.GuardName))
		if err == nil {
			defer unlock()
			return f()
		}
		if !errors.Is(err, store.ErrLocked) {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// retryWhileBusy repeats f for about two seconds while another program holds its file.
func retryWhileBusy(ctx context.Context, f func() error) error {
	for wait := time.Millisecond; ; wait *= 2 {
		err := f()
		if !errors.Is(err, vfs.ErrBusy) || wait > 1100*time.Millisecond {
			return err
		}
		if sleep(ctx, wait) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
