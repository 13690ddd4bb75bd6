package ecs

import (
	"errors"
	"fmt"
	"iter"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// ErrCycle is why [World.SetParent] refuses.
var ErrCycle = errors.New("an entity cannot be its own ancestor")

// The Hierarchy is the built-in relation from a child to its parent. As a [Term] it means "has a parent".
type Hierarchy struct{ parents *Relation[struct{}] }

func (h *Hierarchy) init(w *World) {
	h.parents = RegisterRelation[struct{}](w, Name(storage.ParentName), OnTargetDeath(DespawnSource))
	h.parents.t.Edges.Acyclic = true
	h.parents.t.Handle = h
}

func (h *Hierarchy) term() *handle { return &h.parents.handle }

// Observe calls f when a child, the event's Entity, gains or loses a parent, its Target.
func (h *Hierarchy) Observe(f func(Event)) *Observer {
	return h.parents.Observe(func(ev Event, _ *struct{}) { f(ev) })
}

// KeepOrder makes children keep the order in which they got their parents, in place of the order of their indices. That
// order is saved, and [World.MoveChild] changes it. Call it before loading, as when registering a type.
func (h *Hierarchy) KeepOrder() {
	w := h.parents.world
	if w.s.Order != nil {
		return
	}
	ranks := newType[storage.Rank](storage.Sparse, []Option{Name(storage.RankName)})
	ranks.Hidden = true
	w.register(ranks)
	last := RegisterResource[uint64](w, Name("cairn.LastRank"))
	last.h.t.Hidden = true
	w.s.Order = storage.NewOrder(h.parents.t, ranks, last.h.t)
}

// MoveChild puts a child just before one of its siblings, or last if that is none. It does nothing if the two have
// different parents. It is a structural change, and needs [Hierarchy.KeepOrder].
func (w *World) MoveChild(child, before Entity) {
	if w.s.Order == nil {
		panic("ecs: MoveChild needs ordered children; call w.Hierarchy().KeepOrder() before loading")
	}
	w.s.MoveChild(child.id, before.id)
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
		return nil
	}
	if !w.s.Link(w.hierarchy.parents.t, child.id, raw.Of(&bareEdge{parent})) {
		return fmt.Errorf("ecs: %v cannot be the parent of %v: %w", parent, child, ErrCycle)
	}
	return nil
}

// Parent returns the parent of e, or none.
func (w *World) Parent(e Entity) Entity { return w.hierarchy.parents.Target(e) }

func (w *World) children(e storage.Entity) storage.List {
	return w.s.Children(w.hierarchy.parents.t, e)
}

// CountChildren returns the number of children of e.
func (w *World) CountChildren(e Entity) int { return w.hierarchy.parents.CountSources(e) }

// Children loops over the children of e, in the order of their indices, or in that of [Hierarchy.KeepOrder].
func (w *World) Children(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.s.BeginLoop()
		children := w.children(e.id)
		for children.Len > 0 {
			if !yield(Entity{children.PopTarget()}) {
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
		for at := w.Parent(e); !at.IsZero(); at = w.Parent(at) {
			if !yield(at) {
				break
			}
		}
		w.s.EndLoop()
	}
}

// Descendants loops over everything below e, depth first, each parent before its children.
func (w *World) Descendants(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.s.BeginLoop()
		// Each level holds the siblings that are yet to be visited. Few trees are deeper than this.
		levels := append(make([]storage.List, 0, 32), w.children(e.id))
		for len(levels) > 0 {
			top := &levels[len(levels)-1]
			if top.Len == 0 {
				levels = levels[:len(levels)-1]
				continue
			}
			at := top.PopTarget()
			if !yield(Entity{at}) {
				break
			}
			levels = append(levels, w.children(at))
		}
		w.s.EndLoop()
	}
}
