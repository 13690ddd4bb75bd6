package storage

import "slices"

// An Anchor is embedded in ecs.World, which makes that an [Owner] without giving it a public method.
type Anchor struct{ world *World }

func (a Anchor) storage() *World { return a.world }

// An Owner is an *ecs.World.
type Owner interface{ storage() *World }

// Of returns the storage of an *ecs.World.
func Of(owner Owner) *World { return owner.storage() }

// A Runtime is what package ecs keeps of a world outside its storage.
type Runtime interface {
	// WritePrefabRows writes into the storage the saved state that is kept elsewhere.
	WritePrefabRows()
	// ReadPrefabRows is the reverse.
	ReadPrefabRows()
	// AfterReplace is called when a load or a reset has replaced the contents of the world.
	AfterReplace()
	// SortSwitches is called when the saved states of systems may have come from an edited save.
	SortSwitches()
	// InLoop reports whether the calling goroutine is in the body of a loop.
	InLoop() bool
}

// A Binding is what package persist keeps of a world between calls: its saved types and their rules.
type Binding interface {
	// Storage returns the world that is bound.
	Storage() *World
	// Unknown returns the saved data that the game does not know and no entity holds, in a form that never changes.
	Unknown() Unknown
	// SetUnknown makes that the world's again. Nil is none.
	SetUnknown(Unknown)
	// Digest returns a hash of the saved state without the submitted commands, and about how many bytes it read.
	Digest() (digest uint64, size int, err error)
}

// Unknown is from [Binding.Unknown].
type Unknown interface{ IsUnknown() }

// A Watcher is told when a world may be saved, and when it may not.
type Watcher interface {
	// AtRest is called after each whole tick, and after a loop outside a tick if [World.WakeAtRest] asked.
	AtRest(ticked bool)
	// TickPanicked is called when a panic ends a tick, before the panic reaches the game.
	TickPanicked()
	// TickSet is called when a load, a reset or a restore has set the tick, which may now be lower.
	TickSet()
}

// A Gate lets the live inspector work between ticks, and hold the game still.
type Gate interface {
	// BeforeTick is called by Update while the world is at rest. If it returns false, Update runs no tick.
	BeforeTick() bool
}

// AddWatcher makes the world tell a watcher, after those that it has.
func (w *World) AddWatcher(watcher Watcher) {
	w.watchers = append(slices.Clip(w.watchers), watcher)
}

// RemoveWatcher undoes [World.AddWatcher]. A watcher may call it while it is being told.
func (w *World) RemoveWatcher(watcher Watcher) {
	var others []Watcher
	for _, other := range w.watchers {
		if other != watcher {
			others = append(others, other)
		}
	}
	w.watchers = others
}

// WakeAtRest asks that the watchers be told when the loop that is under way ends.
func (w *World) WakeAtRest() { w.wake = true }

// Rest tells the watchers that the world may be saved.
func (w *World) Rest(ticked bool) {
	w.wake = false
	for _, watcher := range w.watchers {
		watcher.AtRest(ticked)
	}
}

// TickPanicked tells the watchers that the world is not at a whole tick.
func (w *World) TickPanicked() {
	for _, watcher := range w.watchers {
		watcher.TickPanicked()
	}
}

// TickSet tells the watchers that the tick was set.
func (w *World) TickSet() {
	for _, watcher := range w.watchers {
		watcher.TickSet()
	}
}

// WritePrefabRows puts the state of prefabs into the rows of its types, where it is read for saving.
func (w *World) WritePrefabRows() {
	if w.PrefabOwner != nil {
		w.PrefabKeys = w.PrefabOwner.PrefabKeys
	}
	w.runtime.WritePrefabRows()
}

// ReadPrefabRows is the reverse of [World.WritePrefabRows].
func (w *World) ReadPrefabRows() { w.runtime.ReadPrefabRows() }
