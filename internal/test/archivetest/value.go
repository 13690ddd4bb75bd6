package archivetest

import (
	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Value is a row, or a part of one, as a tree. Tests use it as a simple model of the encoding.
type Value struct {
	Type *archive.Type
	// Bits holds a bool, an integer (a signed one extended), the bits of a float at its own width,
	// an entity's ID, a prefab reference, or the position of a union's variant in Type.Fields.
	Bits uint64
	Text string // a string
	Nil  bool   // for a slice, map, pointer or union
	// Elems holds the fields of a struct; the elements of an array or slice; the keys and elements of
	// a map, alternating; the one target of a pointer or union; or the two parts of a complex number.
	Elems []Value
}

// Decode returns the value at the start of row.
func Decode(t *archive.Type, row []byte) Value { return read(&wire.Reader{Data: row}, t) }

// read consumes one value.
func read(r *wire.Reader, t *archive.Type) Value {
	v := Value{Type: t}
	switch t.Kind {
	case archive.String:
		v.Text = r.Text()
	case archive.Complex64, archive.Complex128:
		v.Elems = []Value{read(r, encoded.Part(t)), read(r, encoded.Part(t))}
	case archive.Struct:
		v.Elems = make([]Value, len(t.Fields))
		for i, f := range t.Fields {
			v.Elems[i] = read(r, f.Type)
		}
	case archive.Array, archive.Slice, archive.Map, archive.Pointer:
		n := encoded.Len(r, t)
		v.Nil = n < 0
		for range n {
			if t.Key != nil {
				v.Elems = append(v.Elems, read(r, t.Key))
			}
			v.Elems = append(v.Elems, read(r, t.Elem))
		}
	case archive.Union:
		n := r.Int(len(t.Fields))
		v.Nil = n == 0
		if n > 0 {
			v.Bits = uint64(n - 1)
			v.Elems = []Value{read(r, t.Fields[n-1].Type)}
		}
	default:
		v.Bits = encoded.Bits(r, t)
	}
	return v
}

// Append encodes v, with the entries of its maps in canonical order.
func (v *Value) Append(dst []byte) []byte {
	t, n := v.Type, len(v.Elems)
	if v.Nil {
		return append(dst, 0)
	}
	switch t.Kind {
	case archive.String:
		return wire.AppendText(dst, v.Text)
	case archive.Map:
		dst = wire.AppendLen(dst, n/2, t.EntrySize())
		var sorter wire.Sorter
		for i := 0; i < n; i += 2 {
			sorter.Mark(dst)
			dst = v.Elems[i+1].Append(v.Elems[i].Append(dst))
		}
		sorter.Sort(dst, 0)
		return dst
	case archive.Slice:
		dst = wire.AppendLen(dst, n, t.EntrySize())
	case archive.Pointer:
		dst = append(dst, 1)
	case archive.Union:
		dst = wire.AppendInt(dst, int(v.Bits)+1)
	case archive.Struct, archive.Array, archive.Complex64, archive.Complex128:
	default:
		return wire.AppendUint(dst, v.Bits, t.Size())
	}
	for i := range v.Elems {
		dst = v.Elems[i].Append(dst)
	}
	return dst
}
