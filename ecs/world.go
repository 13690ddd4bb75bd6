package ecs

import (
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A World holds entities, their components, resources and systems.
type World struct {
	s storage.World
	anchor
	schedule
	observers
	hierarchy Hierarchy
	catalogue Catalogue
	recording recorder // the one that is started
	afterTick []func()
}

// NewWorld returns an empty world at tick 0.
func NewWorld() *World {
	w := &World{}
	w.anchor = w.s.Init((*worldRuntime)(w))
	w.initSchedule()
	w.hierarchy.init(w)
	w.catalogue.init(w)
	return w
}

// A Part is something for a new entity to have, from [Component.With], [Relation.To] or [World.ChildOf].
type Part struct{ p storage.Part }

// rawParts views parts as what they wrap, which has the same layout.
func rawParts(parts []Part) []storage.Part {
	return raw.Recast[storage.Part](parts)
}

// Spawn makes an entity of the parts. Inside a loop the entity may be stored and changed at once, but
// is alive only when the loop ends.
func (w *World) Spawn(parts ...Part) Entity { return Entity{w.s.Spawn(rawParts(parts))} }

// SpawnTransient is [World.Spawn] for an entity that is never saved, such as a particle. It may have any components.
// Whatever transient entities do, the saved ones keep their ids and their order, and loops visit those first.
//
// A reference to one is saved as none, and a map's entry is left out if its key has one. It may be the source of an
// edge to any entity, and the target only of a transient one. A load or [World.Reset] ends it.
func (w *World) SpawnTransient(parts ...Part) Entity {
	return Entity{w.s.SpawnTransient(rawParts(parts))}
}

// Despawn ends an entity and its descendants, and drops their components and edges.
func (w *World) Despawn(e Entity) { w.s.Despawn(e.id) }

// Alive reports whether e was spawned and not despawned.
func (w *World) Alive(e Entity) bool { return w.s.Find(e.id) != nil }

// Len returns the number of living entities, transient ones included.
func (w *World) Len() int { return w.s.Living + w.s.Transients.Living }

// Tick returns the number of completed calls of [World.Update], including those before a save.
func (w *World) Tick() uint64 { return w.s.Tick }

// Reset starts a new game: it drops all entities and commands, zeroes the saved resources, returns
// prefab state and systems to their defaults, and goes back to tick 0. Registered types, queries,
// systems, prefabs and observers remain. Entities from before must not be used again. An open slot keeps
// the old game as an earlier generation.
func (w *World) Reset() {
	if w.s.Busy() {
		panic("ecs: Reset was called inside a tick or a query loop; call it between ticks")
	}
	w.s.Clear(0)
	w.s.Loaded(nil)
}
