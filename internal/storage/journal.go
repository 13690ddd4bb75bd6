package storage

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Journal lists the changes that someone observes. Saving does not use it.
type Journal struct {
	notes, spare []Note
	Next         uint64 // the Seq of the next note
	observers    int
	lives        int            // observers of every spawn and despawn
	entities     map[Entity]int // how many observers each has
}

// A Note says that something was written, and whether it existed before. What exists afterwards is
// read from the world.
type Note struct {
	Entity Entity // 0 for a resource
	Target Entity // for an edge; 0 in a relation's note means "any edge"
	Type   *Type  // nil for the entity itself
	Seq    uint64
	Had    bool
	last   int32 // for a removal: the row in Type.removed, plus 1
}

// Last returns the item that a note removed, or nil.
func (n *Note) Last() raw.Pointer {
	if n.last == 0 {
		return nil
	}
	return n.Type.Item().At(n.Type.removed.Base, int(n.last-1))
}

// Watch adds an observer (delta 1), or takes one away (delta -1), of some types or of an entity. A nil
// type stands for spawning and despawning.
func (w *World) Watch(types []*Type, e Entity, delta int) {
	j := &w.Journal
	j.observers += delta
	w.dependents += delta
	for _, ty := range types {
		if ty == nil {
			j.lives += delta
		} else {
			ty.observers += delta
		}
	}
	if e != 0 {
		if j.entities == nil {
			j.entities = map[Entity]int{}
		}
		j.entities[e] += delta
		if j.entities[e] == 0 {
			delete(j.entities, e)
		}
	}
	for _, ty := range w.Types {
		observed := !ty.Hidden && (ty.observers > 0 || len(j.entities) > 0)
		ty.Watched = observed || ty.Writes != nil
	}
}

// Observed reports whether anyone observes the type on e.
func (w *World) Observed(ty *Type, e Entity) bool {
	if ty == nil {
		return w.Journal.lives > 0 || w.Journal.entities[e] > 0
	}
	return ty.Watched && (ty.observers > 0 || w.Journal.entities[e] > 0)
}

func (w *World) note(n Note) {
	if n.Type != nil && n.Type.Writes != nil {
		n.Type.Writes.add(n.Entity)
	}
	if j := &w.Journal; w.Observed(n.Type, n.Entity) {
		n.Seq = j.Next
		j.Next++
		j.notes = append(j.notes, n)
	}
}

// Mark notes that a value which exists was written.
func (w *World) Mark(ty *Type, e, target Entity) {
	if ty.Watched {
		w.noteMark(Note{Entity: e, Target: target, Type: ty, Had: true})
	}
}

// noteMark is the one way to the journal that a parallel loop has. The notes are sorted before they are posted.
func (w *World) noteMark(n Note) {
	if w.inParallel {
		w.Shared.Lock()
		defer w.Shared.Unlock()
	}
	w.note(n)
}

func (w *World) noteSet(ty *Type, e Entity) {
	if w.Find(e) != nil {
		w.note(Note{Entity: e, Type: ty, Had: ty.Get(e) != nil})
	}
}

// noteRemoval keeps a copy of an item that is about to go. It ignores nil.
func (w *World) noteRemoval(ty *Type, e, target Entity, item raw.Pointer) {
	if item != nil && w.Observed(ty, e) {
		ty.Item().Copy(ty.removed.Push(ty.Item(), e), item)
		w.note(Note{Entity: e, Target: target, Type: ty, Had: true, last: int32(len(ty.removed.IDs))})
	}
}

// noteWhole notes an entity that has just appeared, or is about to go, with all that it has.
func (w *World) noteWhole(e Entity, going bool) {
	if w.Journal.observers == 0 || w.Find(e) == nil {
		return
	}
	w.note(Note{Entity: e, Had: going})
	for _, types := range [...][]*Type{w.Tables[w.Find(e).Table].Types, w.sets, w.relations} {
		for _, ty := range types {
			if !ty.Watched || ty.Opaque || ty.Get(e) == nil {
				continue
			}
			if going {
				w.noteRemoval(ty, e, 0, ty.Get(e))
				continue
			}
			w.note(Note{Entity: e, Type: ty})
			if ty.Edges != nil {
				for edges := ty.From(e); edges.Len > 0; {
					w.note(Note{Entity: e, Target: edges.PopTarget(), Type: ty})
				}
			}
		}
	}
}

// Pending reports whether there are notes.
func (j *Journal) Pending() bool { return len(j.notes) > 0 }

// Notes returns the notes, oldest first, and leaves them in the journal.
func (j *Journal) Notes() []Note { return j.notes }

// Take empties the journal, and returns its notes sorted by entity, type, target and age. Those of an
// entity itself follow those of its types. They are good until [Journal.Release] or the next removal.
func (j *Journal) Take() []Note {
	notes := j.notes
	j.notes, j.spare = j.spare[:0], notes
	slices.SortFunc(notes, func(a, b Note) int {
		switch {
		case a.Entity != b.Entity:
			return a.Entity.Compare(b.Entity)
		case a.Type == b.Type:
			return cmp.Or(a.Target.Compare(b.Target), cmp.Compare(a.Seq, b.Seq))
		case a.Type == nil:
			return 1
		case b.Type == nil:
			return -1
		}
		return compareTypes(a.Type, b.Type)
	})
	return notes
}

// Release drops the items that the notes from [Journal.Take] refer to.
func (j *Journal) Release() {
	for i := range j.spare {
		if n := &j.spare[i]; n.last > 0 && len(n.Type.removed.IDs) > 0 {
			n.Type.removed.Clear(n.Type.Item())
		}
	}
}

// Drop empties the journal unread.
func (j *Journal) Drop(types []*Type) {
	j.notes = j.notes[:0]
	for _, ty := range types {
		ty.removed.Clear(ty.Item())
	}
}
