//go:build !js

package persist_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A hearing collects what OnError is told.
type hearing struct {
	mu   sync.Mutex
	errs []error
}

func (h *hearing) option() persist.Option {
	return persist.OnError(func(err error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.errs = append(h.errs, err)
	})
}

func (h *hearing) heard() (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.errs), errors.Join(h.errs...)
}

var errInjected = fmt.Errorf("%w: injected", store.ErrUnavailable)

// A failure is what happens to a call. A lasting one happens to every later call too, until healed.
type failure struct {
	lasting bool
	do      func(c storehook.Call, healed <-chan struct{}) error
}

var failures = map[string]failure{
	"fails once":     {false, func(storehook.Call, <-chan struct{}) error { return errInjected }},
	"fails for good": {true, func(storehook.Call, <-chan struct{}) error { return errInjected }},
	"lands and fails": {false, func(c storehook.Call, _ <-chan struct{}) error {
		_ = c.Run(c.Ctx)
		return errInjected
	}},
	"times out and lands late": {false, func(c storehook.Call, _ <-chan struct{}) error {
		<-c.Ctx.Done()
		c.Later(700 * time.Millisecond)
		return c.Ctx.Err()
	}},
	"hangs past its deadline": {true, func(c storehook.Call, healed <-chan struct{}) error {
		<-healed
		return c.Run(context.Background())
	}},
}

func TestGameHearsOfEveryFailureAndSavingResumes(t *testing.T) {
	setups := []failingSetup{{locks: true}, {}, {locks: true, compacts: true}, {locks: true, format1: true}, {locks: true, goesBack: true}}
	for _, setup := range setups {
		left := leftSlot(t, 0, 5)
		if setup.format1 {
			left = leftSlot(t, 0, 5, persist.WithCodec(ownCodec{archive.Binary}))
		}
		for name, f := range failures {
			t.Run(fmt.Sprintf("%s, %+v", name, setup), func(t *testing.T) {
				step := 0
				for reached := true; reached && !t.Failed(); step++ {
					synctest.Test(t, func(t *testing.T) { reached = failAtStep(t, cloneStore(t, left), setup, step, f) })
				}
				if step < 60 {
					t.Errorf("the script ended at step %d", step)
				}
			})
		}
	}
}

type failingSetup struct {
	locks, compacts bool
	format1         bool // the slot is upgraded
	goesBack        bool // to tick 0, in place of starting a new game
}

// failAtStep recovers, plays, folds or compacts, starts a new game and prunes. It reports whether there was such a step.
func failAtStep(t *testing.T, base *mem.Store, setup failingSetup, step int, f failure) bool {
	original := cloneStore(t, base)
	var calls atomic.Int64
	var failed, opened atomic.Bool
	healed := make(chan struct{})
	heal := sync.OnceFunc(func() { close(healed) })
	defer time.Sleep(time.Minute) // for what lands late
	defer heal()
	s := storehook.Wrap(base, setup.locks, func(c storehook.Call) error {
		select {
		case <-healed:
		default:
			if n := int(calls.Add(1)) - 1; n == step || n > step && f.lasting {
				if failed.Store(true); !opened.Load() && f.lasting {
					return errInjected // nothing would heal it
				}
				return f.do(c, healed)
			}
		}
		return c.Run(c.Ctx)
	})
	var game hearing
	c := newChurn()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	tuning := slot.Tuning{FoldChunks: 2, Timeout: time.Second, Backoff: time.Millisecond}
	if setup.compacts {
		tuning.FoldChunks, tuning.MaxBlobs = 0, 2
	}
	slot, err := persist.Open(ctx, c.World, s, "w", game.option(), persist.EveryTick(), persist.KeepHistory(0), persist.Tune(tuning))
	opened.Store(true)
	if err != nil {
		if !failed.Load() || c.Tick() != 0 {
			t.Fatalf("step %d: at tick %d, %v", step, c.Tick(), err)
		}
		time.Sleep(time.Second)
		wantChurnAt(t, base, 5)
		return true
	}
	defer persist.Abandon(slot)
	defer heal()
	for i := range 6 {
		if i == 3 && setup.goesBack {
			_, err := persist.Load(t.Context(), c.World, original, "w", persist.AtTick(0))
			noError(t, err)
		} else if i == 3 {
			c.Reset()
		}
		c.run(1)
		time.Sleep(300 * time.Millisecond)
	}
	time.Sleep(2 * time.Second)
	times, heard := game.heard()
	if failed.Load() != errors.Is(heard, persist.ErrUnavailable) || times > 3 || f.lasting && failed.Load() != (slot.Status().Err != nil) {
		t.Fatalf("step %d: the game heard %v, and the status is %+v", step, heard, slot.Status())
	}
	heal()
	time.Sleep(10 * time.Second)
	if status := slot.Status(); status.Tick != 3 || status.Waiting || status.Err != nil {
		t.Fatalf("step %d: once the store works, the status is %+v", step, status)
	}
	wantChurnAt(t, base, 3)
	noError(t, slot.Close(t.Context()))
	wantChurnAt(t, base, 3)
	return failed.Load()
}

func TestFullDiskIsToldAndSavingResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var full atomic.Bool
		var game hearing
		base := mem.New()
		s := storehook.Wrap(base, true, func(c storehook.Call) error {
			if full.Load() && c.Op == "put" {
				return store.ErrFull
			}
			return c.Run(c.Ctx)
		})
		c, slot := playSlot(t, s, 4, 0, game.option())
		full.Store(true)
		for range 10 {
			c.run(1)
			wantSlotError(t, slot.Save(t.Context()), persist.ErrFull)
		}
		if times, heard := game.heard(); times != 2 || !strings.Contains(heard.Error(), "history was deleted") {
			t.Fatalf("the game heard %v", heard)
		}
		// Deleting has not helped, so the previous checkpoint and its chunks were spared.
		wantHistory(t, base, "30-40")
		full.Store(false)
		time.Sleep(time.Minute)
		noError(t, slot.Status().Err)
		wantHistory(t, base, "30-50")
	})
}

func TestSlotCanBeDeletedFromAFullStore(t *testing.T) {
	for _, needed := range []int{3, 6, 100} {
		base, freed := leftSlot(t, 2, 10), 0
		s := storehook.Wrap(base, true, func(c storehook.Call) error {
			if c.Op == "delete" {
				freed++
			} else if c.Op == "put" && freed < needed {
				return store.ErrFull
			}
			return c.Run(c.Ctx)
		})
		noError(t, persist.Delete(t.Context(), s, "w"))
		if left := storeNames(t, base, ""); len(left) > 0 {
			t.Errorf("%q remain", left)
		}
	}
}

// In a browser, other goroutines run while Load waits for the store.
func TestNothingIsCommittedWhileASlotLoads(t *testing.T) {
	var meanwhile atomic.Pointer[func()]
	base := mem.New()
	c, slot := playSlot(t, storehook.Wrap(base, true, func(c storehook.Call) error {
		if c.Op == "get" {
			if f := meanwhile.Swap(nil); f != nil {
				(*f)()
			}
		}
		return c.Run(c.Ctx)
	}), 0, 5)
	meanwhile.Store(new(func() {
		c.run(3)
		if slot.Commit(); slot.Flush(t.Context()) == nil {
			t.Error("Flush went ahead")
		}
	}))
	noError(t, slot.Load(t.Context()))
	c.run(1)
	noError(t, slot.Close(t.Context()))
	wantChurnAt(t, base, 6)
}

func TestFailureToPruneIsToldAndDoesNotStopSaving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var game hearing
		s := storehook.Wrap(mem.New(), true, func(c storehook.Call) error {
			if c.Op == "delete" {
				return errInjected
			}
			return c.Run(c.Ctx)
		})
		_, slot := playSlot(t, s, 6, 0, game.option(), persist.KeepHistory(3))
		noError(t, slot.Close(t.Context()))
		_, heard := game.heard()
		wantSlotError(t, heard, persist.ErrUnavailable, "prune")
		wantHistory(t, s, "0-60")
	})
}

func TestMovedItemExistsExactlyOnce(t *testing.T) {
	type (
		Pocket struct{ Items []string }
		Chest  struct{ Items []string }
	)
	type game struct {
		*ecs.World
		pocket *ecs.Component[Pocket]
		chest  *ecs.Resource[Chest]
	}
	newGame := func() game {
		w := ecs.NewWorld()
		return game{w, ecs.Register[Pocket](w), ecs.RegisterResource[Chest](w)}
	}
	places := map[string]bool{}
	for step := 1; !places["done"]; step++ {
		synctest.Test(t, func(t *testing.T) {
			var left atomic.Int64
			left.Store(1000)
			base, g := mem.New(), newGame()
			slot, err := persist.Open(t.Context(), g.World, storehook.Wrap(base, true, func(c storehook.Call) error {
				if left.Add(-1) <= 0 {
					return errInjected
				}
				return c.Run(c.Ctx)
			}), "w", persist.OnError(func(error) {}))
			noError(t, err)
			player := g.Spawn(g.pocket.With(Pocket{[]string{"sword"}}))
			noError(t, slot.Flush(t.Context()))
			g.AddSystem("take", func(*ecs.World) {
				g.pocket.Get(player).Items = nil
				slot.Commit() // in the middle of the move
			})
			g.AddSystem("put", func(*ecs.World) { g.chest.Get().Items = []string{"sword"} })
			left.Store(int64(step))
			g.Update(0)
			places["done"] = slot.Close(t.Context()) == nil
			g = newGame()
			_, err = persist.Load(t.Context(), g.World, base, "w")
			noError(t, err)
			places[fmt.Sprint(g.pocket.Get(player).Items, g.chest.Get().Items)] = true
		})
	}
	if want := map[string]bool{"[sword] []": true, "[] [sword]": true, "done": true}; !maps.Equal(places, want) {
		t.Fatalf("pocket and chest held %v", places)
	}
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // for pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func fillRandomly(cells []uint64, seed uint64) {
	r := rand.NewPCG(seed, 3)
	for i := range cells {
		cells[i] = r.Uint64()
	}
}

