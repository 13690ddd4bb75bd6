package ecs

import (
	"slices"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage"
)

//go:generate go run ./internal/querygen

// A Term is something that an entity can have, such as a [Component].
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

// A query is the part of every QueryN that needs no type parameters.
type query struct{ storage.Query }

func newQuery(filters []Filter, terms ...Term) query {
	var q query
	q.World = terms[0].term().w
	q.Terms = q.types(terms)
	q.With = slices.Clone(q.Terms)
	for _, f := range filters {
		f.narrow(&q)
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
func column[T any](base unsafe.Pointer, n int) []T {
	if base == nil {
		return nil
	}
	return unsafe.Slice((*T)(base), n)
}
