// Package frozen holds saves that a release wrote, and the small games that they belong to. Every later
// release must open them whole.
//
// Nothing under testdata may change, and neither may the games' types or what [Game.Check] and [Saga.Check]
// expect. A later format gets a folder of its own from the command in freeze.
package frozen

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/cairn-ecs/cairn/store"
)

//go:embed testdata
var files embed.FS

// Format1 returns the files of format 1.
func Format1() fs.FS {
	folder, _ := fs.Sub(files, "testdata/format1") // it fails only on an invalid path
	return folder
}

// Format2 returns the files of format 2. Its plain saves would be those of format 1, so it has none.
func Format2() fs.FS {
	folder, _ := fs.Sub(files, "testdata/format2")
	return folder
}

// SumsFile is where a frozen folder keeps its [Sums].
const SumsFile = "SHA256SUMS"

// Sums lists the checksums of a folder's files, in the form that sha256sum checks.
func Sums(folder fs.FS) (string, error) {
	var list strings.Builder
	err := eachFile(folder, ".", func(name string, data []byte) error {
		if name != SumsFile {
			fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(data), name)
		}
		return nil
	})
	return list.String(), err
}

// CheckSums fails if a file of a frozen folder was edited, added or removed.
func CheckSums(folder fs.FS) error {
	want, err := fs.ReadFile(folder, SumsFile)
	if err != nil {
		return err
	}
	got, err := Sums(folder)
	if err != nil {
		return err
	}
	if err := sameLines(got, string(want)); err != nil {
		return fmt.Errorf("frozen files have changed; restore them, and make the reader accept them as they were:\n%w", err)
	}
	return nil
}

// Fill puts the files under one folder of a format into a store.
func Fill(ctx context.Context, s store.Store, format fs.FS, folder string) error {
	return eachFile(format, folder, func(name string, data []byte) error {
		_, err := s.Put(ctx, strings.TrimPrefix(name, folder+"/"), data, store.IfAbsent())
		return err
	})
}

func eachFile(folder fs.FS, root string, f func(name string, data []byte) error) error {
	return fs.WalkDir(folder, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		return f(name, data)
	})
}