// Each tick changes 64 KB, so 600 of them would queue 38 MB.
func TestMemoryStaysFlatWhileTheStoreLags(t *testing.T) {
	for _, name := range []string{"slow", "down", "down, with commits", "down, with resets"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				type Field struct{ Cells [8 << 10]uint64 }
				var healed atomic.Bool
				var stored atomic.Int64
				base := mem.New()
				s := storehook.Wrap(base, true, func(c storehook.Call) error {
					if c.Op == "put" && !healed.Load() {
						if name != "slow" {
							return errInjected
						}
						time.Sleep(time.Duration(c.Size) * time.Second / (400 << 10))
						stored.Add(int64(c.Size))
					}
					return c.Run(c.Ctx)
				})
				w := ecs.NewWorld()
				field := ecs.RegisterResource[Field](w)
				w.AddSystem("fill", func(*ecs.World) { fillRandomly(field.Get().Cells[:], w.Tick()) })
				slot, err := persist.Open(t.Context(), w, s, "w", persist.EveryTick(), persist.OnError(func(error) {}))
				noError(t, err)
				start := liveHeap()
				for i := range 600 {
					if strings.HasSuffix(name, "resets") && i%3 == 0 {
						w.Reset()
					}
					w.Update(0)
					if strings.Contains(name, "with") {
						slot.Commit()
					}
					time.Sleep(time.Second / 60)
				}
				status := slot.Status()
				if grown := liveHeap() - start - int(stored.Load()); grown > 8<<20 || !status.Waiting || status.Lag < time.Second {
					t.Errorf("the heap grew by %d bytes, and the status is %+v", grown, status)
				}
				healed.Store(true)
				noError(t, slot.Close(t.Context()))
				want := bodyDigest(t, w)
				w.Reset()
				_, err = persist.Load(t.Context(), w, base, "w")
				if noError(t, err); bodyDigest(t, w) != want {
					t.Error("the save is not the last tick")
				}
			})
		})
	}
}

func TestSlowStoreStillFoldsALongLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		base := leftSlot(t, 0, 100)
		s := storehook.Wrap(base, true, func(c storehook.Call) error {
			time.Sleep(10 * time.Second)
			return c.Run(c.Ctx)
		})
		_, slot := openChurn(t, s, persist.KeepHistory(0))
		noError(t, slot.Close(t.Context()))
		wantHistory(t, base, "100-100")
	})
}

func TestLongestLossIsASecondAndAQuarter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type Field struct{ Cells [1 << 18]uint64 } // more than a second's worth of log in each capture
		for _, heavy := range []bool{false, true} {
			w := ecs.NewWorld()
			field := ecs.RegisterResource[Field](w)
			w.AddSystem("fill", func(*ecs.World) {
				if heavy {
					fillRandomly(field.Get().Cells[:1<<12], w.Tick())
				}
			})
			slot, err := persist.Open(t.Context(), w, mem.New(), "w")
			noError(t, err)
			for range 80 {
				w.Update(0)
				time.Sleep(50 * time.Millisecond)
				synctest.Wait()
				if behind := w.Tick() - slot.Status().Tick; behind > 25 {
					t.Fatalf("at tick %d, %d ticks of 50 ms are not durable", w.Tick(), behind)
				}
			}
			noError(t, slot.Close(t.Context()))
		}
	})
}

func cloneStore(t *testing.T, from store.Store) *mem.Store {
	t.Helper()
	s := mem.New()
	for name, data := range storeContents(t, from) {
		_, err := s.Put(t.Context(), name, []byte(data), store.IfAbsent())
		noError(t, err)
	}
	return s
}
