package storage

import (
	"reflect"
	"sort"
)

// Parts of one value may point to each other, as in a linked list. A copy field by field would part them, or never end.
// Such a value can be saved only by an encoding or by its own marshalers, so it is copied and compared by those too.

// encodingIfAliased returns how v is saved, if that is by an encoding and its parts point to each other.
func (all Encodings) encodingIfAliased(v reflect.Value, known *traits) (Encoding, bool) {
	encoding, declared := all[v.Type()]
	if !declared && !known.marshals {
		return Encoding{}, false
	}
	finder := aliasFinder{all: all}
	finder.walk(v)
	if !finder.found && !finder.overlaps() {
		return Encoding{}, false
	}
	if !declared {
		encoding = Marshalers(v.Type())
	}
	return encoding, true
}

// An aliasFinder lists the memory that a copy of a value would duplicate.
type aliasFinder struct {
	all   Encodings
	sizes map[uintptr]uintptr // by address
	found bool                // one address was reached twice
}

// visit reports whether the memory is new, and so worth walking.
func (f *aliasFinder) visit(address, size uintptr) bool {
	if address == 0 || size == 0 {
		return false
	}
	if f.sizes[address] != 0 {
		f.found = true
		return false
	}
	if f.sizes == nil {
		f.sizes = map[uintptr]uintptr{}
	}
	f.sizes[address] = size
	return true
}

func (f *aliasFinder) walk(v reflect.Value) {
	t := v.Type()
	known := traitsOf(t)
	if f.found || known.plain || known.shared {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		for _, i := range known.saved {
			f.walk(v.Field(i))
		}
	case reflect.Array:
		f.walkElements(v)
	case reflect.Slice:
		if f.visit(v.Pointer(), uintptr(v.Len())*t.Elem().Size()) {
			f.walkElements(v)
		}
	case reflect.Pointer:
		if _, encoded := f.all[t]; !encoded && f.visit(v.Pointer(), t.Elem().Size()) {
			f.walk(v.Elem())
		}
	case reflect.Interface:
		if !v.IsNil() {
			f.walk(v.Elem())
		}
	case reflect.Map:
		if f.visit(v.Pointer(), 1) {
			for it := v.MapRange(); it.Next(); {
				f.walk(it.Key())
				f.walk(it.Value())
			}
		}
	default:
	}
}

func (f *aliasFinder) walkElements(v reflect.Value) {
	if traitsOf(v.Type().Elem()).plain {
		return
	}
	for i := range v.Len() {
		f.walk(v.Index(i))
	}
}

// overlaps reports whether one piece of memory starts inside another, as with a pointer to an element of a slice.
func (f *aliasFinder) overlaps() bool {
	if len(f.sizes) < 2 {
		return false
	}
	var starts []uintptr
	for address := range f.sizes {
		starts = append(starts, address)
	}
	sort.Slice(starts, func(i, j int) bool { return starts[i] < starts[j] })
	for i, start := range starts[:len(starts)-1] {
		if start+f.sizes[start] > starts[i+1] {
			return true
		}
	}
	return false
}

// sameIfAliased compares two addressable values by their encodings, if the parts of either point to each other.
func (all Encodings) sameIfAliased(a, b reflect.Value, known *traits, depth int) (same, decided bool) {
	encoding, aliased := all.encodingIfAliased(a, known)
	if !aliased {
		encoding, aliased = all.encodingIfAliased(b, known)
	}
	if !aliased {
		return false, false
	}
	x := encoding.standIn(a)
	if _, declared := all[a.Type()]; !declared {
		encoding = Marshalers(a.Type()) // Each has one buffer for its stand-ins.
	}
	y := encoding.standIn(b)
	return x.IsValid() && y.IsValid() && all.same(x, y, depth+1), true
}
