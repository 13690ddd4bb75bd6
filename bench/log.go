package main

import (
	"log"
	"strings"
	"sync"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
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

// recovering loads a slot, of commits that each move 1% of the entities, as it was just before its first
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
var longestLog = sync.OnceValues(beforeTheFirstFold)

// beforeTheFirstFold returns the slot with the longest log that the writer leaves, and its world.
func beforeTheFirstFold() (*refworld.World, store.Store) {
	w, s := refworld.New(count), mem.New()
	slot := must(persist.Open(ctx, w.World, s, "w", persist.EveryTick()))
	check(slot.Flush(ctx))
	first, before := must(s.Stat(ctx, "w")).Version, mem.New()
	for {
		w.Move(100)
		w.Update(0)
		check(slot.Flush(ctx))
		now := must(s.List(ctx, "w"))
		if must(s.Stat(ctx, "w")).Version != first {
			break
		}
		copyBlobs(before, s, now)
	}
	check(slot.Close(ctx))
	w = refworld.New(0)
	must(persist.Load(ctx, w.World, before, "w"))
	return w, before
}

// copyBlobs copies those of the checkpoint and its chunks that the target lacks. One that a compaction
// has deleted meanwhile is left out, since the chunk that took its place comes with the next list.
func copyBlobs(to, from store.Store, blobs []store.Info) {
	for _, blob := range blobs {
		if _, err := to.Stat(ctx, blob.Name); err == nil || blob.Name != "w" && !strings.Contains(blob.Name, ".wal.") {
			continue
		}
		if data, _, err := from.Get(ctx, blob.Name); err == nil {
			must(to.Put(ctx, blob.Name, data, store.IfAbsent()))
		}
	}
}
