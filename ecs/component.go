package ecs

import (
	"reflect"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// A Component is the handle of a type of value that entities can have. An empty struct is a tag.
type Component[T any] struct{ handle }

// A handle is a registered type that entities can have.
type handle struct {
	w *storage.World
	t *storage.Type
}

func (h *handle) term() *handle { return h }

// Register adds the component T to a world. Register every saved type before loading.
func Register[T any](w *World, opts ...Option) *Component[T] {
	return &Component[T]{handle{&w.s, w.register(reflect.TypeFor[T](), storage.LayoutOf[T](), storage.Component, opts)}}
}

// Get returns e's value, or nil if e is dead or lacks it. Whatever is written through it is saved.
func (c *Component[T]) Get(e Entity) *T { return (*T)(c.w.Get(c.t, e.id)) }

// Has reports whether e is alive and has the component.
func (c *Component[T]) Has(e Entity) bool { return c.w.Get(c.t, e.id) != nil }

// Set gives e the value, adding the component if e lacks it.
func (c *Component[T]) Set(e Entity, v T) {
	if p := c.w.Slot(c.t, e.id); p != nil {
		*(*T)(p) = v
	}
}

// Remove takes the component from e, if e has it.
func (c *Component[T]) Remove(e Entity) { c.w.Remove(c.t, e.id) }

// With returns v as a part for [World.Spawn].
func (c *Component[T]) With(v T) Part {
	return Part{storage.Part{Value: unsafe.Pointer(&v), Type: c.t.ID, World: c.w.Serial}}
}
