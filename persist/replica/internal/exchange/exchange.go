// Package exchange carries values between two worlds that may be of different releases. A [Source] reads
// them out of one as encoded rows, and an [Incoming] type checks, evolves and decodes them for the other.
// Feeds and mirrors use it in one direction, and commands in the other.
package exchange

import (
	"errors"
	"fmt"
	"iter"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// ErrUpdate is replica.ErrUpdate.
var ErrUpdate = errors.New("the client and the server are of releases that do not fit together")

// TypeOf returns the type behind a handle. It panics unless that is a saved type of the world.
func TypeOf(w *storage.World, h ecs.Handle) *storage.Type {
	for _, t := range w.Types {
		if h == nil || t.Handle != h {
			continue
		}
		if t.Transient {
			panic("replica: " + t.Name + " is transient, so it has no encoding and cannot be sent; register it without ecs.Transient")
		}
		return t
	}
	panic(fmt.Sprintf("replica: a handle of type %T is nil or belongs to another world; use the one that this world registered", h))
}

// rowType returns the type of a schema's rows in a message. That is the schema's own, except that the
// state of all prefabs travels as one row.
func rowType(s *archive.Schema) (*archive.Type, error) {
	if s.Role != archive.PrefabState {
		return s.Type, nil
	}
	return archive.ParseType("[]{Prefab prefab, Value " + s.Type.String() + "}")
}

// Edges loops over the edges in a valid row of a relation, with their targets.
func Edges(relation *archive.Schema, row []byte) iter.Seq2[archive.ID, []byte] {
	return func(yield func(archive.ID, []byte) bool) {
		r, n := wire.Reader{Data: row}, 1
		if relation.Type.Kind == archive.Slice {
			n = encoded.Len(&r, relation.Type)
		}
		for ; n > 0; n-- {
			edge := encoded.Skip(&r, relation.Edge())
			if !yield(archive.ID(wire.Uint(edge[:8])), edge) {
				return
			}
		}
	}
}

func appendSchema(dst []byte, s *archive.Schema) []byte {
	dst = wire.AppendText(dst, s.Name)
	dst = append(dst, byte(s.Role))
	dst = wire.AppendInt(dst, s.Version)
	return wire.AppendText(dst, s.Type.String())
}

// readSchema returns nil if the reader fails.
func readSchema(r *wire.Reader) *archive.Schema {
	name := r.Text()
	role := archive.Role(r.Uint(1))
	version := r.Int31()
	expr := r.Text()
	if r.Err != nil {
		return nil
	}
	s, err := archive.NewSchema(name, role, version, expr)
	if err != nil {
		r.Fail(err)
		return nil
	}
	return s
}
