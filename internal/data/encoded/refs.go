package encoded

import (
	"bytes"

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
	start := len(row) - len(m.r.Data)
	for p := Enter(&m.r, t); p.Next(); {
		changed = m.walk(p.Type, row) || changed
	}
	if changed {
		m.sort(t, row[start:len(row)-len(m.r.Data)])
	}
	return changed
}

// sort puts the entries of an encoded map in order. A run of equal entries moves as one, since the
// sorter takes 16 bytes for each thing that it moves, and an entry may have just one.
func (m *Remapper) sort(t *archive.Type, data []byte) {
	r := wire.Reader{Data: data}
	n := Len(&r, t)
	handle := m.sorter.Open()
	m.sorter.Grow(min(n, len(data)/3))
	var last []byte
	for range n {
		from := len(data) - len(r.Data)
		Skip(&r, t.Key)
		Skip(&r, t.Elem)
		entry := data[from : len(data)-len(r.Data)]
		if !bytes.Equal(entry, last) {
			m.sorter.Mark(data[:from])
		}
		last = entry
	}
	m.sorter.Sort(data, handle)
}
