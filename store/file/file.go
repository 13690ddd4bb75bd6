// Package file is a store in a folder, with a file for each blob.
//
// A put writes a temporary file, syncs it, renames it into place and syncs the folder. Temporary
// files and locks have names that start with a dot, which no blob's does. A slash in a name makes a
// subfolder, so one name cannot be both a blob and the folder of another. The folder itself may be a
// symbolic link; one inside it is followed only if it is relative and stays inside.
package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store] and [store.Locker].
type Store struct {
	fs    vfs.FS
	dir   string
	ready sync.Map // of the folders that are known to be durable
	// unsound holds the folders that were made, and then neither synced nor removed.
	unsound sync.Map

	mu     sync.Mutex
	graves []grave
}

// New returns the store in dir, which the first write creates. Reading needs no right to write.
func New(dir string) *Store {
	dir = filepath.Clean(dir)
	return &Store{fs: vfs.OS(dir), dir: dir}
}

func init() {
	vfs.FileStore = func(fsys vfs.FS, dir string) store.Store { return &Store{fs: fsys, dir: filepath.Clean(dir)} }
}

// do runs f with the path of a blob, and sorts its error into the kinds of package store.
func (s *Store) do(ctx context.Context, op, name string, f func(path string) error) error {
	err := cmp.Or(ctx.Err(), store.CheckName(name))
	if err == nil {
		err = classify(f(filepath.Join(s.dir, filepath.FromSlash(name))))
	}
	if err != nil {
		return &store.Error{Op: op, Name: name, Err: err}
	}
	return nil
}

func classify(err error) error {
	switch {
	case err == nil, fault.Is(err, store.ErrNotFound, store.ErrConflict, store.ErrLocked, context.Canceled, context.DeadlineExceeded):
		return err
	case errors.Is(err, vfs.ErrEscapes):
		return fmt.Errorf("%w: %w", store.ErrName, err)
	case vfs.Full(err):
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}

// describe turns the result of a stat into that of [store.Store.Stat].
func describe(name string, info fs.FileInfo, err error) (store.Info, error) {
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.IsDir():
		return store.Info{}, store.ErrNotFound
	case err != nil:
		return store.Info{}, err
	}
	version := fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
	return store.Info{Name: name, Size: info.Size(), Version: store.Version(version), Modified: info.ModTime()}, nil
}

func (s *Store) stat(name, path string) (store.Info, error) {
	info, err := s.fs.Stat(path)
	return describe(name, info, err)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = s.do(ctx, "get", name, func(path string) error {
		var f vfs.File
		var found fs.FileInfo
		err := patiently(ctx, func() (err error) {
			f, err = s.fs.Open(path)
			return err
		})
		if err == nil {
			defer func() { _ = f.Close() }()
			found, err = f.Stat()
		}
		info, err := describe(name, found, err)
		if err != nil {
			return err
		}
		if info.Size > math.MaxInt {
			return fmt.Errorf("its %d bytes do not fit in memory", info.Size)
		}
		data, v = make([]byte, info.Size), info.Version
		_, err = io.ReadFull(f, data)
		return err
	})
	return data, v, err
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = s.do(ctx, "stat", name, func(path string) error {
		info, err = s.stat(name, path)
		return err
	})
	return info, err
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	var infos []store.Info
	err := ctx.Err()
	if folder, _ := path.Split(prefix); err == nil && store.CheckName(folder+"x") == nil {
		infos, err = s.list(nil, folder, prefix)
	}
	if err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: classify(err)}
	}
	slices.SortFunc(infos, func(a, b store.Info) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

func (s *Store) list(infos []store.Info, folder, prefix string) ([]store.Info, error) {
	dir := filepath.Join(s.dir, filepath.FromSlash(folder))
	found, err := s.fs.Stat(dir)
	var entries []fs.DirEntry
	if err == nil && (found.IsDir() || folder == "") {
		entries, err = s.fs.ReadDir(dir)
	}
	if err != nil && !fault.Is(err, fs.ErrNotExist, vfs.ErrEscapes) {
		return nil, err
	}
	for _, entry := range entries {
		name := folder + entry.Name()
		if !strings.HasPrefix(name, prefix) || store.CheckName(name) != nil {
			continue
		}
		if entry.IsDir() {
			if infos, err = s.list(infos, name+"/", prefix); err != nil {
				return nil, err
			}
			continue
		}
		if found, err = entry.Info(); err == nil && found.Mode()&fs.ModeSymlink != 0 {
			found, err = s.fs.Stat(filepath.Join(dir, entry.Name()))
		}
		if info, err := describe(name, found, err); err == nil {
			infos = append(infos, info)
		} else if !fault.Is(err, store.ErrNotFound, vfs.ErrEscapes) {
			return nil, err
		}
	}
	return infos, nil
}
