package raw

import (
	"reflect"
	"unsafe"
)

// A Layout moves values of one Go type as raw memory.
//
// Invariant: a word that holds a pointer is only ever read and written as a pointer, so the garbage
// collector and escape analysis both see it. Arrays come from make, with their real type.
type Layout struct {
	Size     uintptr
	pointers []bool // for each word; nil if there is no pointer
	twoWords bool   // a value has no pointer, and is two words of 8 bytes that may overlap
	Go       reflect.Type
	// Make allocates n zero values. CopyAll and ClearAll are copy and clear on n values.
	Make     func(n int) Pointer
	CopyAll  func(dst, src Pointer, n int)
	ClearAll func(p Pointer, n int)
}

const wordSize = unsafe.Sizeof(uintptr(0))

// LayoutOf returns the layout of T.
func LayoutOf[T any]() Layout {
	l := Layout{
		Go:       reflect.TypeFor[T](),
		Make:     func(n int) Pointer { return Pointer(unsafe.Pointer(unsafe.SliceData(make([]T, n)))) },
		CopyAll:  func(dst, src Pointer, n int) { copy(Slice[T](dst, n), Slice[T](src, n)) },
		ClearAll: func(p Pointer, n int) { clear(Slice[T](p, n)) },
	}
	l.Size = l.Go.Size()
	hasPointers := l.findPointers(l.Go, 0)
	l.twoWords = !hasPointers && l.Size >= 8 && l.Size <= 16
	return l
}

func (l *Layout) findPointers(t reflect.Type, offset uintptr) (found bool) {
	words := uintptr(1)
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			found = l.findPointers(f.Type, offset+f.Offset) || found
		}
		return found
	case reflect.Array:
		for i := 0; i < t.Len() && l.findPointers(t.Elem(), offset+uintptr(i)*t.Elem().Size()); i++ {
			found = true
		}
		return found
	case reflect.Interface:
		words = 2
	case reflect.String, reflect.Slice, reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
	default:
		return false
	}
	if l.pointers == nil {
		l.pointers = make([]bool, l.Size/wordSize)
	}
	for i := range words {
		l.pointers[offset/wordSize+i] = true
	}
	return true
}

// HasPointers reports whether a value refers to other memory.
func (l *Layout) HasPointers() bool { return l.pointers != nil }

// At returns the address of value i of an array.
func (l *Layout) At(base Pointer, i int) Pointer {
	return Pointer(unsafe.Add(unsafe.Pointer(base), uintptr(i)*l.Size))
}

// These are copied inline and need no alignment. To assign a bare array through pointers is a call of memmove in wasm.
type (
	bytes2 struct{ All [2]byte }
	bytes4 struct{ All [4]byte }
	bytes8 struct{ All [8]byte }
)

// Copy copies one value. src does not escape, though what it points to does. It is just small enough to inline.
func (l *Layout) Copy(dst, src Pointer) {
	if l.twoWords { // The commonest sizes come first and share one case, because each jump is slow in wasm.
		*(*bytes8)(unsafe.Pointer(dst)) = *(*bytes8)(unsafe.Pointer(src))
		*(*bytes8)(unsafe.Add(unsafe.Pointer(dst), l.Size-8)) = *(*bytes8)(unsafe.Add(unsafe.Pointer(src), l.Size-8))
		return
	}
	if l.pointers == nil {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(dst)), l.Size), unsafe.Slice((*byte)(unsafe.Pointer(src)), l.Size))
	}
	for i, pointer := range l.pointers {
		to, from := unsafe.Add(unsafe.Pointer(dst), uintptr(i)*wordSize), unsafe.Add(unsafe.Pointer(src), uintptr(i)*wordSize)
		if pointer {
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
		} else {
			*(*uintptr)(to) = *(*uintptr)(from)
		}
	}
}

// Release lets the garbage collector have what n unused values point to.
func (l *Layout) Release(p Pointer, n int) {
	if l.pointers != nil {
		l.ClearAll(p, n)
	}
}

// SwapRemove moves value last of an array into the place of value row.
func (l *Layout) SwapRemove(base Pointer, row, last int) {
	if row != last {
		l.Copy(l.At(base, row), l.At(base, last))
	}
	l.Release(l.At(base, last), 1)
}

// Regrow returns a new array of the given capacity, which starts with the n values at base.
func (l *Layout) Regrow(base Pointer, n, capacity int) Pointer {
	grown := l.Make(capacity)
	l.CopyAll(grown, base, n)
	return grown
}
