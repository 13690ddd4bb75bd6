// Package archive is a world as plain data: what codecs read and write, and what tools open without
// the game's code. A game needs it only to name a [Codec] or set [Limits].
//
//   - Look inside a save: [Archive], [Table], [Column].
//   - Interpret a row: [Schema], [Type].
//   - Read and write a format: [Codec], [Binary], [Compression].
//   - Check what was built or edited: [Archive.Validate].
//
// The byte layouts are in docs/formats.md.
package archive

import (
	"slices"
	"sort"
	"strings"
)

// An Archive is one world at one tick.
type Archive struct {
	_ struct{} // so that fields can be added

	Envelope Envelope

	Game        string // the game's name, if it gave one
	GameVersion int
	Tick        uint64
	Scene       bool // an exported set of entities, and not a saved game

	Schemas []*Schema // sorted by name
	Prefabs []string  // a reference to prefab i, counted from 1, means the key Prefabs[i-1]
	Tables  []*Table  // sorted by [Table.Compare]; none is empty
}

// An Envelope places a checkpoint in its slot. It is not part of the body: the same world has the
// same body in any envelope. A save that belongs to no slot has lineage 0.
type Envelope struct {
	_ struct{} // so that fields can be added

	Lineage      uint64 // random; shared by a checkpoint, its chunks and the folds of them
	Seq          uint64 // the last chunk folded in
	Hash         uint64 // that chunk's hash; for Seq 0, the lineage
	Digest       uint64 // [Archive.Digest] when it was written; any other value means an edit
	LogElsewhere bool   // the chunks are in a second store
	Time         int64  // of the last commit, in milliseconds since 1970
	Label        string // the game's own description
	Earlier      []Earlier

	// Format is 2 if the slot may hold blobs of format 2, and otherwise 0. Only with 2 are the fields below
	// written. A game's own codec is always given 0.
	Format int
	Played int64  // milliseconds of play up to the last commit
	Branch int    // how many times the lineage has gone back
	Commit uint64 // how many commits of format 2 the lineage has had
}

// Earlier names a lineage that this one replaced. An envelope lists them oldest first.
type Earlier struct {
	_ struct{} // so that fields can be added

	Lineage uint64
	Pinned  bool // never pruned: the original of a migration, or evidence of damage
}

// Schema returns the schema with the given name, or nil.
func (a *Archive) Schema(name string) *Schema {
	if i, ok := a.SchemaIndex(name); ok {
		return a.Schemas[i]
	}
	return nil
}

// SchemaIndex returns the position of a name in Schemas, and whether it is there.
func (a *Archive) SchemaIndex(name string) (int, bool) {
	return slices.BinarySearchFunc(a.Schemas, name, func(s *Schema, name string) int {
		return strings.Compare(s.Name, name)
	})
}

// Len returns the number of living entities.
func (a *Archive) Len() int {
	n := 0
	for _, t := range a.Tables {
		if t.Role == Component {
			n += len(t.IDs)
		}
	}
	return n
}

// Size returns the number of bytes in the IDs and rows of all tables.
func (a *Archive) Size() int {
	n := 0
	for _, t := range a.Tables {
		n += t.Size()
	}
	return n
}

// Sort puts schemas, tables and columns in their order, and drops empty tables.
func (a *Archive) Sort() {
	slices.SortFunc(a.Schemas, func(x, y *Schema) int { return strings.Compare(x.Name, y.Name) })
	a.Tables = slices.DeleteFunc(a.Tables, func(t *Table) bool { return len(t.IDs) == 0 })
	for _, t := range a.Tables {
		if !slices.IsSortedFunc(t.Columns, compareColumns) {
			// Unlike slices.SortFunc, this adds no copy of the algorithm to a game's wasm.
			sort.Slice(t.Columns, func(i, j int) bool { return compareColumns(t.Columns[i], t.Columns[j]) < 0 })
		}
	}
	slices.SortFunc(a.Tables, (*Table).Compare)
}

// Clone returns a copy that shares only the schemas, which never change.
func (a *Archive) Clone() *Archive {
	b := *a
	b.Envelope.Earlier = slices.Clone(a.Envelope.Earlier)
	b.Schemas = slices.Clone(a.Schemas)
	b.Prefabs = slices.Clone(a.Prefabs)
	b.Tables = slices.Clone(a.Tables)
	for i, t := range a.Tables {
		b.Tables[i] = t.Clone()
	}
	return &b
}
