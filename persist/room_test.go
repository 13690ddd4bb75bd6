//go:build !js

package persist_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/bevy"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/mem"
)

// withQuota returns a store that needs room for a new blob beside the one that it replaces, as a disk does.
func withQuota(base store.Store, room *atomic.Int64) store.Store {
	return storehook.Wrap(base, true, func(c storehook.Call) error {
		if c.Op == "put" && usedBytes(base)+int64(c.Size) > room.Load() {
			return store.ErrFull
		}
		return c.Run(c.Ctx)
	})
}

func usedBytes(s store.Store) (used int64) {
	infos, _ := s.List(context.Background(), "")
	for _, info := range infos {
		used += info.Size
	}
	return used
}

func roomOf(bytes int64) *atomic.Int64 {
	room := new(atomic.Int64)
	room.Store(bytes)
	return room
}

// newField returns a world of the given size, a part of which changes in each tick.
func newField(bytes, changing int) *ecs.World {
	type Field struct{ Cells []uint64 }
	w := ecs.NewWorld()
	field := ecs.RegisterResource[Field](w)
	field.Set(Field{make([]uint64, bytes/8)})
	w.AddSystem("fill", func(*ecs.World) { fillRandomly(field.Get().Cells[:changing/8], w.Tick()) })
	return w
}

// ownCodec is the binary format as a game's own codec, so its slots are written as release 1 wrote them.
type ownCodec struct{ archive.Codec }

func playField(t *testing.T, w *ecs.World, s store.Store, ticks int, opts ...persist.Option) {
	t.Helper()
	open, err := persist.Open(t.Context(), w, s, "w", opts...)
	noError(t, err)
	defer persist.Abandon(open)
	for range ticks {
		w.Update(0)
		noError(t, open.Flush(t.Context()))
		time.Sleep(time.Second)
	}
	noError(t, open.Close(t.Context()))
}

func wantLoadsAs(t *testing.T, s store.Store, want, into *ecs.World, opts ...persist.Option) {
	t.Helper()
	_, err := persist.Load(t.Context(), into, s, "w", opts...)
	noError(t, err)
	if digest(t, into) != digest(t, want) {
		t.Fatalf("the save at tick %d is not the world at tick %d", into.Tick(), want.Tick())
	}
}

func TestSmallStoreSavesForEver(t *testing.T) {
	for _, c := range []struct{ world, changing, room int }{
		{40 << 10, 16 << 10, 500 << 10}, {1 << 20, 1 << 20, 8 << 20}, {1 << 20, 200 << 10, 8 << 20}, {1 << 20, 200 << 10, 3500 << 10},
	}[:scaled(4)] {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var game hearing
				base, w := mem.New(), newField(c.world, c.changing)
				for range 2 {
					playField(t, w, withQuota(base, roomOf(int64(c.room))), 50, game.option())
				}
				wantLoadsAs(t, base, w, newField(0, 0))
				_, heard := game.heard()
				wantSlotError(t, heard, persist.ErrFull, "history was deleted")
				for _, m := range listMoments(t, base) {
					_, err := persist.Load(t.Context(), newField(0, 0), base, "w", persist.At(m))
					noError(t, err)
				}
			})
		})
	}
}

func TestStoreThatALogOfFormat1FilledSavesAgain(t *testing.T) {
	for _, locks := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			base, w := mem.New(), newField(scaled(1<<20), scaled(1<<20))
			playField(t, w, base, 10, persist.WithCodec(ownCodec{archive.Binary}))
			s := withQuota(base, roomOf(usedBytes(base)))
			if !locks {
				s = unlocked{s}
			}
			playField(t, w, s, 30, persist.OnError(func(error) {}))
			wantLoadsAs(t, base, w, newField(0, 0))
		})
	}
}

func TestSaveMakesRoomFromOldGenerations(t *testing.T) {
	var game hearing
	base, w := mem.New(), newField(100<<10, 100<<10)
	for range 10 {
		w.Update(0)
		noError(t, persist.Save(t.Context(), w, withQuota(base, roomOf(350<<10)), "w", game.option()))
	}
	_, heard := game.heard()
	wantSlotError(t, heard, persist.ErrFull, "history was deleted")
	if moments := listMoments(t, base); len(moments) != 2 || moments[0].Tick != 9 {
		t.Errorf("got %+v", moments)
	}
}

