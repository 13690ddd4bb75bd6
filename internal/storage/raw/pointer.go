// Package raw reaches values whose types are known only at run time. The runtime and package persist use it in place of
// package unsafe. Its functions inline to nothing, and check nothing.
//
// Invariant: a [Pointer] is nil, or points into one allocation that was made with its real type. Whoever holds it knows
// that type, from a [Layout] or from a plan, and reads and writes there only values of that type or of its parts.
package raw

import (
	"reflect"
	"unsafe"
)

// A Pointer is the address of a value of any type. It keeps the value alive.
//
// It must be an unsafe.Pointer, and not a pointer to some bytes: the compiler assumes that a write through one of those
// changes no pointer, even after a conversion, and would let a game read a stale value.
type Pointer unsafe.Pointer

// Of returns the address of a value.
func Of[T any](p *T) Pointer { return Pointer(unsafe.Pointer(p)) }

// As is the reverse of [Of]. The value must be a T, or start with one.
func As[T any](p Pointer) *T { return (*T)(unsafe.Pointer(p)) }

// Add returns the address that is some bytes further on in the same allocation.
func Add(p Pointer, offset uintptr) Pointer { return Pointer(unsafe.Add(unsafe.Pointer(p), offset)) }

// Slice views the first n values of an array of T.
func Slice[T any](p Pointer, n int) []T { return unsafe.Slice((*T)(unsafe.Pointer(p)), n) }

// Bytes views memory. Bytes that belong to a pointer must not be written.
func Bytes(p Pointer, n int) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), n) }

// Recast views a slice as one of another type with the same layout, such as a struct that only wraps it.
func Recast[To, From any](values []From) []To { return *(*[]To)(unsafe.Pointer(&values)) }

// String views bytes that are not written for as long as the string is used.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Value returns the value of a type at an address. It can be set, even if it is an unexported field.
func Value(t reflect.Type, p Pointer) reflect.Value {
	return reflect.NewAt(t, unsafe.Pointer(p)).Elem()
}

// Address is the reverse of [Value], for any addressable value.
func Address(v reflect.Value) Pointer { return Pointer(unsafe.Pointer(v.UnsafeAddr())) }

// Target returns what a pointer, slice or map points to.
func Target(v reflect.Value) Pointer { return Pointer(v.UnsafePointer()) }

// TextData returns the address of the bytes of a string, which must not be written.
func TextData(s string) Pointer { return Pointer(unsafe.Pointer(unsafe.StringData(s))) }
