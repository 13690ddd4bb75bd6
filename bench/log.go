package main

import (
	"log"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func logWork() []work {
	return []work{
		{"capture, 1% changed, W(100k)", capturing(count), []peer{copyAndHash(count, wasmOr(1.2, 0.7))}},
		{"capture, 1% changed, W(1M)", capturing(10 * count), []peer{copyAndHash(10*count, wasmOr(1.2, 0.7))}},
		{"capture, 1% changed, W(1M) tracked", capturing(10*count, ecs.Tracked()), []peer{copyAndHash(10*count, wasmOr(0.3, 0.15))}},
		{"recovery, longest log, W(100k)", recovering(true), []peer{{"its checkpoint alone", 5, recovering(false)}}},
		{"the slowest moment of an hour, W(100k)", openingSlowestMoment, []peer{{"a checkpoint alone", 10, loadingCheckpoint}}},
	}
}

// capturing times a tick that does nothing but commit. The game has changed every 100th position by its handle.
func capturing(n int, opts ...ecs.Option) func() side {
	return func() side {
		w := refworld.New(n, opts...)
		var all []ecs.Entity
		for e := range ecs.NewQuery1(w.Position).All() {
			all = append(all, e)
		}
		slot := must(persist.Open(ctx, w.World, mem.New(), "w", persist.EveryTick()))
		return side{
			before: func() {
				check(slot.Flush(ctx))
				for i := int(w.Tick() % 100); i < n; i += 100 {
					w.Position.Set(all[i], refworld.Position{X: float64(i), Y: float64(w.Tick())})
				}
			},
			run: func() { w.Update(0) },
		}
	}
}

// recovering loads a slot, of commits that each move 1% of the entities, as it was just before a
// fold. Without the log, it loads the same world from a checkpoint.
func recovering(withLog bool) func() side {
	return func() side {
		w, s := longestLog()
		if !withLog {
			s = mem.New()
			check(persist.Save(ctx, w.World, s, "w"))
		}
		var into *refworld.World
		return side{
			before: func() { into = refworld.New(0) },
			run:    func() { must(persist.Load(ctx, into.World, s, "w")) },
			result: func() uint64 {
				if into.Tick() != w.Tick() {
					log.Panicf("recovered tick %d of %d", into.Tick(), w.Tick())
				}
				return cairnChecksum(into)
			},
		}
	}
}

// longestLog is shared by both sides, since the moment of a fold differs from run to run.
var longestLog = sync.OnceValues(beforeTheSecondFold)

// beforeTheSecondFold returns the slot with the longest log that the writer leaves, and its world. The first fold of a
// slot comes early.
func beforeTheSecondFold() (*refworld.World, store.Store) {
	w, s, before := refworld.New(count), mem.New(), mem.New()
	var folds atomic.Int64
	watched := storehook.Wrap(s, true, func(c storehook.Call) error {
		foldBegins := c.Op == "put" && strings.Contains(c.Name, ".ckpt.")
		if foldBegins && folds.Add(1) == 2 {
			copyBlobs(before, s)
		}
		return c.Run(c.Ctx)
	})
	slot := must(persist.Open(ctx, w.World, watched, "w", persist.EveryTick()))
	for folds.Load() < 2 {
		w.Move(100)
		w.Update(0)
		check(slot.Flush(ctx))
		letUpkeepRun()
	}
	check(slot.Close(ctx))
	w = refworld.New(0)
	must(persist.Load(ctx, w.World, before, "w"))
	return w, before
}

// letUpkeepRun stands for the time between a game's frames. In wasm, folds and compactions go on only while the game sleeps.
func letUpkeepRun() { time.Sleep(time.Millisecond) }

func copyBlobs(to, from store.Store) {
	for _, blob := range must(from.List(ctx, "")) {
		data, _, err := from.Get(ctx, blob.Name)
		check(err)
		must(to.Put(ctx, blob.Name, data, store.IfAbsent()))
	}
}
