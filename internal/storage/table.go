package storage

import (
	"slices"
	"strings"
)

// A Table holds the entities that have exactly one set of components. Each column is in its type's
// Bases, with the capacity of IDs. A table is never destroyed, so queries may keep it.
type Table struct {
	IDs   []Entity
	Types []*Type // sorted by name
	ID    uint32

	sized         []*Type  // the types that are not tags
	pointing      []*Type  // those that hold pointers
	with, without []*Table // by type ID; filled as needed
}

// Compare orders tables by the stable names of their types, so that no order depends on history.
func (t *Table) Compare(u *Table) int { return slices.CompareFunc(t.Types, u.Types, compareTypes) }

func compareTypes(a, b *Type) int { return strings.Compare(a.Name, b.Name) }

// Has reports whether the table has a column of ty.
func (t *Table) Has(ty *Type) bool { return ty.Role == Component && ty.Bases[t.ID] != nil }

// Grow makes room for n more rows.
func (t *Table) Grow(n int) {
	if len(t.IDs)+n > cap(t.IDs) {
		t.IDs = grownIDs(t.IDs, n)
		for _, ty := range t.sized {
			ty.Bases[t.ID] = ty.regrow(ty.Bases[t.ID], len(t.IDs), cap(t.IDs))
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

// TableOf returns the table of exactly these components, which it may reorder.
func (w *World) TableOf(types []*Type) *Table {
	slices.SortFunc(types, compareTypes)
	var key []byte
	for _, ty := range types {
		key = append(key, byte(ty.ID), byte(ty.ID>>8), byte(ty.ID>>16), byte(ty.ID>>24))
	}
	if t := w.byKey[string(key)]; t != nil {
		return t
	}
	t := &Table{ID: uint32(len(w.Tables)), Types: slices.Clone(types)}
	for _, ty := range w.Types {
		if ty.Role == Component {
			ty.Bases = append(ty.Bases, nil)
		}
	}
	for _, ty := range types {
		ty.Bases[t.ID] = ty.Make(0)
		if ty.Size > 0 {
			t.sized = append(t.sized, ty)
		}
		if ty.pointers != nil {
			t.pointing = append(t.pointing, ty)
		}
	}
	w.byKey[string(key)], w.Tables = t, append(w.Tables, t)
	return t
}

// known returns the table at the end of an edge, or nil if it was never followed.
func known(edges []*Table, ty *Type) *Table {
	if uint(ty.ID) < uint(len(edges)) {
		return edges[ty.ID]
	}
	return nil
}

// With returns the table that has the components of t, and ty.
func (w *World) With(t *Table, ty *Type) *Table {
	if next := known(t.with, ty); next != nil {
		return next
	}
	return w.connect(t, ty, &t.with, ty)
}

// Without returns the table that has the components of t, but for ty.
func (w *World) Without(t *Table, ty *Type) *Table {
	if next := known(t.without, ty); next != nil {
		return next
	}
	return w.connect(t, ty, &t.without)
}

func (w *World) connect(t *Table, ty *Type, edges *[]*Table, add ...*Type) *Table {
	others := slices.DeleteFunc(slices.Clone(t.Types), func(other *Type) bool { return other == ty })
	*edges = append(*edges, make([]*Table, max(int(ty.ID)+1-len(*edges), 0))...)
	(*edges)[ty.ID] = w.TableOf(append(others, add...))
	return (*edges)[ty.ID]
}

// Adopt adds reserved entities to a table, and returns the first of their rows, whose values the
// caller must write whole.
func (w *World) Adopt(t *Table, ids []Entity) int {
	first := len(t.IDs)
	t.Grow(len(ids))
	t.IDs = append(t.IDs, ids...)
	records := w.Records
	for i, e := range ids {
		records[e.Index()] = Record{e.Generation(), t.ID, uint32(first + i)}
	}
	w.Living += len(ids)
	return first
}

// removeRow swap-removes a row.
func (w *World) removeRow(t *Table, row int) {
	last := len(t.IDs) - 1
	if row != last {
		for _, ty := range t.sized {
			base := ty.Bases[t.ID]
			ty.Copy(ty.At(base, row), ty.At(base, last))
		}
		moved := t.IDs[last]
		t.IDs[row], w.Records[moved.Index()].Row = moved, uint32(row)
	}
	for _, ty := range t.pointing {
		ty.ClearAll(ty.At(ty.Bases[t.ID], last), 1)
	}
	t.IDs = t.IDs[:last]
}

// move takes an entity to another table, with the components that shared lists.
func (w *World) move(e Entity, r *Record, from, to *Table, shared []*Type) {
	if to.full() {
		to.Grow(1)
	}
	old, row := int(r.Row), to.push(e)
	for _, ty := range shared {
		ty.Copy(ty.At(ty.Bases[to.ID], row), ty.At(ty.Bases[from.ID], old))
	}
	r.Table, r.Row = to.ID, uint32(row)
	w.removeRow(from, old)
}

// empty drops all rows, and keeps their memory.
func (t *Table) empty() {
	for _, ty := range t.sized {
		ty.release(ty.Bases[t.ID], len(t.IDs))
	}
	t.IDs = t.IDs[:0]
}
