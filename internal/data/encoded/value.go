// Package encoded walks encoded rows by their archive types, for code that has no Go types for them:
// codecs, schema evolution and the inspector. Its input is a row of a valid archive.
package encoded

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Value is a row, or a part of one, as a tree.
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

var float32Type, float64Type = mustParse("float32"), mustParse("float64")

func mustParse(expr string) *archive.Type {
	t, err := archive.ParseType(expr)
	if err != nil {
		panic(err)
	}
	return t
}

// Part returns the float type of each half of a complex type.
func Part(t *archive.Type) *archive.Type {
	if t.Kind == archive.Complex64 {
		return float32Type
	}
	return float64Type
}

// Decode returns the value at the start of row.
func Decode(t *archive.Type, row []byte) Value { return Read(&wire.Reader{Data: row}, t) }

// Read consumes one value.
func Read(r *wire.Reader, t *archive.Type) Value {
	v := Value{Type: t}
	switch t.Kind {
	case archive.String:
		v.Text = r.Text()
	case archive.Complex64, archive.Complex128:
		v.Elems = []Value{Read(r, Part(t)), Read(r, Part(t))}
	case archive.Struct:
		v.Elems = make([]Value, len(t.Fields))
		for i, f := range t.Fields {
			v.Elems[i] = Read(r, f.Type)
		}
	case archive.Array, archive.Slice, archive.Map, archive.Pointer:
		n := Len(r, t)
		for v.Nil = n < 0; n > 0; n-- {
			if t.Key != nil {
				v.Elems = append(v.Elems, Read(r, t.Key))
			}
			v.Elems = append(v.Elems, Read(r, t.Elem))
		}
	case archive.Union:
		n := r.Int(len(t.Fields))
		if v.Nil = n == 0; n > 0 {
			v.Bits, v.Elems = uint64(n-1), []Value{Read(r, t.Fields[n-1].Type)}
		}
	default:
		v.Bits = Bits(r, t)
	}
	return v
}

// Bits consumes a bool, integer, float, entity or prefab, and returns it as [Value.Bits].
func Bits(r *wire.Reader, t *archive.Type) uint64 {
	bits := r.Uint(t.Size())
	if shift := 64 - 8*t.Size(); t.Kind.Signed() {
		return uint64(int64(bits<<shift) >> shift)
	}
	return bits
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
	switch t.Kind {
	case archive.String:
		r.Bytes()
	case archive.Struct:
		for _, f := range t.Fields {
			Skip(r, f.Type)
		}
	case archive.Union:
		if n := r.Int(len(t.Fields)); n > 0 {
			Skip(r, t.Fields[n-1].Type)
		}
	default:
		for n := Len(r, t); n > 0; n-- {
			if t.Key != nil {
				Skip(r, t.Key)
			}
			Skip(r, t.Elem)
		}
	}
	return start[:len(start)-len(r.Data)]
}

// Float returns an integer or a float as the nearest float64.
func (v *Value) Float() float64 {
	switch k := v.Type.Kind; {
	case k == archive.Float32:
		return float64(math.Float32frombits(uint32(v.Bits)))
	case k == archive.Float64:
		return math.Float64frombits(v.Bits)
	case k.Signed():
		return float64(int64(v.Bits))
	}
	return float64(v.Bits)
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