func TestHistoryDoesNotGiveWayWhereThatCannotHelp(t *testing.T) {
	type Hoard struct{ Bytes []byte }
	for name, refusal := range map[string]error{"the put is larger than the history": store.ErrFull, "one blob is too large": errors.Join(store.ErrFull, fault.ErrBlobSize)} {
		t.Run(name, func(t *testing.T) {
			base, w := mem.New(), newField(10<<10, 10<<10)
			hoard := ecs.RegisterResource[Hoard](w)
			s := storehook.Wrap(base, true, func(c storehook.Call) error {
				if c.Size > 30<<10 {
					return refusal
				}
				return c.Run(c.Ctx)
			})
			open, err := persist.Open(t.Context(), w, s, "w", persist.OnError(func(error) {}))
			noError(t, err)
			defer persist.Abandon(open)
			for range 6 {
				w.Update(0)
				noError(t, open.Save(t.Context()))
			}
			before := storeContents(t, base)
			hoard.Set(Hoard{[]byte(strings.Repeat("x", map[bool]int{true: 40 << 10, false: 1 << 20}[errors.Is(refusal, fault.ErrBlobSize)]))})
			wantSlotError(t, open.Flush(t.Context()), persist.ErrFull)
			if !maps.Equal(before, storeContents(t, base)) {
				t.Error("the slot changed")
			}
		})
	}
}

func TestWhatIsKeptForGoodNeverGivesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		base := leftSlot(t, 1, 5)
		storeEdit(t, base, "w", flipLate)
		evidence := storeContents(t, base)
		playField(t, newField(40<<10, 16<<10), withQuota(base, roomOf(500<<10)), 100, persist.Replace(), persist.OnError(func(error) {}))
		kept := strings.Join(slices.Collect(maps.Values(storeContents(t, base))), "")
		for name, data := range evidence {
			if !strings.Contains(kept, data) {
				t.Errorf("%s was deleted", name)
			}
		}
	})
}

func TestNothingIsAcknowledgedThatAReaderWouldRefuse(t *testing.T) {
	// The world's rows fit the limit and its JSON does not, so every fold fails and the log grows.
	opts := []persist.Option{persist.WithCodec(jsoncodec.Codec), persist.WithLimits(archive.Limits{Bytes: 600 << 10}), persist.OnError(func(error) {})}
	synctest.Test(t, func(t *testing.T) {
		s, w := mem.New(), newField(400<<10, 400<<10)
		open, err := persist.Open(t.Context(), w, s, "w", append(opts, persist.HistoryBytes(1<<30))...)
		noError(t, err)
		defer persist.Abandon(open)
		for err == nil && w.Tick() < 100 {
			if err = open.Flush(t.Context()); err == nil {
				w.Update(0)
			}
		}
		wantSlotError(t, err, persist.ErrLimit, "Limits.Bytes")
		loaded := newField(0, 0)
		_, err = persist.Load(t.Context(), loaded, s, "w", opts...)
		if noError(t, err); loaded.Tick() != w.Tick()-1 || loaded.Tick() < 10 {
			t.Errorf("tick %d was refused, and the save has %d", w.Tick(), loaded.Tick())
		}
	})
}

func TestSaveThatThisWorldNeverSawOutlastsAutosaves(t *testing.T) {
	s := mem.New()
	autosave := func(c churn, times int) {
		for range times {
			noError(t, persist.Save(t.Context(), c.run(1).World, s, "w"))
		}
	}
	for _, ticks := range []int{100, 200, 300, 400} {
		autosave(newChurn().run(ticks), 1)
	}
	autosave(newChurn(), 20)
	wantHistory(t, s, "20-20 19-19 18-18 17-17 401-401 301-301 201-201")

	// A world that has loaded the save, or had it open, replaces it in the ordinary way.
	c := newChurn()
	_, err := persist.Load(t.Context(), c.World, s, "w")
	noError(t, err)
	autosave(c, 5)
	c, open := openChurn(t, s)
	c.Reset()
	noError(t, open.Close(t.Context()))
	autosave(c, 5)
	wantHistory(t, s, "5-5 4-4 3-3 2-2 401-401 301-301 201-201")
	if data, _, _ := s.Get(t.Context(), "w"); data[8] != 1 {
		t.Errorf("a plain save has format %d", data[8])
	}
}

