package storage

import "github.com/cairn-ecs/cairn/internal/storage/raw"

// Rows is one column with its IDs. The column has the capacity of IDs.
type Rows struct {
	IDs  []Entity
	Base raw.Pointer
}

// Grow makes room for n more rows.
func (r *Rows) Grow(l *Layout, n int) {
	if len(r.IDs)+n > cap(r.IDs) {
		r.IDs = grownIDs(r.IDs, n)
		r.Base = l.Regrow(r.Base, len(r.IDs), cap(r.IDs))
	}
}

// Push adds a row, and returns its value, which the caller must write whole.
func (r *Rows) Push(l *Layout, id Entity) raw.Pointer {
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
	l.Release(r.Base, len(r.IDs))
	r.IDs = r.IDs[:0]
}

// A Set is a sparse set: rows in the order that adding and swap-removing leaves them. It is indexed as
// if it were table 1 of a world of its own, so that one lookup, small enough to inline, serves both
// kinds of storage.
type Set struct {
	Rows
	Removals uint64 // as [Table.Removals], for a type that lives on entities
	// The index is flat where that is cheap or well used. The records past its end are in far.
	index    []Record // by the entity's slot
	far      map[uint32]Record
	flatRoom *int // the world's; nil for the sets of transient entities
	bases    [2]raw.Pointer
}

const (
	// flatRecords is how many records a world's sets may have in all, however few of them are used.
	flatRecords = 32 << 20 / 12
	// flatSpread is how many records a set may have for each row, beyond that.
	flatSpread = 16
)

// Row returns the row of e, or -1.
func (s *Set) Row(e Entity) int {
	var r Record
	if i := uint32(e) &^ transientBit; i < uint32(len(s.index)) {
		r = s.index[i]
	} else if s.far != nil {
		r = s.far[i]
	}
	if r.Table != 0 && r.Generation == uint32(e>>32) {
		return int(r.Row)
	}
	return -1
}

// link indexes a row that was just added or moved.
func (s *Set) link(e Entity, row int) {
	s.bases[1] = s.Base
	if i := e.slot(); i < uint32(len(s.index)) {
		s.index[i] = Record{e.Generation(), 1, uint32(row)}
	} else {
		s.linkFar(e, row)
	}
}

func (s *Set) linkFar(e Entity, row int) {
	i, record := int(e.slot()), Record{e.Generation(), 1, uint32(row)}
	size := max(i+1, len(s.index)+len(s.index)/4, 64)
	added := size - len(s.index)
	switch {
	case size <= flatSpread*len(s.IDs)+64:
	case s.flatRoom != nil && added <= *s.flatRoom:
		*s.flatRoom -= added
	default:
		if s.far == nil {
			s.far = map[uint32]Record{}
		}
		s.far[e.slot()] = record
		return
	}
	s.index = append(make([]Record, 0, size), s.index...)[:size]
	for slot, r := range s.far {
		if int(slot) < size {
			s.index[slot] = r
			delete(s.far, slot)
		}
	}
	s.index[i] = record
}

func (s *Set) unlink(e Entity) {
	if i := e.slot(); i < uint32(len(s.index)) {
		s.index[i].Table = 0
	} else {
		delete(s.far, i)
	}
}

// empty drops all rows, and keeps their memory.
func (s *Set) empty(l *Layout) {
	if len(s.index) > flatSpread*len(s.IDs) {
		for _, e := range s.IDs {
			s.unlink(e)
		}
	} else {
		clear(s.index)
	}
	s.far = nil
	s.Clear(l)
	s.Removals++
}

// Add gives e, which has no row, a value that the caller must write whole.
func (s *Set) Add(l *Layout, e Entity) raw.Pointer {
	value := s.Push(l, e)
	s.link(e, len(s.IDs)-1)
	return value
}

// Remove drops a row.
func (s *Set) Remove(l *Layout, row int) {
	last := len(s.IDs) - 1
	gone, moved := s.IDs[row], s.IDs[last]
	l.SwapRemove(s.Base, row, last)
	s.IDs[row] = moved
	s.link(moved, row)
	s.unlink(gone)
	s.IDs = s.IDs[:last]
	s.Removals++
}

// drop removes e's row, if it has one.
func (s *Set) drop(l *Layout, e Entity) {
	if row := s.Row(e); row >= 0 {
		s.Remove(l, row)
	}
}

// Adopt adds rows for ids, which are not transient, to a type that is not a Component, and returns the first of their values,
// which the caller must write whole.
func (t *Type) Adopt(ids []Entity) raw.Pointer {
	s, first := &t.Set, len(t.Set.IDs)
	s.Grow(&t.Layout, len(ids))
	s.IDs = append(s.IDs, ids...)
	if t.Role.OnEntities() {
		for i, e := range ids {
			s.link(e, first+i)
		}
	}
	return t.At(s.Base, first)
}
