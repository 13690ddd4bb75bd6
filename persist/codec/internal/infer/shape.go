// Package infer finds a type for values that came without one, such as those in another engine's save.
// Add every value to a [Shape], ask for its Expr, then Append each value as a row.
//
// Whole numbers are int64, or uint64 if they need it, and other numbers are floats. An array is a
// slice. An object is a struct, or a map if its keys look like data. What is sometimes null or absent
// is a pointer, and what has several kinds is a union. No integer is rounded, and no value dropped.
package infer

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/data/overhead"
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

	// Set by Expr.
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
	switch n.Kind {
	case token.Bool:
		return boolean
	case token.Number:
		return sortOfNumber(n.Number)
	case token.String:
		return text
	case token.Binary:
		return binary
	case token.Array:
		return list
	case token.Object:
		return object
	default:
		return null
	}
}

func sortOfNumber(n token.Numeral) sort {
	if n.Form == token.Float32 {
		return single
	}
	if n.IsFloat() || string(n.Text) == "-0" {
		return double
	}
	if bits, err := n.Int(8, true); err == nil {
		if int64(bits) < 0 {
			return negative | exactness(-bits)
		}
		return small | exactness(bits)
	}
	if size, err := n.Int(8, false); err == nil {
		return huge | exactness(size)
	}
	return double
}

// exactness returns inexact if no float64 is equal to size, and otherwise nothing.
func exactness(size uint64) sort {
	if f := float64(size); f >= math.MaxUint64 || uint64(f) != size {
		return inexact
	}
	return 0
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

// Add takes a value into account. It keeps the value's keys, and nothing else of it. It stops if memory runs out.
func (s *Shape) Add(n *token.Node, memory *overhead.Budget) {
	s.seen |= keptAs(n)
	s.count++
	if n.Kind == token.Object {
		s.objects++
	}
	for i := 0; i < len(n.Elems) && memory.Err() == nil; i++ {
		elem := &n.Elems[i]
		if n.Kind == token.Object {
			s.member(elem.Key, memory).Add(elem, memory)
		} else {
			s.element(memory).Add(elem, memory)
		}
	}
}

// shapeCost is the memory of a Shape, with its type and its part of the maps and lists of the one around it.
const shapeCost = 512

func (s *Shape) element(memory *overhead.Budget) *Shape {
	if s.elem == nil {
		memory.Charge(shapeCost)
		s.elem = &Shape{}
	}
	return s.elem
}

func (s *Shape) member(key string, memory *overhead.Budget) *Shape {
	if s.members == nil {
		s.members = map[string]*Shape{}
	}
	if s.members[key] == nil {
		memory.Charge(shapeCost)
		s.members[key] = &Shape{}
		s.keys = append(s.keys, key)
	}
	return s.members[key]
}

// merge adds all that another shape has seen. It stops if memory runs out.
func (s *Shape) merge(other *Shape, memory *overhead.Budget) {
	s.seen |= other.seen
	s.objects += other.objects
	s.count += other.count
	if other.elem != nil {
		s.element(memory).merge(other.elem, memory)
	}
	for _, key := range other.keys {
		if memory.Err() != nil {
			return
		}
		s.member(key, memory).merge(other.members[key], memory)
	}
}
