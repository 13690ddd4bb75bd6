// Package encoded walks encoded rows by their archive types, for code that has no Go types for them:
// codecs, schema evolution and the inspector. Its input is a row of a valid archive.
package encoded

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Parts is a cursor over the values that are directly inside another:
//
//	for p := encoded.Enter(r, t); p.Next(); {
//		encoded.Skip(r, p.Type) // or any other way to consume that one value
//	}
//
// They are the fields of a struct, the elements of an array or slice, the target of a pointer, the
// variant of a union, the halves of a complex number, or the keys and elements of a map, alternating.
// Other values have none, and are not consumed.
type Parts struct {
	// Len is the number of fields, elements or entries, or -1 for nil.
	Len int

	// Next sets these.
	Type  *archive.Type
	Index int  // of the field or variant in the type, or of the element or entry
	IsKey bool // of a map's entry, whose element comes next

	outer *archive.Type
	end   int // one more than the last Index
}

// Enter consumes the start of a value of type t.
func Enter(r *wire.Reader, t *archive.Type) Parts {
	p := Parts{outer: t, Index: -1}
	switch t.Kind {
	case archive.Struct:
		p.Len = len(t.Fields)
	case archive.Complex64, archive.Complex128:
		p.Len = 2
	case archive.Array, archive.Slice, archive.Map, archive.Pointer:
		p.Len = Len(r, t)
	case archive.Union:
		variant := r.Int(len(t.Fields)) - 1
		if variant < 0 {
			return Parts{Len: -1}
		}
		return Parts{outer: t, Len: 1, Index: variant - 1, end: variant + 1}
	default:
	}
	p.end = p.Len
	return p
}

// Next moves to the next part, and reports whether there is one. The caller must consume it.
func (p *Parts) Next() bool {
	if p.IsKey {
		p.Type = p.outer.Elem
		p.IsKey = false
		return true
	}
	p.Index++
	if p.Index >= p.end {
		return false
	}
	switch p.outer.Kind {
	case archive.Struct, archive.Union:
		p.Type = p.outer.Fields[p.Index].Type
	case archive.Map:
		p.Type = p.outer.Key
		p.IsKey = true
	case archive.Complex64, archive.Complex128:
		p.Type = Part(p.outer)
	default:
		p.Type = p.outer.Elem
	}
	return true
}

// Len consumes the start of an array, slice, map or pointer. It returns the number of elements that
// follow, or -1 for nil.
func Len(r *wire.Reader, t *archive.Type) int {
	switch t.Kind {
	case archive.Array:
		return t.Len
	case archive.Pointer:
		if r.Bool() {
			return 1
		}
		return -1
	default:
		return r.Len(t.EntrySize())
	}
}

// Skip consumes one value, and returns its bytes.
func Skip(r *wire.Reader, t *archive.Type) []byte {
	if t.Size() >= 0 {
		return r.Take(t.Size())
	}
	start := r.Data
	switch {
	case t.Kind == archive.String:
		r.Bytes()
	case t.Kind == archive.Slice && t.Elem.Size() >= 0:
		r.Take(max(Len(r, t), 0) * t.Elem.Size())
	default:
		for p := Enter(r, t); p.Next(); {
			Skip(r, p.Type)
		}
	}
	return start[:len(start)-len(r.Data)]
}
