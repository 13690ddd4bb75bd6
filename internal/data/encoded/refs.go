package encoded

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Remapper finds and replaces references of one kind, at any depth. It reuses its memory.
type Remapper struct {
	Kind archive.Kind        // archive.Entity or archive.Prefab
	To   func(uint64) uint64 // called for every reference but zero, which means none

	r      wire.Reader
	sorter wire.Sorter
}

// Column rewrites the n rows of c in place. No row changes its length.
func (m *Remapper) Column(c *archive.Column, n int) {
	if c.Schema.Type.Holds(m.Kind) {
		for i := range n {
			m.Row(c.Schema.Type, c.Row(i))
		}
	}
}

// Row rewrites one row in place, and keeps the entries of its maps in order. It writes nothing if
// To changes nothing, so it also serves to visit references.
func (m *Remapper) Row(t *archive.Type, row []byte) {
	m.r = wire.Reader{Data: row}
	m.walk(t, row)
}

func (m *Remapper) walk(t *archive.Type, row []byte) (changed bool) {
	switch {
	case !t.Holds(m.Kind):
		Skip(&m.r, t)
	case t.Kind == m.Kind:
		at := m.r.Take(t.Size())
		if old := wire.Uint(at); old != 0 {
			if ref := m.To(old); ref != old {
				wire.AppendUint(at[:0], ref, len(at))
				return true
			}
		}
	case t.Kind == archive.Struct:
		for _, f := range t.Fields {
			changed = m.walk(f.Type, row) || changed
		}
	case t.Kind == archive.Union:
		n := m.r.Int(len(t.Fields))
		return n > 0 && m.walk(t.Fields[n-1].Type, row)
	case t.Kind == archive.Map:
		return m.entries(t, row)
	default:
		for n := Len(&m.r, t); n > 0; n-- {
			changed = m.walk(t.Elem, row) || changed
		}
	}
	return changed
}

func (m *Remapper) entries(t *archive.Type, row []byte) (changed bool) {
	done := func() []byte { return row[:len(row)-len(m.r.Data)] }
	handle := m.sorter.Open()
	for n := Len(&m.r, t); n > 0; n-- {
		m.sorter.Mark(done())
		changed = m.walk(t.Key, row) || changed
		changed = m.walk(t.Elem, row) || changed
	}
	if changed {
		m.sorter.Sort(done(), handle)
	} else {
		m.sorter.Drop(handle)
	}
	return changed
}
