package entities

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Edge is the bytes of one edge of a relation, which start with its target.
type Edge []byte

// Target returns the entity that the edge leads to.
func (e Edge) Target() archive.ID { return archive.ID(binary.LittleEndian.Uint64(e)) }

// SplitEdges appends the edges in a row of a relation.
func SplitEdges(dst []Edge, s *archive.Schema, row []byte) []Edge {
	if s.Type.Kind != archive.Slice {
		return append(dst, row)
	}
	r := wire.Reader{Data: row}
	n := encoded.Len(&r, s.Type)
	if n > cap(dst)-len(dst) {
		dst = append(make([]Edge, 0, len(dst)+n), dst...)
	}
	for range n {
		dst = append(dst, encoded.Skip(&r, s.Type.Elem))
	}
	return dst
}

// JoinEdges appends the row of a relation with the given edges. With no edges there is no row, and it appends nothing.
func JoinEdges(dst []byte, s *archive.Schema, edges []Edge) []byte {
	if s.Type.Kind == archive.Slice && len(edges) > 0 {
		dst = wire.AppendLen(dst, len(edges), s.Type.EntrySize())
	}
	for _, e := range edges {
		dst = append(dst, e...)
	}
	return dst
}

// A Repeat is a source that had two edges to one target. The zero value is none.
type Repeat struct{ Source, Target archive.ID }

// MendEdges returns a relation's table as a world keeps it: each row has edges, to targets that keep
// accepts, in the order of their indices. Of two edges to one target it keeps the first, and it returns the
// first such repeat. The table is not changed, and is itself the result if it needs no mending.
func MendEdges(t *archive.Table, keep func(target archive.ID) bool, env archive.Env) (*archive.Table, Repeat) {
	if edgesAreSound(t, keep, env) {
		return t, Repeat{}
	}
	s := t.Columns[0].Schema
	mended := &archive.Table{Role: t.Role, Columns: []archive.Column{{Schema: s}}}
	c := &mended.Columns[0]
	var edges []Edge
	var repeat Repeat
	for row, source := range t.IDs {
		edges = SplitEdges(edges[:0], s, t.Columns[0].Row(row))
		// Every game links this, and slices.SortStableFunc would add to its wasm.
		sort.SliceStable(edges, func(i, j int) bool { return edges[i].Target().Index() < edges[j].Target().Index() })
		kept := edges[:0]
		for _, e := range edges {
			switch {
			case !keep(e.Target()):
			case len(kept) == 0 || kept[len(kept)-1].Target() != e.Target():
				kept = append(kept, e)
			case repeat == Repeat{}:
				repeat = Repeat{source, e.Target()}
			}
		}
		if len(kept) > 0 {
			mended.IDs = append(mended.IDs, source)
			c.Data = JoinEdges(c.Data, s, kept)
			c.EndRow()
		}
		if row%2048 == 2047 {
			env.Yield()
		}
	}
	return mended, repeat
}

func edgesAreSound(t *archive.Table, keep func(archive.ID) bool, env archive.Env) bool {
	c := &t.Columns[0]
	var edges []Edge
	for row := range t.IDs {
		edges = SplitEdges(edges[:0], c.Schema, c.Row(row))
		if len(edges) == 0 {
			return false
		}
		for i, e := range edges {
			if !keep(e.Target()) || i > 0 && edges[i-1].Target().Index() >= e.Target().Index() {
				return false
			}
		}
		if row%2048 == 2047 {
			env.Yield()
		}
	}
	return true
}

// mendRelations sorts the edges of a valid archive, and removes those whose targets are among the
// gaps. A source that has no edge left loses its row.
func mendRelations(a *archive.Archive, gaps []archive.ID, env archive.Env) error {
	stillThere := func(target archive.ID) bool {
		_, removed := findGap(gaps, target)
		return !removed
	}
	for i, t := range a.Tables {
		if t.Role != archive.Relation {
			continue
		}
		mended, repeat := MendEdges(t, stillThere, env)
		if repeat != (Repeat{}) {
			return fault.Corrupt("%s of entity %s has the target %s twice; remove one", t.Columns[0].Schema.Name, repeat.Source, repeat.Target)
		}
		a.Tables[i] = mended
	}
	a.Tables = slices.DeleteFunc(a.Tables, func(t *archive.Table) bool { return len(t.IDs) == 0 })
	return nil
}
