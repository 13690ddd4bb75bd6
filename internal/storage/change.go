package storage

import "github.com/cairn-ecs/cairn/internal/storage/raw"

// A Part is a value for a new entity. It names its type and world by number, since a pointer to
// either would make escape analysis move the value to the heap.
type Part struct {
	Value       raw.Pointer
	Type, World uint32
}

// TypeOf returns the type of a part.
func (w *World) TypeOf(p Part) *Type {
	if p.World != w.Serial {
		panic("ecs: a Part is zero or belongs to another world; make it with the With method of a component of this world")
	}
	return w.Types[p.Type]
}

// Spawn makes an entity, at once or, inside a loop, when that ends.
func (w *World) Spawn(parts []Part) Entity {
	if w.Depth|w.Journal.observers != 0 { // One test serves for both, since a jump is slow in wasm.
		return w.spawnSlowly(&w.Allocator, parts)
	}
	t := w.tableFor(w.root, parts)
	e := w.Reserve()
	w.place(e, t, parts)
	return e
}

// SpawnTransient is Spawn for an entity that is never saved.
func (w *World) SpawnTransient(parts []Part) Entity { return w.spawnSlowly(&w.Transients, parts) }

func (w *World) spawnSlowly(a *Allocator, parts []Part) Entity {
	if w.Depth > 0 {
		return w.queueSpawn(a, parts)
	}
	t := w.tableFor(w.rootOf(a.kind), parts)
	e := a.Reserve()
	w.placeNoted(e, t, parts)
	return e
}

// SpawnAs makes the given saved entity alive, with no components, unless it is. Any other of its index ends first.
// It must not be called inside a loop.
func (w *World) SpawnAs(e Entity) {
	if w.Find(e) != nil {
		return
	}
	w.DespawnAlone(livingAt(w.Records, int(e.Index())))
	w.reserveExactly(e)
	w.placeNoted(e, w.root, nil)
}

func (w *World) placeNoted(e Entity, t *Table, parts []Part) {
	w.place(e, t, parts)
	w.noteWhole(e, false)
}

// tableFor returns the table of an entity made of parts, starting from the table of those with none.
func (w *World) tableFor(root *Table, parts []Part) *Table {
	t := root
	for _, p := range parts {
		ty := w.TypeOf(p)
		if next := t.with.near(ty); next != nil {
			t = next
		} else if ty.Role == Component {
			return w.tableForSlowly(root, parts)
		} else if ty.Edges != nil {
			ty.checkEdge(root.allocator.kind, TargetOf(p.Value))
		}
	}
	return t
}

func (w *World) tableForSlowly(root *Table, parts []Part) *Table {
	w.checkParts(root.allocator.kind, parts)
	return w.tableOfParts(root, parts)
}

// checkParts panics if a new entity of the given kind cannot have the parts.
func (w *World) checkParts(kind Entity, parts []Part) {
	for _, p := range parts {
		if ty := w.TypeOf(p); ty.Edges != nil {
			ty.checkEdge(kind, TargetOf(p.Value))
		}
	}
}

// tableOfParts is tableFor for parts that have been checked.
func (w *World) tableOfParts(root *Table, parts []Part) *Table {
	w.sweepIfDue()
	t := root
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Role == Component {
			t = w.With(t, ty)
		}
	}
	return t
}

func (w *World) place(e Entity, t *Table, parts []Part) {
	if t.full() {
		t.Grow(1)
	}
	row := t.push(e)
	t.allocator.Records[e.slot()] = Record{e.Generation(), t.ID, uint32(row)}
	t.allocator.Living++
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Role == Component {
			ty.Copy(ty.At(ty.Base(t.ID), row), p.Value)
		} else {
			w.placeSparse(ty, e, p.Value)
		}
	}
}

func (w *World) placeSparse(ty *Type, e Entity, item raw.Pointer) {
	if ty.Edges != nil {
		w.link(ty, e, item)
	} else {
		ty.Copy(w.ensure(ty, e), item)
	}
}

