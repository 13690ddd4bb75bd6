package ecs

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// ErrCycle is why [World.SetParent] refuses.
var ErrCycle = errors.New("an entity cannot be its own ancestor")

// The Hierarchy is the built-in relation from a child to its parent. As a [Term] it means "has a parent".
type Hierarchy struct{ parents *Relation[struct{}] }

func (h *Hierarchy) init(w *World) {
	h.parents = RegisterRelation[struct{}](w, Name("cairn.Parent"), OnTargetDeath(DespawnSource))
	h.parents.t.Edges.Acyclic, h.parents.t.Handle = true, h
}

func (h *Hierarchy) term() *handle { return &h.parents.handle }

// Observe calls f when a child, the event's Entity, gains or loses a parent, its Target.
func (h *Hierarchy) Observe(f func(Event)) *Observer {
	return h.parents.Observe(func(ev Event, _ *struct{}) { f(ev) })
}

// Hierarchy returns the relation of parent and child, for filters and observers.
func (w *World) Hierarchy() *Hierarchy { return &w.hierarchy }

// ChildOf returns a parent as a part for [World.Spawn]. If that is dead, the new entity has none.
func (w *World) ChildOf(parent Entity) Part { return w.hierarchy.parents.To(parent, struct{}{}) }

// SetParent moves child under parent, or makes it a root if parent is none. It does nothing if either is
// dead. It returns [ErrCycle] if parent is child or one of its descendants, counting queued changes.
func (w *World) SetParent(child, parent Entity) error {
	if parent.IsZero() {
		w.hierarchy.parents.Clear(child)
	} else if !w.s.Link(w.hierarchy.parents.t, child.id, unsafe.Pointer(&bareEdge{parent})) {
		return fmt.Errorf("ecs: %v cannot be the parent of %v: %w", parent, child, ErrCycle)
	}
	return nil
}

// Parent returns the parent of e, or none.
func (w *World) Parent(e Entity) Entity { return w.hierarchy.parents.Target(e) }

func (w *World) children(e storage.Entity) []storage.Entity {
	return w.s.Sources(w.hierarchy.parents.t, e)
}

// CountChildren returns the number of children of e.
func (w *World) CountChildren(e Entity) int { return len(w.children(e.id)) }

// Children loops over the children of e, in the order of their indices.
func (w *World) Children(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.s.BeginLoop()
		for _, child := range w.children(e.id) {
			if !yield(Entity{child}) {
				break
			}
		}
		w.s.EndLoop()
	}
}

// Ancestors loops from the parent of e up to its root.
func (w *World) Ancestors(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.s.BeginLoop()
		for at := w.Parent(e); !at.IsZero() && yield(at); {
			at = w.Parent(at)
		}
		w.s.EndLoop()
	}
}

// Descendants loops over everything below e, depth first, each parent before its children.
func (w *World) Descendants(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.s.BeginLoop()
		for at := w.nextBelow(e, e); !at.IsZero() && yield(at); {
			at = w.nextBelow(e, at)
		}
		w.s.EndLoop()
	}
}

// nextBelow returns what follows at in a walk of the tree under root, which so needs no stack.
func (w *World) nextBelow(root, at Entity) Entity {
	if children := w.children(at.id); len(children) > 0 {
		return Entity{children[0]}
	}
	for ; at != root; at = w.Parent(at) {
		siblings := w.children(w.Parent(at).id)
		if i, _ := slices.BinarySearchFunc(siblings, at.id, storage.Entity.Compare); i+1 < len(siblings) {
			return Entity{siblings[i+1]}
		}
	}
	return Entity{}
}
