package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	err = s.do(ctx, "put", name, func(path string) error {
		// Another process may take the temporary file for a stale one, or someone may remove the folder.
		for tries := 1; ; tries++ {
			if v, err = s.put(ctx, name, path, data, cond); tries == 3 || !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			s.ready.Clear()
		}
	})
	return v, err
}

func (s *Store) put(ctx context.Context, name, path string, data []byte, cond store.Condition) (v store.Version, err error) {
	dir, base := filepath.Dir(path), filepath.Base(path)
	if err := s.prepare(dir); err != nil {
		return "", err
	}
	temp := filepath.Join(dir, fmt.Sprintf("%s%016x%s", tempPrefix(base), rand.Uint64(), tempSuffix))
	f, err := s.fs.Create(temp)
	if err != nil {
		return "", err
	}
	// After a failed sync the kernel may drop the data and report the next sync as a success, so each
	// attempt has a file of its own.
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	if err = cmp.Or(err, f.Close()); err == nil {
		err = s.guarded(ctx, dir, func() (err error) {
			v, err = s.publish(ctx, name, temp, path, cond)
			return err
		})
	}
	if err != nil {
		_ = s.fs.Remove(temp)
		return "", err
	}
	return v, s.fs.SyncDir(dir)
}

const tempSuffix = ".tmp"

// tempPrefix leaves room for a random number within the 255 bytes of a file's name.
func tempPrefix(base string) string {
	return "." + strings.ToValidUTF8(base[:min(len(base), 220)], "") + "."
}

// guarded runs f with all other writers of the folder held off.
func (s *Store) guarded(ctx context.Context, dir string, f func() error) error {
	for wait := 50 * time.Microsecond; ; wait = min(2*wait, 2*time.Millisecond) {
		unlock, err := s.fs.TryLock(filepath.Join(dir, ".cairn-guard"))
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

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// patiently repeats f for about two seconds while another program holds its file.
func patiently(ctx context.Context, f func() error) error {
	for wait := time.Millisecond; ; wait *= 2 {
		if err := f(); !errors.Is(err, vfs.ErrBusy) || wait > 1100*time.Millisecond || sleep(ctx, wait) != nil {
			return err
		}
	}
}

// publish renames temp to path if cond holds.
func (s *Store) publish(ctx context.Context, name, temp, path string, cond store.Condition) (store.Version, error) {
	old, err := s.stat(name, path)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	if !cond.Holds(old.Version) {
		return "", store.ErrConflict
	}
	if old.Version == "" {
		old.Modified = s.deletedAt(path)
	}
	v, err := s.stamp(ctx, name, temp, old.Modified)
	if err != nil {
		return "", err
	}
	return v, patiently(ctx, func() error { return s.fs.Rename(temp, path) })
}

// stamp makes a file's time later than after, so that its version is a new one however coarse the clock of
// the file system is. FAT counts in steps of two seconds.
func (s *Store) stamp(ctx context.Context, name, path string, after time.Time) (store.Version, error) {
	t := time.Now()
	for _, step := range [...]time.Duration{time.Microsecond, 10 * time.Millisecond, time.Second, 2 * time.Second} {
		if t.Before(after.Add(step)) {
			t = after.Add(step)
		}
		refused := patiently(ctx, func() error { return s.fs.SetModTime(path, t) })
		info, err := s.stat(name, path)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return "", fs.ErrNotExist
		case err != nil:
			return "", err
		case info.Modified.After(after), refused != nil && !info.Modified.Equal(after):
			return info.Version, nil
		case refused != nil:
			return "", refused
		}
	}
	return "", errors.New("the file system does not keep the times of files")
}

// A grave is a file that was deleted. Another of that name must not get its time.
type grave struct {
	path     string
	modified time.Time
}

func (s *Store) deletedAt(path string) (modified time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.graves {
		if g.path == path {
			modified = g.modified
		}
	}
	return modified
}

// bury remembers a deleted file for as long as the coarsest clock could give its time again.
func (s *Store) bury(path string, modified time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.graves = slices.DeleteFunc(append(s.graves, grave{path, modified}), func(g grave) bool {
		return time.Since(g.modified) > 2*time.Second
	})
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return s.do(ctx, "delete", name, func(path string) error {
		dir := filepath.Dir(path)
		info, err := s.stat(name, path)
		if err == nil {
			remove := func() error {
				s.bury(path, info.Modified)
				return patiently(ctx, func() error { return s.fs.Remove(path) })
			}
			if err = s.guarded(ctx, dir, remove); vfs.Full(err) {
				err = remove() // there is no room for the guard, so no put can hold it
			}
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// If the file is absent, that may be the work of a call whose sync failed.
		if err = s.fs.SyncDir(dir); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}
