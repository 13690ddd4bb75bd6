package ecs

import (
	"iter"
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Relation is the handle of a kind of edge from a source entity to a target, with a payload T. An empty
// struct is no payload. Edges join only living entities. Adding and removing them are structural changes.
type Relation[T any] struct{ handle }

// An edge starts with its target, so a bareEdge can be read from any edge.
type (
	edge[T any] struct {
		Target Entity
		Value  T
	}
	bareEdge struct{ Target Entity }
)

// RegisterRelation adds the relation T to a world. A source has one target, unless the option [Many] is
// given, and outlives it, unless [OnTargetDeath] says otherwise.
func RegisterRelation[T any](w *World, opts ...Option) *Relation[T] {
	one, many := raw.LayoutOf[edge[T]](), raw.LayoutOf[[]edge[T]]()
	payload := one.Go.Field(1).Offset
	declared := reflect.TypeFor[T]()
	if declared.Size() == 0 {
		one, many = raw.LayoutOf[bareEdge](), raw.LayoutOf[[]bareEdge]()
		payload = 0
	}
	t := configure(&storage.Type{Layout: one, Declared: declared, Role: storage.Relation, Edges: &storage.Edges{Layout: one, Payload: payload}}, opts)
	if t.Edges.Many {
		t.Layout = many
	}
	r := &Relation[T]{w.register(t)}
	t.Handle = r
	return r
}

func (r *Relation[T]) payload(edge raw.Pointer) *T {
	if edge == nil {
		return nil
	}
	return raw.As[T](raw.Add(edge, r.t.Edges.Payload))
}

// yielded takes the payloads of a source as written, if the relation is tracked.
func (r *Relation[T]) yielded(source storage.Entity) {
	if r.t.Writes != nil && r.t.Get(source) != nil {
		r.w.YieldedEdges(r.t, source)
	}
}

// Set makes an edge, or replaces its payload. Without [Many] it replaces the source's other edge. It does
// nothing if either entity is dead.
func (r *Relation[T]) Set(source, target Entity, v T) {
	r.w.Link(r.t, source.id, raw.Of(&edge[T]{target, v}))
}

// To returns an edge as a part for [World.Spawn].
func (r *Relation[T]) To(target Entity, v T) Part {
	return Part{storage.Part{Value: raw.Of(&edge[T]{target, v}), Type: r.t.ID, World: r.w.Serial}}
}

// Get returns the payload of an edge, or nil if there is no such edge. Whatever is written through it is saved.
func (r *Relation[T]) Get(source, target Entity) *T { return r.payload(r.t.Edge(source.id, target.id)) }

// Has reports whether there is an edge from source to target.
func (r *Relation[T]) Has(source, target Entity) bool { return r.t.Edge(source.id, target.id) != nil }

// Remove takes away the edge from source to target, if there is one.
func (r *Relation[T]) Remove(source, target Entity) {
	if !target.IsZero() {
		r.w.Unlink(r.t, source.id, target.id)
	}
}

// Clear takes away all edges from source.
func (r *Relation[T]) Clear(source Entity) { r.w.Unlink(r.t, source.id, 0) }

// Target returns the target of source, or none. Of many, it is the one with the lowest index.
func (r *Relation[T]) Target(source Entity) Entity { return Entity{r.t.Target(source.id)} }

// Targets loops over the targets of source, with their payloads, in the order of their indices.
func (r *Relation[T]) Targets(source Entity) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		r.w.BeginLoop()
		r.yielded(source.id)
		edges := r.t.From(source.id)
		for edges.Len > 0 {
			at := edges.Pop()
			if !yield(Entity{storage.TargetOf(at)}, r.payload(at)) {
				break
			}
		}
		r.w.EndLoop()
	}
}

// Sources loops over the sources of target, with their payloads, in the order of their indices.
func (r *Relation[T]) Sources(target Entity) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		r.w.BeginLoop()
		sources := r.w.Sources(r.t, target.id)
		for sources.Len > 0 {
			source := sources.PopTarget()
			r.yielded(source)
			if !yield(Entity{source}, r.Get(Entity{source}, target)) {
				break
			}
		}
		r.w.EndLoop()
	}
}

// CountTargets returns the number of edges from source.
func (r *Relation[T]) CountTargets(source Entity) int { return r.t.From(source.id).Len }

// CountSources returns the number of edges to target.
func (r *Relation[T]) CountSources(target Entity) int { return r.w.Sources(r.t, target.id).Len }

// MarkModified tells observers that a payload was written through a pointer. Saving needs no mark, unless
// the type is [Tracked].
func (r *Relation[T]) MarkModified(source, target Entity) {
	if r.t.Watched && r.Has(source, target) {
		r.w.Mark(r.t, source.id, target.id)
	}
}

// Observe calls f when an edge is added, removed, set again or marked. f gets the payload, which after a
// removal is the last that the edge had, and at a [Reset] is nil.
func (r *Relation[T]) Observe(f func(Event, *T)) *Observer { return observeType(&r.handle, f) }

// An Edge is what [Edges] yields of a relation.
type Edge[T any] struct {
	_              struct{} // so that fields can be added
	Source, Target Entity
	Value          *T // the payload; whatever is written through it is saved
}

// Edges turns a loop over a query into one over the edges from its entities, with their rows. An entity comes once for
// each of its targets, and not at all if it has none. The filter With(r) lets the query skip those.
//
//	for row, edge := range ecs.Edges(follows, followers.All()) { … }
func Edges[T, Row any](r *Relation[T], rows iter.Seq2[Entity, Row]) iter.Seq2[Row, Edge[T]] {
	return func(yield func(Row, Edge[T]) bool) {
		for source, row := range rows {
			r.yielded(source.id)
			edges := r.t.From(source.id)
			for edges.Len > 0 {
				at := edges.Pop()
				if !yield(row, Edge[T]{Source: source, Target: Entity{storage.TargetOf(at)}, Value: r.payload(at)}) {
					return
				}
			}
		}
	}
}
