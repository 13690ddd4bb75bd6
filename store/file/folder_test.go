//go:build !js

package file_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/internal/test/simdisk"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

func TestNoCallLeavesAnEmptyFolder(t *testing.T) {
	dir := t.TempDir()
	s := file.New(filepath.Join(dir, "saves"))
	wantEmpty := func() {
		t.Helper()
		wantFiles(t, vfs.OS(dir), dir, "saves")
		if folders, _ := filepath.Glob(filepath.Join(dir, "saves", "[^.]*")); folders != nil {
			t.Fatalf("%q remain", folders)
		}
	}
	is(t, errors.Join(put(t, s, "a/b/c", "1"), put(t, s, "a/d", "2"), s.Delete(t.Context(), "a/b/c")), nil)
	holds(t, s, "a/d", "2")
	is(t, put(t, s, "a/b", "3"), nil)
	is(t, errors.Join(s.Delete(t.Context(), "a/b"), s.Delete(t.Context(), "a/d")), nil)
	wantEmpty()

	_, err := s.Put(t.Context(), "e/f/g", nil, store.IfVersion("stale"))
	is(t, err, store.ErrConflict)
	wantEmpty()

	unlock, err := s.Lock(t.Context(), "h/i/j")
	is(t, errors.Join(err, put(t, s, "h/i/j", "4"), s.Delete(t.Context(), "h/i/j")), nil)
	_, err = s.Lock(t.Context(), "h/i/j")
	is(t, err, store.ErrLocked)
	unlock()
	wantEmpty()
}

func TestANameIsBlockedOnlyByOtherBlobs(t *testing.T) {
	dir := t.TempDir()
	s := file.New(dir)
	is(t, errors.Join(os.MkdirAll(filepath.Join(dir, "old", "x", "y"), 0o777), put(t, s, "old", "1")), nil)
	holds(t, s, "old", "1")

	is(t, put(t, s, "a/b/c", "2"), nil)
	for _, name := range []string{"a", "a/b", "a/b/c/d", "a/b/c/d/e"} {
		is(t, put(t, s, name, "3"), store.ErrName)
		is(t, s.Delete(t.Context(), name), nil)
		holds(t, s, "a/b/c", "2")
	}
}

func TestWritersShareAFolderThatComesAndGoes(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for writer := range 3 {
		s := file.New(dir)
		name := fmt.Sprint("a/b/", writer)
		group.Go(func() {
			for range 40 {
				unlock, err := s.Lock(t.Context(), name)
				if err == nil {
					unlock()
					_, err = s.Put(t.Context(), name, nil, store.IfAbsent())
				}
				if err == nil {
					_, err = s.Stat(t.Context(), name)
				}
				if err := errors.Join(err, s.Delete(t.Context(), name)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestAPutIsDurableInAFolderThatAnotherWriterIsMakingAgain(t *testing.T) {
	disk := simdisk.New()
	s := vfs.FileStore(disk, "/saves")
	is(t, put(t, s, "a/b/w", "old"), nil)
	is(t, vfs.FileStore(disk, "/saves").Delete(t.Context(), "a/b/w"), nil)
	is(t, errors.Join(disk.Mkdir("/saves/a"), disk.Mkdir("/saves/a/b")), nil)
	is(t, put(t, s, "a/b/w", "new"), nil)
	r := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		holds(t, vfs.FileStore(disk.Crash(r), "/saves"), "a/b/w", "new")
	}
}
