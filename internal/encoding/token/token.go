// Package token is what JSON and MessagePack have in common: a stream of nulls, booleans, numbers,
// strings, arrays and objects. Whatever is written against [Reader] and [Writer] serves both formats.
package token

import (
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Kind is a sort of value.
type Kind uint8

// The kinds. Only MessagePack has Binary.
const (
	Invalid Kind = iota // what a reader sees after a failure
	Null
	Bool
	Number
	String
	Binary
	Array
	Object
)

// String names the kind in a message.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "a string", "binary data", "an array", "an object"}[k]
}

// A Reader consumes untrusted input. The first failure sticks; after it Peek gives Invalid and More
// gives false, so that every loop ends. It bounds nesting by [MaxDepth], and yields now and then.
//
// Null, Bool, Number, Text and Enter consume a value, and may only follow a Peek that found its kind.
// Bytes that a reader returns stay valid, and must not be changed.
type Reader interface {
	// Peek returns the kind of the next value.
	Peek() Kind
	Null()
	Bool() bool
	Number() Numeral
	// Text consumes a String or a Binary.
	Text() []byte
	// Enter consumes the start of an Array or an Object.
	Enter()
	// More reports whether an element or a key follows. If none does, it consumes the end.
	More() bool
	// Key consumes a key, after More.
	Key() []byte

	// Pos returns the position of the key or value that was last peeked at or consumed.
	Pos() int
	// Seek goes back to the value at a position, as though it were the only one.
	Seek(pos int)
	// Fork returns another reader of the value at a position. The two move and fail independently.
	Fork(pos int) Reader
	// End fails if anything follows the outermost value, and returns Err.
	End() error

	// Place describes a position to a person, as in "line 3, column 7".
	Place(pos int) string
	// Fail records an [Error], unless there is one already.
	Fail(pos int, cause error)
	Err() error
}

// A Layout says how a text format arranges the elements of an array or object.
type Layout uint8

// The layouts.
const (
	Inline  Layout = iota // on one line
	Lines                 // a line each
	Wrapped               // on one line if they are few, and otherwise several to a line
)

// A Writer produces one value. It keeps no string or slice that it is given, and yields now and then.
type Writer interface {
	Null()
	Bool(b bool)
	Int(n int64)
	Uint(n uint64)
	// Float takes the bits of a float that is 4 or 8 bytes wide, and keeps all of them.
	Float(bits uint64, width int)
	// Text takes any bytes.
	Text(s string)
	// Bytes writes a list of small numbers in the format's usual way.
	Bytes(b []byte, layout Layout)
	// Array and Object start a value of n elements or keys, which End finishes.
	Array(n int, layout Layout)
	Object(n int, layout Layout)
	Key(s string)
	End()
}

// MaxDepth returns how deep a reader lets input nest. It is enough for any archive within the
// limits: a map can take two levels, and Limits.Depth does not count within a type of fixed size.
func MaxDepth(limits archive.Limits) int { return 2*min(limits.WithDefaults().Depth, 1<<20) + 256 }
