// Package storage is the memory of a world: the allocator, tables, sparse sets, relations, commands,
// queued changes and the journal that observers read.
// Package ecs gives it types, and package persist reaches it through [Of], so neither needs a
// public hatch.
package storage

import (
	"fmt"
	"sync/atomic"
)

// A Prefab is a position in [World.PrefabKeys] counted from 1, or 0 for none. A struct with one field
// of this type is saved as a reference to a prefab.
type Prefab uint32

// A World must not be copied after Init.
type World struct {
	Allocator  // of the saved entities
	Transients Allocator
	Tables     []*Table // by ID; the place of one that was dropped holds table 0
	Types      []*Type  // by ID
	Depth      int      // of query loops under way
	dependents int      // edges and observers; while there are none, despawning concerns no other entity
	Serial     uint32   // tells worlds apart
	Tick       uint64

	Ticking  bool
	Torn     bool   // the last tick panicked, so the world is not at a whole tick
	Epoch    uint64 // how many times the contents were replaced
	Restores uint64 // how many times a snapshot was restored
	Sealed   bool   // a save was loaded or a slot opened, so the set of saved types is final

	// LastInput is the number of the last input from a peer that the world holds. Snapshots hold it too, so an input
	// with a higher number has been undone.
	LastInput uint64
	inputs    uint64 // how many there have been

	// PrefabKeys only grows, so a Prefab keeps its meaning for the life of the world.
	PrefabKeys []string
	// PrefabDefined reports whether the catalogue has a template for a prefab. If not, it is a placeholder.
	PrefabDefined func(Prefab) bool
	// MissingPrefabs is a tag with no rows. Persist gives it one for each placeholder among a save's keys,
	// which tools could not otherwise tell.
	MissingPrefabs *Type
	// PrefabOwner, if not nil, numbers this world's prefabs, so that the two can exchange values.
	PrefabOwner *World
	// Encodings tell copies of values what a load would share.
	Encodings Encodings

	// Binding is nil until package persist first sees the world.
	Binding Binding
	Gate    Gate // nil unless an inspector is attached
	// Inspected means that an inspector's page is open, so systems are timed.
	Inspected bool

	runtime  Runtime
	watchers []Watcher // It is replaced and never changed, so that it can be ranged over meanwhile.

	Journal  Journal
	Commands Commands
	Order    *Order // of children; nil unless the game has asked for one

	tableIndex
	parallel
	flatRoom  int      // how many more records the indices of sparse sets may take, however few of them are used
	sets      []*Type  // the types that keep rows by entity in their Set, but for relations
	relations []*Type  // sorted by name
	scratch   []Entity // for batches
	cascade   []Entity // those that a despawn has yet to end
	prefabs   map[string]Prefab
	named     map[string]*Type // the types that are not opaque
	queue
}

var serials atomic.Uint32

// Init makes w an empty world, and returns the anchor for its owner to embed.
func (w *World) Init(runtime Runtime) Anchor {
	w.runtime = runtime
	w.Serial = serials.Add(1)
	w.Records = make([]Record, 1)
	w.Transients = Allocator{Records: make([]Record, 1), kind: transientBit}
	w.prefabs = map[string]Prefab{}
	w.named = map[string]*Type{}
	w.flatRoom = flatRecords
	w.initTables()
	return Anchor{w}
}

// Register adds a type, of which the caller has set the layout, role, names and options.
func (w *World) Register(t *Type) {
	if other := w.named[t.Name]; other != nil && !t.Opaque {
		panic(fmt.Sprintf("ecs: %v and %v are both registered as %q; keep the handle from the first call, or give one of them another ecs.Name", other.Declared, t.Declared, t.Name))
	}
	if w.Sealed && !t.Transient && !t.Opaque {
		panic(fmt.Sprintf("ecs: %v is registered after a save was opened, loaded or merged; register it before, or make it ecs.Transient()", t.Declared))
	}
	if !t.Opaque {
		w.named[t.Name] = t
	}
	t.world = w
	t.Set.flatRoom = &w.flatRoom
	t.Records = &t.Set.index
	t.Bases = t.Set.bases[:]
	t.ID = uint32(len(w.Types))
	t.Watched = len(w.Journal.entities) > 0 && !t.Hidden
	w.Types = append(w.Types, t)
	switch {
	case t.Role == Component && t.rare(denseSpread):
		t.makeMapped()
	case t.Role == Component:
		t.makeDense()
	case t.Edges != nil:
		t.Edges.init()
		w.relations = append(w.relations, t)
		SortTail(w.relations, len(w.relations)-1, compareTypes)
	case t.Role.OnEntities():
		w.sets = append(w.sets, t)
	case t.Role == Resource:
		t.Value = t.Make(1)
	}
}

