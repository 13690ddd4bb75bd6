package storage

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Selection is the entities of a query, or else a list of them.
//
// A batch over it leaves exactly what one call for each entity, in order, would: whether whole tables
// can be moved depends on who observes, and no saved order may depend on that.
type Selection struct {
	Query *Query
	IDs   []Entity
}

// wholeTables returns the tables of a selection, if it has all their rows and changes need not be queued.
func (w *World) wholeTables(s Selection) ([]*Table, bool) {
	if s.Query == nil {
		return nil, false
	}
	if s.Query.World != w {
		panic("ecs: a batch is given a query of another world; make the query from this world's handles")
	}
	s.Query.update()
	return s.Query.tables, w.Depth == 0 && !s.Query.rowWise && s.Query.Changes == nil
}

// list returns a copy of the entities, which is good until the next batch.
func (w *World) list(s Selection) []Entity {
	w.refuseInParallel()
	w.scratch = append(w.scratch[:0], s.IDs...)
	if s.Query != nil {
		var c Cursor
		s.Query.beginReading(&c)
		for s.Query.Next(&c) {
			w.scratch = append(w.scratch, c.IDs...)
		}
		w.endReading()
	}
	return w.scratch
}

// SpawnBatch makes n entities, each with its own copy of the parts. The result is good until the next
// structural change is applied.
func (w *World) SpawnBatch(n int, parts []Part) []Entity {
	if w.Depth > 0 {
		return w.queueBatch(n, parts)
	}
	t := w.tableFor(w.root, parts)
	first := len(t.IDs)
	t.Grow(n)
	t.IDs = t.IDs[:first+n]
	ids := t.IDs[first:]
	w.Records = slices.Grow(w.Records, max(n-len(w.Free), 0))
	for i := range ids {
		e := w.Reserve()
		ids[i] = e
		w.Records[e.Index()] = Record{e.Generation(), t.ID, uint32(first + i)}
	}
	w.Living += n
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Role == Component {
			ty.fill(ty.Base(t.ID), first, n, p.Value)
		}
	}
	w.finishBatch(ids, parts)
	return ids
}

// finishBatch gives new entities the parts that are not in tables, and tells observers of them.
func (w *World) finishBatch(ids []Entity, parts []Part) {
	isInSet := func(p Part) bool { return inSet(w.Types[p.Type]) }
	if w.Journal.observers == 0 && !slices.ContainsFunc(parts, isInSet) {
		return
	}
	for _, e := range ids {
		for _, p := range parts {
			if ty := w.Types[p.Type]; inSet(ty) {
				w.placeSparse(ty, e, ty.Unshared(p.Value))
			}
		}
		w.noteWhole(e, false)
	}
}

func (w *World) queueBatch(n int, parts []Part) []Entity {
	ids := make([]Entity, n)
	for i := range ids {
		first := len(w.ops) + 1
		ids[i] = w.queueSpawn(&w.Allocator, parts)
		for _, o := range w.ops[first:] {
			o.ty.Unshare(o.item())
		}
	}
	return ids
}

// fill gives n rows of a column, from first, their own copies of a value.
func (t *Type) fill(base raw.Pointer, first, n int, value raw.Pointer) {
	if n == 0 || t.Size == 0 {
		return
	}
	at := t.At(base, first)
	t.Copy(at, value)
	for done := 1; done < n; done *= 2 {
		t.CopyAll(t.At(at, done), at, min(done, n-done))
	}
	if !t.Deep() {
		return
	}
	for i := range n {
		t.Unshare(t.At(at, i))
	}
}

// DespawnBatch ends the selected entities.
func (w *World) DespawnBatch(s Selection) {
	tables, whole := w.wholeTables(s)
	if !whole || w.dependents > 0 {
		for _, e := range w.list(s) {
			w.Despawn(e)
		}
		return
	}
	for _, t := range tables {
		for _, ty := range w.sets {
			set := ty.SetOf(t.allocator.kind)
			for i := 0; i < len(t.IDs) && len(set.IDs) > 0; i++ {
				set.drop(&ty.Layout, t.IDs[i])
			}
		}
		// This is Allocator.free for each, with the slices in registers.
		a := t.allocator
		free, records := slices.Grow(a.Free, len(t.IDs)), a.Records
		for _, e := range t.IDs {
			records[e.slot()] = Record{Generation: e.Generation() + 1}
			free = append(free, e.successor())
		}
		a.Free = free
		a.Living -= len(t.IDs)
		t.empty()
	}
}

// SetBatch gives each selected entity its own copy of a component's value.
func (w *World) SetBatch(ty *Type, s Selection, value raw.Pointer) {
	tables, whole := w.wholeTables(s)
	if !whole || ty.Watched || ty.Role != Component {
		for _, e := range w.list(s) {
			if p := w.Slot(ty, e); p != nil {
				ty.Copy(p, value)
				ty.Unshare(p)
			}
		}
		return
	}
	for _, t := range tables {
		n := len(t.IDs)
		if n > 0 && !t.Has(ty) {
			to := w.With(t, ty)
			w.moveAll(t, to, t.sized)
			t = to
		}
		ty.fill(ty.Base(t.ID), len(t.IDs)-n, n, value)
	}
}

// RemoveBatch takes a component from the selected entities.
func (w *World) RemoveBatch(ty *Type, s Selection) {
	tables, whole := w.wholeTables(s)
	if !whole || ty.Watched || ty.Role != Component {
		for _, e := range w.list(s) {
			w.Remove(ty, e)
		}
		return
	}
	for _, t := range tables {
		if len(t.IDs) > 0 && t.Has(ty) {
			to := w.Without(t, ty)
			w.moveAll(t, to, to.sized)
		}
	}
}

// moveAll takes every entity of a table to another, with the components that shared lists.
func (w *World) moveAll(from, to *Table, shared []*Type) {
	n := len(from.IDs)
	first := w.Adopt(to, from.IDs)
	to.allocator.Living -= n
	for _, ty := range shared {
		ty.CopyAll(ty.At(ty.Base(to.ID), first), ty.Base(from.ID), n)
	}
	from.empty()
}
