package entities

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// mendRelations sorts the edges of a valid archive, and removes those whose targets are among the
// gaps. A source that has no edge left loses its row.
func mendRelations(a *archive.Archive, gaps []archive.ID, env archive.Env) error {
	for _, t := range a.Tables {
		if t.Role == archive.Relation && (len(gaps) > 0 || t.Columns[0].Schema.Type.Kind == archive.Slice) {
			if err := mendRelation(t, gaps, env); err != nil {
				return err
			}
		}
	}
	a.Tables = slices.DeleteFunc(a.Tables, func(t *archive.Table) bool { return len(t.IDs) == 0 })
	return nil
}

func target(edge []byte) archive.ID { return archive.ID(wire.Uint(edge[:8])) }

func mendRelation(t *archive.Table, gaps []archive.ID, env archive.Env) error {
	old := &t.Columns[0]
	s, many := old.Schema, old.Schema.Type.Kind == archive.Slice
	c := archive.Column{Schema: s, Data: make([]byte, 0, len(old.Data))}
	ids := make([]archive.ID, 0, len(t.IDs))
	var edges [][]byte
	for row, id := range t.IDs {
		r, n := wire.Reader{Data: old.Row(row)}, 1
		if many {
			n = encoded.Len(&r, s.Type)
		}
		edges = slices.Grow(edges[:0], max(n, 0))
		for range n {
			edge := encoded.Skip(&r, s.Edge())
			if _, removed := findGap(gaps, target(edge)); !removed {
				edges = append(edges, edge)
			}
		}
		if row%2048 == 2047 {
			env.Yield()
		}
		if len(edges) == 0 {
			continue
		}
		slices.SortStableFunc(edges, func(x, y []byte) int { return cmp.Compare(target(x).Index(), target(y).Index()) })
		if many {
			c.Data = wire.AppendLen(c.Data, len(edges), s.Type.EntrySize())
		}
		for i, edge := range edges {
			if i > 0 && target(edge) == target(edges[i-1]) {
				return fault.Corrupt("%s of entity %s has the target %s twice; remove one", s.Name, id, target(edge))
			}
			c.Data = append(c.Data, edge...)
		}
		c.EndRow()
		ids = append(ids, id)
	}
	t.IDs = ids
	t.Columns[0] = c
	return nil
}
