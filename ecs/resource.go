package ecs

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// A Resource is the handle of a value that a world has one of.
type Resource[T any] struct{ t *storage.Type }

// RegisterResource adds the resource T to a world. It is zero until written.
func RegisterResource[T any](w *World, opts ...Option) *Resource[T] {
	return &Resource[T]{w.register(reflect.TypeFor[T](), storage.LayoutOf[T](), storage.Resource, opts)}
}

// Get returns the value. The pointer is good for the life of the world, through loads too.
func (r *Resource[T]) Get() *T { return (*T)(r.t.Value) }
