package file

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Lock implements [store.Locker], with a lock of the operating system on an empty file. It clears up after
// the last holder, which may have been killed between a rename and its sync.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	err = s.do(ctx, "lock", name, func(path string) error {
		dir, base := filepath.Dir(path), filepath.Base(path)
		if _, err := s.fs.Stat(dir); err != nil {
			s.ready.Clear()
		}
		if err := s.prepare(dir); err != nil {
			return err
		}
		release, err := s.fs.TryLock(filepath.Join(dir, "."+base+".lck"))
		if err != nil {
			return err
		}
		s.sweep(dir, tempPrefix(base))
		if err := s.fs.SyncDir(dir); err != nil {
			release()
			return err
		}
		unlock = sync.OnceFunc(release)
		return nil
	})
	return unlock, err
}

// prepare makes a folder fit for writing, once.
func (s *Store) prepare(dir string) error {
	if _, ok := s.ready.Load(dir); ok {
		return nil
	}
	if err := s.makeDir(dir); err != nil {
		return err
	}
	s.sweep(dir, "")
	// A killed writer may have left a name that is visible and not durable. What is built on it must not
	// outlive it.
	if err := s.fs.SyncDir(dir); err != nil {
		return err
	}
	s.ready.Store(dir, nil)
	return nil
}

// makeDir creates dir and its parents, durably. It syncs those that exist too, since whoever made them
// may not have lived to do so.
func (s *Store) makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if parent == dir || filepath.Base(dir) == ".." {
		return nil
	}
	if err := s.makeDir(parent); err != nil {
		return err
	}
	if err := s.unmake(dir); err != nil {
		return err
	}
	_, err := s.fs.Stat(dir)
	made := false
	if errors.Is(err, fs.ErrNotExist) {
		err = s.fs.Mkdir(dir)
		made = err == nil
	}
	if err != nil && !errors.Is(err, fs.ErrExist) && (len(dir) >= len(s.dir) || !errors.Is(err, fs.ErrPermission)) {
		return err
	}
	switch err = s.fs.SyncDir(parent); {
	case errors.Is(err, fs.ErrPermission): // a folder can be open to passing through, and not to reading
		return nil
	case err != nil && made:
		s.unsound.Store(dir, nil)
		_ = s.unmake(dir)
	}
	return err
}

// unmake removes a folder whose making failed in its sync, since a second sync would prove nothing. Until
// that works, nothing is built on it. One that is no longer empty belongs to another writer.
func (s *Store) unmake(dir string) error {
	if _, ok := s.unsound.Load(dir); !ok {
		return nil
	}
	if err := s.fs.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
		return err
	}
	s.unsound.Delete(dir)
	return nil
}

// staleAfter is an age that the temporary file of a living writer does not reach.
const staleAfter = time.Hour

// sweep removes the temporary files that are stale, or have the prefix of a lock just taken.
func (s *Store) sweep(dir, prefix string) {
	entries, _ := s.fs.ReadDir(dir) // they harm nothing, and the next sweep tries again
	for _, entry := range entries {
		if !isTemp(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if prefix != "" && strings.HasPrefix(entry.Name(), prefix) || err == nil && time.Since(info.ModTime()) > staleAfter {
			_ = s.fs.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// isTemp is strict, since the folder may hold the files of other programs.
func isTemp(name string) bool {
	name, ok := strings.CutSuffix(name, tempSuffix)
	number := name[strings.LastIndexByte(name, '.')+1:]
	_, err := strconv.ParseUint(number, 16, 64)
	return ok && err == nil && len(number) == 16 && name[0] == '.'
}
