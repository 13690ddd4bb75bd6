package main

import (
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
)

// moverBytes is what a snapshot holds of a mover: two components, its id, and where it is.
const moverBytes = 16 + 16 + 8 + 12

func snapshotWork() []work {
	plainCopy := []peer{{"a copy", 2, copying(moverBytes * count)}}
	return []work{
		{"snapshot, 100k plain", snapshotting, plainCopy},
		{"restore, 100k plain", restoring, plainCopy},
		{"restore and 8 ticks with snapshots, 10k", rollingBack, []peer{{"4 times the ticks, and 9 copies", 1, rollbackBudget}}},
		{"Digest, W(100k)", digesting, []peer{copyAndHash(count, 2)}},
	}
}

func snapshotting() side {
	w, _ := movers(count)
	s := w.Snapshot(nil)
	return side{run: func() { s = w.Snapshot(s) }}
}

func restoring() side {
	w, _ := movers(count)
	s := w.Snapshot(nil)
	return side{run: func() { w.Restore(s) }}
}

const rollbackTicks, rollbackEntities = 8, count / 10

func rollingBack() side {
	w, _ := movers(rollbackEntities)
	first := w.Snapshot(nil)
	var later [rollbackTicks]*ecs.Snapshot
	return side{run: func() {
		w.Restore(first)
		for i := range later {
			w.Move(1)
			w.Update(0)
			later[i] = w.Snapshot(later[i])
		}
	}}
}

func rollbackBudget() side {
	w, _ := movers(rollbackEntities)
	var copies [rollbackTicks + 1]side
	for i := range copies {
		copies[i] = copying(moverBytes * rollbackEntities)()
	}
	return side{run: func() {
		for range 4 * rollbackTicks {
			w.Move(1)
			w.Update(0)
		}
		for _, c := range copies {
			c.run()
		}
	}}
}

func digesting() side {
	w := refworld.New(count)
	return side{run: func() { must(persist.Digest(w.World)) }}
}
