package main

import (
	"context"
	"errors"
	"log"
	"strings"
	"sync/atomic"

	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func logWork() []work {
	return []work{
		{"capture, 1% changed, W(100k)", capturing(count), []peer{copyAndHash(count, 1)}},
		{"capture, 1% changed, W(1M)", capturing(10 * count), []peer{copyAndHash(10*count, 1)}},
		{"recovery, longest log, W(100k)", recovering(true), []peer{{"its checkpoint alone", 3, recovering(false)}}},
	}
}

// noFolds is a store in which only the first checkpoint is written. A fold waits at its first read,
// so it neither shortens the log nor competes for the processor.
type noFolds struct {
	*mem.Store
	held atomic.Bool
}

func (s *noFolds) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	if s.held.Load() {
		<-ctx.Done()
		return nil, "", errors.New("folds are held back")
	}
	return s.Store.Get(ctx, name)
}

func openWithoutFolds(n int) (*refworld.World, *persist.Slot, *mem.Store) {
	w, s := refworld.New(n), &noFolds{Store: mem.New()}
	slot := must(persist.Open(ctx, w.World, s, "w", persist.EveryTick(), persist.OnError(func(error) {})))
	check(slot.Flush(ctx))
	s.held.Store(true)
	return w, slot, s.Store
}

func capturing(n int) func() side {
	return func() side {
		w, slot, _ := openWithoutFolds(n)
		return side{
			before: func() {
				check(slot.Flush(ctx))
				w.Move(100)
			},
			run: func() { w.Update(0) },
		}
	}
}

// recovering loads a slot whose log, of commits that each move 1% of the entities, is as large as
// its checkpoint: the point at which a fold starts. Without the log, it loads the same world folded.
func recovering(withLog bool) func() side {
	return func() side {
		w, slot, s := openWithoutFolds(count)
		for checkpoint := must(s.Stat(ctx, "w")).Size; logSize(s) < checkpoint; {
			w.Move(100)
			w.Update(0)
			check(slot.Flush(ctx))
		}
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

func logSize(s store.Store) (size int64) {
	for _, info := range must(s.List(ctx, "w.")) {
		if strings.Contains(info.Name, ".wal.") {
			size += info.Size
		}
	}
	return size
}
