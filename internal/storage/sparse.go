package storage

import (
	"slices"
	"unsafe"
)

// Rows is one column with its IDs. The column has the capacity of IDs.
type Rows struct {
	IDs  []Entity
	Base unsafe.Pointer
}

// Grow makes room for n more rows.
func (r *Rows) Grow(l *Layout, n int) {
	if len(r.IDs)+n > cap(r.IDs) {
		r.IDs = grownIDs(r.IDs, n)
		r.Base = l.regrow(r.Base, len(r.IDs), cap(r.IDs))
	}
}

// Push adds a row, and returns its value, which the caller must write whole.
func (r *Rows) Push(l *Layout, id Entity) unsafe.Pointer {
	n := len(r.IDs)
	if n == cap(r.IDs) {
		r.Grow(l, 1)
	}
	r.IDs = r.IDs[:n+1]
	r.IDs[n] = id
	return l.At(r.Base, n)
}

// Clear drops all rows, and keeps their memory.
func (r *Rows) Clear(l *Layout) {
	l.release(r.Base, len(r.IDs))
	r.IDs = r.IDs[:0]
}

// A Set is a sparse set: rows in the order that adding and swap-removing leaves them.
type Set struct {
	Rows
	index []uint32 // by entity index: the row plus 1, or 0
}

// Row returns the row of e, or -1.
func (s *Set) Row(e Entity) int {
	if i := uint(e.Index()); i < uint(len(s.index)) {
		if row := int(s.index[i]) - 1; row >= 0 && s.IDs[row] == e {
			return row
		}
	}
	return -1
}

func (s *Set) link(e Entity, row int) {
	i := int(e.Index())
	if i >= len(s.index) {
		s.index = slices.Grow(s.index, i+1-len(s.index))
		s.index = s.index[:cap(s.index)]
	}
	s.index[i] = uint32(row + 1)
}

// Add gives e, which has no row, a value that the caller must write whole.
func (s *Set) Add(l *Layout, e Entity) unsafe.Pointer {
	s.link(e, len(s.IDs))
	return s.Push(l, e)
}

// Remove drops a row.
func (s *Set) Remove(l *Layout, row int) {
	last := len(s.IDs) - 1
	gone, moved := s.IDs[row], s.IDs[last]
	l.swapRemove(s.Base, row, last)
	s.IDs[row], s.index[moved.Index()] = moved, uint32(row+1)
	s.IDs, s.index[gone.Index()] = s.IDs[:last], 0
}

// Adopt adds rows for ids to a type that is not a Component, and returns the first of their values,
// which the caller must write whole.
func (t *Type) Adopt(ids []Entity) unsafe.Pointer {
	s, first := &t.Set, len(t.Set.IDs)
	s.Grow(&t.Layout, len(ids))
	s.IDs = append(s.IDs, ids...)
	if t.Role <= Relation {
		for i, e := range ids {
			s.link(e, first+i)
		}
	}
	return t.At(s.Base, first)
}
