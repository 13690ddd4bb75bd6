package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"io/fs"
	"os"
	"path"
	"testing/fstest"
	"time"
)

func readFolder(dir string) (fstest.MapFS, error) {
	folder := os.DirFS(dir)
	files := fstest.MapFS{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
	return files, err
}

// pack returns an archive that unpacks to one folder. It has nothing of the builder's clock, user or
// umask, so the same files give the same bytes.
func pack(folder, ending string, files fstest.MapFS) ([]byte, error) {
	date := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	tree := fstest.MapFS{}
	for name, file := range files {
		name = folder + "/" + name
		tree[name] = &fstest.MapFile{Data: file.Data, Mode: cmp.Or(file.Mode, 0o644), ModTime: date}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			tree[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: date}
		}
	}
	var out bytes.Buffer
	if ending == ".zip" {
		z := zip.NewWriter(&out)
		err := cmp.Or(z.AddFS(tree), z.Close())
		return out.Bytes(), err
	}
	z := gzip.NewWriter(&out)
	t := tar.NewWriter(z)
	err := cmp.Or(t.AddFS(tree), t.Close(), z.Close())
	return out.Bytes(), err
}
