package file

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// List implements [store.Store]. It reads all the names in the prefix's folder, so many slots are quicker to
// open if they are spread over subfolders.
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	if err := ctx.Err(); err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: err}
	}
	folder, start := path.Split(prefix)
	if s.checkName(folder+"x") != nil {
		return nil, nil // No blob is in such a folder.
	}
	infos, err := s.appendFolder(nil, folder, start)
	if err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: classify(err)}
	}
	slices.SortFunc(infos, func(a, b store.Info) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

// appendFolder appends the blobs whose names begin with folder and then start. folder is empty, or ends with a slash.
func (s *Store) appendFolder(infos []store.Info, folder, start string) ([]store.Info, error) {
	dir := filepath.Join(s.dir, filepath.FromSlash(folder))
	entries, err := s.readFolder(dir)
	if err != nil {
		return nil, err
	}
	for _, m := range s.matching(dir, entries, start) {
		name := folder + m.name
		if s.checkName(name) != nil {
			continue
		}
		if m.entry.IsDir() {
			infos, err = s.appendFolder(infos, name+"/", "")
			if err != nil {
				return nil, err
			}
			continue
		}
		info, err := s.describeEntry(name, dir, m.entry)
		if fault.Is(err, store.ErrNotFound, vfs.ErrEscapes) {
			continue
		}
		if err != nil {
			return nil, err
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// readFolder gives no entries for a folder that is absent, or is not one of the store's.
func (s *Store) readFolder(dir string) ([]fs.DirEntry, error) {
	found, err := s.fs.Stat(dir)
	var entries []fs.DirEntry
	// If the store's own folder is a file, reading it gives the error that says so.
	if err == nil && (found.IsDir() || dir == s.dir) {
		entries, err = s.fs.ReadDir(dir)
	}
	if fault.Is(err, fs.ErrNotExist, vfs.ErrEscapes) {
		return nil, nil
	}
	return entries, err
}

func (s *Store) describeEntry(name, dir string, entry fs.DirEntry) (store.Info, error) {
	found, err := entry.Info()
	if err == nil && found.Mode()&fs.ModeSymlink != 0 {
		found, err = s.fs.Stat(filepath.Join(dir, entry.Name()))
	}
	return describe(name, found, err)
}
