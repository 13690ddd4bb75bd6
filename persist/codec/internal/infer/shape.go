// Package infer finds a type for values that came without one, such as those in another engine's save.
// Add every value to a [Shape], ask for its Type, then Append each value as a row.
//
// Whole numbers are int64, or uint64 if they need it, and other numbers are floats. An array is a
// slice. An object is a struct, or a map if its keys look like data. What is sometimes null or absent
// is a pointer, and what has several kinds is a union. No integer is rounded, and no value dropped.
package infer

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Shape is what a set of values have in common. The zero value has seen none.
type Shape struct {
	seen    sort
	objects int
	elem    *Shape // of arrays
	keys    []string
	members map[string]*Shape
	count   int // of values, which for a member is the objects that have it

	// Set by Type.
	entries  *Shape // of objects that are maps
	variants []sort
	t        *archive.Type
}

// A sort is a set of the ways in which values differ.
type sort uint16

const (
	null sort = 1 << iota
	boolean
	small    // a whole number from 0 to the largest int64
	negative // a whole number that only int64 holds
	huge     // a whole number that only uint64 holds
	single   // a float32
	double
	text
	binary
	list
	object
	inexact // with a whole number: no float64 is equal to it

	whole  = small | negative | huge
	floats = single | double
)

func sortOf(n *token.Node) sort {
	if n.Kind != token.Number {
		return [...]sort{null, null, token.Bool: boolean, token.String: text, token.Binary: binary, token.Array: list, token.Object: object}[n.Kind]
	}
	if n.Number.Form == token.Float32 {
		return single
	} else if n.Number.IsFloat() || string(n.Number.Text) == "-0" {
		return double
	}
	s, size := small, uint64(0)
	if bits, err := n.Number.Int(8, true); err == nil {
		if size = bits; int64(bits) < 0 {
			s, size = negative, -bits
		}
	} else if size, err = n.Number.Int(8, false); err == nil {
		s = huge
	} else {
		return double
	}
	if f := float64(size); f >= math.MaxUint64 || uint64(f) != size {
		s |= inexact
	}
	return s
}

// keptAs is sortOf, but for a number that no float64 comes near: its digits are kept as text.
func keptAs(n *token.Node) sort {
	kind := sortOf(n)
	if kind == double {
		if _, err := n.Number.Float(8); err != nil {
			return text
		}
	}
	return kind
}

// Add takes a value into account. It keeps the value's keys, and nothing else of it.
func (s *Shape) Add(n *token.Node) {
	s.seen |= keptAs(n)
	s.count++
	switch n.Kind {
	case token.Array:
		for i := range n.Elems {
			s.element().Add(&n.Elems[i])
		}
	case token.Object:
		s.objects++
		for i := range n.Elems {
			s.member(n.Elems[i].Key).Add(&n.Elems[i])
		}
	default:
	}
}

func (s *Shape) element() *Shape {
	if s.elem == nil {
		s.elem = &Shape{}
	}
	return s.elem
}

func (s *Shape) member(key string) *Shape {
	m := s.members[key]
	if m == nil {
		if m = new(Shape); s.members == nil {
			s.members = map[string]*Shape{}
		}
		s.members[key], s.keys = m, append(s.keys, key)
	}
	return m
}

func (s *Shape) merge(o *Shape) {
	s.seen, s.objects, s.count = s.seen|o.seen, s.objects+o.objects, s.count+o.count
	if o.elem != nil {
		s.element().merge(o.elem)
	}
	for _, key := range o.keys {
		s.member(key).merge(o.members[key])
	}
}
