package token

import (
	"iter"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/suggest"
)

// Open enters an Array or an Object, and fails if the next value is anything else.
func Open(r Reader, kind Kind) bool {
	if r.Peek() != kind {
		Unexpected(r, kind.String())
		return false
	}
	r.Enter()
	return true
}

// Elements visits an array, and takes null as an empty one. The loop's body consumes each element.
func Elements(r Reader) iter.Seq[int] {
	return func(yield func(int) bool) {
		if TakeNull(r) || !Open(r, Array) {
			return
		}
		for i := 0; r.More(); i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// Keys visits an object, and takes null as an empty one. The loop's body consumes each value. A key
// that occurs twice is a failure, and so is one that is not among the known, if any are given.
func Keys(r Reader, known ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if TakeNull(r) || !Open(r, Object) {
			return
		}
		seen := map[string]bool{}
		for r.More() {
			key := string(r.Key())
			if seen[key] {
				Failf(r, "the key %s occurs twice; remove one", Quote(key))
			} else if len(known) > 0 && !slices.Contains(known, key) {
				Failf(r, "unknown key %s%s", Quote(key), suggest.Hint(key, known))
			}
			seen[key] = true
			if r.Err() != nil || !yield(key) {
				return
			}
		}
	}
}

// Start returns the position of the next value, and does not consume it.
func Start(r Reader) int {
	r.Peek()
	return r.Pos()
}

// TakeNull consumes the next value if it is null, and reports whether it was.
func TakeNull(r Reader) bool {
	if r.Peek() != Null {
		return false
	}
	r.Null()
	return true
}

// ReadText consumes a string, and fails on anything else.
func ReadText(r Reader) string {
	if r.Peek() != String {
		Unexpected(r, String.String())
		return ""
	}
	return string(r.Text())
}

// ReadBool consumes true or false, and fails on anything else.
func ReadBool(r Reader) bool {
	if r.Peek() != Bool {
		Unexpected(r, Bool.String())
		return false
	}
	return r.Bool()
}

// ReadInt consumes a whole number of the given width in bytes, which may be in quotes. A signed one
// is extended to 64 bits.
func ReadInt(r Reader, width int, signed bool) uint64 {
	var n Numeral
	switch r.Peek() {
	case Number:
		n = r.Number()
	case String:
		n.Text = r.Text()
	default:
		Unexpected(r, "a whole number")
		return 0
	}
	bits, err := n.Int(width, signed)
	Check(r, err)
	return bits
}

// Skip consumes one value.
func Skip(r Reader) {
	switch kind := r.Peek(); kind {
	case Null:
		r.Null()
	case Bool:
		r.Bool()
	case Number:
		r.Number()
	case String, Binary:
		r.Text()
	case Array, Object:
		r.Enter()
		for r.More() {
			if kind == Object {
				r.Key()
			}
			Skip(r)
		}
	case Invalid:
	}
}
