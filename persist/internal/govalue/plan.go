// Package govalue converts between Go values and encoded rows. A plan for a type is compiled once, by
// reflection, into steps over its memory, so unexported fields are saved like any other.
package govalue

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Plan encodes and decodes one Go type. Like its world, it belongs to one goroutine.
type Plan struct {
	Go reflect.Type
	// StandIn is the plan of what is saved instead, for a type with an encoding of its own. The
	// fields that describe the shape are then unset: see [Plan.Shape].
	StandIn *Plan

	Kind      archive.Kind
	Key, Elem *Plan
	Fields    []Field  // of a struct, or the variants of an interface
	Members   []Member // of an enum
	Min       int      // bytes in the shortest encoding

	size     uintptr
	encoding Encoding
	remap    Remap
	fixup    Fixup
	layout
	standInState
	spare   []*scratch
	walkers []*mapWalker // those that are not out
}

// A Field is a saved field of a struct, or a variant of an interface.
type Field struct {
	Name   string
	Was    []string
	Plan   *Plan
	Offset uintptr
	reset  bool // it is saved and loaded as zero, whatever it holds
}

// Shape returns the plan that describes the saved bytes: p, or what finally stands in for it.
func (p *Plan) Shape() *Plan {
	for p.StandIn != nil {
		p = p.StandIn
	}
	return p
}

// Plain reports whether a value's memory is its encoding, so that columns can be copied whole.
func (p *Plan) Plain() bool { return p.flat && uintptr(p.Min) == p.size }

// Flat reports whether a value's encoding is parts of its memory, so that decoding cannot fail.
func (p *Plan) Flat() bool { return p.flat }

// Field returns the saved field with the given name, or nil.
func (p *Plan) Field(name string) *Field {
	for i := range p.Fields {
		if p.Fields[i].Name == name {
			return &p.Fields[i]
		}
	}
	return nil
}

// Stateless reports whether p is a struct whose fields are all saved and loaded as zero, such as a lock.
func (p *Plan) Stateless() bool {
	for _, f := range p.Fields {
		if !f.reset {
			return false
		}
	}
	return len(p.Fields) > 0
}

// element returns the address of value i of an array.
func (p *Plan) element(base raw.Pointer, i int) raw.Pointer {
	return raw.Add(base, uintptr(i)*p.size)
}

// Expr returns the type's expression, which [archive.Type] describes.
func (p *Plan) Expr() string { return p.describe(map[*Plan]*archive.Type{}).String() }

func (p *Plan) describe(seen map[*Plan]*archive.Type) *archive.Type {
	if p == nil {
		return nil
	}
	p = p.Shape()
	if seen[p] != nil {
		return seen[p]
	}
	t := &archive.Type{Kind: p.Kind}
	seen[p] = t
	t.Key = p.Key.describe(seen)
	t.Elem = p.Elem.describe(seen)
	if p.Kind == archive.Array {
		t.Len = p.Go.Len()
	}
	for _, f := range p.Fields {
		t.Fields = append(t.Fields, archive.Field{Name: f.Name, Type: f.Plan.describe(seen)})
	}
	for _, m := range p.Members {
		t.Members = append(t.Members, archive.Member{Name: m.Name, Value: m.Value})
	}
	return t
}

// find returns the first plan within p, or p itself, that passes the test.
func (p *Plan) find(test func(*Plan) bool) *Plan {
	seen := map[*Plan]bool{nil: true}
	for todo := []*Plan{p}; len(todo) > 0; todo = todo[1:] {
		q := todo[0]
		if seen[q] {
			continue
		}
		seen[q] = true
		if test(q) {
			return q
		}
		todo = append(todo, q.StandIn, q.Key, q.Elem)
		for _, f := range q.Fields {
			todo = append(todo, f.Plan)
		}
	}
	return nil
}

// A scratch is a value of a plan's type, for what has no address of its own: the entries of a map, the
// contents of an interface, and a stand-in.
type scratch struct {
	reflect.Value
	at raw.Pointer
}

// borrow returns a zero value. A recursive type may have several out at once.
func (p *Plan) borrow() *scratch {
	if last := len(p.spare) - 1; last >= 0 {
		s := p.spare[last]
		p.spare = p.spare[:last]
		return s
	}
	v := reflect.New(p.Go)
	return &scratch{Value: v.Elem(), at: raw.Target(v)}
}

func (p *Plan) giveBack(s *scratch) {
	s.SetZero()
	p.spare = append(p.spare, s)
}

// At returns the value of the plan's type at v.
func (p *Plan) At(v raw.Pointer) reflect.Value { return raw.Value(p.Go, v) }
