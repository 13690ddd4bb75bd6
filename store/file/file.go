// Package file is a store in a folder, with a file for each blob.
//
// A put writes a temporary file, syncs it, renames it into place and syncs the folder. Temporary
// files and locks have names that start with a dot, which no blob's does. A slash in a name makes a
// subfolder, so one name cannot be both a blob and the folder of another.
package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store] and [store.Locker].
type Store struct{ dir string }

// New returns the store in dir, which the first write creates.
func New(dir string) *Store { return &Store{dir: filepath.Clean(dir)} }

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
	switch _, system := errors.AsType[syscall.Errno](err); {
	case !system:
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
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

func stat(name, path string) (store.Info, error) {
	info, err := os.Stat(path)
	return describe(name, info, err)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = s.do(ctx, "get", name, func(path string) error {
		var found fs.FileInfo
		f, err := os.Open(path)
		if err == nil {
			defer func() { _ = f.Close() }()
			found, err = f.Stat()
		}
		info, err := describe(name, found, err)
		if err != nil {
			return err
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
		info, err = stat(name, path)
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
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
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
		} else if info, err := stat(name, filepath.Join(dir, entry.Name())); err == nil {
			infos = append(infos, info)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return infos, nil
}
