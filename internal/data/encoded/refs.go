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
		changed = m.replace(m.r.Take(t.Size()))
	case t.Kind == archive.Map:
		changed = m.entries(t, row)
	default:
		for p := Enter(&m.r, t); p.Next(); {
			changed = m.walk(p.Type, row) || changed
		}
	}
	return changed
}

// replace overwrites the bytes of one reference, and reports whether they changed.
func (m *Remapper) replace(at []byte) bool {
	old := wire.Uint(at)
	if old == 0 {
		return false
	}
	ref := m.To(old)
	if ref == old {
		return false
	}
	wire.AppendUint(at[:0], ref, len(at))
	return true
}

func (m *Remapper) entries(t *archive.Type, row []byte) (changed bool) {
	done := func() []byte { return row[:len(row)-len(m.r.Data)] }
	handle := m.sorter.Open()
	for p := Enter(&m.r, t); p.Next(); {
		if p.IsKey {
			m.sorter.Mark(done())
		}
		changed = m.walk(p.Type, row) || changed
	}
	if changed {
		m.sorter.Sort(done(), handle)
	} else {
		m.sorter.Drop(handle)
	}
	return changed
}
