package storage

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Role says where the values of a type live. The numbers are those of archive.Role.
type Role uint8

// The roles.
const (
	Component   Role = iota // in the columns of tables
	Sparse                  // in Set, by entity
	Relation                // in Set, by source entity: one edge, or a slice sorted by the target's index
	Resource                // at Value
	Command                 // in Set.Rows, whose IDs are positions in the queue
	PrefabState             // in Set.Rows, whose IDs are prefabs
)

// OnEntities reports whether the values belong to entities.
func (r Role) OnEntities() bool { return r == Component || r == Sparse || r == Relation }

// A Type is a Go type registered with one world.
type Type struct {
	Layout
	// Records locates a saved entity's value in Bases: the columns by table ID, nil where absent. They are the
	// world's records for a Component, and otherwise those of Set. [GetSlowly] finds an entity past their end.
	Records *[]Record
	Bases   []raw.Pointer
	// baseMap takes the place of Bases, and leaves Records empty, for a Component that few of very many tables have.
	baseMap map[uint32]raw.Pointer
	columns int // how many tables have it

	Set          Set
	TransientSet Set         // the rows of transient entities
	Value        raw.Pointer // of a Resource; it never moves
	ID           uint32
	Role         Role
	// Watched means that changes of this type may be wanted, in the journal or in Writes.
	Watched bool
	Tracked bool    // the game announces its writes
	Writes  *Writes // nil until a slot relies on that
	Edges   *Edges  // of a Relation that is not Opaque
	Handle  any     // belongs to package ecs

	Name        string
	RenamedFrom []string
	Version     int
	Transient   bool
	Hidden      bool // it is a part of another type, and no observer hears of it
	Opaque      bool // stands for a saved type that the game does not know
	// Declared is the type that the game named. It differs from Go only for a relation, where it is
	// the payload, and Go is struct{Target Entity; Value Declared}, a slice of that, or either without Value.
	Declared reflect.Type
	// Idle, if not nil, reports that a resource holds nothing, so that a save needs no row for it.
	Idle func() bool

	pending   Rows            // items of queued changes; of a Command, those that were submitted
	leaving   map[Entity]bool // entities whose later changes must wait behind a queued one
	removed   Rows            // items that the journal refers to
	observers int
	world     *World
	traits    *traits // of an item, once [Type.Deep] has asked
}

// SetOf returns the set that holds e's row of a type that is not a Component, if e has one.
func (t *Type) SetOf(e Entity) *Set {
	if e.Transient() {
		return &t.TransientSet
	}
	return &t.Set
}

// Item returns the layout of what is set or removed in one step: an edge of a relation, or else a value.
func (t *Type) Item() *Layout {
	if t.Edges != nil {
		return &t.Edges.Layout
	}
	return &t.Layout
}

// Layout has this name here so that it can be embedded.
type Layout = raw.Layout

// grownIDs returns a copy of ids with room for n more.
func grownIDs(ids []Entity, n int) []Entity {
	return append(make([]Entity, 0, max(len(ids)+n, 2*cap(ids), 8)), ids...)
}

// DefaultName returns the name under which a type is saved unless the game gives another.
func DefaultName(t reflect.Type) string {
	if t.PkgPath() == "" {
		return t.String()
	}
	return t.PkgPath() + "." + t.Name()
}
