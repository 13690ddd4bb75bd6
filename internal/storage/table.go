package storage

import (
	"cmp"
	"slices"
	"strings"
)

// A Table holds the entities of one kind, saved or transient, that have exactly one set of components. Each column
// is at its type's [Type.Base], with the capacity of IDs. An empty table may be dropped; see [World.Sweeps].
type Table struct {
	IDs       []Entity
	Types     []*Type // sorted by name
	ID        uint32  // 0 once it is dropped
	Transient bool
	// Removals changes whenever a row is taken away. While it stands still, the rows that were there keep their entities.
	Removals uint64

	allocator     *Allocator
	sized         []*Type // the types that are not tags
	pointing      []*Type // those that hold pointers
	with, without neighbours
}

// Compare orders tables by the stable names of their types, so that no order depends on history.
// Those of transient entities come last.
func (t *Table) Compare(u *Table) int {
	if t.Transient != u.Transient {
		return cmp.Compare(t.allocator.kind, u.allocator.kind)
	}
	return slices.CompareFunc(t.Types, u.Types, compareTypes)
}

func compareTypes(a, b *Type) int { return strings.Compare(a.Name, b.Name) }

// Has reports whether the table has a column of ty.
func (t *Table) Has(ty *Type) bool { return ty.Role == Component && ty.Base(t.ID) != nil }

// Grow makes room for n more rows.
func (t *Table) Grow(n int) {
	if len(t.IDs)+n > cap(t.IDs) {
		t.IDs = grownIDs(t.IDs, n)
		for _, ty := range t.sized {
			ty.setBase(t.ID, ty.Regrow(ty.Base(t.ID), len(t.IDs), cap(t.IDs)))
		}
	}
}

// full reports whether push needs Grow first. The two are apart so that each is inlined.
func (t *Table) full() bool { return len(t.IDs) == cap(t.IDs) }

// push adds a row, whose values the caller must write whole.
func (t *Table) push(e Entity) int {
	row := len(t.IDs)
	t.IDs = t.IDs[:row+1]
	t.IDs[row] = e
	return row
}

// Adopt adds reserved entities to a table, and returns the first of their rows, whose values the
// caller must write whole.
func (w *World) Adopt(t *Table, ids []Entity) int {
	first := len(t.IDs)
	t.Grow(len(ids))
	t.IDs = append(t.IDs, ids...)
	records := t.allocator.Records
	for i, e := range ids {
		records[e.slot()] = Record{e.Generation(), t.ID, uint32(first + i)}
	}
	t.allocator.Living += len(ids)
	return first
}

// removeRow swap-removes a row.
func (w *World) removeRow(t *Table, row int) {
	last := len(t.IDs) - 1
	if row != last {
		for _, ty := range t.sized {
			base := ty.Base(t.ID)
			ty.Copy(ty.At(base, row), ty.At(base, last))
		}
		moved := t.IDs[last]
		t.IDs[row] = moved
		t.allocator.Records[moved.slot()].Row = uint32(row)
	}
	for _, ty := range t.pointing {
		ty.ClearAll(ty.At(ty.Base(t.ID), last), 1)
	}
	t.IDs = t.IDs[:last]
	t.Removals++
}

// move takes an entity to another table, with the components that shared lists.
func (w *World) move(e Entity, r *Record, from, to *Table, shared []*Type) {
	if to.full() {
		to.Grow(1)
	}
	old, row := int(r.Row), to.push(e)
	for _, ty := range shared {
		ty.Copy(ty.At(ty.Base(to.ID), row), ty.At(ty.Base(from.ID), old))
	}
	r.Table = to.ID
	r.Row = uint32(row)
	w.removeRow(from, old)
}

// empty drops all rows, and keeps their memory.
func (t *Table) empty() {
	for _, ty := range t.sized {
		ty.Release(ty.Base(t.ID), len(t.IDs))
	}
	t.IDs = t.IDs[:0]
	t.Removals++
}
