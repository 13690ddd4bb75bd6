package ecs

import (
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Resource is the handle of a value that a world has one of.
type Resource[T any] struct{ h handle }

// RegisterResource adds the resource T to a world. It is zero until written.
func RegisterResource[T any](w *World, opts ...Option) *Resource[T] {
	r := &Resource[T]{w.register(newType[T](storage.Resource, opts))}
	r.h.t.Handle = r
	return r
}

// Get returns the value. The pointer is good for the life of the world, through loads too.
func (r *Resource[T]) Get() *T { return raw.As[T](r.h.t.Value) }

// Set replaces the value, and tells observers.
func (r *Resource[T]) Set(v T) {
	*r.Get() = v
	r.MarkModified()
}

// MarkModified tells observers that the value was written through its pointer. Saving needs no mark, unless
// the type is [Tracked].
func (r *Resource[T]) MarkModified() { r.h.w.Mark(r.h.t, 0, 0) }

// Observe calls f with the value when it is set or marked, and at a [Reset].
func (r *Resource[T]) Observe(f func(Event, *T)) *Observer {
	return observeType(&r.h, func(ev Event, _ *T) { f(ev, r.Get()) })
}
