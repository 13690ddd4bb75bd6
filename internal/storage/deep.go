package storage

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// maxNesting stops a walk over a value that contains itself, which could not be saved either.
const maxNesting = 10_000

// Unshare gives the item at p its own copy of all the saved memory that it refers to, as saving and
// loading would. What is not saved, such as a texture, stays shared.
func (t *Type) Unshare(p unsafe.Pointer) {
	if l := t.Item(); l.shares && !t.Transient {
		unshare(reflect.NewAt(l.Go, p).Elem(), 0)
	}
}

// Unshared returns an item that can be copied without sharing memory with the one at p.
func (t *Type) Unshared(p unsafe.Pointer) unsafe.Pointer {
	if !t.Item().shares {
		return p
	}
	return t.Clone(p)
}

// Clone returns an unshared copy of the item at p.
func (t *Type) Clone(p unsafe.Pointer) unsafe.Pointer {
	clone := t.Item().Make(1)
	t.Item().Copy(clone, p)
	t.Unshare(clone)
	return clone
}

// Same reports whether two items would be saved alike.
func (t *Type) Same(a, b unsafe.Pointer) bool {
	l := t.Item()
	return same(reflect.NewAt(l.Go, a).Elem(), reflect.NewAt(l.Go, b).Elem(), 0)
}

// immutable reports whether the pointers in a struct stand for identities, which a copy would lose.
func immutable(t reflect.Type) bool {
	return t == reflect.TypeFor[time.Time]() || t.PkgPath() == "unique"
}

var fieldCache sync.Map // from reflect.Type to []int

// savedFields returns the indices of the fields that are saved. It remembers them, since reflect.Type.Field
// allocates in wasm.
func savedFields(t reflect.Type) []int {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.([]int)
	}
	var fields []int
	for i := range t.NumField() {
		if f := t.Field(i); f.Tag.Get("cairn") != "-" && f.Name != "_" {
			fields = append(fields, i)
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func checkNesting(v reflect.Value, depth int) {
	if depth > maxNesting {
		panic(fmt.Sprintf(`ecs: a %v contains itself, so it cannot be copied or compared; refer to entities instead, or tag the field cairn:"-"`, v.Type()))
	}
}

// unshare needs a v that can be set.
func unshare(v reflect.Value, depth int) {
	checkNesting(v, depth)
	own := func(from reflect.Value) reflect.Value {
		to := reflect.New(from.Type()).Elem()
		to.Set(from)
		unshare(to, depth+1)
		return to
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Struct:
		if immutable(t) {
			return
		}
		for _, i := range savedFields(t) {
			f := v.Field(i)
			unshare(reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem(), depth+1)
		}
	case reflect.Slice:
		if v.IsNil() {
			return
		}
		elements := reflect.MakeSlice(t, v.Len(), v.Len())
		reflect.Copy(elements, v)
		v.Set(elements)
		fallthrough
	case reflect.Array:
		for i := 0; i < v.Len() && t.Elem().Kind() > reflect.Complex128; i++ {
			unshare(v.Index(i), depth+1)
		}
	case reflect.Pointer:
		if !v.IsNil() && t != reflect.TypeFor[*time.Location]() {
			v.Set(own(v.Elem()).Addr())
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(own(v.Elem()))
		}
	case reflect.Map:
		if !v.IsNil() {
			entries := reflect.MakeMapWithSize(t, v.Len())
			for it := v.MapRange(); it.Next(); {
				entries.SetMapIndex(it.Key(), own(it.Value()))
			}
			v.Set(entries)
		}
	default:
	}
}

// same differs from reflect.DeepEqual in that it skips fields that are not saved, compares floats by
// their bits, and allocates only for maps.
func same(a, b reflect.Value, depth int) bool {
	checkNesting(a, depth)
	switch t := a.Type(); t.Kind() {
	case reflect.Float32, reflect.Float64:
		return sameBits(a.Float(), b.Float())
	case reflect.Complex64, reflect.Complex128:
		return sameBits(real(a.Complex()), real(b.Complex())) && sameBits(imag(a.Complex()), imag(b.Complex()))
	case reflect.Struct:
		for _, i := range savedFields(t) {
			if !same(a.Field(i), b.Field(i), depth+1) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		if a.Len() != b.Len() || t.Kind() == reflect.Slice && a.IsNil() != b.IsNil() {
			return false
		}
		if t.Kind() == reflect.Slice && a.UnsafePointer() == b.UnsafePointer() {
			return true
		}
		for i := range a.Len() {
			if !same(a.Index(i), b.Index(i), depth+1) {
				return false
			}
		}
		return true
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && same(a.Elem(), b.Elem(), depth+1)
	case reflect.Pointer, reflect.Map, reflect.Func:
		switch {
		case a.UnsafePointer() == b.UnsafePointer():
			return true
		case a.IsNil() || b.IsNil() || t.Kind() == reflect.Func:
			return false
		case t.Kind() == reflect.Map:
			return sameEntries(a, b, depth)
		}
		return same(a.Elem(), b.Elem(), depth+1)
	default:
		return a.Equal(b)
	}
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func sameEntries(a, b reflect.Value, depth int) bool {
	for it := a.MapRange(); it.Next(); {
		if other := b.MapIndex(it.Key()); !other.IsValid() || !same(it.Value(), other, depth+1) {
			return false
		}
	}
	return a.Len() == b.Len()
}
