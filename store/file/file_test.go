//go:build !js

package file_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/internal/test/simdisk"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/storetest"
)

func TestKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return file.New(filepath.Join(t.TempDir(), "new", "saves")) })
}

func TestKeepsTheContractWithACoarseClock(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store {
		disk := simdisk.New()
		disk.Tick = 2 * time.Second
		return vfs.FileStore(disk, "/saves")
	})
}

func put(t *testing.T, s store.Store, name, data string) error {
	_, err := s.Put(t.Context(), name, []byte(data), store.Always())
	return err
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func holds(t *testing.T, s store.Store, name, want string) {
	t.Helper()
	if got, _, err := s.Get(t.Context(), name); string(got) != want {
		t.Fatalf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func wantFiles(t *testing.T, fsys vfs.FS, dir string, want ...string) {
	t.Helper()
	entries, err := fsys.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Fatalf("the folder holds %q, %v; want %q", got, err, want)
	}
}

func TestSuccessAfterAnyFailureIsDurable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for step, reached := 0, true; reached; step++ {
		disk, calls := simdisk.New(), 0
		disk.Before = func(simdisk.Op) error {
			if calls++; calls-1 == step {
				return syscall.EIO
			}
			return nil
		}
		s := vfs.FileStore(disk, "/a/saves")
		for _, data := range []string{"old", "new", ""} {
			write := func() error {
				if data == "" {
					return s.Delete(t.Context(), "d/w")
				}
				return put(t, s, "d/w", data)
			}
			if err := write(); err != nil {
				is(t, err, store.ErrUnavailable)
				is(t, write(), nil)
			}
			for range 20 {
				holds(t, vfs.FileStore(disk.Crash(r), "/a/saves"), "d/w", data)
			}
		}
		reached, disk.Before = calls > step, nil
		wantFiles(t, disk, "/a/saves/d")
	}
}

func TestFullDiskLeavesTheOldBlobAndNoTemporaryFile(t *testing.T) {
	disk := simdisk.New()
	s := vfs.FileStore(disk, "/saves")
	is(t, put(t, s, "w", "old"), nil)
	disk.Before = func(op simdisk.Op) error { return map[string]error{"write": syscall.ENOSPC}[op.Kind] }
	is(t, put(t, s, "w", "new"), store.ErrFull)
	holds(t, s, "w", "old")
	wantFiles(t, disk, "/saves", "w")
	disk.Before = func(op simdisk.Op) error { return map[string]error{"lock": syscall.ENOSPC}[op.Kind] }
	is(t, s.Delete(t.Context(), "w"), nil)
	wantFiles(t, disk, "/saves")
}

func TestRenameWaitsForAScannerButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := simdisk.New()
		s := vfs.FileStore(disk, "/saves")
		is(t, put(t, s, "w", "first"), nil)
		var until time.Time
		disk.Before = func(op simdisk.Op) error {
			if op.Kind == "remove" && filepath.Base(op.Path) == "w" {
				t.Error("the old save was deleted")
			}
			if op.Kind == "rename" && time.Now().Before(until) {
				return vfs.ErrBusy
			}
			return nil
		}
		until = time.Now().Add(time.Second)
		is(t, put(t, s, "w", "second"), nil)
		until = time.Now().Add(5 * time.Second)
		is(t, put(t, s, "w", "third"), store.ErrUnavailable)
		holds(t, s, "w", "second")
		wantFiles(t, disk, "/saves", "w")
	})
}

func TestStaleTemporaryFilesAreCleared(t *testing.T) {
	dir := t.TempDir()
	for name, age := range map[string]time.Duration{
		".w.0123456789abcdef.tmp": 0, ".w.wal.1.0123456789abcdef.tmp": 0, ".old.0123456789abcdef.tmp": 2 * time.Hour,
		".busy.0123456789abcdef.tmp": 0, ".w.editor.tmp": 2 * time.Hour,
	} {
		path := filepath.Join(dir, name)
		is(t, errors.Join(os.WriteFile(path, nil, 0o666), os.Chtimes(path, time.Time{}, time.Now().Add(-age))), nil)
	}
	unlock, err := file.New(dir).Lock(t.Context(), "w")
	is(t, err, nil)
	unlock()
	_ = os.Remove(filepath.Join(dir, ".w.lck")) // it stays on Windows
	wantFiles(t, vfs.OS(dir), dir, ".busy.0123456789abcdef.tmp", ".w.editor.tmp")
}

func TestPutOutlivesTheRemovalOfItsFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "saves")
	s := file.New(dir)
	is(t, errors.Join(put(t, s, "w", "old"), os.RemoveAll(dir), put(t, s, "w", "new")), nil)
	holds(t, s, "w", "new")
}

func TestReadingNeedsNoRightToWrite(t *testing.T) {
	disk := simdisk.New()
	is(t, put(t, vfs.FileStore(disk, "/saves"), "d/w", "data"), nil)
	disk.Before = func(op simdisk.Op) error {
		if op.Writes() || op.Kind == "lock" || op.Kind == "touch" {
			return syscall.EROFS
		}
		return nil
	}
	s := vfs.FileStore(disk, "/saves")
	if infos, err := s.List(t.Context(), ""); len(infos) != 1 {
		t.Fatal(infos, err)
	}
	holds(t, s, "d/w", "data")
	is(t, put(t, s, "d/w", "more"), store.ErrUnavailable)
}

func TestFilesHaveOrdinaryPermissions(t *testing.T) {
	dir := t.TempDir()
	is(t, errors.Join(put(t, file.New(dir), "w", ""), os.WriteFile(filepath.Join(dir, "plain"), nil, 0o666)), nil)
	got, _ := os.Stat(filepath.Join(dir, "w"))
	want, _ := os.Stat(filepath.Join(dir, "plain"))
	if got.Mode() != want.Mode() {
		t.Errorf("got %v, want %v", got.Mode(), want.Mode())
	}
}

func TestLinksDoNotLeadOutOfTheFolder(t *testing.T) {
	top := t.TempDir()
	outer, s := file.New(top), file.New(filepath.Join(top, "door"))
	is(t, errors.Join(put(t, outer, "other/notes", "outside"), put(t, outer, "saves/w", "inside")), nil)
	for link, target := range map[string]string{"door": "saves", "saves/near": "w", "saves/far": "../other/notes", "saves/dir": "../other"} {
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(top, link)); err != nil {
			t.Skip("no symbolic links here: ", err)
		}
	}
	holds(t, s, "near", "inside")
	for _, name := range []string{"far", "dir/notes"} {
		_, _, err := s.Get(t.Context(), name)
		is(t, err, store.ErrName)
		is(t, put(t, s, name, "changed"), store.ErrName)
		is(t, s.Delete(t.Context(), name), store.ErrName)
	}
	holds(t, outer, "other/notes", "outside")
	for prefix, want := range map[string]int{"": 2, "dir/": 0, "w/": 0} {
		if infos, err := s.List(t.Context(), prefix); len(infos) != want || err != nil {
			t.Errorf("list %q: %v, %v", prefix, infos, err)
		}
	}
}

func TestNoChangeOutlivesADeletionWhoseSyncFailed(t *testing.T) {
	for name, change := range map[string]func(store.Store) error{
		"put":    func(s store.Store) error { return put(t, s, "b", "new") },
		"delete": func(s store.Store) error { return s.Delete(t.Context(), "b") },
	} {
		disk := simdisk.New()
		s := vfs.FileStore(disk, "/saves")
		is(t, errors.Join(put(t, s, "a", "old"), put(t, s, "b", "old")), nil)
		disk.Before = func(op simdisk.Op) error {
			if op.Kind == "syncdir" {
				return syscall.EIO
			}
			return nil
		}
		is(t, s.Delete(t.Context(), "a"), syscall.EIO)
		r := rand.New(rand.NewPCG(1, 1))
		var crashes []*simdisk.Disk
		disk.Before = func(simdisk.Op) error {
			for range 20 {
				crashes = append(crashes, disk.Crash(r))
			}
			return nil
		}
		is(t, change(s), nil)
		for _, crash := range crashes {
			after := vfs.FileStore(crash, "/saves")
			a, _, _ := after.Get(t.Context(), "a")
			if b, _, _ := after.Get(t.Context(), "b"); a != nil && string(b) != "old" {
				t.Fatalf("the %s survived, and the deletion before it did not", name)
			}
		}
	}
}
