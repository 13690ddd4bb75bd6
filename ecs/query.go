package ecs

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

//go:generate go run ./internal/querygen

// A Term is something that an entity can have, a [Component], any edge of a [Relation], or a parent in
// the [Hierarchy].
type Term interface{ term() *handle }

// A Filter narrows a query.
type Filter interface{ narrow(*query) }

type filter func(*query)

func (f filter) narrow(q *query) { f(q) }

// With keeps the entities that have all of the terms.
func With(terms ...Term) Filter {
	return filter(func(q *query) { q.With = append(q.With, q.types(terms)...) })
}

// Without keeps the entities that have none of the terms.
func Without(terms ...Term) Filter {
	return filter(func(q *query) { q.Without = append(q.Without, q.types(terms)...) })
}

// AnyOf keeps the entities that have at least one of the terms.
func AnyOf(terms ...Term) Filter {
	return filter(func(q *query) { q.AnyOf = append(q.AnyOf, q.types(terms)) })
}

// Optional also keeps the entities that lack some of the query's own components. Their pointers and
// columns are then nil.
func Optional(components ...Term) Filter {
	return filter(func(q *query) {
		for _, t := range q.types(components) {
			if !slices.Contains(q.Terms, t) {
				panic("ecs: " + t.Name + " is optional in a query that does not yield it; pass it to NewQuery too")
			}
			q.optional = append(q.optional, t)
		}
	})
}

// ReadOnly promises that loops will not write some of the query's own components. It keeps every entity. It matters for a
// [Tracked] type, whose values a loop is otherwise taken to write.
func ReadOnly(components ...Term) Filter {
	return filter(func(q *query) { q.readOnly = append(q.readOnly, q.types(components)...) })
}

// Modified keeps the entities for which the value of any of the terms is new, or differs, since the last complete loop
// over this query. They must have the terms, unless those are [Optional]. It needs no marks: it compares with a copy,
// bit by bit and deeply, except that it does not look behind the pointers of a transient type.
//
// A loop that is left early does not count, nor do Count, First and Contains. What a loop writes to the entities that
// it visits is not reported to the next. After a load or [World.Reset], every entity is modified once. So it suits state
// that is derived, such as sprites and spatial indexes.
func Modified(terms ...Term) Filter {
	return filter(func(q *query) {
		if q.Changes == nil {
			q.Changes = storage.NewChanges()
		}
		for _, t := range q.types(terms) {
			q.Changes.Watch(t)
			q.modified = append(q.modified, t)
		}
	})
}

// A query is the part of every QueryN that needs no type parameters.
type query struct {
	storage.Query
	world    *World
	optional []*storage.Type
	modified []*storage.Type
	readOnly []*storage.Type
}

func newQuery(filters []Filter, terms ...Term) query {
	var q query
	q.World = terms[0].term().w
	q.world = terms[0].term().world
	q.Terms = q.types(terms)
	for _, f := range filters {
		f.narrow(&q)
	}
	for _, t := range slices.Concat(q.Terms, q.modified) {
		if !slices.Contains(q.optional, t) {
			q.With = append(q.With, t)
		}
	}
	for _, t := range q.Terms {
		if t.Tracked && !slices.Contains(q.readOnly, t) {
			q.Written = append(q.Written, t)
		}
	}
	return q
}

func (q *query) types(terms []Term) []*storage.Type {
	types := make([]*storage.Type, len(terms))
	for i, term := range terms {
		h := term.term()
		if h.w != q.World {
			panic("ecs: a query mixes the handles of two worlds; register " + h.t.Name + " with the query's world")
		}
		types[i] = h.t
	}
	return types
}

// column views the n values at base, which a cursor found to be of type T, or gives nil if they are absent.
func column[T any](base raw.Pointer, n int) []T {
	if base == nil {
		return nil
	}
	return raw.Slice[T](base, n)
}