// Busy reports whether a tick or a query loop is under way. First it ends the loops that a panic left open.
func (w *World) Busy() bool {
	if !w.Ticking && w.Depth > 0 && !w.inParallel && !w.runtime.InLoop() {
		w.AbandonLoops()
	}
	return w.MayBeBusy()
}

// MayBeBusy is [World.Busy] for a caller that may have interrupted the world's goroutine, as a browser's
// callback can. It changes nothing, and so counts a loop that a panic left open.
func (w *World) MayBeBusy() bool { return w.Ticking || w.Depth > 0 }

// NoteInput returns the number of a message or a command that the world has just taken from a peer.
func (w *World) NoteInput() uint64 {
	w.inputs++
	w.LastInput = w.inputs
	return w.inputs
}

// Prefab returns the prefab with the given key, adding the key if it is new.
func (w *World) Prefab(key string) Prefab {
	if owner := w.PrefabOwner; owner != nil {
		p := owner.Prefab(key)
		w.PrefabKeys = owner.PrefabKeys
		return p
	}
	if w.prefabs[key] == 0 {
		w.PrefabKeys = append(w.PrefabKeys, key)
		w.prefabs[key] = Prefab(len(w.PrefabKeys))
	}
	return w.prefabs[key]
}

// FindPrefab returns the prefab with the given key, or 0.
func (w *World) FindPrefab(key string) Prefab { return w.prefabs[key] }

// Clear empties the world, but for transient resources, and keeps its memory. It leaves the indices
// from 1 to size reserved: the caller must pass each to [World.Adopt] or [World.AdoptFree].
func (w *World) Clear(size int) {
	for _, t := range w.live {
		if t.Transient {
			for _, e := range t.IDs {
				w.Transients.free(e)
			}
		}
		t.empty()
	}
	for _, ty := range w.relations {
		ty.joinEdges()
	}
	for _, ty := range w.Types {
		ty.Set.empty(&ty.Layout)
		ty.TransientSet.empty(&ty.Layout)
		if ty.Role == Resource && !ty.Transient {
			ty.ClearAll(ty.Value, 1)
		}
	}
	if size >= cap(w.Records) {
		w.Records = make([]Record, size+1)
	}
	w.Records = w.Records[:size+1]
	w.Free = w.Free[:0]
	w.Living = 0
	w.Tick = 0
	w.Torn = false
	w.Epoch++
}

// AdoptFree puts reserved entities on the free list.
func (w *World) AdoptFree(ids []Entity) {
	w.Free = append(w.Free, ids...)
	for _, e := range ids {
		w.Records[e.Index()] = Record{Generation: e.Generation()}
	}
}

// Loaded rebuilds what is not saved, when values have arrived from a save. merged is nil if they replaced
// the world, and otherwise lists the new entities.
func (w *World) Loaded(merged []Entity) {
	for _, ty := range w.relations {
		w.relink(ty)
	}
	w.catchUpOrder()
	w.everythingWritten()
	w.runtime.SortSwitches()
	if merged == nil {
		w.Commands.reorder(w.Types)
		w.Journal.Drop(w.Types)
		w.MissingPrefabs.Set.Clear(&w.MissingPrefabs.Layout)
		w.TickSet()
		w.runtime.AfterReplace()
	}
	for _, e := range merged {
		w.noteWhole(e, false)
	}
}
