package refs

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// mendEdges returns a copy of a in which relations are as a world keeps them: each row has edges, to
// living targets, in the order of their indices. The world mends only the relations that it knows.
func mendEdges(a *archive.Archive, alive func(archive.ID) bool) *archive.Archive {
	mended := *a
	mended.Tables = make([]*archive.Table, 0, len(a.Tables))
	for _, t := range a.Tables {
		if t.Role == archive.Relation && !sound(t, alive) {
			t = mend(t, alive)
		}
		if len(t.IDs) > 0 {
			mended.Tables = append(mended.Tables, t)
		}
	}
	return &mended
}

// An edge is the bytes of one, which start with its target.
type edge []byte

func (e edge) target() archive.ID { return archive.ID(binary.LittleEndian.Uint64(e)) }

func edgesOf(dst []edge, c *archive.Column, row int) []edge {
	t, r := c.Schema.Type, wire.Reader{Data: c.Row(row)}
	if t.Kind != archive.Slice {
		return append(dst, r.Data)
	}
	for n := encoded.Len(&r, t); n > 0; n-- {
		dst = append(dst, encoded.Skip(&r, t.Elem))
	}
	return dst
}

func sound(t *archive.Table, alive func(archive.ID) bool) bool {
	var edges []edge
	for row := range t.IDs {
		if edges = edgesOf(edges[:0], &t.Columns[0], row); len(edges) == 0 {
			return false
		}
		for i, e := range edges {
			if !alive(e.target()) || i > 0 && edges[i-1].target().Index() >= e.target().Index() {
				return false
			}
		}
	}
	return true
}

func mend(t *archive.Table, alive func(archive.ID) bool) *archive.Table {
	s := t.Columns[0].Schema
	u := &archive.Table{Role: t.Role, Columns: []archive.Column{{Schema: s}}}
	c := &u.Columns[0]
	var edges []edge
	for row, id := range t.IDs {
		edges = slices.DeleteFunc(edgesOf(edges[:0], &t.Columns[0], row), func(e edge) bool { return !alive(e.target()) })
		if len(edges) == 0 {
			continue
		}
		slices.SortStableFunc(edges, func(x, y edge) int { return cmp.Compare(x.target().Index(), y.target().Index()) })
		edges = slices.CompactFunc(edges, func(x, y edge) bool { return x.target() == y.target() })
		if s.Type.Kind == archive.Slice {
			c.Data = wire.AppendLen(c.Data, len(edges), s.Type.EntrySize())
		}
		for _, e := range edges {
			c.Data = append(c.Data, e...)
		}
		c.EndRow()
		u.IDs = append(u.IDs, id)
	}
	return u
}
