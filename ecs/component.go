package ecs

import (
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// This file converts pointers itself, and not by package raw, because Get has no room left in the compiler's budget for
// inlining. Invariant: the type of a Component[T] has the layout of T, so each of its values is a T.

// A Component is the handle of a type of value that entities can have. An empty struct is a tag.
type Component[T any] struct{ handle }

// A handle is a registered type.
type handle struct {
	w     *storage.World
	t     *storage.Type
	world *World
}

func (h *handle) term() *handle { return h }

// A Handle is what registering a type returns: a [Component], [Relation], [Resource], [Command] or [PrefabState], or
// the [Hierarchy].
type Handle interface{ registered() }

func (*handle) registered()         {}
func (*Resource[T]) registered()    {}
func (*Command[T]) registered()     {}
func (*PrefabState[T]) registered() {}
func (*Hierarchy) registered()      {}

// Register adds the component T to a world. Register every saved type before loading.
func Register[T any](w *World, opts ...Option) *Component[T] {
	c := &Component[T]{w.register(newType[T](storage.Component, opts))}
	c.t.Handle = c
	return c
}

// Get returns e's value, or nil if e is dead or lacks it. Whatever is written through it is saved.
func (c *Component[T]) Get(e Entity) *T {
	return (*T)(unsafe.Pointer(c.t.GetOr(e.id, storage.GetSlowly)))
}

// Has reports whether e is alive and has the component.
func (c *Component[T]) Has(e Entity) bool { return c.t.GetOr(e.id, storage.GetSlowly) != nil }

// Set gives e the value, adding the component if e lacks it.
func (c *Component[T]) Set(e Entity, v T) {
	if p := c.w.Slot(c.t, e.id); p != nil {
		*(*T)(unsafe.Pointer(p)) = v
	}
}

// MarkModified tells observers that e's value was written through a pointer. Saving needs no mark, unless
// the type is [Tracked].
func (c *Component[T]) MarkModified(e Entity) {
	if c.t.Watched && c.Has(e) {
		c.w.Mark(c.t, e.id, 0)
	}
}

// Observe calls f when an entity gains the component, loses it, or has it set or marked. f gets the
// value, which after a removal is the last that the entity had, and at a [Reset] is nil.
func (c *Component[T]) Observe(f func(Event, *T)) *Observer { return observeType(&c.handle, f) }

// Remove takes the component from e, if e has it.
func (c *Component[T]) Remove(e Entity) { c.w.Remove(c.t, e.id) }

// With returns v as a part for [World.Spawn].
func (c *Component[T]) With(v T) Part {
	return Part{storage.Part{Value: raw.Pointer(unsafe.Pointer(&v)), Type: c.t.ID, World: c.w.Serial}}
}
