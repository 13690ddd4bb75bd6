package encoded

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

var float32Type, float64Type = MustParse("float32"), MustParse("float64")

// MustParse returns the type of an expression that is known to be right.
func MustParse(expr string) *archive.Type {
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

// Bits consumes a bool, an integer, a float, an entity or a prefab. A signed integer is extended to 64
// bits, and a float has the bits of its own width.
func Bits(r *wire.Reader, t *archive.Type) uint64 {
	bits := r.Uint(t.Size())
	if t.Kind.Signed() {
		shift := 64 - 8*t.Size()
		return uint64(int64(bits<<shift) >> shift)
	}
	return bits
}

// Float returns the float64 that is nearest to the [Bits] of an integer or a float.
func Float(kind archive.Kind, bits uint64) float64 {
	switch {
	case kind == archive.Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case kind == archive.Float64:
		return math.Float64frombits(bits)
	case kind.Signed():
		return float64(int64(bits))
	}
	return float64(bits)
}

// AppendZero appends the zero value of t.
func AppendZero(dst []byte, t *archive.Type) []byte { return append(dst, make([]byte, t.MinSize())...) }

// IsFloat reports whether t is float32 or float64.
func IsFloat(t *archive.Type) bool { return t.Kind == archive.Float32 || t.Kind == archive.Float64 }

// IsNumber reports whether t is an integer, an enum or a float.
func IsNumber(t *archive.Type) bool { return t.Kind.Integer() || IsFloat(t) }

// IsComplex reports whether t is complex64 or complex128.
func IsComplex(t *archive.Type) bool {
	return t.Kind == archive.Complex64 || t.Kind == archive.Complex128
}

// IsBytes reports whether t is a slice of uint8.
func IsBytes(t *archive.Type) bool { return t.Kind == archive.Slice && t.Elem.Kind == archive.Uint8 }

// Nullable reports whether the zero value of t means that there is nothing. Text formats write that as null.
func Nullable(t *archive.Type) bool {
	switch t.Kind {
	case archive.Entity, archive.Prefab, archive.Slice, archive.Map, archive.Pointer, archive.Union:
		return true
	default:
		return false
	}
}

// Names returns those of a type's fields, variants or members.
func Names(t *archive.Type) []string {
	var names []string
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	for _, m := range t.Members {
		names = append(names, m.Name)
	}
	return names
}

// IsScalar reports whether t is one bool, number, reference or string.
func IsScalar(t *archive.Type) bool {
	switch t.Kind {
	case archive.Bool, archive.Entity, archive.Prefab, archive.String:
		return true
	default:
		return IsNumber(t)
	}
}
