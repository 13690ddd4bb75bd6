package storage

import "unsafe"

// A Part is a value for a new entity. It names its type and world by number, since a pointer to
// either would make escape analysis move the value to the heap.
type Part struct {
	Value       unsafe.Pointer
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
	if w.Depth|w.Journal.observers != 0 {
		return w.spawnSlowly(parts)
	}
	t := w.TableFor(parts)
	e := w.Reserve()
	w.place(e, t, parts)
	return e
}

func (w *World) spawnSlowly(parts []Part) Entity {
	if w.Depth > 0 {
		return w.queueSpawn(parts)
	}
	t := w.TableFor(parts)
	e := w.Reserve()
	w.placeNoted(e, t, parts)
	return e
}

func (w *World) placeNoted(e Entity, t *Table, parts []Part) {
	w.place(e, t, parts)
	w.noteWhole(e, false)
}

// TableFor returns the table of an entity made of parts.
func (w *World) TableFor(parts []Part) *Table {
	t := w.root
	for _, p := range parts {
		ty := w.TypeOf(p)
		if next := known(t.with, ty); next != nil {
			t = next
		} else if ty.Role == Component {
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
	w.Records[e.Index()] = Record{e.Generation(), t.ID, uint32(row)}
	w.Living++
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Role == Component {
			ty.Copy(ty.At(ty.Bases[t.ID], row), p.Value)
		} else {
			w.placeSparse(ty, e, p.Value)
		}
	}
}

func (w *World) placeSparse(ty *Type, e Entity, item unsafe.Pointer) {
	if ty.Edges != nil {
		w.link(ty, e, item)
	} else {
		ty.Copy(w.ensure(ty, e), item)
	}
}

// Despawn ends an entity, at once or, inside a loop, when that ends. It ignores the dead.
func (w *World) Despawn(e Entity) {
	if w.Depth|w.ties != 0 {
		w.despawnSlowly(e)
	} else if r := w.Find(e); r != nil {
		w.despawn(e, r)
	}
}

// despawnSlowly follows the rules of relations, breadth first, so that no depth can overflow the stack.
func (w *World) despawnSlowly(e Entity) {
	if w.Depth > 0 {
		w.ops = append(w.ops, op{kind: opDespawn, entity: e})
		return
	}
	w.doomed = append(w.doomed[:0], e)
	for i := 0; i < len(w.doomed); i++ {
		e := w.doomed[i]
		if r := w.Find(e); r != nil {
			for _, ty := range w.relations {
				w.unlinkAll(ty, e)
				w.orphan(ty, e)
			}
			w.noteWhole(e, true)
			w.despawn(e, r)
		}
	}
}

func (w *World) despawn(e Entity, r *Record) {
	for _, ty := range w.sets {
		if row := ty.Set.Row(e); row >= 0 {
			ty.Set.Remove(&ty.Layout, row)
		}
	}
	w.removeRow(w.Tables[r.Table], int(r.Row))
	*r = Record{Generation: r.Generation + 1}
	w.Free = append(w.Free, e+1<<32)
	w.Living--
}

// Slot returns where to write e's value of ty, whole, adding the component if need be. Inside a loop,
// an addition is written to the queue. It is nil for a dead entity.
func (w *World) Slot(ty *Type, e Entity) unsafe.Pointer {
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

func (w *World) ensure(ty *Type, e Entity) unsafe.Pointer {
	r := w.Find(e)
	if r == nil {
		return nil
	}
	if ty.Role != Component {
		if row := ty.Set.Row(e); row >= 0 {
			return ty.At(ty.Set.Base, row)
		}
		return ty.Set.Add(&ty.Layout, e)
	}
	if ty.Bases[r.Table] == nil {
		from := w.Tables[r.Table]
		w.move(e, r, from, w.With(from, ty), from.sized)
	}
	return ty.At(ty.Bases[r.Table], int(r.Row))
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
		if row := ty.Set.Row(e); row >= 0 {
			ty.Set.Remove(&ty.Layout, row)
		}
	} else if r := w.Find(e); r != nil && ty.Bases[r.Table] != nil {
		from := w.Tables[r.Table]
		to := w.Without(from, ty)
		w.move(e, r, from, to, to.sized)
	}
}