func TestLossIsMeasuredAgainstEverythingInTheSlot(t *testing.T) {
	for name, c := range map[string]struct {
		other func(t *testing.T, common *mem.Store) store.Store // returns the store whose NAME is copied over the slot's
		loss  string
	}{
		"a copy that played less, and later": {func(t *testing.T, common *mem.Store) store.Store {
			_, open := playSlot(t, common, 1, 0)
			noError(t, open.Close(t.Context()))
			return common
		}, "60 0 false"},
		"another game, saved later": {func(t *testing.T, _ *mem.Store) store.Store { return leftSlot(t, 1, 0) }, "10 50 true"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := leftSlot(t, 1, 0)
				common := cloneStore(t, s)
				_, open := playSlot(t, s, 0, 50)
				noError(t, open.Close(t.Context()))
				time.Sleep(time.Hour)
				other := storeContents(t, c.other(t, common))["w"]
				storeEdit(t, s, "w", func([]byte) []byte { return []byte(other) })
				report, err := persist.Load(t.Context(), newChurn().World, s, "w", persist.Salvage())
				noError(t, err)
				if loss := report.Salvaged; fmt.Sprint(loss.Tick, loss.Ticks, loss.Exact) != c.loss {
					t.Errorf("got %+v, want %s", loss, c.loss)
				}
			})
		})
	}
}

func TestLossAfterGoingBackIsNotCalledNone(t *testing.T) {
	s := mem.New()
	c, open := playSlot(t, s, 0, 20)
	noError(t, open.Rewind(t.Context(), listMoments(t, s)[3]))
	c.run(2)
	noError(t, open.Flush(t.Context()))
	storeEdit(t, s, chunkNames(t, s)[4], flipLate)
	_, err := persist.Load(t.Context(), newChurn().World, s, "w")
	wantSlotError(t, err, persist.ErrCorrupt, "tick 20, losing whatever came after it")
}

func TestSavingGoesOnWhenTheFolderIsAway(t *testing.T) {
	for _, returns := range []bool{true, false} {
		var game hearing
		dir := filepath.Join(t.TempDir(), "saves")
		c, open := playSlot(t, file.New(dir), 1, 5, game.option())
		noError(t, os.Rename(dir, dir+".away"))
		c.run(3)
		noError(t, open.Flush(t.Context()))
		wantChurnAt(t, file.New(dir), 18)
		if returns {
			noError(t, errors.Join(os.RemoveAll(dir), os.Rename(dir+".away", dir)))
		}
		c.run(4)
		noError(t, open.Close(t.Context()))
		wantHistory(t, file.New(dir), map[bool]string{true: "22-22 0-15", false: "18-22"}[returns])
		_, heard := game.heard()
		wantSlotError(t, heard, persist.ErrUnavailable, "files are gone", "from memory")
	}
}

func TestFolderThatComesBackWithAnothersPlayFences(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "saves")
	c, open := playSlot(t, file.New(dir), 1, 5, persist.OnError(func(error) {}))
	noError(t, os.Rename(dir, dir+".away"))
	c.run(1)
	noError(t, open.Flush(t.Context()))
	_, other := playSlot(t, unlocked{file.New(dir + ".away")}, 0, 10)
	persist.Abandon(other)
	noError(t, errors.Join(os.RemoveAll(dir), os.Rename(dir+".away", dir)))
	c.run(1)
	wantSlotError(t, open.Close(t.Context()), persist.ErrFenced)
	wantChurnAt(t, file.New(dir), 25)
}

func TestSlotGoesOnFromAnEditThatItLoaded(t *testing.T) {
	for _, mode := range []persist.Option{persist.Manual(), persist.EveryTick()} {
		for _, locks := range []bool{true, false} {
			base := mem.New()
			s := storehook.Wrap(base, locks, func(c storehook.Call) error { return c.Run(c.Ctx) })
			w, d := newDiary()
			open, err := persist.Open(t.Context(), w, s, "w", persist.WithCodec(jsoncodec.Codec), mode)
			noError(t, err)
			d.Text = "draft"
			noError(t, open.Save(t.Context()))
			storeEdit(t, base, "w", func(data []byte) []byte { return []byte(strings.Replace(string(data), "draft", "edited", 1)) })
			noError(t, open.Load(t.Context()))
			d.Text += "!"
			noError(t, errors.Join(open.Save(t.Context()), open.Close(t.Context())))
			if text, err := readDiary(t, base, persist.WithCodec(jsoncodec.Codec)); text != "edited!" {
				t.Errorf("got %q, %v", text, err)
			}
		}
	}
}

func TestOpenRefusesACodecThatCannotWrite(t *testing.T) {
	s := mem.New()
	_, err := persist.Open(t.Context(), newChurn().World, s, "w", persist.WithCodec(bevy.Codec))
	wantSlotError(t, err, errors.ErrUnsupported, "AlsoRead")
	noError(t, persist.Save(t.Context(), newChurn().World, s, "w")) // It took no lock.
}
