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

// A Set is a sparse set: rows in the order that adding and swap-removing leaves them. It is indexed as
// if it were table 1 of a world of its own, so that one lookup, small enough to inline, serves both
// kinds of storage.
type Set struct {
	Rows
	index []Record // by entity index
	bases [2]unsafe.Pointer
}

// Row returns the row of e, or -1.
func (s *Set) Row(e Entity) int {
	if i := uint(e.Index()); i < uint(len(s.index)) {
		if r := &s.index[i]; r.Table != 0 && r.Generation == e.Generation() {
			return int(r.Row)
		}
	}
	return -1
}

// link indexes a row that was just added.
func (s *Set) link(e Entity, row int) {
	i := int(e.Index())
	if i >= len(s.index) {
		s.index = slices.Grow(s.index, i+1-len(s.index))
		s.index = s.index[:cap(s.index)]
	}
	s.index[i], s.bases[1] = Record{e.Generation(), 1, uint32(row)}, s.Base
}

// Add gives e, which has no row, a value that the caller must write whole.
func (s *Set) Add(l *Layout, e Entity) unsafe.Pointer {
	value := s.Push(l, e)
	s.link(e, len(s.IDs)-1)
	return value
}

// Remove drops a row.
func (s *Set) Remove(l *Layout, row int) {
	last := len(s.IDs) - 1
	gone, moved := s.IDs[row], s.IDs[last]
	l.swapRemove(s.Base, row, last)
	s.IDs[row], s.index[moved.Index()].Row = moved, uint32(row)
	s.IDs, s.index[gone.Index()].Table = s.IDs[:last], 0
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
