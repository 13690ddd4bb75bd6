//go:build !js

package file_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/internal/test/simdisk"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

// A lenientDisk ignores case and Unicode normal forms, and keeps the spelling that a file was made with.
type lenientDisk struct {
	vfs.FS
	// decomposes makes it keep new names in normal form D, as HFS+ does.
	decomposes bool
}

func comparableName(name string) string { return strings.ToLower(norm.NFD.String(name)) }

// resolve returns the path as the disk spells it.
func (d lenientDisk) resolve(path string) string {
	if filepath.Dir(path) == path {
		return path
	}
	dir, base := d.resolve(filepath.Dir(path)), filepath.Base(path)
	entries, _ := d.FS.ReadDir(dir)
	for _, entry := range entries {
		if comparableName(entry.Name()) == comparableName(base) {
			return filepath.Join(dir, entry.Name())
		}
	}
	if d.decomposes {
		base = norm.NFD.String(base)
	}
	return filepath.Join(dir, base)
}

func (d lenientDisk) Open(p string) (vfs.File, error)         { return d.FS.Open(d.resolve(p)) }
func (d lenientDisk) Create(p string) (vfs.File, error)       { return d.FS.Create(d.resolve(p)) }
func (d lenientDisk) Stat(p string) (fs.FileInfo, error)      { return d.FS.Stat(d.resolve(p)) }
func (d lenientDisk) ReadDir(p string) ([]fs.DirEntry, error) { return d.FS.ReadDir(d.resolve(p)) }
func (d lenientDisk) Mkdir(p string) error                    { return d.FS.Mkdir(d.resolve(p)) }
func (d lenientDisk) SyncDir(p string) error                  { return d.FS.SyncDir(d.resolve(p)) }
func (d lenientDisk) Remove(p string) error                   { return d.FS.Remove(d.resolve(p)) }
func (d lenientDisk) RemoveDir(p string) error                { return d.FS.RemoveDir(d.resolve(p)) }
func (d lenientDisk) Rename(a, b string) error                { return d.FS.Rename(d.resolve(a), d.resolve(b)) }
func (d lenientDisk) SetModTime(p string, t time.Time) error  { return d.FS.SetModTime(d.resolve(p), t) }
func (d lenientDisk) TryLock(p string) (func(), error)        { return d.FS.TryLock(comparableName(p)) }

// playAndKill adds ticks to a slot, and returns the disk as a killed game would leave it.
func playAndKill(t *testing.T, disk *simdisk.Disk, s store.Store, name string, ticks int) *simdisk.Disk {
	t.Helper()
	w := ecs.NewWorld()
	slot, err := persist.Open(t.Context(), w, s, name)
	is(t, err, nil)
	for range ticks {
		w.Spawn()
		w.Update(time.Millisecond)
		is(t, slot.Flush(t.Context()), nil)
	}
	left := disk.Kill()
	is(t, slot.Close(t.Context()), nil)
	return left
}

func wantTick(t *testing.T, s store.Store, name string, want uint64) {
	t.Helper()
	w := ecs.NewWorld()
	if _, err := persist.Load(t.Context(), w, s, name); err != nil || w.Tick() != want {
		t.Fatalf("%q loads at tick %d, %v; want %d", name, w.Tick(), err, want)
	}
}

var spellings = [][2]string{
	{"ada.cairn", "Ada.cairn"},
	{"Players/ADA", "players/ada"},
	{"zo\u00eb.cairn", "zoe\u0308.cairn"},
	{"E\u0301LISE", "\u00e9lise"},
	{"\ud55c", "\u1112\u1161\u11ab"},
}

func TestSpellingsThatTheDiskTakesForOneAreOneSlot(t *testing.T) {
	for _, decomposes := range []bool{false, true} {
		for _, names := range spellings {
			on := func(disk *simdisk.Disk) store.Store { return vfs.FileStore(lenientDisk{disk, decomposes}, "/saves") }
			disk := simdisk.New()
			disk = playAndKill(t, disk, on(disk), names[0], 10)
			wantTick(t, on(disk), names[1], 10)

			disk = playAndKill(t, disk, on(disk), names[1], 5)
			wantTick(t, on(disk), names[0], 15)
			wantTick(t, on(disk), names[1], 15)
			list, err := persist.List(t.Context(), on(disk), "")
			if err != nil || len(list) != 1 || list[0].Tick != 15 || list[0].Err != nil {
				t.Fatalf("%q are listed as %+v, %v", names, list, err)
			}

			is(t, persist.Delete(t.Context(), on(disk), names[1]), nil)
			wantFiles(t, disk, "/saves")
		}
	}
}

func TestSpellingsThatTheDiskTellsApartAreTwoSlots(t *testing.T) {
	for _, names := range spellings {
		disk := simdisk.New()
		disk = playAndKill(t, disk, vfs.FileStore(disk, "/saves"), names[0], 10)
		disk = playAndKill(t, disk, vfs.FileStore(disk, "/saves"), names[1], 5)
		s := vfs.FileStore(disk, "/saves")
		list, err := persist.List(t.Context(), s, "")
		if err != nil || len(list) != 2 || list[0].Tick+list[1].Tick != 15 {
			t.Fatalf("%q are listed as %+v, %v", names, list, err)
		}
		wantTick(t, s, names[1], 5)
		is(t, persist.Delete(t.Context(), s, names[1]), nil)
		wantTick(t, s, names[0], 10)
	}
}

func TestWindowsDevicesAreRefusedThere(t *testing.T) {
	s := file.New(t.TempDir()).AsOnWindows()
	for _, name := range []string{"COM¹", "lpt³.cairn", "a/com² .txt/b", "CONIN$", "conout$.cairn"} {
		_, err := s.Stat(t.Context(), name)
		if !errors.Is(err, store.ErrName) || !strings.Contains(err.Error(), "device on Windows") {
			t.Errorf("%s: %v", name, err)
		}
		is(t, put(t, s, name, ""), store.ErrName)
	}
	is(t, errors.Join(put(t, s, "COM⁴", ""), put(t, s, "CONIN", "")), nil)
}
