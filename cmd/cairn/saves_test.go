//go:build !js

package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/file"
)

func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func putFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func putArchive(t *testing.T, path string, a *archive.Archive) {
	t.Helper()
	putFile(t, path, orPanic(archive.Binary.Encode(nil, a, archive.Env{})))
}

// besideSample moves the test to an empty folder, and puts sample.cairn there.
func besideSample(t *testing.T) {
	t.Chdir(t.TempDir())
	putArchive(t, "sample.cairn", archivetest.Sample())
}

// folderState describes every file below the working folder.
func folderState() string {
	var state strings.Builder
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, _ error) error {
		if info := orPanic(entry.Info()); !info.IsDir() {
			fmt.Fprintln(&state, path, info.Size(), info.ModTime())
		}
		return nil
	})
	return state.String()
}

// is fails the test unless the run ended so, and returns it.
func (o outcome) is(t *testing.T, code int, stdout string) outcome {
	t.Helper()
	if o.code != code || o.stdout != strings.TrimPrefix(stdout, "\n") {
		t.Errorf("exit %d, want %d\n%s\nwant:\n%s\nstderr: %s", o.code, code, o.stdout, stdout, o.stderr)
	}
	return o
}

// says fails the test unless standard error has the text.
func (o outcome) says(t *testing.T, text string) {
	t.Helper()
	if !strings.Contains(o.stderr, text) {
		t.Errorf("stderr lacks %q:\n%s", text, o.stderr)
	}
}

type (
	shopStock struct{ Count int32 }
	shopTill  struct{ Gold int64 }
)

// A shop is a game with saves/shop.cairn open. At tick n its till holds 50-10n, and its one entity
// has 2n in stock.
type shop struct {
	world *ecs.World
	till  *ecs.Resource[shopTill]
	stock *ecs.Component[shopStock]
	slot  *persist.Slot
}

func newShop() *shop {
	w := ecs.NewWorld()
	return &shop{world: w, till: ecs.RegisterResource[shopTill](w, ecs.Name("shop.Till")), stock: ecs.Register[shopStock](w, ecs.Name("shop.Stock"))}
}

func openShop(t *testing.T, ticks int, opts ...persist.Option) *shop {
	t.Chdir(t.TempDir())
	s := newShop()
	s.slot = orPanic(persist.Open(t.Context(), s.world, file.New("saves"), "shop.cairn", opts...))
	t.Cleanup(func() { _ = s.slot.Close(context.Background()) })
	e := s.world.Spawn(s.stock.With(shopStock{}))
	s.till.Get().Gold = 50
	s.world.AddSystem("trade", func(*ecs.World) {
		s.till.Get().Gold -= 10
		s.stock.Get(e).Count += 2
	})
	orPanic(s, s.slot.Flush(t.Context()))
	for range ticks {
		s.tick(t)
	}
	return s
}

func (s *shop) tick(t *testing.T) {
	s.world.Update(1)
	orPanic(s, s.slot.Flush(t.Context()))
}

// shopGold returns what a game finds in the till of a save.
func shopGold(t *testing.T, path string) int64 {
	s := newShop()
	orPanic(persist.Load(t.Context(), s.world, file.New(filepath.Dir(path)), filepath.Base(path)))
	return s.till.Get().Gold
}
