// Package file is a store in a folder, with a file for each blob.
//
// A put writes a temporary file, syncs it, renames it into place and syncs the folder. Temporary
// files and locks have names that start with a dot, which no blob's does. A slash in a name makes a
// subfolder, so one name cannot be both a blob and the folder of another. The folder itself may be a
// symbolic link; one inside it is followed only if it is relative and stays inside. A subfolder goes with
// its last blob.
//
// On a disk that ignores case or Unicode normal forms, as on Windows and macOS, the spellings of a name are
// one blob. A listing spells the names as its prefix does.
package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"runtime"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store] and [store.Locker].
type Store struct {
	fs      vfs.FS
	dir     string
	windows bool

	folders   folders
	deletions deletions
}

// New returns the store in dir, which the first write creates. Reading needs no right to write.
func New(dir string) *Store {
	dir = filepath.Clean(dir)
	return newStore(vfs.OS(dir), dir)
}

func newStore(fsys vfs.FS, dir string) *Store {
	return &Store{fs: fsys, dir: filepath.Clean(dir), windows: runtime.GOOS == "windows"}
}

func init() {
	vfs.FileStore = func(fsys vfs.FS, dir string) store.Store { return newStore(fsys, dir) }
}

// do runs f with the path of a blob, and sorts its error into the kinds of package store.
func (s *Store) do(ctx context.Context, op, name string, f func(path string) error) error {
	err := cmp.Or(ctx.Err(), s.checkName(name))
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
	case err == nil, fault.Is(err, store.ErrNotFound, store.ErrConflict, store.ErrLocked, store.ErrName, context.Canceled, context.DeadlineExceeded):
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
		data, v, err = s.read(ctx, name, path)
		return err
	})
	return data, v, err
}

func (s *Store) read(ctx context.Context, name, path string) ([]byte, store.Version, error) {
	var f vfs.File
	err := retryWhileBusy(ctx, func() (err error) {
		f, err = s.fs.Open(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", store.ErrNotFound
	}
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = f.Close() }()
	found, err := f.Stat()
	info, err := describe(name, found, err)
	if err != nil {
		return nil, "", err
	}
	if info.Size > math.MaxInt {
		return nil, "", fmt.Errorf("its %d bytes do not fit in memory", info.Size)
	}
	data := make([]byte, info.Size)
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, "", err
	}
	return data, info.Version, nil
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = s.do(ctx, "stat", name, func(path string) error {
		info, err = s.stat(name, path)
		return err
	})
	return info, err
}
