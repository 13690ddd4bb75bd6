// Package gotype shows a game's Go types to a codec that needs more than their schemas. A format that
// was written by reflection follows struct tags and marshalers, which no schema records.
package gotype

import (
	"reflect"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Codec can read better if it knows the game's Go types. Package persist offers them to it.
type Codec interface {
	// WithGoTypes returns the codec for one game. It does not change the receiver.
	WithGoTypes(Lookup) archive.Codec
}

// A Lookup returns the Go type of the game's schema with the given name, or nil. Any goroutine may call
// it, and each result belongs to its caller.
type Lookup func(schema string) *Type

// A Type is a Go type. Its parts are those of its [archive.Type].
type Type struct {
	Go reflect.Type
	// Opaque means that the type is saved through a marshaler or an encoding. It then has no parts.
	Opaque    bool
	Key, Elem *Type
	Fields    []*Type // the saved fields of a struct, or the variants of an interface
	// Append encodes the value that a pointer of type *Go points at.
	Append func(dst []byte, pointer reflect.Value) ([]byte, error)
}
