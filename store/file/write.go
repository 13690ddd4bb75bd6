package file

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	err = s.do(ctx, "put", name, func(path string) error {
		return s.inFolder(filepath.Dir(path), func() error {
			v, err = s.put(ctx, name, path, data, cond)
			return err
		})
	})
	return v, err
}

func (s *Store) put(ctx context.Context, name, path string, data []byte, cond store.Condition) (v store.Version, err error) {
	dir := filepath.Dir(path)
	if err := s.settle(dir); err != nil {
		return "", err
	}
	temp, err := s.writeTemp(path, data)
	if err != nil {
		return "", err
	}
	err = s.syncIfRemade(dir)
	if err == nil {
		err = s.guarded(ctx, dir, func() error {
			v, err = s.publish(ctx, name, temp, path, cond)
			return err
		})
	}
	if err != nil {
		_ = s.fs.Remove(temp)
		return "", err
	}
	if err := s.fs.SyncDir(dir); err != nil {
		return "", err
	}
	s.folders.remember(dir, store.Info{Name: name, Version: v})
	return v, nil
}

// publish renames temp to path if cond holds.
func (s *Store) publish(ctx context.Context, name, temp, path string, cond store.Condition) (store.Version, error) {
	found, err := s.fs.Stat(path)
	isFolder := err == nil && found.IsDir()
	old, err := describe(name, found, err)
	if errors.Is(err, store.ErrNotFound) {
		old.Modified = s.deletions.timeOf(path)
	} else if err != nil {
		return "", err
	}
	if !cond.Holds(old.Version) {
		return "", store.ErrConflict
	}
	if isFolder && !s.removeEmptyTree(path) {
		return "", errIsFolder
	}
	v, err := s.stamp(ctx, name, temp, old.Modified)
	if err != nil {
		return "", err
	}
	return v, retryWhileBusy(ctx, func() error { return s.fs.Rename(temp, path) })
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return s.do(ctx, "delete", name, func(path string) error {
		dir := filepath.Dir(path)
		if err := s.settle(dir); err != nil {
			return err
		}
		if err := s.remove(ctx, name, path); err != nil && !fault.Is(err, store.ErrNotFound, fs.ErrNotExist) {
			return err
		}
		// The folder is synced even if the file was absent, which may be the work of a call whose sync failed.
		if err := s.syncDeletions(dir); err != nil {
			return err
		}
		s.removeEmptyFolders(dir)
		return nil
	})
}

func (s *Store) remove(ctx context.Context, name, path string) error {
	info, err := s.stat(name, path)
	if err != nil {
		return err
	}
	removeFile := func() error {
		s.deletions.note(path, info.Modified)
		return retryWhileBusy(ctx, func() error { return s.fs.Remove(path) })
	}
	err = s.guarded(ctx, filepath.Dir(path), removeFile)
	if vfs.Full(err) {
		return removeFile() // There is no room for the guard, so no put can hold it.
	}
	return err
}
