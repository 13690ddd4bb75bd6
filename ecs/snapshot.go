package ecs

import "github.com/cairn-ecs/cairn/internal/storage"

// A Snapshot is a copy, in memory, of everything that a save of a world would hold. It can be restored any number of times.
type Snapshot struct{ s storage.Snapshot }

// Snapshot copies the world, without encoding it. If reuse is not nil, it is overwritten and returned, and for plain values
// nothing is allocated once it is large enough. Call it between ticks.
func (w *World) Snapshot(reuse *Snapshot) *Snapshot {
	if w.s.Busy() {
		panic("ecs: Snapshot was called inside a tick or a query loop; call it between ticks, or from AfterTick")
	}
	if reuse == nil {
		reuse = &Snapshot{}
	} else if reuse.s.World != &w.s {
		*reuse = Snapshot{}
	}
	w.s.Snapshot(&reuse.s)
	return reuse
}

// Restore takes the world back, or forward, to a snapshot of it. Call it between ticks.
//
// It is not a load. Transient entities stay, and so do the transient components of the entities that live on, and the
// submitted commands that are still waiting. A transient entity whose target is gone follows the relation's rule.
// Observers hear of what differs, in the next tick. An open slot sees an ordinary change. A recording stops.
func (w *World) Restore(s *Snapshot) {
	if s == nil || s.s.World != &w.s {
		panic("ecs: Restore is given a snapshot that is nil, empty or of another world; take one with this world's Snapshot")
	}
	if w.s.Busy() {
		panic("ecs: Restore was called inside a tick or a query loop; call it between ticks, or from AfterTick")
	}
	w.recording = nil
	w.s.Restore(&s.s)
}