// Despawn ends an entity, at once or, inside a loop, when that ends. It ignores the dead.
func (w *World) Despawn(e Entity) {
	if w.Depth|w.dependents != 0 {
		w.despawnSlowly(e)
	} else if r := w.Find(e); r != nil {
		w.despawn(e, r)
	}
}

func (w *World) despawnSlowly(e Entity) {
	if w.Depth > 0 {
		w.enqueue(op{kind: opDespawn, entity: e})
		return
	}
	w.cascade = append(w.cascade[:0], e)
	w.despawnCascade(true)
}

// DespawnAlone is Despawn, outside a loop, except that no other saved entity ends by the rule of a relation.
func (w *World) DespawnAlone(e Entity) {
	if w.Find(e) == nil {
		return
	}
	w.cascade = append(w.cascade[:0], e)
	w.despawnCascade(false)
	w.Records[e.slot()].Row = uint32(len(w.Free) - 1) // the hint for [Allocator.reserveExactly]
}

// despawnCascade follows the rules of relations, breadth first, so that no depth can overflow the stack.
func (w *World) despawnCascade(savedToo bool) {
	for i := 0; i < len(w.cascade); i++ {
		e := w.cascade[i]
		r := w.Find(e)
		spared := i > 0 && !savedToo && !e.Transient()
		if r == nil || spared {
			continue
		}
		for _, ty := range w.relations {
			w.unlinkAll(ty, e)
			w.unlinkSources(ty, e)
		}
		w.noteWhole(e, true)
		w.despawn(e, r)
	}
}

func (w *World) despawn(e Entity, r *Record) {
	for _, ty := range w.sets {
		ty.SetOf(e).drop(&ty.Layout, e)
	}
	t := w.Tables[r.Table]
	w.removeRow(t, int(r.Row))
	t.allocator.free(e)
}

// Slot returns where to write e's value of ty, whole, adding the component if need be. Inside a loop,
// an addition is written to the queue. It is nil for a dead entity.
func (w *World) Slot(ty *Type, e Entity) raw.Pointer {
	if w.Depth == 0 {
		if ty.Watched {
			w.noteSet(ty, e)
		}
		return w.ensure(ty, e)
	}
	if p := ty.Get(e); p != nil && !ty.leaving[e] {
		w.Mark(ty, e, 0)
		return p
	}
	return w.queueValue(opSet, ty, e)
}

func (w *World) ensure(ty *Type, e Entity) raw.Pointer {
	r := w.Find(e)
	if r == nil {
		return nil
	}
	if ty.Role != Component {
		set := ty.SetOf(e)
		if row := set.Row(e); row >= 0 {
			return ty.At(set.Base, row)
		}
		return set.Add(&ty.Layout, e)
	}
	if ty.Base(r.Table) == nil {
		from := w.Tables[r.Table]
		to := from.with.near(ty)
		if to == nil {
			w.sweepIfDue()
			to = w.With(from, ty)
		}
		w.move(e, r, from, to, from.sized)
	}
	return ty.At(ty.Base(r.Table), int(r.Row))
}

// Remove takes a component from an entity, at once or, inside a loop, when that ends. It ignores an
// entity that is dead or lacks it.
func (w *World) Remove(ty *Type, e Entity) {
	if w.Depth > 0 {
		w.queueRemove(ty, e)
		return
	}
	if ty.Watched {
		w.noteRemoval(ty, e, 0, ty.Get(e))
	}
	if ty.Role != Component {
		ty.SetOf(e).drop(&ty.Layout, e)
	} else if r := w.Find(e); r != nil && ty.Base(r.Table) != nil {
		from := w.Tables[r.Table]
		to := from.without.near(ty)
		if to == nil {
			w.sweepIfDue()
			to = w.Without(from, ty)
		}
		w.move(e, r, from, to, to.sized)
	}
}
