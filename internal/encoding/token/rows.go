package token

import "github.com/cairn-ecs/cairn/persist/archive"

// Most values of a game are small structs of numbers. A format may read and write those in one call
// each, where a call for each token would take most of the time of a save.

// A RowReader can read some types without tokens.
type RowReader interface {
	Reader
	// RowFunc returns a function for values of t, or nil if t is too complex. The function is called after
	// Key. It consumes the value and appends its row, or else does nothing and returns false.
	RowFunc(t *archive.Type) func(dst []byte) ([]byte, bool)
	// NextKey is More and Key in one call, directly after a value of an object. Where that would take any
	// care, as at the end of the object, it does nothing and returns false.
	NextKey() ([]byte, bool)
}

// A RowWriter can write some types without tokens.
type RowWriter interface {
	Writer
	// RowFunc returns a function for values of t, or nil if t is too complex. The function writes the
	// key, and then what the tokens of the row would. If it returns false, it has written only the key.
	RowFunc(key string, t *archive.Type) func(row []byte) bool
}
